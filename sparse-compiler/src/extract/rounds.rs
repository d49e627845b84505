//! A serial loop around parallel ones.
//!
//! `while c { .. }` becomes `let mut proceed = c; while proceed { ..; proceed = c; }`, in which a `break` clears the flag.

use super::Extractor;
use super::counting::Counting;
use crate::checks::forbid_overflow_in_bounds;
use crate::parallel::{self, Node, Program, Rounds, has_loop, join, serial};
use crate::serial::{Block, Expr, ExprKind, For, Op, Stmt, print};
use crate::simplify::replace_breaks;

impl Extractor<'_> {
    /// `None` if no loop inside is parallel.
    pub(super) fn while_rounds(&mut self, condition: &Expr, body: &Block) -> Option<Program> {
        let mut before = Block::new();
        let proceed = self
            .function
            .bind_mutable("proceed", condition.clone(), &mut before);
        let is_endless = matches!(condition.kind, ExprKind::Bool(true));
        let mut next = Block::new();
        let header = if is_endless {
            "loop".to_owned()
        } else {
            next.push(Stmt::when(
                proceed.clone(),
                vec![Stmt::Assign(proceed.clone(), condition.clone())],
            ));
            format!("while {}", print::as_written(self.function, condition))
        };
        let body = self.round(body.clone(), &proceed, next)?;
        let rounds = Rounds {
            proceed,
            count: None,
            body,
            header,
            span: condition.span,
        };
        Some(vec![Node::Serial(before), Node::Rounds(Box::new(rounds))])
    }

    /// The same for a `for`.
    pub(super) fn for_rounds(&mut self, written: &For) -> Option<Program> {
        let mut before = Block::new();
        let counting = Counting::new(self.function, &mut written.clone(), &mut before);
        self.host.learn(self.function, &before);
        let counted = counting.apply(written, written.body.clone());
        let counter = self
            .function
            .bind_mutable("next_round", counted.start.clone(), &mut before);
        let proceed = self
            .function
            .bind_mutable("proceed", counting.is_not_empty(), &mut before);
        let has_more = counter.clone().op(Op::Lt, counted.end.clone());
        let next = vec![
            Stmt::fold(&counter, Op::WrappingAdd, Expr::usize(1, written.span)),
            Stmt::fold(&proceed, Op::BitAnd, has_more),
        ];
        let body = [vec![Stmt::Let(counted.var, Some(counter))], counted.body].concat();
        let rounds = Rounds {
            body: self.round(body, &proceed, next)?,
            proceed,
            count: written
                .exit()
                .is_none()
                .then(|| parallel::count(&counted.start, &counted.end)),
            header: written.source.header.clone(),
            span: written.span,
        };
        Some(join([serial(before), vec![Node::Rounds(Box::new(rounds))]]))
    }

    /// One round: the body without its jumps, and then the statements that decide on the `next`.
    fn round(&mut self, mut body: Block, proceed: &Expr, next: Block) -> Option<Program> {
        let stop = Stmt::Assign(proceed.clone(), Expr::bool(false, proceed.span));
        replace_breaks(self.function, &mut body, &|leaving| {
            [leaving, vec![stop.clone()]].concat()
        });
        if body.iter().any(|stmt| stmt.jumps(&mut |_| true)) {
            return None;
        }
        forbid_overflow_in_bounds(self.function, &mut body);
        let program = self.block(body, 0);
        has_loop(&program).then(|| join([program, serial(next)]))
    }
}
