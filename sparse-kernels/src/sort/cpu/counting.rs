//! A counting sort. Each thread takes one run of the entries, and counts only the window of keys
//! that its run spans, so on a banded matrix all the counts together are about one for each key.

use std::ops::Range;

use rayon::prelude::*;
use sparse_core::Error;

use super::input::{Input, Minors, Number};
use super::output::Output;
use super::{GRAIN, zeros};

/// One thread's entries.
struct Run<C> {
    entries: Range<usize>,
    keys: Range<usize>,
    /// For each of `keys`: first how many entries have it, then where the next of them goes.
    cursors: Vec<C>,
}

/// Sorts with counts of type `C`, which must hold the number of entries.
pub(super) fn sort<I: Number, C: Number, const N: usize>(
    input: &Input<I, N>,
    output: Output<I, N>,
) -> Result<(), Error> {
    let mut runs = cut::<I, C, N>(input)?;
    runs.par_iter_mut().try_for_each(|run| run.count(input))?;
    assign_places(input, &output, &mut runs);
    // SAFETY: each run now has, for each key, as many places of its own as it has such entries.
    runs.par_iter_mut()
        .for_each(|run| unsafe { run.place(input, output) });
    Ok(())
}

/// A run for each thread, or fewer if their counts would outgrow the matrix.
fn cut<I: Number, C: Number, const N: usize>(input: &Input<I, N>) -> Result<Vec<Run<C>>, Error> {
    let len = input.keys.len();
    let count = rayon::current_num_threads().min(len / GRAIN).max(1);
    let run = |number: usize| {
        let entries = len * number / count..len * (number + 1) / count;
        Ok(Run {
            keys: input.key_span(entries.clone())?,
            entries,
            cursors: Vec::new(),
        })
    };
    let mut runs = (0..count)
        .into_par_iter()
        .map(run)
        .collect::<Result<Vec<Run<C>>, Error>>()?;
    let budget = input.sort.key_bound.max(2 * len);
    while runs.iter().map(|run| run.keys.len()).sum::<usize>() > budget {
        let join = |pair: &[Run<C>]| {
            let (first, last) = (&pair[0], &pair[pair.len() - 1]);
            Run {
                entries: first.entries.start..last.entries.end,
                keys: first.keys.start.min(last.keys.start)..first.keys.end.max(last.keys.end),
                cursors: Vec::new(),
            }
        };
        runs = runs.chunks(2).map(join).collect();
    }
    Ok(runs)
}

impl<C: Number> Run<C> {
    fn count<I: Number, const N: usize>(&mut self, input: &Input<I, N>) -> Result<(), Error> {
        self.cursors = zeros(self.keys.len())?;
        let (counts, lowest) = (&mut self.cursors[..], self.keys.start + input.sort.base());
        for key in &input.keys[self.entries.clone()] {
            let count = &mut counts[key.get() - lowest];
            *count = C::new(count.get() + 1);
        }
        Ok(())
    }

    /// # Safety
    /// The places that the cursors will pass over must be this run's alone.
    unsafe fn place<I: Number, const N: usize>(
        &mut self,
        input: &Input<I, N>,
        output: Output<I, N>,
    ) {
        // Copies, which the compiler knows that no write to the output changes.
        let sort = *input.sort;
        let input = Input {
            sort: &sort,
            ..*input
        };
        let (base, entries) = (sort.base(), self.entries.clone());
        let (cursors, lowest) = (&mut self.cursors[..], self.keys.start + base);
        let mut place = |entry: usize, minor: I| {
            let cursor = &mut cursors[input.keys[entry].get() - lowest];
            let at = cursor.get();
            *cursor = C::new(at + 1);
            // SAFETY: the caller's promise.
            unsafe { output.write(at, minor, input.value(entry)) }
        };
        match input.minors {
            Minors::None => entries.for_each(|entry| place(entry, I::default())),
            Minors::Indices(minors) => entries.for_each(|entry| place(entry, minors[entry])),
            Minors::Offsets(offsets) => {
                let (mut row, mut entry) = (input.row_of(offsets, entries.start), entries.start);
                while entry < entries.end {
                    let end = entries.end.min(offsets[row + 1].get() - base);
                    (entry..end).for_each(|entry| place(entry, I::new(row + base)));
                    (row, entry) = (row + 1, end);
                }
            }
        }
    }
}

/// The part of one run's counts that lies in a block of keys, and how far into the block it starts.
type Part<'a, C> = (usize, &'a mut [C]);

/// Turns the counts into places, by key and then by run, and writes the keys or their offsets.
fn assign_places<I: Number, C: Number, const N: usize>(
    input: &Input<I, N>,
    output: &Output<I, N>,
    runs: &mut [Run<C>],
) {
    let (base, bound) = (input.sort.base(), input.sort.key_bound);
    let mut blocks: Vec<Vec<Part<C>>> = (0..bound.div_ceil(GRAIN)).map(|_| Vec::new()).collect();
    for run in runs {
        let (mut key, mut counts) = (run.keys.start, &mut run.cursors[..]);
        while !counts.is_empty() {
            let (part, rest) = counts.split_at_mut(counts.len().min(GRAIN - key % GRAIN));
            let next = key + part.len();
            blocks[key / GRAIN].push((key % GRAIN, part));
            (key, counts) = (next, rest);
        }
    }
    let total = |parts: &Vec<Part<C>>| {
        parts
            .iter()
            .flat_map(|part| &*part.1)
            .map(|count| count.get())
            .sum()
    };
    let mut starts: Vec<usize> = blocks.par_iter().map(total).collect();
    starts
        .iter_mut()
        .fold(0, |start, total| start + std::mem::replace(total, start));

    blocks
        .par_iter_mut()
        .zip(starts)
        .enumerate()
        .for_each(|(block, (parts, mut start))| {
            let first_key = block * GRAIN;
            let mut next = vec![C::default(); GRAIN.min(bound - first_key)];
            for (skip, counts) in parts.iter() {
                for (total, count) in next[*skip..].iter_mut().zip(counts.iter()) {
                    *total = C::new(total.get() + count.get());
                }
            }
            for (key, next) in (first_key..).zip(&mut next) {
                let end = start + std::mem::replace(next, C::new(start)).get();
                // SAFETY: a key belongs to one block, and so do the entries that have it.
                unsafe {
                    if let Some(offsets) = &output.offsets {
                        offsets.write(key, I::new(start + base));
                    }
                    if let Some(keys) = &output.keys {
                        (start..end).for_each(|at| keys.write(at, I::new(key + base)));
                    }
                }
                start = end;
            }
            for (skip, counts) in parts {
                for (next, count) in next[*skip..].iter_mut().zip(counts.iter_mut()) {
                    (*count, *next) = (*next, C::new(next.get() + count.get()));
                }
            }
        });
    if let Some(offsets) = &output.offsets {
        // SAFETY: the other threads are done.
        unsafe { offsets.write(bound, I::new(input.keys.len() + base)) }
    }
}
