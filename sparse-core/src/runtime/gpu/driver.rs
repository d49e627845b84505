//! A vendor's driver, loaded and started once.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::api::{self, Api, Code, KernelNode};
use super::cuda::Cuda;
use super::hip::Hip;
use super::{Handle, Vendor};
use crate::runtime::{Error, ErrorKind, fork, lock};

pub struct Driver {
    pub vendor: Vendor,
    pub(super) api: Api,
    pub(super) dialect: Box<dyn Dialect>,
    /// The toolkit's major version. The driver cannot load what a newer compiler makes.
    pub major: u32,
    pub devices: usize,
    /// That of the process which started the driver.
    generation: usize,
}

/// What a GPU says of itself.
pub struct Properties {
    pub name: String,
    pub target: String,
    pub memory_bytes: usize,
    pub lanes: u32,
    pub processors: u32,
    pub max_shared_bytes: u32,
}

/// What a thread's calls go to: a device's number in HIP, a context's address in CUDA.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Binding(pub usize);

impl Binding {
    /// What a new thread has: HIP's first device, or no context of CUDA's.
    pub const DEFAULT: Binding = Binding(0);
}

/// The few things that HIP and CUDA do not spell alike.
pub(super) trait Dialect: Send + Sync {
    fn error_text(&self, code: Code) -> String;
    /// The major part of the table's version number, or why that version will not do.
    fn major(&self, version: u32) -> Result<u32, Error>;
    fn properties(&self, ordinal: i32) -> Result<Properties, Code>;
    fn binding(&self, ordinal: i32) -> Result<Binding, Code>;
    fn bound(&self) -> Result<Binding, Code>;
    fn bound_ordinal(&self) -> Result<usize, Code>;
    fn bind(&self, binding: Binding) -> Result<(), Code>;
    /// Lets `function` be launched with up to `bytes` of shared memory, static and dynamic.
    fn allow_shared(&self, function: Handle, bytes: u32) -> Result<(), Code>;
    /// Keeps a failure of ours from showing in the program's own check of the thread's last error.
    fn clear_last_error(&self);
    /// Adds a node that runs after the nodes in `after`. The arguments are copied.
    ///
    /// # Safety
    /// The handles are live, and `node` has the arguments that its function takes.
    unsafe fn add_kernel_node(
        &self,
        graph: Handle,
        after: &[Handle],
        node: &KernelNode,
    ) -> Result<Handle, Code>;
}

impl Driver {
    /// A failure is not remembered, since its cause may pass.
    pub fn get(vendor: Vendor) -> Result<&'static Driver, Error> {
        static STARTED: Mutex<[Option<&Driver>; 2]> = Mutex::new([None; 2]);
        let slot = &mut lock(&STARTED)[vendor as usize];
        if let Some(driver) = *slot {
            return driver.check_process().map(|()| driver);
        }
        Ok(slot.insert(Box::leak(Box::new(Driver::start(vendor)?))))
    }

    fn start(vendor: Vendor) -> Result<Driver, Error> {
        fork::watch();
        let (api, dialect) = match vendor {
            Vendor::Amd => Hip::load()?,
            Vendor::Nvidia => Cuda::load()?,
        };
        let (mut devices, mut version) = (0, 0);
        // SAFETY: the pointers are to live integers.
        let started = unsafe {
            succeed((api.init)(0))
                .and_then(|()| succeed((api.device_count)(&mut devices)))
                .and_then(|()| succeed((api.version)(&mut version)))
        };
        if started.is_err() {
            dialect.clear_last_error();
        }
        let name = vendor.name();
        match started {
            Ok(()) if devices > 0 => Ok(Driver {
                vendor,
                major: dialect.major(version as u32)?,
                devices: devices as usize,
                generation: fork::generation(),
                api,
                dialect,
            }),
            Ok(()) | Err(api::NO_DEVICE) => Err(Error::unavailable(format!(
                "the driver is installed, but finds no {name} GPU that this user may use"
            ))),
            Err(code) => Err(Error::unavailable(format!(
                "the driver does not start: {} (code {code}); check that an {name} GPU and its \
                 kernel driver are installed, and that this user may use them",
                dialect.error_text(code)
            ))),
        }
    }

    /// Whether this process is a child of `fork`, and the driver its parent's. The driver's threads
    /// and its pinned memory are not there then, so any use could hang or crash.
    #[inline]
    pub(super) fn is_inherited(&self) -> bool {
        self.generation != fork::generation()
    }

    #[inline]
    pub(super) fn check_process(&self) -> Result<(), Error> {
        if !self.is_inherited() {
            return Ok(());
        }
        Err(Error::unavailable(format!(
            "{}: a child of `fork` cannot use a GPU once its parent has; fork earlier, or start a new program",
            self.vendor.backend()
        )))
    }

    /// Whether a thread's calls can only go to the one device there is.
    #[inline]
    pub(super) fn is_always_bound(&self) -> bool {
        self.vendor == Vendor::Amd && self.devices == 1
    }

    /// The device that the calling thread has selected through the vendor's own calls, else zero.
    pub fn current_ordinal(&self) -> usize {
        let ordinal = self.dialect.bound_ordinal();
        ordinal
            .inspect_err(|_| self.dialect.clear_last_error())
            .unwrap_or(0)
    }

    /// `action` completes "cannot ...".
    #[cold]
    pub(super) fn error(&self, code: Code, action: &str) -> Error {
        self.dialect.clear_last_error();
        let kind = match code {
            api::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        let (backend, text) = (self.vendor.backend(), self.dialect.error_text(code));
        let message = format!("{backend}: cannot {action}: {text} (code {code})");
        Error::new(kind, message)
    }
}

#[inline]
pub fn succeed(code: Code) -> Result<(), Code> {
    match code {
        api::SUCCESS => Ok(()),
        code => Err(code),
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text_at(text: *const c_char) -> String {
    if text.is_null() {
        return "unknown error".into();
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

/// The C string at the start of `bytes`.
pub fn text_in(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(text).into_owned()
}

/// A list as both drivers want it: null if it is empty.
pub(super) fn list(handles: &[Handle]) -> *const Handle {
    match handles {
        [] => std::ptr::null(),
        handles => handles.as_ptr(),
    }
}
