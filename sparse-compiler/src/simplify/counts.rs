//! Replaces a loop that only counts its iterations: `for k in a..b { n += 1; }` becomes `n += b.max(a) - a`.

use crate::analysis::literal_step;
use crate::parallel;
use crate::serial::{Block, Function, Stmt, Ty, rewrite};

pub fn close_counting_loops(function: &Function, block: &mut Block) {
    rewrite(block, &mut |stmt, out| {
        if let Stmt::For(inner) = &stmt
            && !inner.inclusive
            && inner.adapters.is_empty()
            && inner.start.ty == Ty::USIZE
            && let [only] = &inner.body[..]
            && let Some(step) = literal_step(only)
        {
            let total = function.read(step.var, inner.span);
            let steps = parallel::count(&inner.start, &inner.end);
            return out.push(Stmt::Assign(total.clone(), step.after(total, steps)));
        }
        out.push(stmt);
    });
}
