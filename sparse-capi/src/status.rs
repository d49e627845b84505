//! How a call's outcome crosses the boundary: a status, and a message that can be asked for.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use sparse_kernels::{Error, ErrorKind};

/// The values of `rocsparse_status` that this library returns.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Status {
    Success = 0,
    InvalidHandle = 1,
    NotImplemented = 2,
    InvalidPointer = 3,
    InvalidSize = 4,
    MemoryError = 5,
    InternalError = 6,
    InvalidValue = 7,
    ZeroPivot = 9,
    TypeMismatch = 11,
    RequiresSortedStorage = 12,
}

pub enum Failure {
    /// An argument was refused, and the status says as much as rocSPARSE's would.
    Argument(Status, String),
    /// The status alone would hide the cause from a program that knows only rocSPARSE.
    Runtime(Error),
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Runtime(error)
    }
}

impl Status {
    #[cold]
    pub fn because<T>(self, cause: impl Into<String>) -> Result<T> {
        Err(Failure::Argument(self, cause.into()))
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the exported function `name`, and lets no panic out of it.
pub fn boundary(name: &str, call: impl FnOnce() -> Result) -> Status {
    match panic::catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => Status::Success,
        Ok(Err(failure)) => report(name, failure),
        Err(_) => report(
            name,
            Failure::Argument(
                Status::InternalError,
                "a bug in the library, described on stderr".into(),
            ),
        ),
    }
}

#[cold]
fn report(name: &str, failure: Failure) -> Status {
    let (status, cause) = match failure {
        Failure::Argument(status, cause) => (status, cause),
        Failure::Runtime(error) => {
            // `eprintln!` would panic on a closed stderr.
            let _ = writeln!(io::stderr(), "sparse-capi: {name}: {error}");
            let status = match error.kind() {
                ErrorKind::Fault | ErrorKind::InvalidArgument => Status::InvalidValue,
                ErrorKind::OutOfMemory => Status::MemoryError,
                ErrorKind::Capture => Status::NotImplemented,
                _ => Status::InternalError,
            };
            (status, error.to_string())
        }
    };
    let text = CString::new(format!("{name}: {cause}")).unwrap_or_default();
    // A call from an exit handler finds the thread's storage gone.
    let _ = LAST_ERROR.try_with(|last| last.replace(text));
    status
}

pub fn last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

/// The name and the meaning of any `rocsparse_status`.
pub fn describe(status: i32) -> (&'static CStr, &'static CStr) {
    match status {
        0 => (c"rocsparse_status_success", c"the call succeeded"),
        1 => (c"rocsparse_status_invalid_handle", c"the handle is null"),
        2 => (
            c"rocsparse_status_not_implemented",
            c"this case is not implemented",
        ),
        3 => (
            c"rocsparse_status_invalid_pointer",
            c"a pointer is null or otherwise wrong",
        ),
        4 => (
            c"rocsparse_status_invalid_size",
            c"a size is negative or does not match",
        ),
        5 => (c"rocsparse_status_memory_error", c"memory ran out"),
        6 => (
            c"rocsparse_status_internal_error",
            c"the driver, compiler or library failed",
        ),
        7 => (
            c"rocsparse_status_invalid_value",
            c"an option or an index is not valid",
        ),
        8 => (
            c"rocsparse_status_arch_mismatch",
            c"the GPU is not supported",
        ),
        9 => (c"rocsparse_status_zero_pivot", c"a pivot is zero"),
        10 => (
            c"rocsparse_status_not_initialized",
            c"a descriptor was never set up",
        ),
        11 => (c"rocsparse_status_type_mismatch", c"the index types differ"),
        12 => (
            c"rocsparse_status_requires_sorted_storage",
            c"the matrix must be sorted",
        ),
        13 => (
            c"rocsparse_status_thrown_exception",
            c"an exception was thrown",
        ),
        14 => (c"rocsparse_status_continue", c"the call may go on"),
        _ => (c"unknown status", c"the status is unknown"),
    }
}
