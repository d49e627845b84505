//! The value types and index widths that the benchmark takes.

use clap::ValueEnum;
use num_complex::{Complex32, Complex64};
use sparse_kernels::Scalar;

/// In the order of `ValueType` in peers/peer.cuh.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[repr(C)]
pub enum ValueType {
    F32,
    F64,
    C32,
    C64,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Width {
    I32,
    I64,
}

impl ValueType {
    pub fn is_real(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// What two sums of millions of terms may differ by when their order differs.
    pub fn tolerance(self) -> f64 {
        match self {
            Self::F32 | Self::C32 => 2e-3,
            Self::F64 | Self::C64 => 1e-9,
        }
    }
}

pub trait Number: Scalar {
    const KIND: ValueType;
}

impl Number for f32 {
    const KIND: ValueType = ValueType::F32;
}

impl Number for f64 {
    const KIND: ValueType = ValueType::F64;
}

impl Number for Complex32 {
    const KIND: ValueType = ValueType::C32;
}

impl Number for Complex64 {
    const KIND: ValueType = ValueType::C64;
}

/// The name that the command line and the results use.
pub fn name(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map_or_else(String::new, |value| value.get_name().to_owned())
}
