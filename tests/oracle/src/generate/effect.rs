//! What a parallel loop does to arrays and device scalars: it owns elements, scatters, accumulates or reduces.

use super::{Generator, Place, fold};
use crate::parts::*;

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

/// Whether the element only gets exact terms added. An update at a key may become an accumulation, whatever was promised,
/// and that has no fixed order.
fn is_summed(ty: Type, subscript: Subscript) -> bool {
    ty.is_scalar() && matches!(subscript, Subscript::Through(_))
}

impl Generator {
    pub(super) fn effect(&mut self) -> Vec<Statement> {
        self.within(
            Place {
                effects: false,
                ..self.place
            },
            |this| match this.random.u8(..16) {
                0 => this.meeting_stores(),
                1 if !this.place.is_repeated && this.place.entry.is_none() => vec![this.inexact()],
                2 | 3 => this.reduction(),
                choice => {
                    let targets = this.current.targets.iter().copied();
                    let known: Vec<Target> = targets.filter(|t| this.may_write(t)).collect();
                    let target = this
                        .pick_any(&known)
                        .filter(|_| choice < 9)
                        .unwrap_or_else(|| this.target());
                    this.write(target)
                }
            },
        )
    }

    /// An owned float is not updated in an inner loop, which may regroup the updates.
    fn may_write(&self, target: &Target) -> bool {
        let Form::Owned(extent, _) = target.form else {
            return true;
        };
        let is_innermost = extent == self.owner().0;
        if target.ty.is_integer() {
            is_innermost || extent == Extent::Rows
        } else {
            is_innermost && !self.place.is_repeated
        }
    }

    /// The innermost loop whose variable owns elements.
    pub(super) fn owner(&self) -> (Extent, Name) {
        match self.place {
            Place {
                entry: Some(entry),
                owns_entry: true,
                ..
            } => (Extent::Entries, entry),
            Place { row, .. } => (Extent::Rows, row.expect("effects stand in a parallel loop")),
        }
    }

    fn target(&mut self) -> Target {
        let dense = Extent::Dense.plus(0);
        let (name, ty, form) = match self.random.u8(..10) {
            0 | 1 => {
                let ty = self.type_where(Type::is_element);
                (self.array(ty, dense, Fill::Any), ty, Form::Scatter)
            }
            2..5 => {
                let ty =
                    self.type_where(|ty| ty.is_element() && (ty.is_integer() || ty.is_scalar()));
                let operator = self.fold_operator(ty);
                // These have no atomics.
                if ty.kind.bits() == 8 || operator == "*" {
                    self.doubt();
                }
                let name = self.array(ty, dense, fold::start(operator));
                (name, ty, Form::Accumulate(operator))
            }
            5 => {
                let ty = self.foldable_type();
                let operator = self.fold_operator(ty);
                let fill = fold::start(operator);
                let name = self.output(ty, Passing::DeviceScalar, fill, Check::Exact);
                (name, ty, Form::ReduceOnDevice(operator))
            }
            _ => {
                let is_repeated = self.place.is_repeated;
                let ty = self.type_where(|ty| ty.is_element() && (!is_repeated || ty.is_integer()));
                let (name, form) = self.owned(ty);
                (name, ty, form)
            }
        };
        let target = Target { name, ty, form };
        self.current.targets.push(target);
        target
    }

    fn owned(&mut self, ty: Type) -> (Name, Form) {
        let (extent, _) = self.owner();
        let (subscript, length) = match self.random.u8(..8) {
            0 if extent == Extent::Rows => (Subscript::Plus(2), extent.plus(2)),
            1 if extent == Extent::Rows => (Subscript::Block(3), extent.by(Extent::Fixed(3), 0)),
            2 => (
                Subscript::Through(self.positions(extent, Fill::Permutation)),
                extent.plus(0),
            ),
            _ => (Subscript::Plus(0), extent.plus(0)),
        };
        let fill = if is_summed(ty, subscript) {
            Fill::Whole
        } else {
            Fill::Any
        };
        // Writing what an earlier loop read or wrote shows whether loops are kept in order.
        let free = |p: &&Parameter| {
            (p.ty, p.passing, p.fill, p.check)
                == (ty, Passing::Slice(length), Fill::Any, Check::Exact)
                && p.fill == fill
                && !self.current.used.contains(&p.name)
        };
        let name = match self.kernel.parameters().iter().find(free).map(|p| p.name) {
            Some(name) => {
                self.declared(name).mutable = true;
                self.current.used.push(name);
                self.current.written.push(name);
                name
            }
            None => self.array(ty, length, fill),
        };
        if let Subscript::Through(permutation) = subscript {
            // A loop of rounds may be parallel too, and its iterations are not independent.
            match self.one_in(3) && !self.place.in_rounds {
                true => self.declared(name).attribute = "#[independent] ",
                false => self.declared(permutation).attribute = "#[distinct] ",
            }
        }
        (name, Form::Owned(extent, subscript))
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
        let target = *self
            .current
            .targets
            .iter()
            .rfind(|target| target.ty == ty)?;
        let Form::Owned(extent, subscript) = target.form else {
            return None;
        };
        let index = self.subscript(extent, subscript)?;
        self.current.reads_what_it_writes = true;
        Some(target.name.at(index))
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
                statements.push(if is_summed(ty, subscript) {
                    self.fold(name.at(index), ty, "+")
                } else {
                    self.update(name.at(index), ty, 3)
                });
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
                if !matches!(index, Expr::Element(..)) {
                    index = self.alias(index, &mut statements);
                }
                (name.at(index), operator)
            }
            Form::ReduceOnDevice(operator) => (Expr::Deref(name), operator),
        };
        statements.push(self.fold(place, ty, operator));
        statements
    }

    fn alias(&mut self, value: Expr, statements: &mut Vec<Statement>) -> Expr {
        let name = self.unique_name();
        statements.push(name.bind(false, None, value));
        name.read()
    }

    fn anywhere_in(&mut self, array: Name) -> Expr {
        if self.one_in(3) {
            self.index_into(array, 2)
        } else {
            self.key()
        }
    }

    /// This row's or entry's key, which is below the length of a dense array.
    pub(super) fn key(&mut self) -> Expr {
        let (extent, at) = self.innermost();
        let keys = self.positions(extent, Fill::Below(Extent::Dense));
        keys.at(at.read())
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
            Kind::Usize if self.dares() => {
                self.kernel.allowed_faults.push("does not fit");
                (self.position, Fill::Below(Extent::Width), value)
            }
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
