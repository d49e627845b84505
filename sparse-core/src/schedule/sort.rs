//! The host's side of `sort.hip`, which orders the events of a keyed loop.

use std::sync::LazyLock;

use super::{BLOCK, PLATFORM, Staging, push_words};
use crate::runtime::{Error, Launch, Program, Step};

/// As in `sort.hip`.
const DIGITS: u64 = 256;
const TILE: u64 = 2048;
/// Blocks for each processor, which all run at once.
const BLOCKS: u64 = 4;
/// The bits of a pair below its key.
const EVENT_BITS: u64 = 32;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let source = [PLATFORM, include_str!("sort.hip")].join("\n");
    let entries = ["count_digits", "scan_digits", "move_pairs"];
    Program::new("sort", source, entries.map(String::from).into())
});

/// A stable sort of pairs of a key and an event. The arrays are temporary, and given by their places among the arguments.
pub struct Sort {
    /// They have any values afterwards.
    pub pairs: usize,
    /// As long as `pairs`, which is below 2^32.
    pub sorted: usize,
    /// Its one element says how many pairs there are.
    pub count: usize,
    /// No key is greater.
    pub greatest_key: usize,
}

impl Sort {
    /// For bundles, and for the tests of the vendors' compilers.
    pub fn program() -> &'static Program {
        &PROGRAM
    }

    /// Appends the grids, which use scratch from the place `free` on. Gives the end of what they use.
    pub(super) fn grids(
        &self,
        call: &Staging<'_>,
        free: u64,
        steps: &mut Vec<Step>,
    ) -> Result<u64, Error> {
        let address = |position: usize| {
            call.arguments[position]
                .region()
                .map_or(0, |region| region.address())
        };
        let capacity = call.arguments[self.pairs].len() as u64;
        let blocks = capacity
            .div_ceil(TILE)
            .min(u64::from(call.gpu.processors) * BLOCKS);
        if blocks == 0 {
            return Ok(free);
        }
        let key_bits =
            u64::from(usize::BITS - self.greatest_key.leading_zeros()).clamp(1, EVENT_BITS);
        // An odd number of passes ends in the other array.
        let passes = key_bits.div_ceil(DIGITS.ilog2().into()) | 1;
        let bits = key_bits.div_ceil(passes);
        let (mut from, mut to) = (address(self.pairs), address(self.sorted));
        for pass in 0..passes {
            let mut params = Vec::new();
            push_words(
                &mut params,
                &[
                    from,
                    to,
                    address(self.count),
                    capacity,
                    EVENT_BITS + pass * bits,
                    bits,
                    blocks,
                    free,
                ],
            );
            for (entry, blocks) in [blocks, 1 << bits, blocks].into_iter().enumerate() {
                steps.push(Step::Launch(Launch {
                    function: PROGRAM.function(call.device, entry)?,
                    blocks: blocks as u32,
                    threads: BLOCK as u32,
                    shared_bytes: 0,
                    params: params.clone(),
                }));
            }
            (from, to) = (to, from);
        }
        Ok(free + (blocks + 1) * DIGITS * size_of::<u32>() as u64)
    }
}
