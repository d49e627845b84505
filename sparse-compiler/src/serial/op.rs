//! Operators and methods, and what each asks of its operands.

use super::{Class, ListOp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// `wrapping_add` and its kin. Unlike the plain operators, they may overflow in an index or a bound.
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    Div,
    Rem,
    Neg,
    Not,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
    Min,
    Max,
    Abs,
    FromParts,
    Powi,
    /// `is_nan` and `is_inf`.
    Test(&'static str),
    Conj,
    /// Of a local array whose type only rustc knows.
    Len,
    /// `re`, `im` and `norm_sqr`, which give `T::Real`.
    Part(&'static str),
    /// A method of `Real` whose operands and result have one type.
    Math(&'static str),
    /// `count_ones` and `leading_zeros`, which give a `u32`, and `to_bits` and `from_bits`.
    Bits(&'static str),
    List(ListOp),
}

impl Op {
    /// The operator's sign, which is the same in Rust and in C.
    pub fn sign(self) -> Option<&'static str> {
        Some(match self {
            Self::Add => "+",
            Self::Sub | Self::Neg => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Not => "!",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::And => "&&",
            Self::Or => "||",
            _ => return None,
        })
    }

    /// The function that does it, in `sparse-core`'s `ops.rs` and in its HIP prelude alike.
    pub fn function(self) -> String {
        match self {
            Self::Test(name) | Self::Part(name) | Self::Math(name) | Self::Bits(name) => {
                name.to_owned()
            }
            Self::List(op) => op.name().to_owned(),
            Self::WrappingAdd => "add".to_owned(),
            Self::WrappingSub => "sub".to_owned(),
            Self::WrappingMul => "mul".to_owned(),
            Self::Not => "invert".to_owned(),
            Self::BitAnd => "bit_and".to_owned(),
            Self::BitOr => "bit_or".to_owned(),
            Self::BitXor => "bit_xor".to_owned(),
            Self::FromParts => "from_parts".to_owned(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// `+` for `wrapping_add`, and so on.
    pub fn plain(self) -> Self {
        match self {
            Self::WrappingAdd => Self::Add,
            Self::WrappingSub => Self::Sub,
            Self::WrappingMul => Self::Mul,
            other => other,
        }
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge
        )
    }

    pub fn need(self) -> Need {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Div => Need::Arithmetic,
            Self::Rem | Self::Min | Self::Max => Need::Ordered,
            Self::Neg | Self::Abs => Need::Signed,
            Self::Not | Self::BitAnd | Self::BitOr | Self::BitXor | Self::And | Self::Or => {
                Need::Bits
            }
            Self::Shl | Self::Shr | Self::WrappingAdd | Self::WrappingSub | Self::WrappingMul => {
                Need::Integer
            }
            Self::Eq | Self::Ne | Self::Len | Self::Bits(_) | Self::List(_) => Need::Value,
            Self::Lt | Self::Le | Self::Gt | Self::Ge => Need::Comparable,
            Self::Test(_) | Self::Conj => Need::Element,
            Self::Part(_) => Need::Scalar,
            Self::FromParts | Self::Powi | Self::Math(_) => Need::Real,
        }
    }

    pub fn fold(self) -> Option<Fold> {
        Some(match self {
            Self::Add | Self::Sub | Self::WrappingAdd | Self::WrappingSub => Fold::Sum,
            Self::Mul | Self::WrappingMul => Fold::Product,
            Self::BitXor => Fold::Xor,
            Self::Min => Fold::Min,
            Self::Max => Fold::Max,
            Self::BitOr => Fold::Or,
            Self::BitAnd => Fold::And,
            _ => return None,
        })
    }
}

/// An operator that a reduction may regroup. The runtime has a type of each name, in Rust and in HIP.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
    Or,
    And,
    Xor,
}

impl Fold {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Product => "product",
            Self::Min => "min",
            Self::Max => "max",
            Self::Or => "or",
            Self::And => "and",
            Self::Xor => "xor",
        }
    }

    pub fn op(self) -> Op {
        match self {
            Self::Sum => Op::Add,
            Self::Product => Op::Mul,
            Self::Xor => Op::BitXor,
            Self::Min => Op::Min,
            Self::Max => Op::Max,
            Self::Or => Op::BitOr,
            Self::And => Op::BitAnd,
        }
    }
}

/// A set of types that an operation works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Value,
    Number,
    Element,
    Arithmetic,
    Signed,
    Ordered,
    Comparable,
    Bits,
    Integer,
    Unsigned,
    Scalar,
    Real,
}

impl Need {
    pub fn is_met_by(self, class: Class) -> bool {
        use Class::{Bool, Compound, Hole, Real, Scalar, Signed, Unsigned};
        class == Hole
            || match self {
                Self::Value => class != Compound,
                Self::Number | Self::Element => !matches!(class, Compound | Bool),
                Self::Arithmetic => matches!(class, Signed | Unsigned | Real | Scalar),
                Self::Signed => matches!(class, Signed | Real | Scalar),
                Self::Ordered => matches!(class, Signed | Unsigned | Real),
                Self::Comparable => matches!(class, Signed | Unsigned | Real | Bool),
                Self::Bits => matches!(class, Signed | Unsigned | Bool),
                Self::Integer => matches!(class, Signed | Unsigned),
                Self::Unsigned => class == Unsigned,
                Self::Scalar => matches!(class, Real | Scalar),
                Self::Real => class == Real,
            }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Value => "a number or a `bool`",
            Self::Number => "a number",
            Self::Element => "an `Element`",
            Self::Arithmetic => "an integer or a `Scalar`",
            Self::Signed => "a signed integer or a `Scalar`",
            Self::Ordered | Self::Comparable => "an integer or a `Real`",
            Self::Bits => "an integer or a `bool`",
            Self::Integer => "an integer",
            Self::Unsigned => "an unsigned integer",
            Self::Scalar => "a `Scalar`",
            Self::Real => "a `Real`",
        }
    }
}
