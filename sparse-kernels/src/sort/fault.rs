//! The wording of bad indices and offsets, the same on every back end.

use sparse_core::__private::FaultRecord;
use sparse_core::{Error, ErrorKind, IndexBase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    TransposeCsr,
    TransposeCoo,
    SortCooByRow,
    SortCoo,
    CooToCsr,
    SortCsr,
    SortByKey,
}

/// In the order of [`Operation`].
const NAMES: [&str; 7] = [
    "transpose_csr",
    "transpose_coo",
    "sort_coo_by_row",
    "sort_coo",
    "coo_to_csr",
    "sort_csr",
    "sort_by_key",
];

impl Operation {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Rows,
    Columns,
}

/// In the order of `Cause` in pass.hip.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    BadKey,
    BadMinor,
    BadFirstOffset,
    BadLastOffset,
    FallingOffset,
}

/// What a message needs to know of a sort.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub operation: Operation,
    pub keys: Axis,
    pub base: IndexBase,
}

impl Site {
    /// The site as four bytes, of which a kernel fills the lowest with a [`Cause`].
    pub fn code(self) -> u32 {
        u32::from_le_bytes([0, self.operation as u8, self.keys as u8, self.base as u8])
    }
}

impl Cause {
    /// The error for a stored `value` that breaks `limit`, at the site with this code.
    pub fn error(self, site: u32, value: i64, limit: usize) -> Error {
        describe(FaultRecord {
            site: site + self as u32,
            index: value as u64,
            len: limit as u64,
        })
    }
}

pub(super) fn describe(record: FaultRecord) -> Error {
    let [cause, operation, keys, base] = record.site.to_le_bytes();
    let value = record.index as i64;
    let limit = record.len;
    let what = if cause == Cause::BadFirstOffset as u8 {
        format!("`row_ptr` starts at {value}, not at the base, {limit}")
    } else if cause == Cause::BadLastOffset as u8 {
        format!("`row_ptr` ends at {value}, not at the base plus the number of entries, {limit}")
    } else if cause == Cause::FallingOffset as u8 {
        format!("the offsets in `row_ptr` fall at element {value}")
    } else {
        let (array, counted) = if operation == Operation::SortByKey as u8 {
            ("keys", "keys")
        } else if (cause == Cause::BadKey as u8) == (keys == Axis::Rows as u8) {
            ("row_ind", "rows")
        } else {
            ("col_ind", "columns")
        };
        let base = if base == IndexBase::One as u8 {
            "one"
        } else {
            "zero"
        };
        format!("index {value} in `{array}` is out of range ({limit} {counted}, base {base})")
    };
    let name = NAMES.get(usize::from(operation)).unwrap_or(&"sort");
    Error::new(ErrorKind::Fault, format!("kernel `{name}`: {what}"))
}
