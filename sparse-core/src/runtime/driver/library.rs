//! Finding and loading a vendor's shared libraries. Once loaded they stay, as their threads do.

use std::env::consts::ARCH;
use std::ffi::{CStr, OsStr, c_void};
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL};

use super::Vendor;
use crate::runtime::{Error, setting};

/// Each symbol that has been looked up, with its Rust type, for the test against the vendors' headers.
#[cfg(all(test, not(feature = "hip-sys")))]
pub(super) static LOOKED_UP: std::sync::Mutex<std::collections::BTreeMap<String, &str>> =
    std::sync::Mutex::new(std::collections::BTreeMap::new());

pub struct Library {
    name: PathBuf,
    handle: ManuallyDrop<unix::Library>,
}

impl Library {
    /// Loads the file at a path, or has the system's loader find a bare name.
    pub fn open(name: &Path) -> Result<Library, Error> {
        if name.parent() != Some(Path::new("")) && is_cut_short(name).unwrap_or(false) {
            let message = format!("{}: the file is cut short", name.display());
            return Err(Error::unavailable(message));
        }
        Library::open_with(name, RTLD_LAZY | RTLD_LOCAL)
    }

    fn open_with(name: &Path, flags: i32) -> Result<Library, Error> {
        // SAFETY: only the vendors' libraries are named, whose initialisers are sound to run.
        let handle = unsafe { unix::Library::open(Some(name), flags) }.map_err(|failure| {
            let cause = std::error::Error::source(&failure).unwrap_or(&failure);
            Error::unavailable(cause.to_string())
        })?;
        Ok(Library {
            name: name.to_owned(),
            handle: ManuallyDrop::new(handle),
        })
    }

    /// The copy that the program already has. Its streams and pointers mean nothing to another.
    #[cfg(not(feature = "hip-sys"))]
    pub fn in_use(soname: &str) -> Option<Library> {
        Library::open_with(Path::new(soname), RTLD_LAZY | libc::RTLD_NOLOAD).ok()
    }

    /// Looks only under `ROCM_PATH` or `CUDA_PATH` if that is set, else asks the system's loader and
    /// then tries the usual folder. `Ok(None)` if there is no such library, `Err` if it is broken.
    pub fn find(vendor: Vendor, soname: &str) -> Result<Option<Library>, Error> {
        if let Some(root) = setting(vendor.root_variable()) {
            return Library::under(Path::new(&root), soname);
        }
        match Library::open(Path::new(soname)) {
            Ok(library) => Ok(Some(library)),
            // The loader's message starts with the full path of a file that it found and refused,
            // or with the name of a library that this one needs.
            Err(error) if !error.to_string().starts_with(soname) => Err(broken(soname, &error)),
            Err(_) => Library::under(vendor.usual_root(), soname),
        }
    }

    fn under(root: &Path, soname: &str) -> Result<Option<Library>, Error> {
        let multiarch = format!("lib/{ARCH}-linux-gnu");
        let folders = ["lib", "lib64", &multiarch, "."];
        let mut files = folders.iter().map(|folder| root.join(folder).join(soname));
        let file = files.find(|file| file.exists());
        file.map(|file| Library::open(&file).map_err(|error| broken(soname, &error)))
            .transpose()
    }

    /// Says that `find` came up empty for all of `sonames`.
    pub fn missing(vendor: Vendor, sonames: &str, remedy: &str) -> Error {
        let variable = vendor.root_variable();
        Error::unavailable(match setting(variable) {
            Some(root) => {
                let root = root.display();
                format!("{sonames} was not found under {variable}={root}; {remedy}")
            }
            None => format!("{sonames} was not found; {remedy}, or set {variable} to its folder"),
        })
    }

    /// # Safety
    /// `F` is the function's pointer type.
    pub unsafe fn function<F: Copy>(&self, symbol: &str) -> Result<F, Error> {
        #[cfg(all(test, not(feature = "hip-sys")))]
        crate::runtime::lock(&LOOKED_UP).insert(symbol.to_owned(), std::any::type_name::<F>());
        // SAFETY: the caller's promise.
        unsafe { self.symbol(symbol) }
    }

    /// # Safety
    /// `F` is a pointer type that suits the symbol.
    unsafe fn symbol<F: Copy>(&self, symbol: &str) -> Result<F, Error> {
        // SAFETY: the caller's promise, and the library is never unloaded.
        let function = unsafe { self.handle.get::<F>(symbol) };
        function.map(|function| *function).map_err(|_| {
            let name = self.name.display();
            Error::unavailable(format!("{name} is too old or broken: it lacks `{symbol}`"))
        })
    }

    /// The file, links resolved, that `symbol` was loaded from.
    pub fn file_of(&self, symbol: &str) -> Result<PathBuf, Error> {
        // SAFETY: the address is not called or read, `Dl_info` is plain data, and after a success
        // its file name is a C string of the loader's.
        let file = unsafe {
            let address: *const c_void = self.symbol(symbol)?;
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname))
        };
        let file = file.map_or(&*self.name, |file| {
            Path::new(OsStr::from_bytes(file.to_bytes()))
        });
        file.canonicalize()
            .map_err(|cause| Error::unavailable(format!("{}: {cause}", file.display())))
    }
}

/// Whether a 64-bit ELF file ends before its table of sections, as after a failed installation.
/// The loader would map it all the same, and the process would die of a bus error.
fn is_cut_short(path: &Path) -> io::Result<bool> {
    const SECTIONS_OFFSET: u64 = 40;
    let file = File::open(path)?;
    let (mut magic, mut sections) = ([0; 5], [0; 8]);
    file.read_exact_at(&mut magic, 0)?;
    file.read_exact_at(&mut sections, SECTIONS_OFFSET)?;
    Ok(&magic == b"\x7fELF\x02" && u64::from_ne_bytes(sections) > file.metadata()?.len())
}

fn broken(soname: &str, cause: &Error) -> Error {
    Error::unavailable(format!("{soname} cannot be loaded: {cause}"))
}
