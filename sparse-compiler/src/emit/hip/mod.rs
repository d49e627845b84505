//! Prints HIP C. A kernel becomes structs whose methods hold the user's statements, and entries that hand those structs to
//! a schedule. The text is the same for all variants: `sparse-core` puts the types and the base before it.

mod expr;
mod names;
mod rows;
mod stage;
mod stmt;

pub use names::{Names, undefines};

use crate::plan::Plan;
use crate::serial::{Function, Param, Storage, VarId};
pub use stage::entries;

struct Printer<'a> {
    function: &'a Function,
    names: Names,
    text: String,
    depth: usize,
    /// The variables that are members of the current struct, so that their `let` declares nothing.
    members: Vec<VarId>,
    /// What `continue` is at this point.
    skip: &'static str,
}

pub fn kernel(function: &Function, plan: &Plan) -> String {
    let mut printer = Printer::new(function);
    printer.braced("struct Arguments", ";", |printer| {
        for param in &function.params {
            let member = match *param {
                Param::Value(var) => format!("alignas(8) {};", printer.declaration(var)),
                Param::Array(array) => format!(
                    "sk::In<{}> {};",
                    printer.stored_type(array),
                    printer.names.arrays[array]
                ),
            };
            printer.line(&member);
        }
    });
    printer.line("");
    printer.braced("struct State", ";", |printer| {
        printer.declare_members(&plan.state)
    });
    for (number, stage) in (1..).zip(&plan.stages) {
        printer.stage(number, stage, &plan.state);
    }
    printer.text
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function) -> Self {
        let names = Names::new(function);
        let text = format!("\n{}", undefines(names.vars.iter().chain(&names.arrays)));
        Self {
            function,
            names,
            text,
            depth: 0,
            members: Vec::new(),
            skip: "continue;",
        }
    }

    fn line(&mut self, line: &str) {
        let indent = if line.is_empty() { 0 } else { self.depth };
        self.text
            .extend(["    ".repeat(indent).as_str(), line, "\n"]);
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    fn braced(&mut self, head: &str, tail: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&format!("{head} {{"));
        let empty = self.text.len();
        self.indented(inside);
        if self.text.len() == empty {
            self.text.pop();
            self.text.extend(["}", tail, "\n"]);
        } else {
            self.line(&format!("}}{tail}"));
        }
    }

    fn declaration(&self, var: VarId) -> String {
        format!(
            "{} {}",
            self.ty(&self.function.vars[var].ty),
            self.names.vars[var]
        )
    }

    fn declare_members(&mut self, vars: &[VarId]) {
        for &var in vars {
            self.line(&format!("{};", self.declaration(var)));
        }
    }

    fn stored_type(&self, array: usize) -> String {
        let array = &self.function.arrays[array];
        let element = self.ty(&array.element);
        if array.storage == Storage::Positions {
            format!("sk::Position<{element}, BASE>")
        } else {
            element
        }
    }
}
