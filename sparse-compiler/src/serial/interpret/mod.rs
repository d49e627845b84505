//! Runs a function of the serial IR, which lets a test hold a pass to its meaning with neither rustc nor a device.
//!
//! It knows integers, `bool`, `f32`, `f64`, tuples and local arrays. Positions count from zero.

mod expr;
mod numbers;
#[cfg(test)]
mod tests;

use super::{Access, Adapter, For, Function, Param, Prim, SiteId, Stmt, Storage, Ty};

/// How many rounds all the loops of a run may take together.
const ROUNDS: usize = 1 << 22;

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Int(i128),
    /// An `f32` is held as the `f64` of the same value.
    Float(f64),
    /// A tuple, a local array, or the elements of an array parameter.
    List(Vec<Value>),
}

/// What a function is run on.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// One for each type parameter.
    pub types: Vec<Prim>,
    /// One for each of [`Function::constants`].
    pub constants: Vec<Value>,
    /// One for each parameter. An array or a device scalar is a [`Value::List`].
    pub arguments: Vec<Value>,
}

/// What a run that ends well leaves.
#[derive(Debug, PartialEq)]
pub struct Outputs {
    /// One for each of [`Function::arrays`].
    pub arrays: Vec<Vec<Value>>,
    pub result: Value,
}

/// Why a run ended early.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Fault(SiteId),
    /// The function uses something that the interpreter does not know.
    Unsupported(String),
    /// The function read a variable, named here, that had no value.
    Unset(String),
    TooManyRounds,
}

pub fn function(function: &Function, inputs: &Inputs) -> Result<Outputs, Stop> {
    let mut machine = Machine {
        function,
        inputs,
        vars: vec![None; function.vars.len()],
        arrays: vec![Vec::new(); function.arrays.len()],
        rounds: 0,
    };
    assert_eq!(function.params.len(), inputs.arguments.len());
    for (param, argument) in function.params.iter().zip(&inputs.arguments) {
        match *param {
            Param::Value(var) => machine.vars[var] = Some(argument.clone()),
            Param::Array(array) => machine.arrays[array] = argument.members().to_vec(),
        }
    }
    let result = match machine.block(&function.body)? {
        Flow::Return(value) => value,
        _ => Value::UNIT,
    };
    let arrays = machine.arrays;
    Ok(Outputs { arrays, result })
}

/// Floats are equal if they have the same bits, or are both NaN.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            (Self::List(a), Self::List(b)) => a == b,
            _ => false,
        }
    }
}

impl Value {
    pub const UNIT: Self = Self::List(Vec::new());

    fn members(&self) -> &[Value] {
        match self {
            Self::List(members) => members,
            other => panic!("{other:?} should be a tuple or an array"),
        }
    }

    fn int(&self) -> i128 {
        match self {
            Self::Int(value) => *value,
            other => panic!("{other:?} should be an integer"),
        }
    }
}

/// `None` for a fault.
fn unless_faulted<T>(outcome: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match outcome {
        Err(Stop::Fault(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// Where control goes after a statement.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

struct Machine<'f> {
    function: &'f Function,
    inputs: &'f Inputs,
    vars: Vec<Option<Value>>,
    arrays: Vec<Vec<Value>>,
    rounds: usize,
}

impl Machine<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<Flow, Stop> {
        for stmt in block {
            match self.statement(stmt)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<Flow, Stop> {
        match stmt {
            Stmt::Let(var, None) => self.vars[*var] = None,
            Stmt::Let(var, Some(value)) => self.vars[*var] = Some(self.expr(value)?),
            Stmt::Assign(target, value) => {
                let value = self.expr(value)?;
                match target.as_var() {
                    Some(var) => self.vars[var] = Some(value),
                    None => *self.place(target)? = value,
                }
            }
            Stmt::Store(access, value) => {
                let value = self.expr(value)?;
                let index = self.index(access)?;
                self.store(access, index, value)?;
            }
            Stmt::Update(access, op, value) => {
                let value = self.expr(value)?;
                let index = self.index(access)?;
                let prim = self.prim(&self.function.arrays[access.array].value_ty())?;
                let operands = [self.load(access, index)?, value];
                let updated = numbers::apply(*op, prim, &operands)?;
                self.store(access, index, updated)?;
            }
            Stmt::If(condition, then, otherwise) => {
                let holds = self.holds(condition)?;
                return self.block(if holds { then } else { otherwise });
            }
            Stmt::For(inner) => return self.for_loop(inner),
            Stmt::While(condition, body) => {
                while self.holds(condition)? {
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::Break(_) => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::Return(value) => return Ok(Flow::Return(self.expr(value)?)),
            Stmt::Check(condition, _, site) => {
                if !self.holds(condition)? {
                    return Err(Stop::Fault(*site));
                }
            }
            Stmt::CheckRange(range) => {
                let start = self.expr(&range.start)?.int();
                let end = self.expr(&range.end)?.int();
                if start < end && end + range.shift > self.arrays[range.array].len() as i128 {
                    return Err(Stop::Fault(range.site));
                }
            }
            Stmt::Try(body, passed) => {
                let outcome = unless_faulted(self.block(body))?;
                self.vars[*passed] = Some(Value::Bool(outcome.is_some()));
            }
            Stmt::Print(values, _) => {
                for value in values {
                    self.expr(value)?;
                }
            }
            Stmt::Discard(value) => drop(self.expr(value)?),
        }
        Ok(Flow::Next)
    }

    fn for_loop(&mut self, inner: &For) -> Result<Flow, Stop> {
        let mut first = self.expr(&inner.start)?.int();
        let end = self.expr(&inner.end)?.int() + i128::from(inner.inclusive);
        let mut count = (end - first).max(0);
        let mut stride: i128 = 1;
        for adapter in &inner.adapters {
            match adapter {
                Adapter::Rev => {
                    first += (count - 1).max(0) * stride;
                    stride = -stride;
                }
                Adapter::StepBy(step) => {
                    // A `Check` before the loop has refused a step of zero.
                    let step = self.expr(step)?.int();
                    count = (count + step - 1) / step;
                    stride = stride.saturating_mul(step);
                }
            }
        }
        for round in 0..count {
            self.vars[inner.var] = Some(Value::Int(first + round * stride));
            if let Some(flow) = self.round(&inner.body)? {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop's body once. If that ends the loop, gives where control goes after it.
    fn round(&mut self, body: &[Stmt]) -> Result<Option<Flow>, Stop> {
        self.rounds += 1;
        if self.rounds > ROUNDS {
            return Err(Stop::TooManyRounds);
        }
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            exit @ Flow::Return(_) => Some(exit),
        })
    }

    /// The access's index, which is in range.
    fn index(&mut self, access: &Access) -> Result<usize, Stop> {
        let index = self.expr(&access.index)?.int() as usize;
        if index >= self.arrays[access.array].len() {
            return Err(Stop::Fault(access.site));
        }
        Ok(index)
    }

    fn load(&self, access: &Access, index: usize) -> Result<Value, Stop> {
        let value = self.arrays[access.array][index].clone();
        if self.function.arrays[access.array].storage == Storage::Positions && value.int() < 0 {
            let below_base = access.site + 1;
            return Err(Stop::Fault(below_base));
        }
        Ok(value)
    }

    fn store(&mut self, access: &Access, index: usize, value: Value) -> Result<(), Stop> {
        let array = &self.function.arrays[access.array];
        if array.storage == Storage::Positions {
            let stored = numbers::wrap(value.int(), self.prim(&array.element)?);
            if stored != value {
                let unfit = access.site + 2;
                return Err(Stop::Fault(unfit));
            }
        }
        self.arrays[access.array][index] = value;
        Ok(())
    }

    /// The number type that `ty` is in this run.
    fn prim(&self, ty: &Ty) -> Result<Prim, Stop> {
        let prim = match ty {
            Ty::Prim(prim) => Some(*prim),
            Ty::Param(param) | Ty::RealOf(param) => Some(self.inputs.types[*param]),
            _ => None,
        };
        prim.filter(|prim| !prim.is_imported()).ok_or_else(|| {
            Stop::Unsupported(format!("the type `{}`", ty.show(&self.function.generics)))
        })
    }
}
