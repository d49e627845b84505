//! A loop that is left early, where nothing that it changes decides when.
//!
//! ```text
//! for i in 0..n { if x[i] == 0 { at = i; break; } y[i] = x[i]; }
//! ```
//!
//! becomes a search for the first iteration that leaves, a parallel loop over those before it, and that iteration itself:
//!
//! ```text
//! for i in 0..n { if x[i] == 0 { exit = exit.min(i); } }
//! for i in 0..exit { if x[i] != 0 { y[i] = x[i]; } }
//! if exit < n { at = exit; }
//! ```
//!
//! The search also looks at iterations that the serial loop never reaches, so a fault there only counts as an exit. The
//! last step meets it again if it is real.

use super::candidate::Candidate;
use super::nest::pass;
use super::sharing::Sharing;
use super::{Dependence, Extractor};
use crate::analysis::Unknown;
use crate::parallel::{Node, Program, Reduction, join, serial};
use crate::serial::{Block, Effects, Expr, ExprKind, Fold, For, Op, Stmt, visit};
use crate::simplify::replace_breaks;
use proc_macro2::Span;

impl Extractor<'_> {
    /// A `return` in an inner loop raises a flag, and this loop then does `if flag { break }`. So each iteration that is reached
    /// finds the flag as it was before the loop, and can have one of its own.
    fn own_exit_flags(&mut self, body: &mut Block, before: &mut Block) {
        for var in Vec::from_iter(Effects::of(body).assigned_outside()) {
            let tests_flag = |stmt: &Stmt| match stmt {
                Stmt::If(condition, then, _) => {
                    condition.as_var() == Some(var) && matches!(then[..], [Stmt::Break(_)])
                }
                _ => false,
            };
            let Some(place) = body.iter().position(tests_flag) else {
                continue;
            };
            let mut is_only_raised = !Effects::of(&body[place..]).assigned.contains(&var);
            visit(body, &mut |stmt| match stmt {
                Stmt::Assign(target, value) if target.root() == Some(var) => {
                    is_only_raised &= matches!(value.kind, ExprKind::Bool(true))
                }
                _ => {}
            });
            if !is_only_raised || body[..place].iter().any(|stmt| stmt.jumps(&mut |_| true)) {
                continue;
            }
            let flag = self.function.read(var, self.function.vars[var].span);
            let at_first = self.function.bind("was_raised", flag.clone(), before);
            self.own_copy(body, var, at_first);
            if let Stmt::If(_, then, _) = &mut body[place + 1] {
                then.insert(0, Stmt::Assign(flag.clone(), Expr::bool(true, flag.span)));
            }
        }
    }

    pub(super) fn search(
        &mut self,
        written: &For,
        exit: Span,
        depth: usize,
    ) -> Result<Program, Dependence> {
        let refusal = |cause: &str, other: Option<Span>| Dependence {
            cause: cause.to_owned(),
            span: exit,
            other: other.map(|span| (span, "the exit depends on this".to_owned())),
            is_allowed: false,
        };
        if depth > 0 {
            return Err(refusal("a `break` may leave it early", None));
        }
        let span = written.span;
        let mut candidate = Candidate::new(self.function, written.clone(), depth);
        let mut body = written.body.clone();
        self.own_exit_flags(&mut body, &mut candidate.before);
        let whole = candidate.counted(body);

        let mut finding = Block::new();
        let leaves = self
            .function
            .bind_mutable("leaves", Expr::bool(false, span), &mut finding);
        let mut body = whole.body.clone();
        replace_breaks(self.function, &mut body, &|_| {
            vec![Stmt::Assign(leaves.clone(), Expr::bool(true, exit))]
        });
        let effects = Effects::of(&body);
        let writes = effects.writes();
        let unknown = Unknown {
            vars: effects
                .assigned_outside()
                .filter(|&var| Some(var) != leaves.as_var())
                .collect(),
            arrays: effects.stored,
            ..Unknown::default()
        };
        let is_exit = |stmt: &Stmt| matches!(stmt, Stmt::Assign(target, _) if target.as_var() == leaves.as_var());
        let known = unknown.known_part(&body, &is_exit).map_err(|obstacle| {
            refusal(
                "whether the loop is left here depends on what it changes",
                Some(obstacle.cause),
            )
        })?;
        let mut may_not_end = known.iter().any(|stmt| stmt.jumps(&mut |_| true));
        visit(&known, &mut |stmt| {
            may_not_end |= matches!(stmt, Stmt::While(..))
        });
        if may_not_end {
            return Err(refusal(
                "the loop may be left here, and a later iteration might never end",
                None,
            ));
        }

        let first_exit =
            self.function
                .bind_mutable("exit", whole.end.clone(), &mut candidate.before);
        let failed = self.attempt(known, &mut finding);
        let counter = self.function.read(whole.var, span);
        finding.push(Stmt::when(
            leaves.op(Op::BitOr, failed),
            vec![Stmt::fold(&first_exit, Op::Min, counter)],
        ));
        let least = first_exit.as_var().map(|var| Reduction::by(Fold::Min, var));
        let sharing = Sharing {
            reductions: least.into_iter().collect(),
            ..Sharing::default()
        };
        let finding = self.nest(pass(&whole, "search", finding), &sharing, 0)?;

        let mut earlier = For {
            end: first_exit.clone(),
            ..whole.clone()
        };
        replace_breaks(self.function, &mut earlier.body, &|_| Block::new());
        let has_effects = !unknown.vars.is_empty() || writes;
        let earlier = if has_effects {
            self.parallelize(&earlier, 0)?
        } else {
            Program::new()
        };

        let next = first_exit.clone().op_literal(Op::WrappingAdd, 1);
        let mut last = For {
            start: first_exit.clone(),
            end: next,
            ..whole.clone()
        };
        last.source.header.clear();
        let last = Stmt::when(
            first_exit.op(Op::Lt, whole.end.clone()),
            vec![Stmt::For(Box::new(last))],
        );
        let wide = join([
            serial(candidate.before),
            finding,
            earlier,
            serial(vec![last]),
        ]);
        let narrow = serial(vec![Stmt::For(Box::new(written.clone()))]);
        Ok(vec![Node::Either { wide, narrow }])
    }
}
