//! The threads that run kernels. They are private, so that no job of the user's runs among them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::runtime::{Error, fork};

/// A child of `fork` has none of its parent's threads, so it starts its own in the next slot.
#[derive(Default)]
struct Slot {
    pool: OnceLock<Result<ThreadPool, Error>>,
    next: OnceLock<Box<Slot>>,
}

static FIRST: Slot = Slot {
    pool: OnceLock::new(),
    next: OnceLock::new(),
};

#[inline]
pub(in crate::runtime) fn start() -> Result<&'static ThreadPool, Error> {
    fork::watch();
    let mut slot = &FIRST;
    for _ in 0..fork::generation() {
        slot = slot.next.get_or_init(Box::default);
    }
    let pool = slot.pool.get_or_init(|| {
        ThreadPoolBuilder::new()
            .thread_name(|index| format!("sparse-{index}"))
            .build()
            .map_err(|cause| Error::unavailable(format!("cannot start the CPU's threads: {cause}")))
    });
    pool.as_ref().map_err(Error::clone)
}

/// How many threads run a kernel on the CPU.
pub fn cpu_threads() -> usize {
    start().map_or(1, ThreadPool::current_num_threads)
}

/// Runs `job` where its rayon calls use the runtime's threads.
///
/// # Panics
/// If the threads cannot start, in which case a stream runs no job that could call this.
pub fn in_pool<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    let pool = start().expect("the stream started the pool");
    if rayon::current_thread_index().is_none() || pool.current_thread_index().is_some() {
        return pool.install(job);
    }
    // This is a worker of the user's pool. In `install` it would take up their other jobs while it
    // waits, and one of those may want a lock that this very thread holds.
    std::thread::scope(|scope| scope.spawn(|| pool.install(job)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
