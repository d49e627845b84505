//! `spsv` and `spsm`.

use sparse_kernels::prelude::*;

use super::dense::DenseDescriptor;
use super::sparse::SparseDescriptor;
use super::{Datatype, Stage, algorithm, dispatch};
use crate::check;
use crate::handle::Handle;
use crate::matrix_kernels::{forget_row, refuse_zero_pivot};
use crate::object::{Out, give_buffer_size};
use crate::pointer::Untyped;
use crate::reordered::Kept;
use crate::status::{Result, Status};
use crate::triangular::System;

pub fn spsv(
    handle: Option<&Handle>,
    trans: i32,
    alpha: Untyped,
    a: Option<&SparseDescriptor>,
    x: Option<&DenseDescriptor>,
    y: Option<&DenseDescriptor>,
    compute_type: i32,
    alg: i32,
    stage: i32,
    buffer_size: Out<usize>,
    buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let ops = [check::operation(trans)?, Operation::None];
    alpha.required("alpha")?;
    let a = check::given("mat", a)?;
    let (b, x) = (check::given("x", x)?, check::given("y", y)?);
    let datatype = Datatype::new("compute_type", compute_type)?;
    algorithm(alg, 1)?;
    let stage = Stage::with_either(stage, buffer_size, buffer)?;
    datatype.check_operands(&[a.datatype, b.datatype, x.datatype])?;
    let is_wide = a.is_wide()?;
    a.properties.check_general_and_sorted()?;
    if !matches!(stage, Stage::BufferSize(_)) {
        buffer.required_for("temp_buffer", a.rows)?;
    }
    let call = Solve {
        handle,
        ops,
        alpha,
        a,
        b: ("x", b),
        x: ("y", x),
        stage,
    };
    dispatch!(call, datatype, is_wide)
}

pub fn spsm(
    handle: Option<&Handle>,
    trans_a: i32,
    trans_b: i32,
    alpha: Untyped,
    a: Option<&SparseDescriptor>,
    b: Option<&DenseDescriptor>,
    c: Option<&DenseDescriptor>,
    compute_type: i32,
    alg: i32,
    stage: i32,
    buffer_size: Out<usize>,
    _buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let ops = [check::operation(trans_a)?, check::operation(trans_b)?];
    alpha.required("alpha")?;
    let a = check::given("matA", a)?;
    let (b, x) = (check::given("matB", b)?, check::given("matC", c)?);
    let datatype = Datatype::new("compute_type", compute_type)?;
    datatype.check_operands(&[a.datatype, b.datatype, x.datatype])?;
    algorithm(alg, 1)?;
    let stage = Stage::new(stage, buffer_size)?;
    let is_wide = a.is_wide()?;
    a.properties.check_general()?;
    let call = Solve {
        handle,
        ops,
        alpha,
        a,
        b: ("matB", b),
        x: ("matC", x),
        stage,
    };
    dispatch!(call, datatype, is_wide)
}

/// `op(A) * X = alpha * op(B)`. The dense operands come with their names in the header.
struct Solve<'a, 'b> {
    handle: &'a Handle,
    ops: [Operation; 2],
    alpha: Untyped,
    a: &'a SparseDescriptor,
    b: (&'static str, &'a DenseDescriptor),
    x: (&'static str, &'a DenseDescriptor),
    stage: Stage<'b>,
}

impl Solve<'_, '_> {
    fn run<T: Scalar, I: SparseIndex>(self) -> Result {
        let SparseDescriptor { rows, cols, .. } = *self.a;
        if rows != cols {
            let cause = format!("the matrix is {rows} x {cols}, but must be square");
            return Status::InvalidSize.because(cause);
        }
        match self.stage {
            Stage::BufferSize(out) => give_buffer_size(out, true),
            Stage::Preprocess => {
                let ([op, _], a) = (self.ops, self.a.matrix::<T>()?);
                let pattern = match rows {
                    0 => Kept::default(),
                    _ => self
                        .handle
                        .run(|stream| Kept::new::<T, I>(stream, &a, op))?,
                };
                self.a.state().solve_pattern = Some(pattern);
                Ok(())
            }
            Stage::Compute => self.compute::<T, I>(),
        }
    }

    fn compute<T: Scalar, I: SparseIndex>(&self) -> Result {
        let [op, op_b] = self.ops;
        let ((b_name, b), (x_name, x)) = (self.b, self.x);
        let (rows, (_, cols)) = (self.a.rows, x.shape_after(Operation::None));
        if rows == 0 || cols == 0 {
            return Ok(());
        }
        let Some(pattern) = self.a.state().solve_pattern.clone() else {
            return Status::InvalidPointer.because("the matrix has not been preprocessed");
        };
        let system = System::<T> {
            op,
            descr: &self.a.properties,
            a: self.a.matrix()?,
            alpha: self.alpha.cast().factor(self.handle, "alpha")?,
            b: b.input(b_name, op_b, (rows, cols))?,
            x: x.output(x_name, (rows, cols))?,
        };
        system.check_overlap()?;
        // The generic API has no way to ask for the zero pivot, so that is a fault.
        self.handle.run(|stream| {
            let mut first_zero = stream.zero_scalar()?;
            forget_row(stream, &mut first_zero)?;
            system.solve::<I>(stream, &pattern, &mut first_zero)?;
            refuse_zero_pivot(stream, &first_zero, system.a.base.first())
        })
    }
}
