//! The structs and entries of one stage, as `stage.hip` and the skeletons expect them.

use super::Printer;
use super::names::comment;
use crate::checks::Preloaded;
use crate::parallel::{Combiner, Order, Reduction};
use crate::schedule::{Nest, Skeleton, Stage, is_compact};
use crate::serial::{ArrayId, Effects, Expr, Fold, SiteId, Stmt, Storage, Ty, VarId, visit};
use std::collections::{BTreeMap, BTreeSet};

/// How some code writes an array.
enum Write {
    Store,
    WideStore,
    Update(Fold, SiteId),
}

/// For each grid of the stage, its skeleton and the last part of its entry's name.
pub fn entries(number: usize, stage: &Stage) -> Vec<(&'static str, String)> {
    let skeletons: &[&str] = match &stage.nest {
        None => &["once"],
        Some(nest) => match &nest.skeleton {
            Skeleton::Map(_) => &["map"],
            Skeleton::Rows(_) if matches!(nest.outer.order, Order::Levels(_)) => {
                &["levels", "clear_mailboxes"]
            }
            Skeleton::Rows(_) if nest.outer.order.waits() => &["wavefront", "clear_mailboxes"],
            Skeleton::Scan { .. } if nest.outer.scan.is_some() => &["scan", "clear_links"],
            Skeleton::Scan { .. } => &["scan"],
            Skeleton::Rows(rows) if rows.splits => &["rows", "row_ends"],
            Skeleton::Rows(rows) if rows.defers => &["rows", "long_rows"],
            Skeleton::Rows(_) => &["rows"],
        },
    };
    let clearing = stage.has_maps().then_some(&"clear_arena");
    skeletons
        .iter()
        .chain(clearing)
        .map(|skeleton| (*skeleton, format!("{skeleton}{number}")))
        .collect()
}

impl Printer<'_> {
    pub(super) fn stage(&mut self, number: usize, stage: &Stage) {
        self.members.clone_from(&self.plan.state);
        let written: BTreeSet<ArrayId> = stage
            .blocks()
            .into_iter()
            .flat_map(|block| Effects::of(block).stored)
            .collect();
        let Some(nest) = &stage.nest else {
            let name = format!("Scalars{number}");
            self.line("");
            self.code(&name, |printer| {
                printer.scalars(&name, &stage.before, stage.signal.as_ref(), &written);
                printer.state(&name, stage);
            });
            return self.entries(number, stage, &name);
        };

        let name = format!("Loop{number}");
        let sides = [
            ("Before", &stage.before, None),
            ("After", &stage.after, stage.signal.as_ref()),
        ];
        let sides = Vec::from_iter(
            sides
                .into_iter()
                .filter(|side| !side.1.is_empty() || side.2.is_some()),
        );
        for &(side, block, signal) in &sides {
            let name = format!("{side}{number}");
            self.line("");
            self.code(&name, |printer| {
                printer.scalars(&name, block, signal, &written)
            });
        }
        self.line("");
        self.line(&comment(&nest.outer.source.header));
        self.code(&name, |printer| {
            printer.nest(&name, stage, nest);
            for (side, ..) in &sides {
                printer.line(&format!("typedef {side}{number} {side};"));
            }
            printer.state(&name, stage);
            printer.line(&format!("static constexpr u32 GROUP = {};", nest.group));
            printer.flags(&[
                ("LOOPS", nest.has_loops),
                ("RANGE_ON_DEVICE", stage.range.is_none()),
                ("CLOSES", stage.closes()),
            ]);
        });
        self.entries(number, stage, &name);
    }

    fn entries(&mut self, number: usize, stage: &Stage, name: &str) {
        let has_versions = self
            .plan
            .stages
            .iter()
            .any(|other| other.version != stage.version);
        for (skeleton, entry) in entries(number, stage) {
            let bounds = match skeleton {
                "map" => &format!("sk::MAP_BLOCK<{name}>"),
                "rows" => &format!("sk::BLOCK, sk::ROW_BLOCKS<{name}>"),
                "scan" => &format!("sk::BLOCK, sk::SCAN_BLOCKS<{name}>"),
                _ => "sk::BLOCK",
            };
            let head = format!(
                "extern \"C\" __global__ void __launch_bounds__({bounds}) ENTRY({entry})(Context context, sk::Call<Arguments> call)"
            );
            self.line("");
            if has_versions {
                self.line(&format!("#if VERSION({})", stage.version));
            }
            let call = match skeleton {
                "clear_arena" => {
                    format!("sk::clear_arena(context, call.arguments.{});", self.arena())
                }
                _ => format!("sk::{skeleton}<{name}>(context, call);"),
            };
            self.braced(&head, "", |printer| printer.line(&call));
            if has_versions {
                self.line("#endif");
            }
        }
    }

    fn code(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        self.braced(
            &format!("struct {name} : sk::Code, Arguments, State"),
            ";",
            inside,
        );
    }

    pub(super) fn method(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.gap();
        self.skip = "return;";
        self.braced(&format!("DEVICE {head}"), "", inside);
    }

    /// Those that are set. `sk::Code` has the others.
    pub(super) fn flags(&mut self, flags: &[(&str, bool)]) {
        for (flag, _) in flags.iter().filter(|flag| flag.1) {
            self.line(&format!("static constexpr bool {flag} = true;"));
        }
    }

    fn state(&mut self, name: &str, stage: &Stage) {
        if !stage.saves.is_empty() {
            self.line(&format!(
                "typedef {} Saves;",
                self.variables(name, &stage.saves)
            ));
        }
        self.flags(&[("RESUMES", stage.resumes)]);
    }

    /// What the stage has `written` is not read as if it never changed.
    fn scalars(
        &mut self,
        name: &str,
        block: &[Stmt],
        signal: Option<&Expr>,
        written: &BTreeSet<ArrayId>,
    ) {
        let effects = Effects::of(block);
        self.method("void run()", |printer| {
            printer.block(block);
            if let Some(flag) = signal {
                printer.line(&format!("lane.signal({});", printer.expr(flag)));
            }
        });
        let arrays = effects.loaded.intersection(written).chain(&effects.stored);
        let arrays: BTreeMap<_, _> = arrays.map(|&array| (array, Write::Store)).collect();
        if !arrays.is_empty() {
            self.gap();
        }
        self.writes(name, &arrays);
    }

    fn nest(&mut self, name: &str, stage: &Stage, nest: &Nest) {
        let outer = &nest.outer;
        if let Some(guard) = &stage.guard {
            self.line(&format!(
                "DEVICE bool is_wanted() const {{ return {}; }}",
                self.expr(guard)
            ));
        }
        if stage.range.is_none() {
            let (start, end) = (self.expr(&outer.start), self.expr(&outer.end));
            self.line(&format!(
                "DEVICE sk::Bounds bounds() const {{ return {{{start}, {end}}}; }}"
            ));
        }
        if outer.order.waits() {
            self.waiting_members(name, nest);
        }
        let index = self.declaration(outer.var);
        match &nest.skeleton {
            Skeleton::Map(body) => self.iteration("iteration", &index, body),
            Skeleton::Scan { count, body } => {
                if outer.scan.is_some() {
                    self.method(&format!("void count({index})"), |printer| {
                        printer.block(count)
                    });
                }
                self.iteration("iteration", &index, body);
            }
            Skeleton::Rows(rows) => self.row_methods(name, rows),
        }

        self.gap();
        let mut written = BTreeMap::new();
        visit(&nest.blocks().concat(), &mut |stmt| match stmt {
            Stmt::Store(access, _) if self.waits(access) => {}
            Stmt::Store(access, _) if access.is_wide => {
                written.extend([(access.array, Write::WideStore)])
            }
            Stmt::Store(access, _) => written.extend([(access.array, Write::Store)]),
            Stmt::Update(access, op, _) => written.extend(
                op.fold()
                    .map(|fold| (access.array, Write::Update(fold, access.site))),
            ),
            _ => {}
        });
        self.writes(name, &written);
        for (typedef, reductions) in [
            ("Reductions", &outer.reductions[..]),
            ("Scans", outer.totals()),
        ] {
            if !reductions.is_empty() {
                self.line(&format!(
                    "typedef {} {typedef};",
                    self.folds(name, reductions)
                ));
            }
        }
        if let Skeleton::Rows(rows) = &nest.skeleton {
            self.row_constants(name, rows);
            self.flags(&[("COMPACT", is_compact(outer))]);
        }
    }

    /// The method of this name, after the one that it may have for its loads.
    pub(super) fn iteration(&mut self, name: &str, params: &str, body: &Preloaded) {
        if !body.loads.is_empty() {
            self.gap();
            self.add_members(&body.vars);
            self.method(&format!("void preload({params})"), |printer| {
                printer.block(&body.loads)
            });
        }
        self.method(&format!("void {name}({params})"), |printer| {
            printer.block(&body.rest)
        });
    }

    pub(super) fn add_members(&mut self, vars: &[VarId]) {
        let new: Vec<VarId> = vars
            .iter()
            .copied()
            .filter(|var| !self.members.contains(var))
            .collect();
        self.declare_members(&new);
        self.members.extend(new);
    }

    /// Hides each of these arrays behind one that can be written, or accumulated into.
    fn writes(&mut self, name: &str, arrays: &BTreeMap<ArrayId, Write>) {
        let mut members = Vec::new();
        for (&array, write) in arrays {
            let element = self.stored_type(array);
            let has_positions = self.function.arrays[array].storage == Storage::Positions;
            let array = self.names.arrays[array].clone();
            let class = match write {
                Write::Store => format!("sk::Out<{element}>"),
                Write::WideStore => format!("sk::Out<{element}, sk::Four<{element}>>"),
                Write::Update(fold, _) => format!("sk::Atomic<{element}, sk::{fold:?}>"),
            };
            let site = match write {
                Write::Update(_, site) if has_positions => format!(", {}", self.site(*site)),
                _ => String::new(),
            };
            self.line(&format!("{class} {array}{{Arguments::{array}{site}}};"));
            members.push(format!("&{name}::{array}"));
        }
        if !members.is_empty() {
            self.line(&format!(
                "typedef sk::Written<{}> Writes;",
                members.join(", ")
            ));
        }
    }

    pub(super) fn variables(&self, name: &str, vars: &[VarId]) -> String {
        group(
            vars.iter()
                .map(|&var| format!("sk::Variable<&{name}::{}>", self.names.vars[var])),
        )
    }

    pub(super) fn folds(&self, name: &str, reductions: &[Reduction]) -> String {
        group(reductions.iter().map(|reduction| {
            let operator = match reduction.operator {
                Combiner::Fold(fold) => fold_of(fold, &self.function.vars[reduction.var].ty),
                Combiner::Operator(operator) if reduction.commutes => {
                    format!("sk::Numbered<{}>", self.names.operators[operator])
                }
                Combiner::Operator(operator) => self.names.operators[operator].clone(),
            };
            let class = if reduction.commutes {
                "Reduction"
            } else {
                "OrderedReduction"
            };
            format!(
                "sk::{class}<{operator}, &{name}::{}>",
                self.names.vars[reduction.var]
            )
        }))
    }
}

fn group(members: impl Iterator<Item = String>) -> String {
    format!("sk::Group<{}>", Vec::from_iter(members).join(", "))
}

fn fold_of(fold: Fold, ty: &Ty) -> String {
    match ty {
        Ty::Array(element, _) => format!("sk::Each<{}>", fold_of(fold, element)),
        _ => format!("sk::{fold:?}"),
    }
}
