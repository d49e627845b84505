//! The choices for the CPU. Its few threads take no extra passes over the data, and its control flow is Rust's own.

use super::{levels, windows};
use crate::analysis::Definitions;
use crate::checks::{hoist_invariant_loads, hoist_ranges, shift};
use crate::parallel::{self, Loop, Node, Order, Program, serial, serialize};
use crate::serial::{
    Access, ArrayId, Effects, Expr, ExprKind, Function, Op, Stmt, Storage, VarId, accesses, nodes,
    uses_list, visit, visit_exprs,
};
use std::collections::{BTreeMap, BTreeSet};

/// A body of up to this many nodes takes about as long as an atomic update.
const SMALL_BODY: usize = 128;

/// How a loop's iterations are dealt out to threads.
pub enum Chunks {
    /// In equal shares of short iterations.
    Light,
    /// The same for iterations with inner loops, which together take this many steps in each.
    Dense(Expr),
    /// In more and smaller shares, since an iteration may have any length.
    Heavy,
    /// In shares with about as many entries of these offsets each.
    Rows(ArrayId),
}

/// `array[positions[i]]`, which can be prefetched.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Lookup {
    pub array: ArrayId,
    pub positions: ArrayId,
}

pub fn program(function: &mut Function, program: Program) -> Program {
    let mut program = parallel::choose(program, false);
    parallel::rewrite_outermost(&mut program, &mut unswitch);
    parallel::rewrite_outermost(&mut program, &mut |mut outer| {
        keep_updates_in_turn(&mut outer.body, &outer.accumulated);
        vec![outer.into()]
    });
    levels::keep(function, &mut program, &mut |_| true);
    parallel::rewrite_outermost(&mut program, &mut |mut outer| {
        outer.windows = windows::find(&outer);
        vec![outer.into()]
    });
    // The loops that will be serial have their checks hoisted too, so that they vectorise.
    hoist_ranges(function, &mut program, &|_, _| true);
    parallel::rewrite_outermost(&mut program, &mut |mut outer| {
        // A scan counts in stretches that are too short to claim a window for.
        let counted = Effects::of(outer.scan.as_ref().map_or(&[], |scan| &scan.count)).loaded;
        outer
            .windows
            .retain(|window| !counted.contains(&window.array));
        if !gains_by_windows(function, &outer) {
            outer.windows.clear();
        }
        let may_spread = outer.windows.is_empty() && outer.scan.is_none();
        levels::serialize_unwanted(&mut outer, &mut |inner| {
            may_spread
                && inner.level == 2
                && inner.own.scan.is_none()
                && inner.own.order.is_any()
                && inner.own.to_serial().is_brief() == Some(false)
        });
        vec![outer.into()]
    });
    parallel::each_block(&mut program, &mut |block| {
        hoist_invariant_loads(function, block)
    });
    program
}

/// An inner loop takes more threads only when it is long, which is too rare to pay for atomics in all rows. So one that
/// accumulates into any array but the `shared` ones runs in turn.
fn keep_updates_in_turn(body: &mut Program, shared: &[ArrayId]) {
    parallel::rewrite_outermost(body, &mut |mut inner| {
        if !inner.accumulated.iter().all(|array| shared.contains(array)) {
            inner.accumulated.retain(|array| shared.contains(array));
            inner.order = Order::InTurn;
        }
        keep_updates_in_turn(&mut inner.body, shared);
        vec![inner.into()]
    });
}

/// Takes an `if` that is the whole body, and the same in all iterations, out of the loop.
fn unswitch(outer: Loop) -> Program {
    if let [Node::Serial(block)] = &outer.body[..]
        && let [Stmt::If(condition, then, otherwise)] = &block[..]
        && otherwise.is_empty()
        && !condition.may_fault()
        && let Some(condition) = Definitions::of(block).invariant(condition, outer.var)
    {
        let guarded = Loop {
            body: serial(then.clone()),
            ..outer.clone()
        };
        return vec![Node::If(condition, vec![guarded.into()], Program::new())];
    }
    vec![outer.into()]
}

/// Plain memory pays where a loop can vectorise, or keep an element in a register. It costs the threads for long rows.
fn gains_by_windows(function: &Function, outer: &Loop) -> bool {
    let body = serialize(&outer.body);
    if !Effects::of(&body).loops {
        return lookups(function, outer).is_empty();
    }
    let mut found = false;
    visit(&body, &mut |stmt| {
        if let Stmt::For(inner) = stmt {
            let stored = Effects::of(&inner.body).stored;
            found |= outer
                .windows
                .iter()
                .any(|window| stored.contains(&window.array));
        }
    });
    found
}

/// Those that all iterations make, written so or through a `let`.
pub fn lookups(function: &Function, outer: &Loop) -> BTreeSet<Lookup> {
    let body = serialize(&outer.body);
    let loaded_from = |expr: &Expr| match &expr.kind {
        ExprKind::Load(access)
            if access.is_hoisted
                && shift(access, outer.var) == Some(0)
                && function.arrays[access.array].storage == Storage::Positions =>
        {
            Some(access.array)
        }
        _ => None,
    };
    let mut named = BTreeMap::new();
    visit(&body, &mut |stmt| {
        if let Stmt::Let(var, Some(value)) = stmt {
            named.extend(loaded_from(value).map(|positions| (*var, positions)));
        }
    });
    let lookup = |access: &Access| {
        let by_name = || named.get(&access.index.as_var()?).copied();
        let positions = loaded_from(&access.index).or_else(by_name)?;
        Some(Lookup {
            array: access.array,
            positions,
        })
    };
    accesses(&body).iter().filter_map(lookup).collect()
}

/// Whether the `if` only moves the index that its own condition loads at, as `if a[low + half] <= key { low += half; }` does.
/// No processor predicts which way such a search goes, so it is better not to branch.
pub fn is_search_step(condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> bool {
    let ([Stmt::Assign(target, value)], []) = (then, otherwise) else {
        return false;
    };
    let loads_at = |var: VarId| {
        condition.any(&mut |part| matches!(&part.kind, ExprKind::Load(at) if at.index.reads(var)))
    };
    target.ty.range().is_some()
        && target
            .as_var()
            .is_some_and(|var| loads_at(var) && value.reads(var))
        && !value.may_fault()
}

/// Whether atomics would be most of the loop's time, so that it may be faster on one thread without them.
pub fn is_mostly_updates(outer: &Loop) -> bool {
    let body = serialize(&outer.body);
    let mut has_slow_function = false;
    visit_exprs(&body, &mut |expr| {
        has_slow_function |= matches!(expr.kind, ExprKind::Op(Op::Math(_), _));
    });
    nodes(&body) <= SMALL_BODY && !has_slow_function && !uses_list(&body)
}

pub fn chunks(function: &Function, outer: &Loop) -> Chunks {
    let body = serialize(&outer.body);
    let definitions = Definitions::of(&body);
    if !definitions.effects.loops {
        return Chunks::Light;
    }
    let mut offsets = None;
    visit(&body, &mut |stmt| {
        if let (Stmt::For(inner), None) = (stmt, offsets)
            && let Some(row) = definitions.row(&inner.start, &inner.end)
            && row.row.as_var() == Some(outer.var)
            && function.arrays[row.offsets].storage == Storage::Positions
        {
            offsets = Some(row.offsets);
        }
    });
    let dense = || steps(&body, &definitions, outer.var, outer.span).map(Chunks::Dense);
    offsets
        .map(Chunks::Rows)
        .or_else(dense)
        .unwrap_or(Chunks::Heavy)
}

/// About how many innermost iterations the block runs, if that is known before the loop over `counter`.
fn steps(
    block: &[Stmt],
    definitions: &Definitions,
    counter: VarId,
    span: proc_macro2::Span,
) -> Option<Expr> {
    let mut sum: Option<Expr> = None;
    for stmt in block
        .iter()
        .filter(|stmt| Effects::of(std::slice::from_ref(stmt)).loops)
    {
        let inside: Vec<Stmt> = stmt.blocks().into_iter().flatten().cloned().collect();
        let inside = steps(&inside, definitions, counter, span)?;
        let own = match stmt {
            Stmt::For(inner) if inner.start.ty == inside.ty => {
                let count =
                    definitions.invariant(&parallel::count(&inner.start, &inner.end), counter)?;
                (!count.may_fault()).then(|| count.op(Op::Mul, inside))?
            }
            Stmt::If(..) => inside,
            _ => return None,
        };
        sum = Some(
            sum.into_iter()
                .fold(own, |own, earlier| earlier.op(Op::Add, own)),
        );
    }
    Some(sum.unwrap_or(Expr::usize(1, span)))
}
