//! Between CSR, COO and CSC.

use std::ffi::c_void;

use sparse_kernels as library;
use sparse_kernels::prelude::*;
use sparse_kernels::sort::{Payload, Shape, transpose_csr};

use crate::check::{self, Raw};
use crate::handle::Handle;
use crate::object::{Out, give};
use crate::overlap;
use crate::status::Result;

/// The transpose works in the stream's own scratch. Callers still allocate what is asked for and
/// must pass a pointer that is not null, which an allocation of no bytes would be.
const TRANSPOSE_BUFFER_BYTES: usize = 4;

pub unsafe fn csr2coo(
    handle: Option<&Handle>,
    row_ptr: *const i32,
    nnz: i32,
    m: i32,
    row_ind: *mut i32,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let base = check::base(base)?;
    let (nnz, rows) = (check::size("nnz", nnz)?, check::size("m", m)?);
    let row_ptr = check::offsets("csr_row_ptr", row_ptr, rows)?;
    let row_ind = check::array("coo_row_ind", row_ind, nnz)?;
    if rows == 0 || nnz == 0 {
        return Ok(());
    }
    overlap::refuse(&[row_ind.extent()], &[row_ptr.extent()])?;
    // SAFETY: the ABI's contract.
    let (row_ptr, mut row_ind) = unsafe { (handle.wrap(row_ptr)?, handle.wrap(row_ind)?) };
    handle.run(|stream| library::csr_to_coo(stream, &row_ptr, &mut row_ind, base))
}

pub unsafe fn coo2csr(
    handle: Option<&Handle>,
    row_ind: *const i32,
    nnz: i32,
    m: i32,
    row_ptr: *mut i32,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let row_ind = check::array("coo_row_ind", row_ind, nnz.max(0) as usize)?;
    check::size("nnz", nnz)?;
    let rows = check::size("m", m)?;
    let row_ptr = check::offsets("csr_row_ptr", row_ptr, rows)?;
    let base = check::base(base)?;
    let row_ind = if rows == 0 {
        Raw { len: 0, ..row_ind }
    } else {
        row_ind
    };
    // SAFETY: the ABI's contract.
    unsafe { compress(handle, row_ind, row_ptr, base) }
}

/// Writes the offsets of sorted indices, if the caller gave room for any.
unsafe fn compress(
    handle: &Handle,
    indices: Raw<i32>,
    offsets: Raw<i32>,
    base: IndexBase,
) -> Result {
    if offsets.len == 0 {
        return Ok(());
    }
    overlap::refuse(&[offsets.extent()], &[indices.extent()])?;
    // SAFETY: the ABI's contract.
    let (indices, mut offsets) = unsafe { (handle.wrap(indices)?, handle.wrap(offsets)?) };
    handle.run(|stream| library::coo_to_csr(stream, &indices, &mut offsets, base))
}

pub fn csr2csc_buffer_size(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    row_ptr: *const i32,
    col_ind: *const i32,
    action: i32,
    out: Out<usize>,
) -> Result {
    check::handle(handle)?;
    let sizes = check::sizes(m, n, nnz)?;
    check::offsets("csr_row_ptr", row_ptr, sizes.rows)?;
    check::array("csr_col_ind", col_ind, sizes.nnz)?;
    check::numeric(action)?;
    give(
        "buffer_size",
        out,
        if sizes.any_zero() {
            0
        } else {
            TRANSPOSE_BUFFER_BYTES
        },
    )
}

pub unsafe fn csr2csc<T: Element>(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    val: *const T,
    row_ptr: *const i32,
    col_ind: *const i32,
    out_val: *mut T,
    row_ind: *mut i32,
    col_ptr: *mut i32,
    action: i32,
    base: i32,
    buffer: *mut c_void,
) -> Result {
    let handle = check::handle(handle)?;
    let sizes = check::sizes(m, n, nnz)?;
    let row_ptr = check::offsets("csr_row_ptr", row_ptr, sizes.rows)?;
    let col_ind = check::array("csr_col_ind", col_ind, sizes.nnz)?;
    let row_ind = check::array("csc_row_ind", row_ind, sizes.nnz)?;
    let col_ptr = check::offsets("csc_col_ptr", col_ptr, sizes.cols)?;
    let numeric = check::numeric(action)?;
    let base = check::base(base)?;
    let values = if numeric { sizes.nnz } else { 0 };
    let val = check::array("csr_val", val, values)?;
    let out_val = check::array("csc_val", out_val, values)?;
    if sizes.nnz == 0 {
        // SAFETY: the ABI's contract.
        return unsafe { compress(handle, col_ind, col_ptr, base) };
    }
    if sizes.any_zero() {
        return Ok(());
    }
    check::array("temp_buffer", buffer, TRANSPOSE_BUFFER_BYTES)?;
    overlap::refuse(
        &[out_val.extent(), row_ind.extent(), col_ptr.extent()],
        &[val.extent(), row_ptr.extent(), col_ind.extent()],
    )?;

    // SAFETY: the ABI's contract.
    let (val, row_ptr, col_ind) = unsafe {
        (
            handle.wrap(val)?,
            handle.wrap(row_ptr)?,
            handle.wrap(col_ind)?,
        )
    };
    // SAFETY: the ABI's contract.
    let (mut out_val, mut col_ptr, mut row_ind) = unsafe {
        (
            handle.wrap(out_val)?,
            handle.wrap(col_ptr)?,
            handle.wrap(row_ind)?,
        )
    };
    let shape = Shape {
        rows: sizes.rows,
        cols: sizes.cols,
        base,
    };
    let payload = if numeric {
        Payload::values(&val, &mut out_val)
    } else {
        Payload::none()
    };
    handle.run(|stream| {
        transpose_csr(
            stream,
            shape,
            (&row_ptr, &col_ind),
            (&mut col_ptr, &mut row_ind),
            payload,
        )
    })
}
