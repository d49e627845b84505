//! Programs that are compiled ahead of time and shipped in a folder.
//!
//! ```text
//! sources/scale_f32-<hash of the text>.hip    what to compile
//! sources/sort-<hash of the text>.wave64.hip  the same, but only for waves of 64 lanes
//! gfx942/<hash of the key>.code               an entry for each source, all that a launch reads
//! ```
//!
//! An entry's key is the target's options and the whole HIP text. Unlike the cache's key, it leaves
//! out the compiler's files, which the machine that runs the code need not have. The code is
//! preceded by the compiler's major version, as four bytes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;

use super::compiler::{Compiler, portable_key};
use super::entry;
use crate::runtime::driver::{Driver, Vendor};
use crate::runtime::{Error, ErrorKind, cpu, lock, setting};

const SOURCES: &str = "sources";
/// No program's code comes near this size, so a larger file is not read.
const MAX_ENTRY_BYTES: u64 = 256 << 20;

/// What [`Bundle::install`] was last called on.
static INSTALLED: Mutex<Option<Bundle>> = Mutex::new(None);

/// A folder of kernels that are compiled ahead of time, so that their first launch does not wait.
///
/// Fill it by running a program with `SPARSE_RECORD` set to the folder, or with [`Bundle::add`].
/// Then [compile](Bundle::compile) it for each target, ship it, and name it in `SPARSE_BUNDLE` or
/// [install](Bundle::install) it. Code is used only if it is intact and was compiled from exactly
/// the text that a launch needs. Anything else is compiled at the launch, as without a bundle.
///
/// A bundle holds code that will run, so keep it where only those who may change the program can write.
#[derive(Clone, Debug)]
pub struct Bundle {
    folder: PathBuf,
}

impl Bundle {
    /// The bundle in `folder`, which is made when something is first added.
    pub fn new(folder: impl AsRef<Path>) -> Bundle {
        let folder = folder.as_ref();
        Bundle {
            // The process may change its working directory before the first launch.
            folder: std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()),
        }
    }

    /// Compiles every program of the bundle for a target such as `gfx942` or `sm_90`, and gives their
    /// number. It needs hiprtc or NVRTC, but no GPU.
    ///
    /// # Errors
    /// If the bundle is empty, the target or its compiler is unknown, or a file cannot be read or written.
    pub fn compile(&self, target: &str) -> Result<usize, Error> {
        let mut sources = self.sources()?;
        let compiler = Compiler::for_target(target)?;
        let other_lanes = if target.starts_with("gfx9") { 32 } else { 64 };
        let other_ending = source_ending(Some(other_lanes));
        sources.retain(|path| !path.to_string_lossy().ends_with(&other_ending));

        let compile = |path: &PathBuf| {
            let source = fs::read_to_string(path).map_err(|cause| io_error("read", path, cause))?;
            let code = compiler.code(&path.to_string_lossy(), &source, target)?;
            let key = portable_key(compiler.vendor(), &source, target);
            let content = [&compiler.major().to_le_bytes(), code.as_slice()].concat();
            write(
                &self.entry_path(target, &key),
                &entry::encode(&key, &content),
            )
        };
        cpu::start()?;
        cpu::in_pool(|| sources.par_iter().try_for_each(compile))?;
        Ok(sources.len())
    }

    /// Makes this process take its kernels from the bundle, in place of one that `SPARSE_BUNDLE`
    /// names. Call it before a device is opened.
    ///
    /// # Errors
    /// If the folder cannot be read.
    pub fn install(self) -> Result<(), Error> {
        self.check_folder()?;
        *lock(&INSTALLED) = Some(self);
        Ok(())
    }

    /// The bundle that `SPARSE_RECORD` names.
    #[doc(hidden)]
    #[inline]
    pub fn being_recorded() -> Option<&'static Bundle> {
        static RECORDED: LazyLock<Option<Bundle>> =
            LazyLock::new(|| setting("SPARSE_RECORD").map(Bundle::new));
        RECORDED.as_ref()
    }

    /// The bundle that launches take their code from.
    pub(in crate::runtime) fn in_use() -> Result<Option<Bundle>, Error> {
        if let Some(installed) = lock(&INSTALLED).clone() {
            return Ok(Some(installed));
        }
        let Some(bundle) = setting("SPARSE_BUNDLE").map(Bundle::new) else {
            return Ok(None);
        };
        let name_variable =
            |error: Error| Error::new(error.kind(), format!("SPARSE_BUNDLE: {error}"));
        bundle.check_folder().map_err(name_variable)?;
        Ok(Some(bundle))
    }

    pub(in crate::runtime) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(in crate::runtime) fn has_target(&self, target: &str) -> bool {
        self.folder.join(target).is_dir()
    }

    /// Adds a program's text. `lanes` is the size of a wave, if the text is for one size only.
    pub(in crate::runtime) fn add_source(
        &self,
        name: &str,
        source: &str,
        lanes: Option<u32>,
    ) -> Result<(), Error> {
        const MAX_NAME: usize = 100;
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        name.truncate(MAX_NAME);
        let hash = entry::hash(source.as_bytes());
        let file = format!("{name}-{hash:016x}{}", source_ending(lanes));
        write(&self.folder.join(SOURCES).join(file), source.as_bytes())
    }

    /// The code of `source` for a GPU of `driver`, if the bundle has it intact.
    pub(in crate::runtime) fn code(
        &self,
        driver: &Driver,
        source: &str,
        target: &str,
    ) -> Option<Vec<u8>> {
        let key = portable_key(driver.vendor, source, target);
        let path = self.entry_path(target, &key);
        // Reading a pipe or a device might never end.
        let metadata = path.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > MAX_ENTRY_BYTES {
            return None;
        }
        let entry = fs::read(path).ok()?;
        let (major, code) = entry::decode(&key, &entry)?.split_first_chunk()?;
        // AMD's code objects have a fixed version, which the options name. NVIDIA's follow the compiler.
        let is_too_new =
            driver.vendor == Vendor::Nvidia && u32::from_le_bytes(*major) > driver.major;
        (!is_too_new).then(|| code.to_vec())
    }

    fn entry_path(&self, target: &str, key: &str) -> PathBuf {
        let file = format!("{:016x}.code", entry::hash(key.as_bytes()));
        self.folder.join(target).join(file)
    }

    fn check_folder(&self) -> Result<(), Error> {
        match fs::read_dir(&self.folder) {
            Ok(_) => Ok(()),
            Err(cause) => Err(io_error("read the bundle", &self.folder, cause)),
        }
    }

    fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        self.check_folder()?;
        let folder = self.folder.join(SOURCES);
        let unreadable = |cause| io_error("read", &folder, cause);
        let mut sources = Vec::new();
        if folder.exists() {
            for file in fs::read_dir(&folder).map_err(unreadable)? {
                let path = file.map_err(unreadable)?.path();
                if path.extension() == Some("hip".as_ref()) && path.is_file() {
                    sources.push(path);
                }
            }
        }
        if sources.is_empty() {
            return Err(Error::invalid(format!(
                "the bundle {} has no programs: run yours on a GPU with SPARSE_RECORD set to it, or call `Bundle::add`",
                self.folder.display()
            )));
        }
        Ok(sources)
    }
}

fn source_ending(lanes: Option<u32>) -> String {
    match lanes {
        Some(lanes) => format!(".wave{lanes}.hip"),
        None => ".hip".to_owned(),
    }
}

/// Makes the file's folder too. Other users may read both, since a bundle is for shipping.
fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let folder = path.parent().expect("a bundle's files are in its folder");
    fs::create_dir_all(folder)
        .and_then(|()| entry::write_whole(path, bytes, "part", 0o644))
        .map_err(|cause| io_error("write", path, cause))
}

fn io_error(action: &str, path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot {action} {}: {cause}", path.display());
    Error::new(ErrorKind::Io, message)
}
