//! Finds the one key at which a loop reads and writes some arrays.
//!
//! ```text
//! for i in 0..m { for k in p[i]..p[i + 1] { let v = col[k]; if depth[v] < 0 { depth[v] = level; } } }
//! ```
//!
//! Here each iteration of the inner loop is an *event*, and touches `depth` at the key `v` alone. So events with different
//! keys do not depend on each other through `depth`.

use super::{Definitions, same_number, touches};
use crate::serial::{ArrayId, Effects, Expr, For, Stmt};

pub struct Keyed {
    /// The inner loop whose iterations are the events, if those of the loop itself are not.
    pub inner: Option<For>,
    /// The first statement of an event that touches one of the arrays.
    pub first: usize,
    /// As it can be evaluated just before that statement.
    pub key: Expr,
}

impl Keyed {
    /// For the `body` of a loop.
    pub fn of(body: &[Stmt], arrays: &[ArrayId]) -> Option<Self> {
        Self::in_event(body, arrays).or_else(|| {
            let inner = only_loop(body, arrays)?;
            let jumps = inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true));
            let bounds = [&inner.start, &inner.end].map(|bound| Stmt::Discard(bound.clone()));
            let keyed = Self::in_event(&inner.body, arrays)
                .filter(|_| inner.counts_up() && !jumps && !touches_any(&bounds, arrays))?;
            Some(Self {
                inner: Some(inner.clone()),
                ..keyed
            })
        })
    }

    fn in_event(event: &[Stmt], arrays: &[ArrayId]) -> Option<Self> {
        let first = event
            .iter()
            .position(|stmt| touches_any(std::slice::from_ref(stmt), arrays))?;
        let rest = &event[first..];
        let definitions = Definitions::of(rest);
        let all = arrays.iter().flat_map(|&array| touches(rest, array));
        let indices = Vec::from_iter(all.map(|touch| definitions.resolve(&touch.access.index)));
        let key = indices[0].clone();
        let is_steady = !definitions.effects.disturbs(&key)
            && !definitions
                .effects
                .declared
                .iter()
                .any(|&var| key.reads(var));
        // Two names from before the first touch may stand for one value.
        let whole = Definitions::of(event);
        let is_key = |index: &Expr| same_number(&whole.resolve(index), &whole.resolve(&key));
        (is_steady && indices.iter().all(is_key)).then_some(Self {
            inner: None,
            first,
            key,
        })
    }
}

fn touches_any(block: &[Stmt], arrays: &[ArrayId]) -> bool {
    let effects = Effects::of(block);
    arrays
        .iter()
        .any(|array| effects.loaded.contains(array) || effects.stored.contains(array))
}

/// The `for` that has all touches of the arrays, under any guards.
fn only_loop<'b>(block: &'b [Stmt], arrays: &[ArrayId]) -> Option<&'b For> {
    let mut touching = block
        .iter()
        .filter(|stmt| touches_any(std::slice::from_ref(stmt), arrays));
    match (touching.next()?, touching.next()) {
        (Stmt::For(inner), None) => Some(inner),
        (Stmt::If(condition, then, otherwise), None)
            if !touches_any(&[Stmt::Discard(condition.clone())], arrays) =>
        {
            match [then, otherwise].map(|branch| touches_any(branch, arrays)) {
                [true, false] => only_loop(then, arrays),
                [false, true] => only_loop(otherwise, arrays),
                _ => None,
            }
        }
        _ => None,
    }
}
