//! Whether some patterns together match every value.
//!
//! The patterns are the rows of a table, with a column for each number in the value. The first column's type is cut into the
//! ranges that no pattern tells apart. For each range, the rows that match it must cover the remaining columns.
//!
//! `Some(0)`, `Some(1..)` and `None` are the rows `true 0`, `true 1..` and `false _`. For `false` the row `_` is left, and for
//! `true` the rows `0` and `1..`, which cover a `u32` and not an `i32`.

use super::infer::Inference;
use crate::serial::Ty;
use std::ops::RangeInclusive;

/// Tables that are looked at before the answer is "no".
const PATIENCE: usize = 20_000;

/// The values that a pattern is known to match.
#[derive(Clone)]
pub enum Cover {
    All,
    /// Of an integer type, or of `bool` as 0 and 1.
    Range(RangeInclusive<i128>, Ty),
    /// One for each member. Those past the end are `All`.
    Parts(Vec<Cover>),
    Either(Vec<Cover>),
}

impl Cover {
    pub const NONE: Self = Self::Either(Vec::new());

    pub fn one(value: i128, ty: &Ty) -> Self {
        Self::Range(value..=value, ty.clone())
    }

    /// All numbers with this sign, so that the three variants of `Ordering` cover their type.
    pub fn of_sign(sign: Option<i128>, ty: &Ty) -> Self {
        match sign {
            Some(-1) => Self::Range(i128::MIN..=-1, ty.clone()),
            Some(1) => Self::Range(1..=i128::MAX, ty.clone()),
            _ => Self::one(0, ty),
        }
    }
}

pub fn is_exhaustive(covers: Vec<Cover>, types: &Inference) -> bool {
    let rows = covers.into_iter().map(|cover| vec![cover]).collect();
    covers_all(rows, types, &mut { PATIENCE })
}

/// A row's first column is its last element.
fn covers_all(mut pending: Vec<Vec<Cover>>, types: &Inference, patience: &mut usize) -> bool {
    let is_all = |row: &Vec<Cover>| row.iter().all(|cover| matches!(cover, Cover::All));
    if pending.iter().any(is_all) {
        return true;
    }
    let mut rows = Vec::new();
    while let Some(mut row) = pending.pop() {
        let Some(left) = patience.checked_sub(1) else {
            return false;
        };
        *patience = left;
        match row.pop().unwrap_or(Cover::All) {
            Cover::Either(cases) => {
                pending.extend(cases.into_iter().map(|case| [&row[..], &[case]].concat()));
            }
            first => rows.push((first, row)),
        }
    }
    let widths = rows.iter().filter_map(|(first, _)| match first {
        Cover::Parts(parts) => Some(parts.len()),
        _ => None,
    });
    if let Some(width) = widths.max() {
        let widen = |(first, mut row): (Cover, Vec<Cover>)| {
            let mut parts = if let Cover::Parts(parts) = first {
                parts
            } else {
                Vec::new()
            };
            parts.resize(width, Cover::All);
            row.extend(parts.into_iter().rev());
            row
        };
        return covers_all(rows.into_iter().map(widen).collect(), types, patience);
    }
    let mut starts = Vec::new();
    for (first, _) in &rows {
        if let Cover::Range(range, ty) = first {
            let ty = types.head(ty);
            let widest = (i64::MIN.into(), u64::MAX.into());
            let (least, greatest) = if ty == Ty::BOOL {
                (0, 1)
            } else {
                ty.range().unwrap_or(widest)
            };
            let cuts = [least, *range.start(), range.end().saturating_add(1)];
            starts.extend(
                cuts.into_iter()
                    .filter(|cut| (least..=greatest).contains(cut)),
            );
        }
    }
    starts.extend(starts.is_empty().then_some(0));
    starts.sort_unstable();
    starts.dedup();
    !rows.is_empty()
        && starts.iter().all(|value| {
            let excludes =
                |first: &Cover| matches!(first, Cover::Range(range, _) if !range.contains(value));
            let matching = rows.iter().filter(|(first, _)| !excludes(first));
            covers_all(
                matching.map(|(_, row)| row.clone()).collect(),
                types,
                patience,
            )
        })
}
