//! Evaluates expressions.

use super::{Machine, Stop, Value, numbers, unless_faulted};
use crate::serial::{Expr, ExprKind, Len, ListOp, Op, SiteId, Ty, VarId, print};

impl Machine<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Value, Stop> {
        Ok(match &expr.kind {
            ExprKind::Nothing => Value::UNIT,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Int(value) => Value::Int(*value),
            ExprKind::Float(digits) => numbers::literal(digits, self.prim(&expr.ty)?),
            ExprKind::Named(named) => numbers::named(*named, self.prim(&expr.ty)?)?,
            ExprKind::Constant(constant) => self.inputs.constants[*constant].clone(),
            ExprKind::Var(var) => self.var(*var)?.clone(),
            ExprKind::Len(array) => Value::Int(self.arrays[*array].len() as i128),
            ExprKind::Load(access) => {
                let index = self.index(access)?;
                self.load(access, index)?
            }
            ExprKind::Op(Op::And, both) => {
                Value::Bool(self.holds(&both[0])? && self.holds(&both[1])?)
            }
            ExprKind::Op(Op::Or, both) => {
                Value::Bool(self.holds(&both[0])? || self.holds(&both[1])?)
            }
            ExprKind::Op(Op::List(op), operands) => on_list(*op, self.all(operands)?),
            ExprKind::Op(op, operands) => {
                let values = self.all(operands)?;
                numbers::apply(*op, self.prim(&operands[0].ty)?, &values)?
            }
            ExprKind::Checked(op, operands, site) => {
                let values = self.all(operands)?;
                numbers::checked(*op, self.prim(&expr.ty)?, &values)?.ok_or(Stop::Fault(*site))?
            }
            ExprKind::Cast(value) => numbers::cast(&self.expr(value)?, self.prim(&expr.ty)?),
            ExprKind::Select(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = self.holds(condition)?;
                self.expr(if holds { then } else { otherwise })?
            }
            ExprKind::Tuple(members) | ExprKind::List(members) => Value::List(self.all(members)?),
            ExprKind::Field(whole, n) => self.expr(whole)?.members()[*n as usize].clone(),
            ExprKind::Repeat(element) => {
                Value::List(vec![self.expr(element)?; self.length(&expr.ty)?])
            }
            ExprKind::Element(parts, site) => {
                let whole = self.expr(&parts[0])?;
                let index = self.local_index(parts, *site)?;
                whole.members()[index].clone()
            }
            ExprKind::Combine(operator, both) => {
                let operator = &self.function.operators[*operator];
                let earlier = self.expr(&both[0])?;
                let later = self.expr(&both[1])?;
                self.vars[operator.earlier] = Some(earlier);
                self.vars[operator.later] = Some(later);
                self.block(&operator.body)?;
                self.expr(&operator.result)?
            }
            ExprKind::Holds(condition) => {
                Value::Bool(unless_faulted(self.holds(condition))? == Some(true))
            }
            ExprKind::Slot(keys, key) => {
                let key = self.expr(key)?.int();
                let (keys, stored) = (&mut self.arrays[*keys], Value::Int(key + 1));
                if keys.is_empty() {
                    return Ok(Value::Int(key));
                }
                let slot = keys
                    .iter()
                    .position(|found| *found == stored || found.int() == 0);
                let slot = slot.expect("the table has room for every key");
                keys[slot] = stored;
                Value::Int(slot as i128)
            }
        })
    }

    pub(super) fn holds(&mut self, condition: &Expr) -> Result<bool, Stop> {
        Ok(self.expr(condition)? == Value::Bool(true))
    }

    /// What an assignment to `target` changes.
    pub(super) fn place(&mut self, target: &Expr) -> Result<&mut Value, Stop> {
        let path = self.path(target)?;
        let root = target.root().expect("a target is part of a variable");
        let mut place = self.var(root)?;
        for member in path {
            let Value::List(members) = place else {
                panic!("{place:?} should be a tuple or an array");
            };
            place = &mut members[member];
        }
        Ok(place)
    }

    /// The members that lead from a variable to a part of it: `[1, 4]` for `pair.1[4]`.
    fn path(&mut self, target: &Expr) -> Result<Vec<usize>, Stop> {
        let (mut path, last) = match &target.kind {
            ExprKind::Field(whole, n) => (self.path(whole)?, *n as usize),
            ExprKind::Element(parts, site) => {
                (self.path(&parts[0])?, self.local_index(parts, *site)?)
            }
            _ => return Ok(Vec::new()),
        };
        path.push(last);
        Ok(path)
    }

    fn local_index(&mut self, [whole, index]: &[Expr; 2], site: SiteId) -> Result<usize, Stop> {
        let index = self.expr(index)?.int() as usize;
        let len = if whole.ty.is_list() {
            self.expr(whole)?.members().len()
        } else {
            self.length(&whole.ty)?
        };
        if index >= len {
            return Err(Stop::Fault(site));
        }
        Ok(index)
    }

    fn length(&self, local_array: &Ty) -> Result<usize, Stop> {
        match local_array {
            Ty::Array(_, Len::Literal(len)) => Ok(*len as usize),
            Ty::Array(_, Len::Constant(constant)) => {
                Ok(self.inputs.constants[*constant].int() as usize)
            }
            _ => Err(Stop::Unsupported("an array of unknown type".to_owned())),
        }
    }

    fn var(&mut self, var: VarId) -> Result<&mut Value, Stop> {
        let unset = || Stop::Unset(print::name(self.function, var));
        self.vars[var].as_mut().ok_or_else(unset)
    }

    fn all(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Stop> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }
}

/// Keys are searched one by one, so an index stays empty.
fn on_list(op: ListOp, operands: Vec<Value>) -> Value {
    let list = operands[0].members();
    let number = |number: usize| Value::Int(number as i128);
    match op {
        ListOp::Len => number(list.len()),
        ListOp::Find => {
            let slot = list.iter().position(|key| *key == operands[2]);
            number(slot.unwrap_or(list.len()))
        }
        ListOp::Push => Value::List([list, &operands[1..]].concat()),
        ListOp::EnterLast => operands[0].clone(),
        ListOp::Sort => {
            let keys = operands[1].members();
            let mut slots = Vec::from_iter(0..keys.len());
            slots.sort_by_key(|&slot| keys[slot].int());
            Value::List(slots.into_iter().map(number).collect())
        }
    }
}
