//! Finds the parameters that a kernel fills without reading them, so that the runtime can tell when data that a fault
//! spoiled is good again.
//!
//! In `for i in 0..n { out[i] = x[i]; sum[i] += x[i]; }`, `out` is filled if `n` is its length, which the launch checks.
//! `sum` is not, since it is read.

use super::{HostValue, HostValues, Kind, touches};
use crate::serial::{Access, ArrayId, Expr, Function, Stmt, Storage, Ty};

pub struct Filled {
    pub array: ArrayId,
    /// The kernel stores every element below this.
    pub end: HostValue,
}

pub fn filled(function: &Function) -> Vec<Filled> {
    let mut host = HostValues::new(function);
    host.learn(function, &function.body);
    let mut filled = Vec::new();
    let mut note = |array: ArrayId, end: &Expr| {
        if touches(&function.body, array)
            .iter()
            .all(|touch| touch.kind == Kind::Store)
        {
            filled.extend(host.value(function, end).map(|end| Filled { array, end }));
        }
    };
    for store in certain_stores(&function.body) {
        if function.arrays[store.array].storage == Storage::Scalar {
            note(store.array, &Expr::usize(1, store.span));
        }
    }
    for stmt in &function.body {
        if let Stmt::For(inner) = stmt
            && inner.start.is_zero()
            && inner.end.ty == Ty::USIZE
            && inner.steps().next().is_none()
            && inner.exit().is_none()
        {
            for store in
                certain_stores(&inner.body).filter(|store| store.index.as_var() == Some(inner.var))
            {
                note(store.array, &inner.end);
            }
        }
    }
    filled
}

/// The stores that every run of `block` makes, unless it faults.
fn certain_stores(block: &[Stmt]) -> impl Iterator<Item = &Access> {
    let reached = block.iter().take_while(|stmt| !stmt.jumps(&mut |_| true));
    reached.filter_map(|stmt| match stmt {
        Stmt::Store(access, _) => Some(access),
        _ => None,
    })
}
