//! Leaves two levels of parallel loops at most, and only the atomics that those need.

use crate::analysis::{Touch, touches};
use crate::parallel::{self, Loop, Node, Program, outermost_loops, serialize};
use crate::serial::{ArrayId, Block, Function, Stmt};
use crate::simplify::expand_updates;

/// Tells whether the second loop, which stands in the first, is to be parallel too.
type Wanted<'a> = &'a mut dyn FnMut(&Loop, &Loop) -> bool;

pub fn keep(function: &mut Function, program: &mut Program, wanted: Wanted<'_>) {
    for node in program {
        match node {
            Node::Serial(block) => expand_updates(function, block, &[]),
            Node::Loop(outer) => keep_in(function, outer, wanted),
            other => other
                .programs_mut()
                .into_iter()
                .for_each(|inner| keep(function, inner, wanted)),
        }
    }
}

fn keep_in(function: &mut Function, outer: &mut Loop, wanted: Wanted<'_>) {
    // An array is either atomic all through a nest, or not at all.
    let whole = serialize(&outer.body);
    let is_only_updated = |array: &ArrayId| Touch::common_fold(&touches(&whole, *array)).is_some();
    let mut keeps =
        |inner: &Loop| inner.accumulated.iter().all(is_only_updated) && wanted(outer, inner);
    outer.body = with_inner_loops(outer.body.clone(), &mut keeps);

    let mut atomic = outer.accumulated.clone();
    atomic.extend(
        outermost_loops(&outer.body)
            .iter()
            .flat_map(|inner| &inner.accumulated),
    );
    each_block(&mut outer.body, &mut |block| {
        expand_updates(function, block, &atomic)
    });
    if let Some(scan) = &mut outer.scan {
        expand_updates(function, &mut scan.count, &atomic);
    }
}

fn with_inner_loops(body: Program, keeps: &mut dyn FnMut(&Loop) -> bool) -> Program {
    let mut kept = Program::new();
    for node in body {
        let node = match node {
            Node::Loop(mut inner) if keeps(&inner) => {
                inner.body = parallel::serial(serialize(&inner.body));
                Node::Loop(inner)
            }
            Node::If(condition, then, otherwise) => {
                let then = with_inner_loops(then, keeps);
                let otherwise = with_inner_loops(otherwise, keeps);
                if parallel::has_loop(&then) || parallel::has_loop(&otherwise) {
                    Node::If(condition, then, otherwise)
                } else {
                    Node::Serial(vec![Stmt::If(
                        condition,
                        serialize(&then),
                        serialize(&otherwise),
                    )])
                }
            }
            other => Node::Serial(serialize(&[other])),
        };
        parallel::append(&mut kept, [node]);
    }
    kept
}

fn each_block(program: &mut Program, f: &mut dyn FnMut(&mut Block)) {
    for node in program {
        match node {
            Node::Serial(block) => f(block),
            other => other
                .programs_mut()
                .into_iter()
                .for_each(|inner| each_block(inner, f)),
        }
    }
}
