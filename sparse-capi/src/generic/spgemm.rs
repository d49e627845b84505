//! `spgemm`: `C = alpha * A * B + beta * D`.

use sparse_kernels::prelude::*;

use super::sparse::{IndexType, SparseDescriptor};
use super::{Datatype, algorithm, dispatch};
use crate::check;
use crate::combination::{self, Combination, Output, Terms};
use crate::handle::Handle;
use crate::matrix::Format;
use crate::object::{Out, give_buffer_size};
use crate::pointer::{Factor, Untyped};
use crate::status::{Result, Status};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    BufferSize,
    Nnz,
    Fill(Output),
}

const STAGES: [Stage; 5] = [
    Stage::BufferSize,
    Stage::Nnz,
    Stage::Fill(Output::Both),
    Stage::Fill(Output::Columns),
    Stage::Fill(Output::Values),
];

pub fn spgemm(
    handle: Option<&Handle>,
    trans_a: i32,
    trans_b: i32,
    alpha: Untyped,
    a: Option<&SparseDescriptor>,
    b: Option<&SparseDescriptor>,
    beta: Untyped,
    d: Option<&SparseDescriptor>,
    c: Option<&SparseDescriptor>,
    compute_type: i32,
    alg: i32,
    stage: i32,
    buffer_size: Out<usize>,
    _buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let ops = [check::operation(trans_a)?, check::operation(trans_b)?];
    let (a, b) = (check::given("A", a)?, check::given("B", b)?);
    let (d, c) = (check::given("D", d)?, check::given("C", c)?);
    let datatype = Datatype::new("compute_type", compute_type)?;
    algorithm(alg, 1)?;
    let stage = check::choice("stage", stage, 1, &STAGES)?;
    if stage == Stage::BufferSize {
        check::given("buffer_size", buffer_size.as_ref())?;
    }
    let all = [a, b, d, c];
    if all.iter().any(|other| other.format != a.format) {
        return Status::NotImplemented.because("the matrices' formats differ");
    }
    datatype.check_operands(&all.map(|matrix| matrix.datatype))?;
    let index_types = |matrix: &SparseDescriptor| (matrix.row_type, matrix.col_type);
    if all.iter().any(|other| index_types(other) != index_types(a)) {
        return Status::TypeMismatch.because("the matrices' index types differ");
    }
    a.is_wide()?;
    if a.format != Format::Csr {
        return Status::NotImplemented.because("`spgemm` takes only CSR matrices");
    }
    let call = Spgemm {
        handle,
        ops,
        alpha,
        a,
        b,
        beta,
        d,
        c,
        stage,
        buffer_size,
    };
    // The result may need wide offsets even if no operand does.
    dispatch!(call, datatype, a.row_type == IndexType::I64)
}

struct Spgemm<'a, 'b> {
    handle: &'a Handle,
    ops: [Operation; 2],
    alpha: Untyped,
    a: &'a SparseDescriptor,
    b: &'a SparseDescriptor,
    beta: Untyped,
    d: &'a SparseDescriptor,
    c: &'a SparseDescriptor,
    stage: Stage,
    buffer_size: Out<'b, usize>,
}

impl Spgemm<'_, '_> {
    fn run<T: Scalar, I: SparseIndex>(self) -> Result {
        let (handle, c) = (self.handle, self.c);
        if self.stage == Stage::BufferSize {
            combination::check_any_scalar(self.alpha, self.beta)?;
            let has_entries = |matrix: &SparseDescriptor| matrix.state().nnz > 0;
            let product_has_entries = has_entries(self.a) && has_entries(self.b);
            let terms = Terms::new(
                self.alpha,
                product_has_entries,
                self.beta,
                has_entries(self.d),
            );
            c.state().terms = Some(terms);
            return give_buffer_size(self.buffer_size, true);
        }
        let terms = Terms::require(c.state().terms)?;
        let operands = self.operands::<T>(terms)?;
        c.check_writable("C")?;
        let Stage::Fill(output) = self.stage else {
            let nnz = operands.count::<I>(handle, &c.matrix_with(0)?)?;
            let mut state = c.state();
            state.nnz = nnz;
            state.offsets = None;
            return Ok(());
        };
        let factors = match output {
            Output::Columns => [Factor::known(T::ZERO); 2],
            _ => terms.factors(handle, self.alpha.cast(), self.beta.cast())?,
        };
        operands.fill::<I>(handle, factors, &c.matrix()?, output)
    }

    fn operands<T: Scalar>(&self, terms: Terms) -> Result<Combination<T>> {
        let (rows, cols, inner) = (self.c.rows, self.c.cols, self.a.cols);
        let checked = |name: &str, matrix: &SparseDescriptor, (rows, cols)| {
            matrix.properties.check_general()?;
            if (matrix.rows, matrix.cols) != (rows, cols) {
                return Status::InvalidSize.because(format!(
                    "`{name}` is {} x {}, but must be {rows} x {cols}",
                    matrix.rows, matrix.cols
                ));
            }
            matrix.matrix().map(Some)
        };
        let mut operands = Combination::NONE;
        if terms.multiplies {
            combination::check_no_transposes(self.ops)?;
            operands.a = checked("A", self.a, (rows, inner))?;
            operands.b = checked("B", self.b, (inner, cols))?;
        }
        if terms.adds {
            operands.d = checked("D", self.d, (rows, cols))?;
        }
        Ok(operands)
    }
}
