//! Running totals: the part of a body that counts, which a scan runs first.

use super::Planner;
use super::folds::{Changed, folding, rename};
use crate::errors::Failed;
use crate::serial::{
    Array, ArrayId, Block, Effects, Expr, ExprKind, For, Op, Param, Prim, Stmt, Storage, Ty, VarId,
};
use proc_macro2::Span;
use std::collections::BTreeSet;

/// Leaves out all that cannot be known before the totals are. The rest stays, since an `assert!` may guard a loop.
struct Counting<'a> {
    totals: &'a [VarId],
    written: BTreeSet<ArrayId>,
    unknown: BTreeSet<VarId>,
    /// An addition to a total that cannot be counted, and what it depends on.
    mistake: Option<(VarId, Span, Span)>,
}

/// The unknown conditions under which a block may leave its loop's round, or the loop.
#[derive(Default)]
struct Jumps {
    continues: Option<Span>,
    breaks: Option<Span>,
}

impl Counting<'_> {
    fn unknown_in(&self, exprs: Vec<&Expr>) -> Option<Span> {
        let mut found = None;
        for expr in exprs {
            expr.each(&mut |node| {
                if node.as_var().is_some_and(|var| self.unknown.contains(&var))
                    || node
                        .arrays()
                        .iter()
                        .any(|array| self.written.contains(array))
                {
                    found.get_or_insert(node.span);
                }
            });
        }
        found
    }

    /// `control` is what makes it unknown whether the block runs.
    fn block(&mut self, block: &[Stmt], control: Option<Span>, jumps: &mut Jumps) -> Block {
        block
            .iter()
            .filter_map(|stmt| {
                self.statement(stmt, control.or(jumps.continues).or(jumps.breaks), jumps)
            })
            .collect()
    }

    fn statement(&mut self, stmt: &Stmt, control: Option<Span>, jumps: &mut Jumps) -> Option<Stmt> {
        if let Stmt::Assign(target, value) = stmt
            && let Some(total) = target.as_var().filter(|var| self.totals.contains(var))
        {
            let cause = self.unknown_in(folding(total, value)?.1).or(control);
            self.mistake = self
                .mistake
                .or(cause.map(|cause| (total, target.span, cause)));
            return Some(stmt.clone());
        }
        let mut cause = control.or(self.unknown_in(stmt.exprs()));
        let kept = match stmt {
            Stmt::Let(var, _) => {
                self.unknown.extend(cause.map(|_| *var));
                (!self.unknown.contains(var)).then(|| stmt.clone())
            }
            Stmt::Assign(target, _) => {
                self.unknown.extend(cause.and(target.root()));
                Some(stmt.clone())
            }
            Stmt::Store(..) | Stmt::Update(..) => None,
            Stmt::If(condition, then, otherwise) => {
                let mut other = Jumps::default();
                let (then, otherwise) = (
                    self.block(then, cause, jumps),
                    self.block(otherwise, cause, &mut other),
                );
                (jumps.continues, jumps.breaks) = (
                    jumps.continues.or(other.continues),
                    jumps.breaks.or(other.breaks),
                );
                Some(Stmt::If(condition.clone(), then, otherwise))
            }
            Stmt::For(inner) => Some(Stmt::For(Box::new(For {
                body: self.repeated(&inner.body, &mut cause),
                ..(**inner).clone()
            }))),
            Stmt::While(condition, body) => Some(Stmt::While(
                condition.clone(),
                self.repeated(body, &mut cause),
            )),
            Stmt::Break(_) | Stmt::Continue => {
                let jump = if let Stmt::Continue = stmt {
                    &mut jumps.continues
                } else {
                    &mut jumps.breaks
                };
                *jump = jump.or(cause);
                Some(stmt.clone())
            }
            Stmt::Check(..) | Stmt::Discard(_) | Stmt::Return(_) => Some(stmt.clone()),
        };
        kept.filter(|_| cause.is_none())
    }

    fn repeated(&mut self, body: &[Stmt], cause: &mut Option<Span>) -> Block {
        let mut jumps = Jumps::default();
        let kept = self.block(body, *cause, &mut jumps);
        if cause.is_none() && jumps.breaks.is_some() {
            *cause = jumps.breaks;
            self.block(body, *cause, &mut jumps);
        }
        kept
    }
}

impl Planner<'_> {
    pub(super) fn counting_part(
        &mut self,
        body: &[Stmt],
        changed: &Changed,
    ) -> Result<Block, Failed> {
        let unknown = changed
            .totals
            .iter()
            .copied()
            .chain(changed.folds.iter().map(|fold| fold.0))
            .collect();
        let mut counting = Counting {
            totals: &changed.totals,
            written: Effects::of(body).stored,
            unknown,
            mistake: None,
        };
        loop {
            let known = counting.unknown.len();
            let count = counting.block(body, None, &mut Jumps::default());
            if let Some((total, write, cause)) = counting.mistake {
                let name = self.name(total);
                let message = "what it grows by, and whether it does, may depend neither on a running total nor on an array that the loop writes";
                self.errors.at(
                    write,
                    format!("{name} is a running total, since the loop reads it: {message}"),
                );
                return Err(self
                    .errors
                    .at(cause, format!("the growth of {name} depends on this")));
            }
            if counting.unknown.len() == known {
                return Ok(count);
            }
        }
    }

    /// Three loops in place of one, so that its ragged loops can be spread: the first counts for each row, the second scans
    /// those counts, and the third runs each row from its own totals.
    pub(super) fn count_rows_first(
        &mut self,
        top: &For,
        totals: &[VarId],
        mut count: Block,
    ) -> [For; 3] {
        let (span, row) = (top.span, self.function.read(top.var, top.span));
        let slot = if matches!(top.start.kind, ExprKind::Int(0)) {
            row
        } else {
            row.op(Op::Sub, top.start.clone())
        };
        let (mut scan, mut body, mut stores) = (Vec::new(), top.body.clone(), Vec::new());
        for &total in totals {
            let declared = self.function.vars[total].clone();
            let [counts, starts] = ["counts", "starts"].map(|role| {
                let array = self.add_temporary(format!("{}_{role}", declared.name), span);
                self.function.access(array, slot.clone(), span)
            });
            let [counted, running] = [(); 2].map(|()| {
                self.function
                    .mutable_temporary(&declared.name, declared.ty.clone(), span)
            });
            let wide = |var: VarId| self.function.read(var, span).cast(Ty::Prim(Prim::U64));
            let narrow = |access| self.function.load(access).cast(declared.ty.clone());

            rename(&mut count, total, counted);
            count.insert(
                0,
                Stmt::Let(
                    counted,
                    Some(Expr::new(ExprKind::Int(0), declared.ty.clone(), span)),
                ),
            );
            stores.push(Stmt::Store(counts.clone(), wide(counted)));
            let own = self.function.read(total, span);
            scan.extend([
                Stmt::Store(starts.clone(), wide(total)),
                Stmt::Assign(own.clone(), own.op(Op::Add, narrow(counts))),
            ]);
            rename(&mut body, total, running);
            body.insert(0, Stmt::Let(running, Some(narrow(starts))));
        }
        before_each_continue(&mut count, &stores);
        count.extend(stores);
        [count, scan, body].map(|body| For {
            body,
            ..top.clone()
        })
    }

    fn add_temporary(&mut self, name: String, span: Span) -> ArrayId {
        let array = self.function.arrays.len();
        self.function.arrays.push(Array {
            name,
            span,
            element: Ty::Prim(Prim::U64),
            storage: Storage::Temporary,
            mutable: true,
            promise: None,
        });
        self.function.params.push(Param::Array(array));
        self.temporaries.push(self.loops.len());
        array
    }
}

fn before_each_continue(block: &mut Block, last: &[Stmt]) {
    for mut stmt in std::mem::take(block) {
        match &mut stmt {
            Stmt::Continue => block.extend_from_slice(last),
            Stmt::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|branch| before_each_continue(branch, last)),
            _ => {}
        }
        block.push(stmt);
    }
}
