//! The file that holds one program's code, in the cache and in a bundle.
//!
//! It has a checksum of all that follows, the length of the key, the whole key, and the code. The
//! key says what the code was compiled from, and is compared in full.

use std::fs::{self, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

pub fn encode(key: &str, code: &[u8]) -> Vec<u8> {
    let body = [&(key.len() as u64).to_le_bytes(), key.as_bytes(), code].concat();
    [&hash(&body).to_le_bytes(), body.as_slice()].concat()
}

/// The code in `entry`, unless that is damaged or has another key.
pub fn decode<'a>(key: &str, entry: &'a [u8]) -> Option<&'a [u8]> {
    let (checksum, body) = entry.split_first_chunk()?;
    let code = body
        .strip_prefix(&(key.len() as u64).to_le_bytes())?
        .strip_prefix(key.as_bytes())?;
    (u64::from_le_bytes(*checksum) == hash(body)).then_some(code)
}

/// FNV-1a. Unlike the standard library's hash, it is the same in every release of Rust.
pub fn hash(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    let mut hash = OFFSET_BASIS;
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
    }
    hash
}

/// Writes a draft with a random name and `draft_extension`, and renames it to `path`, so that no
/// reader sees part of the file. `mode` gives its permissions, less the process's umask.
pub fn write_whole(path: &Path, bytes: &[u8], draft_extension: &str, mode: u32) -> io::Result<()> {
    let random = RandomState::new().hash_one(std::process::id());
    let draft = path.with_file_name(format!("{random:016x}.{draft_extension}"));
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(&draft)?;
    file.write_all(bytes)
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
