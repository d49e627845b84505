//! Parallel loops, with their ragged loops and running totals.

use super::effect::Target;
use super::{Generator, Place};
use crate::names::Name;
use crate::syntax::*;
use std::mem;

/// What is known of the parallel loop being written.
#[derive(Default)]
pub struct Loop {
    pub used: Vec<Name>,
    pub written: Vec<Name>,
    pub targets: Vec<Target>,
    pub has_total: bool,
    /// Variables to declare before it, with their first values.
    outer: Vec<(Name, Type, Expr)>,
}

impl Generator {
    /// The loop, after the declarations of what it reduces or counts.
    pub(super) fn parallel_loop(&mut self) -> Vec<Statement> {
        let (row, has_total) = (
            self.unique_name(),
            self.one_in(if self.small { 10 } else { 5 }),
        );
        self.current = Loop {
            has_total,
            ..Loop::default()
        };
        self.kernel.has_running_total |= has_total;
        let mut statements = Vec::new();
        let (from, to) = (
            Expr::size(self.pick(&[0, 0, 0, 0, 1, 2])),
            self.row_count(&mut statements),
        );
        let place = Place {
            row: Some(row),
            frozen: self.scope.len(),
            effects: true,
            loops: true,
            may_continue: true,
            ..Place::default()
        };
        let body = self.within(place, |this| {
            let first = this.scope.len();
            this.declare(row, Type::USIZE, false);
            let mut body = this.several(2);
            let ragged_loops = if this.small {
                this.one_in(6).into()
            } else {
                this.pick(&[0, 0, 0, 0, 0, 1, 1, 1, 2])
            };
            for _ in 0..ragged_loops {
                body.extend(this.ragged_loop());
            }
            if has_total && (ragged_loops == 0 || this.random.bool()) {
                body.extend(this.running_total(Extent::Rows, row));
            }
            body.extend(this.effect());
            body.extend(this.reveal_from(first + 1));
            body
        });
        for (name, ty, start) in mem::take(&mut self.current).outer {
            statements.push(name.bind(true, Some(ty), start));
            self.declare(name, ty, true);
        }
        statements.push(row.over(Role::Parallel, from, to, body));
        statements
    }

    fn several(&mut self, depth: u32) -> Vec<Statement> {
        let (count, depth) = if self.small {
            (self.random.u8(..2), 1)
        } else {
            (self.random.u8(..3), depth)
        };
        (0..count).flat_map(|_| self.statement(depth)).collect()
    }

    /// Stores the variables from depth `first` on, so that a wrong one shows.
    fn reveal_from(&mut self, first: usize) -> Vec<Statement> {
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

    fn row_count(&mut self, statements: &mut Vec<Statement>) -> Expr {
        let ty = self.type_where(Type::is_element);
        let count = match self.random.u8(..8) {
            0 => Expr::Len(self.offsets()).binary("-", Expr::size(1)),
            1..4 => self.size(Extent::Rows),
            _ => Expr::Len(self.input(ty, Passing::Slice(Extent::Rows.plus(0)), Fill::Any)),
        };
        if !self.one_in(5) {
            return count;
        }
        let name = self.unique_name();
        statements.push(name.bind(false, None, count));
        name.read()
    }

    fn offsets(&mut self) -> Name {
        let passing = if self.kernel.seed.is_multiple_of(2) {
            Passing::Offsets
        } else {
            Passing::Slice(Extent::Rows.plus(1))
        };
        self.input(self.position, passing, Fill::Offsets)
    }

    /// Declares a `let mut` before the current loop, which later code may read.
    pub(super) fn outer_variable(&mut self, ty: Type, start: Expr) -> Name {
        let name = self.unique_name();
        self.current.outer.push((name, ty, start));
        name
    }

    fn ragged_loop(&mut self) -> Vec<Statement> {
        let row = self.place.row.expect("it stands in a parallel loop");
        let (mut statements, direct) = (Vec::new(), !self.one_in(6));
        let which = if direct { row } else { self.unique_name() };
        if !direct {
            let frontier = self.positions(Extent::Rows, Fill::Permutation);
            statements.push(which.bind(false, None, frontier.at(row.read())));
        }
        // Skipped rows leave gaps between the entries that a wave runs together.
        if self.one_in(4) {
            statements.push(Statement::If(
                self.condition(0),
                vec![Statement::Continue],
                Vec::new(),
            ));
        }
        let sums: Vec<_> = (0..self.pick(&[0, 1, 1, 1, 2]))
            .map(|_| self.row_sum(row, &mut statements))
            .collect();

        // A loop that breaks, or assigns its row's variables, has to stay serial.
        let (entry, serial, depth) = (self.unique_name(), self.one_in(6), self.scope.len());
        let frozen = if serial { self.place.frozen } else { depth };
        let place = Place {
            entry: Some(entry),
            owns_entry: direct,
            frozen,
            frozen_floats: depth,
            may_break: serial,
            ..self.place
        };
        let body = self.within(place, |this| {
            this.declare(entry, Type::USIZE, false);
            let mut body = this.several(1);
            for (place, ty, operator) in &sums {
                body.push(this.within(
                    Place {
                        effects: false,
                        ..this.place
                    },
                    |this| this.combine(place.clone(), *ty, operator),
                ));
            }
            if this.current.has_total && direct && this.random.bool() {
                body.extend(this.running_total(Extent::Entries, entry));
            }
            if sums.is_empty() || this.one_in(3) {
                body.extend(this.effect());
            }
            if direct {
                body.extend(this.reveal_from(depth + 1));
            }
            body
        });
        let (offsets, next) = (
            self.offsets(),
            self.either_order(which.read(), "+", Expr::size(1)),
        );
        statements.push(entry.over(
            Role::Ragged,
            offsets.at(which.read()),
            offsets.at(next),
            body,
        ));
        for (place, ty, _) in sums {
            if let Expr::Variable(name) = place {
                self.declare(name, ty, false);
            }
        }
        statements
    }

    /// A local, or an element that the row owns, for a ragged loop to reduce into.
    fn row_sum(
        &mut self,
        row: Name,
        statements: &mut Vec<Statement>,
    ) -> (Expr, Type, &'static str) {
        let ty = self.type_where(|ty| ty.is_integer() || ty.is_scalar() || ty == Type::BOOL);
        let operator = self.combining_operator(ty, &["+", "+", "+", "min", "max", "|", "&"]);
        if ty.is_element() && self.one_in(5) {
            let array = self.output(
                ty,
                Passing::Slice(Extent::Rows.plus(0)),
                Fill::Whole,
                Check::Exact,
            );
            return (array.at(row.read()), ty, operator);
        }
        let name = self.unique_name();
        // A bare zero takes its type from the sum that follows.
        let start = match operator {
            "+" if ty.is_integer() && self.random.bool() => Expr::whole(ty.kind, 0),
            _ => self.term(ty, operator),
        };
        statements.push(name.bind(true, None, start));
        (name.read(), ty, operator)
    }

    /// A compaction, or a total that is stored before or after it grows.
    fn running_total(&mut self, extent: Extent, owner: Name) -> Vec<Statement> {
        self.within(
            Place {
                effects: false,
                ..self.place
            },
            |this| {
                let compacts = this.random.bool();
                let ty = if compacts {
                    Type::USIZE
                } else {
                    this.type_where(Type::is_integer)
                };
                let start = if compacts {
                    Expr::size(this.random.usize(..2))
                } else {
                    this.literal(ty, true)
                };
                let (total, condition) = (this.outer_variable(ty, start), this.condition(1));
                let step = if compacts {
                    Expr::size(1)
                } else {
                    this.expression(ty, 1, true)
                };
                let step = total.read().assign("+", step);

                // What reads the total may change nothing that a later step depends on.
                let (stored, frozen) = (this.any_type(), this.scope.len());
                let value = this.within(
                    Place {
                        frozen,
                        may_break: false,
                        may_continue: false,
                        ..this.place
                    },
                    |this| {
                        this.declare(total, ty, false);
                        this.expression(stored, 1, false)
                    },
                );
                if compacts {
                    let store = this.store(stored, value, extent.plus(1), total.read());
                    return vec![Statement::If(condition, vec![store, step], Vec::new())];
                }
                let step = if this.random.bool() {
                    Statement::If(condition, vec![step], Vec::new())
                } else {
                    step
                };
                let mut statements = vec![
                    step,
                    this.reveal(stored, value),
                    this.store(ty, total.read(), extent.plus(0), owner.read()),
                ];
                this.random.shuffle(&mut statements);
                statements
            },
        )
    }
}
