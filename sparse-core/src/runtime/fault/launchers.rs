//! What each thread's next wait on a stream has to check.
//!
//! Only one wait finds a stream's fault. Every other thread whose kernels it skipped, or whose work
//! read what it spoiled, hears of it from here.

use std::sync::{Arc, Weak};

use super::{Flow, Marks, ThreadId};
use crate::runtime::extent::{Extent, Mode};

#[derive(Default)]
pub struct Launchers(Vec<Launcher>);

struct Launcher {
    thread: ThreadId,
    /// Has no strong count once the thread has ended.
    alive: Weak<()>,
    marks: Marks,
}

impl Launchers {
    /// Notes work that the calling thread has queued.
    #[inline]
    pub fn note(&mut self, flow: &Flow<'_>) {
        if flow.is_empty() {
            return;
        }
        let index = self.position().unwrap_or_else(|| self.add());
        flow.write(&mut self.0[index].marks, Extent::EVERYTHING, Mode::Update);
    }

    /// The calling thread's marks whose faults it may not have been told of. They are a copy, so that the stream need
    /// not stay locked while they are [reported](Marks::report).
    pub fn unreported(&mut self) -> Marks {
        let Some(index) = self.position() else {
            return Marks::default();
        };
        let marks = &mut self.0[index].marks;
        marks.remove_harmless();
        marks.clone()
    }

    #[inline]
    fn position(&self) -> Option<usize> {
        let thread = ThreadId::current();
        self.0.iter().position(|launcher| launcher.thread == thread)
    }

    #[cold]
    fn add(&mut self) -> usize {
        thread_local! {
            static ALIVE: Arc<()> = Arc::new(());
        }
        self.0.retain(|launcher| launcher.alive.strong_count() > 0);
        self.0.push(Launcher {
            thread: ThreadId::current(),
            // A call from an exit handler finds the thread's storage gone.
            alive: ALIVE.try_with(Arc::downgrade).unwrap_or_default(),
            marks: Marks::default(),
        });
        self.0.len() - 1
    }
}
