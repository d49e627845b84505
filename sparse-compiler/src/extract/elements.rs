//! Lets a variable stand in for an element that passes from one iteration to the next.

use super::candidate::Candidate;
use crate::analysis::{Definitions, Kind, Touch, same_number, touches};
use crate::serial::{
    Access, Adapter, ArrayId, Block, Effects, Expr, ExprKind, Function, Op, Stmt, Storage, rewrite,
    visit_exprs_mut,
};

/// Where all iterations use one element of an array, as `*s`, `out[0]`, or `y[i]` in a loop over `k`, they use a variable
/// instead, which is stored after the loop.
pub fn promote(function: &mut Function, candidate: &mut Candidate) {
    for array in Effects::of(&candidate.written.body).stored {
        let definitions = Definitions::of(&candidate.written.body);
        let all = touches(&candidate.written.body, array);
        let first = &all[0].access;
        let is_same = |touch: &Touch| definitions.same(&touch.access.index, &first.index);
        if let Some(index) = definitions.invariant(&first.index, candidate.written.var)
            && all.iter().all(is_same)
        {
            let element = Access {
                index: Box::new(index),
                ..first.clone()
            };
            promote_element(function, candidate, element, &all);
        }
    }
}

fn promote_element(
    function: &mut Function,
    candidate: &mut Candidate,
    element: Access,
    all: &[Touch],
) {
    let (array, span) = (element.array, element.span);
    let declared = function.arrays[array].clone();
    let ty = declared.value_ty();
    let is_scalar = declared.storage == Storage::Scalar;
    let fold = Touch::common_fold(all).filter(|_| !is_scalar);
    let certain = certain_touches(&candidate.written.body, array);
    let is_write_only = all.iter().all(|touch| touch.kind == Kind::Store);
    let runs = candidate.counting.is_not_empty();
    // The element may be loaded ahead only if the first iteration is sure to load it.
    let initial = match (fold, certain.first()) {
        _ if is_scalar => function.load(element.clone()),
        (Some(fold), _) => Expr::identity(fold, &ty, span),
        _ if is_write_only => Expr::zero(&ty, span),
        (_, Some(Kind::Store))
            if all[0].kind == Kind::Store && is_first_certain(candidate, array) =>
        {
            Expr::zero(&ty, span)
        }
        (_, Some(Kind::Load | Kind::Update(_))) => runs
            .clone()
            .select(function.load(element.clone()), Expr::zero(&ty, span)),
        _ => return,
    };
    let variable = function.bind_mutable(&declared.name, initial, &mut candidate.before);
    let always_writes = certain.iter().any(|kind| *kind != Kind::Load);
    let written = (!is_scalar && !always_writes)
        .then(|| function.bind_mutable("written", Expr::bool(false, span), &mut candidate.before));

    replace_loads(&mut candidate.written.body, &|access| {
        (access.array == array).then(|| variable.clone())
    });
    rewrite(&mut candidate.written.body, &mut |stmt, out| {
        let mut target = variable.clone();
        let value = match stmt {
            Stmt::Store(access, value) if access.array == array => {
                target.span = access.span;
                value
            }
            Stmt::Update(access, op, value) if access.array == array => {
                target.span = access.span;
                function.apply(target.clone(), op, value)
            }
            other => return out.push(other),
        };
        out.push(Stmt::Assign(target, value));
        out.extend(
            written
                .iter()
                .map(|written| Stmt::fold(written, Op::BitOr, Expr::bool(true, span))),
        );
    });
    let store = match fold {
        Some(fold) => Stmt::Update(element, fold.op(), variable),
        None => Stmt::Store(element, variable),
    };
    candidate.then(vec![if is_scalar {
        store
    } else {
        Stmt::when(written.unwrap_or(runs), vec![store])
    }]);
}

/// Where a body begins its use of an array by storing an element, and touches no other, it works on a variable instead and
/// stores that at its end.
pub fn store_last(function: &mut Function, body: &mut Block, array: ArrayId) {
    let all = touches(body, array);
    let definitions = Definitions::of(body);
    let is_touching = |stmt: &Stmt| !touches(std::slice::from_ref(stmt), array).is_empty();
    let Some(place) = body.iter().position(is_touching) else {
        return;
    };
    let Stmt::Store(element, initial) = body[place].clone() else {
        return;
    };
    let is_one_element = !definitions
        .effects
        .disturbs(&definitions.resolve(&element.index))
        && all
            .iter()
            .all(|touch| definitions.same(&touch.access.index, &element.index));
    if all[0].kind != Kind::Store
        || !is_one_element
        || function.arrays[array].storage != Storage::Elements
    {
        return;
    }
    let mut rest = body.split_off(place).split_off(1);
    let name = function.arrays[array].name.clone();
    let variable = function.bind_mutable(&name, initial, body);
    replace_loads(&mut rest, &|access| {
        (access.array == array).then(|| variable.clone())
    });
    rewrite(&mut rest, &mut |stmt, out| {
        out.push(match stmt {
            Stmt::Store(access, value) if access.array == array => {
                Stmt::Assign(variable.clone(), value)
            }
            Stmt::Update(access, op, value) if access.array == array => Stmt::Assign(
                variable.clone(),
                function.apply(variable.clone(), op, value),
            ),
            other => other,
        });
    });
    body.extend(rest);
    body.push(Stmt::Store(element, variable));
}

/// The kinds of the accesses to the array that every iteration makes, in order.
pub fn certain_touches(body: &[Stmt], array: ArrayId) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for stmt in body {
        let loads = certain_loads(stmt).into_iter();
        kinds.extend(loads.filter(|load| load.array == array).map(|_| Kind::Load));
        match stmt {
            Stmt::Store(access, _) if access.array == array => kinds.push(Kind::Store),
            Stmt::Update(access, op, _) if access.array == array => kinds.push(Kind::Update(*op)),
            _ => {}
        }
    }
    kinds
}

/// Whether the first statement that touches the array has no blocks.
fn is_first_certain(candidate: &Candidate, array: ArrayId) -> bool {
    let touching = |stmt: &&Stmt| !touches(std::slice::from_ref(stmt), array).is_empty();
    candidate
        .written
        .body
        .iter()
        .find(touching)
        .is_some_and(|stmt| stmt.blocks().is_empty())
}

/// The loads that each run of the statement makes, apart from those of its blocks.
pub fn certain_loads(stmt: &Stmt) -> Vec<&Access> {
    let mut loads = Vec::new();
    for expr in stmt.exprs() {
        expr.each_certain(&mut |node| {
            if let ExprKind::Load(access) = &node.kind {
                loads.push(access);
            }
        });
    }
    loads
}

pub fn replace_loads(block: &mut [Stmt], value: &dyn Fn(&Access) -> Option<Expr>) {
    visit_exprs_mut(block, &mut |expr| {
        if let ExprKind::Load(access) = &expr.kind
            && let Some(value) = value(access)
        {
            expr.kind = value.kind;
        }
    });
}

/// Where each iteration loads the element that the one before it stored, it takes that from a variable:
/// `a[i + 1] = a[i] + v` becomes `previous = previous + v; a[i + 1] = previous`. Tells whether there was any.
pub fn carry(function: &mut Function, candidate: &mut Candidate) -> bool {
    let arrays = Effects::of(&candidate.written.body).stored;
    let carried = arrays
        .into_iter()
        .filter_map(|array| carry_array(function, candidate, array));
    carried.count() > 0
}

fn carry_array(function: &mut Function, candidate: &mut Candidate, array: ArrayId) -> Option<()> {
    let written = &candidate.written;
    let back = match written.adapters[..] {
        [] => Op::Sub,
        [Adapter::Rev] => Op::Add,
        _ => return None,
    };
    let all = touches(&written.body, array);
    let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Store(access, _) | Stmt::Update(access, ..) if access.array == array);
    let place = written.body.iter().position(is_store)?;
    if all.iter().filter(|touch| touch.kind != Kind::Load).count() != 1 {
        return None;
    }
    let store = all.iter().find(|touch| touch.kind != Kind::Load)?;

    let definitions = Definitions::of(&written.body);
    let counter = function.read(written.var, written.span);
    let at = |index: &Expr, value: &Expr| {
        definitions
            .resolve(index)
            .substituted(&|var| (var == written.var).then(|| value.clone()))
    };
    let one = Expr::usize(1, written.span).literal_or_cast(&counter.ty);
    let stored_before = at(&store.access.index, &counter.clone().op(back, one));
    let is_previous = |access: &Access| {
        access.array == array && same_number(&definitions.resolve(&access.index), &stored_before)
    };
    let is_read_later = touches(&written.body[place + 1..], array)
        .iter()
        .any(|touch| is_previous(&touch.access));
    let mut loads = written.body[..=place]
        .iter()
        .flat_map(certain_loads)
        .filter(|load| load.array == array);
    let load = loads
        .find(|access| is_previous(access))
        .filter(|_| !is_read_later)?;

    let first_index = definitions.invariant(
        &at(&load.index, &candidate.counting.first_value()),
        written.var,
    )?;
    let first = function.load(Access {
        index: Box::new(first_index),
        ..load.clone()
    });
    let zero = Expr::zero(&first.ty, first.span);
    let initial = candidate.counting.is_not_empty().select(first, zero);
    let previous = function.bind_mutable("previous", initial, &mut candidate.before);

    let mut body: Block = written.body.clone();
    replace_loads(&mut body[..=place], &|access| {
        is_previous(access).then(|| previous.clone())
    });
    let (access, value) = match body.remove(place) {
        Stmt::Update(access, op, value) => (
            access.clone(),
            function.apply(function.load(access), op, value),
        ),
        Stmt::Store(access, value) => (access, value),
        _ => return None,
    };
    body.splice(
        place..place,
        [
            Stmt::Assign(previous.clone(), value),
            Stmt::Store(access, previous),
        ],
    );
    candidate.written.body = body;
    Some(())
}
