//! A scatter of few stores, or into a small array.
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

use crate::extract::counting::iterations_before;
use crate::extract::nest::pass;
use crate::extract::sharing::{Sharing, Write};
use crate::extract::table::Table;
use crate::extract::{Dependence, Extractor};
use crate::parallel::{self, Program, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Fold, For, Op, Stmt, replace, rewrite,
};
use std::collections::BTreeMap;

type Tables = BTreeMap<ArrayId, Table>;

impl Extractor<'_> {
    pub(super) fn scatter_by_claims(
        &mut self,
        counted: &For,
        sharing: &Sharing,
        scattered: &[ArrayId],
    ) -> Result<Program, Dependence> {
        let tables: Tables = scattered
            .iter()
            .map(|&array| (array, self.claims_table(counted, array)))
            .collect();
        let entry = self
            .loop_of_all_stores(counted, scattered)
            .map(|inner| inner.var);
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
        let claimed = tables.keys().copied().filter(|_| entry.is_some());
        let stores = self.nest_owning_entries(counted.with_body(body), sharing, claimed)?;
        let claims = self.claiming_pass(counted, sharing, &tables, &claim)?;
        let with_table = |body, table| self.with_table(table, body);
        Ok(tables
            .into_values()
            .fold(join([claims, stores]), with_table))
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
pub fn most_stores(block: &[Stmt], array: ArrayId) -> Option<i128> {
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
