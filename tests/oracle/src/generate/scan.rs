//! Scans over the whole parallel loop: through a variable, at a running count, in place, and through an array.

use super::{Generator, fold};
use crate::parts::*;

impl Generator {
    pub(super) fn scan(&mut self) -> Vec<Statement> {
        self.current.has_scan = true;
        match self.random.u8(..8) {
            0..3 => self.purely(Self::compaction),
            3 if !self.place.is_repeated => self.purely(Self::in_place),
            _ => {
                let recurrence = self.recurrence();
                let mut statements = self.with_steps_read(recurrence.step, &recurrence.state);
                // Whatever follows may now depend on the scan, other reductions and scans too.
                if self.one_in(8) {
                    self.doubt();
                    statements.extend(self.adopt(recurrence.state.clone()));
                }
                self.current.declarations.extend(recurrence.declarations);
                self.current.results.extend(recurrence.state);
                statements
            }
        }
    }

    /// The step, with some of the state stored before or after it.
    pub(super) fn with_steps_read(
        &mut self,
        mut step: Vec<Statement>,
        state: &[(Type, Expr)],
    ) -> Vec<Statement> {
        for _ in 0..self.pick(&[1, 1, 2]) {
            let (ty, value) = self.pick(state);
            let mut store = self.reveal(ty, value);
            if self.one_in(6) {
                store = when(&self.guard(), &[store]);
            }
            let at = self.pick(&[0, step.len()]);
            step.insert(at, store);
        }
        step
    }

    /// Stores at a count that grows: by one under a condition, by the condition itself, or in an inner loop. Or at one
    /// that falls.
    fn compaction(&mut self) -> Vec<Statement> {
        let count = self.unique_name();
        let start = self.random.usize(..2);
        let declaration = format!("let mut {count}: usize = {start};");
        self.current.declarations.push(declaration);
        self.current.results.push((Type::USIZE, count.read()));

        let ty = self.type_where(Type::is_element);
        let value = self.load(ty, 0);
        // With room for several rounds that carry the count on.
        let out = self.array(ty, self.innermost().0.times(6, 5), Fill::Any);
        let store = format!("{out}[{count}] = {value};");
        match self.random.u8(..9) {
            8 => {
                let room = self.unique_name();
                self.current
                    .declarations
                    .push(format!("let mut {room} = {out}.len();"));
                self.current.results.push((Type::USIZE, room.read()));
                let downwards = [format!("{room} -= 1;"), format!("{out}[{room}] = {value};")];
                vec![when(&self.guard(), &downwards)]
            }
            0..3 => vec![when(&self.guard(), &[store, format!("{count} += 1;")])],
            3..6 => {
                let step = self.guard().cast(Type::USIZE);
                let mut both = vec![store, format!("{count} += {step};")];
                self.random.shuffle(&mut both);
                both
            }
            6 => {
                let end = self.short_count();
                vec![format!("for _ in 0..{end} {{\n{store}\n{count} += 1;\n}}")]
            }
            _ => {
                let column = self.unique_name();
                let step = self.short_count();
                vec![
                    format!("for {column} in 0..2 {{\n{out}[{count} + {column}] = {value};\n}}"),
                    format!("{count} += {step};"),
                ]
            }
        }
    }

    fn in_place(&mut self) -> Vec<Statement> {
        let (ty, operator) = self.scannable();
        let (extent, at) = self.owner();
        let array = self.array(ty, extent.plus(0), fold::start(operator));
        let start = self.input(ty, Passing::ByValue, fold::start(operator));
        let total = self.unique_name();
        let declaration = total.bind(true, None, start.read());
        self.current.declarations.push(declaration);
        self.current.results.push((ty, total.read()));
        let store = format!("{array}[{at}] = {total};");
        if self.random.bool() {
            return vec![total.read().assign(operator, array.at(at.read())), store];
        }
        let own = self.unique_name();
        vec![
            format!("let {own} = {array}[{at}];"),
            store,
            total.read().assign(operator, own.read()),
        ]
    }

    /// `a[i + 1] = a[i] + v` and its kin.
    pub(super) fn array_scan(&mut self) -> Statement {
        self.current.has_scan = true;
        if self.current.step != Some(1) || self.current.is_reversed {
            self.doubt();
        }
        let (ty, operator) = self.scannable();
        let array = self.array(ty, Extent::Rows.plus(1), fold::start(operator));
        let row = self.owner().1;
        let mut from = array.at(row.read());
        let mut to = array.at(self.either_order(row.read(), "+", Expr::size(1)));
        if self.current.is_reversed && !self.one_in(4) {
            std::mem::swap(&mut from, &mut to);
        }
        if self.one_in(3) {
            return to.assign(operator, from);
        }
        let term = self.term(ty, operator);
        let value = if self.one_in(3) {
            term.apply(operator, from)
        } else {
            from.apply(operator, term)
        };
        to.assign("", value)
    }

    /// A type and an operator whose scan stays exact even if later rounds scan its result again.
    fn scannable(&mut self) -> (Type, &'static str) {
        let ty = self.type_where(|ty| ty.is_element() && (ty.is_integer() || ty.is_real()));

        match self.fold_operator(ty) {
            "+" if ty.is_real() && !self.place.in_rounds => (ty, "+"),
            "+" | "*" if ty.is_real() => (ty, "max"),
            operator => (ty, operator),
        }
    }
}
