//! The one error type.

use std::fmt;

const CALLED_AT: &str = ", called at ";

/// Why a call failed. Its text names the cause.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// The broad cause of an [`Error`], for callers that act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A kernel did what would panic in Rust, such as indexing out of range.
    Fault,
    /// A call's arguments do not fit together, or name nothing that exists.
    InvalidArgument,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// A device, or a library that it needs, is missing or broken.
    Unavailable,
    /// hiprtc or NVRTC refused a kernel.
    Compile,
    /// The GPU's driver reported a failure.
    Driver,
    /// The call cannot be recorded in a graph.
    Capture,
    /// A file could not be read or written.
    Io,
    /// A file's contents break its format.
    InvalidData,
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        let message = message.into().into_boxed_str();
        Error { kind, message }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn called_at(self, file: &str, line: u32) -> Error {
        Error::new(self.kind, format!("{self}{CALLED_AT}{file}:{line}"))
    }

    /// A fault without its caller's line, for a caller that is not written in Rust.
    #[doc(hidden)]
    pub fn without_caller(self) -> Error {
        match self.message.rsplit_once(CALLED_AT) {
            Some((message, _)) => Error::new(self.kind, message),
            None => self,
        }
    }

    pub(super) fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::InvalidArgument, message)
    }

    pub(super) fn unavailable(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unavailable, message)
    }

    pub(super) fn out_of_memory(bytes: impl fmt::Display, place: impl fmt::Display) -> Error {
        let message = format!("out of memory: cannot allocate {bytes} bytes on {place}");
        Error::new(ErrorKind::OutOfMemory, message)
    }

    pub(super) fn lent_to_graph(name: &str) -> Error {
        let message = format!(
            "`{name}` is a lent slice, which a graph could outlive: copy it with `upload`, and pass that buffer"
        );
        Error::new(ErrorKind::Capture, message)
    }

    pub(super) fn not_recordable(what: &str) -> Error {
        let message = format!("{what} cannot be recorded in a graph: do it outside the capture");
        Error::new(ErrorKind::Capture, message)
    }
}

// `main` and `unwrap` print this form, so it has to read as well as `Display` does.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}
