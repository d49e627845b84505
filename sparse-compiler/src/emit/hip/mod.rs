//! Prints HIP C. A kernel becomes structs whose methods hold the user's statements, and entries that hand those structs to
//! a skeleton. The text is the same for all variants: `sparse-core` puts the types and the base before it.

mod expr;
mod names;
mod rows;
mod stage;
mod stmt;
mod wavefront;

pub use names::Names;
pub use stage::entries;

use crate::schedule::Plan;
use crate::serial::{ArrayId, Effects, ExprKind, Function, OperatorId, Param, Storage, VarId};

struct Printer<'a> {
    function: &'a Function,
    plan: &'a Plan,
    names: Names,
    text: String,
    depth: usize,
    /// The variables that are members of the current struct, so that their `let` declares nothing.
    members: Vec<VarId>,
    /// What `continue` is at this point.
    skip: &'static str,
}

pub fn kernel(function: &Function, plan: &Plan) -> String {
    let operators = function.operators_of(&plan.code());
    let mut printer = Printer {
        function,
        plan,
        names: Names::new(function)
            .with_variables(function, &variables(function, plan, &operators)),
        text: "\n".to_owned(),
        depth: 0,
        members: Vec::new(),
        skip: "continue;",
    };
    printer.arguments();
    printer.line("");
    printer.braced("struct State", ";", |printer| {
        printer.declare_members(&plan.state)
    });
    for operator in operators {
        printer.operator(operator);
    }
    for (number, stage) in (1..).zip(&plan.stages) {
        printer.stage(number, stage);
    }
    printer.text
}

/// Those that the text names.
fn variables(function: &Function, plan: &Plan, operators: &[OperatorId]) -> Vec<VarId> {
    let mut code = plan.code();
    for &operator in operators {
        code.extend(function.operators[operator].code());
    }
    let effects = Effects::of(&code);
    let mut vars = &effects.declared | &effects.used;
    vars.extend(function.params.iter().filter_map(|param| match param {
        Param::Value(var) => Some(*var),
        Param::Array(_) => None,
    }));
    vars.into_iter().collect()
}

impl Printer<'_> {
    fn arguments(&mut self) {
        let temporaries = self
            .plan
            .temporaries
            .iter()
            .map(|&array| Param::Array(array));
        let params: Vec<Param> = self
            .function
            .params
            .iter()
            .copied()
            .chain(temporaries)
            .collect();
        self.braced("struct Arguments", ";", |printer| {
            for param in params {
                let member = match param {
                    Param::Value(var) => format!("alignas(8) {};", printer.declaration(var)),
                    Param::Array(array) => format!(
                        "sk::In<{}> {};",
                        printer.stored_type(array),
                        printer.names.arrays[array]
                    ),
                };
                printer.line(&member);
            }
            if Effects::of(&printer.plan.code()).prints {
                printer.line("u64 ORIGIN;  // Tells the host which kernel has printed.");
            }
        });
    }

    fn operator(&mut self, number: OperatorId) {
        let operator = &self.function.operators[number];
        let name = self.names.operators[number].clone();
        let head = format!(
            "static DEVICE {} apply(sk::Lane& lane, {}, {})",
            self.ty(&operator.result.ty),
            self.declaration(operator.earlier),
            self.declaration(operator.later)
        );
        self.line("");
        self.braced(
            &format!("struct {name} : sk::Operator<{name}>"),
            ";",
            |printer| {
                printer.braced(&head, "", |printer| {
                    printer.block(&operator.body);
                    let result = match &operator.result.kind {
                        ExprKind::Select(parts) if operator.is_lopsided => {
                            format!("sk::seldom({})", printer.list(&parts[..]))
                        }
                        _ => printer.expr(&operator.result),
                    };
                    printer.line(&format!("return {result};"));
                });
            },
        );
    }

    fn line(&mut self, line: &str) {
        let indent = if line.is_empty() { 0 } else { self.depth };
        self.text
            .extend(["    ".repeat(indent).as_str(), line, "\n"]);
    }

    /// An empty line, unless a block has just been opened.
    fn gap(&mut self) {
        if !self.text.ends_with("{\n") {
            self.line("");
        }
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

    fn stored_type(&self, array: ArrayId) -> String {
        let array = &self.function.arrays[array];
        let element = self.ty(&array.element);
        if array.storage == Storage::Positions {
            format!("sk::Position<{element}, BASE>")
        } else {
            element
        }
    }
}
