//! The methods of a loop over rows, as `rows.hip` and `spread.hip` expect them.

use super::Printer;
use super::names::comment;
use crate::schedule::{Rows, Spread};
use crate::serial::{Effects, VarId};

impl Printer<'_> {
    /// A method for each part of a row, and some for each spread loop. What passes between them is a member.
    pub(super) fn row_methods(&mut self, name: &str, row: VarId, rows: &Rows) {
        let kept = rows.kept_variables(row);
        self.add_members(&kept);
        let index = self.declaration(row);
        for (n, part) in rows.parts.iter().enumerate() {
            let spread = rows.loops.get(n);
            let counter = spread.map_or("i32".to_owned(), |spread| self.ty(&spread.counter));
            self.method(
                &format!("sk::Entries<{counter}> part(sk::Part<{n}>, {index})"),
                |printer| {
                    if n == 0 && kept.contains(&row) {
                        printer.line(&format!("this->{0} = {0};", printer.names.vars[row]));
                    }
                    printer.skip = "return {};";
                    printer.block(part);
                    let entries = spread.map_or("{}".to_owned(), |Spread { inner, .. }| {
                        format!(
                            "sk::entries<{counter}>({}, {})",
                            printer.expr(&inner.start),
                            printer.expr(&inner.end)
                        )
                    });
                    printer.line(&format!("return {entries};"));
                },
            );
            if let Some(spread) = spread {
                self.spread(name, &format!("sk::Part<{n}>"), spread, &kept);
            }
        }
    }

    fn spread(&mut self, name: &str, part: &str, spread: &Spread, kept: &[VarId]) {
        let inner = &spread.inner;
        let params = format!("{part}, {}", self.declaration(inner.var));
        self.gap();
        self.line(&comment(&inner.source.header));
        let effects = Effects::of(&spread.code());
        let is_shared = |var: &VarId| effects.used.contains(var) && !effects.assigned.contains(var);
        let shared: Vec<VarId> = kept.iter().copied().filter(is_shared).collect();
        let carried = [&inner.reductions[..], inner.totals()].concat();
        self.line(&format!(
            "__device__ {} shared({part});",
            self.variables(name, &shared)
        ));
        self.line(&format!(
            "__device__ {} folds({part});",
            self.folds(name, &carried)
        ));
        if inner.scan.is_some() {
            self.line(&format!(
                "__device__ {} totals({part});",
                self.folds(name, inner.totals())
            ));
            self.method(&format!("void count({params})"), |printer| {
                printer.block(&spread.count)
            });
        }
        self.iteration("entry", &params, &spread.body);
    }

    pub(super) fn row_constants(&mut self, name: &str, row: VarId, rows: &Rows) {
        if rows.defers {
            let kept = self.variables(name, &rows.kept_variables(row));
            self.line(&format!("typedef {kept} Kept;"));
        }
        if rows.loops.len() > 1 {
            self.line("using sk::Code::preload, sk::Code::totals;");
        }
        let stores = rows
            .loops
            .iter()
            .map(|spread| (!Effects::of(&spread.body.rest).stored.is_empty()).to_string());
        self.line(&format!(
            "static constexpr u32 RAGGED = {};",
            rows.loops.len()
        ));
        self.line(&format!(
            "static constexpr bool STORES[] = {{{}}};",
            Vec::from_iter(stores).join(", ")
        ));
        self.flags(&[
            ("DIRECT", rows.offsets.is_some()),
            ("SPLITS", rows.splits),
            ("DENSE", rows.is_dense),
            ("DEFERS", rows.defers),
            ("SKIPS_CHECKS", rows.skips_checks),
            ("SMALL_ENTRIES", rows.has_small_entries),
        ]);
    }
}
