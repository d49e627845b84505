//! All the entry lines of a file, on all cores.
//!
//! Three batches of blocks are in hand at a time: one is being read and unzipped, one parsed, and
//! one added to the result. So the text is never held whole, and no stage waits for another.

use std::io;

use rayon::prelude::*;
use sparse_core::{Element, SparseIndex};

use super::entries::{Entries, Grammar};
use super::flaw::Flaw;
use super::input::Input;
use super::progress::Progress;

/// Enough that threads which also read or append do not hold the others up.
const BLOCKS_PER_THREAD: usize = 4;

struct Block<T, I> {
    text: Vec<u8>,
    /// Why there is no text.
    failure: Option<io::Error>,
    entries: Entries<T, I>,
    parsed: bool,
}

/// Reads the lines after the size line, which is line `size_line`.
pub(super) fn read<T: Element, I: SparseIndex>(
    input: &mut Input<'_>,
    grammar: &Grammar<T>,
    size_line: u64,
    progress: &mut Progress<'_>,
) -> Result<Entries<T, I>, Flaw> {
    let mut all = Entries::after_lines(size_line);
    let mut reading = Vec::new();
    let mut parsing = Vec::new();
    let mut adding = Vec::new();
    fill(input, &mut parsing);
    while !(parsing.is_empty() && adding.is_empty()) {
        let ((), (added, ())) = rayon::join(
            || fill(input, &mut reading),
            || {
                rayon::join(
                    || add(grammar, &mut adding, &mut all),
                    || parse(grammar, &mut parsing),
                )
            },
        );
        added?;
        (reading, parsing, adding) = (adding, reading, parsing);
        if let Some(share) = input.share_read() {
            progress(share);
        }
    }
    if all.listed < grammar.header.entries {
        let claim = grammar.header.claim();
        let cause = format!("the file ends after {} entries; {claim}", all.listed);
        return Err(Flaw::at(all.lines, cause));
    }
    Ok(all)
}

/// Reuses the buffers of `batch` for the next blocks.
fn fill<T: Element, I: SparseIndex>(input: &mut Input<'_>, batch: &mut Vec<Block<T, I>>) {
    batch.resize_with(BLOCKS_PER_THREAD * rayon::current_num_threads(), || Block {
        text: Vec::new(),
        failure: None,
        entries: Entries::after_lines(0),
        parsed: false,
    });
    batch.retain_mut(|block| {
        block.failure = input.next_block(&mut block.text).err();
        block.failure.is_some() || !block.text.is_empty()
    });
}

fn parse<T: Element, I: SparseIndex>(grammar: &Grammar<T>, batch: &mut [Block<T, I>]) {
    batch.par_iter_mut().with_max_len(1).for_each(|block| {
        // Neighbouring blocks share cache lines, so the counters move to this thread's stack.
        let mut entries = std::mem::replace(&mut block.entries, Entries::after_lines(0));
        block.parsed = grammar.parse(&block.text, usize::MAX, &mut entries).is_ok();
        block.entries = entries;
    });
}

fn add<T: Element, I: SparseIndex>(
    grammar: &Grammar<T>,
    batch: &mut [Block<T, I>],
    all: &mut Entries<T, I>,
) -> Result<(), Flaw> {
    for Block {
        text,
        failure,
        entries,
        parsed,
    } in batch
    {
        let first_line = all.lines + 1;
        if let Some(error) = failure {
            return Err(Flaw::unreadable(first_line, error));
        }
        let allowed = grammar.header.entries - all.listed;
        if !*parsed || entries.listed > allowed {
            // Only now is it known which comes first: a bad line, or one entry too many.
            let outcome = grammar.parse(text, allowed, entries);
            outcome.map_err(|cause| Flaw::at(first_line + entries.lines, cause))?;
        }
        let most = grammar.header.max_entries();
        all.append(entries, most)
            .map_err(|cause| Flaw::memory(first_line, cause))?;
    }
    Ok(())
}
