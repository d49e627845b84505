//! The operations. Each times our side through its public launcher, then has the peers do the same.

pub mod capi;
mod custom;
mod dense;
mod dependent;
mod matrix;
mod measured;
mod nests;
mod poisson;
mod solver;
mod square;
mod vector;
mod whole_solve;

use anyhow::{Result, bail};
use clap::ValueEnum;
use num_complex::{Complex32, Complex64};
use sparse_kernels::prelude::*;

use crate::bench::Bench;
use crate::inputs::{Data, Family, Input, Size};
use crate::types::{Number, ValueType};
use dependent::Plan;
use matrix::Matrix;
pub use measured::Measured;
use vector::Vector;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Op {
    Gather,
    GatherCapi,
    GatherMap,
    Scatter,
    Dot,
    Scan,
    Argmax,
    Launch,
    CooPermute,
    CsrToCoo,
    CooToCsr,
    Spmv,
    SpmvRaw,
    MinPlus,
    Softmax,
    Spmm16,
    Spmm64,
    Spmm256,
    Sddmm16,
    Sddmm64,
    Sddmm256,
    Histogram,
    Coomv,
    CsrTranspose,
    CooTranspose,
    TextbookTranspose,
    OrderedSum,
    Trisolve,
    FirstTrisolve,
    Ilu0,
    FirstIlu0,
    Spgemm,
    CgStep,
    CgSolve,
    Poisson,
}

impl Op {
    pub fn runs_on(self, input: &Input) -> bool {
        match self {
            // These read no indices, so one input of the right length is enough.
            Self::Scan | Self::Argmax => input.name(1) == "contiguous",
            // Its rows of tens of thousands of entries would each take their square.
            Self::Ilu0 | Self::FirstIlu0 if input.name(1) == "rmat" => false,
            _ if self.size() == Size::Factor => {
                matches!(input.family(), Family::Matrix | Family::Cube) && input.has(Size::Factor)
            }
            _ => self.family() == input.family() && input.has(self.size()),
        }
    }

    pub fn size(self) -> Size {
        match self {
            Self::Trisolve | Self::FirstTrisolve | Self::Ilu0 | Self::FirstIlu0 => Size::Factor,
            Self::Spgemm => Size::Square,
            _ if self.dense_columns().is_some() => Size::Block,
            _ => Size::Full,
        }
    }

    /// Those of a product with dense matrices.
    fn dense_columns(self) -> Option<usize> {
        match self {
            Self::Spmm16 | Self::Sddmm16 => Some(16),
            Self::Spmm64 | Self::Sddmm64 => Some(64),
            Self::Spmm256 | Self::Sddmm256 => Some(256),
            _ => None,
        }
    }

    fn family(self) -> Family {
        match self {
            Self::Gather | Self::GatherCapi | Self::GatherMap | Self::Scatter | Self::Dot => {
                Family::Vector
            }
            Self::Scan | Self::Argmax => Family::Vector,
            Self::Histogram => Family::Keys,
            Self::Launch => Family::Tiny,
            Self::CgStep | Self::CgSolve | Self::Poisson => Family::Grid,
            _ => Family::Matrix,
        }
    }

    /// Whether it is measured with such values; `None` stands for indices alone.
    pub fn takes(self, value: Option<ValueType>, index_bytes: usize) -> bool {
        match self {
            Self::CooPermute | Self::CsrToCoo | Self::CooToCsr => value.is_none(),
            Self::Histogram => value.is_none(),
            _ if self.dense_columns().is_some() => value == Some(ValueType::F32),
            Self::GatherMap | Self::Launch => value == Some(ValueType::F32),
            _ if self.size() == Size::Factor => value == Some(ValueType::F64),
            Self::CgStep | Self::CgSolve | Self::OrderedSum | Self::Spgemm => {
                value == Some(ValueType::F64)
            }
            Self::MinPlus | Self::Softmax | Self::Scan | Self::Argmax => {
                value.is_some_and(ValueType::is_real)
            }
            Self::Poisson => value == Some(ValueType::F64),
            Self::GatherCapi => value.is_some() && index_bytes == 4,
            _ => value.is_some(),
        }
    }
}

/// An input's indices on the device, shared by all operations and value types.
pub enum Loaded<'a, I: SparseIndex> {
    Vector(Vector<'a, I>),
    Matrix(Matrix<'a, I>),
}

impl<'a, I: SparseIndex> Loaded<'a, I> {
    pub fn new(bench: &'a Bench, data: &'a Data) -> Result<Self> {
        Ok(match data {
            Data::Indices(indices) => Self::Vector(Vector::new(bench, indices)?),
            Data::Pattern(pattern) => Self::Matrix(Matrix::new(bench, pattern)?),
        })
    }

    pub fn measure(&self, op: Op, value: Option<ValueType>) -> Result<Measured> {
        match value {
            None | Some(ValueType::F32) => self.measure_as::<f32>(op),
            Some(ValueType::F64) => self.measure_as::<f64>(op),
            Some(ValueType::C32) => self.measure_as::<Complex32>(op),
            Some(ValueType::C64) => self.measure_as::<Complex64>(op),
        }
    }

    fn measure_as<T: Number<Real: Number>>(&self, op: Op) -> Result<Measured> {
        let columns = op.dense_columns().unwrap_or(1);
        match (self, op) {
            (Self::Vector(x), Op::Gather) => x.gather::<T>(),
            (Self::Vector(x), Op::GatherCapi) => x.gather_capi::<T>(),
            (Self::Vector(x), Op::GatherMap) => x.gather_map(),
            (Self::Vector(x), Op::Scatter) => x.scatter::<T>(),
            (Self::Vector(x), Op::Dot) => x.dot::<T>(),
            (Self::Vector(x), Op::Scan) => dense::time_scan::<T::Real, I>(x.bench, x.nnz()),
            (Self::Vector(x), Op::Argmax) => dense::time_argmax::<T::Real, I>(x.bench, x.nnz()),
            (Self::Vector(x), Op::Launch) => x.launch(),
            (Self::Matrix(a), Op::CooPermute) => a.coo_permute(),
            (Self::Matrix(a), Op::CsrToCoo) => a.csr_to_coo(),
            (Self::Matrix(a), Op::CooToCsr) => a.coo_to_csr(),
            (Self::Matrix(a), Op::Spmv) => a.spmv::<T>(),
            (Self::Matrix(a), Op::SpmvRaw) => a.spmv_raw::<T>(),
            (Self::Matrix(a), Op::MinPlus) => custom::time_min_plus::<T::Real, I>(a),
            (Self::Matrix(a), Op::Softmax) => custom::time_softmax::<T::Real, I>(a),
            (Self::Matrix(a), Op::Spmm16 | Op::Spmm64 | Op::Spmm256) => {
                nests::time_spmm(a, columns)
            }
            (Self::Matrix(a), Op::Sddmm16 | Op::Sddmm64 | Op::Sddmm256) => {
                nests::time_sddmm(a, columns)
            }
            (Self::Vector(keys), Op::Histogram) => nests::time_histogram(keys),
            (Self::Matrix(a), Op::Coomv) => nests::time_coomv::<T, I>(a),
            (Self::Matrix(a), Op::CsrTranspose) => a.csr_transpose::<T>(),
            (Self::Matrix(a), Op::CooTranspose) => a.coo_transpose::<T>(),
            (Self::Matrix(a), Op::TextbookTranspose) => dependent::time_transpose::<T, I>(a),
            (Self::Matrix(a), Op::Trisolve) => dependent::time_trisolve(a, Plan::Kept),
            (Self::Matrix(a), Op::FirstTrisolve) => dependent::time_trisolve(a, Plan::New),
            (Self::Matrix(a), Op::Ilu0) => dependent::time_ilu0(a, Plan::Kept),
            (Self::Matrix(a), Op::FirstIlu0) => dependent::time_ilu0(a, Plan::New),
            (Self::Matrix(a), Op::OrderedSum) => dependent::time_ordered_sum(a),
            (Self::Matrix(a), Op::Spgemm) => square::time(a),
            (Self::Matrix(a), Op::CgStep) => solver::step(a),
            (Self::Matrix(a), Op::CgSolve) => whole_solve::time(a),
            (Self::Matrix(a), Op::Poisson) => poisson::time(a),
            _ => bail!("not an input of this operation"),
        }
    }
}
