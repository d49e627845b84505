//! The threads that parse or format one file.
//!
//! They start and end with the call. Rayon's global pool would not do: a child of `fork` inherits it
//! without its threads, and waits for them for ever. Nor would the runtime's pool, whose kernels must
//! not wait for a pipe.

use rayon::ThreadPoolBuilder;
use sparse_core::{Error, ErrorKind};

/// One thread gets through this many lines in about the time that it takes to start many.
const FEW_LINES: usize = 1 << 14;

/// Runs `job`, whose rayon calls work on the `lines` lines of the file `name`.
///
/// A caller that is inside a rayon pool has chosen its threads, and keeps them.
pub(super) fn run<R: Send>(
    name: &str,
    lines: usize,
    job: impl FnOnce() -> R + Send,
) -> Result<R, Error> {
    if rayon::current_thread_index().is_some() {
        return Ok(job());
    }
    let mut builder = ThreadPoolBuilder::new();
    if lines <= FEW_LINES {
        builder = builder.num_threads(1);
    }
    let pool = builder.build().map_err(|cause| {
        let message = format!("{name}: cannot start threads: {cause}");
        Error::new(ErrorKind::Unavailable, message)
    })?;
    Ok(pool.install(job))
}
