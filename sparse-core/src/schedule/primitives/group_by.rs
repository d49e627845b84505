//! The stable group-by, which is the sort with a count from the device.

use super::{Bounds, Types};
use crate::runtime::{Error, GpuInfo, Program, Step};
use crate::schedule::Staging;
use crate::schedule::sort::{Count, Entries, Place, Scratch, Sort};

/// Orders `count` entries by key, and keeps the order of each key's own. A bad key, minor index or offset sets `count` to zero.
pub struct GroupBy {
    /// The input.
    pub from: Columns,
    /// The output, which is temporary.
    pub to: Columns,
    /// An array of one `usize`.
    pub count: usize,
}

/// The arrays on one side.
pub struct Columns {
    /// One for each entry.
    pub keys: Option<usize>,
    /// A second index of each entry.
    pub minors: Option<usize>,
    /// If only the output has values, they are the entries' positions in the input.
    pub values: Option<usize>,
    /// The input's offsets replace its minor indices, and the output's replace its keys.
    pub offsets: Option<usize>,
}

impl Columns {
    fn entries(&self, place: impl Fn(usize) -> Place) -> Entries {
        Entries {
            keys: self.keys.map(&place),
            minors: self.minors.map(&place),
            values: self.values.map(&place),
            offsets: self.offsets.map(&place),
        }
    }
}

impl GroupBy {
    pub(super) fn grids(
        &self,
        call: &Staging<'_>,
        types: &Types,
        bounds: Bounds,
        reserved: Scratch,
        steps: &mut Vec<Step>,
    ) -> Result<usize, Error> {
        let sort = Sort {
            from: self.from.entries(|position| call.place(position)),
            to: self.to.entries(|position| call.place(position)),
            len: bounds.entries,
            key_bound: bounds.keys,
            minor_bound: bounds.minors,
            base: call.base_of(types),
            count: Some(Count {
                address: call.address(self.count),
                skipped: 0,
            }),
            ..types.sort()
        };
        sort.launches(call.device, &call.gpu, reserved, steps)
    }

    pub(super) fn programs(&self, types: &Types, gpu: Option<&GpuInfo>) -> Vec<&'static Program> {
        let sort = Sort {
            to: self.to.entries(|_| Place::Address(0)),
            ..types.sort()
        };
        sort.programs(gpu)
    }
}
