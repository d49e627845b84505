//! The host's side of `reduce_by_key.hip`.

use super::{Bounds, Types};
use crate::runtime::{Error, Launch, Program, Programs, Step};
use crate::schedule::{BLOCK, COMPLEX, NUMBERS, PEERS, PLATFORM, Staging, push_words};

/// A block's share of the work, in events.
const SHARE: usize = 16 << 10;
/// A row costs as much as this many events.
const ROW_WEIGHT: usize = 8;

/// Turns the events of some rows, each a key and a value, into each row's distinct keys in rising order. The values of a key
/// are combined in the order of their events.
pub struct ReduceByKey {
    /// Two `usize`s: how many rows the batch has, and the first of them.
    pub count: usize,
    /// For each row and one more, the number of its first event. The batch's first is at the start of `keys`.
    pub starts: usize,
    /// The events' keys, which the results replace, and a spare array of that length.
    pub keys: [usize; 2],
    /// The same for their values.
    pub values: Option<[usize; 2]>,
    /// A `u32` for each row, which gets the place of its results.
    pub places: usize,
    /// The same for their number.
    pub sizes: usize,
    /// Its name in HIP.
    pub operator: &'static str,
}

impl ReduceByKey {
    pub(super) fn grid(
        &self,
        call: &Staging<'_>,
        types: &Types,
        bounds: Bounds,
        steps: &mut Vec<Step>,
    ) -> Result<(), Error> {
        // `Job` of `reduce_by_key.hip`.
        let mut params = Vec::new();
        let tables = [self.count, self.starts, self.places, self.sizes];
        for positions in [&tables[..], &self.keys, &self.values.unwrap_or(self.keys)] {
            let addresses = positions.iter().map(|&position| call.address(position));
            push_words(&mut params, &Vec::from_iter(addresses));
        }
        let work = bounds.entries + ROW_WEIGHT * bounds.minors;
        steps.push(Step::Launch(Launch {
            function: self.program(types).function(call.device, 0)?,
            blocks: work.div_ceil(SHARE) as u32,
            threads: BLOCK as u32,
            shared_bytes: 0,
            params,
        }));
        Ok(())
    }

    pub(super) fn program(&self, types: &Types) -> &'static Program {
        static PROGRAMS: Programs<(&str, &str, &str, bool)> = Programs::new();
        let Types { key, value, .. } = *types;
        let (operator, has_values) = (self.operator, self.values.is_some());
        PROGRAMS.get((key, value, operator, has_values), || {
            let prelude = format!(
                "typedef {key} Key;\n\
                 typedef {value} Value;\n\
                 #define OPERATOR {operator}\n\
                 constexpr bool HAS_VALUES = {has_values};\n\
                 constexpr u32 BLOCK = {BLOCK}, SHARE = {SHARE}, ROW_WEIGHT = {ROW_WEIGHT};\n"
            );
            let own = include_str!("reduce_by_key.hip");
            let source = [PLATFORM, NUMBERS, COMPLEX, PEERS, &prelude, own].join("\n");
            Program::new("reduce_by_key", source, vec!["reduce_by_key".to_owned()])
        })
    }
}
