//! Hand-written steps that a kernel's plan runs between its stages.
//!
//! Each works on arrays that are given by their places among the call's arguments. The first element of its `count` array says
//! how much there is to do, so a step that the device turns out not to want costs only its launches.

mod group_by;
mod reduce_by_key;
mod remember;
mod scatter;

use super::Staging;
use super::sort::{Count, Entries, Place, Scratch, Sort};
use crate::runtime::{Error, GpuInfo, Program, Step};
pub use group_by::{Columns, GroupBy};
pub use reduce_by_key::ReduceByKey;
pub use remember::Remember;
pub use scatter::Scatter;

/// One such step.
pub enum Primitive {
    /// Orders entries by key.
    GroupBy(GroupBy),
    /// Stores values at their keys.
    Scatter(Scatter),
    /// Makes a map of each row's keys and values.
    ReduceByKey(ReduceByKey),
    /// Tells whether arrays are as they were the last time.
    Remember(Remember),
}

/// What a primitive works on in one variant of its kernel.
pub struct Types {
    /// The keys' type, as HIP spells it.
    pub key: &'static str,
    /// Of a key, and of any other index.
    pub key_bytes: usize,
    /// Whether indices count from the launch's base.
    pub has_base: bool,
    /// The values' type, as HIP spells it.
    pub value: &'static str,
    /// Zero if there are no values.
    pub value_bytes: usize,
}

/// What the host knows of a primitive's input in one call.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The most entries that there can be.
    pub entries: usize,
    /// Keys are below this.
    pub keys: usize,
    /// So are minor indices, or rows.
    pub minors: usize,
}

impl Primitive {
    /// Appends its grids, which use scratch from the place `free` on. Gives the end of what they use.
    pub(super) fn grids(
        &self,
        call: &Staging<'_>,
        types: &Types,
        bounds: Bounds,
        free: u64,
        steps: &mut Vec<Step>,
    ) -> Result<u64, Error> {
        if bounds.entries == 0 {
            return Ok(free);
        }
        let reserved = Scratch {
            bytes: free as usize,
        };
        let end = match self {
            Self::GroupBy(own) => own.grids(call, types, bounds, reserved, steps)?,
            Self::Scatter(own) => own.grids(call, types, bounds, reserved, steps)?,
            Self::ReduceByKey(own) => {
                own.grid(call, types, bounds, steps)?;
                reserved.bytes
            }
            Self::Remember(own) => {
                own.grids(call, steps)?;
                reserved.bytes
            }
        };
        Ok(end as u64)
    }

    /// What it launches on this GPU, or with `None` on any, for aligned arrays below 2^31 elements.
    pub(crate) fn programs(&self, types: &Types, gpu: Option<&GpuInfo>) -> Vec<&'static Program> {
        match self {
            Self::GroupBy(own) => own.programs(types, gpu),
            Self::Scatter(_) => Scatter::programs(types, gpu),
            Self::ReduceByKey(own) => vec![own.program(types)],
            Self::Remember(_) => vec![Remember::program()],
        }
    }
}

impl Types {
    /// A sort of one entry of these types, to be given its arrays and bounds.
    fn sort(&self) -> Sort {
        Sort {
            from: Entries::default(),
            to: Entries::default(),
            len: 1,
            key_bound: 1,
            minor_bound: 1,
            index_bytes: self.key_bytes,
            value_bytes: self.value_bytes,
            sign_flip: 0,
            base: 0,
            site: 0,
            count: Some(Count {
                address: 0,
                skipped: 0,
            }),
            window_of: None,
        }
    }
}

impl Staging<'_> {
    fn address(&self, position: usize) -> u64 {
        let region = self.arguments[position].region();
        region.map_or(0, |region| region.address())
    }

    fn place(&self, position: usize) -> Place {
        Place::Address(self.address(position))
    }

    fn base_of(&self, types: &Types) -> usize {
        if types.has_base { self.base.first() } else { 0 }
    }
}
