//! Choosing among the installed compilers, and telling one from another.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;

use super::cache::Cache;
use super::flavour::{Flavour, Loaded};
use super::hiprtc::HIPRTC;
use super::nvrtc::{NVRTC, portable_target};
use crate::runtime::driver::{Driver, Library, Vendor};
use crate::runtime::{Error, ErrorKind, lock, setting};

/// Both compilers recurse over nested expressions, and the caller's thread may have little stack.
const STACK_BYTES: usize = 256 << 20;

pub struct Compiler {
    flavour: &'static Flavour,
    major: u32,
    loaded: Loaded,
    /// The path, size and time of each file: changed by any update, and far cheaper than a hash of
    /// a hundred megabytes.
    identity: String,
}

impl Flavour {
    fn open(&'static self, major: u32) -> Result<Option<&'static Compiler>, Error> {
        static OPENED: Mutex<Vec<&Compiler>> = Mutex::new(Vec::new());
        let mut opened = lock(&OPENED);
        let same = |found: &&&Compiler| found.flavour.vendor == self.vendor && found.major == major;
        if let Some(compiler) = opened.iter().find(same) {
            return Ok(Some(compiler));
        }
        let Some(library) = Library::find(self.vendor, &format!("{}.{major}", self.stem))? else {
            return Ok(None);
        };
        let loaded = (self.load)(library)?;
        let compiler = Box::leak(Box::new(Compiler {
            flavour: self,
            major,
            identity: loaded
                .files
                .iter()
                .map(identify)
                .collect::<Result<_, _>>()?,
            loaded,
        }));
        opened.push(compiler);
        Ok(Some(compiler))
    }

    /// The newest compiler, up to `newest`, that knows `target`; failing that, the newest of all.
    fn choose(&'static self, newest: u32, target: &str) -> Result<&'static Compiler, Error> {
        let majors = self.majors.into_iter().filter(|&major| major <= newest);
        let mut first = None;
        for major in majors.clone() {
            match self.open(major).transpose() {
                Some(Ok(compiler)) if compiler.knows(target) => return Ok(compiler),
                found => first = first.or(found),
            }
        }
        first.unwrap_or_else(|| {
            let sonames: Vec<_> = majors
                .map(|major| format!("{}.{major}", self.stem))
                .collect();
            let mut sonames = sonames.join(" or ");
            if newest < self.majors[0] {
                sonames += " (the driver takes none newer)";
            }
            Err(Library::missing(self.vendor, &sonames, self.remedy))
        })
    }
}

fn flavour_of(vendor: Vendor) -> &'static Flavour {
    match vendor {
        Vendor::Amd => &HIPRTC,
        Vendor::Nvidia => &NVRTC,
    }
}

/// All that compiled code depends on, except for the compiler's release.
pub(super) fn portable_key(vendor: Vendor, source: &str, target: &str) -> String {
    let flavour = flavour_of(vendor);
    let mut options = (flavour.options)(target);
    for name in flavour.variables {
        options.extend(setting(name).map(|value| format!("{name}={}", value.display())));
    }
    format!("{}\n\n{source}", options.join("\n"))
}

fn identify(file: &PathBuf) -> Result<String, Error> {
    let unreadable = |cause| Error::unavailable(format!("{}: {cause}", file.display()));
    let found = file.metadata().map_err(unreadable)?;
    let size = found.size();
    let seconds = found.mtime();
    let nanoseconds = found.mtime_nsec();
    Ok(format!("{file:?} {size} {seconds}.{nanoseconds}\n"))
}

impl Compiler {
    pub fn for_target(target: &str) -> Result<&'static Compiler, Error> {
        let flavour = match target {
            _ if target.starts_with("gfx") => &HIPRTC,
            _ if target.starts_with("sm_") => &NVRTC,
            _ => {
                return Err(Error::invalid(format!(
                    "unknown target `{target}`: expected AMD's, such as `gfx942`, or NVIDIA's, such as `sm_90`"
                )));
            }
        };
        let compiler = flavour.choose(u32::MAX, target)?;
        if !compiler.knows(target) {
            return Err(Error::invalid(compiler.refusal(target)));
        }
        Ok(compiler)
    }

    /// The compiler for a GPU whose architecture is `target`, and the target to ask it for.
    pub fn for_device(driver: &Driver, target: &str) -> Result<(&'static Compiler, String), Error> {
        let compiler = flavour_of(driver.vendor).choose(driver.major, target)?;
        if compiler.knows(target) {
            return Ok((compiler, target.to_owned()));
        }
        match portable_target(&compiler.loaded.targets, target) {
            Some(target) => Ok((compiler, target)),
            None => Err(Error::unavailable(compiler.refusal(target))),
        }
    }

    pub(super) fn vendor(&self) -> Vendor {
        self.flavour.vendor
    }

    pub(super) fn major(&self) -> u32 {
        self.major
    }

    fn knows(&self, target: &str) -> bool {
        self.loaded.targets.iter().any(|known| known == target)
    }

    fn refusal(&self, target: &str) -> String {
        let name = self.flavour.name;
        let major = self.major;
        let known = self.loaded.targets.join(", ");
        format!("unknown target `{target}`: with {name} {major} the targets are {known}")
    }

    /// All that the compiled code depends on.
    fn cache_key(&self, source: &str, target: &str) -> String {
        self.identity.clone() + &portable_key(self.vendor(), source, target)
    }

    /// The code of `source`: from the cache, or else compiled and added to it.
    pub fn code(&self, name: &str, source: &str, target: &str) -> Result<Vec<u8>, Error> {
        let key = self.cache_key(source, target);
        let cache = Cache::from_environment()?;
        if let Some(code) = cache.as_ref().and_then(|cache| cache.read(&key)) {
            return Ok(code);
        }
        let code = self.compile(name, source, target)?;
        if let Some(cache) = cache {
            // A cache that cannot be written costs time, and nothing else.
            let _ = cache.write(&key, &code);
        }
        Ok(code)
    }

    fn compile(&self, name: &str, source: &str, target: &str) -> Result<Vec<u8>, Error> {
        let Loaded {
            rtc,
            code,
            portable_code,
            ..
        } = &self.loaded;
        let portable = portable_code
            .as_ref()
            .filter(|_| target.starts_with("compute_"));
        let options = (self.flavour.options)(target);
        let compile = || rtc.compile(source, &options, portable.unwrap_or(code));
        let roomy = thread::Builder::new().stack_size(STACK_BYTES);
        thread::scope(|scope| match roomy.spawn_scoped(scope, compile) {
            Ok(thread) => thread.join().expect("compiling does not panic"),
            Err(_) => compile(),
        })
        .map_err(|log| {
            let compiler = self.flavour.name;
            let message = format!("{compiler} cannot compile `{name}` for {target}: {log}");
            Error::new(ErrorKind::Compile, message)
        })
    }
}
