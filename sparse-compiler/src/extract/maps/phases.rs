//! Finds an iteration's map if that is first only filled, and then only read.
//!
//! `serial/list.rs` has what a map is made of. An insertion is the statements that follow one search for a key:
//!
//! ```text
//! let slot = keys.find(index, key);
//! if slot == keys.len() { values.push(0.0); keys.push(key); index.enter_last(keys); }
//! values[slot] = values[slot] + v;
//! ```
//!
//! They are followed twice, for a new key and for a known one. Here both add `v`, so the insertion is an *event* with the key
//! `key` and the value `v`, and a key's values merge by a sum that starts from `0.0`.

use super::entries::{Entries, is_search};
use crate::analysis::{Definitions, folding, identical};
use crate::parallel::Merge;
use crate::serial::{
    Block, Effects, Expr, ExprKind, Fold, Function, ListOp, Named, Op, Stmt, Ty, VarId, rewrite,
    uses_list, visit_exprs, visit_exprs_mut,
};
use std::collections::{BTreeMap, BTreeSet};
use std::slice::from_ref;

pub struct Map {
    keys: VarId,
    values: Option<VarId>,
    pub merge: Merge,
    /// What a key's merged values are merged into.
    pub initial: Option<Expr>,
    /// All insertions, in the order of the text.
    pub events: Vec<Event>,
}

#[derive(Clone)]
pub struct Event {
    pub key: Expr,
    pub value: Option<Expr>,
    merge: Merge,
    initial: Option<Expr>,
}

/// What an insertion does for a new key, or for a known one.
#[derive(Default)]
struct Outcome {
    adds_key: bool,
    pushed: Option<Expr>,
    assigned: Option<Expr>,
    /// The values of those `names` that may fault.
    faulting: Vec<Expr>,
    /// The names that depend on the map, or stand inside a branch.
    names: BTreeMap<VarId, Expr>,
}

impl Outcome {
    /// Whether computing the value that it leaves in the map meets all its faults.
    fn has_no_other_fault(&self) -> bool {
        let is_part = |faulting: &Expr| {
            let mut values = self.pushed.iter().chain(&self.assigned);
            values.any(|value| value.any(&mut |node| identical(node, faulting)))
        };
        self.faulting.iter().all(is_part)
    }
}

impl Map {
    /// For the `body` of a loop.
    pub fn of(function: &Function, body: &[Stmt]) -> Option<Self> {
        let (mut keys, mut pushed) = (BTreeSet::new(), BTreeSet::new());
        visit_exprs(body, &mut |expr| match &expr.kind {
            ExprKind::Op(Op::List(ListOp::Find), operands) => keys.extend([operands[0].as_var()]),
            ExprKind::Op(Op::List(ListOp::Push), operands) => pushed.extend([operands[0].as_var()]),
            _ => {}
        });
        let [Some(keys)] = Vec::from_iter(keys)[..] else {
            return None;
        };
        let values = match Vec::from_iter(pushed.into_iter().filter(|&own| own != Some(keys)))[..] {
            [] => None,
            [values] => Some(values?),
            _ => return None,
        };
        let mut map = Self {
            keys,
            values,
            merge: Merge::First,
            initial: None,
            events: Vec::new(),
        };
        let mut events = Vec::new();
        map.ahead(body, &mut |event| {
            events.push(event);
            Block::new()
        })?;
        let first = events.first()?.clone();
        let is_alike = |event: &Event| {
            let initials = event.initial.iter().zip(&first.initial);
            event.merge == first.merge
                && event.initial.is_some() == first.initial.is_some()
                && initials
                    .into_iter()
                    .all(|(own, first)| identical(own, first))
        };
        let effects = Effects::of(body);
        let is_fixed = |initial: &Expr| {
            !initial.may_fault()
                && !effects.disturbs(initial)
                && !effects.declared.iter().any(|&var| initial.reads(var))
        };
        let is_number = |list: VarId| function.vars[list].ty.members()[0].is_number();
        let fits = events.iter().all(is_alike)
            && first.initial.iter().all(is_fixed)
            && values.into_iter().chain([keys]).all(is_number);
        (map.merge, map.initial, map.events) = (first.merge, first.initial, events);
        fits.then_some(map)
    }

    /// The body up to the end of the filling phase, with `replacement` in place of each insertion.
    pub fn ahead(
        &self,
        body: &[Stmt],
        replacement: &mut dyn FnMut(Event) -> Block,
    ) -> Option<Block> {
        let ahead = self.in_own_block(body, false, &mut |filling, _| {
            self.replace_insertions(filling, replacement)
        })?;
        is_closed(body, &ahead).then_some(ahead)
    }

    /// The body without its insertions, and without the loops that are `spent`, named by their variables. It reads `entries`, which `opening`
    /// declares.
    pub fn afterwards(
        &self,
        function: &mut Function,
        body: &[Stmt],
        spent: &BTreeSet<VarId>,
        opening: &[Stmt],
        entries: &Entries,
    ) -> Option<Block> {
        let afterwards = self.in_own_block(body, true, &mut |filling, reading| {
            let mut filling = self.replace_insertions(filling, &mut |_| Block::new())?;
            rewrite(&mut filling, &mut |stmt, out| {
                if !matches!(&stmt, Stmt::For(inner) if spent.contains(&inner.var)) {
                    out.push(stmt);
                }
            });
            Some(
                [
                    filling,
                    opening.to_vec(),
                    self.replace_reads(function, reading, entries)?,
                ]
                .concat(),
            )
        })?;
        is_closed(body, &afterwards).then_some(afterwards)
    }

    /// Replaces the block that declares the map, which may stand under guards, by what `change` makes of its two phases.
    fn in_own_block(
        &self,
        block: &[Stmt],
        keeps_rest: bool,
        change: &mut impl FnMut(&[Stmt], &[Stmt]) -> Option<Block>,
    ) -> Option<Block> {
        let last = block
            .iter()
            .rposition(|stmt| self.adds_keys(from_ref(stmt)))?;
        let (filling, rest) = block.split_at(last + 1);
        if block
            .iter()
            .any(|stmt| matches!(stmt, Stmt::Let(var, _) if *var == self.keys))
        {
            // An insertion that stands directly in this block goes on to its store.
            let stores = |stmt: &&Stmt| matches!(stmt, Stmt::Assign(target, _) if target.root() == self.values);
            let (filling, reading) =
                block.split_at(filling.len() + rest.iter().take_while(stores).count());
            let is_empty_list = |stmt: &&Stmt| matches!(stmt, Stmt::Let(_, Some(value)) if value.ty.is_list() && matches!(value.kind, ExprKind::Nothing));
            let filling =
                Vec::from_iter(filling.iter().filter(|stmt| !is_empty_list(stmt)).cloned());
            return change(&filling, reading);
        }
        let Stmt::If(condition, then, otherwise) = &block[last] else {
            return None;
        };
        let [mut then, mut otherwise] = [then.clone(), otherwise.clone()];
        let own = if self.adds_keys(&then) {
            &mut then
        } else {
            &mut otherwise
        };
        *own = self.in_own_block(own, keeps_rest, change)?;
        let guarded = [Stmt::If(condition.clone(), then, otherwise)];
        Some(
            [
                &block[..last],
                &guarded,
                if keeps_rest { rest } else { &[] },
            ]
            .concat(),
        )
    }

    fn adds_keys(&self, block: &[Stmt]) -> bool {
        Effects::of(block).assigned.contains(&self.keys)
    }

    fn replace_insertions(
        &self,
        mut rest: &[Stmt],
        replacement: &mut dyn FnMut(Event) -> Block,
    ) -> Option<Block> {
        let mut block = Block::new();
        while let [stmt, later @ ..] = rest {
            let Some(key) = searched_key(stmt) else {
                let mut stmt = stmt.clone();
                for inner in stmt.blocks_mut() {
                    *inner = self.replace_insertions(inner, replacement)?;
                }
                block.push(stmt);
                rest = later;
                continue;
            };
            let is_another = |stmt: &Stmt| {
                searched_key(stmt).is_some() || matches!(stmt, Stmt::For(_) | Stmt::While(..))
            };
            let reach = later.iter().position(is_another).unwrap_or(later.len());
            let end = later[..reach]
                .iter()
                .rposition(|stmt| uses_list(from_ref(stmt)))
                .map_or(1, |last| last + 2);
            let (insertion, later) = rest.split_at(end);
            let event = self.event(key, insertion, &mut block)?;
            block.extend(replacement(event));
            rest = later;
        }
        Some(block)
    }

    /// Appends to `names` those of the insertion that do not depend on the map.
    fn event(&self, key: Expr, insertion: &[Stmt], names: &mut Block) -> Option<Event> {
        let definitions = Definitions::of(&[&names[..], insertion].concat());
        let mut has_one_key = true;
        visit_exprs(insertion, &mut |expr| {
            if is_search(expr) {
                let [own, first] = [expr.children()[2], &key].map(|key| definitions.resolve(key));
                has_one_key &= identical(&own, &first);
            }
        });
        let [mut new, mut known] = [Outcome::default(), Outcome::default()];
        self.follow(insertion, true, Some(names), &mut new)?;
        self.follow(insertion, false, Some(&mut Block::new()), &mut known)?;
        (has_one_key && new.adds_key && !known.adds_key && known.pushed.is_none()).then_some(())?;
        (new.has_no_other_fault() && known.has_no_other_fault()).then_some(())?;
        let is_old = |expr: &Expr| matches!(&expr.kind, ExprKind::Element(parts, _) if parts[0].as_var() == self.values);
        // The update, on a value that changes nothing.
        let operand = |update: &Expr| {
            let fold = folding(update, &is_old)?.fold;
            let mut alone = update.clone();
            alone.each_mut(&mut |node| {
                if is_old(node) {
                    *node = Expr::identity(fold, &node.ty, node.span);
                }
            });
            Some((Merge::Fold(fold), alone))
        };
        let (merge, value, initial) = match (new.pushed, new.assigned, known.assigned) {
            (None, None, None) => (Merge::First, None, None),
            (Some(pushed), None, None) if !pushed.may_fault() => (Merge::First, Some(pushed), None),
            (Some(pushed), None, Some(stored)) if identical(&pushed, &stored) => {
                (Merge::Last, Some(pushed), None)
            }
            (Some(pushed), Some(update), Some(same)) if identical(&update, &same) => {
                let (merge, value) =
                    operand(&update).filter(|_| rounds_alike(&update, &pushed, &is_old))?;
                (merge, Some(value), Some(pushed))
            }
            // `and_modify(|sum| *sum += v).or_insert(v)`.
            (Some(pushed), None, Some(update)) => {
                let folded = folding(&update, &is_old)?;
                let is_plain =
                    matches!(&update.kind, ExprKind::Op(op, _) if op.plain() == folded.fold.op());
                let [operand] = folded.operands[..] else {
                    return None;
                };
                let is_same =
                    identical(&definitions.resolve(operand), &definitions.resolve(&pushed));
                (is_plain && is_same).then_some((Merge::Fold(folded.fold), Some(pushed), None))?
            }
            _ => return None,
        };
        Some(Event {
            key,
            value,
            merge,
            initial,
        })
    }

    /// `kept` is `None` inside a branch.
    fn follow(
        &self,
        block: &[Stmt],
        is_new: bool,
        mut kept: Option<&mut Block>,
        outcome: &mut Outcome,
    ) -> Option<()> {
        for stmt in block {
            let resolved = |expr: &Expr| expr.substituted(&|var| outcome.names.get(&var).cloned());
            match stmt {
                Stmt::Let(var, Some(value)) => match (resolved(value), &mut kept) {
                    (value, Some(kept)) if !value.uses_list() => kept.push(stmt.clone()),
                    (value, _) => {
                        if may_fault_beside_lists(&value) {
                            outcome.faulting.push(value.clone());
                        }
                        outcome.names.insert(*var, value);
                    }
                },
                Stmt::If(condition, then, otherwise) if !outcome.adds_key => {
                    let taken = says_is_new(&resolved(condition))? == is_new;
                    self.follow(if taken { then } else { otherwise }, is_new, None, outcome)?;
                }
                Stmt::Assign(target, value) => match (value.list_change(), &target.kind) {
                    (Some((ListOp::Push, _)), _) if target.as_var() == Some(self.keys) => {
                        outcome.adds_key = true
                    }
                    (Some((ListOp::Push, operands)), _) => {
                        outcome.pushed = Some(resolved(&operands[1]))
                    }
                    (Some((ListOp::EnterLast, _)), _) => {}
                    (None, ExprKind::Element(parts, _))
                        if outcome.assigned.is_none() && parts[0].as_var() == self.values =>
                    {
                        is_search(&resolved(&parts[1])).then_some(())?;
                        outcome.assigned = Some(resolved(value));
                    }
                    _ => return None,
                },
                Stmt::Discard(value) if is_list_element(value) => {}
                _ => return None,
            }
        }
        Some(())
    }

    /// With the entries sorted, an entry's rank is its slot.
    fn replace_reads(
        &self,
        function: &mut Function,
        reading: &[Stmt],
        entries: &Entries,
    ) -> Option<Block> {
        let mut block = reading.to_vec();
        let mut copies = BTreeMap::new();
        let mut changes_map = false;
        rewrite(&mut block, &mut |stmt, out| match &stmt {
            Stmt::Let(var, Some(value)) if value.ty.is_list() && value.as_var().is_some() => {
                copies.insert(*var, value.as_var());
            }
            Stmt::Assign(_, value) if matches!(value.list_change(), Some((ListOp::Sort, _))) => {}
            Stmt::Assign(target, _) if target.uses_list() => changes_map = true,
            Stmt::Discard(value) if is_list_element(value) => {}
            _ => out.push(stmt),
        });
        entries.replace_searches(function, &mut block);
        let original = |list: &Expr| {
            let var = list.as_var()?;
            copies.get(&var).copied().unwrap_or(Some(var))
        };
        visit_exprs_mut(&mut block, &mut |expr| {
            *expr = match &expr.kind {
                ExprKind::Op(Op::List(ListOp::Len), list)
                    if original(&list[0]) == Some(self.keys) =>
                {
                    entries.count.clone()
                }
                ExprKind::Element(parts, _) if original(&parts[0]) == Some(self.keys) => {
                    entries.key(function, parts[1].clone())
                }
                ExprKind::Element(parts, _)
                    if parts[0].ty.is_list() && original(&parts[0]) == self.values =>
                {
                    let merged = entries.value(function, parts[1].clone());
                    match (&self.initial, self.merge) {
                        (Some(initial), Merge::Fold(fold)) => initial.clone().op(fold.op(), merged),
                        _ => merged,
                    }
                }
                ExprKind::Cast(slot) if expr.ty == Ty::USIZE && is_list_element(slot) => {
                    slot.children()[1].clone()
                }
                _ => return,
            }
        });
        (!changes_map).then_some(block)
    }
}

/// Whether code that was made of `body` has no list left, and no variable that has lost its `let`.
fn is_closed(body: &[Stmt], made: &[Stmt]) -> bool {
    let (declared, effects) = (Effects::of(body).declared, Effects::of(made));
    let is_known = |var: &VarId| effects.declared.contains(var) || !declared.contains(var);
    !uses_list(made) && effects.used.iter().all(is_known)
}

/// Whether merging a key's values first, and `initial` last, gives the bits that a run of this update gives.
fn rounds_alike(update: &Expr, initial: &Expr, is_old: &dyn Fn(&Expr) -> bool) -> bool {
    let ExprKind::Op(op, operands) = &update.kind else {
        return false;
    };
    let is_zero = match &initial.kind {
        ExprKind::Float(digits) => digits.parse() == Ok(0.0),
        ExprKind::Named(named) => *named == Named::Associated("ZERO"),
        _ => initial.is_zero(),
    };
    match op.fold() {
        _ if update.ty.range().is_some() => true,
        Some(Fold::Sum) => is_zero && operands.iter().any(is_old),
        Some(Fold::Product) | None => false,
        Some(_) => true,
    }
}

fn may_fault_beside_lists(expr: &Expr) -> bool {
    let mut operands = expr.children().into_iter();
    (expr.is_check() && !is_list_element(expr)) || operands.any(may_fault_beside_lists)
}

fn is_list_element(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Element(parts, _) if parts[0].ty.is_list())
}

/// The key that the statement's own expressions look for.
fn searched_key(stmt: &Stmt) -> Option<Expr> {
    let mut key = None;
    for expr in stmt.exprs() {
        expr.each(&mut |node| {
            if is_search(node) {
                key = Some(node.children()[2].clone());
            }
        });
    }
    key
}

/// `true` if the condition is that the key is new, and `false` if it is the opposite.
pub fn says_is_new(condition: &Expr) -> Option<bool> {
    let ExprKind::Op(op, operands) = &condition.kind else {
        return None;
    };
    let is_length = |expr: &Expr| matches!(expr.kind, ExprKind::Op(Op::List(ListOp::Len), _));
    match (op, &operands[..]) {
        (Op::Not, [opposite]) => Some(!says_is_new(opposite)?),
        (Op::Eq | Op::Ge, [slot, len]) if is_search(slot) && is_length(len) => Some(true),
        (Op::Ne | Op::Lt, [slot, len]) if is_search(slot) && is_length(len) => Some(false),
        _ => None,
    }
}
