//! Unrolls a parallel loop four or eight times, and interleaves the copies statement by statement.
//!
//! ```text
//! for j in 0..d { let mut s = 0; for k in row { s += val[k] * x[k * d + j]; } y[j] = s; }
//! ```
//!
//! becomes, with wide accesses to `x` and `y`:
//!
//! ```text
//! for q in 0..d / 4 {
//!     let mut s0 = 0; .. let mut s3 = 0;
//!     for k in row { let v = val[k]; let four = x[k * d + 4 * q]; s0 += v * four.0; .. s3 += v * four.3; }
//!     y[4 * q] = (s0, s1, s2, s3);
//! }
//! ```
//!
//! With eight copies, the second four lie half a loop further on, so that neighbouring lanes still touch neighbouring memory.

use crate::parallel::{Loop, Node, Program, Reduction, serialize};
use crate::serial::{
    Access, Block, Effects, Expr, ExprKind, Function, Op, Stmt, Ty, VarId, accesses, visit,
    visit_exprs_mut, visit_mut,
};
use std::collections::{BTreeMap, BTreeSet};

/// Tells whether an access can be wide, given the variables that differ between the copies.
pub type MayBeWide<'a> = &'a mut dyn FnMut(&Function, &Access, &BTreeSet<VarId>) -> bool;

/// The variable that counts the fours, and the body. `None` unless every access that differs between the copies can be wide.
/// There are eight copies if `half` is given, which is half of the loop's length.
pub fn jam(
    function: &mut Function,
    inner: &Loop,
    half: Option<&Expr>,
    may_be_wide: MayBeWide<'_>,
) -> Option<(VarId, Program)> {
    let varying = varying_variables(&serialize(&inner.body), inner.var);
    let name = format!("{}_four", function.vars[inner.var].name);
    let counter = function.temporary(&name, Ty::USIZE, inner.span);
    let first = function.read(counter, inner.span).op_literal(Op::Mul, 4);
    let second = half.map(|half| first.clone().op(Op::Add, half.clone()));
    let firsts = Vec::from_iter([first].into_iter().chain(second));
    let mut copies = BTreeMap::new();
    for &var in &varying {
        let declared = function.vars[var].clone();
        let copy = |number: usize| match number % 4 {
            0 if var == inner.var => firsts[number / 4].clone(),
            step if var == inner.var => {
                firsts[number / 4].clone().op_literal(Op::Add, step as i128)
            }
            _ => {
                function.vars.push(declared.clone());
                function.read(function.vars.len() - 1, declared.span)
            }
        };
        copies.insert(var, (0..4 * firsts.len()).map(copy).collect());
    }
    let mut jam = Jam {
        function,
        fours: firsts.len(),
        varying,
        copies,
        may_be_wide,
    };
    Some((counter, jam.program(&inner.body)?))
}

/// The counter, the body's own variables that it assigns to, and those that are made of either.
fn varying_variables(body: &[Stmt], counter: VarId) -> BTreeSet<VarId> {
    let effects = Effects::of(body);
    let mut varying = &effects.declared & &effects.assigned;
    varying.insert(counter);
    visit(body, &mut |stmt| match stmt {
        Stmt::Let(var, Some(value)) if varying.iter().any(|&other| value.reads(other)) => {
            varying.extend([var])
        }
        Stmt::Try(_, passed) => varying.extend([passed]),
        _ => {}
    });
    varying
}

struct Jam<'a> {
    function: &'a mut Function,
    /// How many wide accesses stand for one of the loop's.
    fours: usize,
    varying: BTreeSet<VarId>,
    /// What stands for each of those, and for each wide load, in each copy.
    copies: BTreeMap<VarId, Vec<Expr>>,
    may_be_wide: MayBeWide<'a>,
}

impl Jam<'_> {
    fn varies(&self, expr: &Expr) -> bool {
        expr.any(&mut |node| {
            node.as_var()
                .is_some_and(|var| self.copies.contains_key(&var))
        })
    }

    fn program(&mut self, program: &[Node]) -> Option<Program> {
        program.iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: &Node) -> Option<Node> {
        Some(match node {
            Node::Serial(block) => Node::Serial(self.block(block)?),
            Node::If(condition, then, otherwise) if !self.varies(condition) => Node::If(
                condition.clone(),
                self.program(then)?,
                self.program(otherwise)?,
            ),
            Node::Loop(inner)
                if inner.scan.is_none()
                    && !self.varies(&inner.start)
                    && !self.varies(&inner.end) =>
            {
                let mut reductions = Vec::new();
                for &reduction in &inner.reductions {
                    match self.copies.get(&reduction.var) {
                        Some(copies) => reductions.extend(
                            copies
                                .iter()
                                .filter_map(Expr::as_var)
                                .map(|var| Reduction { var, ..reduction }),
                        ),
                        None => reductions.push(reduction),
                    }
                }
                Loop {
                    body: self.program(&inner.body)?,
                    reductions,
                    ..(**inner).clone()
                }
                .into()
            }
            _ => return None,
        })
    }

    fn block(&mut self, block: &[Stmt]) -> Option<Block> {
        let mut out = Block::new();
        for stmt in block {
            let varies = stmt.exprs().into_iter().any(|expr| self.varies(expr));
            match stmt {
                Stmt::If(condition, then, otherwise) if !varies => {
                    out.push(Stmt::If(
                        condition.clone(),
                        self.block(then)?,
                        self.block(otherwise)?,
                    ));
                }
                Stmt::For(inner)
                    if !varies && !inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true)) =>
                {
                    out.push(Stmt::For(Box::new(
                        inner.with_body(self.block(&inner.body)?),
                    )));
                }
                Stmt::Let(var, _) if !self.varying.contains(var) => out.push(stmt.clone()),
                Stmt::Check(..) | Stmt::Discard(_) if !varies => out.push(stmt.clone()),
                _ => self.unroll(stmt.clone(), &mut out)?,
            }
        }
        Some(out)
    }

    fn unroll(&mut self, mut stmt: Stmt, out: &mut Block) -> Option<()> {
        if let Stmt::Store(access, value) = &stmt
            && self.varies(&access.index)
        {
            let accesses = self.wide(access)?;
            let mut value = Stmt::Discard(value.clone());
            self.share_loads(&mut value, out)?;
            for (four, access) in accesses.into_iter().enumerate() {
                let values = (0..4).map(|number| self.copy(value.exprs()[0], 4 * four + number));
                let values = Expr::tuple(values.collect(), access.span);
                out.push(Stmt::Store(access, values));
            }
            return Some(());
        }
        self.share_loads(&mut stmt, out)?;
        for number in 0..4 * self.fours {
            let mut copy = [stmt.clone()];
            visit_exprs_mut(&mut copy, &mut |node| {
                if let Some(copies) = node.as_var().and_then(|var| self.copies.get(&var)) {
                    *node = copies[number].clone();
                }
            });
            visit_mut(&mut copy, &mut |stmt| {
                if let Stmt::Let(var, _) | Stmt::Try(_, var) = stmt {
                    *var = self
                        .copies
                        .get(var)
                        .and_then(|copies| copies[number].as_var())
                        .unwrap_or(*var);
                }
            });
            out.extend(copy);
        }
        Some(())
    }

    /// Makes the statement's certain loads ahead of it, once for all copies. `None` if a load that varies is left.
    fn share_loads(&mut self, stmt: &mut Stmt, out: &mut Block) -> Option<()> {
        if !matches!(stmt, Stmt::While(..)) {
            for expr in stmt.exprs_mut() {
                self.share_loads_of(expr, out)?;
            }
        }
        let left = accesses(std::slice::from_ref(stmt));
        left.iter()
            .all(|access| !self.varies(&access.index))
            .then_some(())
    }

    fn share_loads_of(&mut self, expr: &mut Expr, out: &mut Block) -> Option<()> {
        let ExprKind::Load(access) = &expr.kind else {
            let certain = expr.certain_operands();
            return expr
                .children_mut()
                .into_iter()
                .take(certain)
                .try_for_each(|operand| self.share_loads_of(operand, out));
        };
        let name = self.function.arrays[access.array].name.clone();
        if !self.varies(&access.index) {
            *expr = self
                .function
                .bind(&format!("{name}_value"), expr.clone(), out);
            return Some(());
        }
        let mut members = Vec::new();
        for wide in self.wide(access)? {
            let load = self.function.load(wide);
            let four = self.function.bind(&format!("{name}_four"), load, out);
            members.extend((0..4).map(|number| four.field(number)));
        }
        let member = self.function.temporary(&name, expr.ty.clone(), expr.span);
        self.copies.insert(member, members);
        *expr = self.function.read(member, expr.span);
        Some(())
    }

    fn wide(&mut self, access: &Access) -> Option<Vec<Access>> {
        (self.may_be_wide)(self.function, access, &self.varying).then_some(())?;
        let wide = |four: usize| Access {
            index: Box::new(self.copy(&access.index, 4 * four)),
            is_wide: true,
            ..access.clone()
        };
        Some((0..self.fours).map(wide).collect())
    }

    fn copy(&self, expr: &Expr, number: usize) -> Expr {
        expr.substituted(&|var| Some(self.copies.get(&var)?[number].clone()))
    }
}
