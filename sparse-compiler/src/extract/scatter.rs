//! Stores that may meet, of which the last must stay.
//!
//! A first pass leaves in a table, for each element, the highest iteration that stores there. The loop itself then makes
//! only the stores that hold that claim:
//!
//! ```text
//! for k in 0..n { claims[key[k]] = claims[key[k]].max(k + 1); }
//! for k in 0..n { if claims[key[k]] == k + 1 { out[key[k]] = val[k]; } }
//! ```
//!
//! The stores of one iteration keep their order by themselves. If all are in a loop over `p[i]..p[i + 1]`, its variable
//! numbers them across the rows, and makes the claims. That loop can then be parallel too.

use super::counting::iterations_before;
use super::nest::pass;
use super::sharing::{Sharing, Write};
use super::table::Table;
use super::{Dependence, Extractor};
use crate::analysis::Definitions;
use crate::parallel::{self, Node, Program, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Fold, For, Op, Stmt, Storage, VarId, replace,
    rewrite,
};
use std::collections::BTreeMap;

type Tables = BTreeMap<ArrayId, Table>;

impl Extractor<'_> {
    pub(super) fn scatter_or_nest(
        &mut self,
        counted: For,
        sharing: &Sharing,
        depth: usize,
    ) -> Result<Program, Dependence> {
        let scattered = sharing.arrays(|write| matches!(write, Write::Scatter));
        if scattered.is_empty() {
            return self.nest(counted, sharing, depth);
        }
        let tables: Tables = scattered
            .into_iter()
            .map(|array| (array, self.claims_table(&counted, array)))
            .collect();
        let entry = self.entry_of_all_stores(&counted, &tables);
        let number = match entry {
            Some(entry) => self.function.read(entry, counted.span),
            None => iterations_before(self.function, counted.var, &counted.start),
        };
        let claim = number.op_literal(Op::WrappingAdd, 1);
        let mut body = counted.body.clone();
        rewrite(&mut body, &mut |stmt, out| match stmt {
            Stmt::Store(access, value) if tables.contains_key(&access.array) => {
                self.store_if_claimed(&tables[&access.array], access, value, &claim, out);
            }
            other => out.push(other),
        });
        self.claimed = tables.keys().copied().filter(|_| entry.is_some()).collect();
        let stores = self.nest(counted.with_body(body), sharing, depth);
        self.claimed.clear();
        let stores = stores?;
        let claims = self.claiming_pass(&counted, sharing, &tables, &claim)?;
        let wide = tables
            .into_values()
            .fold(join([claims, stores]), |body, table| {
                self.with_table(table, body)
            });
        let narrow = serial(vec![Stmt::For(Box::new(counted))]);
        Ok(vec![Node::Either { wide, narrow }])
    }

    /// The variable of a loop over the iteration's own row, if that makes all stores to these arrays.
    fn entry_of_all_stores(&self, counted: &For, tables: &Tables) -> Option<VarId> {
        let stores = |stmt: &&Stmt| {
            Effects::of(std::slice::from_ref(stmt))
                .stored
                .iter()
                .any(|array| tables.contains_key(array))
        };
        let [Stmt::For(inner)] = Vec::from_iter(counted.body.iter().filter(stores))[..] else {
            return None;
        };
        let row = Definitions::of(&counted.body).row(&inner.start, &inner.end)?;
        // Such offsets are checked not to fall.
        let is_checked = self.function.arrays[row.offsets].storage == Storage::Positions;
        let is_plain = !inner.inclusive && inner.adapters.is_empty();
        (is_checked && is_plain && row.row.as_var() == Some(counted.var)).then_some(inner.var)
    }

    fn claims_table(&mut self, counted: &For, array: ArrayId) -> Table {
        let span = counted.span;
        let iterations = parallel::count(&counted.start, &counted.end);
        let most_keys = most_stores(&counted.body, array).map(|each| match each {
            1 => iterations,
            _ => iterations
                .op_literal(Op::Min, i128::from(u64::MAX) / each)
                .op_literal(Op::WrappingMul, each),
        });
        let name = self.function.arrays[array].name.clone();
        self.table(
            &name,
            &["claims"],
            self.function.length(array, span),
            most_keys,
        )
    }

    /// An index that is out of range has no claim. Its store is made all the same, for the fault.
    fn store_if_claimed(
        &mut self,
        table: &Table,
        mut access: Access,
        value: Expr,
        claim: &Expr,
        out: &mut Block,
    ) {
        let value = self.function.simplify("value", value, out);
        *access.index = self.function.simplify("at", *access.index, out);
        let (index, span) = ((*access.index).clone(), access.span);
        let is_last = self
            .function
            .bind_mutable("is_last", Expr::bool(true, span), out);
        let mut lookup = Block::new();
        let slot = self.slot(table, index.clone(), &mut lookup);
        let cell = self.cell(table, 0, &slot);
        lookup.push(Stmt::Assign(
            is_last.clone(),
            self.function.load(cell).op(Op::Eq, claim.clone()),
        ));
        out.push(Stmt::when(
            index.op(Op::Lt, self.function.length(access.array, span)),
            lookup,
        ));
        out.push(Stmt::when(is_last, vec![Stmt::Store(access, value)]));
    }

    fn claiming_pass(
        &mut self,
        counted: &For,
        sharing: &Sharing,
        tables: &Tables,
        claim: &Expr,
    ) -> Result<Program, Dependence> {
        let mut body = counted.body.clone();
        rewrite(&mut body, &mut |stmt, out| match stmt {
            Stmt::Store(access, _) if tables.contains_key(&access.array) => {
                let table = &tables[&access.array];
                let index = self.function.simplify("at", *access.index, out);
                let mut claiming = Block::new();
                let slot = self.slot(table, index.clone(), &mut claiming);
                claiming.push(Stmt::Update(
                    self.cell(table, 0, &slot),
                    Op::Max,
                    claim.clone(),
                ));
                out.push(Stmt::when(
                    index.op(Op::Lt, self.function.length(access.array, access.span)),
                    claiming,
                ));
            }
            other => out.push(other),
        });
        let columns: Vec<ArrayId> = tables.values().map(|table| table.columns[0]).collect();
        let is_claim = |stmt: &Stmt| matches!(stmt, Stmt::Update(access, ..) if columns.contains(&access.array));
        let mut unknown = Self::unknown_ahead(sharing);
        unknown
            .vars
            .retain(|&var| sharing.totals.iter().all(|total| total.var != var));
        let mut body = unknown
            .slice(&body, &is_claim)
            .map_err(|obstacle| Dependence {
                cause: "its stores may meet, and where they go depends on what it has written"
                    .to_owned(),
                span: obstacle.cause,
                other: None,
                is_allowed: true,
            })?;

        // The pass counts on copies of the running totals that it needs.
        let mut copies = Block::new();
        let mut claiming = Sharing::default();
        let assigned = Effects::of(&body).assigned;
        for total in sharing
            .totals
            .iter()
            .filter(|total| assigned.contains(&total.var))
        {
            let name = self.function.vars[total.var].name.clone();
            let copy = self.function.bind_mutable(
                &name,
                self.function.read(total.var, counted.span),
                &mut copies,
            );
            replace(&mut body, total.var, &copy);
            claiming.totals.extend(
                copy.as_var()
                    .map(|var| parallel::Reduction { var, ..*total }),
            );
        }
        claiming.writes = columns
            .iter()
            .map(|&column| (column, Write::Accumulate(Fold::Max)))
            .collect();
        Ok(join([
            serial(copies),
            self.nest(pass(counted, "claims", body), &claiming, 0)?,
        ]))
    }
}

/// How many stores to the array one run of the block makes at most, if its loops' lengths are literals.
fn most_stores(block: &[Stmt], array: ArrayId) -> Option<i128> {
    let mut stores = 0;
    for stmt in block {
        let inner = stmt
            .blocks()
            .into_iter()
            .map(|inner| most_stores(inner, array))
            .sum::<Option<i128>>()?;
        stores += match stmt {
            Stmt::Store(access, _) => (access.array == array).into(),
            _ if inner == 0 => 0,
            Stmt::For(repeated) => match (&repeated.start.kind, &repeated.end.kind) {
                (ExprKind::Int(start), ExprKind::Int(end)) => {
                    inner * (end - start + i128::from(repeated.inclusive)).max(1)
                }
                _ => return None,
            },
            Stmt::While(..) => return None,
            _ => inner,
        };
    }
    (stores <= u32::MAX.into()).then_some(stores)
}
