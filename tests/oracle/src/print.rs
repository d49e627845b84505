//! Writes a kernel as Rust, with no more brackets than Rust needs: C would need others.

use crate::syntax::*;
use std::fmt::{self, Display, Formatter};

impl Kernel {
    /// The constants, the helpers and the kernel, which is named `k` and its seed.
    pub fn source(&self) -> String {
        let mut text = String::new();
        for (n, (ty, value)) in self.constants.iter().enumerate() {
            text += &format!("const C{n}: {ty} = {value};\n");
        }
        for (n, helper) in self.helpers.iter().enumerate() {
            text += &format!("#[sparse_fn]\nfn helper{n}{helper}\n");
        }
        text + &format!("#[sparse_kernel]\npub fn k{}{}\n", self.seed, self.main)
    }
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// One item as it is, several as a tuple.
fn grouped<T: Display>(items: impl ExactSizeIterator<Item = T>) -> String {
    if items.len() == 1 {
        joined(items, "")
    } else {
        format!("({})", joined(items, ", "))
    }
}

fn block(statements: &[Statement], tail: Option<&Expr>) -> String {
    let lines = statements
        .iter()
        .map(Statement::to_string)
        .chain(tail.map(Expr::to_string));
    format!(
        "{{\n    {}\n}}",
        joined(lines, "\n").replace('\n', "\n    ")
    )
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
            _ => write!(f, "{attribute}{name}: {reference}[{ty}]"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let element = self.parameters.iter().find_map(|p| match p.ty.spelling {
            Spelling::Generic(bound) => Some(format!("T: {bound}")),
            _ => None,
        });
        let index = self.parameters.iter().any(Parameter::holds_positions);
        let generics = joined(
            element
                .as_deref()
                .into_iter()
                .chain(index.then_some("I: SparseIndex")),
            ", ",
        );
        if !generics.is_empty() {
            write!(f, "<{generics}>")?;
        }
        write!(f, "({}) ", joined(&self.parameters, ", "))?;
        if !self.results.is_empty() {
            write!(f, "-> {} ", grouped(self.results.iter().map(|(ty, _)| ty)))?;
        }
        f.write_str(&block(&self.body, self.result().as_ref()))
    }
}

impl Function {
    pub(crate) fn result(&self) -> Option<Expr> {
        let mut values: Vec<Expr> = self
            .results
            .iter()
            .map(|(_, value)| value.clone())
            .collect();
        if values.len() > 1 {
            Some(Expr::Tuple(values))
        } else {
            values.pop()
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Statement::Let {
                names,
                mutable,
                ty,
                value,
            } => {
                let mutable = if *mutable { "mut " } else { "" };
                let pattern = grouped(names.iter().map(|name| format!("{mutable}{name}")));
                let annotation = ty.map_or(String::new(), |ty| format!(": {ty}"));
                write!(f, "let {pattern}{annotation} = {value};")
            }
            Statement::Assign(place, operator, value) => write!(f, "{place} {operator}= {value};"),
            Statement::If(condition, then, otherwise) => {
                write!(f, "if {} {}", condition.operand(0), block(then, None))?;
                match &otherwise[..] {
                    [] => Ok(()),
                    [chained @ Statement::If(..)] => write!(f, " else {chained}"),
                    _ => write!(f, " else {}", block(otherwise, None)),
                }
            }
            Statement::For(name, _, range, body) => {
                write!(f, "for {name} in {range} {}", block(body, None))
            }
            Statement::While(condition, body) => {
                write!(f, "while {} {}", condition.operand(0), block(body, None))
            }
            Statement::Break => f.write_str("break;"),
            Statement::Continue => f.write_str("continue;"),
            Statement::Return(value) => write!(f, "return {value};"),
            Statement::Assert(condition) => write!(f, "assert!({condition});"),
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let dots = if self.inclusive { "..=" } else { ".." };
        let bounds = format!("{}{dots}{}", self.from.operand(0), self.to.operand(0));
        if self.adapters.is_empty() {
            return f.write_str(&bounds);
        }
        write!(f, "({bounds})")?;
        self.adapters.iter().try_for_each(|adapter| match adapter {
            Adapter::Rev => f.write_str(".rev()"),
            Adapter::StepBy(step) => write!(f, ".step_by({step})"),
        })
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
            Expr::Constant(text, _) => f.write_str(text),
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
            Expr::Block(statements, tail) => f.write_str(&block(statements, Some(tail))),
            Expr::Call(helper, arguments) => {
                write!(f, "helper{helper}({})", joined(arguments, ", "))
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
