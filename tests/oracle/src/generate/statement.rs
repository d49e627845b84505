//! Statements that run serially: bindings, assignments, branches and inner loops.

use super::{Generator, Place, Shape, Variable};
use crate::parts::*;

impl Generator {
    /// One statement, with any that must go before it.
    pub(super) fn statement(&mut self, depth: u32) -> Vec<Statement> {
        let inner = depth.saturating_sub(1);
        let nests = depth > 0;
        match self.random.u8(..24) {
            0..7 if self.place.effects => self.effect(),
            0..12 => vec![
                self.assignment(depth)
                    .unwrap_or_else(|| self.binding(depth)),
            ],
            12..15 if nests => {
                let (condition, then) = (self.condition(depth), self.block(self.place, inner));
                let otherwise = if self.one_in(3) {
                    self.block(self.place, inner)
                } else {
                    Vec::new()
                };
                vec![branch(&condition, &then, &otherwise)]
            }
            15 | 16 if nests && self.place.loops => {
                self.carrying(|this| vec![this.counted_loop(inner)])
            }
            17 if nests && self.place.loops => self.carrying(|this| this.while_loop(inner)),
            18 | 19 => vec![self.jump().unwrap_or_else(|| self.binding(depth))],
            20 if self.dares() => {
                let condition = self.condition(1).binary("||", self.condition(1));
                vec![format!("assert!({condition});")]
            }
            _ => vec![self.binding(depth)],
        }
    }

    /// Statements of which the last leaves a trace outside them, if anything can.
    pub(super) fn block(&mut self, place: Place, depth: u32) -> Vec<Statement> {
        let outer = self.scope.len();
        self.within(place, |this| {
            let mut statements = if this.random.bool() {
                this.statement(depth)
            } else {
                Vec::new()
            };
            if this.place.may_break && this.one_in(3) {
                statements.extend(this.jump());
            }
            if !this.place.effects || this.random.bool() {
                let target = this.assignable(outer);
                if let Some(variable) = target {
                    statements.push(this.assign_to(variable, depth + 1));
                    return statements;
                }
            }
            statements.extend(if this.place.effects {
                this.effect()
            } else {
                this.statement(0)
            });
            statements
        })
    }

    pub(super) fn binding(&mut self, depth: u32) -> Statement {
        let (name, ty, mutable) = (self.reused_name(), self.any_type(), self.random.bool());
        let (shape, statement) = match self.random.u8(..12) {
            0 => {
                let n = self.random.usize(1..4);
                let value = match self.random.bool() {
                    true => Expr::Repeat(self.expression(ty, depth, false).into(), n),
                    false => Expr::Array(
                        (0..n)
                            .map(|at| self.expression(ty, depth.min(1), at > 0))
                            .collect(),
                    ),
                };
                (Shape::Array(n), name.bind(mutable, None, value))
            }
            1 => {
                let other = self.any_type();
                (
                    Shape::Field(1),
                    name.bind(false, None, self.pair([other, ty], depth)),
                )
            }
            2 => {
                let (second, other) = (self.unique_name(), self.any_type());
                let value = self.pair([ty, other], depth);
                self.declare(second, other, mutable);
                let word = if mutable { "mut " } else { "" };
                let statement = format!("let ({word}{name}, {word}{second}) = {value};");
                (Shape::Scalar, statement)
            }
            choice => {
                let annotated = choice < 6;
                (
                    Shape::Scalar,
                    name.bind(
                        mutable,
                        annotated.then_some(ty),
                        self.expression(ty, depth, annotated),
                    ),
                )
            }
        };
        let mutable = mutable && !matches!(shape, Shape::Field(_));
        self.scope.push(Variable {
            name,
            ty,
            shape,
            mutable,
        });
        statement
    }

    fn pair(&mut self, types: [Type; 2], depth: u32) -> Expr {
        let tuple = |this: &mut Self| {
            Expr::Tuple(
                types
                    .map(|ty| this.expression(ty, depth.min(1), false))
                    .into(),
            )
        };
        match self.random.u8(..4) {
            0 if self.kernel.helpers.len() < 2 && depth > 0 => self.call(&types, depth - 1),
            1 => Expr::If(Box::new([self.condition(0), tuple(self), tuple(self)])),
            _ => tuple(self),
        }
    }

    /// A variable below depth `limit` that may be assigned here.
    fn assignable(&mut self, limit: usize) -> Option<Variable> {
        let Place {
            frozen,
            frozen_floats,
            ..
        } = self.place;
        let free = |&(depth, v): &(usize, Variable)| {
            v.mutable
                && (frozen..limit).contains(&depth)
                && (depth >= frozen_floats || !v.ty.is_scalar())
        };
        let variables: Vec<Variable> = self.visible().filter(free).map(|(_, v)| v).collect();
        self.pick_any(&variables)
    }

    fn assignment(&mut self, depth: u32) -> Option<Statement> {
        let variable = self.assignable(self.scope.len())?;
        Some(self.assign_to(variable, depth))
    }

    fn assign_to(&mut self, variable: Variable, depth: u32) -> Statement {
        let place = self.read(variable, depth.min(1));
        self.update(place, variable.ty, depth)
    }

    /// `place = value` or `place op= value`.
    pub(super) fn update(&mut self, place: Expr, ty: Type, depth: u32) -> Statement {
        let operator = if self.random.bool() {
            ""
        } else {
            self.arithmetic_operator(ty)
        };
        // For a type that is not built in, Rust borrows the place first, so the value may not change it.
        let value = if ty.kind.is_complex() {
            self.purely(|this| this.right_operand(ty, operator, depth))
        } else {
            self.right_operand(ty, operator, depth)
        };
        place.assign(operator, value)
    }

    /// A `return`, `break` or `continue` under a condition, if one may stand here.
    pub(super) fn jump(&mut self) -> Option<Statement> {
        let jump = self.bare_jump()?;
        Some(when(&self.condition(1), &[jump]))
    }

    pub(super) fn bare_jump(&mut self) -> Option<Statement> {
        let place = self.place;
        let allowed = [
            (place.may_return, "return"),
            (place.may_break, "break"),
            (place.may_continue, "continue"),
        ];
        let words: Vec<&str> = allowed
            .into_iter()
            .filter_map(|(is_allowed, word)| is_allowed.then_some(word))
            .collect();
        Some(match (self.pick_any(&words)?, place.result) {
            ("return", Some(ty)) => format!("return {};", self.expression(ty, 1, true)),
            (word, _) => format!("{word};"),
        })
    }

    /// A loop, after a variable for it to change.
    fn carrying(&mut self, repeat: impl FnOnce(&mut Self) -> Vec<Statement>) -> Vec<Statement> {
        let (name, ty) = (self.reused_name(), self.any_type());
        let mut statements = vec![name.bind(true, None, self.leaf(ty, false))];
        self.declare(name, ty, true);
        statements.extend(repeat(self));
        statements
    }

    pub(super) fn in_loop(&self) -> Place {
        Place {
            may_break: true,
            may_continue: true,
            ..self.place
        }
    }

    /// The place in an unmarked inner `for`, whose floating-point sums the compiler may regroup.
    pub(super) fn in_regrouped_loop(&self) -> Place {
        Place {
            frozen_floats: self.scope.len(),
            is_repeated: true,
            ..self.in_loop()
        }
    }

    fn counted_loop(&mut self, depth: u32) -> Statement {
        let ty = self.type_where(Type::is_integer);
        let kind = ty.kind;
        let suffixed = |n: i128| Expr::Constant(format!("{n}{ty}"));
        let (from, to) = match self.random.u8(..5) {
            0 => (suffixed(kind.max() - 3), Expr::named(ty, "MAX")),
            1 => (Expr::named(ty, "MIN"), Expr::whole(kind.min() + 4)),
            2 => (suffixed(0), Expr::whole(self.random.i128(0..5))),
            _ => (
                self.leaf(ty, false).binary("%", Expr::whole(3)),
                self.expression(ty, 1, false).binary("&", Expr::whole(7)),
            ),
        };
        let inclusive = self.one_in(3);
        let step = match self.random.u8(..3) {
            0 if self.dares() => self.load(Type::USIZE, 0).binary("&", Expr::size(7)),
            0 => self.leaf(Type::USIZE, false).binary("|", Expr::size(1)),
            _ => Expr::size(self.pick(&[1, 2, 3, 300, 1 << 32])),
        };
        let adapters = match self.random.u8(..8) {
            0 => ".rev()".to_owned(),
            1 => format!(".step_by({step})"),
            2 => format!(".rev().step_by({step})"),
            // Rust reverses only steps that it can count.
            3 if !inclusive && (kind.bits() < 64 || ty == Type::USIZE) => {
                format!(".step_by({step}).rev()")
            }
            _ => String::new(),
        };
        let dots = if inclusive { "..=" } else { ".." };
        let range = adapted(&format!("{}{dots}{}", from.head(), to.head()), &adapters);
        let (mark, place) = if self.one_in(3) {
            ("#[serial] ", self.in_loop())
        } else {
            ("", self.in_regrouped_loop())
        };
        let name = self.reused_name();
        let body = self.within(place, |this| {
            this.declare(name, ty, false);
            this.block(this.place, depth)
        });
        format!("{mark}for {name} in {range} {}", braced(&body))
    }

    fn while_loop(&mut self, depth: u32) -> Vec<Statement> {
        let turns = self.unique_name();
        self.declare(turns, Type::USIZE, false);
        let no_jumps = Place {
            may_break: false,
            may_continue: false,
            ..self.place
        };
        let condition = self.within(no_jumps, |this| this.condition(depth + 1));
        let condition = turns
            .read()
            .binary("<", Expr::size(3))
            .binary("&&", condition);
        let mut body = vec![turns.read().assign("+", Expr::size(1))];
        body.extend(self.block(self.in_loop(), depth));
        vec![
            turns.bind(true, Some(Type::USIZE), Expr::size(0)),
            format!("while {} {}", condition.head(), braced(&body)),
        ]
    }
}
