//! The methods of a loop over rows, as `rows.hip` and `spread.hip` expect them.

use super::Printer;
use super::names::comment;
use crate::parallel::serialize;
use crate::schedule::{Entry, Row, Rows, Spread};
use crate::serial::{Effects, VarId};

/// Where a row stands in its struct.
struct Place<'a> {
    name: &'a str,
    /// The number of the next part that is not taken.
    free_part: usize,
    /// The variables that the rows around it keep, and its own.
    kept: Vec<VarId>,
}

impl Printer<'_> {
    pub(super) fn row_methods(&mut self, name: &str, rows: &Rows) {
        self.row(
            &rows.row,
            &mut Place {
                name,
                free_part: 0,
                kept: Vec::new(),
            },
        );
    }

    /// A method for each part of a row, and some for each spread loop. What passes between them is a member.
    fn row(&mut self, row: &Row, place: &mut Place<'_>) {
        let kept = row.kept_variables();
        self.add_members(&kept);
        let kept_outside = place.kept.len();
        place.kept.extend(&kept);
        let first_part = place.free_part;
        place.free_part += row.parts.len();

        let index = self.declaration(row.var);
        for (n, part) in row.parts.iter().enumerate() {
            let tag = format!("sk::Part<{}>", first_part + n);
            let spread = row.loops.get(n);
            let counter = spread.map_or("i32".to_owned(), |spread| self.ty(&spread.counter));
            self.method(
                &format!("sk::Entries<{counter}> part({tag}, {index})"),
                |printer| {
                    if n == 0 && kept.contains(&row.var) {
                        printer.line(&format!("this->{0} = {0};", printer.names.vars[row.var]));
                    }
                    printer.skip = "return {};";
                    printer.block(part);
                    let entries = spread.map_or("{}".to_owned(), |Spread { inner, .. }| {
                        let (start, end) = (printer.expr(&inner.start), printer.expr(&inner.end));
                        format!("sk::entries<{counter}>({start}, {end})")
                    });
                    printer.line(&format!("return {entries};"));
                },
            );
            if let Some(spread) = spread {
                self.spread(&tag, spread, place);
            }
        }
        place.kept.truncate(kept_outside);
    }

    fn spread(&mut self, tag: &str, spread: &Spread, place: &mut Place<'_>) {
        let (inner, name) = (&spread.inner, place.name);
        let params = format!("{tag}, {}", self.declaration(inner.var));
        self.gap();
        self.line(&comment(&inner.source.header));
        let effects = Effects::of(&spread.code());
        let is_shared = |var: &VarId| effects.used.contains(var) && !effects.assigned.contains(var);
        let shared: Vec<VarId> = place.kept.iter().copied().filter(is_shared).collect();
        let carried = if inner.order.is_in_turn() {
            let body = Effects::of(&serialize(&inner.body));
            self.variables(name, &Vec::from_iter(body.assigned_outside()))
        } else {
            self.folds(name, &[&inner.reductions[..], inner.totals()].concat())
        };
        self.line(&format!(
            "__device__ {} shared({tag});",
            self.variables(name, &shared)
        ));
        self.line(&format!("__device__ {carried} reductions({tag});"));
        self.line(&format!(
            "__device__ {} traits({tag});",
            traits(spread, place.free_part)
        ));
        if inner.scan.is_some() {
            self.line(&format!(
                "__device__ {} scans({tag});",
                self.folds(name, inner.totals())
            ));
            self.method(&format!("void count({params})"), |printer| {
                printer.block(&spread.count)
            });
        }
        match &spread.entry {
            Entry::Plain(body) => self.iteration("entry", &params, body),
            Entry::Nested(row) => self.row(row, place),
        }
    }

    pub(super) fn row_constants(&mut self, name: &str, rows: &Rows) {
        if rows.defers {
            let kept = self.variables(name, &rows.row.kept_variables());
            self.line(&format!("typedef {kept} Kept;"));
        }
        if rows.row.all_loops().len() > 1 {
            self.line("using sk::Code::preload, sk::Code::scans;");
        }
        self.line(&format!(
            "static constexpr u32 RAGGED = {};",
            rows.row.loops.len()
        ));
        self.flags(&[
            ("DIRECT", rows.offsets.is_some()),
            ("SPLITS", rows.splits),
            ("ONLY_ENTRIES", rows.splits && rows.has_only_entries()),
            ("DEFERS", rows.defers),
            ("STRETCHES", rows.stretches),
            ("SKIPS_CHECKS", rows.skips_checks),
            ("SMALL_ENTRIES", rows.has_small_entries),
        ]);
    }
}

/// `first_part` is the number that the first part of a nested entry gets.
fn traits(spread: &Spread, first_part: usize) -> String {
    let all = [
        (
            "sk::STORING",
            !Effects::of(&spread.code()).stored.is_empty(),
        ),
        ("sk::DENSE", spread.is_dense),
        ("sk::PANELS", spread.has_panels),
        ("sk::IN_TURN", spread.inner.order.is_in_turn()),
    ];
    let set: Vec<&str> = all
        .into_iter()
        .filter_map(|(flag, is_set)| is_set.then_some(flag))
        .collect();
    let flags = if set.is_empty() {
        "sk::PLAIN".to_owned()
    } else {
        set.join(" | ")
    };
    match &spread.entry {
        Entry::Plain(_) => format!("sk::Traits<{flags}>"),
        Entry::Nested(row) => format!(
            "sk::Traits<{flags}, {first_part}, {}>",
            first_part + row.loops.len()
        ),
    }
}
