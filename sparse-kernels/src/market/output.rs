//! An output file that appears whole or not at all.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

/// On lists of numbers, higher levels take several times as long to gain a few percent.
const GZIP_LEVEL: u32 = 3;

pub(super) enum Output<'a> {
    /// Written as `draft`, in the same folder, and then renamed.
    File { target: PathBuf, draft: PathBuf },
    /// A pipe, a device or a caller's writer, none of which can be replaced.
    Stream(Box<dyn Write + Send + 'a>),
}

impl Output<'_> {
    /// Finds out whether `path` can be written, and changes nothing.
    pub fn open(path: &Path) -> io::Result<Self> {
        // Renaming would also replace a file that is read-only, or cut a link to it.
        match File::options().append(true).open(path) {
            Ok(file) if is_descriptor(path) || !file.metadata()?.is_file() => {
                return Ok(Output::Stream(Box::new(file)));
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let mut target = std::path::absolute(path)?;
        while let Ok(link) = fs::read_link(&target) {
            target.pop();
            target.push(link);
        }
        if target.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the name is a folder's",
            ));
        }
        let draft = target.with_file_name(format!(".{:016x}.part", RandomState::new().hash_one(0)));
        File::create_new(&draft)?;
        fs::remove_file(&draft)?;
        Ok(Output::File { target, draft })
    }

    /// Stores what `produce` writes.
    pub fn fill(self, gzip: bool, produce: &mut Produce<'_>) -> io::Result<()> {
        let (target, draft) = match self {
            Output::Stream(mut stream) => return encode(&mut stream, gzip, produce),
            Output::File { target, draft } => (target, draft),
        };
        let mut file = File::create_new(&draft)?;
        if let Ok(old) = fs::metadata(&target) {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(old.permissions());
        }
        let written = encode(&mut file, gzip, produce).and_then(|()| file.sync_all());
        drop(file);
        written
            .and_then(|()| fs::rename(&draft, target))
            .inspect_err(|_| {
                let _ = fs::remove_file(&draft);
            })
    }
}

pub(super) type Produce<'a> = dyn FnMut(&mut (dyn Write + Send)) -> io::Result<()> + 'a;

/// Whether `path` names a file that the shell has opened, whatever kind of file that is.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|name| path.starts_with(name))
}

fn encode(sink: &mut (dyn Write + Send), gzip: bool, produce: &mut Produce<'_>) -> io::Result<()> {
    if gzip {
        let mut encoder = GzEncoder::new(&mut *sink, Compression::new(GZIP_LEVEL));
        produce(&mut encoder)?;
        encoder.finish()?;
    } else {
        produce(sink)?;
    }
    sink.flush()
}
