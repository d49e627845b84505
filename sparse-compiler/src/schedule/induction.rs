//! A running total that every iteration of an inner loop steps by one literal needs no scan.
//!
//! `for k in a..b { out[n] = x[k]; n += 1; }` becomes `for k in a..b { out[n + (k - a)] = x[k]; } n += b - a;`.

use crate::analysis::{Recurrence, literal_step};
use crate::parallel::{self, Loop, Node, Program, join, serial};
use crate::serial::{Block, Function, Op, Stmt, replace};

pub fn remove_scans(function: &mut Function, program: &mut Program) {
    parallel::rewrite_outermost(program, &mut |mut outer| {
        remove_in(function, &mut outer.body);
        vec![outer.into()]
    });
}

fn remove_in(function: &mut Function, body: &mut Program) {
    parallel::rewrite_outermost(body, &mut |mut inner| {
        remove_in(function, &mut inner.body);
        in_closed_form(function, &inner).unwrap_or_else(|| vec![inner.into()])
    });
}

fn in_closed_form(function: &mut Function, inner: &Loop) -> Option<Program> {
    let ([total], [Node::Serial(body)]) = (inner.totals(), &inner.body[..]) else {
        return None;
    };
    (Recurrence::of(body, total.var)?.steps.len() == 1).then_some(())?;
    let mut steps = body.iter().filter_map(literal_step);
    let step = steps.find(|step| step.var == total.var)?;

    let (mut before, mut own_body) = (Block::new(), Block::new());
    let running = function.read(total.var, inner.span);
    let first = function.bind("first", running.clone(), &mut before);
    let earlier = function
        .read(inner.var, inner.span)
        .op(Op::WrappingSub, inner.start.clone());
    let name = function.vars[total.var].name.clone();
    let own = function.bind_mutable(&name, step.after(first.clone(), earlier), &mut own_body);
    own_body.extend_from_slice(body);
    replace(&mut own_body, total.var, &own);
    let after = Stmt::Assign(running, step.after(first, inner.count()));
    let mut reasons = inner.reasons.clone();
    for reason in reasons.iter_mut().filter(|reason| reason.subject == name) {
        "computed from the iteration's number".clone_into(&mut reason.form);
    }
    let closed = Loop {
        body: serial(own_body),
        scan: None,
        reasons,
        ..inner.clone()
    };
    Some(join([
        serial(before),
        vec![closed.into()],
        serial(vec![after]),
    ]))
}
