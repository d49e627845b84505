//! Expressions, and their text with no more brackets than Rust needs: C would need others.

use crate::names::Name;
use crate::text::{Statement, joined};
use crate::ty::Type;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug)]
pub enum Expr {
    /// A literal or a named constant.
    Constant(String),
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
    Call(String, Vec<Expr>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, usize),
}

impl Expr {
    /// A literal that takes its type from where it stands.
    pub(crate) fn whole(n: i128) -> Expr {
        let magnitude = Expr::Constant(n.abs().to_string());
        if n < 0 {
            magnitude.unary("-")
        } else {
            magnitude
        }
    }

    pub(crate) fn size(n: usize) -> Expr {
        Expr::whole(n as i128)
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

    /// An associated constant, such as `T::ZERO`.
    pub(crate) fn named(ty: Type, name: &str) -> Expr {
        Expr::Constant(format!("{ty}::{name}"))
    }

    pub(crate) fn select(self, then: Expr, otherwise: Expr) -> Expr {
        Expr::If(Box::new([self, then, otherwise]))
    }

    /// `self op other`, where the operator may also be a method such as `min`.
    pub(crate) fn apply(self, operator: &'static str, other: Expr) -> Expr {
        if operator.starts_with(char::is_alphabetic) {
            self.method(operator, vec![other])
        } else {
            self.binary(operator, other)
        }
    }

    /// The text of a condition or a bound.
    pub(crate) fn head(&self) -> String {
        self.operand(0)
    }
}

impl Name {
    pub(crate) fn read(self) -> Expr {
        Expr::Variable(self)
    }

    pub(crate) fn at(self, index: Expr) -> Expr {
        Expr::Element(self, index.into())
    }
}

const COMPARISON: u8 = 3;
const CAST: u8 = 10;
const PREFIX: u8 = 11;

impl Expr {
    /// How tightly it binds. What has braces is always bracketed as an operand.
    fn precedence(&self) -> u8 {
        match self {
            Expr::If(_) | Expr::Match(..) | Expr::Block(..) => 0,
            Expr::Binary(_, operator, _) => match *operator {
                "||" => 1,
                "&&" => 2,
                "|" => 4,
                "^" => 5,
                "&" => 6,
                "<<" | ">>" => 7,
                "+" | "-" => 8,
                "*" | "/" | "%" => 9,
                _ => COMPARISON,
            },
            Expr::Cast(..) => CAST,
            Expr::Unary(..) | Expr::Deref(_) => PREFIX,
            _ => PREFIX + 1,
        }
    }

    /// In brackets unless it binds more tightly than `level`.
    fn operand(&self, level: u8) -> String {
        if self.precedence() > level {
            self.to_string()
        } else {
            format!("({self})")
        }
    }

    /// Rust reads a `<` after a type as the start of its arguments.
    fn ends_in_type(&self) -> bool {
        matches!(self, Expr::Cast(..))
            || matches!(self, Expr::Binary(_, _, right) if right.ends_in_type())
    }

    fn braced(&self) -> String {
        match self {
            Expr::Block(..) => self.to_string(),
            _ => format!("{{ {self} }}"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Constant(text) => f.write_str(text),
            Expr::Variable(name) => write!(f, "{name}"),
            Expr::Element(array, index) => write!(f, "{array}[{index}]"),
            Expr::Len(array) => write!(f, "{array}.len()"),
            Expr::Deref(name) => write!(f, "*{name}"),
            Expr::Field(name, n) => write!(f, "{name}.{n}"),
            Expr::Unary(operator, operand) => write!(f, "{operator}{}", operand.operand(CAST)),
            Expr::Binary(left, operator, right) => {
                let level = self.precedence();
                let left_level = match level {
                    _ if operator.starts_with('<') && left.ends_in_type() => CAST,
                    COMPARISON => level,
                    _ => level - 1,
                };
                write!(
                    f,
                    "{} {operator} {}",
                    left.operand(left_level),
                    right.operand(level)
                )
            }
            Expr::Method(receiver, name, arguments) => {
                write!(
                    f,
                    "{}.{name}({})",
                    receiver.operand(PREFIX),
                    joined(arguments, ", ")
                )
            }
            Expr::Cast(operand, ty) => write!(f, "{} as {ty}", operand.operand(CAST - 1)),
            Expr::FromParts(ty, parts) => write!(f, "{ty}::from_parts({})", joined(&**parts, ", ")),
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                write!(
                    f,
                    "if {} {} else {}",
                    condition.operand(0),
                    then.braced(),
                    otherwise.braced()
                )
            }
            Expr::Match(subject, arms) => {
                let arms = arms
                    .iter()
                    .map(|(ranges, value)| format!("{} => {value}", pattern(ranges)));
                write!(
                    f,
                    "match {} {{ {} }}",
                    subject.operand(0),
                    joined(arms, ", ")
                )
            }
            Expr::Block(statements, tail) => write!(f, "{{\n{}\n{tail}\n}}", statements.join("\n")),
            Expr::Call(helper, arguments) => {
                write!(f, "{helper}({})", joined(arguments, ", "))
            }
            Expr::Tuple(items) => write!(f, "({})", joined(items, ", ")),
            Expr::Array(items) => write!(f, "[{}]", joined(items, ", ")),
            Expr::Repeat(item, n) => write!(f, "[{item}; {n}]"),
        }
    }
}

fn pattern(ranges: &[(i128, i128)]) -> String {
    let range = |&(low, high): &(i128, i128)| {
        if low == high {
            low.to_string()
        } else {
            format!("{low}..={high}")
        }
    };
    if ranges.is_empty() {
        "_".to_string()
    } else {
        joined(ranges.iter().map(range), " | ")
    }
}
