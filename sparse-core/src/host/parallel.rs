//! The CPU's schedules. Work is cut into chunks by its size alone, so results do not depend on the number of threads.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::prefetch::{AHEAD, GROUP};
use super::{Lane, Source};
use crate::kernel::Fault;
use crate::runtime::{cpu_threads, in_pool};

/// Enough for the largest machines to even out their load.
const MAX_CHUNKS: usize = 1024;
/// The fewest simple iterations that are worth waking a thread for.
const GRAIN: usize = 1 << 14;
/// Iterations between checks for another thread's fault. Each such run has a sum of its own, which also helps accuracy.
const RUN: usize = 1 << 12;
/// Iterations that a scan counts at a time.
const STRETCH: usize = 16;
/// A row costs as much as this many entries.
const ROW_WEIGHT: usize = 2;

/// How long an iteration takes.
#[derive(Clone, Copy)]
pub enum Weight {
    /// As long as this many iterations of a loop with no inner loop.
    Steps(usize),
    /// It may be any length.
    Unknown,
}

/// The variables that a loop reduces, as one value.
#[derive(Clone, Copy)]
pub struct Folds<A, M> {
    /// Their values before the loop.
    start: A,
    /// The identity of each one's operator.
    identity: A,
    merge: M,
}

/// Joins an earlier and a later value.
pub trait Merge<A>: Fn(A, A) -> A + Copy + Sync {}

impl<A, M: Fn(A, A) -> A + Copy + Sync> Merge<A> for M {}

impl<A, M: Fn(A, A) -> A> Folds<A, M> {
    /// From their values before the loop, their identities, and the operator that joins an earlier and a later value.
    #[inline(always)]
    pub fn new(start: A, identity: A, merge: M) -> Self {
        Self {
            start,
            identity,
            merge,
        }
    }
}

/// Equal parts of a range.
struct Chunks {
    range: Range<usize>,
    count: usize,
}

impl Chunks {
    fn new(range: Range<usize>, weight: Weight) -> Self {
        let grain = match weight {
            Weight::Steps(steps) => (GRAIN / steps.max(1)).max(1),
            Weight::Unknown => (range.len() / 16).clamp(16, GRAIN / 16),
        };
        Self {
            count: (range.len() / grain).clamp(1, MAX_CHUNKS),
            range,
        }
    }

    fn get(&self, chunk: usize) -> Range<usize> {
        let cut = |chunk: usize| {
            self.range.start
                + (self.range.len() as u128 * chunk as u128 / self.count as u128) as usize
        };
        cut(chunk)..cut(chunk + 1)
    }
}

impl Lane {
    /// A parallel loop. `body` takes some of its iterations and the totals so far, and gives those back.
    pub fn map<A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        weight: Weight,
        folds: Folds<A, impl Merge<A>>,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault> + Copy + Sync,
    ) -> Result<A, Fault> {
        let chunks = Chunks::new(range, weight);
        self.reduce(chunks.count, folds, &|chunk| {
            self.run(chunks.get(chunk), folds, body)
        })
    }

    /// The same for a light loop, in groups of a constant size, which the optimiser unrolls.
    ///
    /// `prefetch` is told the start of a later group, always a whole one within `range`. Its answer at the start
    /// of a run says whether to go on calling it in that run.
    pub fn groups<A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        folds: Folds<A, impl Merge<A>>,
        prefetch: impl Fn(usize) -> bool + Copy + Sync,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault> + Copy + Sync,
    ) -> Result<A, Fault> {
        let range_end = range.end;
        let in_groups = move |Range { mut start, end }: Range<usize>, mut totals| {
            let prefetch =
                |start: usize| range_end - start >= AHEAD + GROUP && prefetch(start + AHEAD);
            let scattered = prefetch(start);
            while end - start >= GROUP {
                if scattered {
                    prefetch(start);
                }
                // SAFETY: the sum is at most `end`. Knowing that it cannot wrap, the optimiser knows the count.
                let next = unsafe { start.unchecked_add(GROUP) };
                totals = body(start..next, totals)?;
                start = next;
            }
            body(start..end, totals)
        };
        self.map(range, Weight::Steps(1), folds, in_groups)
    }

    /// As [`map`](Self::map), over rows with these offsets, in chunks of about as many entries each.
    pub fn rows<A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        offsets: impl Source<Value = usize>,
        folds: Folds<A, impl Merge<A>>,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault> + Copy + Sync,
    ) -> Result<A, Fault> {
        // Bad offsets give bad chunks that still hold every row, and the row then faults.
        let starts = row_starts(range, &|row| offsets.load(row, 0).unwrap_or(0));
        self.reduce(starts.len() - 1, folds, &|chunk| {
            self.run(starts[chunk]..starts[chunk + 1], folds, body)
        })
    }

    /// An inner loop, which takes more threads only if it is long.
    #[inline(always)]
    pub fn spread<A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        folds: Folds<A, impl Merge<A>>,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault> + Copy + Sync,
    ) -> Result<A, Fault> {
        // Written so that neither `folds` nor a short row's totals pass through memory.
        let totals = if range.end.wrapping_sub(range.start) < 2 * GRAIN {
            body(range, folds.start)?
        } else {
            self.long_row(range, folds.start, folds.identity, folds.merge, body)?
        };
        Ok(totals)
    }

    /// A loop with running totals. `count` gives what an iteration adds to them; `body` takes and gives them with the folds.
    ///
    /// `is_exact` says that the totals do not depend on how they are grouped, so that one thread need not count ahead.
    pub fn scan<N: Copy + Send + Sync, A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        weight: Weight,
        (totals, folds): (Folds<N, impl Merge<N>>, Folds<A, impl Merge<A>>),
        is_exact: bool,
        count: impl Fn(Range<usize>, N) -> Result<N, Fault> + Copy + Sync,
        body: impl Fn(Range<usize>, (N, A)) -> Result<(N, A), Fault> + Copy + Sync,
    ) -> Result<(N, A), Fault> {
        let chunks = Chunks::new(range, weight);
        // The processor overlaps the sums of short stretches, where one long sum of floats would wait for each addition.
        let stretch = if is_exact { RUN } else { STRETCH };
        let in_stretches = move |run: Range<usize>, so_far: N| {
            run.clone()
                .step_by(stretch)
                .try_fold(so_far, |so_far, start| {
                    let added =
                        count(start..start + stretch.min(run.end - start), totals.identity)?;
                    Ok((totals.merge)(so_far, added))
                })
        };
        let added_by = |chunk: usize| self.run(chunks.get(chunk), totals, in_stretches);
        let run_from = |chunk: usize, start: N| {
            let chunk = chunks.get(chunk);
            let mut so_far = (start, folds.identity);
            for start in chunk.clone().step_by(RUN) {
                self.step()?;
                so_far = body(start..start + RUN.min(chunk.end - start), so_far)?;
            }
            Ok(so_far)
        };
        let mut starts = vec![totals.start];
        let mut ends = Vec::new();
        if self.has_one_thread() {
            // Each chunk runs right after it is counted, while it is in the cache.
            for chunk in 0..chunks.count {
                let is_last = chunk + 1 == chunks.count;
                let added = (!is_exact && !is_last)
                    .then(|| added_by(chunk))
                    .transpose()?;
                let end = run_from(chunk, starts[chunk])?;
                starts.push(added.map_or(end.0, |added| (totals.merge)(starts[chunk], added)));
                ends.push(end);
            }
        } else {
            for added in self.collect(chunks.count - 1, &added_by)? {
                starts.push((totals.merge)(starts[starts.len() - 1], added));
            }
            ends = self.collect(chunks.count, &|chunk| run_from(chunk, starts[chunk]))?;
        }
        Ok(ends.into_iter().fold(
            (totals.start, folds.start),
            |(_, earlier), (totals, later)| (totals, (folds.merge)(earlier, later)),
        ))
    }

    #[cold]
    #[inline(never)]
    fn long_row<A: Copy + Send + Sync>(
        &self,
        range: Range<usize>,
        start: A,
        identity: A,
        merge: impl Merge<A>,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault> + Copy + Sync,
    ) -> Result<A, Fault> {
        let folds = Folds {
            start,
            identity,
            merge,
        };
        self.map(range, Weight::Steps(1), folds, body)
    }

    /// One chunk. It has `body` by value, so that what that captured can stay in registers.
    #[inline(always)]
    fn run<A: Copy>(
        &self,
        range: Range<usize>,
        folds: Folds<A, impl Merge<A>>,
        body: impl Fn(Range<usize>, A) -> Result<A, Fault>,
    ) -> Result<A, Fault> {
        let mut totals = folds.identity;
        let mut start = range.start;
        while start < range.end {
            self.step()?;
            let end = start + RUN.min(range.end - start);
            totals = (folds.merge)(totals, body(start..end, folds.identity)?);
            start = end;
        }
        Ok(totals)
    }

    fn reduce<A: Copy + Send + Sync>(
        &self,
        chunks: usize,
        folds: Folds<A, impl Merge<A>>,
        run: &(dyn Fn(usize) -> Result<A, Fault> + Sync),
    ) -> Result<A, Fault> {
        if chunks == 1 {
            return Ok((folds.merge)(folds.start, run(0)?));
        }
        Ok(self
            .collect(chunks, run)?
            .into_iter()
            .fold(folds.start, folds.merge))
    }

    fn collect<A: Copy + Send + Sync>(
        &self,
        chunks: usize,
        run: &(dyn Fn(usize) -> Result<A, Fault> + Sync),
    ) -> Result<Vec<A>, Fault> {
        let results: Vec<OnceLock<A>> = (0..chunks).map(|_| OnceLock::new()).collect();
        self.each(chunks, &|chunk| {
            run(chunk).map(|result| _ = results[chunk].set(result))
        })?;
        Ok(results
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect())
    }

    fn has_one_thread(&self) -> bool {
        self.is_alone.load(Relaxed) || cpu_threads() == 1
    }

    /// Not generic, so that rayon is compiled here and not in every kernel's crate.
    fn each(
        &self,
        chunks: usize,
        run: &(dyn Fn(usize) -> Result<(), Fault> + Sync),
    ) -> Result<(), Fault> {
        let run = |chunk| run(chunk).map_err(|fault| self.first(fault));
        if chunks <= 1 || self.has_one_thread() {
            return (0..chunks).try_for_each(run);
        }
        in_pool(|| {
            (0..chunks)
                .into_par_iter()
                .with_max_len(1)
                .try_for_each(run)
        })
    }
}

/// The first row of each chunk, and the end of the last. They never fall.
fn row_starts(rows: Range<usize>, offset: &dyn Fn(usize) -> usize) -> Vec<usize> {
    let first = offset(rows.start);
    let cost = |row: usize| {
        (row - rows.start)
            .saturating_mul(ROW_WEIGHT)
            .saturating_add(offset(row).saturating_sub(first))
    };
    let end = rows.end.max(rows.start);
    let shares = Chunks::new(0..cost(end), Weight::Steps(1));
    let mut starts = vec![rows.start];
    for chunk in 1..shares.count {
        let mut low = starts[chunk - 1];
        let mut high = end;
        let target = shares.get(chunk).start;
        while low < high {
            let middle = low + (high - low) / 2;
            if cost(middle) < target {
                low = middle + 1
            } else {
                high = middle
            }
        }
        starts.push(low);
    }
    starts.push(end);
    starts
}
