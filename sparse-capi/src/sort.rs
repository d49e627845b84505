//! Sorts in place. The library sorts from one array into another, so each array is first copied
//! to the caller's buffer.

use std::ffi::c_void;

use sparse_kernels::Error;
use sparse_kernels::prelude::*;
use sparse_kernels::sort::{Payload, Shape, sort_coo, sort_csr};

use crate::check::{self, Raw, Sizes};
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::kernels;
use crate::object::{Out, give};
use crate::overlap;
use crate::status::Result;

/// Each copy starts on a cache line, wherever the buffer does.
const ALIGNMENT: usize = 256;

fn stride(nnz: usize) -> usize {
    (nnz * size_of::<i32>()).next_multiple_of(ALIGNMENT)
}

fn buffer_bytes(sizes: Sizes, copies: usize) -> usize {
    if sizes.any_zero() {
        0
    } else {
        copies * stride(sizes.nnz) + ALIGNMENT
    }
}

/// An array that is sorted in place, and the room for its copy.
struct InPlace {
    array: Buffer<i32>,
    copy: Buffer<i32>,
}

impl InPlace {
    /// Takes the room number `slot` of the caller's buffer.
    unsafe fn wrap(
        handle: &Handle,
        array: Raw<i32>,
        buffer: Raw<u8>,
        slot: usize,
    ) -> Result<InPlace> {
        let pointer = buffer
            .pointer
            .map_addr(|at| at.next_multiple_of(ALIGNMENT) + slot * stride(array.len))
            .cast();
        // SAFETY: the ABI's contract, by which the buffer has `buffer_bytes`. `save` fills the
        // copy before anything reads it.
        unsafe {
            Ok(InPlace {
                array: handle.wrap(array)?,
                copy: handle.wrap(Raw { pointer, ..array })?,
            })
        }
    }

    fn save(&mut self, stream: &Stream) -> std::result::Result<(), Error> {
        stream.copy(&mut self.copy, &self.array)
    }

    fn save_as_payload(&mut self, stream: &Stream) -> std::result::Result<Payload<'_>, Error> {
        if self.array.is_empty() {
            return Ok(Payload::none());
        }
        self.save(stream)?;
        Ok(Payload::values(&self.copy, &mut self.array))
    }
}

fn check_perm(perm: *mut i32, nnz: usize) -> Result<Raw<i32>> {
    check::array("perm", perm, if perm.is_null() { 0 } else { nnz })
}

pub unsafe fn create_identity_permutation(handle: Option<&Handle>, n: i32, p: *mut i32) -> Result {
    let handle = check::handle(handle)?;
    let p = check::array("p", p, check::size("n", n)?)?;
    if p.len == 0 {
        return Ok(());
    }
    // SAFETY: the ABI's contract.
    let mut p = unsafe { handle.wrap(p)? };
    handle.run(|stream| kernels::identity(stream, &mut p))
}

pub fn coosort_buffer_size(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    row_ind: *const i32,
    col_ind: *const i32,
    out: Out<usize>,
) -> Result {
    check::handle(handle)?;
    let sizes = check::sizes(m, n, nnz)?;
    check::array("coo_row_ind", row_ind, sizes.nnz)?;
    check::array("coo_col_ind", col_ind, sizes.nnz)?;
    give("buffer_size", out, buffer_bytes(sizes, 3))
}

pub unsafe fn coosort<const BY_ROW: bool>(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    row_ind: *mut i32,
    col_ind: *mut i32,
    perm: *mut i32,
    buffer: *mut c_void,
) -> Result {
    let handle = check::handle(handle)?;
    let sizes = check::sizes(m, n, nnz)?;
    let row_ind = check::array("coo_row_ind", row_ind, sizes.nnz)?;
    let col_ind = check::array("coo_col_ind", col_ind, sizes.nnz)?;
    let buffer = check::array("temp_buffer", buffer.cast::<u8>(), sizes.nnz)?;
    let perm = check_perm(perm, sizes.nnz)?;
    if sizes.any_zero() {
        return Ok(());
    }
    let room = Raw {
        len: buffer_bytes(sizes, 3),
        ..buffer
    };
    overlap::refuse(
        &[
            row_ind.extent(),
            col_ind.extent(),
            perm.extent(),
            room.extent(),
        ],
        &[],
    )?;

    let rows = (row_ind, sizes.rows);
    let cols = (col_ind, sizes.cols);
    let ((major, rows), (minor, cols)) = if BY_ROW { (rows, cols) } else { (cols, rows) };
    // The routine is not told the base: one more row and column hold either.
    let shape = Shape {
        rows: rows + 1,
        cols: cols + 1,
        base: IndexBase::Zero,
    };
    // SAFETY: the ABI's contract.
    let wrap = |array, slot| unsafe { InPlace::wrap(handle, array, buffer, slot) };
    let (mut major, mut minor, mut perm) = (wrap(major, 0)?, wrap(minor, 1)?, wrap(perm, 2)?);
    handle.run(|stream| {
        major.save(stream)?;
        minor.save(stream)?;
        let payload = perm.save_as_payload(stream)?;
        sort_coo(
            stream,
            shape,
            (&major.copy, &minor.copy),
            (&mut major.array, &mut minor.array),
            payload,
        )
    })
}

/// The sizes and index arrays of a CSR matrix, or of a CSC matrix as its transpose in CSR.
fn check_compressed<const CSR: bool>(
    sizes: Sizes,
    ptr: *const i32,
    ind: *const i32,
) -> Result<(Sizes, Raw<i32>, Raw<i32>)> {
    let (sizes, ptr_name, ind_name) = match CSR {
        true => (sizes, "csr_row_ptr", "csr_col_ind"),
        false => (
            Sizes {
                rows: sizes.cols,
                cols: sizes.rows,
                ..sizes
            },
            "csc_col_ptr",
            "csc_row_ind",
        ),
    };
    Ok((
        sizes,
        check::offsets(ptr_name, ptr, sizes.rows)?,
        check::array(ind_name, ind, sizes.nnz)?,
    ))
}

pub fn compressed_sort_buffer_size<const CSR: bool>(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    ptr: *const i32,
    ind: *const i32,
    out: Out<usize>,
) -> Result {
    check::handle(handle)?;
    let (sizes, ..) = check_compressed::<CSR>(check::sizes(m, n, nnz)?, ptr, ind)?;
    give("buffer_size", out, buffer_bytes(sizes, 2))
}

/// `csrsort`, or `cscsort`.
pub unsafe fn compressed_sort<const CSR: bool>(
    handle: Option<&Handle>,
    m: i32,
    n: i32,
    nnz: i32,
    descr: Option<&Descriptor>,
    ptr: *const i32,
    ind: *mut i32,
    perm: *mut i32,
    buffer: *mut c_void,
) -> Result {
    let handle = check::handle(handle)?;
    let sizes = check::sizes(m, n, nnz)?;
    let base = check::given("descr", descr)?.base()?;
    let (sizes, ptr, ind) = check_compressed::<CSR>(sizes, ptr, ind)?;
    let buffer = check::array("temp_buffer", buffer.cast::<u8>(), sizes.nnz)?;
    let perm = check_perm(perm, sizes.nnz)?;
    if sizes.any_zero() {
        return Ok(());
    }
    let room = Raw {
        len: buffer_bytes(sizes, 2),
        ..buffer
    };
    overlap::refuse(
        &[ind.extent(), perm.extent(), room.extent()],
        &[ptr.extent()],
    )?;

    let shape = Shape {
        rows: sizes.rows,
        cols: sizes.cols,
        base,
    };
    // SAFETY: the ABI's contract.
    let (ptr, mut ind, mut perm) = unsafe {
        (
            handle.wrap(ptr)?,
            InPlace::wrap(handle, ind, buffer, 0)?,
            InPlace::wrap(handle, perm, buffer, 1)?,
        )
    };
    handle.run(|stream| {
        ind.save(stream)?;
        let payload = perm.save_as_payload(stream)?;
        sort_csr(stream, shape, (&ptr, &ind.copy), &mut ind.array, payload)
    })
}
