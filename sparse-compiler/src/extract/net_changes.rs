//! Sums into an array of positions, where some steps go up and others down.
//!
//! A position must never fall below zero. The serial loop may see to that by the order of its steps, but atomics take them in
//! any order. So they add up each element's net change, which may wrap, and a second loop applies it:
//!
//! ```text
//! for k in 0..n {                 for k in 0..n { change[from[k]] -= 1; change[to[k]] += 1; }
//!     count[from[k]] -= 1;        for j in 0..count.len() {
//!     count[to[k]] += 1;              if change[j] != 0 { count[j] += change[j]; }
//! }                               }
//! ```

use super::candidate::Candidate;
use super::sharing::{Sharing, Write};
use super::temporaries::allocating;
use super::{Dependence, Extractor};
use crate::analysis::{Definitions, Kind, Touch, touches};
use crate::parallel::{Program, join};
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, Fold, Op, Stmt, Storage, Ty, visit_accesses_mut,
};

impl Extractor<'_> {
    /// Whether the body only adds to the positions in `array`, and may do so in both directions.
    pub(super) fn steps_both_ways(&self, body: &[Stmt], array: ArrayId) -> bool {
        if self.function.arrays[array].storage != Storage::Positions {
            return false;
        }
        let all = touches(body, array);
        if Touch::common_fold(&all) != Some(Fold::Sum) {
            return false;
        }
        let definitions = Definitions::of(body);
        let may_be_negative =
            |step: &Expr| !is_never_negative(&definitions.resolve(step), &definitions.effects);
        all.iter().any(|touch| {
            touch.kind != all[0].kind
                || matches!(touch.kind, Kind::Update(Op::WrappingAdd | Op::WrappingSub))
                || touch.value.as_ref().is_some_and(may_be_negative)
        })
    }

    /// The version of the loop that accumulates the changes of `array` apart.
    pub(super) fn version_with_net_changes(
        &mut self,
        candidate: &Candidate,
        body: &Block,
        sharing: &Sharing,
        array: ArrayId,
    ) -> Result<Program, Dependence> {
        let span = candidate.written.span;
        let name = self.function.arrays[array].name.clone();
        let changes = self.temporary_array(&format!("{name}_change"), Ty::USIZE);
        let len = self.function.length(array, span);

        let mut body = body.clone();
        visit_accesses_mut(&mut body, &mut |access| {
            if access.array == array {
                access.array = changes;
            }
        });
        let mut sharing = sharing.clone();
        sharing.writes.remove(&array);
        sharing.writes.insert(changes, Write::Accumulate(Fold::Sum));
        let accumulating = self.version(candidate, &body, &sharing)?;

        let header = format!("clearing of the changes of `{name}`");
        let clearing = self.added_loop(header, len.clone(), &Sharing::default(), |this, at| {
            vec![this.set_entry(changes, at, Expr::usize(0, span))]
        });
        let header = format!("net change of `{name}`");
        let applying = self.added_loop(header, len.clone(), &Sharing::default(), |this, at| {
            let change = this.entry(changes, at.clone());
            let element = this.function.access(array, at, span);
            let changed = change.clone().op_literal(Op::Ne, 0);
            let update = Stmt::Update(element, Op::WrappingAdd, change);
            vec![Stmt::when(changed, vec![update])]
        });
        Ok(allocating(
            [(changes, len)],
            join([clearing, accumulating, applying]),
        ))
    }
}

/// Whether a resolved step is sure not to stand for a negative number by a huge one. What the loop is given counts as small.
fn is_never_negative(step: &Expr, effects: &Effects) -> bool {
    let all_operands = || {
        step.children()
            .into_iter()
            .all(|operand| is_never_negative(operand, effects))
    };
    match &step.kind {
        ExprKind::Int(value) => (0..=i64::MAX.into()).contains(value),
        ExprKind::Load(_) => true,
        ExprKind::Var(var) => !effects.declared.contains(var) && !effects.assigned.contains(var),
        ExprKind::Cast(from) => {
            from.ty == Ty::BOOL
                || from.ty.range().is_some_and(|(least, _)| least == 0) && all_operands()
        }
        ExprKind::Op(op, _) | ExprKind::Checked(op, ..) => {
            matches!(
                op,
                Op::Add | Op::Mul | Op::Div | Op::Rem | Op::Shr | Op::Min | Op::Max
            ) && all_operands()
        }
        _ => false,
    }
}
