//! Types.

use super::Generic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prim {
    F32,
    F64,
    C32,
    C64,
    I8,
    U8,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    I16,
    U16,
    Isize,
    Usize,
    Bool,
}

/// The elements in the order of the variants, the 16-bit floats last; then the types that no bound expands to.
const PRIMS: [Prim; 17] = {
    use Prim::*;
    [
        F32, F64, C32, C64, I8, U8, I32, U32, I64, U64, F16, Bf16, I16, U16, Isize, Usize, Bool,
    ]
};

impl Prim {
    pub fn named(name: &str) -> Option<Self> {
        PRIMS.into_iter().find(|prim| prim.rust_name() == name)
    }

    /// Its name in HIP and in the names of variants.
    pub fn short_name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn rust_name(self) -> String {
        match self {
            Self::C32 => "Complex32".to_owned(),
            Self::C64 => "Complex64".to_owned(),
            _ => self.short_name(),
        }
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> Option<(i128, i128)> {
        Some(match self {
            Self::I8 => (i8::MIN.into(), i8::MAX.into()),
            Self::U8 => (0, u8::MAX.into()),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::I64 | Self::Isize => (i64::MIN.into(), i64::MAX.into()),
            Self::U64 | Self::Usize => (0, u64::MAX.into()),
            _ => return None,
        })
    }

    /// The type of its parts, if it is complex.
    pub fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            other => other,
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 | Self::Bool => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::Isize | Self::Usize | Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// For a signed integer type, the unsigned one of its size. Any other type is its own.
    pub fn unsigned(self) -> Self {
        match self {
            Self::I8 => Self::U8,
            Self::I16 => Self::U16,
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            Self::Isize => Self::Usize,
            other => other,
        }
    }

    /// Whether it comes from a crate, not from the language.
    pub fn is_imported(self) -> bool {
        matches!(self, Self::C32 | Self::C64 | Self::F16 | Self::Bf16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Real,
    Scalar,
    Element,
    SparseIndex,
}

impl Bound {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Real, Self::Scalar, Self::Element, Self::SparseIndex]
            .into_iter()
            .find(|bound| format!("{bound:?}") == name)
    }

    pub fn members(self) -> &'static [Prim] {
        match self {
            Self::Real => &PRIMS[..2],
            Self::Scalar => &PRIMS[..4],
            Self::Element => &PRIMS[..if cfg!(feature = "half") { 12 } else { 10 }],
            Self::SparseIndex => &[Prim::I32, Prim::I64],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Prim(Prim),
    Param(usize),
    /// `T::Real`, for a parameter that may be complex.
    RealOf(usize),
    Tuple(Vec<Ty>),
    Array(Box<Ty>, Len),
    /// During inference, a type not known yet. After it, one that only rustc can know, because it comes from a
    /// constant: HIP calls it by a `typedef` that the runtime fills in.
    Hole(usize),
    /// Of `continue`, `break` and `return`.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Len {
    Literal(u64),
    Constant(usize),
    /// That of a list: see `list.rs`.
    Growing,
}

/// What a type can do, whichever variant is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Real,
    Scalar,
    /// Can only be copied, compared and converted.
    Element,
    Compound,
    Hole,
}

impl Ty {
    pub const U32: Self = Self::Prim(Prim::U32);
    pub const USIZE: Self = Self::Prim(Prim::Usize);
    pub const BOOL: Self = Self::Prim(Prim::Bool);
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn class(&self, generics: &[Generic]) -> Class {
        match self {
            Self::Prim(Prim::Bool) => Class::Bool,
            Self::Prim(Prim::I8 | Prim::I16 | Prim::I32 | Prim::I64 | Prim::Isize) => Class::Signed,
            Self::Prim(Prim::U8 | Prim::U16 | Prim::U32 | Prim::U64 | Prim::Usize) => {
                Class::Unsigned
            }
            Self::Prim(Prim::F32 | Prim::F64) | Self::RealOf(_) => Class::Real,
            Self::Prim(Prim::C32 | Prim::C64) => Class::Scalar,
            Self::Prim(Prim::F16 | Prim::Bf16) => Class::Element,
            Self::Param(param) => match generics[*param].bound {
                Bound::Real => Class::Real,
                Bound::Scalar => Class::Scalar,
                Bound::Element | Bound::SparseIndex => Class::Element,
            },
            Self::Tuple(_) | Self::Array(..) | Self::Never => Class::Compound,
            Self::Hole(_) => Class::Hole,
        }
    }

    /// The type of its parts, or of its absolute value.
    pub fn real(&self, generics: &[Generic]) -> Self {
        match *self {
            Self::Prim(prim) => Self::Prim(prim.real()),
            Self::Param(param) if generics[param].bound == Bound::Scalar => Self::RealOf(param),
            _ => self.clone(),
        }
    }

    /// Whether it is a single number or `bool` in every variant, and the compiler knows which.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Prim(_) | Self::Param(_) | Self::RealOf(_))
    }

    /// Whether it is complex in some variant.
    pub fn may_be_complex(&self, generics: &[Generic]) -> bool {
        !matches!(self, Self::Prim(Prim::F16 | Prim::Bf16))
            && matches!(
                self.class(generics),
                Class::Scalar | Class::Element | Class::Hole
            )
    }

    pub fn range(&self) -> Option<(i128, i128)> {
        if let Self::Prim(prim) = self {
            prim.range()
        } else {
            None
        }
    }

    pub fn members(&self) -> &[Self] {
        match self {
            Self::Tuple(members) => members,
            Self::Array(element, _) => std::slice::from_ref(element),
            _ => &[],
        }
    }

    pub fn has_hole(&self) -> bool {
        matches!(self, Self::Hole(_)) || self.members().iter().any(Self::has_hole)
    }

    /// Whether a value of it holds nothing.
    pub fn is_void(&self) -> bool {
        *self == Self::UNIT || *self == Self::Never
    }

    /// How many numbers it holds, if it is made of tuples alone.
    pub fn leaves(&self) -> Option<usize> {
        match self {
            Self::Tuple(members) => members.iter().map(Self::leaves).sum(),
            Self::Array(..) => None,
            _ => Some(1),
        }
    }

    /// As the user would write it.
    pub fn show(&self, generics: &[Generic]) -> String {
        match self {
            Self::Prim(prim) => prim.rust_name(),
            Self::Param(param) => generics[*param].ident.to_string(),
            Self::RealOf(param) => format!("{}::Real", generics[*param].ident),
            Self::Tuple(members) => format!(
                "({})",
                members
                    .iter()
                    .map(|ty| ty.show(generics))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Self::Array(element, Len::Literal(len)) => {
                format!("[{}; {len}]", element.show(generics))
            }
            Self::Array(element, Len::Constant(_)) => format!("[{}; _]", element.show(generics)),
            Self::Array(element, Len::Growing) => format!("List<{}>", element.show(generics)),
            Self::Hole(_) => "_".to_owned(),
            Self::Never => "!".to_owned(),
        }
    }
}
