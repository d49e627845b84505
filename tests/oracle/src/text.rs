//! Statements, which the generator handles as text.

use crate::expr::Expr;
use crate::names::Name;
use crate::ty::Type;
use std::fmt::Display;

/// One or more lines, not yet indented.
pub type Statement = String;

impl Expr {
    /// `self op= value`, or `self = value` for an empty operator, or `self = self.min(value)`.
    pub(crate) fn assign(self, operator: &'static str, value: Expr) -> Statement {
        if operator.starts_with(char::is_alphabetic) {
            format!("{self} = {};", self.clone().apply(operator, value))
        } else {
            format!("{self} {operator}= {value};")
        }
    }
}

impl Name {
    pub(crate) fn bind(self, mutable: bool, ty: Option<Type>, value: Expr) -> Statement {
        let mutable = if mutable { "mut " } else { "" };
        let annotation = ty.map_or(String::new(), |ty| format!(": {ty}"));
        format!("let {mutable}{self}{annotation} = {value};")
    }

    /// `for self in from..to { body }`.
    pub(crate) fn over(self, from: Expr, to: Expr, body: &[Statement]) -> Statement {
        format!(
            "for {self} in {}..{} {}",
            from.head(),
            to.head(),
            braced(body)
        )
    }
}

pub fn braced(statements: &[Statement]) -> String {
    format!("{{\n{}\n}}", statements.join("\n"))
}

pub fn when(condition: &Expr, then: &[Statement]) -> Statement {
    format!("if {} {}", condition.head(), braced(then))
}

pub fn branch(condition: &Expr, then: &[Statement], otherwise: &[Statement]) -> Statement {
    if otherwise.is_empty() {
        return when(condition, then);
    }
    format!("{} else {}", when(condition, then), braced(otherwise))
}

/// A range with calls such as `.rev()`, if there are any.
pub fn adapted(range: &str, adapters: &str) -> String {
    if adapters.is_empty() {
        range.to_owned()
    } else {
        format!("({range}){adapters}")
    }
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// Indents each line by the braces that are open, and drops the empty ones.
pub fn indented(text: &str) -> String {
    let mut result = String::new();
    let mut depth = 0;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let margin = "    ".repeat(depth - usize::from(line.starts_with('}')));
        result += &format!("{margin}{line}\n");
        depth += line.matches('{').count();
        depth -= line.matches('}').count();
    }
    result
}
