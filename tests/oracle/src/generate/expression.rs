//! Expressions of a wanted type.

use super::{Generator, Place};
use crate::fill::any_integer;
use crate::parts::*;

impl Generator {
    /// With `known`, the context fixes the type; without, the expression must.
    pub(super) fn expression(&mut self, ty: Type, depth: u32, known: bool) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty, known);
        };
        match self.random.u8(..40) {
            0..5 => self.leaf(ty, known),
            5 | 6 => self.load(ty, depth + 1),
            7..10 => Expr::If(Box::new([
                self.condition(depth),
                self.expression(ty, depth, known),
                self.expression(ty, depth, true),
            ])),
            10 => self.choice(ty, depth, known),
            11 | 12 => self.within(self.place, |this| {
                let statements = this.statement(depth);
                Expr::Block(statements, this.expression(ty, depth, known).into())
            }),
            13 => self.shadowing(ty, depth, known),
            14 if self.kernel.helpers.len() < 2 => self.call(&[ty], depth),
            _ if ty == Type::BOOL => self.condition(depth + 1),
            15..21 => self.conversion(ty, depth),
            _ if ty.is_integer() => self.integer(ty, depth, known),
            _ if ty.is_scalar() => self.float(ty, depth, known),
            _ => self.expression(ty, depth, false).method("conj", Vec::new()),
        }
    }

    /// `left op right`, with the type fixed by either side.
    fn operation(&mut self, ty: Type, operator: &'static str, depth: u32, known: bool) -> Expr {
        if self.one_in(8) {
            return self
                .literal(ty, true)
                .binary(operator, self.expression(ty, depth, false));
        }
        self.expression(ty, depth, known)
            .binary(operator, self.expression(ty, depth, true))
    }

    fn method(&mut self, ty: Type, name: &'static str, arguments: usize, depth: u32) -> Expr {
        let receiver = self.expression(ty, depth, false);
        receiver.method(
            name,
            (0..arguments)
                .map(|_| self.expression(ty, depth, true))
                .collect(),
        )
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.comparison(0);
        };
        match self.random.u8(..14) {
            0..3 => self.condition(depth).binary(
                self.pick(&["&&", "||"]),
                self.expression(Type::BOOL, depth, true),
            ),
            3 => self.expression(Type::BOOL, depth, true).binary(
                self.pick(&["&", "|", "^", "==", "!="]),
                self.condition(depth),
            ),
            4 => self.condition(depth).unary("!"),
            5 => {
                let (ty, name) = (
                    self.type_where(Type::is_element),
                    self.pick(&["is_nan", "is_inf"]),
                );
                self.method(ty, name, 0, depth)
            }
            6 | 7 if self.place.row.is_some() => self.guarded_load(),
            _ => self.comparison(depth),
        }
    }

    pub(super) fn comparison(&mut self, depth: u32) -> Expr {
        let ty = self.type_where(|ty| ty != Type::BOOL);
        let operators = ["==", "!=", "<", "<=", ">", ">=", "<", ">"];
        let operator = self.pick(
            &operators[..if ty.is_integer() || ty.is_real() {
                8
            } else {
                2
            }],
        );
        self.operation(ty, operator, depth, false)
    }

    /// A load of the row before, which faults in row 0 unless `&&` and `||` skip their right sides.
    fn guarded_load(&mut self) -> Expr {
        let row = self.place.row.expect("it is in a parallel loop");
        let ty = self.type_where(|ty| ty.is_element() && (ty.is_integer() || ty.is_real()));
        let array = self.input(ty, Passing::Slice(Extent::Rows.plus(0)), Fill::Any);
        let test = array
            .at(row.read().binary("-", Expr::size(1)))
            .binary("<", array.at(row.read()));
        let (comparison, junction) = self.pick(&[("==", "||"), (">", "&&")]);
        row.read()
            .binary(comparison, Expr::size(0))
            .binary(junction, test)
    }

    fn integer(&mut self, ty: Type, depth: u32, known: bool) -> Expr {
        match self.random.u8(..21) {
            17.. => self.integer_method(ty, depth),
            16 => {
                let name = self.pick(&["wrapping_add", "wrapping_sub", "wrapping_mul"]);
                self.method(ty, name, 1, depth)
            }
            0 => self.expression(ty, depth, false).unary("!"),
            1 if ty.kind.is_signed() => self.expression(ty, depth, false).unary("-"),
            2 | 3 => {
                let name = self.pick(&["min", "max"]);
                self.method(ty, name, 1, depth)
            }
            4 if depth > 0 => self.guarded_division(ty, depth),
            4..9 => {
                let operator = self.pick(&["/", "%", "<<", ">>"]);
                self.expression(ty, depth, false)
                    .binary(operator, self.right_operand(ty, operator, depth))
            }
            _ => {
                let operator = self.pick(&["+", "-", "*", "+", "-", "*", "&", "|", "^"]);
                self.operation(ty, operator, depth, known)
            }
        }
    }

    /// What may follow `operator` or `operator=`.
    pub(super) fn right_operand(&mut self, ty: Type, operator: &str, depth: u32) -> Expr {
        let whole = Expr::whole;
        match operator {
            "/" | "%" if ty.is_integer() && self.dares() => self.load(ty, 0),
            "/" | "%" if ty.is_integer() && self.random.bool() => {
                let sign = if ty.kind.is_signed() {
                    self.pick(&[1, -1])
                } else {
                    1
                };
                whole(sign * self.pick(&[2, 3, 7, 8, 100]))
            }
            // Neither 0 nor -1.
            "/" | "%" if ty.is_integer() => self
                .expression(ty, depth, false)
                .binary("&", whole(1).unary("!"))
                .binary("|", whole(2)),
            "<<" | ">>" if self.random.bool() => whole(self.random.i128(0..ty.kind.bits().into())),
            "<<" | ">>" => self.expression(ty, depth, false),
            _ => self.expression(ty, depth, true),
        }
    }

    /// A division that faults unless `if` skips the branch that it does not take.
    fn guarded_division(&mut self, ty: Type, depth: u32) -> Expr {
        let (divisor, value) = (self.unique_name(), self.load(ty, 0));
        let quotient = self
            .expression(ty, depth - 1, false)
            .binary(self.pick(&["/", "%"]), divisor.read());
        let safe = divisor.read().binary(">", Expr::whole(0));
        let guarded = Expr::If(Box::new([safe, quotient, self.leaf(ty, true)]));
        Expr::Block(vec![divisor.bind(false, None, value)], guarded.into())
    }

    fn float(&mut self, ty: Type, depth: u32, known: bool) -> Expr {
        match self.random.u8(..20) {
            0 | 1 => self.expression(ty, depth, known).unary("-"),
            2 => self.method(ty, "conj", 0, depth),
            3 | 4 if !ty.is_real() => Expr::FromParts(
                ty,
                Box::new([
                    self.expression(ty.part(), depth, true),
                    self.expression(ty.part(), depth, true),
                ]),
            ),
            3 | 4 => {
                let whole = self.type_where(|other| {
                    other.is_scalar() && other.part() == ty || other == Type::BOOL
                });
                let name = self.pick(&["re", "im", "norm_sqr"]);
                self.method(if whole == Type::BOOL { ty } else { whole }, name, 0, depth)
            }
            5..10 if ty.is_real() => {
                let methods = [
                    ("min", 1),
                    ("max", 1),
                    ("sqrt", 0),
                    ("abs", 0),
                    ("floor", 0),
                    ("ceil", 0),
                    ("mul_add", 2),
                ];
                let (name, arguments) = self.pick(&methods);
                let value = self.method(ty, name, arguments, depth);
                match name {
                    "min" | "max" => without_negative_zero(ty, value),
                    _ => value,
                }
            }
            11 | 12 if ty.is_real() && ty.spelling == Spelling::Concrete => {
                self.real_method(ty, depth)
            }
            10 if ty.is_real() => {
                let exponent = match self.random.bool() {
                    true => Expr::whole(self.random.i128(-4..8)),
                    false => self.leaf(Type::of(Kind::I32), true),
                };
                self.expression(ty, depth, false)
                    .method("powi", vec![exponent])
            }
            _ => {
                let operator = self.arithmetic_operator(ty);
                self.operation(ty, operator, depth, known)
            }
        }
    }

    /// An operator with a fixed result on `ty`; empty where there is none.
    pub(super) fn arithmetic_operator(&mut self, ty: Type) -> &'static str {
        self.pick(match ty {
            Type::BOOL => &["&", "|", "^"],
            _ if ty.is_integer() => &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"],
            _ if ty.is_real() => &["+", "-", "*", "/", "+", "-", "*", "/", "%"],
            _ if ty.is_scalar() => &["+", "-", "*"],
            _ => &[""],
        })
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Expr {
        // Plain Rust has no `as` for a complex number, nor from a `bool` to a float.
        if ty.kind.is_complex() {
            return self.leaf(ty, false);
        }
        let from = self.type_where(|from| {
            !from.kind.is_complex() && (from != Type::BOOL || ty.kind.is_integer())
        });
        self.expression(from, depth, false).cast(ty)
    }

    fn choice(&mut self, ty: Type, depth: u32, known: bool) -> Expr {
        let subject = self.type_where(Type::is_integer);
        let (kind, subject) = (subject.kind, self.expression(subject, depth, false));
        let mut arms = Vec::new();
        for _ in 0..self.random.u8(1..4) {
            let ranges = (0..self.random.u8(1..3)).map(|_| {
                let (a, b) = (
                    any_integer(&mut self.random, kind),
                    any_integer(&mut self.random, kind),
                );
                if self.random.bool() {
                    (a, a)
                } else {
                    (a.min(b), a.max(b))
                }
            });
            arms.push((ranges.collect(), self.expression(ty, depth.min(1), known)));
        }
        arms.push((Vec::new(), self.leaf(ty, true)));
        Expr::Match(subject.into(), arms)
    }

    /// A block in which a local takes the name of the loop's variable or of an array.
    fn shadowing(&mut self, ty: Type, depth: u32, known: bool) -> Expr {
        let Some(row) = self.place.row else {
            return self.leaf(ty, known);
        };
        let mut place = Place {
            effects: false,
            ..self.place
        };
        let (name, bound, value) = if ty.is_element() && self.random.bool() {
            let array = self.input(ty, Passing::Slice(Extent::Rows.plus(0)), Fill::Any);
            (array, ty, array.at(row.read()))
        } else {
            place.row = None;
            (row, Type::USIZE, row.read().binary("/", Expr::size(2)))
        };
        self.within(place, |this| {
            this.declare(name, bound, false);
            Expr::Block(
                vec![name.bind(false, None, value)],
                this.expression(ty, depth, known).into(),
            )
        })
    }
}

/// Rust leaves the sign of `0.0.min(-0.0)` open, so no result may depend on it.
pub(super) fn without_negative_zero(ty: Type, value: Expr) -> Expr {
    value.binary("+", Expr::named(ty, "ZERO"))
}
