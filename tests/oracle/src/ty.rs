//! The types of a generated kernel.

use std::fmt::{self, Display, Formatter};

/// A concrete type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bool,
    I8,
    U8,
    I32,
    U32,
    I64,
    U64,
    Usize,
    F32,
    F64,
    C32,
    C64,
}

use Kind::*;

impl Kind {
    pub(crate) const ELEMENTS: [Kind; 10] = [I8, U8, I32, U32, I64, U64, F32, F64, C32, C64];

    /// The type's name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            U8 => "u8",
            I32 => "i32",
            U32 => "u32",
            I64 => "i64",
            U64 => "u64",
            Usize => "usize",
            F32 => "f32",
            F64 => "f64",
            C32 => "Complex32",
            C64 => "Complex64",
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, I8 | U8 | I32 | U32 | I64 | U64 | Usize)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, I8 | I32 | I64)
    }

    pub(crate) fn is_real(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, C32 | C64)
    }

    /// The type of a real or imaginary part.
    pub(crate) fn part(self) -> Kind {
        match self {
            C32 => F32,
            C64 => F64,
            other => other,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        match self.part() {
            I8 | U8 => 8,
            I32 | U32 | F32 => 32,
            _ => 64,
        }
    }

    pub fn min(self) -> i128 {
        if self.is_signed() {
            -(1 << (self.bits() - 1))
        } else {
            0
        }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }
}

/// A type as the kernel writes it, with what it stands for in the variant that is run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    Concrete,
    /// `T`, with its bound.
    Generic(&'static str),
    /// `T::Real`.
    Part,
    /// `I`, of which there are only arrays.
    Position,
}

impl Type {
    pub(crate) const BOOL: Type = Type::of(Kind::Bool);
    pub(crate) const USIZE: Type = Type::of(Kind::Usize);

    pub(crate) const fn of(kind: Kind) -> Type {
        Type {
            kind,
            spelling: Spelling::Concrete,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        self.spelling == Spelling::Concrete && self.kind.is_integer()
    }

    /// Whether the kernel may use it as a `Scalar`.
    pub(crate) fn is_scalar(self) -> bool {
        self.kind.part().is_real() && self.spelling != Spelling::Generic("Element")
    }

    /// Whether the kernel may use it as a `Real`.
    pub(crate) fn is_real(self) -> bool {
        self.is_scalar() && self.kind.is_real() && self.spelling != Spelling::Generic("Scalar")
    }

    pub(crate) fn is_element(self) -> bool {
        !matches!(self.kind, Kind::Bool | Kind::Usize)
    }

    /// What `re()` gives.
    pub(crate) fn part(self) -> Type {
        let spelling = match self.spelling {
            Spelling::Generic("Scalar") => Spelling::Part,
            other => other,
        };
        Type {
            kind: self.kind.part(),
            spelling,
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self.spelling {
            Spelling::Concrete => self.kind.name(),
            Spelling::Generic(_) => "T",
            Spelling::Part => "T::Real",
            Spelling::Position => "I",
        })
    }
}
