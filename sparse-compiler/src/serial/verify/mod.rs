//! Checks the rules of the serial IR, so that a pass which breaks one is caught where it does so.
//!
//! - A variable is declared once in a scope, and is used only after that, in the same block or further in.
//! - A variable that is assigned to has [`Var::assigned`](super::Var::assigned), and only `&mut` arrays are written.
//! - The type of each expression follows from those of its operands, as `types.rs` has it.
//! - `break` and `continue` stand in a loop, and a kernel's `Return` is its last statement.
//! - An operation that changes a list is assigned to that list.
//! - An operator touches no array, and no variable but its own.

#[cfg(test)]
mod tests;
mod types;

use super::{
    Access, Adapter, Effects, Expr, ExprKind, For, Function, Need, Operator, Param, SiteId, Stmt,
    Ty, VarId, print,
};

/// `Err` says which rule is broken, and where.
type Verdict = Result<(), String>;

/// Says which rule the function breaks first, if any.
pub fn function(function: &Function) -> Verdict {
    for operator in &function.operators {
        Verifier::new(function)
            .operator(operator)
            .map_err(|reason| format!("{reason}, in the operator `{}`", operator.name))?;
    }
    let mut verifier = Verifier::new(function);
    for param in &function.params {
        if let Param::Value(var) = param {
            verifier.declare(*var)?;
        }
    }
    match function.body.split_last() {
        Some((Stmt::Return(value), rest)) => {
            verifier.statements(rest)?;
            verifier.typed(value, &function.result)
        }
        _ => verifier.statements(&function.body),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undeclared,
    InScope,
    OutOfScope,
}

struct Verifier<'f> {
    function: &'f Function,
    /// One for each variable of the function.
    states: Vec<State>,
    /// The variables in scope, innermost last.
    scope: Vec<VarId>,
    open_loops: usize,
    is_operator: bool,
}

impl<'f> Verifier<'f> {
    fn new(function: &'f Function) -> Self {
        Self {
            function,
            states: vec![State::Undeclared; function.vars.len()],
            scope: Vec::new(),
            open_loops: 0,
            is_operator: false,
        }
    }

    fn operator(mut self, operator: &Operator) -> Verdict {
        self.is_operator = true;
        self.declare(operator.earlier)?;
        self.declare(operator.later)?;
        self.statements(&operator.body)?;
        self.typed(&operator.result, &self.function.vars[operator.earlier].ty)?;
        self.typed(&operator.result, &self.function.vars[operator.later].ty)
    }

    fn declare(&mut self, var: VarId) -> Verdict {
        if self.states[var] == State::InScope {
            return Err(format!("`{}` is declared twice", self.name(var)));
        }
        self.states[var] = State::InScope;
        self.scope.push(var);
        Ok(())
    }

    /// Runs `check` in a scope of its own.
    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let outer = self.scope.len();
        check(self)?;
        for var in self.scope.drain(outer..) {
            self.states[var] = State::OutOfScope;
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Verdict {
        self.scoped(|this| this.statements(block))
    }

    fn loop_body(&mut self, body: &[Stmt]) -> Verdict {
        self.open_loops += 1;
        self.block(body)?;
        self.open_loops -= 1;
        Ok(())
    }

    fn statements(&mut self, block: &[Stmt]) -> Verdict {
        block.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Verdict {
        let function = self.function;
        match stmt {
            Stmt::Let(var, value) => {
                if let Some(value) = value {
                    self.typed(value, &function.vars[*var].ty)?;
                }
                self.declare(*var)
            }
            Stmt::Assign(target, value) => self.assignment(target, value),
            Stmt::Store(access, value) | Stmt::Update(access, _, value) => {
                let array = &function.arrays[access.array];
                if !array.mutable {
                    return Err(format!("`{}` is written, but is read-only", array.name));
                }
                self.access(access)?;
                self.expr(&access.index)?;
                match stmt {
                    Stmt::Update(_, op, _) if types::is_shift(*op) => self.expr(value),
                    _ => self.typed(value, &array.value_ty()),
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.typed(condition, &Ty::BOOL)?;
                self.block(then)?;
                self.block(otherwise)
            }
            Stmt::For(inner) => self.for_loop(inner),
            Stmt::While(condition, body) => {
                self.typed(condition, &Ty::BOOL)?;
                self.loop_body(body)
            }
            Stmt::Break(_) | Stmt::Continue if self.open_loops == 0 => {
                Err("a `break` or `continue` is outside any loop".to_owned())
            }
            Stmt::Break(_) | Stmt::Continue => Ok(()),
            Stmt::Return(_) => Err("a `return` is not the kernel's last statement".to_owned()),
            Stmt::Check(condition, shown, site) => {
                self.site(*site)?;
                self.typed(condition, &Ty::BOOL)?;
                if self.function.sites[*site].message.is_some() {
                    return shown.iter().try_for_each(|value| self.expr(value));
                }
                shown
                    .iter()
                    .try_for_each(|value| self.typed(value, &Ty::USIZE))
            }
            Stmt::Print(values, site) => {
                self.site(*site)?;
                values.iter().try_for_each(|value| self.expr(value))
            }
            Stmt::CheckRange(range) => {
                self.typed(&range.start, &Ty::USIZE)?;
                self.typed(&range.end, &Ty::USIZE)?;
                self.site(range.site)
            }
            Stmt::Try(body, passed) => {
                if Effects::of(body).writes() {
                    return Err("a `try` has a store".to_owned());
                }
                let open_loops = std::mem::take(&mut self.open_loops);
                self.block(body)?;
                self.open_loops = open_loops;
                self.declare(*passed)
            }
            Stmt::Discard(value) => self.expr(value),
        }
    }

    fn assignment(&self, target: &Expr, value: &Expr) -> Verdict {
        let Some(var) = target.root() else {
            let target = print::expr(self.function, target);
            return Err(format!("`{target}` is assigned to, but is no place"));
        };
        if !self.function.vars[var].assigned {
            let name = self.name(var);
            return Err(format!("`{name}` is assigned to, but is not marked so"));
        }
        self.expr(target)?;
        if let Some((_, operands)) = value.list_change()
            && operands[0].root() == Some(var)
        {
            return operands.iter().try_for_each(|operand| self.expr(operand));
        }
        self.typed(value, &target.ty)
    }

    fn for_loop(&mut self, inner: &For) -> Verdict {
        let ty = &self.function.vars[inner.var].ty;
        if !Need::Integer.is_met_by(ty.class(&self.function.generics)) {
            let name = self.name(inner.var);
            return Err(format!("the loop variable `{name}` is no integer"));
        }
        self.typed(&inner.start, ty)?;
        self.typed(&inner.end, ty)?;
        for adapter in &inner.adapters {
            if let Adapter::StepBy(step) = adapter {
                self.typed(step, &Ty::USIZE)?;
            }
        }
        self.scoped(|this| {
            this.declare(inner.var)?;
            this.loop_body(&inner.body)
        })
    }

    fn typed(&self, expr: &Expr, expected: &Ty) -> Verdict {
        self.expr(expr)?;
        types::expect(self.function, expr, expected)
    }

    fn expr(&self, expr: &Expr) -> Verdict {
        for operand in expr.children() {
            self.expr(operand)?;
        }
        match &expr.kind {
            ExprKind::Var(var) if self.states[*var] != State::InScope => {
                return Err(format!("`{}` is used out of its scope", self.name(*var)));
            }
            ExprKind::Load(access) => self.access(access)?,
            ExprKind::Checked(_, _, site) | ExprKind::Element(_, site) => self.site(*site)?,
            _ => {}
        }
        types::node(self.function, expr)
    }

    fn access(&self, access: &Access) -> Verdict {
        if self.is_operator {
            let name = &self.function.arrays[access.array].name;
            return Err(format!("the array `{name}` is touched"));
        }
        self.site(access.site)?;
        types::expect(self.function, &access.index, &Ty::USIZE)
    }

    fn site(&self, site: SiteId) -> Verdict {
        if site >= self.function.sites.len() {
            return Err(format!("there is no site {site}"));
        }
        Ok(())
    }

    fn name(&self, var: VarId) -> String {
        print::name(self.function, var)
    }
}
