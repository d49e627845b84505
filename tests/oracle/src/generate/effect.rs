//! What a parallel loop does to things outside it: every form of write.

use super::{Generator, Place};
use crate::names::Name;
use crate::syntax::*;
use crate::value::Kind;

/// Something that the current loop writes, always in one form.
#[derive(Clone, Copy)]
pub struct Target {
    name: Name,
    ty: Type,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Owned(Extent, Subscript),
    Scatter,
    Accumulate(&'static str),
    Reduce(&'static str),
    ReduceOnDevice(&'static str),
}

/// How an owned element is found from a row or an entry.
#[derive(Clone, Copy)]
enum Subscript {
    Plus(usize),
    Block(usize),
    /// Through a permutation, under `#[distinct]` or `#[independent]`.
    Through(Name),
}

impl Generator {
    pub(super) fn effect(&mut self) -> Vec<Statement> {
        self.within(
            Place {
                effects: false,
                ..self.place
            },
            |this| match this.random.u8(..16) {
                0 => vec![this.strided()],
                1 if this.place.entry.is_none() => vec![this.inexact()],
                choice => {
                    let usable = |target: &Target| match target.form {
                        Form::Owned(extent, _) => {
                            extent == this.owner().0
                                || extent == Extent::Rows && target.ty.is_integer()
                        }
                        _ => true,
                    };
                    let known: Vec<Target> = this
                        .current
                        .targets
                        .iter()
                        .copied()
                        .filter(usable)
                        .collect();
                    let target = this
                        .pick_any(&known)
                        .filter(|_| choice < 7)
                        .unwrap_or_else(|| this.target());
                    this.write(target)
                }
            },
        )
    }

    /// The innermost loop whose variable owns elements.
    fn owner(&self) -> (Extent, Name) {
        match self.place {
            Place {
                entry: Some(entry),
                owns_entry: true,
                ..
            } => (Extent::Entries, entry),
            Place { row, .. } => (Extent::Rows, row.expect("effects stand in a parallel loop")),
        }
    }

    /// Whether a write to what `owner` owns would be repeated by a ragged loop.
    fn is_repeated(&self) -> bool {
        self.place.entry.is_some() && !self.place.owns_entry
    }

    fn target(&mut self) -> Target {
        let dense = Passing::Slice(Extent::Dense.plus(0));
        let adds_up = |ty: Type| ty.is_integer() || ty.is_scalar();
        let target = match self.random.u8(..10) {
            0 => {
                let ty = self.type_where(Type::is_element);
                Target {
                    name: self.output(ty, dense, Fill::Any, Check::Scattered),
                    ty,
                    form: Form::Scatter,
                }
            }
            1 | 2 => {
                let ty = self.type_where(|ty| adds_up(ty) && ty.is_element() && ty.kind.bits() > 8);
                let operator = self.combining_operator(ty, &["+", "+", "min", "max"]);
                let fill = if operator == "+" {
                    Fill::Whole
                } else {
                    Fill::Any
                };
                Target {
                    name: self.output(ty, dense, fill, Check::Exact),
                    ty,
                    form: Form::Accumulate(operator),
                }
            }
            3..6 => {
                let ty = self.type_where(|ty| adds_up(ty) || ty == Type::BOOL);
                self.reduction(ty)
            }
            _ => {
                let repeated = self.is_repeated();
                let ty = self.type_where(|ty| ty.is_element() && (!repeated || ty.is_integer()));
                self.owned(ty)
            }
        };
        self.current.targets.push(target);
        target
    }

    /// One of `operators` that `ty` has.
    pub(super) fn combining_operator(
        &mut self,
        ty: Type,
        operators: &[&'static str],
    ) -> &'static str {
        let has = |operator: &&str| match *operator {
            "+" => ty != Type::BOOL,
            "min" | "max" => ty.is_integer() || ty.is_real(),
            _ => ty.is_integer() || ty == Type::BOOL,
        };
        let operators: Vec<&str> = operators.iter().copied().filter(has).collect();
        self.pick(&operators)
    }

    fn reduction(&mut self, ty: Type) -> Target {
        let operator = self.combining_operator(ty, &["+", "+", "+", "min", "max", "|", "&"]);
        let fill = if operator == "+" {
            Fill::Whole
        } else {
            Fill::Any
        };
        if self.one_in(3) {
            let name = self.output(ty, Passing::DeviceScalar, fill, Check::Exact);
            return Target {
                name,
                ty,
                form: Form::ReduceOnDevice(operator),
            };
        }
        let start = self.input(ty, Passing::ByValue, fill).read();
        Target {
            name: self.outer_variable(ty, start),
            ty,
            form: Form::Reduce(operator),
        }
    }

    fn owned(&mut self, ty: Type) -> Target {
        let (extent, _) = self.owner();
        let (subscript, length) = match self.random.u8(..8) {
            0 if extent == Extent::Rows => (Subscript::Plus(2), extent.plus(2)),
            1 if extent == Extent::Rows => {
                (Subscript::Block(3), Length(extent, Extent::Fixed(3), 0))
            }
            2 => (
                Subscript::Through(self.positions(extent, Fill::Permutation)),
                extent.plus(0),
            ),
            _ => (Subscript::Plus(0), extent.plus(0)),
        };
        // Writing what an earlier loop read or wrote shows whether loops are kept in order.
        let free = |p: &&Parameter| {
            (p.ty, p.passing, p.fill, p.check)
                == (ty, Passing::Slice(length), Fill::Any, Check::Exact)
                && !self.current.used.contains(&p.name)
        };
        let name = match self.kernel.parameters().iter().find(free).map(|p| p.name) {
            Some(name) => {
                self.declared(name).mutable = true;
                self.current.used.push(name);
                self.current.written.push(name);
                name
            }
            None => self.output(ty, Passing::Slice(length), Fill::Any, Check::Exact),
        };
        if let Subscript::Through(permutation) = subscript {
            match self.one_in(3) {
                true => self.declared(name).attribute = "#[independent] ",
                false => self.declared(permutation).attribute = "#[distinct] ",
            }
        }
        Target {
            name,
            ty,
            form: Form::Owned(extent, subscript),
        }
    }

    pub(super) fn either_order(&mut self, a: Expr, operator: &'static str, b: Expr) -> Expr {
        if self.one_in(3) {
            b.binary(operator, a)
        } else {
            a.binary(operator, b)
        }
    }

    fn subscript(&mut self, extent: Extent, subscript: Subscript) -> Option<Expr> {
        let owner = match extent {
            Extent::Rows => self.place.row,
            _ => self.place.entry.filter(|_| self.place.owns_entry),
        };
        let owner = owner?.read();
        let (first, offset) = match subscript {
            Subscript::Plus(offset) => (owner, offset),
            Subscript::Block(n) => (
                self.either_order(owner, "*", Expr::size(n)),
                self.random.usize(..n),
            ),
            Subscript::Through(permutation) => (permutation.at(owner), 0),
        };
        Some(if offset == 0 {
            first
        } else {
            self.either_order(first, "+", Expr::size(offset))
        })
    }

    /// A load of something that this iteration owns and may have written.
    pub(super) fn read_owned(&mut self, ty: Type) -> Option<Expr> {
        // A running total may not depend on what the loop writes.
        let target = *self
            .current
            .targets
            .iter()
            .rfind(|target| target.ty == ty && !self.current.has_total)?;
        let Form::Owned(extent, subscript) = target.form else {
            return None;
        };
        Some(target.name.at(self.subscript(extent, subscript)?))
    }

    fn write(&mut self, Target { name, ty, form }: Target) -> Vec<Statement> {
        let mut statements = Vec::new();
        let (place, operator) = match form {
            Form::Owned(extent, subscript) => {
                let mut index = self
                    .subscript(extent, subscript)
                    .expect("the target is usable here");
                if self.one_in(4) {
                    index = self.alias(index, &mut statements);
                }
                statements.push(self.update(name.at(index), ty, 3));
                return statements;
            }
            Form::Scatter => {
                return vec![
                    name.at(self.anywhere_in(name))
                        .assign("", self.expression(ty, 2, true)),
                ];
            }
            Form::Accumulate(operator) => {
                let mut index = self.anywhere_in(name);
                if operator != "+" && !matches!(index, Expr::Element(..)) {
                    index = self.alias(index, &mut statements);
                }
                (name.at(index), operator)
            }
            Form::Reduce(operator) => (name.read(), operator),
            Form::ReduceOnDevice(operator) => (Expr::Deref(name), operator),
        };
        statements.push(self.combine(place, ty, operator));
        statements
    }

    pub(super) fn combine(&mut self, place: Expr, ty: Type, operator: &'static str) -> Statement {
        let operator = if operator == "+" && self.one_in(4) {
            "-"
        } else {
            operator
        };
        place.assign(operator, self.term(ty, operator))
    }

    fn alias(&mut self, value: Expr, statements: &mut Vec<Statement>) -> Expr {
        let name = self.unique_name();
        statements.push(name.bind(false, None, value));
        name.read()
    }

    fn anywhere_in(&mut self, array: Name) -> Expr {
        let (extent, at) = self
            .place
            .entry
            .map_or(self.owner(), |entry| (Extent::Entries, entry));
        match self.random.bool() {
            true => self
                .positions(extent, Fill::Below(Extent::Dense))
                .at(at.read()),
            false => self.index_into(array, 2),
        }
    }

    /// An inner loop over a row or a column of a matrix that the iteration owns.
    fn strided(&mut self) -> Statement {
        let ((extent, owner), column) = (self.owner(), self.unique_name());
        let repeated = self.is_repeated();
        let ty = self.type_where(|ty| ty.is_element() && (!repeated || ty.is_integer()));
        let (major, minor, pitch, count) = match self.random.u8(..4) {
            0 if extent == Extent::Rows => (owner, column, Extent::RowPitch, extent),
            1 if extent == Extent::Rows => (column, owner, Extent::ColumnPitch, Extent::Width),
            _ => (owner, column, Extent::Width, extent),
        };
        let array = self.output(
            ty,
            Passing::Slice(Length(count, pitch, 0)),
            Fill::Any,
            Check::Exact,
        );
        let pitch = self.size(pitch);
        let start = self.either_order(major.read(), "*", pitch);
        let index = self.either_order(start, "+", minor.read());
        let body = self.within(
            Place {
                may_break: true,
                may_continue: true,
                ..self.place
            },
            |this| {
                this.declare(column, Type::USIZE, false);
                vec![this.update(array.at(index), ty, 2)]
            },
        );
        column.over(Role::Serial, Expr::size(0), self.size(Extent::Width), body)
    }

    /// A store of a function whose last bits are not fixed.
    fn inexact(&mut self) -> Statement {
        let ((extent, row), ty) = (self.owner(), self.type_where(Type::is_scalar));
        let passing = Passing::Slice(extent.plus(0));
        let x = self.input(ty, passing, Fill::Tame).at(row.read());
        let y = self.input(ty, Passing::ByValue, Fill::Tame).read();
        let (ty, value) = match self.pick(&["exp", "ln", "sin", "cos", "tanh", "powf"]) {
            _ if !ty.is_real() && self.random.bool() => (ty, x.binary("/", y)),
            _ if !ty.is_real() => (ty.part(), x.method("abs", Vec::new())),
            "powf" => (ty, x.method("powf", vec![y])),
            name => (ty, x.method(name, Vec::new())),
        };
        self.output(ty, passing, Fill::Any, Check::Close)
            .at(row.read())
            .assign("", value)
    }

    /// Stores `value` where the current row or entry owns a new element.
    pub(super) fn reveal(&mut self, ty: Type, value: Expr) -> Statement {
        let (extent, owner) = self.owner();
        self.store(ty, value, extent.plus(0), owner.read())
    }

    /// Stores `value` in a new array, in the nearest type of which there are arrays.
    pub(super) fn store(
        &mut self,
        ty: Type,
        value: Expr,
        length: Length,
        index: Expr,
    ) -> Statement {
        let (ty, fill, value) = match ty.kind {
            Kind::Bool => (
                Type::of(Kind::U8),
                Fill::Any,
                value.cast(Type::of(Kind::U8)),
            ),
            Kind::Usize if self.dares() => (self.position, Fill::Below(Extent::Width), value),
            Kind::Usize if self.random.bool() => (
                self.position,
                Fill::Below(Extent::Width),
                value.binary("&", Expr::size(0xfff_ffff)),
            ),
            Kind::Usize => (
                Type::of(Kind::U64),
                Fill::Any,
                value.cast(Type::of(Kind::U64)),
            ),
            _ => (ty, Fill::Any, value),
        };
        self.output(ty, Passing::Slice(length), fill, Check::Exact)
            .at(index)
            .assign("", value)
    }
}
