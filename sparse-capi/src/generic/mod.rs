//! The generic API, whose descriptors carry the types of the arrays.

pub mod dense;
pub mod products;
pub mod solves;
pub mod sparse;
pub mod spgemm;

use crate::check;
use crate::object::Out;
use crate::pointer::Untyped;
use crate::status::{Result, Status};

/// A `rocsparse_datatype`.
#[derive(Clone, Copy, PartialEq)]
#[repr(i32)]
pub enum Datatype {
    F32 = 151,
    F64 = 152,
    C32 = 154,
    C64 = 155,
    I8 = 160,
    U8 = 161,
    I32 = 162,
    U32 = 163,
}

impl Datatype {
    fn new(name: &str, code: i32) -> Result<Datatype> {
        use Datatype::*;
        let all = [F32, F64, C32, C64, I8, U8, I32, U32];
        match all.into_iter().find(|&known| known as i32 == code) {
            Some(datatype) => Ok(datatype),
            None => Status::InvalidValue.because(format!("{code} is not a value of `{name}`")),
        }
    }

    /// Refuses operands of another type than this, the one to compute in.
    fn check_operands(self, operands: &[Datatype]) -> Result {
        if operands.iter().any(|&operand| operand != self) {
            return Status::NotImplemented.because("an operand's type is not `compute_type`");
        }
        Ok(())
    }
}

/// Calls `call.run::<T, I>()` for a [`Datatype`], with 64-bit indices if `is_wide`.
macro_rules! dispatch {
    ($call:expr, $datatype:expr, $is_wide:expr) => {{
        use sparse_kernels::{Complex32, Complex64};
        match ($datatype, $is_wide) {
            (Datatype::F32, false) => $call.run::<f32, i32>(),
            (Datatype::F32, true) => $call.run::<f32, i64>(),
            (Datatype::F64, false) => $call.run::<f64, i32>(),
            (Datatype::F64, true) => $call.run::<f64, i64>(),
            (Datatype::C32, false) => $call.run::<Complex32, i32>(),
            (Datatype::C32, true) => $call.run::<Complex32, i64>(),
            (Datatype::C64, false) => $call.run::<Complex64, i32>(),
            (Datatype::C64, true) => $call.run::<Complex64, i64>(),
            _ => Status::NotImplemented.because("the values are integers"),
        }
    }};
}
use dispatch;

/// The stages of `spmv`, `spmm`, `spsv` and `spsm`.
enum Stage<'a> {
    BufferSize(Out<'a, usize>),
    Preprocess,
    Compute,
}

impl<'a> Stage<'a> {
    fn new(code: i32, buffer_size: Out<'a, usize>) -> Result<Self> {
        Ok(match check::choice("stage", code, 1, &[1, 2, 3])? {
            1 => Stage::BufferSize(buffer_size),
            2 => Stage::Preprocess,
            _ => Stage::Compute,
        })
    }

    /// As `new`, for a routine that wants `buffer_size` or `temp_buffer` at every stage.
    fn with_either(code: i32, buffer_size: Out<'a, usize>, buffer: Untyped) -> Result<Self> {
        let has_neither = buffer_size.is_none() && buffer.is_null();
        let stage = Stage::new(code, buffer_size)?;
        if has_neither {
            return Status::InvalidPointer.because("`buffer_size` and `temp_buffer` are both null");
        }
        Ok(stage)
    }
}

/// Checks an algorithm, of which the ABI knows `count`. They all run the same kernels here.
fn algorithm(code: i32, count: i32) -> Result<i32> {
    if !(0..count).contains(&code) {
        return Status::InvalidValue.because(format!("{code} is not a value of `alg`"));
    }
    Ok(code)
}

fn size(name: &str, size: i64) -> Result<usize> {
    usize::try_from(size).or_else(|_| Status::InvalidSize.because(format!("`{name}` is {size}")))
}

/// What a getter or a routine's output sees of a descriptor's pointer. A `const` descriptor has nothing to write to.
fn writable(pointer: Untyped, is_const: bool) -> Untyped {
    if is_const { Untyped::NULL } else { pointer }
}

/// Unlike the other objects, a descriptor of this API may not be null when it is destroyed.
pub fn destroy<D>(descr: Option<Box<D>>) -> Result {
    check::given("descr", descr).map(drop)
}
