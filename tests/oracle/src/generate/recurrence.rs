//! Variables that a loop carries by an associative operator. Read after the loop, they are a reduction, and read in it, a
//! scan.

use super::{Generator, fold};
use crate::parts::*;

pub struct Recurrence {
    /// They read only parameters, so they can stand anywhere before the loop.
    pub declarations: Vec<Statement>,
    pub step: Vec<Statement>,
    /// The numbers that are carried.
    pub state: Vec<(Type, Expr)>,
}

impl Generator {
    /// The step of a new recurrence over the whole parallel loop.
    pub(super) fn reduction(&mut self) -> Vec<Statement> {
        let recurrence = self.recurrence();
        self.current.declarations.extend(recurrence.declarations);
        self.current.results.extend(recurrence.state);
        recurrence.step
    }

    pub(super) fn recurrence(&mut self) -> Recurrence {
        let mut recurrence = Recurrence {
            declarations: Vec::new(),
            step: Vec::new(),
            state: Vec::new(),
        };
        let write = match self.random.u8(..16) {
            0..6 => Self::folded,
            6 => Self::flag,
            7 | 8 => Self::last_value,
            9..12 => Self::best_so_far,
            12 => Self::local_array,
            _ => Self::own_operator,
        };
        self.purely(|this| write(this, &mut recurrence));
        if self.one_in(5) {
            recurrence.step = vec![when(&self.guard(), &recurrence.step)];
        }
        recurrence
    }

    /// Adds a variable to what is carried.
    fn carry(&mut self, recurrence: &mut Recurrence, ty: Type, fill: Fill) -> Name {
        let name = self.unique_name();
        let start = match self.random.u8(..3) {
            0 if ty.is_integer() => Expr::size(0),
            0 if ty.is_element() => Expr::named(ty, "ZERO"),
            _ => self.input(ty, Passing::ByValue, fill).read(),
        };
        recurrence
            .declarations
            .push(name.bind(true, Some(ty), start));
        recurrence.state.push((ty, name.read()));
        name
    }

    pub(super) fn foldable_type(&mut self) -> Type {
        self.type_where(|ty| ty.is_integer() || ty.is_scalar() || ty == Type::BOOL)
    }

    fn folded(&mut self, recurrence: &mut Recurrence) {
        let ty = self.foldable_type();
        let operator = self.fold_operator(ty);
        let name = self.carry(recurrence, ty, fold::start(operator));
        let first = self.fold(name.read(), ty, operator);
        recurrence.step.push(match self.random.u8(..10) {
            0 => {
                let second = self.fold(name.read(), ty, operator);
                branch(&self.guard(), &[first], &[second])
            }
            1 => format!("{first}\n{}", self.fold(name.read(), ty, operator)),
            2 => {
                let changed = name.read().apply(operator, self.term(ty, operator));
                name.read()
                    .assign("", self.guard().select(changed, name.read()))
            }
            _ => first,
        });
    }

    fn flag(&mut self, recurrence: &mut Recurrence) {
        let name = self.unique_name();
        let raised = self.random.bool();
        let declaration = format!("let mut {name} = {};", !raised);
        recurrence.declarations.push(declaration);
        recurrence.state.push((Type::BOOL, name.read()));
        let step = when(&self.guard(), &[format!("{name} = {raised};")]);
        recurrence.step.push(step);
    }

    fn last_value(&mut self, recurrence: &mut Recurrence) {
        let mut assignments = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2]) {
            let (name, value) = self.companion(recurrence);
            assignments.push(name.read().assign("", value));
        }
        recurrence.step = if self.one_in(5) {
            assignments
        } else {
            vec![when(&self.guard(), &assignments)]
        };
    }

    /// A carried variable, and a value that tells which iteration assigned it.
    fn companion(&mut self, recurrence: &mut Recurrence) -> (Name, Expr) {
        if self.random.bool() {
            let name = self.carry(recurrence, Type::USIZE, Fill::Any);
            return (name, self.innermost().1.read());
        }
        let ty = self.type_where(Type::is_element);
        (self.carry(recurrence, ty, Fill::Any), self.load(ty, 0))
    }

    /// An argmax or argmin, which keeps the first or the last of a tie.
    fn best_so_far(&mut self, recurrence: &mut Recurrence) {
        let ty = self.type_where(|ty| ty.is_element() && (ty.is_integer() || ty.is_real()));
        let fill = self.pick(&[Fill::Any, Fill::Whole]);
        let best = self.carry(recurrence, ty, fill);
        let mut value = self.element(ty, fill);
        if self.random.bool() {
            let name = self.unique_name();
            let bound = if self.random.bool() {
                value
            } else {
                self.expression(ty, 1, false)
            };
            recurrence.step.push(name.bind(false, None, bound));
            value = name.read();
        }
        let comparison = self.pick(&["<", "<=", ">", ">="]);
        let mut condition = self.either_order(value.clone(), comparison, best.read());
        if self.one_in(4) {
            let guard = self.guard();
            condition = self.either_order(guard, "&&", condition);
        }
        let mut updates = vec![(best, value)];
        for _ in 0..self.pick(&[0, 1, 1, 1, 2]) {
            updates.push(self.companion(recurrence));
        }
        self.random.shuffle(&mut updates);
        let assignments = match &updates[..] {
            [(a, x), (b, y)] if self.one_in(4) => vec![format!("({a}, {b}) = ({x}, {y});")],
            _ => updates
                .iter()
                .map(|(name, value)| format!("{name} = {value};"))
                .collect(),
        };
        recurrence.step.push(when(&condition, &assignments));
    }

    fn local_array(&mut self, recurrence: &mut Recurrence) {
        let ty = self.foldable_type();
        let operator = self.fold_operator(ty);
        let name = self.unique_name();
        let len = self.random.usize(2..4);
        let start = self.input(ty, Passing::ByValue, fold::start(operator));
        let declaration = format!("let mut {name} = [{start}; {len}];");
        recurrence.declarations.push(declaration);
        let element = |n| name.at(Expr::size(n));
        recurrence.state.extend((0..len).map(|n| (ty, element(n))));
        recurrence.step = match self.random.u8(..3) {
            0 => (0..len)
                .map(|n| self.fold(element(n), ty, operator))
                .collect(),
            1 => {
                let bin = self.innermost().1.read().binary("%", Expr::size(len));
                vec![self.fold(name.at(bin), ty, operator)]
            }
            _ => {
                let axis = self.unique_name();
                self.declare(axis, Type::USIZE, false);
                let step = self.fold(name.at(axis.read()), ty, operator);
                vec![axis.over(Expr::size(0), Expr::size(len), &[step])]
            }
        };
    }

    /// A `#[sparse_fn(associative)]` that does not commute.
    fn own_operator(&mut self, recurrence: &mut Recurrence) {
        let ty = self.integer_element();
        let operator = format!("operator{}", self.kernel.operators.len());
        let name = self.unique_name();
        let start = self.input(ty, Passing::ByValue, Fill::Whole);
        let any = self.element(ty, Fill::Any);
        // The state is one number, or a pair of which this gives the first member's type and its next operand.
        let (body, first) = match self.random.u8(..5) {
            0 => ("if a != 0 { a } else { b }", None),
            1 => ("if b == 0 {\nreturn a;\n}\nb", None),
            // A sum that starts anew at each flag.
            2 => {
                let body = "(a.0 || b.0, if b.0 { b.1 } else { a.1 + b.1 })";
                (body, Some((Type::BOOL, self.guard())))
            }
            // The composition of maps `x * factor + term`, in which every element and its place count.
            _ => {
                let body = "(a.0 * b.0, a.1 * b.0 + b.1)";
                (body, Some((ty, self.term(ty, "*"))))
            }
        };
        let (state_ty, start, value) = match first {
            Some((first_ty, first)) => {
                let fields = [(first_ty, Expr::Field(name, 0)), (ty, Expr::Field(name, 1))];
                recurrence.state.extend(fields);
                let one = if first_ty == Type::BOOL { "false" } else { "1" };
                let value = Expr::Tuple(vec![first, any]);
                (
                    format!("({first_ty}, {ty})"),
                    format!("({one}, {start})"),
                    value,
                )
            }
            None => {
                recurrence.state.push((ty, name.read()));
                let value = self.guard().select(any, Expr::size(0));
                (ty.to_string(), start.to_string(), value)
            }
        };
        let signature = format!("fn {operator}(a: {state_ty}, b: {state_ty}) -> {state_ty}");
        let definition = format!("#[sparse_fn(associative)]\n{signature} {{\n{body}\n}}");
        self.kernel.operators.push(definition);
        let declaration = format!("let mut {name}: {state_ty} = {start};");
        recurrence.declarations.push(declaration);
        recurrence.step.push(if self.one_in(5) {
            format!("{name} = {operator}({value}, {name});")
        } else {
            format!("{name} = {operator}({name}, {value});")
        });
    }
}
