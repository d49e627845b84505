//! The kinds of argument check, each with its status. Enums arrive as integers, since C can pass
//! any value for one.

use sparse_kernels::{IndexBase, Operation};

use crate::status::{Result, Status};

/// The length given to a dense vector whose length the ABI leaves out: no `i32` reaches past it.
pub const UNKNOWN: usize = 1 << 31;

/// One of the caller's arrays, whose pointer has been checked.
#[derive(Clone, Copy, PartialEq)]
pub struct Raw<T> {
    pub name: &'static str,
    pub pointer: *mut T,
    pub len: usize,
}

/// `m`, `n` and `nnz`.
#[derive(Clone, Copy, PartialEq)]
pub struct Sizes {
    pub rows: usize,
    pub cols: usize,
    pub nnz: usize,
}

impl Sizes {
    pub fn any_zero(self) -> bool {
        self.rows == 0 || self.cols == 0 || self.nnz == 0
    }
}

pub fn handle<H>(handle: Option<H>) -> Result<H> {
    handle.map_or_else(|| Status::InvalidHandle.because("the handle is null"), Ok)
}

pub fn given<P>(name: &str, pointer: Option<P>) -> Result<P> {
    pointer.map_or_else(
        || Status::InvalidPointer.because(format!("`{name}` is null")),
        Ok,
    )
}

pub fn size(name: &str, size: i32) -> Result<usize> {
    usize::try_from(size).or_else(|_| Status::InvalidSize.because(format!("`{name}` is {size}")))
}

pub fn sizes(m: i32, n: i32, nnz: i32) -> Result<Sizes> {
    Ok(Sizes {
        rows: size("m", m)?,
        cols: size("n", n)?,
        nnz: size("nnz", nnz)?,
    })
}

/// An array may be null if it is empty.
pub fn array<T>(name: &'static str, pointer: *const T, len: usize) -> Result<Raw<T>> {
    if len > 0 {
        given(name, (!pointer.is_null()).then_some(()))?;
        if !pointer.is_aligned() {
            return Status::InvalidPointer.because(format!("`{name}` is not aligned for its type"));
        }
    }
    Ok(Raw {
        name,
        pointer: pointer.cast_mut(),
        len,
    })
}

/// The dense vector that `nnz` indices point into.
pub fn dense<T>(y: *const T, nnz: usize) -> Result<Raw<T>> {
    array("y", y, if nnz == 0 { 0 } else { UNKNOWN })
}

/// The offsets of `count` rows or columns. With none, they may be null, and are then empty.
pub fn offsets(name: &'static str, pointer: *const i32, count: usize) -> Result<Raw<i32>> {
    let absent = count == 0 && pointer.is_null();
    array(name, pointer, if absent { 0 } else { count + 1 })
}

/// One of `values`, which the ABI numbers from `first`.
pub fn choice<E: Copy>(name: &str, code: i32, first: i32, values: &[E]) -> Result<E> {
    match (first..).zip(values).find(|&(known, _)| known == code) {
        Some((_, &value)) => Ok(value),
        None => Status::InvalidValue.because(format!("{code} is not a value of `{name}`")),
    }
}

pub fn base(code: i32) -> Result<IndexBase> {
    choice("idx_base", code, 0, &[IndexBase::Zero, IndexBase::One])
}

pub fn operation(code: i32) -> Result<Operation> {
    let values = [
        Operation::None,
        Operation::Transpose,
        Operation::ConjugateTranspose,
    ];
    choice("trans", code, 111, &values)
}

/// Whether a `rocsparse_action` moves the values too.
pub fn numeric(code: i32) -> Result<bool> {
    choice("copy_values", code, 0, &[false, true])
}
