//! Checks `#[distinct]` and `#[independent]` where the caller's crate is a debug build.
//!
//! A table keeps, for each value or element, the first and the last iteration that had it and the last that wrote it.
//! Afterwards no written one may have two different iterations.

use super::candidate::Candidate;
use super::sharing::{Sharing, Write};
use super::table::Table;
use super::{Dependence, Extractor};
use crate::parallel::{Node, Program, join};
use crate::serial::{
    Access, ArrayId, Block, Cause, Effects, Expr, ExprKind, Fold, For, Named, Op, Promise, Stmt,
    Ty, rewrite,
};
use proc_macro2::Span;
use std::collections::{BTreeMap, BTreeSet};

/// Each starts at zero and keeps a maximum: of the inverted iteration, of the iteration, and of the writer plus one.
const COLUMNS: [&str; 3] = ["first", "last", "writer"];

impl Extractor<'_> {
    pub(super) fn writes_promised(&self, body: &[Stmt]) -> bool {
        let is_promised =
            |array: &ArrayId| self.function.arrays[*array].promise == Some(Promise::Independent);
        Effects::of(body).stored.iter().any(is_promised)
    }

    /// What runs before a loop whose proof uses these arrays' promises.
    pub(super) fn check_distinct(&mut self, arrays: &BTreeSet<ArrayId>, span: Span) -> Program {
        let checks = join(arrays.iter().map(|&array| self.check_values(array, span)));
        if checks.is_empty() {
            return checks;
        }
        vec![Node::If(is_debug_build(span), checks, Program::new())]
    }

    fn check_values(&mut self, array: ArrayId, span: Span) -> Program {
        let name = self.function.arrays[array].name.clone();
        let len = self.function.length(array, span);
        let any_key = Expr::usize(u64::MAX.into(), span);
        let table = self.table(&name, &COLUMNS, any_key, Some(len.clone()));
        let header = format!("check of `#[distinct] {name}`");
        let noting = self.added_loop(header, len, &accumulating(&table), |this, position| {
            let element = this.function.access(array, position.clone(), span);
            let value = this.function.load(element);
            // A negative value is no index, and may stand for none any number of times.
            let is_index = value
                .clone()
                .op(Op::Ge, Expr::zero(&value.ty, span))
                .holds();
            let key = value
                .cast(Ty::USIZE)
                .op_literal(Op::Min, i128::from(u64::MAX) - 1);
            vec![Stmt::when(
                is_index,
                this.note(&table, key, &position, true),
            )]
        });
        let verdict = self.verdict(&table, Cause::NotDistinct, &name, span);
        self.with_table(table, join([noting, verdict]))
    }

    /// `unchecked` is the loop for a release build.
    pub(super) fn check_independent(
        &mut self,
        candidate: &Candidate,
        mut counted: For,
        sharing: &Sharing,
        unchecked: Program,
    ) -> Result<Program, Dependence> {
        let span = counted.span;
        let mut tables = BTreeMap::new();
        let mut noting = sharing.clone();
        for array in sharing.arrays(|write| matches!(write, Write::Independent)) {
            let name = self.function.arrays[array].name.clone();
            let table = self.table(&name, &COLUMNS, self.function.length(array, span), None);
            noting.writes.extend(accumulating(&table).writes);
            tables.insert(array, table);
        }
        if tables.is_empty() {
            return Ok(unchecked);
        }
        let iteration = self
            .function
            .read(candidate.written.var, span)
            .cast(Ty::USIZE);
        rewrite(&mut counted.body, &mut |mut stmt, out| {
            let mut notes = Block::new();
            for expr in stmt.exprs() {
                self.note_loads(expr, &tables, &iteration, &mut notes);
            }
            match &mut stmt {
                Stmt::Store(access, _) | Stmt::Update(access, ..) => {
                    notes.extend(self.note_access(access, &tables, &iteration, true))
                }
                Stmt::While(_, body) if !body.iter().any(|stmt| stmt.jumps(&mut |_| true)) => {
                    body.extend_from_slice(&notes)
                }
                _ => {}
            }
            out.extend(notes);
            out.push(stmt);
        });
        let mut checked = self.scatter_or_nest(counted, &noting, 0)?;
        for (array, table) in tables {
            let name = self.function.arrays[array].name.clone();
            let verdict = self.verdict(&table, Cause::NotIndependent, &name, span);
            checked = self.with_table(table, join([checked, verdict]));
        }
        Ok(vec![Node::If(is_debug_build(span), checked, unchecked)])
    }

    /// Notes each load under the conditions that it is evaluated under.
    fn note_loads(
        &mut self,
        expr: &Expr,
        tables: &BTreeMap<ArrayId, Table>,
        iteration: &Expr,
        out: &mut Block,
    ) {
        let operands = expr.children();
        let certain = expr.certain_operands().min(operands.len());
        for operand in &operands[..certain] {
            self.note_loads(operand, tables, iteration, out);
        }
        let first_outcome = !matches!(expr.kind, ExprKind::Op(Op::Or, _));
        for (operand, outcome) in operands[certain..]
            .iter()
            .zip([first_outcome, false])
            .filter(|_| certain == 1)
        {
            let mut notes = Block::new();
            self.note_loads(operand, tables, iteration, &mut notes);
            let condition = if outcome {
                operands[0].clone()
            } else {
                operands[0].clone().opposite()
            };
            out.extend((!notes.is_empty()).then(|| Stmt::when(condition, notes)));
        }
        if let ExprKind::Load(access) = &expr.kind {
            out.extend(self.note_access(access, tables, iteration, false));
        }
    }

    fn note_access(
        &mut self,
        access: &Access,
        tables: &BTreeMap<ArrayId, Table>,
        iteration: &Expr,
        writes: bool,
    ) -> Option<Stmt> {
        let index = (*access.index).clone();
        let notes = self.note(tables.get(&access.array)?, index.clone(), iteration, writes);
        Some(Stmt::when(
            index.op(Op::Lt, self.function.length(access.array, access.span)),
            notes,
        ))
    }

    fn note(&mut self, table: &Table, key: Expr, iteration: &Expr, writes: bool) -> Block {
        let mut notes = Block::new();
        let slot = self.slot(table, key, &mut notes);
        let writer = writes.then(|| iteration.clone().op_literal(Op::WrappingAdd, 1));
        let values = [
            Some(inverted(iteration.clone())),
            Some(iteration.clone()),
            writer,
        ];
        for (column, value) in values.into_iter().flatten().enumerate() {
            notes.push(Stmt::Update(
                self.cell(table, column, &slot),
                Op::Max,
                value,
            ));
        }
        notes
    }

    /// A loop over the table that faults with a writer and another iteration that had its slot.
    fn verdict(&mut self, table: &Table, cause: Cause, name: &str, span: Span) -> Program {
        let slots = self.function.length(table.columns[0], span);
        self.added_loop(
            format!("verdict on the promise for `{name}`"),
            slots,
            &Sharing::default(),
            |this, slot| {
                let mut block = Block::new();
                let [first, last, writer] = [0, 1, 2].map(|column| {
                    let cell = this.cell(table, column, &slot);
                    this.function
                        .bind(COLUMNS[column], this.function.load(cell), &mut block)
                });
                let first = inverted(first);
                let holds = writer
                    .clone()
                    .op_literal(Op::Eq, 0)
                    .op(Op::BitOr, first.clone().op(Op::Eq, last.clone()));
                let writer = writer.op_literal(Op::WrappingSub, 1);
                let later = writer
                    .clone()
                    .op(Op::Eq, first.clone())
                    .select(last, writer);
                block.push(Stmt::Check(
                    holds,
                    vec![first, later],
                    this.function.site(cause, name, span),
                ));
                block
            },
        )
    }
}

fn inverted(number: Expr) -> Expr {
    Expr::usize(u64::MAX.into(), number.span).op(Op::WrappingSub, number)
}

fn is_debug_build(span: Span) -> Expr {
    Expr::new(ExprKind::Named(Named::DebugBuild), Ty::BOOL, span)
}

fn accumulating(table: &Table) -> Sharing {
    Sharing {
        writes: table
            .columns
            .iter()
            .map(|&column| (column, Write::Accumulate(Fold::Max)))
            .collect(),
        ..Sharing::default()
    }
}
