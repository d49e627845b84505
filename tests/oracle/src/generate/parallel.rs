//! Parallel loops: their ranges, and the mix of statements in their bodies.

use super::effect::Target;
use super::{Generator, Place};
use crate::parts::*;
use std::mem;

/// What is known of the parallel loop being written.
#[derive(Default)]
pub struct Loop {
    pub used: Vec<Name>,
    pub written: Vec<Name>,
    pub targets: Vec<Target>,
    /// What goes before it.
    pub declarations: Vec<Statement>,
    /// What its reductions and scans leave for the code after it.
    pub results: Vec<(Type, Expr)>,
    /// The distance between its rows, if the text says it.
    pub step: Option<usize>,
    pub is_reversed: bool,
    pub has_scan: bool,
    pub reads_what_it_writes: bool,
    pub is_doubtful: bool,
}

impl Generator {
    /// The loop, between the declarations of what it reduces and the bindings of the results. It runs over some of the
    /// rows: those of `range`, if that is given.
    pub(super) fn parallel_loop(&mut self, range: Option<String>) -> Vec<Statement> {
        self.current = Loop::default();
        let row = self.unique_name();
        let (header, mut body) = self.header(row, range);
        let place = Place {
            row: Some(row),
            frozen: self.scope.len(),
            effects: true,
            loops: true,
            may_continue: true,
            result: self.place.result,
            in_rounds: self.place.in_rounds,
            is_repeated: self.place.is_repeated,
            ..Place::default()
        };
        let may_return = self.place.may_return;
        self.within(place, |this| {
            this.declare(row, Type::USIZE, false);
            let first = this.scope.len();
            if this.one_in(12) {
                body.push(this.array_scan());
            }
            if this.one_in(14) {
                body.extend(this.search(may_return));
            }
            let themes = if this.small {
                usize::from(body.is_empty()) + usize::from(this.one_in(4))
            } else {
                this.random.usize(2..4)
            };
            for _ in 0..themes {
                body.extend(this.several(2));
                body.extend(this.theme());
            }
            body.extend(this.reveal_from(first));
        });

        let written = mem::take(&mut self.current);
        let mark = if written.is_doubtful || written.has_scan && written.reads_what_it_writes {
            DOUBTFUL
        } else if self.one_in(16) {
            "#[ordered] "
        } else {
            ""
        };
        let mut statements = written.declarations;
        // Declared at the kernel's start, they are carried through the rounds and past a branch that is not taken.
        if self.one_in(3) {
            self.kernel.main.body.append(&mut statements);
        }
        statements.push(format!("{mark}{header} {}", braced(&body)));
        statements.extend(self.adopt(written.results));
        statements
    }

    /// Says that the language does not promise to accept the current loop without a mark.
    pub(super) fn doubt(&mut self) {
        self.current.is_doubtful = true;
    }

    /// Binds each value to a new variable, which later code may read.
    pub(super) fn adopt(&mut self, values: Vec<(Type, Expr)>) -> Vec<Statement> {
        let bind = |(ty, value)| {
            let name = self.unique_name();
            self.declare(name, ty, false);
            name.bind(false, None, value)
        };
        values.into_iter().map(bind).collect()
    }

    /// The main work of a loop.
    fn theme(&mut self) -> Vec<Statement> {
        if self.kernel.family() == Family::Everyday && !self.one_in(8) {
            return self.everyday_theme();
        }
        if self.kernel.family() == Family::Dependent && !self.one_in(8) {
            return self.dependent_theme();
        }
        match self.random.u8(..20) {
            0..4 => self.effect(),
            4..6 => self.guarded(Self::meeting_stores),
            6..8 => self.guarded(Self::reduction),
            8..11 => self.scan(),
            11..14 => self.guarded(Self::owned_or_nearly),
            14..16 => self.dependence(),
            _ => self.ragged_loop(),
        }
    }

    /// What `write` gives, as it is or under a condition or in a short inner loop.
    pub(super) fn guarded(&mut self, write: fn(&mut Self) -> Vec<Statement>) -> Vec<Statement> {
        match self.random.u8(..8) {
            0 | 1 => {
                let condition = self.guard();
                vec![when(&condition, &self.within(self.place, write))]
            }
            2 => {
                let skip = when(&self.guard(), &["continue;".to_owned()]);
                [vec![skip], write(self)].concat()
            }
            3 => {
                let name = self.unique_name();
                let end = self.short_count();
                let body = self.within(self.in_regrouped_loop(), |this| {
                    this.declare(name, Type::USIZE, false);
                    write(this)
                });
                vec![name.over(Expr::size(0), end, &body)]
            }
            _ => write(self),
        }
    }

    /// A `usize` of at most 3.
    pub(super) fn short_count(&mut self) -> Expr {
        match self.random.u8(..3) {
            0 => Expr::Constant("2usize".to_owned()),
            1 => self.size(Extent::Width),
            _ => self.innermost().1.read().binary("%", Expr::size(4)),
        }
    }

    /// A condition that holds often, or seldom, or only early or late in the loop.
    pub(super) fn guard(&mut self) -> Expr {
        let at = self.innermost().1.read();
        match self.random.u8(..8) {
            0 => {
                let period = Expr::size(self.pick(&[2, 7, 100, 1000]));
                at.binary("%", period).binary("==", Expr::size(1))
            }
            1 => {
                let edge = Expr::size(self.pick(&[5, 40, 300]));
                at.binary(self.pick(&["<", ">", "=="]), edge)
            }
            2..5 => {
                let ty = self.integer_element();
                let operator = self.pick(&["==", "!=", ">"]);
                self.element(ty, Fill::Whole)
                    .binary(operator, Expr::size(1))
            }
            _ => self.purely(|this| this.condition(1)),
        }
    }

    /// The ragged loop's variable, or else the parallel loop's, with what it counts.
    pub(super) fn innermost(&self) -> (Extent, Name) {
        match self.place.entry {
            Some(entry) => (Extent::Entries, entry),
            None => self.owner(),
        }
    }

    /// This row's or entry's element of an array that the loop does not write.
    pub(super) fn element(&mut self, ty: Type, fill: Fill) -> Expr {
        let (extent, at) = self.innermost();
        let array = self.input(ty, Passing::Slice(extent.plus(0)), fill);
        array.at(at.read())
    }

    /// Leaves the loop at the first row that meets a condition, so that no fault after it counts.
    fn search(&mut self, may_return: bool) -> Vec<Statement> {
        self.doubt();
        let row = self.owner().1;
        let found = self.unique_name();
        let declaration = format!("let mut {found}: usize = 7;");
        self.current.declarations.push(declaration);
        self.current.results.push((Type::USIZE, found.read()));
        let exits = Place {
            may_break: true,
            may_continue: false,
            may_return,
            effects: false,
            ..self.place
        };
        let exit = self.within(exits, Self::bare_jump);
        let then: Vec<Statement> = [format!("{found} = {row};")]
            .into_iter()
            .chain(exit)
            .collect();
        let mut statements = vec![when(&self.guard(), &then)];
        if self.one_in(3) {
            statements.push(self.reduction().join("\n"));
            self.random.shuffle(&mut statements);
        }
        statements
    }

    pub(super) fn several(&mut self, depth: u32) -> Vec<Statement> {
        let (count, depth) = if self.small {
            (self.one_in(4).into(), 1)
        } else {
            (self.random.u8(..2), depth)
        };
        (0..count).flat_map(|_| self.statement(depth)).collect()
    }

    /// Stores the variables from depth `first` on, so that a wrong one shows.
    pub(super) fn reveal_from(&mut self, first: usize) -> Vec<Statement> {
        let variables: Vec<_> = self
            .visible()
            .filter(|&(depth, _)| depth >= first)
            .collect();
        let reveal = |(_, variable)| {
            let value = self.read(variable, 0);
            self.reveal(variable.ty, value)
        };
        variables.into_iter().map(reveal).collect()
    }

    /// `for row in ...`, and the statement that defines `row` if the loop counts something else.
    fn header(&mut self, row: Name, range: Option<String>) -> (String, Vec<Statement>) {
        self.current.step = Some(1);
        if let Some(range) = range {
            return (format!("for {row} in {range}"), Vec::new());
        }
        let end = self.row_count();
        if self.one_in(24) {
            let header = format!("for {row} in 0..{}usize", self.pick(&[3, 40, 70, 700]));
            // After a `continue`, an array's elements are no scan.
            self.current.step = None;
            let skip = when(&row.read().binary(">=", end), &["continue;".to_owned()]);
            return (header, vec![skip]);
        }
        if self.one_in(16) {
            let counter = self.unique_name();
            let (range, value) = if self.random.bool() {
                (format!("1..={}", end.head()), format!("{counter} - 1"))
            } else {
                self.doubt();
                let end = end.cast(Type::of(Kind::I32));
                (
                    format!("-2..{end} - 2"),
                    format!("({counter} + 2) as usize"),
                )
            };
            let definition = format!("let {row} = {value};");
            return (format!("for {counter} in {range}"), vec![definition]);
        }
        let start = match self.random.u8(..10) {
            0 => self.on_device(Extent::Fixed(40)),
            1 | 2 => Expr::size(self.random.usize(1..3)),
            _ => Expr::size(0),
        };
        let range = format!("{start}..{}", end.head());
        let range = adapted(&range, &self.adapters());
        (format!("for {row} in {range}"), Vec::new())
    }

    fn adapters(&mut self) -> String {
        let choice = self.random.u8(..24);
        self.current.is_reversed = choice < 4;
        if !(2..7).contains(&choice) {
            return if choice < 2 { ".rev()" } else { "" }.to_owned();
        }
        let literal = self.pick(&[Some(2), Some(2), Some(3), None]);
        self.current.step = literal;
        let step = match literal {
            Some(step) => Expr::size(step),
            None if self.dares() => self.size(Extent::Width),
            None => self.size(Extent::Step),
        };
        match choice {
            2 => format!(".rev().step_by({step})"),
            3 => format!(".step_by({step}).rev()"),
            _ => format!(".step_by({step})"),
        }
    }

    fn on_device(&mut self, most: Extent) -> Expr {
        Expr::Deref(self.input(Type::USIZE, Passing::DeviceScalar, Fill::UpTo(most)))
    }

    /// The number of rows, or fewer.
    fn row_count(&mut self) -> Expr {
        let ty = self.type_where(Type::is_element);
        let counted = self.visible().filter(|(_, v)| v.ty == Type::USIZE).last();
        match (self.random.u8(..16), counted) {
            (0..5, Some((_, variable))) => {
                let rows = self.size(Extent::Rows);
                self.read(variable, 0).apply("min", rows)
            }
            (0 | 1, _) => Expr::Len(self.offsets()).binary("-", Expr::size(1)),
            (5 | 6, _) => self.on_device(Extent::Rows),
            (2..12, _) => self.size(Extent::Rows),
            _ => Expr::Len(self.input(ty, Passing::Slice(Extent::Rows.plus(0)), Fill::Any)),
        }
    }
}
