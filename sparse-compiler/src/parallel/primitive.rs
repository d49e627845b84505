//! The hand-written steps that stand between parallel loops. `sparse-core` has the same structs, and says what each does.
//!
//! The first element of a primitive's `count` says how much it has to do. The schedule sets that to zero where the code around
//! the primitive does not run.

use crate::serial::{ArrayId, Expr, Fold};

#[derive(Clone)]
pub struct Primitive {
    pub operation: Operation,
    pub count: ArrayId,
    /// The host can compute these. With room for no entries, nothing is launched.
    pub most_entries: Expr,
    pub key_bound: Expr,
    /// Of minor indices, or of rows.
    pub minor_bound: Expr,
}

#[derive(Clone)]
pub enum Operation {
    /// All of its indices have one type.
    GroupBy {
        from: Columns,
        to: Columns,
    },
    Scatter {
        keys: ArrayId,
        values: ArrayId,
        target: ArrayId,
    },
    ReduceByKey(ReduceByKey),
    Remember {
        /// Each array with its copy.
        pairs: Vec<[ArrayId; 2]>,
        is_current: ArrayId,
        /// The arrays that those stand for, whole or by some of their fields.
        inputs: Vec<ArrayId>,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Columns {
    pub keys: Option<ArrayId>,
    pub minors: Option<ArrayId>,
    pub values: Option<ArrayId>,
    pub offsets: Option<ArrayId>,
}

#[derive(Clone, Copy)]
pub struct ReduceByKey {
    pub starts: ArrayId,
    /// Each with a spare array.
    pub keys: [ArrayId; 2],
    pub values: Option<[ArrayId; 2]>,
    pub places: ArrayId,
    pub sizes: ArrayId,
    pub merge: Merge,
}

/// What becomes of two values with one key.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    First,
    Last,
    Fold(Fold),
}

impl Primitive {
    /// Sorts `keys` into `sorted`, and leaves in `positions` where each came from. All three hold `u32`s.
    pub fn sort(
        [keys, sorted, positions]: [ArrayId; 3],
        count: ArrayId,
        most_entries: Expr,
        key_bound: Expr,
    ) -> Self {
        let from = Columns {
            keys: Some(keys),
            ..Columns::default()
        };
        let to = Columns {
            keys: Some(sorted),
            values: Some(positions),
            ..Columns::default()
        };
        Self {
            operation: Operation::GroupBy { from, to },
            count,
            minor_bound: Expr::usize(0, most_entries.span),
            most_entries,
            key_bound,
        }
    }

    pub fn bounds(&self) -> [&Expr; 3] {
        [&self.most_entries, &self.key_bound, &self.minor_bound]
    }
}

impl Operation {
    /// The arrays that give the types of its keys and of its values.
    pub fn keys_and_values(&self) -> (ArrayId, Option<ArrayId>) {
        match *self {
            Self::GroupBy { from, to } => (from.keys.expect("its input has keys"), to.values),
            Self::Scatter { keys, values, .. } => (keys, Some(values)),
            Self::ReduceByKey(own) => (own.keys[0], own.values.map(|[values, _]| values)),
            Self::Remember { is_current, .. } => (is_current, None),
        }
    }
}

impl Columns {
    pub fn named(&self) -> [(&'static str, Option<ArrayId>); 4] {
        [
            ("keys", self.keys),
            ("minors", self.minors),
            ("values", self.values),
            ("offsets", self.offsets),
        ]
    }
}
