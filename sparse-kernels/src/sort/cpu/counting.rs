//! A counting sort. Each thread takes one run of the entries, and counts only the window of keys
//! that its run spans, so on a banded matrix all the counts together are about one for each key.

use std::mem::replace;
use std::ops::Range;

use rayon::prelude::*;
use sparse_core::Error;

use super::input::{GRAIN, Input, Minors, Number};
use super::output::Output;
use super::temporary::zeros;
use super::values::{Values, for_width};

/// One thread's entries.
struct Run<C> {
    entries: Range<usize>,
    keys: Range<usize>,
    /// For each of `keys`: first how many entries have it, then where the next of them goes.
    cursors: Vec<C>,
}

/// Sorts with counts of type `C`, which must hold the number of entries.
pub(super) fn sort<I: Number, C: Number>(
    input: &Input<I>,
    output: Output<I>,
    values: Values,
) -> Result<(), Error> {
    let mut runs = cut::<I, C>(input)?;
    runs.par_iter_mut().try_for_each(|run| run.count(input))?;
    assign_places(input, output, &mut runs);
    let place =
        for_width!(values.bytes, N => Run::<C>::place::<I, N> as unsafe fn(&mut _, &_, _, _));
    // SAFETY: each run now has, for each key, as many places of its own as it has such entries.
    runs.par_iter_mut()
        .for_each(|run| unsafe { place(run, input, output, values) });
    Ok(())
}

/// A run for each thread, or fewer if their counts would outgrow the matrix.
fn cut<I: Number, C: Number>(input: &Input<I>) -> Result<Vec<Run<C>>, Error> {
    let len = input.keys.len();
    let bound = input.sort.key_bound;
    let count = rayon::current_num_threads().min(len / GRAIN).max(1);
    // Finding the windows takes a pass over the entries, which a few more counts are not worth.
    let whole = (count - 1).saturating_mul(bound) <= len / 8;
    let run = |number: usize| {
        let entries = len * number / count..len * (number + 1) / count;
        Ok(Run {
            keys: if whole {
                0..bound
            } else {
                input.key_span(entries.clone())?
            },
            entries,
            cursors: Vec::new(),
        })
    };
    let mut runs = (0..count)
        .into_par_iter()
        .map(run)
        .collect::<Result<Vec<Run<C>>, Error>>()?;
    let budget = bound.max(2 * len);
    while runs.iter().map(|run| run.keys.len()).sum::<usize>() > budget {
        let join = |pair: &[Run<C>]| {
            let first = &pair[0];
            let last = &pair[pair.len() - 1];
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
    fn count<I: Number>(&mut self, input: &Input<I>) -> Result<(), Error> {
        self.cursors = zeros(self.keys.len())?;
        let counts = &mut self.cursors[..];
        let lowest = self.keys.start + input.sort.base;
        for &key in &input.keys[self.entries.clone()] {
            let Some(count) = counts.get_mut(key.get().wrapping_sub(lowest)) else {
                return Err(input.bad_key(key));
            };
            *count = C::new(count.get() + 1);
        }
        Ok(())
    }

    /// # Safety
    /// The run must have been counted, the places that its cursors will pass over must be its own,
    /// and a value must have `N` bytes.
    unsafe fn place<I: Number, const N: usize>(
        &mut self,
        input: &Input<I>,
        output: Output<I>,
        values: Values,
    ) {
        let base = input.sort.base;
        let keys = input.keys;
        let entries = self.entries.clone();
        let cursors = &mut self.cursors[..];
        let lowest = self.keys.start + base;
        // SAFETY: the caller's promise; counting has shown that every key has a cursor.
        let mut place = |entry: usize, minor: Option<I>| unsafe {
            let cursor = cursors.get_unchecked_mut(keys.get_unchecked(entry).get() - lowest);
            let at = replace(cursor, C::new(cursor.get() + 1)).get();
            values.carry::<N>(entry, at);
            if let Some(minor) = minor {
                output.minors.write(at, minor);
            }
        };
        match input.minors {
            Minors::None => entries.for_each(|entry| place(entry, None)),
            Minors::Indices(minors) => {
                let own = entries.clone().zip(&minors[entries]);
                own.for_each(|(entry, &minor)| place(entry, Some(minor)));
            }
            Minors::Offsets(offsets) => {
                let row = input.row_of(offsets, entries.start);
                let mut entry = entries.start;
                for (minor, end) in (row + base..).zip(&offsets[row + 1..]) {
                    let end = entries.end.min(end.get() - base);
                    (entry..end).for_each(|entry| place(entry, Some(I::new(minor))));
                    if end == entries.end {
                        break;
                    }
                    entry = end;
                }
            }
        }
    }
}

/// The part of one run's counts that lies in a block of keys, and how far into the block it starts.
type Part<'a, C> = (usize, &'a mut [C]);

/// Turns the counts into places, by key and then by run, and writes the keys or their offsets.
fn assign_places<I: Number, C: Number>(input: &Input<I>, output: Output<I>, runs: &mut [Run<C>]) {
    let base = input.sort.base;
    let bound = input.sort.key_bound;
    let mut blocks: Vec<Vec<Part<C>>> = (0..bound.div_ceil(GRAIN)).map(|_| Vec::new()).collect();
    for run in runs {
        let mut key = run.keys.start;
        let mut counts = &mut run.cursors[..];
        while !counts.is_empty() {
            let (part, rest) = counts.split_at_mut(counts.len().min(GRAIN - key % GRAIN));
            let next = key + part.len();
            blocks[key / GRAIN].push((key % GRAIN, part));
            (key, counts) = (next, rest);
        }
    }
    let sum = |(_, counts): &Part<C>| counts.iter().map(|count| count.get()).sum::<usize>();
    let total = |parts: &Vec<Part<C>>| parts.iter().map(sum).sum();
    let mut starts: Vec<usize> = blocks.par_iter().map(total).collect();
    starts
        .iter_mut()
        .fold(0, |start, total| start + replace(total, start));

    let numbered = blocks.par_iter_mut().zip(starts).enumerate();
    numbered.for_each(|(block, (parts, mut start))| {
        let first_key = block * GRAIN;
        let width = GRAIN.min(bound - first_key);
        let mut scan = move |totals: &mut [C]| {
            for (key, total) in (first_key..).zip(totals) {
                let end = start + replace(total, C::new(start)).get();
                // SAFETY: a key belongs to one block, and so do the entries that have it.
                unsafe {
                    if let Some(offsets) = output.offsets {
                        offsets.write(key, I::new(start + base));
                    }
                    if let Some(keys) = output.keys {
                        (start..end).for_each(|at| keys.write(at, I::new(key + base)));
                    }
                }
                start = end;
            }
        };
        match &mut parts[..] {
            [(_, counts)] if counts.len() == width => scan(counts),
            parts => {
                let mut next = vec![C::default(); width];
                for (skip, counts) in parts.iter() {
                    for (total, count) in next[*skip..].iter_mut().zip(counts.iter()) {
                        *total = C::new(total.get() + count.get());
                    }
                }
                scan(&mut next);
                for (skip, counts) in parts {
                    for (next, count) in next[*skip..].iter_mut().zip(counts.iter_mut()) {
                        (*count, *next) = (*next, C::new(next.get() + count.get()));
                    }
                }
            }
        }
    });
    if let Some(offsets) = output.offsets {
        // SAFETY: the other threads are done.
        unsafe { offsets.write(bound, I::new(input.keys.len() + base)) }
    }
}
