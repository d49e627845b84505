//! What the runtime has to know of a vendor's compiler.

use std::path::PathBuf;

use super::rtc::{Output, Rtc};
use crate::runtime::Error;
use crate::runtime::driver::{Library, Vendor};

/// One vendor's line of compilers.
pub(super) struct Flavour {
    pub vendor: Vendor,
    pub name: &'static str,
    /// The soname, without its major version.
    pub stem: &'static str,
    /// Newest first.
    pub majors: [u32; 2],
    pub remedy: &'static str,
    /// Environment variables through which the compiler takes more options.
    pub variables: &'static [&'static str],
    pub load: fn(Library) -> Result<Loaded, Error>,
    pub options: fn(&str) -> Vec<String>,
}

/// A compiler's library, ready to call.
pub(super) struct Loaded {
    pub rtc: Rtc,
    pub code: Output,
    /// What a `compute_` target gives.
    pub portable_code: Option<Output>,
    pub targets: Vec<String>,
    /// Whatever decides the code that comes out.
    pub files: Vec<PathBuf>,
}
