//! Stable sorts and transposes on raw arrays, beneath the matrix types.
//!
//! Each works out of place, gives the same result on every back end, never waits for the device and
//! can be captured. Wrong lengths are an error at once; a bad index or offset is the stream's fault.
//! On a GPU a transpose's scratch is at most twice the matrix, if its values have four bytes or more.

mod call;
mod cpu;
mod fault;
mod payload;
mod shape;
#[cfg(test)]
mod tests;

use sparse_core::__private::sort::Entries;
use sparse_core::{Array, ArrayMut, Error, IndexBase, SparseIndex, Stream};

use call::Call;
use fault::{Axis, Operation};
pub use payload::Payload;
pub use shape::Shape;

/// Transposes a CSR matrix. Within a row of the result, entries keep the input's order.
#[track_caller]
pub fn transpose_csr<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row_ptr, col): (&impl Array<I>, &impl Array<I>),
    (out_ptr, out_col): (&mut impl ArrayMut<I>, &mut impl ArrayMut<I>),
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::TransposeCsr, shape, col.len(), payload)?;
    let from = Entries {
        keys: call.reads("col_ind", col)?,
        offsets: call.reads_offsets("row_ptr", row_ptr, shape.rows)?,
        ..call.values_in()
    };
    let to = Entries {
        offsets: call.writes_offsets("out_ptr", out_ptr, shape.cols)?,
        minors: call.writes("out_col", out_col)?,
        ..call.values_out()
    };
    call.sort(stream, Axis::Columns, from, to)
}

/// Transposes a COO matrix. The result is ordered by row; ties keep the input's order.
#[track_caller]
pub fn transpose_coo<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row, col): (&impl Array<I>, &impl Array<I>),
    (out_row, out_col): (&mut impl ArrayMut<I>, &mut impl ArrayMut<I>),
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::TransposeCoo, shape, col.len(), payload)?;
    let from = call.reads_coo(("col_ind", col), ("row_ind", row))?;
    let to = call.writes_coo(("out_row", out_row), ("out_col", out_col))?;
    call.sort(stream, Axis::Columns, from, to)
}

/// Orders a COO matrix by row alone; ties keep the input's order.
#[track_caller]
pub fn sort_coo_by_row<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row, col): (&impl Array<I>, &impl Array<I>),
    (out_row, out_col): (&mut impl ArrayMut<I>, &mut impl ArrayMut<I>),
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::SortCooByRow, shape, col.len(), payload)?;
    let from = call.reads_coo(("row_ind", row), ("col_ind", col))?;
    let to = call.writes_coo(("out_row", out_row), ("out_col", out_col))?;
    call.sort(stream, Axis::Rows, from, to)
}

/// Orders a COO matrix by row, then by column; duplicates keep the input's order.
#[track_caller]
pub fn sort_coo<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row, col): (&impl Array<I>, &impl Array<I>),
    (out_row, out_col): (&mut impl ArrayMut<I>, &mut impl ArrayMut<I>),
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::SortCoo, shape, col.len(), payload)?;
    let from = call.reads_coo(("col_ind", col), ("row_ind", row))?;
    let to = call.writes_coo(("out_row", out_row), ("out_col", out_col))?;
    call.sort_by_both(stream, from, to)
}

/// Turns a COO matrix in any order into CSR. Within a row, entries keep the input's order.
#[track_caller]
pub fn coo_to_csr<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row, col): (&impl Array<I>, &impl Array<I>),
    (out_ptr, out_col): (&mut impl ArrayMut<I>, &mut impl ArrayMut<I>),
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::CooToCsr, shape, col.len(), payload)?;
    let from = call.reads_coo(("row_ind", row), ("col_ind", col))?;
    let to = Entries {
        offsets: call.writes_offsets("out_ptr", out_ptr, shape.rows)?,
        minors: call.writes("out_col", out_col)?,
        ..call.values_out()
    };
    call.sort(stream, Axis::Rows, from, to)
}

/// Orders each row of a CSR matrix by column; duplicates keep the input's order.
#[track_caller]
pub fn sort_csr<I: SparseIndex>(
    stream: &Stream,
    shape: Shape,
    (row_ptr, col): (&impl Array<I>, &impl Array<I>),
    out_col: &mut impl ArrayMut<I>,
    payload: Payload<'_>,
) -> Result<(), Error> {
    let mut call = Call::<I>::new(Operation::SortCsr, shape, col.len(), payload)?;
    let from = Entries {
        keys: call.reads("col_ind", col)?,
        offsets: call.reads_offsets("row_ptr", row_ptr, shape.rows)?,
        ..call.values_in()
    };
    let to = Entries {
        minors: call.writes("out_col", out_col)?,
        ..call.values_out()
    };
    call.sort_by_both(stream, from, to)
}

/// Orders `keys`, of which there can be `bound` different ones from the base up; ties keep the
/// input's order.
#[track_caller]
pub fn sort_by_key<I: SparseIndex>(
    stream: &Stream,
    bound: usize,
    base: IndexBase,
    keys: &impl Array<I>,
    out_keys: &mut impl ArrayMut<I>,
    payload: Payload<'_>,
) -> Result<(), Error> {
    let shape = Shape {
        rows: bound,
        cols: 0,
        base,
    };
    let mut call = Call::<I>::new(Operation::SortByKey, shape, keys.len(), payload)?;
    let from = Entries {
        keys: call.reads("keys", keys)?,
        ..call.values_in()
    };
    let to = Entries {
        keys: call.writes("out_keys", out_keys)?,
        ..call.values_out()
    };
    call.sort(stream, Axis::Rows, from, to)
}
