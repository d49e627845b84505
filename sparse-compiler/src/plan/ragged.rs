//! Finds the loops `for k in p[row]..p[row + 1]`, and makes offsets that fall a fault.

use super::owned::Prover;
use super::values::Values;
use crate::serial::{
    ArrayId, Block, Cause, Expr, ExprKind, For, Function, Op, Ragged, Stmt, Storage, rewrite, visit,
};

pub fn mark(function: &mut Function, values: &Values, block: &mut Block) {
    rewrite(block, &mut |mut stmt, out| {
        if let Stmt::For(inner) = &mut stmt
            && let Some((offsets, row)) = offsets_and_row(function, values, inner)
        {
            let site = function.site(
                Cause::FallingOffsets,
                &function.arrays[offsets].name.clone(),
                inner.start.span,
            );
            inner.start = function.simplify("begin", inner.start.clone(), out);
            inner.end = function.simplify("end", inner.end.clone(), out);
            out.push(in_order(&inner.start, &inner.end, site));
            inner.ragged = Some(Ragged { offsets, row, site });
        }
        out.push(stmt);
    });
}

fn in_order(begin: &Expr, end: &Expr, site: usize) -> Stmt {
    Stmt::Check(
        begin.clone().op(Op::Le, end.clone()),
        vec![begin.clone(), end.clone()],
        site,
    )
}

fn offsets_and_row(function: &Function, values: &Values, inner: &For) -> Option<(ArrayId, Expr)> {
    let (ExprKind::Load(begin), ExprKind::Load(end)) = (
        values.resolve(&inner.start).kind,
        values.resolve(&inner.end).kind,
    ) else {
        return None;
    };
    let are_offsets = function.arrays[begin.array].storage == Storage::Positions
        && !values.effects.stored.contains(&begin.array);
    let are_neighbours = begin.array == end.array
        && values
            .poly(&end.index)
            .minus(&values.poly(&begin.index))
            .is_one();
    (are_offsets && are_neighbours && !inner.inclusive).then_some((begin.array, *begin.index))
}

/// Whether the loop's rows are the iterations themselves.
pub fn is_direct(prover: &Prover<'_>, ragged: &Ragged) -> bool {
    prover
        .shift_of_row(&prover.values.poly(&ragged.row))
        .is_some_and(|shift| shift.is_zero())
}

/// Checks for the top of the body, of each row that may skip its ragged loop. What entries own, and the plan of the tiles,
/// are sound only if no offsets fall, those of skipped rows included.
pub fn checks_of_skipped_rows(function: &mut Function, values: &Values, top: &For) -> Block {
    let prover = Prover {
        function,
        values,
        var: top.var,
    };
    let (mut checked, mut skipped, mut certain) = (Vec::new(), Vec::new(), true);
    for stmt in &top.body {
        visit(std::slice::from_ref(stmt), &mut |nested| {
            if let Stmt::For(inner) = nested
                && let Some(ragged) = &inner.ragged
                && let Some(shift) = prover.shift_of_row(&values.poly(&ragged.row))
                && !checked.contains(&(ragged.offsets, shift.clone()))
            {
                // A row that takes more than arithmetic to find is checked only where the loop is reached.
                if !(ragged.row.may_fault() || certain && std::ptr::eq(nested, stmt)) {
                    skipped.push(ragged.clone());
                }
                checked.push((ragged.offsets, shift));
            }
        });
        certain &= !stmt.jumps(&mut |_| true);
    }
    let check = |Ragged { offsets, row, site }: Ragged| {
        let (span, mut block) = (function.sites[site].span, Vec::new());
        let next = row.clone().op(Op::Add, Expr::usize(1, span));
        let [begin, end] = [("begin", &row), ("end", &next)].map(|(name, index)| {
            let access = function.access(offsets, index.clone(), span);
            function.bind(name, function.load(access), &mut block)
        });
        block.push(in_order(&begin, &end, site));
        Stmt::If(
            row.op(Op::Max, next)
                .op(Op::Lt, function.length(offsets, span)),
            block,
            Vec::new(),
        )
    };
    skipped.into_iter().map(check).collect()
}
