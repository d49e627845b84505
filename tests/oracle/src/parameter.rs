//! The parameters of a generated kernel.

use crate::names::Name;
use crate::sizes::{Extent, Length};
use crate::ty::{Spelling, Type};
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub passing: Passing,
    pub mutable: bool,
    pub check: Check,
    pub(crate) fill: Fill,
    pub(crate) attribute: &'static str,
}

/// How a parameter reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    ByValue,
    DeviceScalar,
    Slice(Length),
    /// A slice of that many `[T; 3]`.
    Triples(Length),
    /// As `Offsets`, with one for each row and one more.
    Offsets,
}

/// What a parameter holds at the launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    Any,
    /// Anything but `-0.0`, for `min` and `max`.
    NoNegativeZero,
    /// Small whole numbers, whose sums are exact in any order, and which often tie.
    Whole,
    WholeWithoutNegativeZero,
    /// Positive and near one.
    Tame,
    Size(Extent),
    /// No more than that size, and often just that.
    UpTo(Extent),
    /// Keys, which may repeat, and may or may not rise.
    Below(Extent),
    Permutation,
    Offsets,
    /// For each entry, where its leaves start.
    LeafOffsets,
    /// For each target, where its hops start.
    HopOffsets,
    /// For each row, a position between its two offsets.
    WithinRow,
    /// Rising numbers of rows.
    Groups,
}

/// How a parameter's final contents are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Exact,
    Close,
}

impl Parameter {
    pub(crate) fn new(name: Name, ty: Type, passing: Passing, fill: Fill) -> Parameter {
        Parameter {
            name,
            ty,
            passing,
            mutable: false,
            check: Check::Exact,
            fill,
            attribute: "",
        }
    }

    /// Whether it is an array of `I`.
    pub fn holds_positions(&self) -> bool {
        self.ty.spelling == Spelling::Position
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Parameter {
            attribute,
            name,
            ty,
            ..
        } = self;
        let reference = if self.mutable { "&mut " } else { "&" };
        match self.passing {
            Passing::ByValue => write!(f, "{name}: {ty}"),
            Passing::DeviceScalar => write!(f, "{name}: {reference}{ty}"),
            Passing::Triples(_) => write!(f, "{name}: {reference}[[{ty}; 3]]"),
            _ => write!(f, "{attribute}{name}: {reference}[{ty}]"),
        }
    }
}
