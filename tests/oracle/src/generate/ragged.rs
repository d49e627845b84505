//! Loops over the entries or the columns of a row, with the reductions and scans along it.

use super::{Generator, Place};
use crate::parts::*;

impl Generator {
    pub(super) fn offsets(&mut self) -> Name {
        let passing = if self.kernel.seed.is_multiple_of(2) {
            Passing::Offsets
        } else {
            Passing::Slice(Extent::Rows.plus(1))
        };
        self.input(self.position, passing, Fill::Offsets)
    }

    pub(super) fn ragged_loop(&mut self) -> Vec<Statement> {
        let row = self.owner().1;
        let mut statements = Vec::new();
        let is_direct = !self.one_in(8);
        let which = if is_direct { row } else { self.unique_name() };
        if !is_direct {
            let frontier = self.positions(Extent::Rows, Fill::Permutation);
            statements.push(which.bind(false, None, frontier.at(row.read())));
        }
        // Skipped rows leave gaps between the entries that a wave runs together.
        if self.one_in(5) {
            statements.push(when(&self.guard(), &["continue;".to_owned()]));
        }
        let (range, is_within_row) = self.entries(which);

        // A loop that breaks, or assigns its row's variables, has to stay serial.
        let is_serial = self.one_in(8);
        let depth = self.scope.len();
        let entry = self.unique_name();
        let place = Place {
            entry: Some(entry),
            owns_entry: is_direct && is_within_row,
            is_repeated: self.place.is_repeated || !(is_direct && is_within_row),
            frozen: if is_serial { self.place.frozen } else { depth },
            frozen_floats: depth,
            may_break: is_serial,
            ..self.place
        };
        let mut results = Vec::new();
        let body = self.within(place, |this| {
            this.declare(entry, Type::USIZE, false);
            let mut body = this.several(1);
            for _ in 0..this.pick(&[1, 1, 1, 2]) {
                body.extend(this.entry_theme(&mut statements, &mut results));
            }
            if is_serial {
                body.extend(this.jump());
            }
            body.extend(this.reveal_from(depth + 1));
            body
        });
        let inner = format!("for {entry} in {range} {}", braced(&body));
        statements.push(if self.one_in(10) {
            when(&self.guard(), &[inner])
        } else {
            inner
        });
        statements.extend(self.adopt(results));
        statements
    }

    /// The range of a row's entries, of some of them or of its columns, and whether its text shows that it stays within the row.
    fn entries(&mut self, row: Name) -> (String, bool) {
        if self.one_in(5) {
            return (format!("0..{}", self.size(Extent::Columns)), false);
        }
        let offsets = self.offsets();
        let start = offsets.at(row.read());
        let end = offsets.at(self.either_order(row.read(), "+", Expr::size(1)));
        match self.random.u8(..20) {
            0 => (format!("{start} + 1..{end}"), true),
            1 => (format!("({start}..{end}).rev()"), true),
            2 => (format!("({start}..{end}).step_by(2)"), true),
            3 => {
                let middle = self.positions(Extent::Rows, Fill::WithinRow);
                (format!("{start}..{middle}[{row}]"), false)
            }
            _ => (format!("{start}..{end}"), true),
        }
    }

    /// The work on an entry. A recurrence along the row adds to the row's `declarations` and `results`.
    fn entry_theme(
        &mut self,
        declarations: &mut Vec<Statement>,
        results: &mut Vec<(Type, Expr)>,
    ) -> Vec<Statement> {
        if self.kernel.family() == Family::Dependent && !self.one_in(4) {
            return self.keyed();
        }
        match self.random.u8(..16) {
            0..8 => {
                let recurrence = self.recurrence();
                let mut statements = recurrence.step;
                if self.one_in(3) {
                    statements = self.with_steps_read(statements, &recurrence.state);
                }
                declarations.extend(recurrence.declarations);
                results.extend(recurrence.state);
                statements
            }
            8 | 9 => {
                let ty =
                    self.type_where(|ty| ty.is_element() && (ty.is_integer() || ty.is_scalar()));
                let operator = self.fold_operator(ty);
                let sums = self.array(ty, Extent::Rows.plus(0), super::fold::start(operator));
                let row = self.place.row.expect("it stands in a parallel loop");
                vec![self.fold(sums.at(row.read()), ty, operator)]
            }
            10 => self.guarded(Self::meeting_stores),
            11 | 12 => self.scan(),
            _ => self.effect(),
        }
    }
}
