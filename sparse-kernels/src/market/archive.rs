//! The matrix in a tar archive, read as a stream.
//!
//! The SuiteSparse collection's `bcsstk13.tar.gz` holds `bcsstk13/bcsstk13.mtx`, and may hold
//! right-hand sides and coordinates such as `bcsstk13/bcsstk13_b.mtx`. The matrix is the `.mtx` file
//! that is named as its folder, which still finds it in a pipe or a renamed download, or as the archive.

use std::io::{self, Read};
use std::path::Path;

use super::cursor::quote;

pub(super) type Source<'a> = Box<dyn Read + Send + 'a>;

/// Headers and contents are padded to a multiple of this.
const RECORD_BYTES: u64 = 512;
/// Where a header has its mark, and the marks of POSIX and GNU.
const MARK_AT: usize = 257;
const MARKS: [&[u8]; 2] = [b"ustar\0", b"ustar  \0"];
/// How many of an archive's files a message lists.
const LISTED: usize = 8;

/// The path and the bytes of the matrix if `source` is an archive, and else `source` as it was.
pub(super) fn unpack<'a>(
    name: &str,
    mut source: Source<'a>,
) -> io::Result<(Option<String>, Source<'a>)> {
    let mut head = Vec::new();
    if let Err(error) = source.by_ref().take(RECORD_BYTES).read_to_end(&mut head) {
        // The failure is reported at its line, after the text before it.
        source = Box::new(Failed(Some(error)));
    }
    let mark = head.get(MARK_AT..).unwrap_or_default();
    let is_archive = MARKS.iter().any(|known| mark.starts_with(known));
    let mut source: Source = Box::new(io::Cursor::new(head).chain(source));
    if !is_archive {
        return Ok((None, source));
    }

    let stem = stem(name);
    let mut passed = Vec::new();
    let Some(Found { path, size }) = find(&mut source, &stem, &mut passed)? else {
        let rule = "the archive has no `.mtx` file named as the archive or as its folder";
        return Err(invalid(format!(
            "{rule}, so unpack it and name a file; it holds [{}]",
            passed.join(", ")
        )));
    };
    let member = Member {
        contents: source.take(size),
        padding: size.wrapping_neg() % RECORD_BYTES,
        stem,
        finished: false,
    };
    Ok((Some(path), Box::new(member)))
}

/// `a` for `folder/a.tar.gz`.
fn stem(name: &str) -> String {
    let file = Path::new(name)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let mut stems = [".tar.gz", ".tgz", ".tar"]
        .into_iter()
        .filter_map(|end| file.strip_suffix(end));
    stems.next().unwrap_or(&file).to_owned()
}

struct Found {
    path: String,
    size: u64,
}

/// Reads up to the first byte of the next matrix. `passed` gets the first files before it.
fn find(
    source: &mut Source<'_>,
    stem: &str,
    passed: &mut Vec<String>,
) -> io::Result<Option<Found>> {
    // The tar crate reports its own findings as `Other`, and passes on the errors of `source`.
    let damaged = |error: io::Error| match error.kind() {
        io::ErrorKind::Other => invalid(format!(
            "the tar archive is damaged or cut short: {}",
            quote(error.to_string().as_bytes())
        )),
        _ => error,
    };
    for entry in tar::Archive::new(source).entries()? {
        let entry = entry.map_err(damaged)?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let path = entry.path().map_err(damaged)?;
        let folder = path.parent().and_then(Path::file_name);
        let is_matrix = path.extension().is_some_and(|end| end == "mtx")
            && [folder, Some(stem.as_ref())].contains(&path.file_stem());
        if is_matrix {
            return Ok(Some(Found {
                path: path.to_string_lossy().escape_debug().to_string(),
                size: entry.size(),
            }));
        }
        if passed.len() < LISTED {
            passed.push(quote(&entry.path_bytes()));
        } else if passed.len() == LISTED {
            passed.push("...".into());
        }
    }
    Ok(None)
}

/// The contents of the matrix's file. They end only once the rest of the archive has proved sound.
struct Member<'a> {
    contents: io::Take<Source<'a>>,
    padding: u64,
    stem: String,
    finished: bool,
}

impl Member<'_> {
    fn finish(&mut self) -> io::Result<()> {
        if self.contents.limit() > 0 {
            return Err(invalid("the tar archive is cut short".into()));
        }
        let source = self.contents.get_mut();
        io::copy(&mut source.take(self.padding), &mut io::sink())?;
        if let Some(Found { path, .. }) = find(source, &self.stem, &mut Vec::new())? {
            return Err(invalid(format!(
                "the archive holds a second matrix, `{path}`, so unpack it and name one"
            )));
        }
        // The checksum of gzip comes last.
        io::copy(source, &mut io::sink()).map(drop)
    }
}

impl Read for Member<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(buffer)?;
        if count == 0 && !buffer.is_empty() && !self.finished {
            self.finished = true;
            self.finish()?;
        }
        Ok(count)
    }
}

/// Gives an error that was met earlier.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

fn invalid(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
