//! Noticing work that a capture's closure gives to the outer stream, as in
//! `stream.capture(|_| kernel(&stream, ..))`. It runs at once, and leaves the graph empty.

use std::cell::RefCell;

thread_local! {
    /// The captures that this thread is inside of, the innermost last.
    static CAPTURES: RefCell<Vec<Capture>> = const { RefCell::new(Vec::new()) };
}

struct Capture {
    /// The address of the outer stream's queue.
    queue: usize,
    launched: bool,
}

/// Notes that the calling thread has launched work on `queue`.
#[inline]
pub fn note_launch(queue: usize) {
    // A call from an exit handler finds the thread's storage gone.
    let _ = CAPTURES.try_with(|captures| {
        for capture in captures.borrow_mut().iter_mut() {
            capture.launched |= capture.queue == queue;
        }
    });
}

/// While this lives, the calling thread's launches on one queue are noticed.
pub struct Watch(());

impl Watch {
    pub fn new(queue: usize) -> Watch {
        let capture = Capture {
            queue,
            launched: false,
        };
        let _ = CAPTURES.try_with(|captures| captures.borrow_mut().push(capture));
        Watch(())
    }

    pub fn saw_a_launch(&self) -> bool {
        let innermost =
            CAPTURES.try_with(|captures| captures.borrow().last().map(|own| own.launched));
        innermost == Ok(Some(true))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = CAPTURES.try_with(|captures| captures.borrow_mut().pop());
    }
}
