//! Makes the parallel loop, once all that its iterations share is known.

use super::counting::iterations_before;
use super::sharing::{Sharing, Write};
use super::temporaries::allocating;
use super::{Dependence, Extractor};
use crate::analysis::Unknown;
use crate::parallel::{self, Combiner, Loop, Node, Order, Program, Scan, has_loop, join};
use crate::serial::{
    ArrayId, Block, Expr, ExprKind, For, Stmt, Ty, VarId, replace, visit_exprs_mut,
};
use crate::simplify::close_counting_loops;

impl Extractor<'_> {
    /// For an outermost loop whose inner iterations are known to keep to their own elements of `owned`.
    pub(super) fn nest_owning_entries(
        &mut self,
        counted: For,
        sharing: &Sharing,
        owned: impl IntoIterator<Item = ArrayId>,
    ) -> Result<Program, Dependence> {
        self.owned_by_entries.extend(owned);
        let program = self.nest(counted, sharing, 0);
        self.owned_by_entries.clear();
        program
    }

    /// `counted` counts upwards in `usize`, and has no scatter.
    pub(super) fn nest(
        &mut self,
        counted: For,
        sharing: &Sharing,
        depth: usize,
    ) -> Result<Program, Dependence> {
        let scan = if sharing.totals.is_empty() {
            None
        } else {
            Some(Scan {
                totals: sharing.totals.clone(),
                count: self.count_of(&counted.body, sharing)?,
            })
        };
        self.around.push(counted.with_body(Block::new()));
        let body = self.block(counted.body.clone(), depth + 1);
        self.around.pop();
        let nest = Loop {
            var: counted.var,
            start: counted.start.clone(),
            end: counted.end.clone(),
            body,
            reductions: sharing.reductions.clone(),
            scan,
            accumulated: sharing.arrays(|write| matches!(write, Write::Accumulate(_))),
            reasons: self.reasons(sharing),
            order: Order::Any,
            is_preparation: false,
            windows: Vec::new(),
            source: counted.source.clone(),
            span: counted.span,
        };
        let wide = match &nest.scan {
            Some(scan) if depth == 0 && has_loop(&nest.body) => {
                self.count_rows_first(&counted, sharing, scan)
            }
            _ => None,
        };
        let narrow = vec![Node::Loop(Box::new(nest))];
        Ok(match wide {
            Some(wide) => vec![Node::Either { wide, narrow }],
            None => narrow,
        })
    }

    /// What a pass ahead of the loop cannot know.
    pub(super) fn unknown_ahead(sharing: &Sharing) -> Unknown {
        let is_owned = |write: &Write| matches!(write, Write::Owned(_) | Write::Independent);
        Unknown {
            vars: sharing.carried().collect(),
            arrays: sharing
                .arrays(|write| !is_owned(write))
                .into_iter()
                .collect(),
            owned: sharing.arrays(is_owned).into_iter().collect(),
        }
    }

    fn count_of(&self, body: &[Stmt], sharing: &Sharing) -> Result<Block, Dependence> {
        let count =
            Self::unknown_ahead(sharing).slice(body, &|stmt| is_step_of_total(stmt, sharing));
        let mut count = count.map_err(|obstacle| Dependence {
            cause: "each iteration needs the total of the earlier ones, and what they add is not known until they have run".to_owned(),
            span: obstacle.wanted,
            other: Some((obstacle.cause, "the step depends on this".to_owned())),
            is_allowed: false,
        })?;
        close_counting_loops(self.function, &mut count);
        Ok(with_wrapping_steps(count, sharing))
    }

    /// Three loops in place of a scan, so that its inner loops can be parallel too: the first counts for each row, the second
    /// scans those counts, and the third runs each row from its own totals.
    fn count_rows_first(
        &mut self,
        counted: &For,
        sharing: &Sharing,
        scan: &Scan,
    ) -> Option<Program> {
        let span = counted.span;
        let rows = parallel::count(&counted.start, &counted.end);
        if !self.host.knows(self.function, &rows) {
            return None;
        }
        let row = iterations_before(self.function, counted.var, &counted.start);
        let (mut count, mut scanning, mut body) =
            (scan.count.clone(), Block::new(), counted.body.clone());
        let mut arrays = Vec::new();
        for total in &scan.totals {
            let declared = self.function.vars[total.var].clone();
            let Combiner::Fold(fold) = total.operator else {
                return None;
            };
            if !declared.ty.is_number() {
                return None;
            }
            let array =
                self.temporary_array(&format!("{}_of_row", declared.name), declared.ty.clone());
            let element = self.function.access(array, row.clone(), span);
            let stored = self.function.load(element.clone());
            let counted = self.own_copy(
                &mut count,
                total.var,
                Expr::identity(fold, &declared.ty, span),
            );
            count.push(Stmt::Store(element.clone(), counted));
            let running = self.function.read(total.var, span);
            let added = self.function.bind("added", stored.clone(), &mut scanning);
            scanning.extend([
                Stmt::Store(element, running.clone()),
                Stmt::fold(&running, fold.op(), added),
            ]);
            self.own_copy(&mut body, total.var, stored);
            arrays.push(array);
        }
        let owned = Sharing::owning(&arrays);
        let scanned = Sharing {
            totals: scan.totals.clone(),
            ..owned.clone()
        };
        let rest = Sharing {
            totals: Vec::new(),
            ..sharing.clone()
        };
        let program = join([
            self.nest(pass(counted, "count", count), &owned, 0).ok()?,
            self.nest(pass(counted, "scan", scanning), &scanned, 0)
                .ok()?,
            self.nest(counted.with_body(body), &rest, 0).ok()?,
        ]);
        Some(allocating(
            arrays.into_iter().map(|array| (array, rows.clone())),
            program,
        ))
    }

    /// Has the body use a variable of its own, which starts as `initial`, in place of `var`.
    pub(super) fn own_copy(&mut self, body: &mut Block, var: VarId, initial: Expr) -> Expr {
        let name = self.function.vars[var].name.clone();
        let mut declaration = Block::new();
        let copy = self.function.bind_mutable(&name, initial, &mut declaration);
        replace(body, var, &copy);
        body.splice(..0, declaration);
        copy
    }

    /// A loop over `0..end` that the compiler adds. `body` is given its variable.
    pub(super) fn added_loop(
        &mut self,
        header: String,
        end: Expr,
        sharing: &Sharing,
        body: impl FnOnce(&mut Self, Expr) -> Block,
    ) -> Program {
        let span = end.span;
        let var = self.function.temporary("slot", Ty::USIZE, span);
        let body = body(self, self.function.read(var, span));
        let mut added = For::plain(var, Expr::usize(0, span), end, body, span);
        added.source.header = header;
        self.added_loop_of(&added, sharing)
    }

    /// The same for a loop that is written out. The loops inside it stay serial.
    pub(super) fn added_loop_of(&self, added: &For, sharing: &Sharing) -> Program {
        let added = Loop {
            var: added.var,
            start: added.start.clone(),
            end: added.end.clone(),
            body: parallel::serial(added.body.clone()),
            reductions: Vec::new(),
            scan: None,
            accumulated: sharing.arrays(|write| matches!(write, Write::Accumulate(_))),
            reasons: Vec::new(),
            order: Order::Any,
            is_preparation: false,
            windows: Vec::new(),
            source: added.source.clone(),
            span: added.span,
        };
        vec![added.into()]
    }
}

fn is_step_of_total(stmt: &Stmt, sharing: &Sharing) -> bool {
    matches!(stmt, Stmt::Assign(target, _) if sharing.totals.iter().any(|total| target.root() == Some(total.var)))
}

/// A count starts from the identity, so `n -= 1` may wrap there. The loop itself checks its true totals.
fn with_wrapping_steps(mut count: Block, sharing: &Sharing) -> Block {
    visit_exprs_mut(&mut count, &mut |expr| {
        let is_step = sharing.totals.iter().any(|total| expr.reads(total.var));
        if let (true, ExprKind::Checked(op, operands, _)) = (is_step, &mut expr.kind) {
            expr.kind = ExprKind::Op(*op, std::mem::take(operands));
        }
    });
    count
}

/// An extra pass of a loop, with another body.
pub fn pass(counted: &For, purpose: &str, body: Block) -> For {
    let mut pass = counted.with_body(body);
    pass.source.header = format!("{purpose} for `{}`", counted.source.header);
    pass
}
