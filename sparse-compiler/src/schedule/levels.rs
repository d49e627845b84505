//! Leaves the parallel loops that a schedule wants inside others, and only the atomics that those need.

use crate::analysis::{Touch, touches};
use crate::parallel::{self, Loop, Node, Program, each_block, serialize};
use crate::serial::{ArrayId, Function, Stmt};
use crate::simplify::expand_updates;

/// A loop inside a parallel one.
pub struct Inner<'a> {
    /// The parallel loop that it stands in directly.
    pub around: &'a Loop,
    pub own: &'a Loop,
    /// 2 directly inside the outermost loop, and so on.
    pub level: usize,
}

/// Tells whether the loop is to be parallel too.
pub type Wanted<'a> = &'a mut dyn FnMut(&Inner<'_>) -> bool;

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
    serialize_unwanted(outer, &mut |inner| {
        inner.own.accumulated.iter().all(is_only_updated) && wanted(inner)
    });

    let atomic = [
        outer.accumulated.clone(),
        parallel::accumulated(&outer.body),
    ]
    .concat();
    each_block(&mut outer.body, &mut |block| {
        expand_updates(function, block, &atomic)
    });
    if let Some(scan) = &mut outer.scan {
        expand_updates(function, &mut scan.count, &atomic);
    }
}

/// Makes serial statements of the loops inside `outer` that are not wanted.
pub fn serialize_unwanted(outer: &mut Loop, wanted: Wanted<'_>) {
    outer.body = with_inner_loops(&outer.body, outer, 2, wanted);
}

fn with_inner_loops(body: &[Node], around: &Loop, level: usize, wanted: Wanted<'_>) -> Program {
    let mut kept = Program::new();
    for node in body {
        let node = match node {
            Node::Loop(own) if wanted(&Inner { around, own, level }) => {
                let body = with_inner_loops(&own.body, own, level + 1, wanted);
                Loop {
                    body,
                    ..(**own).clone()
                }
                .into()
            }
            Node::If(condition, then, otherwise) => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| with_inner_loops(branch, around, level, wanted));
                if parallel::has_loop(&then) || parallel::has_loop(&otherwise) {
                    Node::If(condition.clone(), then, otherwise)
                } else {
                    Node::Serial(vec![Stmt::If(
                        condition.clone(),
                        serialize(&then),
                        serialize(&otherwise),
                    )])
                }
            }
            other => Node::Serial(serialize(std::slice::from_ref(other))),
        };
        parallel::append(&mut kept, [node]);
    }
    kept
}
