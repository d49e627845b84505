//! Gives a nest a second version, in which a thread takes four neighbouring iterations of a dense inner loop at once.
//!
//! Such a thread moves four elements with one access and one check, and shares all that the four have in common, such as
//! the `val[k]` and `col[k]` of a sparse product. The launch takes that version if the lengths and addresses allow it: for
//! `x[col[k] * d + j]` with `j` in `0..d`, if `d` is a multiple of four and `x` is aligned.

use super::jam::jam;
use crate::analysis::{Definitions, HostValues, arithmetic, identical, stride};
use crate::parallel::{self, Combiner, Loop, Node, Program, each_block, join, serial, serialize};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Function, Named, Op, Storage, Ty, VarId,
    accesses, uses_list,
};
use crate::simplify::expand_updates;
use std::collections::BTreeSet;

pub fn add_versions(function: &mut Function, program: &mut Program) {
    let mut host = HostValues::new(function);
    host.learn(function, &serialize(program));
    parallel::rewrite_outermost(
        program,
        &mut |outer| match wide_version(function, &host, &outer) {
            Some((condition, wide)) => vec![Node::If(condition, wide, vec![outer.into()])],
            None => vec![outer.into()],
        },
    );
}

/// The condition for the version, and the version.
fn wide_version(
    function: &mut Function,
    host: &HostValues,
    outer: &Loop,
) -> Option<(Expr, Program)> {
    // Atomics take one element each, and do best with neighbouring lanes on neighbouring elements.
    let accumulates =
        !outer.accumulated.is_empty() || !parallel::accumulated(&outer.body).is_empty();
    if accumulates
        || outer.wavefront.is_some()
        || outer.scan.is_some()
        || !parallel::has_loop(&outer.body)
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
        multiples: Vec::new(),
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
        .chain(wide.into_iter().map(is_aligned));
    Some((
        Expr::all(conditions)?.holds(),
        join([serial(widening.before), vec![nest.into()]]),
    ))
}

struct Widening<'a> {
    function: &'a mut Function,
    sizes: Sizes<'a>,
    /// What must be a multiple of four.
    multiples: Vec<Expr>,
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
        if !inner.start.is_zero() || !has_any_order {
            return None;
        }
        let mut multiples = Vec::new();
        self.sizes
            .is_multiple(self.function, &length, inner.var, &mut multiples)
            .then_some(())?;
        let sizes = &self.sizes;
        let mut has_wide_access = false;
        let (var, body) = jam(self.function, inner, &mut |function, access, varying| {
            let index = sizes.definitions.resolve(&access.index);
            has_wide_access = true;
            function.arrays[access.array].storage == Storage::Elements
                && !varying
                    .iter()
                    .any(|&var| var != inner.var && index.reads(var))
                && stride(&index, inner.var) == Some(1)
                && sizes.is_multiple(function, &index, inner.var, &mut multiples)
        })?;
        has_wide_access.then_some(())?;
        for size in multiples {
            if !self.multiples.iter().any(|known| identical(known, &size)) {
                self.multiples.push(size);
            }
        }
        let end = self
            .function
            .bind("fours", length.op_literal(Op::Shr, 2), &mut self.before);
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
