//! Puts each step of a recurrence into one statement.
//!
//! `let t = s + v; s = t;` becomes `s = s + v`, and `let old = a[e]; a[e] = old + v;` becomes the update `a[e] += v`.

use crate::analysis::{Definitions, folding};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Function, Op, Stmt, Storage, VarId, rewrite,
    visit_mut,
};
use std::collections::{BTreeMap, BTreeSet};

/// How far back in its block a statement's names are followed.
const REACH: usize = 16;
/// A larger value keeps its name, so that chains of `let` cannot double in size at each link.
const MOST_NODES: usize = 48;

/// Where a statement changes something and reads it through a name, puts the name's value in its place.
pub fn inline_steps(function: &mut Function, block: &mut Block) {
    let mut unsure = BTreeSet::new();
    inline_in(function, block, Block::new(), &mut unsure);
    // The later names go first, since they may be all that uses the earlier ones.
    for var in unsure.into_iter().rev() {
        if !Effects::of(block).used.contains(&var) {
            remove_unused(function, block, var);
        }
    }
}

/// `earlier` holds the statements that have just run when the block begins.
fn inline_in(
    function: &Function,
    block: &mut Block,
    mut earlier: Block,
    inlined: &mut BTreeSet<VarId>,
) {
    for stmt in block {
        earlier.drain(..earlier.len().saturating_sub(REACH));
        let is_branch = matches!(stmt, Stmt::If(..));
        for inner in stmt.blocks_mut() {
            let known = if is_branch {
                earlier.clone()
            } else {
                Block::new()
            };
            inline_in(function, inner, known, inlined);
        }
        if let Stmt::Assign(..) | Stmt::Store(..) | Stmt::Update(..) | Stmt::If(..) = stmt {
            let changed = Effects::of(std::slice::from_ref(stmt));
            let names = Names::of(function, &earlier, &changed);
            for expr in stmt.exprs_mut() {
                *expr = names.inline(expr, inlined);
            }
        }
        earlier.push(stmt.clone());
    }
}

/// The names that a statement reads what it changes through, each with its value.
#[derive(Default)]
struct Names(BTreeMap<VarId, Name>);

struct Name {
    value: Expr,
    /// The name itself, and those that were put into its value.
    replaced: BTreeSet<VarId>,
}

impl Names {
    fn of(function: &Function, earlier: &[Stmt], changed: &Effects) -> Self {
        let mut names = Self::default();
        for (place, stmt) in earlier.iter().enumerate() {
            let Stmt::Let(var, Some(value)) = stmt else {
                continue;
            };
            if function.vars[*var].assigned || value.nodes() > MOST_NODES || value.uses_list() {
                continue;
            }
            let mut replaced = BTreeSet::from([*var]);
            let value = names.inline(value, &mut replaced);
            let is_wanted = value.nodes() <= MOST_NODES && changed.disturbs(&value);
            if is_wanted && !Effects::of(&earlier[place..]).disturbs(&value) {
                names.0.insert(*var, Name { value, replaced });
            }
        }
        names
    }

    fn inline(&self, expr: &Expr, replaced: &mut BTreeSet<VarId>) -> Expr {
        let used = self.0.iter().filter(|(var, _)| expr.reads(**var));
        replaced.extend(used.flat_map(|(_, name)| &name.replaced));
        expr.substituted(&|var| Some(self.0.get(&var)?.value.clone()))
    }
}

/// Drops the `let` of a name that nothing uses. If its fault would be lost it stays, or a load leaves its check.
fn remove_unused(function: &mut Function, block: &mut Block, var: VarId) {
    let defines = |stmt: &Stmt| matches!(stmt, Stmt::Let(own, _) if *own == var);
    let Some(place) = block.iter().position(defines) else {
        for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
            remove_unused(function, inner, var);
        }
        return;
    };
    let Stmt::Let(_, Some(value)) = &block[place] else {
        return;
    };
    if !value.may_fault() || faults_again(value, &block[place + 1..]) {
        block.remove(place);
    } else if let ExprKind::Load(access) = value.kind.clone()
        && function.arrays[access.array].storage == Storage::Elements
    {
        let mut check = Block::new();
        let index = function.simplify("at", *access.index, &mut check);
        let len = function.length(access.array, access.span);
        let is_in_range = index.clone().op(Op::Lt, len.clone());
        check.push(Stmt::Check(is_in_range, vec![index, len], access.site));
        block.splice(place..=place, check);
    }
}

/// Whether the statements are sure to make every check that `value` makes.
fn faults_again(value: &Expr, later: &[Stmt]) -> bool {
    let mut evaluated = Vec::new();
    for stmt in later.iter().take(REACH) {
        for expr in stmt.exprs() {
            expr.each_certain(&mut |node| evaluated.extend(node.site()));
        }
        if stmt.jumps(&mut |_| true) {
            break;
        }
    }
    !value.any(&mut |node| node.site().is_some_and(|site| !evaluated.contains(&site)))
}

/// Turns each store that only folds values into its element into an update.
pub fn recognize_updates(body: &mut Block) {
    let definitions = Definitions::of(body);
    visit_mut(body, &mut |stmt| {
        let Stmt::Store(access, value) = stmt else {
            return;
        };
        let is_element = |expr: &Expr| is_load_of(expr, access, &definitions);
        // A chain such as `a[e] + u + v` is left alone, since one update would regroup it.
        if let Some(step) = folding(value, &is_element)
            && let [operand] = step.operands[..]
            && let ExprKind::Op(op, _) = value.kind
            && op.fold().is_some()
        {
            *stmt = Stmt::Update(access.clone(), op, operand.clone());
        }
    });
}

/// The same for any store to one of these arrays that folds several values into its element, or a product by `mul_add`.
/// A sum of floats may then round differently. Tells whether there was any.
pub fn regroup_updates(body: &mut Block, arrays: &BTreeSet<ArrayId>) -> bool {
    let definitions = Definitions::of(body);
    let mut found = false;
    visit_mut(body, &mut |stmt| {
        let Stmt::Store(access, value) = stmt else {
            return;
        };
        let is_element = |expr: &Expr| is_load_of(expr, access, &definitions);
        let Some(fold) = folding(value, &is_element)
            .map(|step| step.fold)
            .filter(|_| arrays.contains(&access.array))
        else {
            return;
        };
        value.each_mut(&mut |node| {
            if is_element(node) {
                *node = Expr::identity(fold, &node.ty, node.span);
            }
        });
        found = true;
        *stmt = Stmt::Update(access.clone(), fold.op(), value.clone());
    });
    found
}

fn is_load_of(expr: &Expr, element: &Access, definitions: &Definitions) -> bool {
    match &expr.kind {
        ExprKind::Load(read) => {
            read.array == element.array && definitions.same(&read.index, &element.index)
        }
        _ => false,
    }
}

/// Turns updates into a load and a store, but for those of `atomic` arrays, where a subtraction becomes an addition.
pub fn expand_updates(function: &mut Function, body: &mut Block, atomic: &[ArrayId]) {
    rewrite(body, &mut |stmt, out| {
        let expanded = match stmt {
            Stmt::Update(mut access, op, mut value) if !atomic.contains(&access.array) => {
                if access.index.may_fault() {
                    value = function.simplify("value", value, out);
                    *access.index = function.bind("at", *access.index, out);
                }
                let old = function.load(access.clone());
                Stmt::Store(access, function.apply(old, op, value))
            }
            Stmt::Update(access, Op::Sub | Op::WrappingSub, value) => {
                let ty = value.ty.clone();
                let negated = Expr::new(ExprKind::Op(Op::Neg, vec![value]), ty, access.span);
                Stmt::Update(access, Op::Add, negated)
            }
            other => other,
        };
        out.push(expanded);
    });
}
