//! `y = alpha * op(A) * x + beta * y` for CSR and COO matrices.

use sparse_kernels as library;
use sparse_kernels::Error;
use sparse_kernels::prelude::*;

use crate::check::{self, Raw, Sizes};
use crate::descriptor::Descriptor;
use crate::handle::{Handle, Scalars};
use crate::info::Info;
use crate::kernels;
use crate::overlap::{self, Extent};
use crate::status::Result;

type Launched = std::result::Result<(), Error>;

/// A product's arguments, but for the matrix's offsets or row indices.
struct Product<T: Scalar> {
    op: Operation,
    base: IndexBase,
    scalars: Scalars<T, 2>,
    val: Buffer<T>,
    col_ind: Buffer<i32>,
    x: Buffer<T>,
    y: Buffer<T>,
}

pub unsafe fn csrmv<T: Scalar>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    n: i32,
    nnz: i32,
    alpha: *const T,
    descr: Option<&Descriptor>,
    val: *const T,
    row_ptr: *const i32,
    col_ind: *const i32,
    info: Option<&Info>,
    x: *const T,
    beta: *const T,
    y: *mut T,
) -> Result {
    let handle = check::handle(handle)?;
    let op = check::operation(trans)?;
    let sizes = check::sizes(m, n, nnz)?;
    let alpha = check::array("alpha", alpha, 1)?;
    let descr = check::given("descr", descr)?;
    descr.check_for_csrmv(m == n)?;
    let val = check::array("csr_val", val, sizes.nnz)?;
    let row_ptr = check::offsets("csr_row_ptr", row_ptr, sizes.rows)?;
    let col_ind = check::array("csr_col_ind", col_ind, sizes.nnz)?;
    let (x, y) = check_vectors(op, sizes, x, y)?;
    let pointers = [alpha, check::array("beta", beta, 1)?];
    // SAFETY: the ABI's contract.
    let scalars = unsafe { handle.scalars(pointers)? };
    if scalars.are([T::ZERO, T::ONE]) {
        return Ok(());
    }
    let only_scales = only_scales(sizes, &scalars);
    let inputs = [x.extent(), val.extent(), row_ptr.extent(), col_ind.extent()];
    check_overlap(handle, y, pointers, &inputs, only_scales)?;

    // SAFETY: the ABI's contract.
    let product = unsafe { Product::wrap(handle, op, descr, scalars, val, col_ind, x, y)? };
    if only_scales {
        return handle.run(|stream| product.without_entries(stream));
    }
    let offsets = match info {
        Some(info) if op == Operation::None => info.offsets(sizes, descr, [row_ptr, col_ind])?,
        _ => None,
    };
    // SAFETY: the ABI's contract.
    let row_ptr = unsafe { handle.wrap(row_ptr)? };
    handle.run(|stream| match offsets {
        Some(offsets) => product.csr(stream, offsets, descr.is_symmetric()),
        None => product.csr(stream, &row_ptr, descr.is_symmetric()),
    })
}

pub unsafe fn coomv<T: Scalar>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    n: i32,
    nnz: i32,
    alpha: *const T,
    descr: Option<&Descriptor>,
    val: *const T,
    row_ind: *const i32,
    col_ind: *const i32,
    x: *const T,
    beta: *const T,
    y: *mut T,
) -> Result {
    let handle = check::handle(handle)?;
    let descr = check::given("descr", descr)?;
    let op = check::operation(trans)?;
    descr.check_general()?;
    let sizes = check::sizes(m, n, nnz)?;
    let pointers = [
        check::array("alpha", alpha, 1)?,
        check::array("beta", beta, 1)?,
    ];
    // SAFETY: the ABI's contract.
    let scalars = unsafe { handle.scalars(pointers)? };
    if scalars.are([T::ZERO, T::ONE]) {
        return Ok(());
    }
    let (x, y) = check_vectors(op, sizes, x, y)?;
    let val = check::array("coo_val", val, sizes.nnz)?;
    let row_ind = check::array("coo_row_ind", row_ind, sizes.nnz)?;
    let col_ind = check::array("coo_col_ind", col_ind, sizes.nnz)?;
    let only_scales = only_scales(sizes, &scalars);
    let inputs = [x.extent(), val.extent(), row_ind.extent(), col_ind.extent()];
    check_overlap(handle, y, pointers, &inputs, only_scales)?;

    // SAFETY: the ABI's contract.
    let (product, row_ind) = unsafe {
        (
            Product::wrap(handle, op, descr, scalars, val, col_ind, x, y)?,
            handle.wrap(row_ind)?,
        )
    };
    handle.run(|stream| match only_scales {
        true => product.without_entries(stream),
        false => product.coo(stream, &row_ind),
    })
}

/// Whether the host knows that the product is `y = beta * y`.
fn only_scales<T: Scalar>(sizes: Sizes, scalars: &Scalars<T, 2>) -> bool {
    sizes.any_zero() || matches!(scalars, Scalars::Host([alpha, _]) if *alpha == T::ZERO)
}

/// `y` may overlap nothing that is read while it is written.
fn check_overlap<T>(
    handle: &Handle,
    y: Raw<T>,
    scalars: [Raw<T>; 2],
    arrays: &[Extent],
    only_scales: bool,
) -> Result {
    let y = [y.extent()];
    overlap::refuse(&y, &scalars.map(|scalar| scalar.scalar_extent(handle)))?;
    overlap::refuse(&y, if only_scales { &[] } else { arrays })
}

fn check_vectors<T>(
    op: Operation,
    sizes: Sizes,
    x: *const T,
    y: *mut T,
) -> Result<(Raw<T>, Raw<T>)> {
    let (x_len, y_len) = match op {
        Operation::None => (sizes.cols, sizes.rows),
        _ => (sizes.rows, sizes.cols),
    };
    Ok((check::array("x", x, x_len)?, check::array("y", y, y_len)?))
}

impl<T: Scalar> Product<T> {
    unsafe fn wrap(
        handle: &Handle,
        op: Operation,
        descr: &Descriptor,
        scalars: Scalars<T, 2>,
        val: Raw<T>,
        col_ind: Raw<i32>,
        x: Raw<T>,
        y: Raw<T>,
    ) -> Result<Self> {
        // SAFETY: the ABI's contract.
        unsafe {
            Ok(Product {
                op,
                base: descr.base()?,
                scalars,
                val: handle.wrap(val)?,
                col_ind: handle.wrap(col_ind)?,
                x: handle.wrap(x)?,
                y: handle.wrap(y)?,
            })
        }
    }

    fn csr(mut self, stream: &Stream, row_ptr: &impl Array<i32>, symmetric: bool) -> Launched {
        let (val, col_ind) = (&self.val, &self.col_ind);
        let (x, y) = (&self.x, &mut self.y);
        let base = self.base;
        // A symmetric matrix is the transpose of its stored entries, plus those off the diagonal.
        let op = match self.op {
            Operation::None if symmetric => Operation::Transpose,
            op => op,
        };
        let conjugate = op == Operation::ConjugateTranspose;
        match &self.scalars {
            &Scalars::Host([alpha, beta]) => {
                library::csrmv(stream, op, alpha, val, row_ptr, col_ind, x, beta, y, base)?;
                if symmetric {
                    kernels::add_off_diagonal(
                        stream, conjugate, alpha, val, row_ptr, col_ind, x, y, base,
                    )?;
                }
            }
            Scalars::Device([alpha, beta]) if op == Operation::None => {
                kernels::csrmv(stream, alpha, val, row_ptr, col_ind, x, beta, y, base)?;
            }
            Scalars::Device([alpha, beta]) => {
                kernels::csrmv_transpose(
                    stream, conjugate, alpha, val, row_ptr, col_ind, x, beta, y, base,
                )?;
                if symmetric {
                    kernels::add_off_diagonal_by_pointer(
                        stream, conjugate, alpha, val, row_ptr, col_ind, x, y, base,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn coo(mut self, stream: &Stream, row_ind: &Buffer<i32>) -> Launched {
        let (val, col_ind) = (&self.val, &self.col_ind);
        let (x, y) = (&self.x, &mut self.y);
        let (op, base) = (self.op, self.base);
        match &self.scalars {
            &Scalars::Host([alpha, beta]) => {
                library::coomv(stream, op, alpha, val, row_ind, col_ind, x, beta, y, base)
            }
            Scalars::Device([alpha, beta]) => {
                let conjugate = op == Operation::ConjugateTranspose;
                let (rows, cols) = match op {
                    Operation::None => (row_ind, col_ind),
                    _ => (col_ind, row_ind),
                };
                kernels::coomv(stream, conjugate, alpha, val, rows, cols, x, beta, y, base)
            }
        }
    }

    /// Only scales `y`. No other array is read, since a matrix with no rows may still claim entries.
    fn without_entries(mut self, stream: &Stream) -> Launched {
        self.val.truncate(0);
        self.col_ind.truncate(0);
        self.x.truncate(0);
        self.coo(stream, &stream.uninit(0)?)
    }
}
