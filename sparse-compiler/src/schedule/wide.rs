//! Gives a nest a second version, in which a thread takes four neighbouring iterations of a dense inner loop at once.
//!
//! Such a thread moves four elements with one access and one check, and shares all that the four have in common, such as
//! the `val[k]` and `col[k]` of a sparse product. The launch takes that version if the lengths and addresses allow it: for
//! `x[col[k] * d + j]` with `j` in `0..d`, if `d` is a multiple of four and `x` is aligned.
//!
//! Where the dense loop has one parallel loop inside it, as there, counting and checking take most of a thread's instructions.
//! A third version then gives it eight iterations, if the dense loop is long.

use super::is_compact;
use super::jam::jam;
use crate::analysis::{Definitions, HostValues, arithmetic, identical, stride};
use crate::parallel::{self, Combiner, Loop, Node, Program, each_block, join, serial, serialize};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Function, Named, Op, Storage, Ty, VarId,
    accesses, uses_list,
};
use crate::simplify::expand_updates;
use std::collections::BTreeSet;

/// A shorter loop, cut in halves, would leave a row's lanes less than 64 bytes in a row of four-byte elements.
const LEAST_FOR_EIGHT: i128 = 32;

/// How many iterations a thread takes.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Four,
    Eight,
}

pub fn add_versions(function: &mut Function, program: &mut Program) {
    let mut host = HostValues::new(function);
    host.learn(function, &serialize(program));
    parallel::rewrite_outermost(program, &mut |outer| {
        let mut versions = vec![outer.clone().into()];
        for width in [Width::Four, Width::Eight] {
            let Some((condition, wide)) = wide_version(function, &host, &outer, width) else {
                break;
            };
            versions = vec![Node::If(condition, wide, versions)];
        }
        versions
    });
}

/// The condition for the version, and the version.
fn wide_version(
    function: &mut Function,
    host: &HostValues,
    outer: &Loop,
    width: Width,
) -> Option<(Expr, Program)> {
    // Atomics take one element each, and do best with neighbouring lanes on neighbouring elements.
    let accumulates =
        !outer.accumulated.is_empty() || !parallel::accumulated(&outer.body).is_empty();
    if accumulates || is_compact(outer) || outer.scan.is_some() || !parallel::has_loop(&outer.body)
    {
        return None;
    }
    if uses_list(&serialize(&outer.body)) {
        return None;
    }
    let mut nest = outer.clone();
    each_block(&mut nest.body, &mut |block| {
        expand_updates(function, block, &[])
    });
    let mut widening = Widening {
        sizes: Sizes {
            host,
            definitions: Definitions::of(&serialize(&nest.body)),
            outer: outer.var,
        },
        function,
        width,
        multiples: Vec::new(),
        conditions: Vec::new(),
        before: Block::new(),
    };
    widening.innermost_loops(&mut nest.body);

    let body = serialize(&nest.body);
    let (wide, narrow): (Vec<Access>, _) = accesses(&body)
        .into_iter()
        .partition(|access| access.is_wide);
    let wide: BTreeSet<ArrayId> = wide.iter().map(|access| access.array).collect();
    // A thread holds back its latest store to an array, which only a load of the same width would find.
    let stored = Effects::of(&body).stored;
    if wide.is_empty()
        || narrow
            .iter()
            .any(|access| wide.contains(&access.array) && stored.contains(&access.array))
    {
        return None;
    }
    let is_multiple = |size: Expr| size.op_literal(Op::BitAnd, 3).op_literal(Op::Eq, 0);
    let is_aligned = |array| {
        Expr::new(
            ExprKind::Named(Named::AllowsWide(array)),
            Ty::BOOL,
            outer.span,
        )
    };
    let conditions = widening
        .multiples
        .into_iter()
        .map(is_multiple)
        .chain(widening.conditions)
        .chain(wide.into_iter().map(is_aligned));
    Some((
        Expr::all(conditions)?.holds(),
        join([serial(widening.before), vec![nest.into()]]),
    ))
}

struct Widening<'a> {
    function: &'a mut Function,
    sizes: Sizes<'a>,
    width: Width,
    /// What must be a multiple of four, and what else must hold.
    multiples: Vec<Expr>,
    conditions: Vec<Expr>,
    before: Block,
}

impl Widening<'_> {
    /// Widens the innermost loops that can be. Tells whether there was any.
    fn innermost_loops(&mut self, program: &mut Program) -> bool {
        let mut found = false;
        for node in program {
            let mut inside = false;
            for inner in node.programs_mut() {
                inside |= self.innermost_loops(inner);
            }
            if let (false, Node::Loop(inner)) = (inside, node)
                && let Some(wide) = self.widen(inner)
            {
                **inner = wide;
                inside = true;
            }
            found |= inside;
        }
        found
    }

    fn widen(&mut self, inner: &Loop) -> Option<Loop> {
        let has_any_order = inner.scan.is_none()
            && inner
                .reductions
                .iter()
                .all(|own| matches!(own.operator, Combiner::Fold(_)));
        let length = self.sizes.on_host(self.function, &inner.end)?;
        let takes_eight = self.width == Width::Eight;
        let has_one_loop = parallel::outermost_loops(&inner.body).len() == 1;
        if !inner.start.is_zero() || !has_any_order || (takes_eight && !has_one_loop) {
            return None;
        }
        let mut before = Block::new();
        let half = takes_eight.then(|| {
            let half = length.clone().op_literal(Op::Shr, 1);
            self.function.bind("half", half, &mut before)
        });
        let mut multiples = Vec::new();
        self.sizes
            .is_multiple(self.function, &length, inner.var, &mut multiples)
            .then_some(())?;
        let sizes = &self.sizes;
        let mut has_wide_access = false;
        let (var, body) = jam(
            self.function,
            inner,
            half.as_ref(),
            &mut |function, access, varying| {
                let index = sizes.definitions.resolve(&access.index);
                has_wide_access = true;
                function.arrays[access.array].storage == Storage::Elements
                    && !varying
                        .iter()
                        .any(|&var| var != inner.var && index.reads(var))
                    && stride(&index, inner.var) == Some(1)
                    && sizes.is_multiple(function, &index, inner.var, &mut multiples)
            },
        )?;
        has_wide_access.then_some(())?;
        for size in multiples {
            if !self.multiples.iter().any(|known| identical(known, &size)) {
                self.multiples.push(size);
            }
        }
        self.before.extend(before);
        if takes_eight {
            let is_long = length.clone().op_literal(Op::Ge, LEAST_FOR_EIGHT);
            let is_even = length
                .clone()
                .op_literal(Op::BitAnd, 7)
                .op_literal(Op::Eq, 0);
            self.conditions.extend([is_long, is_even]);
        }
        let fours = half.unwrap_or(length).op_literal(Op::Shr, 2);
        let end = self.function.bind("fours", fours, &mut self.before);
        Some(Loop {
            var,
            end,
            body,
            ..inner.clone()
        })
    }
}

/// What the launch knows of the sizes in a nest.
struct Sizes<'a> {
    host: &'a HostValues,
    definitions: Definitions,
    outer: VarId,
}

impl Sizes<'_> {
    fn on_host(&self, function: &Function, size: &Expr) -> Option<Expr> {
        self.definitions
            .invariant(size, self.outer)
            .filter(|size| self.host.knows(function, size))
    }

    /// Whether the value is a multiple of four if `counter` is, and the sizes that this adds to `multiples`.
    fn is_multiple(
        &self,
        function: &Function,
        value: &Expr,
        counter: VarId,
        multiples: &mut Vec<Expr>,
    ) -> bool {
        if let ExprKind::Int(literal) = value.kind {
            return literal % 4 == 0;
        }
        if value.as_var() == Some(counter) {
            return true;
        }
        if let Some(size) = self.on_host(function, value) {
            multiples.push(size);
            return true;
        }
        let Some((op, left, right)) = arithmetic(value) else {
            return false;
        };
        if op != Op::Mul {
            return [left, right]
                .iter()
                .all(|term| self.is_multiple(function, term, counter, multiples));
        }
        [right, left].iter().any(|factor| {
            let mut needed = Vec::new();
            let is_multiple = self.is_multiple(function, factor, counter, &mut needed);
            multiples.extend(needed.into_iter().filter(|_| is_multiple));
            is_multiple
        })
    }
}
