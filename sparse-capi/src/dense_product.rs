//! Routines between a sparse matrix and a dense one: the work of `spmm`, `csrmm` and `csr2dense`.

use sparse_kernels as library;
use sparse_kernels::prelude::*;

use crate::check;
use crate::dense::{Dense, Layout};
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::matrix::{Csr, Matrix, ONLY};
use crate::matrix_kernels::add_to_dense;
use crate::overlap;
use crate::pointer::{Factor, Pointer};
use crate::status::{Result, Status};

/// `C = alpha * op(A) * B + beta * C`, for shapes that fit.
pub fn multiply<T: Scalar, I: SparseIndex>(
    handle: &Handle,
    op: Operation,
    alpha: Factor<T>,
    a: &Matrix<T>,
    b: &Dense<T>,
    beta: Factor<T>,
    c: &Dense<T>,
) -> Result {
    overlap::refuse(&[c.extent()], &[b.extent(), alpha.extent(), beta.extent()])?;
    overlap::refuse(&[c.extent()], &a.extents())?;
    handle.run(|stream| {
        if a.sizes.any_zero() || c.cols == 0 {
            return c.scale(stream, beta);
        }
        c.update(stream, alpha, beta, |alpha, beta, out| {
            let (csr, b) = (a.csr::<I>(stream, op)?, b.packed(stream)?);
            let (val, ptr, col) = (&csr.val, &csr.rows, &csr.col);
            library::csrmm(stream, c.cols, alpha, val, ptr, col, &b, beta, out, a.base)
        })
    })
}

pub fn csrmm<T: Scalar>(
    handle: Option<&Handle>,
    trans_a: i32,
    trans_b: i32,
    m: i32,
    n: i32,
    k: i32,
    nnz: i32,
    alpha: Pointer<T>,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    b: Pointer<T>,
    ldb: i32,
    beta: Pointer<T>,
    c: Pointer<T>,
    ldc: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let (op_a, op_b) = (check::operation(trans_a)?, check::operation(trans_b)?);
    let (m, n) = (check::size("m", m)?, check::size("n", n)?);
    let k = check::size("k", k)?;
    let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
    a.nnz()?;
    a.descr()?.check_general_and_sorted()?;
    let a = a.matrix(m, k)?;
    let (rows, inner) = a.shape_after(op_a);
    let check_c = || -> Result<Dense<T>> {
        c.required("C")?;
        let layout = Layout::column_major(check::size("ldc", ldc)?, Operation::None);
        layout.check("ldc", (rows, n))?;
        Dense::new("C", c, (rows, n), layout)
    };
    if rows == 0 || n == 0 {
        return Ok(());
    }
    if inner == 0 {
        let (beta, c) = (beta.factor(handle, "beta")?, check_c()?);
        overlap::refuse(&[c.extent()], &[beta.extent()])?;
        return handle.run(|stream| c.scale(stream, beta));
    }

    let alpha = alpha.factor(handle, "alpha")?;
    let beta = beta.factor(handle, "beta");
    if beta
        .as_ref()
        .is_ok_and(|&beta| changes_nothing(alpha, beta))
    {
        return Ok(());
    }
    b.required("B")?;
    let layout = Layout::column_major(check::size("ldb", ldb)?, op_b);
    let (beta, c) = (beta?, check_c()?);
    layout.check("ldb", (inner, n))?;
    let b = Dense::new("B", b, (inner, n), layout)?.conjugated_by(op_b);
    multiply::<T, i32>(handle, op_a, alpha, &a, &b, beta, &c)
}

/// Whether the host knows that `alpha` is zero and `beta` is one.
pub fn changes_nothing<T: Scalar>(alpha: Factor<T>, beta: Factor<T>) -> bool {
    alpha.on_host() == Some(T::ZERO) && beta.on_host() == Some(T::ONE)
}

pub fn csr2dense<T: Scalar>(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    dense: Pointer<T>,
    ld: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let a = Csr::new(ONLY, descr, 0, val, ptr, col);
    let descr = a.descr()?;
    let (rows, cols) = (check::size("m", m)?, check::size("n", n)?);
    if ld < m {
        return Status::InvalidSize.because(format!("`ld` is {ld}, but must be at least {m}"));
    }
    if rows == 0 || cols == 0 {
        return Ok(());
    }
    descr.check_sorted()?;
    descr.check_general()?;
    let layout = Layout::column_major(ld as usize, Operation::None);
    let dense = Dense::new("A", dense, (rows, cols), layout)?;
    let a = a.matrix_by_offsets(handle, rows, cols)?;
    overlap::refuse(&[dense.elements().extent()], &a.extents())?;
    handle.run(|stream| {
        dense.scale(stream, Factor::known(T::ZERO))?;
        let csr = a.arrays::<i32>(stream, a.base)?;
        let (ptr, col, val) = (&csr.rows, &csr.col, &csr.val);
        let out = &mut dense.elements().buffer(stream)?;
        add_to_dense(stream, cols, layout.ld, ptr, col, val, out, a.base)
    })
}
