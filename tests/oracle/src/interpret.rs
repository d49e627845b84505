//! Runs a kernel serially, which is what defines its meaning.

use crate::arithmetic::{binary, cast, method, unary};
use crate::inputs::{Flaw, Inputs};
use crate::names::Name;
use crate::syntax::*;
use crate::value::Value;
use std::collections::HashMap;

/// What a launch must give.
#[derive(Debug)]
pub struct Outcome {
    /// The final contents of each parameter.
    pub memory: Vec<Vec<Value>>,
    /// By parameter and index, every value that was scattered there.
    pub scattered: HashMap<(usize, usize), Vec<Value>>,
    pub returned: Vec<Value>,
    /// If there are any, one of them must be reported, and the rest is unspecified.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    OutOfRange {
        array: Name,
        index: i128,
        len: usize,
    },
    /// Loaded below the base, or too large to store.
    Position {
        array: Name,
    },
    Division,
    Assertion,
    /// The contract leaves open which fault is reported.
    Any,
}

pub fn interpret(kernel: &Kernel, inputs: &Inputs) -> Outcome {
    run(kernel, inputs, false)
}

/// With `backwards`, parallel loops take their iterations last to first.
pub(crate) fn run(kernel: &Kernel, inputs: &Inputs, backwards: bool) -> Outcome {
    let bind = |(n, parameter): (usize, &Parameter)| match parameter.passing {
        Passing::ByValue => (parameter.name, inputs.values[n][0].clone()),
        _ => (parameter.name, Value::Memory(n)),
    };
    let mut machine = Machine {
        kernel,
        base: inputs.base,
        backwards,
        variables: kernel.parameters().iter().enumerate().map(bind).collect(),
        outcome: Outcome {
            memory: inputs.values.clone(),
            scattered: HashMap::new(),
            returned: Vec::new(),
            faults: Vec::new(),
        },
    };
    let result = machine.function(&kernel.main);
    let mut outcome = machine.outcome;
    match result {
        Ok(Value::List(values)) => outcome.returned = values,
        Ok(value) => outcome.returned = vec![value],
        // The launcher may report what lengths alone make certain, ahead of an earlier fault.
        Err(_)
            if kernel.has_running_total
                || inputs.flaw.is_some_and(|flaw| flaw != Flaw::BadPosition) =>
        {
            outcome.faults = vec![Fault::Any]
        }
        Err(_) => {}
    }
    outcome
}

enum Exit {
    Break,
    Continue,
    Return(Value),
    Fault,
}

struct Machine<'a> {
    kernel: &'a Kernel,
    base: i128,
    backwards: bool,
    variables: Vec<(Name, Value)>,
    outcome: Outcome,
}

impl Machine<'_> {
    fn fault(&mut self, fault: Fault) -> Exit {
        self.outcome.faults.push(fault);
        Exit::Fault
    }

    fn variable(&mut self, name: Name) -> &mut Value {
        let found = self.variables.iter_mut().rfind(|(other, _)| *other == name);
        &mut found.expect("names are bound before use").1
    }

    /// Runs `work` and forgets the names that it bound.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.variables.len();
        let result = work(self);
        self.variables.truncate(depth);
        result
    }

    fn function(&mut self, function: &Function) -> Result<Value, Exit> {
        let result = self.statements(&function.body).and_then(|()| {
            let mut values = self.each(function.results.iter().map(|(_, value)| value))?;
            Ok(if values.len() == 1 {
                values.remove(0)
            } else {
                Value::List(values)
            })
        });
        match result {
            Err(Exit::Return(value)) => Ok(value),
            other => other,
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<(), Exit> {
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))
    }

    fn block(&mut self, statements: &[Statement]) -> Result<(), Exit> {
        self.scoped(|this| this.statements(statements))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Exit> {
        match statement {
            Statement::Let { names, value, .. } => match self.evaluate(value)? {
                Value::List(values) if names.len() > 1 => {
                    self.variables.extend(names.iter().copied().zip(values))
                }
                value => self.variables.push((names[0], value)),
            },
            Statement::Assign(place, operator, value) => {
                let value = self.before(value, [place])?;
                self.assign(place, operator, value)?;
            }
            Statement::If(condition, then, otherwise) => {
                let taken = if self.evaluate(condition)?.is_true() {
                    then
                } else {
                    otherwise
                };
                self.block(taken)?;
            }
            Statement::For(name, role, range, body) => self.repeat(*name, *role, range, body)?,
            Statement::While(condition, body) => {
                while self.evaluate(condition)?.is_true() {
                    match self.block(body) {
                        Ok(()) | Err(Exit::Continue) => {}
                        Err(Exit::Break) => break,
                        Err(exit) => return Err(exit),
                    }
                }
            }
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return(value) => return Err(Exit::Return(self.evaluate(value)?)),
            Statement::Assert(condition) => {
                if !self.evaluate(condition)?.is_true() {
                    return Err(self.fault(Fault::Assertion));
                }
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        name: Name,
        role: Role,
        range: &Range,
        body: &[Statement],
    ) -> Result<(), Exit> {
        let Value::Integer(kind, from) = self.evaluate(&range.from)? else {
            panic!("ranges are of integers");
        };
        let to = self.evaluate(&range.to)?.whole() + i128::from(range.inclusive);
        if role == Role::Ragged && to < from {
            return Err(self.fault(Fault::Any));
        }
        let mut steps: Vec<i128> = (from..to).collect();
        for adapter in &range.adapters {
            match adapter {
                Adapter::Rev => steps.reverse(),
                Adapter::StepBy(step) => match self.evaluate(step)?.whole() {
                    0 => return Err(self.fault(Fault::Any)),
                    step => steps = steps.into_iter().step_by(step as usize).collect(),
                },
            }
        }
        if role == Role::Parallel && self.backwards {
            steps.reverse();
        }
        let mut result = Ok(());
        for step in steps {
            match self.scoped(|this| {
                this.variables.push((name, Value::Integer(kind, step)));
                this.statements(body)
            }) {
                Ok(()) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(Exit::Fault) if role != Role::Serial => result = Err(Exit::Fault),
                Err(exit) => return Err(exit),
            }
        }
        result
    }

    fn assign(&mut self, place: &Expr, operator: &str, mut value: Value) -> Result<(), Exit> {
        let (name, index) = match place {
            Expr::Variable(name) => (*name, None),
            Expr::Deref(name) => (*name, Some(0)),
            Expr::Element(name, index) => (*name, Some(self.evaluate(index)?.whole())),
            _ => panic!("{place} is no place"),
        };
        if !operator.is_empty() {
            let old = match index {
                Some(index) => self.load(name, index)?,
                None => self.variable(name).clone(),
            };
            value = binary(operator, &old, &value).ok_or_else(|| self.fault(Fault::Division))?;
        }
        match index {
            Some(index) => self.store(name, index, value)?,
            None => *self.variable(name) = value,
        }
        Ok(())
    }

    fn elements(&mut self, array: Name) -> &mut Vec<Value> {
        if let Value::Memory(n) = *self.variable(array) {
            return &mut self.outcome.memory[n];
        }
        match self.variable(array) {
            Value::List(values) => values,
            other => panic!("{other:?} has no elements"),
        }
    }

    fn element(&mut self, array: Name, index: i128) -> Result<&mut Value, Exit> {
        let len = self.elements(array).len();
        if index >= len as i128 {
            return Err(self.fault(Fault::OutOfRange { array, index, len }));
        }
        Ok(&mut self.elements(array)[index as usize])
    }

    fn load(&mut self, array: Name, index: i128) -> Result<Value, Exit> {
        let value = self.element(array, index)?.clone();
        let parameters = self.kernel.parameters();
        match *self.variable(array) {
            Value::Memory(n) if parameters[n].holds_positions() => {
                let position = usize::try_from(value.whole() - self.base);
                position
                    .map(Value::size)
                    .map_err(|_| self.fault(Fault::Position { array }))
            }
            _ => Ok(value),
        }
    }

    fn store(&mut self, array: Name, index: i128, mut value: Value) -> Result<(), Exit> {
        self.element(array, index)?;
        if let Value::Memory(n) = *self.variable(array) {
            let parameter = &self.kernel.parameters()[n];
            if parameter.holds_positions() {
                value = Value::Integer(parameter.ty.kind, value.whole() + self.base);
                if value.whole() > parameter.ty.kind.max() {
                    return Err(self.fault(Fault::Position { array }));
                }
            }
            if parameter.check == Check::Scattered {
                self.outcome
                    .scattered
                    .entry((n, index as usize))
                    .or_default()
                    .push(value.clone());
            }
        }
        *self.element(array, index)? = value;
        Ok(())
    }

    fn each<'e>(&mut self, items: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Value>, Exit> {
        let items: Vec<&Expr> = items.into_iter().collect();
        (0..items.len())
            .map(|n| self.before(items[n], items[n + 1..].iter().copied()))
            .collect()
    }

    /// Evaluates `first`. Where several operands fault, any may be reported, so those of the `later` ones count too.
    fn before<'e>(
        &mut self,
        first: &Expr,
        later: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Value, Exit> {
        let value = self.evaluate(first);
        if let Err(Exit::Fault) = value {
            later
                .into_iter()
                .for_each(|operand| _ = self.evaluate(operand));
        }
        value
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value, Exit> {
        Ok(match expr {
            Expr::Constant(_, value) => value.clone(),
            Expr::Variable(name) => self.variable(*name).clone(),
            Expr::Element(array, index) => {
                let index = self.evaluate(index)?.whole();
                self.load(*array, index)?
            }
            Expr::Len(array) => Value::size(self.elements(*array).len()),
            Expr::Deref(name) => self.load(*name, 0)?,
            Expr::Field(name, n) => self.load(*name, *n as i128)?,
            Expr::Unary(operator, operand) => unary(operator, self.evaluate(operand)?),
            Expr::Binary(left, operator @ ("&&" | "||"), right) => match self.evaluate(left)? {
                decided if decided.is_true() == (*operator == "||") => decided,
                _ => self.evaluate(right)?,
            },
            Expr::Binary(left, operator, right) => {
                let left = self.before(left, [&**right])?;
                binary(operator, &left, &self.evaluate(right)?)
                    .ok_or_else(|| self.fault(Fault::Division))?
            }
            Expr::Method(receiver, name, arguments) => method(
                name,
                self.before(receiver, arguments)?,
                &self.each(arguments)?,
            ),
            Expr::Cast(operand, ty) => cast(&self.evaluate(operand)?, ty.kind),
            Expr::FromParts(ty, parts) => {
                let parts = self.each(&**parts)?;
                Value::float(ty.kind, parts[0].parts().0, parts[1].parts().0)
            }
            Expr::If(parts) => {
                let taken = if self.evaluate(&parts[0])?.is_true() {
                    1
                } else {
                    2
                };
                self.evaluate(&parts[taken])?
            }
            Expr::Match(subject, arms) => {
                let n = self.evaluate(subject)?.whole();
                let fits = |ranges: &[(i128, i128)]| {
                    ranges.is_empty() || ranges.iter().any(|&(low, high)| low <= n && n <= high)
                };
                let (_, value) = arms
                    .iter()
                    .find(|(ranges, _)| fits(ranges))
                    .expect("the last arm fits all");
                self.evaluate(value)?
            }
            Expr::Block(statements, tail) => self.scoped(|this| {
                this.statements(statements)
                    .and_then(|()| this.evaluate(tail))
            })?,
            Expr::Call(helper, arguments) => {
                let (helper, arguments) = (&self.kernel.helpers[*helper], self.each(arguments)?);
                self.scoped(|this| {
                    this.variables
                        .extend(helper.parameters.iter().map(|p| p.name).zip(arguments));
                    this.function(helper)
                })?
            }
            Expr::Tuple(items) | Expr::Array(items) => Value::List(self.each(items)?),
            Expr::Repeat(item, n) => Value::List(vec![self.evaluate(item)?; *n]),
        })
    }
}
