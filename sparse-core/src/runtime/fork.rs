//! Noticing that the process is a child of `fork`, which has its parent's memory but none of its
//! other threads.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// A number that is the same throughout a process and greater in its children, once [`watch`] has
/// been called.
#[inline]
pub fn generation() -> usize {
    FORKS.load(Ordering::Relaxed)
}

/// Call before starting anything that a child cannot use.
pub fn watch() {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    // Not a `Once`, on which a child could wait for ever. Registering twice does no harm.
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.load(Ordering::Acquire) {
        // SAFETY: the handler only adds to an atomic, which is allowed right after a `fork`.
        let code = unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        WATCHING.store(code == 0, Ordering::Release);
    }
}
