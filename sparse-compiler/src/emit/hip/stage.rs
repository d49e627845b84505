//! The structs and entries of one stage, as `stage.hip` and the schedules expect them.

use super::Printer;
use crate::plan::{Parallel, Schedule, Stage};
use crate::serial::{ArrayId, Effects, Fold, Preload, Stmt, VarId, visit};
use std::collections::{BTreeMap, BTreeSet};

/// For each grid of the stage, its skeleton and the last part of its entry's name.
pub fn entries(number: usize, stage: &Stage) -> Vec<(&'static str, String)> {
    let skeletons: &[&str] = match stage.parallel.as_ref().map(|parallel| &parallel.schedule) {
        None => &["once"],
        Some(Schedule::Map) => &["map"],
        Some(Schedule::Scan { .. }) => &["scan_count", "scan"],
        Some(Schedule::Rows { splits: false }) => &["rows"],
        Some(Schedule::Rows { splits: true }) => &["rows", "row_ends"],
    };
    skeletons
        .iter()
        .map(|skeleton| (*skeleton, format!("{skeleton}{number}")))
        .collect()
}

impl Printer<'_> {
    pub(super) fn stage(&mut self, number: usize, stage: &Stage, state: &[VarId]) {
        self.members = state.to_vec();
        let body = stage
            .parallel
            .as_ref()
            .map_or(&[][..], |parallel| &parallel.body);
        let written: BTreeSet<ArrayId> = [&stage.before[..], body, &stage.after]
            .into_iter()
            .flat_map(|block| Effects::of(block).stored)
            .collect();
        let flags = |printer: &mut Self| {
            let set = [("RESUMES", stage.resumes), ("SAVES", stage.saves)]
                .into_iter()
                .filter(|flag| flag.1);
            set.for_each(|(flag, _)| {
                printer.line(&format!("static constexpr bool {flag} = true;"))
            });
        };
        let name = format!(
            "{}{number}",
            if stage.parallel.is_some() {
                "Loop"
            } else {
                "Scalars"
            }
        );
        if let Some(parallel) = &stage.parallel {
            let sides: Vec<_> = [("Before", &stage.before), ("After", &stage.after)]
                .into_iter()
                .filter(|side| !side.1.is_empty())
                .collect();
            for (side, block) in &sides {
                self.scalars(&format!("{side}{number}"), block, &written, |_| {});
            }
            self.code(&name, |printer| {
                sides
                    .iter()
                    .for_each(|(side, _)| printer.line(&format!("typedef {side}{number} {side};")));
                flags(printer);
                printer.parallel(&name, parallel);
            });
        } else {
            self.scalars(&name, &stage.before, &written, flags);
        }
        for (skeleton, entry) in entries(number, stage) {
            self.line("");
            let bounds = match skeleton {
                "map" => &format!("sk::MAP_BLOCK<{name}>"),
                "rows" => &format!("sk::BLOCK, sk::ROW_BLOCKS<{name}>"),
                _ => "sk::BLOCK",
            };
            let head = format!(
                "extern \"C\" __global__ void __launch_bounds__({bounds}) ENTRY({entry})(Context context, sk::Call<Arguments> call)"
            );
            self.braced(&head, "", |printer| {
                printer.line(&format!("sk::{skeleton}<{name}>(context, call);"))
            });
        }
    }

    fn code(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        self.line("");
        self.braced(
            &format!("struct {name} : sk::Code, Arguments, State"),
            ";",
            inside,
        );
    }

    pub(super) fn method(
        &mut self,
        head: &str,
        skip: &'static str,
        inside: impl FnOnce(&mut Self),
    ) {
        if !self.text.ends_with("{\n") {
            self.line("");
        }
        self.skip = skip;
        self.braced(&format!("DEVICE {head}"), "", inside);
    }

    /// What the stage has `written` is not read as if it never changed.
    fn scalars(
        &mut self,
        name: &str,
        block: &[Stmt],
        written: &BTreeSet<ArrayId>,
        flags: impl FnOnce(&mut Self),
    ) {
        let effects = Effects::of(block);
        self.code(name, |printer| {
            flags(printer);
            printer.writes(
                name,
                effects
                    .loaded
                    .intersection(written)
                    .chain(&effects.stored)
                    .map(|&array| (array, None))
                    .collect(),
            );
            printer.method("void run()", "", |printer| printer.block(block));
        });
    }

    /// Hides each of these arrays behind one that can be written, or accumulated into.
    fn writes(&mut self, name: &str, arrays: BTreeMap<ArrayId, Option<Fold>>) {
        for (&array, fold) in &arrays {
            let (element, array) = (self.stored_type(array), &self.names.arrays[array]);
            let class = fold.map_or(format!("sk::Out<{element}>"), |fold| {
                format!("sk::Atomic<{element}, sk::{fold:?}>")
            });
            self.line(&format!("{class} {array}{{Arguments::{array}}};"));
        }
        if !arrays.is_empty() {
            let members: Vec<String> = arrays
                .keys()
                .map(|&array| format!("&{name}::{}", self.names.arrays[array]))
                .collect();
            self.line(&format!(
                "typedef sk::Written<{}> Writes;",
                members.join(", ")
            ));
        }
    }

    pub(super) fn group(
        &self,
        name: &str,
        vars: impl IntoIterator<Item = (VarId, Option<Fold>)>,
    ) -> String {
        let member = |(var, fold): (VarId, Option<Fold>)| match fold {
            Some(fold) => format!("sk::Fold<sk::{fold:?}, &{name}::{}>", self.names.vars[var]),
            None => format!("sk::Variable<&{name}::{}>", self.names.vars[var]),
        };
        format!(
            "sk::Group<{}>",
            vars.into_iter().map(member).collect::<Vec<_>>().join(", ")
        )
    }

    pub(super) fn folds(&self, name: &str, folds: &[(VarId, Fold)]) -> String {
        self.group(name, folds.iter().map(|&(var, fold)| (var, Some(fold))))
    }

    fn parallel(&mut self, name: &str, parallel: &Parallel) {
        self.line(&format!(
            "static constexpr u32 GROUP = {};",
            parallel.group()
        ));
        if parallel.has_loops() {
            self.line("static constexpr bool LOOPS = true;");
        }
        let mut written = BTreeMap::new();
        visit(&parallel.body, &mut |stmt| match stmt {
            Stmt::Store(access, _) => written.extend([(access.array, None)]),
            Stmt::Update(access, op, _) => written.extend([(access.array, op.fold())]),
            _ => {}
        });
        self.writes(name, written);
        let (totals, index) = (parallel.totals(), self.declaration(parallel.var));
        for (typedef, folds) in [
            ("Folds", [&parallel.folds[..], &totals].concat()),
            ("Totals", totals),
        ] {
            if !folds.is_empty() {
                self.line(&format!("typedef {} {typedef};", self.folds(name, &folds)));
            }
        }
        match &parallel.schedule {
            Schedule::Rows { splits } => return self.rows(name, parallel, *splits),
            Schedule::Scan { count, .. } => {
                self.method(&format!("void count({index})"), "return;", |printer| {
                    printer.block(count)
                })
            }
            Schedule::Map => {}
        }
        self.iteration(
            "iteration",
            &index,
            &parallel.body,
            parallel.preload.as_ref(),
        );
    }

    /// The method of this name, after the one that it may have for its loads.
    pub(super) fn iteration(
        &mut self,
        name: &str,
        params: &str,
        body: &[Stmt],
        preload: Option<&Preload>,
    ) {
        if let Some(preload) = preload {
            self.line("");
            self.declare_members(&preload.vars);
            self.members.extend(&preload.vars);
            self.method(&format!("void preload({params})"), "", |printer| {
                printer.block(&preload.loads)
            });
        }
        self.method(&format!("void {name}({params})"), "return;", |printer| {
            printer.block(preload.map_or(body, |preload| &preload.rest))
        });
    }
}
