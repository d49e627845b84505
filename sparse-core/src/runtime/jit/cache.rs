//! Compiled code on disk, shared by the processes of one user.
//!
//! Anything wrong with an entry makes it a miss, so neither locks nor `fsync` are needed.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::entry;
use crate::runtime::{Error, setting};

const DEFAULT_LIMIT_MIB: u64 = 256;
/// Entries and half-written ones end in this. No other file in the folder is ever removed.
const EXTENSION: &str = "sparse-kernel";

pub(super) struct Cache {
    folder: PathBuf,
    limit_bytes: u64,
}

impl Cache {
    /// `None` if it is turned off, or the user has no home.
    pub fn from_environment() -> Result<Option<Cache>, Error> {
        let limit_mib = match setting("SPARSE_CACHE_LIMIT_MIB") {
            None => DEFAULT_LIMIT_MIB,
            Some(text) => text.to_string_lossy().trim().parse().map_err(|_| {
                let text = text.display();
                Error::invalid(format!(
                    "SPARSE_CACHE_LIMIT_MIB={text}: expected a whole number"
                ))
            })?,
        };
        let folder = setting("SPARSE_CACHE_DIR").map(PathBuf::from).or_else(|| {
            let caches = setting("XDG_CACHE_HOME").map(PathBuf::from);
            let caches = caches.filter(|folder| folder.is_absolute());
            let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
            Some(caches.join("sparse-kernels"))
        });
        Ok(folder.filter(|_| limit_mib > 0).map(|folder| Cache {
            folder,
            limit_bytes: limit_mib.saturating_mul(1 << 20),
        }))
    }

    fn path(&self, key: &str) -> PathBuf {
        let name = entry::hash(key.as_bytes());
        self.folder.join(format!("{name:016x}.{EXTENSION}"))
    }

    pub fn read(&self, key: &str) -> Option<Vec<u8>> {
        let mut file = open_trusted(&self.path(key), self.limit_bytes)?;
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let code = entry::decode(key, &entry)?;
        // Eviction goes by this time. A folder that is read-only evicts nothing.
        let _ = file.set_modified(SystemTime::now());
        Some(code.to_vec())
    }

    pub fn write(&self, key: &str, code: &[u8]) -> io::Result<()> {
        let entry = entry::encode(key, code);
        if entry.len() as u64 > self.limit_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;

        // If this process is killed, the draft is an entry that nobody reads, and is evicted in time.
        entry::write_whole(&self.path(key), &entry, EXTENSION, 0o600)?;
        // Afterwards, so that the last of several writers sees what all of them have added.
        self.evict()
    }

    /// Removes the entries that were used longest ago, until the rest are within the limit.
    fn evict(&self) -> io::Result<()> {
        let describe = |found: io::Result<fs::DirEntry>| {
            let found = found.ok()?;
            let path =
                Some(found.path()).filter(|path| path.extension() == Some(EXTENSION.as_ref()))?;
            let metadata = found.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total <= self.limit_bytes {
                break;
            }
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
            total -= size;
        }
        Ok(())
    }
}

/// An entry is code that will run, so it counts only if nobody else can have written it.
fn open_trusted(path: &Path, limit_bytes: u64) -> Option<File> {
    // Without these flags a link could lead elsewhere, and a pipe would block for ever.
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(flags)
        .open(path)
        .ok()?;
    let found = file.metadata().ok()?;
    // SAFETY: this has no preconditions.
    let private = found.uid() == unsafe { libc::geteuid() } && found.mode() & 0o022 == 0;
    (private && found.is_file() && found.len() <= limit_bytes).then_some(file)
}
