//! How the threads of a loop accumulate into arrays. An atomic update takes several times as long as a plain one.

use std::sync::atomic::Ordering::Relaxed;

use super::{Cells, Lane, Source, Temporary};
use crate::Value;
use crate::kernel::Fault;
use crate::runtime::cpu_threads;

/// With up to this many threads, atomic updates are slower than plain ones on a single thread.
const FEW_THREADS: usize = 4;
/// In an array up to this long they are slower with any number of threads, which contend for its few cache lines.
const FEW_KEYS: usize = 1 << 12;
/// Copies pay if there are this many updates for each of their elements, and enough in all to be worth waking the threads.
const UPDATES_FOR_EACH_COPY: usize = 4;
const LEAST_UPDATES: usize = 1 << 15;
/// No iteration is guessed to make more updates. A round of a few iterations reads little of its arrays.
const LONG_INNER_LOOP: usize = 1 << 10;
/// The most elements that all copies together may have.
const MAX_COPIED: usize = 1 << 24;

/// The choice for one loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Updates {
    /// All threads update the arrays themselves.
    Atomic,
    /// The calling thread runs all chunks. They stay the same, and with them the order of every reduction.
    OneThread,
    /// Each thread has its own copies, which are added up after the loop.
    Private,
}

impl Lane {
    /// Before a loop that accumulates into arrays of these `lengths`. If it has inner loops, its updates are guessed from the
    /// lengths of the arrays that it `reads`. `is_light` says that it does little else.
    pub fn choose_updates(
        &self,
        lengths: &[usize],
        iterations: usize,
        reads: &[usize],
        is_light: bool,
        can_copy: bool,
    ) -> Updates {
        let threads = cpu_threads();
        let copied = lengths
            .iter()
            .fold(0usize, |sum, &len| sum.saturating_add(len))
            .saturating_mul(threads);
        let longest = reads.iter().copied().max().unwrap_or(0);
        let updates = longest.clamp(iterations, iterations.saturating_mul(LONG_INNER_LOOP));
        let copies_pay =
            copied <= MAX_COPIED && (copied * UPDATES_FOR_EACH_COPY).max(LEAST_UPDATES) <= updates;
        let atomics_lose = threads <= FEW_THREADS || lengths.iter().any(|&len| len <= FEW_KEYS);
        let choice = if threads > 1 && can_copy && copies_pay {
            Updates::Private
        } else if threads == 1 || (is_light && atomics_lose) {
            Updates::OneThread
        } else {
            Updates::Atomic
        };
        self.is_alone.store(choice == Updates::OneThread, Relaxed);
        choice
    }

    /// After such a loop.
    pub fn use_all_threads(&self) {
        self.is_alone.store(false, Relaxed);
    }
}

/// An array, and a copy for each thread if the updates are [`Updates::Private`].
pub struct Copies<'a, T> {
    array: Cells<'a, T>,
    identity: T,
    copies: Vec<Temporary<T>>,
}

impl<'a, T: Value> Copies<'a, T> {
    /// Each copy starts full of the operator's `identity`.
    pub fn new(updates: Updates, array: Cells<'a, T>, identity: T) -> Result<Self, Fault> {
        let count = if updates == Updates::Private {
            cpu_threads()
        } else {
            0
        };
        // The room at the end keeps two small copies out of one cache line.
        let copies = (0..count).map(|_| Temporary::filled(identity, array.length(), 128));
        Ok(Self {
            array,
            identity,
            copies: copies.collect::<Result<_, _>>()?,
        })
    }

    /// What this thread updates.
    #[inline]
    pub fn of_this_thread(&self) -> Cells<'_, T> {
        if self.copies.is_empty() {
            return self.array;
        }
        let own = rayon::current_thread_index().and_then(|thread| self.copies.get(thread));
        own.map_or(self.array, Temporary::cells)
    }

    /// Adds the copies to the array.
    pub fn add_up(&self, op: impl Fn(T, T) -> T) -> Result<(), Fault> {
        for copy in &self.copies {
            for index in 0..self.array.length() {
                let total = copy.cells().load(index, 0)?;
                // The array may be one field of a struct, and so span bytes that are not its own.
                if total.to_slot() != self.identity.to_slot() {
                    self.array.accumulate(index, total, &op, true, 0)?;
                }
            }
        }
        Ok(())
    }
}
