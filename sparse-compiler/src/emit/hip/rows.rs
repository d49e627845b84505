//! The methods of a loop over rows, as `rows.hip` and `spread.hip` expect them.

use super::Printer;
use crate::plan::Parallel;
use crate::serial::{Effects, For, Stmt, VarId};

impl Printer<'_> {
    /// A row's code is cut into parts at its spread loops. What passes from one piece to another is a member.
    pub(super) fn rows(&mut self, name: &str, parallel: &Parallel, splits: bool) {
        let loops: Vec<&For> = parallel.spread_loops().collect();
        let parts: Vec<&[Stmt]> = parallel
            .body
            .split(|stmt| matches!(stmt, Stmt::For(inner) if inner.spread.is_some()))
            .collect();
        let of_entries: Vec<Effects> = loops.iter().map(|inner| Effects::of(&inner.body)).collect();
        let of_parts: Vec<Effects> = parts.iter().map(|part| Effects::of(part)).collect();
        let is_shared = |var: &VarId| of_entries.iter().any(|effects| effects.used.contains(var));
        let mut own: Vec<VarId> = [parallel.var].into_iter().filter(is_shared).collect();
        for (n, effects) in of_parts.iter().enumerate() {
            let is_bound = |var: VarId| {
                loops
                    .iter()
                    .skip(n + 1)
                    .any(|inner| inner.start.reads(var) || inner.end.reads(var))
            };
            own.extend(effects.declared.iter().filter(|var| {
                is_shared(var)
                    || is_bound(**var)
                    || of_parts[n + 1..]
                        .iter()
                        .any(|later| later.used.contains(var))
            }));
        }
        self.line(&format!("static constexpr u32 RAGGED = {};", loops.len()));
        self.line(&format!(
            "static constexpr bool DIRECT = {}, SPLITS = {splits};",
            parallel.offsets.is_some()
        ));
        if parallel.has_small_entries() {
            self.line("static constexpr bool SMALL_ENTRIES = true;");
        }
        let stores: Vec<String> = of_entries
            .iter()
            .map(|effects| (!effects.stored.is_empty()).to_string())
            .collect();
        self.line(&format!(
            "static constexpr bool STORES[] = {{{}}};",
            stores.join(", ")
        ));

        if loops.len() > 1 {
            self.line("using sk::Code::preload;");
        }
        self.declare_members(&own);
        self.members.extend(&own);

        let (row, index) = (
            self.names.vars[parallel.var].clone(),
            self.declaration(parallel.var),
        );
        for (n, part) in parts.iter().enumerate() {
            let inner = loops.get(n);
            let offsets = inner
                .and_then(|inner| inner.ragged.as_ref())
                .map(|ragged| &self.function.arrays[ragged.offsets].element);
            let offset = offsets.map_or("i32".to_owned(), |element| self.ty(element));
            self.method(
                &format!("sk::Entries<{offset}> part(sk::Part<{n}>, {index})"),
                "return {};",
                |printer| {
                    if n == 0 && own.contains(&parallel.var) {
                        printer.line(&format!("this->{row} = {row};"));
                    }
                    printer.block(part);
                    let entries = inner.map(|inner| {
                        format!(
                            "sk::entries<{offset}>({}, {})",
                            printer.expr(&inner.start),
                            printer.expr(&inner.end)
                        )
                    });
                    printer.line(&format!("return {};", entries.as_deref().unwrap_or("{}")));
                },
            );
            if let Some(For {
                var,
                body,
                spread: Some(spread),
                ..
            }) = inner
            {
                self.iteration(
                    "entry",
                    &format!("sk::Part<{n}>, {}", self.declaration(*var)),
                    body,
                    spread.preload.as_ref(),
                );

                let is_read = |var: &&VarId| {
                    of_entries[n].used.contains(var) && !of_entries[n].assigned.contains(var)
                };
                self.line(&format!(
                    "__device__ {} folds(sk::Part<{n}>);",
                    self.folds(name, &spread.folds)
                ));
                self.line(&format!(
                    "__device__ {} shared(sk::Part<{n}>);",
                    self.group(name, own.iter().filter(is_read).map(|&var| (var, None)))
                ));
            }
        }
    }
}
