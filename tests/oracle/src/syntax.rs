//! The tree of a generated kernel.

use crate::names::Name;
use crate::value::{Kind, Value};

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

#[derive(Clone, Debug)]
pub enum Expr {
    /// A literal or a named constant.
    Constant(String, Value),
    Variable(Name),
    Element(Name, Box<Expr>),
    Len(Name),
    Deref(Name),
    Field(Name, usize),
    Unary(&'static str, Box<Expr>),
    Binary(Box<Expr>, &'static str, Box<Expr>),
    Method(Box<Expr>, &'static str, Vec<Expr>),
    Cast(Box<Expr>, Type),
    FromParts(Type, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// Each arm lists inclusive ranges; the last lists none, and is `_`.
    Match(Box<Expr>, Vec<(Vec<(i128, i128)>, Expr)>),
    Block(Vec<Statement>, Box<Expr>),
    Call(usize, Vec<Expr>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, usize),
}

impl Expr {
    /// A literal that takes its type from where it stands.
    pub(crate) fn whole(kind: Kind, n: i128) -> Expr {
        let magnitude = Expr::Constant(n.abs().to_string(), Value::integer(kind, n.abs()));
        if n < 0 {
            magnitude.unary("-")
        } else {
            magnitude
        }
    }

    pub(crate) fn size(n: usize) -> Expr {
        Expr::whole(Kind::Usize, n as i128)
    }

    pub(crate) fn unary(self, operator: &'static str) -> Expr {
        Expr::Unary(operator, self.into())
    }

    pub(crate) fn binary(self, operator: &'static str, right: Expr) -> Expr {
        Expr::Binary(self.into(), operator, right.into())
    }

    pub(crate) fn method(self, name: &'static str, arguments: Vec<Expr>) -> Expr {
        Expr::Method(self.into(), name, arguments)
    }

    pub(crate) fn cast(self, to: Type) -> Expr {
        Expr::Cast(self.into(), to)
    }

    /// `self op= value`, or `self = value` for an empty operator, or `self = self.min(value)`.
    pub(crate) fn assign(self, operator: &'static str, value: Expr) -> Statement {
        match operator {
            "min" | "max" => {
                Statement::Assign(self.clone(), "", self.method(operator, vec![value]))
            }
            _ => Statement::Assign(self, operator, value),
        }
    }
}

impl Name {
    pub(crate) fn read(self) -> Expr {
        Expr::Variable(self)
    }

    pub(crate) fn at(self, index: Expr) -> Expr {
        Expr::Element(self, index.into())
    }

    pub(crate) fn bind(self, mutable: bool, ty: Option<Type>, value: Expr) -> Statement {
        Statement::Let {
            names: vec![self],
            mutable,
            ty,
            value,
        }
    }

    /// `for self in from..to { body }`.
    pub(crate) fn over(self, role: Role, from: Expr, to: Expr, body: Vec<Statement>) -> Statement {
        let range = Range {
            from,
            to,
            inclusive: false,
            adapters: Vec::new(),
        };
        Statement::For(self, role, range, body)
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// Several names take a tuple apart.
    Let {
        names: Vec<Name>,
        mutable: bool,
        ty: Option<Type>,
        value: Expr,
    },
    Assign(Expr, &'static str, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Name, Role, Range, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Break,
    Continue,
    Return(Expr),
    Assert(Expr),
}

/// Which iterations of a loop may run at once, so that any of them may be the one to report a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Serial,
    Parallel,
    Ragged,
}

#[derive(Clone, Debug)]
pub struct Range {
    pub from: Expr,
    pub to: Expr,
    pub inclusive: bool,
    pub adapters: Vec<Adapter>,
}

#[derive(Clone, Debug)]
pub enum Adapter {
    Rev,
    StepBy(Expr),
}

/// A size that each set of inputs chooses anew.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Rows,
    /// The last offset.
    Entries,
    /// Never zero, so that any number can be reduced to an index.
    Dense,
    Width,
    /// At least `Width`.
    RowPitch,
    /// At least `Rows`.
    ColumnPitch,
    Fixed(usize),
}

/// The product of two extents, and some more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length(pub Extent, pub Extent, pub usize);

impl Extent {
    pub(crate) const fn plus(self, extra: usize) -> Length {
        Length(self, Extent::Fixed(1), extra)
    }
}

/// How a parameter reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    ByValue,
    DeviceScalar,
    Slice(Length),
    /// As `Offsets`, with one for each row and one more.
    Offsets,
}

/// What a parameter holds at the launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    Any,
    /// Small whole numbers, whose sums are exact in any order.
    Whole,
    /// Positive and near one.
    Tame,
    Size(Extent),
    Below(Extent),
    Permutation,
    Offsets,
}

/// How a parameter's final contents are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Exact,
    /// Any of the values scattered to an element may stay.
    Scattered,
    Close,
}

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

    pub(crate) fn holds_positions(&self) -> bool {
        self.ty.spelling == Spelling::Position
    }
}

/// A kernel's or a helper's signature and body.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    pub results: Vec<(Type, Expr)>,
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub seed: u64,
    pub(crate) main: Function,
    pub(crate) helpers: Vec<Function>,
    pub(crate) constants: Vec<(Type, Expr)>,
    /// After a fault a running total is unspecified, and with it the faults of later iterations.
    pub(crate) has_running_total: bool,
}

impl Kernel {
    pub fn parameters(&self) -> &[Parameter] {
        &self.main.parameters
    }

    /// The index base of all its launches, so that a GPU compiles one variant.
    pub fn base(&self) -> i128 {
        (self.seed / 2 % 2).into()
    }

    /// The name of the variant that is launched.
    pub fn variant(&self) -> String {
        let of = |test: fn(Spelling) -> bool| {
            let found = self.parameters().iter().find(|p| test(p.ty.spelling));
            found.map_or(String::new(), |p| format!("_{:?}", p.ty.kind))
        };
        let mut name = format!("k{}", self.seed);
        name += &of(|spelling| matches!(spelling, Spelling::Generic(_)));
        name += &of(|spelling| spelling == Spelling::Position);
        if self.has_base() {
            name += &format!("_base{}", self.base());
        }
        name.to_lowercase()
    }

    /// Whether the launcher takes an index base.
    pub fn has_base(&self) -> bool {
        self.parameters().iter().any(Parameter::holds_positions)
    }
}
