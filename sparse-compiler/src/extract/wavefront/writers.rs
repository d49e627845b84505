//! Which iteration of an ordered loop writes an element.
//!
//! For `x[i + 1] = ..` that follows from the index. Otherwise a table holds it, which is part of the plan.

use super::{Ordered, reducing};
use crate::analysis::{Definitions, Kind, touches};
use crate::extract::Extractor;
use crate::extract::counting::iterations_before;
use crate::extract::nest::pass;
use crate::extract::sharing::{Sharing, Write};
use crate::parallel::{Program, join};
use crate::serial::{
    Access, ArrayId, Block, Expr, ExprKind, Fold, Op, Stmt, Storage, Ty, Usage, VarId, rewrite,
    visit_accesses_mut,
};

/// An array through which iterations depend on each other.
pub struct Shared {
    pub array: ArrayId,
    /// Stands for the array in the loads that may meet another iteration's store. No code that is emitted has it.
    pub theirs: ArrayId,
    /// Its copy from before the loop.
    pub before: ArrayId,
    /// The one element that each iteration writes, if that follows from the loop's variable alone.
    pub own: Option<Expr>,
    pub writers: Writers,
}

pub enum Writers {
    /// `own` can be solved for the loop's variable. Each iteration passes its element on through this mailbox.
    ByIndex { mailbox: ArrayId },
    /// For each element, one more than the number of the iteration that writes it, or zero.
    Table(ArrayId),
}

impl Shared {
    pub fn table(&self) -> Option<ArrayId> {
        match self.writers {
            Writers::Table(table) => Some(table),
            Writers::ByIndex { .. } => None,
        }
    }
}

impl Ordered {
    pub(super) fn has_tables(&self) -> bool {
        self.shared.iter().any(|shared| shared.table().is_some())
    }

    /// The array that the load is from, if another iteration may write that element.
    pub(super) fn shared_by(&self, load: &Access) -> Option<&Shared> {
        self.shared.iter().find(|own| own.theirs == load.array)
    }

    pub(super) fn point_in_place(&self, access: &mut Access) {
        if let Some(shared) = self.shared_by(access) {
            access.array = shared.array;
        }
    }

    pub(super) fn read_in_place(&self, block: &mut [Stmt]) {
        visit_accesses_mut(block, &mut |access| self.point_in_place(access));
    }

    /// What stands for the current iteration in a table.
    pub(super) fn claim(&self) -> Expr {
        let past = self.number.clone().op_literal(Op::WrappingAdd, 1);
        past.cast(Ty::U32)
    }
}

impl Extractor<'_> {
    /// Adds the array to the shared ones, and marks the loads from it that may meet another iteration's store.
    pub(super) fn share(&mut self, ordered: &mut Ordered, array: ArrayId) -> Option<()> {
        let declared = self.function.arrays[array].clone();
        (declared.storage != Storage::Scalar).then_some(())?;
        let (name, element) = (&declared.name, declared.value_ty());
        let len = self.function.length(array, ordered.counted.span);
        let definitions = Definitions::of(&ordered.counted.body);
        let own = own_element(&ordered.counted.body, array, &definitions);
        let var = ordered.counted.var;
        let can_solve = |own: &Expr| solve(own, var, own.clone()).is_some();
        let writers = if own.as_ref().is_some_and(can_solve) {
            let name = format!("{name}_new");
            let slots = ordered.count.clone().op_literal(Op::WrappingAdd, 1);
            let mailbox = ordered.temporary(self, &name, element.clone(), Usage::Mailbox, slots);
            Writers::ByIndex { mailbox }
        } else {
            let name = format!("{name}_writer");
            Writers::Table(ordered.kept(self, &name, Ty::U32, len.clone()))
        };
        let copy = format!("{name}_before");
        self.function.arrays.push(declared.clone());
        let shared = Shared {
            array,
            theirs: self.function.arrays.len() - 1,
            before: ordered.temporary(self, &copy, element.clone(), Usage::Plain, len),
            own,
            writers,
        };
        let written = Vec::from_iter(shared.own.clone());
        mark_loads(&mut ordered.counted.body, &shared, &definitions, written);
        ordered.unknown.arrays.insert(shared.theirs);
        ordered.shared.push(shared);
        Some(())
    }

    /// The number of the iteration that writes the element, or else one that no iteration has. It faults as the access does,
    /// or not at all.
    pub(super) fn writer_of(&mut self, ordered: &Ordered, shared: &Shared, load: &Access) -> Expr {
        if let Some(array) = shared.table() {
            let claim = self.function.load(Access {
                array,
                ..load.clone()
            });
            return claim.cast(Ty::USIZE).op_literal(Op::WrappingSub, 1);
        }
        let (var, start) = (ordered.counted.var, &ordered.counted.start);
        let solved = shared.own.as_ref();
        let solved = solved.and_then(|own| solve(own, var, (*load.index).clone()));
        let counter = solved.expect("an array with no table has an index that can be solved");
        iterations_before(self.function, var, start)
            .substituted(&|own| (own == var).then(|| counter.clone()))
    }

    /// Clears the tables. Then each iteration claims what it may write, and the latest claim stays.
    pub(super) fn find_writers(&mut self, ordered: &Ordered) -> Option<Program> {
        if !ordered.has_tables() {
            return Some(Program::new());
        }
        let span = ordered.counted.span;
        let tables = Vec::from_iter(ordered.shared.iter().filter_map(Shared::table));
        let clearing = tables.iter().map(|&table| {
            let header = format!("clearing of `{}`", self.function.arrays[table].name);
            let len = self.function.length(table, span);
            self.added_loop(header, len, &Sharing::default(), |this, at| {
                let entry = this.function.access(table, at, span);
                vec![Stmt::Store(entry, Expr::zero(&Ty::U32, span))]
            })
        });
        let clearing = join(clearing);

        let claim = |_: &mut Self, entry| Stmt::Update(entry, Op::Max, ordered.claim());
        let claiming = self.at_each_write(ordered, ordered.counted.body.clone(), &claim);
        let is_claim =
            |stmt: &Stmt| matches!(stmt, Stmt::Update(entry, ..) if tables.contains(&entry.array));
        let claiming = ordered.unknown.slice(&claiming, &is_claim).ok()?;
        let maximum = |&table| (table, Write::Accumulate(Fold::Max));
        let claims = Sharing {
            writes: tables.iter().map(maximum).collect(),
            ..Sharing::default()
        };
        let claiming = pass(&ordered.counted, "claims", claiming);
        Some(join([clearing, self.nest(claiming, &claims, 0).ok()?]))
    }

    /// A pass of its own for [`Self::test_claims`].
    pub(super) fn claims_test(&mut self, ordered: &Ordered, passed: &Expr) -> Option<Program> {
        let body = self.test_claims(ordered, ordered.counted.body.clone(), passed);
        let body = ordered
            .unknown
            .slice(&body, &|stmt| stmt.assigns(passed))
            .ok()?;
        let sharing = reducing(&body, &[(Fold::And, passed)]);
        self.nest(
            pass(&ordered.counted, "test of the claims", body),
            &sharing,
            0,
        )
        .ok()
    }

    /// The body with statements that clear `passed` unless the tables give the iteration all that it may write.
    pub(super) fn test_claims(&mut self, ordered: &Ordered, body: Block, passed: &Expr) -> Block {
        self.at_each_write(ordered, body, &|this, entry| {
            let is_own = this.function.load(entry).op(Op::Eq, ordered.claim());
            Stmt::fold(passed, Op::BitAnd, is_own)
        })
    }

    /// The body with what `mark` makes of the table's entry for each element that it may write.
    fn at_each_write(
        &mut self,
        ordered: &Ordered,
        mut body: Block,
        mark: &dyn Fn(&mut Self, Access) -> Stmt,
    ) -> Block {
        for shared in &ordered.shared {
            let Some(table) = shared.table() else {
                continue;
            };
            let marked = |this: &mut Self, index: &Expr| {
                let entry = this.function.access(table, index.clone(), index.span);
                let is_in_range = this.is_in_range(shared, index).holds();
                Stmt::when(is_in_range, vec![mark(this, entry)])
            };
            if let Some(own) = &shared.own {
                body.insert(0, marked(self, own));
                continue;
            }
            rewrite(&mut body, &mut |stmt, out| {
                out.extend(index_written(&stmt, shared.array).map(|index| marked(self, index)));
                out.push(stmt);
            });
        }
        body
    }

    pub(super) fn is_in_range(&self, shared: &Shared, index: &Expr) -> Expr {
        let len = self.function.length(shared.array, index.span);
        index.clone().op(Op::Lt, len)
    }
}

fn index_written(stmt: &Stmt, array: ArrayId) -> Option<&Expr> {
    match stmt {
        Stmt::Store(access, _) | Stmt::Update(access, ..) if access.array == array => {
            Some(&access.index)
        }
        _ => None,
    }
}

fn own_element(body: &[Stmt], array: ArrayId, definitions: &Definitions) -> Option<Expr> {
    let mut writes = touches(body, array);
    writes.retain(|touch| touch.kind != Kind::Load);
    let index = definitions.resolve(&writes[0].access.index);
    let effects = &definitions.effects;
    let is_known_ahead =
        !effects.disturbs(&index) && !effects.declared.iter().any(|&var| index.reads(var));
    let is_alone = writes
        .iter()
        .all(|touch| definitions.same(&touch.access.index, &index));
    (is_known_ahead && is_alone).then_some(index)
}

/// Points the loads at [`Shared::theirs`], but for those of the elements that the iteration has `written` or is sure to claim.
fn mark_loads(
    block: &mut [Stmt],
    shared: &Shared,
    definitions: &Definitions,
    mut written: Vec<Expr>,
) {
    for stmt in block {
        let index = index_written(stmt, shared.array).map(|index| definitions.resolve(index));
        written.extend(index.filter(|index| !definitions.effects.disturbs(index)));
        for expr in stmt.exprs_mut() {
            expr.each_mut(&mut |node| {
                if let ExprKind::Load(load) = &mut node.kind
                    && load.array == shared.array
                    && !written.iter().any(|own| definitions.same(own, &load.index))
                {
                    load.array = shared.theirs;
                }
            });
        }
        for inner in stmt.blocks_mut() {
            mark_loads(inner, shared, definitions, written.clone());
        }
    }
}

/// The value of `var` for which `index` equals `target`, if the index only adds to it or subtracts it. The arithmetic wraps.
fn solve(index: &Expr, var: VarId, target: Expr) -> Option<Expr> {
    if index.as_var() == Some(var) {
        return Some(target);
    }
    let (ExprKind::Op(op, operands) | ExprKind::Checked(op, operands, _)) = &index.kind else {
        return None;
    };
    let [left, right] = &operands[..] else {
        return None;
    };
    let is_left = left.reads(var);
    let (varying, fixed) = if is_left {
        (left, right)
    } else {
        (right, left)
    };
    let fixed = wrapping(fixed);
    if fixed.reads(var) || fixed.may_fault() {
        return None;
    }
    let target = match op {
        Op::Add | Op::WrappingAdd => target.op(Op::WrappingSub, fixed),
        Op::Sub | Op::WrappingSub if is_left => target.op(Op::WrappingAdd, fixed),
        Op::Sub | Op::WrappingSub => fixed.op(Op::WrappingSub, target),
        _ => return None,
    };
    solve(varying, var, target)
}

/// The same value with no checks for overflow.
pub fn wrapping(value: &Expr) -> Expr {
    let mut value = value.clone();
    value.each_mut(&mut |node| {
        if let ExprKind::Checked(op @ (Op::Add | Op::Sub | Op::Mul), operands, _) = &mut node.kind {
            node.kind = ExprKind::Op(*op, std::mem::take(operands));
        }
    });
    value
}
