//! Checks an index that runs along with a parallel loop once, before the loop.
//!
//! `for i in a..b { y[i] = x[i + 1]; }` gets a check of `a..b` against `y` and of `a + 1..b + 1` against `x`. Only accesses
//! that every iteration makes give such a check, so no fault leaves its guard.

use super::strided;
use crate::parallel::{self, Loop, Node, Program, serialize};
use crate::serial::{
    Access, ArrayId, Block, Cause, ExprKind, Function, Op, RangeCheck, SiteId, Stmt, VarId,
};
use std::collections::BTreeMap;

/// The access of an array that lies furthest ahead of the loop's variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Furthest {
    shift: i128,
    site: SiteId,
}

type Reach = BTreeMap<ArrayId, Furthest>;

/// Tells whether a loop, which may stand in another, also gets the checks of `strided`.
pub type WantsStrided<'a> = &'a dyn Fn(Option<&Loop>, &Loop) -> bool;

pub fn hoist_ranges(
    function: &mut Function,
    program: &mut Program,
    wants_strided: WantsStrided<'_>,
) {
    hoist_in(function, program, None, wants_strided);
}

fn hoist_in(
    function: &mut Function,
    program: &mut Program,
    around: Option<&Loop>,
    wants_strided: WantsStrided<'_>,
) {
    for mut node in std::mem::take(program) {
        if let Node::Loop(inner) = &mut node {
            let mut checks = hoist(function, inner);
            if wants_strided(around, inner) {
                checks.extend(strided::hoist(function, inner));
            }
            parallel::append(program, [Node::Serial(checks)]);
            let whole = (**inner).clone();
            hoist_in(function, &mut inner.body, Some(&whole), wants_strided);
        } else {
            for inner in node.programs_mut() {
                hoist_in(function, inner, around, wants_strided);
            }
        }
        parallel::append(program, [node]);
    }
}

/// Marks the accesses, and gives the checks that stand for theirs.
fn hoist(function: &Function, inner: &mut Loop) -> Block {
    let reach = certain(function, &serialize(&inner.body), inner.var, &mut true);
    let var = inner.var;
    each_own_access(&mut inner.body, &mut |access| mark(access, var, &reach));
    if let Some(scan) = &mut inner.scan {
        each_access_outside_loops(&mut scan.count, &mut |access| mark(access, var, &reach));
    }
    let ends_at = |array: ArrayId| matches!(inner.end.kind, ExprKind::Len(own) if own == array);
    let needed = reach
        .into_iter()
        .filter(|&(array, furthest)| furthest.shift != 0 || !ends_at(array));
    let check = |(array, Furthest { shift, site })| {
        let (start, end) = (inner.start.clone(), inner.end.clone());
        Stmt::CheckRange(Box::new(RangeCheck {
            array,
            start,
            end,
            shift,
            site,
        }))
    };
    needed.map(check).collect()
}

/// The literal that the index adds to `var`, if it has that form.
pub fn shift(access: &Access, var: VarId) -> Option<i128> {
    match &access.index.kind {
        ExprKind::Var(own) if *own == var => Some(0),
        ExprKind::Op(Op::Add, both) | ExprKind::Checked(Op::Add, both, _) => {
            match (&both[0].kind, &both[1].kind) {
                (ExprKind::Var(own), ExprKind::Int(shift))
                | (ExprKind::Int(shift), ExprKind::Var(own)) => {
                    Some(*shift).filter(|&shift| *own == var && shift <= i32::MAX.into())
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// `is_reached` turns false at an `assert!`, whose own message should win, and at a print, which should come out.
fn certain(function: &Function, block: &[Stmt], var: VarId, is_reached: &mut bool) -> Reach {
    let mut reach = Reach::new();
    for stmt in block {
        if !*is_reached {
            break;
        }
        let mut found = Vec::new();
        let mut note = |access: &Access| {
            found.extend(shift(access, var).map(|shift| {
                (
                    access.array,
                    Furthest {
                        shift,
                        site: access.site,
                    },
                )
            }));
        };
        for expr in stmt.exprs() {
            expr.each_certain(&mut |node| {
                if let ExprKind::Load(access) = &node.kind {
                    note(access);
                }
            });
        }
        match stmt {
            Stmt::Store(access, _) | Stmt::Update(access, ..) => note(access),
            Stmt::If(_, then, otherwise) => {
                let mut is_past_otherwise = true;
                let then = certain(function, then, var, is_reached);
                let otherwise = certain(function, otherwise, var, &mut is_past_otherwise);
                let in_both = |(array, own): (ArrayId, Furthest)| {
                    Some((array, own.min(*otherwise.get(&array)?)))
                };
                found.extend(then.into_iter().filter_map(in_both));
                *is_reached &= is_past_otherwise;
            }
            Stmt::Check(.., site) => *is_reached = function.sites[*site].cause != Cause::Assertion,
            Stmt::Print(..) => *is_reached = false,
            _ => {}
        }
        for (array, new) in found {
            let known = reach.entry(array).or_insert(new);
            if new.shift > known.shift {
                *known = new;
            }
        }
    }
    reach
}

fn mark(access: &mut Access, var: VarId, reach: &Reach) {
    let is_covered = |shift: i128| {
        reach
            .get(&access.array)
            .is_some_and(|furthest| shift <= furthest.shift)
    };
    if shift(access, var).is_some_and(is_covered) {
        access.is_hoisted = true;
        // An index that is in range has not overflowed.
        if let ExprKind::Checked(op, operands, _) = &mut access.index.kind {
            access.index.kind = ExprKind::Op(*op, std::mem::take(operands));
        }
    }
}

/// Calls `f` on the accesses of a loop's body, but for those in inner loops: there a hoisted check would also say, wrongly,
/// that an element is wanted only once.
pub(super) fn each_own_access(program: &mut [Node], f: &mut dyn FnMut(&mut Access)) {
    for node in program {
        match node {
            Node::Serial(block) => each_access_outside_loops(block, f),
            Node::If(_, then, otherwise) => {
                each_own_access(then, f);
                each_own_access(otherwise, f);
            }
            _ => {}
        }
    }
}

fn each_access_outside_loops(block: &mut [Stmt], f: &mut dyn FnMut(&mut Access)) {
    for stmt in block {
        stmt.own_accesses(&mut |access| f(access));
        if let Stmt::If(_, then, otherwise) = stmt {
            each_access_outside_loops(then, f);
            each_access_outside_loops(otherwise, f);
        }
    }
}
