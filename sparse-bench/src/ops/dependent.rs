//! Loops with real dependences, written as in a textbook.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;

use super::matrix::Matrix;
use super::measured::Measured;
use crate::bench::BASE;
use crate::clock::Span;
use crate::inputs::patterns::Pattern;
use crate::peers::{Output, Task, Timing, address};
use crate::types::Number;

#[sparse_kernel]
fn transpose<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[T],
    starts: &mut [I],
    next: &mut [I],
    row: &mut [I],
    out: &mut [T],
) {
    starts.fill(0);
    for k in 0..col.len() {
        starts[col[k] + 1] += 1;
    }
    for j in 0..next.len() {
        starts[j + 1] += starts[j];
    }
    for j in 0..next.len() {
        next[j] = starts[j];
    }
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let at = next[col[k]];
            next[col[k]] += 1;
            row[at] = i;
            out[at] = val[k];
        }
    }
}

/// The diagonal is the last entry of each row.
#[sparse_kernel]
fn forward<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], rhs: &[f64], x: &mut [f64]) {
    #[ordered]
    for i in 0..x.len() {
        let diagonal = ptr[i + 1] - 1;
        let mut s = rhs[i];
        for k in ptr[i]..diagonal {
            s -= val[k] * x[col[k]];
        }
        x[i] = s / val[diagonal];
    }
}

#[sparse_kernel]
fn ilu0<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &mut [f64]) {
    #[ordered]
    for i in 0..diag.len() {
        for ik in ptr[i]..diag[i] {
            let k = col[ik];
            val[ik] /= val[diag[k]];
            for ij in ik + 1..ptr[i + 1] {
                if let Ok(at) = col[diag[k]..ptr[k + 1]].binary_search(&col[ij]) {
                    val[ij] -= val[ik] * val[diag[k] + at];
                }
            }
        }
    }
}

#[sparse_kernel]
fn column_sums<I: SparseIndex>(col: &[I], val: &[f64], sums: &mut [f64]) {
    sums.fill(0.0);
    for k in 0..col.len() {
        sums[col[k]] += val[k];
    }
}

#[sparse_kernel]
fn ordered_column_sums<I: SparseIndex>(col: &[I], val: &[f64], sums: &mut [f64]) {
    sums.fill(0.0);
    #[ordered]
    for k in 0..col.len() {
        sums[col[k]] += val[k];
    }
}

/// What a timed launch of an ordered loop finds.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Kept,
    New,
}

/// Offsets that are replaced before each sample if that is to make a new plan, since a plan is kept for one array.
struct PlannedOffsets<'a, I: SparseIndex> {
    matrix: &'a Matrix<'a, I>,
    plan: Plan,
    current: RefCell<Buffer<I>>,
}

impl<'a, I: SparseIndex> PlannedOffsets<'a, I> {
    fn new(matrix: &'a Matrix<'a, I>, plan: Plan) -> Result<Self> {
        let current = RefCell::new(matrix.bench.duplicate(&matrix.row_ptr)?);
        Ok(Self {
            matrix,
            plan,
            current,
        })
    }

    fn reset(&self) -> Result<()> {
        if self.plan == Plan::New {
            self.current
                .replace(self.matrix.bench.duplicate(&self.matrix.row_ptr)?);
        }
        Ok(())
    }
}

/// What it costs to have the same bits on every run.
pub fn time_ordered_sum<I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [_, cols, nnz]) = (a.bench, &a.bench.stream, a.sizes());
    let val = bench.random::<f64>(nnz, 1)?;
    let (mut ours, mut theirs) = (stream.zeros(cols)?, stream.zeros(cols)?);
    let micros =
        bench.time(|stream| ordered_column_sums(stream, &a.col_ind, &val, &mut ours, BASE))?;
    let unordered =
        bench.time(|stream| column_sums(stream, &a.col_ind, &val, &mut theirs, BASE))?;
    for (ours, theirs) in stream
        .download(&ours)?
        .into_iter()
        .zip(stream.download(&theirs)?)
    {
        let tolerance = 1e-9 * theirs.abs().max(1.0);
        ensure!(
            (ours - theirs).abs() <= tolerance,
            "a sum is {ours}, but {theirs} in any order"
        );
    }
    Ok(Measured {
        micros,
        bytes: nnz * (size_of::<I>() + size_of::<f64>()) + cols * size_of::<f64>(),
        peer: Some(Timing {
            name: "our atomics",
            micros: unordered,
        }),
    })
}

pub fn time_transpose<T: Number, I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [_, cols, nnz]) = (a.bench, &a.bench.stream, a.sizes());
    let val = bench.random::<T>(nnz, 1)?;
    let (mut starts, mut next) = (stream.zeros(cols + 1)?, stream.zeros(cols)?);
    let (mut row, mut out) = (stream.zeros(nnz)?, stream.zeros(nnz)?);
    let micros = bench.time(|stream| {
        transpose(
            stream,
            &a.row_ptr,
            &a.col_ind,
            &val,
            &mut starts,
            &mut next,
            &mut row,
            &mut out,
            BASE,
        )
    })?;
    a.transpose(
        Task::CsrTranspose,
        (&a.row_ptr, &a.col_ind, &val),
        (&starts, &row, &out),
        micros,
    )
}

pub fn time_trisolve<I: SparseIndex>(whole: &Matrix<I>, plan: Plan) -> Result<Measured> {
    let bench = whole.bench;
    let lower = whole.pattern.with_diagonal(|row, col| col < row);
    let a = Matrix::<I>::new(bench, &lower)?;
    let offsets = PlannedOffsets::new(&a, plan)?;
    let val = bench.stream.upload(&dominant_values(&lower))?;
    let rhs = bench.random::<f64>(lower.rows, 1)?;
    let mut x = bench.stream.zeros(lower.rows)?;
    let mut solve = || {
        let ptr = offsets.current.borrow();
        Ok(forward(
            &bench.stream,
            &*ptr,
            &a.col_ind,
            &val,
            &rhs,
            &mut x,
            BASE,
        )?)
    };
    let micros = bench
        .clock
        .time(Span::Device(1), &|| offsets.reset(), &mut solve)?;
    bench.stream.synchronize()?;
    let task = match plan {
        Plan::Kept => Task::Trisolve,
        Plan::New => Task::FirstTrisolve,
    };
    let inputs = [
        address(&a.row_ptr),
        address(&a.col_ind),
        address(&val),
        address(&rhs),
    ];
    Ok(Measured {
        micros,
        bytes: a.product_bytes::<f64>(),
        peer: a
            .race::<f64>(task, &inputs)
            .fastest(&[Output::computed(&x)])?,
    })
}

/// The factorisation works in place, and restoring its input is not timed.
pub fn time_ilu0<I: SparseIndex>(whole: &Matrix<I>, plan: Plan) -> Result<Measured> {
    let (bench, stream) = (whole.bench, &whole.bench.stream);
    let pattern = whole.pattern.with_diagonal(|_, _| true);
    let a = Matrix::<I>::new(bench, &pattern)?;
    let diagonal_of = |row: usize| {
        let below =
            pattern.col_ind[pattern.entries(row)].partition_point(|&col| (col as usize) < row);
        pattern.row_ptr[row] + below as i32
    };
    let diag = bench.indices::<I>(&Vec::from_iter((0..pattern.rows).map(diagonal_of)))?;
    let offsets = PlannedOffsets::new(&a, plan)?;
    let given = stream.upload(&dominant_values(&pattern))?;
    let val = RefCell::new(bench.duplicate(&given)?);
    let restore = || {
        stream.copy(&mut *val.borrow_mut(), &given)?;
        offsets.reset()
    };
    let mut factorise = || {
        Ok(ilu0(
            stream,
            &*offsets.current.borrow(),
            &diag,
            &a.col_ind,
            &mut *val.borrow_mut(),
            BASE,
        )?)
    };
    let micros = bench
        .clock
        .time(Span::Device(1), &restore, &mut factorise)?;
    stream.synchronize()?;
    let inputs = [address(&a.row_ptr), address(&a.col_ind), address(&given)];
    let task = match plan {
        Plan::Kept => Task::Ilu0,
        Plan::New => Task::FirstIlu0,
    };
    Ok(Measured {
        micros,
        bytes: a.csr_bytes::<f64>() + pattern.nnz() * size_of::<f64>(),
        peer: a
            .race::<f64>(task, &inputs)
            .fastest(&[Output::computed(&val.into_inner())])?,
    })
}

/// Values whose diagonal outweighs the rest of its row.
fn dominant_values(pattern: &Pattern) -> Vec<f64> {
    pattern.per_entry(|row, values| {
        let diagonal = 2.0 * values.len() as f64;
        for (value, &col) in values
            .iter_mut()
            .zip(&pattern.col_ind[pattern.entries(row)])
        {
            let off_diagonal = -0.5 - ((row + col as usize) % 3) as f64 / 2.0;
            *value = if col as usize == row {
                diagonal
            } else {
                off_diagonal
            };
        }
    })
}
