//! Brings the inner loops that write arrays to the form in which their iterations can be numbered as events: they count
//! upwards, and run to their end.
//!
//! A `break` becomes a bound, if what decides it does not depend on the loop's writes:
//!
//! ```text
//! for k in a..b { if col[k] > i { break; } update(k); }
//! ```
//!
//! becomes
//!
//! ```text
//! let mut past = b;
//! for probe in a..b { if col[probe] > i { past = probe + 1; break; } }
//! for k in a..past { if !(col[k] > i) { update(k); } }
//! ```

use crate::analysis::Unknown;
use crate::extract::counting::Counting;
use crate::serial::{Block, Effects, For, Function, Op, Stmt, replace, rewrite, visit_mut};
use crate::simplify::replace_breaks;

/// Tells whether any had another form.
pub fn number_inner_loops(function: &mut Function, body: &mut Block) -> bool {
    let mut has_changed = false;
    rewrite(body, &mut |stmt, out| match stmt {
        Stmt::For(mut inner) if !Effects::of(&inner.body).stored.is_empty() => {
            if !inner.counts_up() {
                let counting = Counting::new(function, &mut inner, out);
                *inner = counting.apply(&inner, inner.body.clone());
                has_changed = true;
            }
            match without_breaks(function, &inner) {
                Some(bounded) => {
                    out.extend(bounded);
                    has_changed = true;
                }
                None => out.push(Stmt::For(inner)),
            }
        }
        other => out.push(other),
    });
    has_changed
}

/// `None` if it has none, or if they cannot be found ahead.
fn without_breaks(function: &mut Function, inner: &For) -> Option<Block> {
    inner.exit()?;
    let mut block = Block::new();
    let start = function.bind("first", inner.start.clone(), &mut block);
    let past = function.bind_mutable("past", inner.end.clone(), &mut block);
    let end = function.bind("end", past.clone(), &mut block);

    let next = function.read(inner.var, inner.span);
    let note = Stmt::Assign(past.clone(), next.op_literal(Op::WrappingAdd, 1));
    let exit = vec![note, Stmt::Break(inner.span)];
    let mut probing = inner.body.clone();
    replace_breaks(function, &mut probing, &|leaving| {
        [leaving, exit.clone()].concat()
    });
    let effects = Effects::of(&inner.body);
    let unknown = Unknown {
        vars: effects.assigned_outside().collect(),
        arrays: effects.stored,
        ..Unknown::default()
    };
    let probing = unknown.slice(&probing, &|stmt| stmt.assigns(&past)).ok()?;
    let mut search = For::plain(inner.var, start.clone(), end, probing, inner.span);
    search.source.header = format!("search for the end of `{}`", inner.source.header);
    block.push(with_own_variables(function, search));

    let mut body = inner.body.clone();
    replace_breaks(function, &mut body, &|leaving| leaving);
    let end = function.bind("past", past, &mut block);
    block.push(Stmt::For(Box::new(For {
        start,
        end,
        ..inner.with_body(body)
    })));
    Some(block)
}

/// The loop with new variables in place of those that it declares, so that it can stand beside its original.
fn with_own_variables(function: &mut Function, copy: For) -> Stmt {
    let span = copy.span;
    let mut block = vec![Stmt::For(Box::new(copy))];
    for old in Effects::of(&block).declared {
        function.vars.push(function.vars[old].clone());
        let new = function.vars.len() - 1;
        replace(&mut block, old, &function.read(new, span));
        visit_mut(&mut block, &mut |stmt| match stmt {
            Stmt::Let(var, _) | Stmt::Try(_, var) if *var == old => *var = new,
            Stmt::For(own) if own.var == old => own.var = new,
            _ => {}
        });
    }
    block.remove(0)
}
