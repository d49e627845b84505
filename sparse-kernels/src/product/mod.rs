//! Products of a sparse matrix, given as arrays, with a dense vector or matrix.

// The arguments are those of the Sparse BLAS.
#![allow(clippy::too_many_arguments)]

pub(crate) mod kernels;

use crate::check::{expect_len, invalid};
use sparse_core::Error;
use sparse_core::prelude::*;

/// What is done to a matrix before it multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// `A` itself.
    None,
    /// `Aᵀ`.
    Transpose,
    /// `Aᴴ`, which is `Aᵀ` for real values.
    ConjugateTranspose,
}

impl Operation {
    /// Swaps what belongs to the rows and what belongs to the columns, if the operation does.
    pub(crate) fn arrange<S>(self, rows: S, cols: S) -> (S, S) {
        match self {
            Operation::None => (rows, cols),
            Operation::Transpose | Operation::ConjugateTranspose => (cols, rows),
        }
    }

    fn conjugates(self) -> bool {
        self == Operation::ConjugateTranspose
    }
}

/// `y = alpha * op(A) * x + beta * y` for a CSR matrix. A zero `beta` ignores what `y` holds, and a zero
/// `alpha` reads neither `A` nor `x`.
///
/// Pass [`Offsets`] as `row_ptr` to skip the planning on repeated calls. The plain product gives the same
/// bits on every run; the transposed ones add with atomics, in no fixed order.
#[track_caller]
pub fn csrmv<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    op: Operation,
    alpha: T,
    val: &impl Array<T>,
    row_ptr: &impl Array<I>,
    col_ind: &impl Array<I>,
    x: &impl Array<T>,
    beta: T,
    y: &mut impl ArrayMut<T>,
    base: IndexBase,
) -> Result<(), Error> {
    let (rows, _) = op.arrange(y.len(), x.len());
    let (why, _) = op.arrange("one more than `y`", "one more than `x`");
    expect_len("csrmv", "row_ptr", row_ptr.len(), rows + 1, why)?;
    if alpha == T::ZERO {
        return kernels::scale_output(stream, beta, y);
    }
    if op == Operation::None {
        return kernels::csrmv(stream, alpha, val, row_ptr, col_ind, x, beta, y, base);
    }
    let conjugate = op.conjugates();
    kernels::csrmv_transpose(
        stream, conjugate, alpha, val, row_ptr, col_ind, x, beta, y, base,
    )
}

/// `y = alpha * op(A) * x + beta * y` for a COO matrix. A zero `beta` ignores what `y` holds, and a zero
/// `alpha` reads neither `A` nor `x`.
///
/// The entries may come in any order. They are added with atomics, in no fixed order.
#[track_caller]
pub fn coomv<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    op: Operation,
    alpha: T,
    val: &impl Array<T>,
    row_ind: &impl Array<I>,
    col_ind: &impl Array<I>,
    x: &impl Array<T>,
    beta: T,
    y: &mut impl ArrayMut<T>,
    base: IndexBase,
) -> Result<(), Error> {
    expect_len("coomv", "row_ind", row_ind.len(), val.len(), "as `val`")?;
    expect_len("coomv", "col_ind", col_ind.len(), val.len(), "as `val`")?;
    if alpha == T::ZERO {
        return kernels::scale_output(stream, beta, y);
    }
    let conjugate = op.conjugates();
    if op == Operation::None {
        kernels::coomv(
            stream, conjugate, alpha, val, row_ind, col_ind, x, beta, y, base,
        )
    } else {
        kernels::coomv(
            stream, conjugate, alpha, val, col_ind, row_ind, x, beta, y, base,
        )
    }
}

/// `C = alpha * A * B + beta * C` for a CSR matrix `A` and row-major `B` and `C` of `n` columns.
///
/// A zero `beta` ignores what `c` holds, and a zero `alpha` reads neither `A` nor `B`.
#[track_caller]
pub fn csrmm<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    n: usize,
    alpha: T,
    val: &impl Array<T>,
    row_ptr: &impl Array<I>,
    col_ind: &impl Array<I>,
    b: &impl Array<T>,
    beta: T,
    c: &mut impl ArrayMut<T>,
    base: IndexBase,
) -> Result<(), Error> {
    expect_dense("csrmm", n, row_ptr.len(), ("c", c.len()), b.len())?;
    if alpha == T::ZERO {
        return kernels::scale_output(stream, beta, c);
    }
    kernels::csrmm(stream, n, alpha, val, row_ptr, col_ind, b, beta, c, base)
}

/// The sampled product `val = alpha * (A * Bᵀ) + beta * val` at the entries of a CSR pattern, for row-major `A` and `B` of
/// `n` columns: entry `(i, j)` gets the dot product of row `i` of `A` and row `j` of `B`.
///
/// A zero `beta` ignores what `val` holds, and a zero `alpha` reads nothing else.
#[track_caller]
pub fn sddmm<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    n: usize,
    alpha: T,
    a: &impl Array<T>,
    b: &impl Array<T>,
    row_ptr: &impl Array<I>,
    col_ind: &impl Array<I>,
    beta: T,
    val: &mut impl ArrayMut<T>,
    base: IndexBase,
) -> Result<(), Error> {
    expect_dense("sddmm", n, row_ptr.len(), ("a", a.len()), b.len())?;
    expect_len("sddmm", "val", val.len(), col_ind.len(), "as `col_ind`")?;
    if alpha == T::ZERO || n == 0 {
        return kernels::scale_output(stream, beta, val);
    }
    kernels::sddmm(stream, n, alpha, a, b, row_ptr, col_ind, beta, val, base)
}

/// The lengths of two dense operands of `n` columns: one with a row for each row of the sparse matrix, and `b`.
fn expect_dense(
    routine: &str,
    n: usize,
    offsets: usize,
    (name, len): (&str, usize),
    b_len: usize,
) -> Result<(), Error> {
    let Some(rows) = offsets.checked_sub(1) else {
        return Err(invalid(format!(
            "{routine}: `row_ptr` is empty, but even no rows have one offset"
        )));
    };
    expect_len(
        routine,
        name,
        len,
        rows.saturating_mul(n),
        "`n` for each row",
    )?;
    if !b_len.is_multiple_of(n) {
        return Err(invalid(format!(
            "{routine}: `b` has length {b_len}, which is not whole rows of {n}"
        )));
    }
    Ok(())
}

/// Gives `csrmv::KERNEL`, the kernel of [`Operation::None`].
#[allow(non_camel_case_types)]
pub type csrmv = kernels::csrmv;

/// Gives `coomv::KERNEL`.
#[allow(non_camel_case_types)]
pub type coomv = kernels::coomv;

/// Gives `csrmm::KERNEL`.
#[allow(non_camel_case_types)]
pub type csrmm = kernels::csrmm;

/// Gives `sddmm::KERNEL`.
#[allow(non_camel_case_types)]
pub type sddmm = kernels::sddmm;
