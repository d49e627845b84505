//! Moves a dense inner loop outwards, past a loop that adds into the same elements again and again.
//!
//! ```text
//! for j in 0..d { y[i * d + j] = 0; }
//! for k in p[i]..p[i + 1] { for j in 0..d { y[i * d + j] += val[k] * x[col[k] * d + j]; } }
//! ```
//!
//! becomes one loop over `j`, in which the loop over `k` is a reduction:
//!
//! ```text
//! for j in 0..d { let mut sum = 0; for k in p[i]..p[i + 1] { sum += val[k] * x[col[k] * d + j]; } y[i * d + j] = sum; }
//! ```
//!
//! That keeps the meaning if each `j` owns its elements, and the code around the loops over `j` changes nothing.

use super::{Dependence, Extractor, elements};
use crate::analysis::{Definitions, Effort, identical, ownership, touches};
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{Node, Program};
use crate::serial::{
    Block, Effects, Expr, ExprKind, For, Op, Stmt, VarId, replace, rewrite, uses_list, visit,
};

impl Extractor<'_> {
    /// As [`Self::parallelize`] for a loop that has the whole device. A CPU does best with the order as it is written.
    pub(super) fn parallelize_nest(&mut self, written: &For) -> Result<Program, Dependence> {
        let interchanged = self
            .interchanged(written)
            .and_then(|(runs, nest)| Some((runs, self.parallelize(&nest, 0).ok()?)));
        let as_written = self.parallelize(written, 0)?;
        let Some((runs, interchanged)) = interchanged else {
            return Ok(as_written);
        };
        // If the dense loop is empty, the code around it must still make its checks.
        let wide = vec![Node::If(runs, interchanged, as_written.clone())];
        Ok(vec![Node::Either {
            wide,
            narrow: as_written,
        }])
    }

    /// The condition that the dense loop has iterations, and the nest with that loop next to the outer one.
    fn interchanged(&mut self, outer: &For) -> Option<(Expr, For)> {
        if uses_list(&outer.body) {
            return None;
        }
        let definitions = Definitions::of(&outer.body);
        let range_of = |inner: &For| {
            let is_plain =
                !inner.inclusive && inner.adapters.is_empty() && inner.source.mark.is_none();
            let start = definitions.invariant(&inner.start, outer.var)?;
            let end = definitions.invariant(&inner.end, outer.var)?;
            (is_plain && inner.is_brief() == Some(false)).then_some((start, end))
        };
        let dense = repeated_loop(&outer.body, &definitions, &|inner| {
            range_of(inner).is_some()
        })?;
        let (start, end) = range_of(&dense)?;
        let is_alike = |inner: &For| {
            range_of(inner).is_some_and(|own| identical(&own.0, &start) && identical(&own.1, &end))
        };

        let declared = self.function.vars[dense.var].clone();
        let var = self
            .function
            .temporary(&declared.name, declared.ty, declared.span);
        let counter = self.function.read(var, dense.span);
        let mut is_movable = true;
        visit(&outer.body, &mut |stmt| match stmt {
            Stmt::For(inner) if is_alike(inner) => is_movable &= keeps_to_itself(inner, &is_alike),
            _ => {}
        });
        let mut around = outer.body.clone();
        let mut body = outer.body.clone();
        rewrite(&mut around, &mut |stmt, out| match &stmt {
            Stmt::For(inner) if is_alike(inner) => {}
            _ => out.push(stmt),
        });
        rewrite(&mut body, &mut |stmt, out| match stmt {
            Stmt::For(mut inner) if is_alike(&inner) => {
                replace(&mut inner.body, inner.var, &counter);
                out.extend(inner.body);
            }
            other => out.push(other),
        });
        let around = Effects::of(&around);
        let stored = &definitions.effects.stored;
        let changes_nothing = !around.writes() && around.assigned_outside().next().is_none();
        if !is_movable
            || !changes_nothing
            || !around.loaded.is_disjoint(stored)
            || has_jump(&outer.body)
        {
            return None;
        }

        let runs = has_iterations(&start, &end);
        let mut moved = For {
            var,
            start,
            end,
            ..dense.with_body(body)
        };
        for &array in stored {
            if ownership(self.function, &self.around, &moved, array, Effort::Static)
                .ok()?
                .needs_exact_indices
            {
                forbid_overflow_in_indices(self.function, &mut moved.body, array);
            }
            elements::store_last(self.function, &mut moved.body, array);
        }
        Some((runs, outer.with_body(vec![Stmt::For(Box::new(moved))])))
    }
}

/// The bounds have left their guards, such as `if d > 0` around `0..d - 1`. A difference that wraps counts as no iterations.
fn has_iterations(start: &Expr, end: &Expr) -> Expr {
    let mut condition = start.clone().op(Op::Lt, end.clone());
    for bound in [start, end] {
        bound.each(&mut |node| {
            if let ExprKind::Op(Op::Sub, operands) = &node.kind {
                let is_exact = operands[1].clone().op(Op::Le, operands[0].clone());
                condition = is_exact.op(Op::And, condition.clone());
            }
        });
    }
    condition.holds()
}

/// A dense loop that stands in another `for`, and writes the same elements in each of that one's iterations.
fn repeated_loop(
    body: &[Stmt],
    definitions: &Definitions,
    is_dense: &dyn Fn(&For) -> bool,
) -> Option<For> {
    let mut found = None;
    visit(body, &mut |stmt| {
        let Stmt::For(middle) = stmt else { return };
        visit(&middle.body, &mut |stmt| match stmt {
            Stmt::For(inner)
                if found.is_none()
                    && is_dense(inner)
                    && writes_regardless_of(inner, middle.var, definitions) =>
            {
                found = Some((**inner).clone());
            }
            _ => {}
        });
    });
    found
}

fn writes_regardless_of(inner: &For, var: VarId, definitions: &Definitions) -> bool {
    let stored = Effects::of(&inner.body).stored;
    let mut all = stored.iter().flat_map(|&array| touches(&inner.body, array));
    !stored.is_empty() && all.all(|touch| !definitions.resolve(&touch.access.index).reads(var))
}

/// Whether the loop assigns to no variable from outside it, and holds no other that is `alike`.
fn keeps_to_itself(inner: &For, is_alike: &dyn Fn(&For) -> bool) -> bool {
    let mut holds_another = false;
    visit(&inner.body, &mut |stmt| {
        holds_another |= matches!(stmt, Stmt::For(other) if is_alike(other))
    });
    !holds_another && Effects::of(&inner.body).assigned_outside().next().is_none()
}

fn has_jump(block: &Block) -> bool {
    let mut found = false;
    visit(block, &mut |stmt| {
        found |= matches!(stmt, Stmt::Break(_) | Stmt::Continue)
    });
    found
}
