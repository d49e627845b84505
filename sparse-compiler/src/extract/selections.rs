//! Makes a reduction of argmax and its kin.
//!
//! ```text
//! if x[i] > best { best = x[i]; at = i; }    becomes    if x[i] == x[i] { state = pick(state, (i + 2, x[i], i)); }
//! ```
//!
//! `pick` applies the user's own comparison to the earlier and the later operand, so ties go as they do serially. The tags
//! tell which is which, whatever order threads' results are joined in.
//!
//! Every candidate is now evaluated, where the serial loop evaluates only those that win. If one of them faults, or has a
//! NaN that leaves the keys without an order, the result is in doubt, and one thread finds it again as the user wrote it.
//! Where the loop also reads the running best, a pass ahead of it looks for such doubt.

use super::Extractor;
use super::candidate::Candidate;
use super::operators::{PLAIN, combine};
use crate::analysis::{Definitions, Order, Selection, Unknown};
use crate::serial::{
    Block, Effects, Expr, ExprKind, Op, OperatorId, Stmt, Ty, VarId, replace, rewrite, visit,
};

/// The variables of a selection, and how they lie in its tuple: the tag, the variables, and then the other keys.
struct Layout {
    vars: Vec<VarId>,
    order: Order,
    state: Expr,
    operator: OperatorId,
    doubt: Option<Expr>,
}

impl Extractor<'_> {
    pub(super) fn pack_selections(&mut self, candidate: &mut Candidate) {
        self.pack_each(candidate);
        let definitions = Definitions::of(&candidate.written.body);
        let mut has_split = false;
        rewrite(
            &mut candidate.written.body,
            &mut |stmt, out| match self.split(&stmt, &definitions) {
                Some(statements) => {
                    has_split = true;
                    out.extend(statements);
                }
                None => out.push(stmt),
            },
        );
        if has_split {
            self.pack_each(candidate);
        }
    }

    fn pack_each(&mut self, candidate: &mut Candidate) {
        let definitions = Definitions::of(&candidate.written.body);
        let mut found = Vec::new();
        visit(&candidate.written.body, &mut |stmt| {
            found.extend(Selection::of(stmt, &definitions, candidate.written.var))
        });
        for selection in found {
            self.pack(candidate, &selection);
        }
    }

    /// Takes the key's own assignment out of a branch that does more, which then only reads a running best.
    fn split(&mut self, stmt: &Stmt, definitions: &Definitions) -> Option<Block> {
        let Stmt::If(condition, then, otherwise) = stmt else {
            return None;
        };
        let compared = |var: VarId, value: &Expr| {
            condition.conjuncts().into_iter().find_map(|part| {
                let ExprKind::Op(Op::Lt | Op::Le | Op::Gt | Op::Ge, both) = part.kind else {
                    return None;
                };
                let other = &both[1 - both.iter().position(|side| side.as_var() == Some(var))?];
                definitions.same(other, value).then(|| other.clone())
            })
        };
        let (place, own) = then.iter().enumerate().find_map(|(place, stmt)| {
            let Stmt::Assign(target, value) = stmt else {
                return None;
            };
            let var = target
                .as_var()
                .filter(|var| !definitions.effects.declared.contains(var))?;
            let earlier = Effects::of(&then[..place]);
            let is_first = !earlier.used.contains(&var) && !earlier.disturbs(value);
            Some((
                place,
                Stmt::Assign(target.clone(), compared(var, value).filter(|_| is_first)?),
            ))
        })?;
        if (then.len() == 1 && otherwise.is_empty()) || stmt.jumps(&mut |_| true) {
            return None;
        }
        let mut statements = Block::new();
        let is_better = self
            .function
            .bind("is_better", condition.clone(), &mut statements);
        let rest = [&then[..place], &then[place + 1..]].concat();
        statements.push(Stmt::when(condition.clone(), vec![own]));
        statements.push(Stmt::If(is_better, rest, otherwise.clone()));
        Some(statements)
    }

    /// Packs the selection and all others of the same state and order, if nothing else assigns to that state.
    fn pack(&mut self, candidate: &mut Candidate, first: &Selection) -> Option<()> {
        let written = candidate.written.clone();
        let definitions = Definitions::of(&written.body);
        let alike = |stmt: &Stmt| {
            Selection::of(stmt, &definitions, written.var).filter(|other| other.is_like(first))
        };
        let vars: Vec<VarId> = first.candidate.keys().copied().collect();

        let mut sites = Vec::new();
        let mut rest = written.body.clone();
        replace_sites(&mut rest, &alike, &mut |site| {
            sites.push(site.is_speculative(&definitions) || !site.order.passes_over_nan());
            site.before.into_iter().map(Stmt::Discard).collect()
        });
        let rest = Effects::of(&rest);
        let may_doubt =
            sites.contains(&true) || first.order.keys().iter().any(|key| key.may_fault());
        let is_read = vars.iter().any(|var| rest.used.contains(var));
        if sites.is_empty() || vars.iter().any(|var| rest.assigned.contains(var)) {
            return None;
        }
        let replay = if may_doubt && !is_read {
            Some(part_that_finds(&written.body, &vars, &[])?)
        } else {
            None
        };

        let mut layout = self.lay_out(candidate, first, may_doubt);
        let tag = self.iteration_tag(candidate);
        if let Some(doubt) = layout.doubt.clone().filter(|_| is_read) {
            let mut tests = written.body.clone();
            replace_sites(&mut tests, &alike, &mut |site| {
                self.offer(&layout, site, tag.clone(), false)
            });
            candidate.doubts.push((
                doubt.clone(),
                part_that_finds(&tests, &[doubt.as_var()?], &vars)?,
            ));
            layout.doubt = None;
        }
        replace_sites(&mut candidate.written.body, &alike, &mut |site| {
            self.offer(&layout, site, tag.clone(), true)
        });
        let mut unpacked = Block::new();
        for (place, &var) in layout.vars.iter().enumerate() {
            let value = layout.state.field(1 + place);
            replace(&mut candidate.written.body, var, &value);
            unpacked.push(Stmt::Assign(self.function.read(var, written.span), value));
        }
        if let Some((doubt, replay)) = layout.doubt.zip(replay) {
            let mut again = candidate.counted(replay);
            again.source.header.clear();
            unpacked = vec![Stmt::If(doubt, vec![Stmt::For(Box::new(again))], unpacked)];
        }
        candidate.then(unpacked);
        Some(())
    }

    /// Declares the state, with the variables' values from before the loop.
    fn lay_out(
        &mut self,
        candidate: &mut Candidate,
        selection: &Selection,
        may_doubt: bool,
    ) -> Layout {
        let span = candidate.written.span;
        let vars: Vec<VarId> = selection.candidate.keys().copied().collect();
        let order = selection.order.clone();
        let values = vars.iter().map(|&var| self.function.read(var, span));
        let keys = order
            .keys()
            .into_iter()
            .filter(|key| key.as_var().is_none())
            .cloned();
        let initial = Expr::tuple(
            [Expr::usize(PLAIN, span)]
                .into_iter()
                .chain(values)
                .chain(keys)
                .collect(),
            span,
        );
        let names: Vec<&str> = vars
            .iter()
            .map(|&var| self.function.vars[var].name.as_str())
            .collect();
        let name = names.join("_and_");

        let before = &mut candidate.before;
        let (state, doubt) = if may_doubt {
            let state = self
                .function
                .bind_mutable(&name, Expr::zero(&initial.ty, span), before);
            let failed = self.attempt(vec![Stmt::Assign(state.clone(), initial)], before);
            (
                state,
                Some(self.function.bind_mutable("doubt", failed, before)),
            )
        } else {
            (self.function.bind_mutable(&name, initial, before), None)
        };
        let operator = self.combiner(
            "best candidate",
            &state.ty,
            span,
            |_, [earlier, later], _| {
                let wins = order.replaces(
                    &keys_in(&earlier, &vars, &order),
                    &keys_in(&later, &vars, &order),
                );
                let is_first = earlier.field(0).op_literal(Op::Eq, 0);
                let is_candidate = later.field(0).op_literal(Op::Ne, 0);
                is_first
                    .op(Op::BitOr, wins)
                    .op(Op::BitAnd, is_candidate)
                    .select(later, earlier)
            },
        );
        self.function.operators[operator].is_lopsided = true;
        candidate.numbered.push(operator);
        Layout {
            vars,
            order,
            state,
            operator,
            doubt,
        }
    }

    /// Appends a [`Stmt::Try`] to `block`, and gives whether it failed.
    pub(super) fn attempt(&mut self, statements: Block, block: &mut Block) -> Expr {
        let span = proc_macro2::Span::call_site();
        let passed = self.function.temporary("passed", Ty::BOOL, span);
        block.push(Stmt::Try(statements, passed));
        self.function.read(passed, span).negation()
    }

    /// The statements that evaluate one site's candidate, and combine it into the state if it `counts`.
    fn offer(&mut self, layout: &Layout, site: Selection, tag: Expr, counts: bool) -> Block {
        let span = tag.span;
        let keys = site.keys();
        // The serial loop compares before it asks the later conditions, and so meets the keys' faults.
        let compared = keys
            .iter()
            .filter(|key| !site.after.is_empty() && key.may_fault());
        let mut statements = Block::from_iter(compared.cloned().map(Stmt::Discard));
        let other_keys = layout
            .order
            .keys()
            .into_iter()
            .zip(&keys)
            .filter(|(key, _)| key.as_var().is_none());
        let members = [tag]
            .into_iter()
            .chain(site.candidate.values().cloned())
            .chain(other_keys.map(|(_, key)| key.clone()));
        let mut offered: Block = site
            .lets
            .iter()
            .filter(|value| value.may_fault())
            .cloned()
            .map(Stmt::Discard)
            .collect();
        let element = self.function.bind(
            "candidate",
            Expr::tuple(members.collect(), span),
            &mut offered,
        );

        let keys = keys_in(&element, &layout.vars, &layout.order);
        let step =
            Block::from_iter(counts.then(|| combine(&layout.state, layout.operator, element)));
        let doubt = |cause: Expr| {
            layout
                .doubt
                .iter()
                .map(|doubt| Stmt::fold(doubt, Op::BitOr, cause.clone()))
                .collect::<Block>()
        };
        let when_odd = if site.order.passes_over_nan() {
            Block::new()
        } else {
            doubt(Expr::bool(true, span))
        };
        match layout.order.is_comparable(&keys) {
            Some(comparable) => offered.push(Stmt::If(comparable, step, when_odd)),
            None => offered.extend(step),
        }
        statements.extend(guarded(site.after, offered));
        if layout.doubt.is_some() {
            let attempted = std::mem::take(&mut statements);
            let failed = self.attempt(attempted, &mut statements);
            statements.extend(doubt(failed));
        }
        guarded(site.before, statements)
    }
}

fn guarded(conditions: Vec<Expr>, block: Block) -> Block {
    match Expr::all(conditions) {
        Some(condition) => vec![Stmt::when(condition, block)],
        None => block,
    }
}

/// The members of a tuple that are its keys.
fn keys_in(tuple: &Expr, vars: &[VarId], order: &Order) -> Vec<Expr> {
    let mut others = 1 + vars.len()..;
    let mut place_of = |key: &Expr| match vars.iter().position(|&var| key.as_var() == Some(var)) {
        Some(place) => Some(1 + place),
        None => others.next(),
    };
    order
        .keys()
        .into_iter()
        .filter_map(|key| Some(tuple.field(place_of(key)?)))
        .collect()
}

/// Replaces each outermost statement that is a site.
fn replace_sites(
    block: &mut Block,
    site_of: &dyn Fn(&Stmt) -> Option<Selection>,
    with: &mut dyn FnMut(Selection) -> Block,
) {
    for mut stmt in std::mem::take(block) {
        if let Some(site) = site_of(&stmt) {
            block.extend(with(site));
            continue;
        }
        for inner in stmt.blocks_mut() {
            replace_sites(inner, site_of, with);
        }
        block.push(stmt);
    }
}

/// The part of the body that finds the state, if it can run apart from the loop and without the `missing` variables.
fn part_that_finds(body: &[Stmt], state: &[VarId], missing: &[VarId]) -> Option<Block> {
    let effects = Effects::of(body);
    let unknown = Unknown {
        vars: effects
            .assigned_outside()
            .filter(|var| !state.contains(var))
            .chain(missing.iter().copied())
            .collect(),
        arrays: effects.stored.clone(),
        ..Unknown::default()
    };
    let assigns_state = |stmt: &Stmt| matches!(stmt, Stmt::Assign(target, _) if target.as_var().is_some_and(|var| state.contains(&var)));
    unknown.slice(body, &assigns_state).ok()
}
