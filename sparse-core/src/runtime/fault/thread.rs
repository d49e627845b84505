//! Names for threads.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

/// Never used for a second thread. Unlike the standard library's, it is quick enough for a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ThreadId(u64);

impl ThreadId {
    #[inline]
    pub fn current() -> ThreadId {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        thread_local! {
            static OWN: Cell<u64> = const { Cell::new(0) };
        }
        if OWN.get() == 0 {
            OWN.set(NEXT.fetch_add(1, Ordering::Relaxed));
        }
        ThreadId(OWN.get())
    }
}
