//! Places, such as `sum`, `points[i].x` and `*out`: finding them, reading them and writing them.

use super::arithmetic::{can_fault, same};
use super::expr::{attributes, bare, start_of};
use super::kind::Kind;
use super::{Binding, Lowered, Lowering, text};
use crate::serial::{Cause, Expr, ExprKind, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::Expr as E;

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
    pub is_mutable: bool,
    pub span: Span,
}

#[derive(Clone)]
pub enum Root {
    /// A variable, or any other value.
    Local(Expr),
    /// One of `Lowering::memories`. The first step is an index.
    Memory(usize),
}

#[derive(Clone)]
pub struct Step {
    pub selector: Selector,
    /// The type of what it leads to.
    pub ty: Ty,
}

#[derive(Clone)]
pub enum Selector {
    Member(usize),
    Index(Expr),
}

impl Place {
    /// A value, which can only be read.
    pub fn of(value: Expr) -> Self {
        Self {
            span: value.span,
            root: Root::Local(value),
            steps: Vec::new(),
            is_mutable: false,
        }
    }

    /// A whole parameter in memory has no type of its own: it is only seen through a slice.
    pub fn ty(&self) -> Ty {
        match (self.steps.last(), &self.root) {
            (Some(step), _) => step.ty.clone(),
            (None, Root::Local(value)) => value.ty.clone(),
            (None, Root::Memory(_)) => Ty::Never,
        }
    }

    pub fn then(&self, selector: Selector, ty: Ty) -> Self {
        let mut place = self.clone();
        place.steps.push(Step { selector, ty });
        place
    }

    pub fn indices(&mut self) -> Vec<&mut Expr> {
        let selectors = self.steps.iter_mut().map(|step| &mut step.selector);
        let indices = selectors.filter_map(|selector| match selector {
            Selector::Index(index) => Some(index),
            Selector::Member(_) => None,
        });
        indices.collect()
    }

    pub fn differs_in_indices_alone(&self, other: &Self) -> bool {
        let has_same_root = match (&self.root, &other.root) {
            (Root::Local(a), Root::Local(b)) => same(a, b),
            (Root::Memory(a), Root::Memory(b)) => a == b,
            _ => false,
        };
        let members = |place: &Self| {
            Vec::from_iter(place.steps.iter().map(|step| match step.selector {
                Selector::Member(n) => Some(n),
                Selector::Index(_) => None,
            }))
        };
        has_same_root && members(self) == members(other)
    }
}

impl Lowering<'_> {
    /// The place that the expression names. Any other expression gives a place that holds its value.
    pub(super) fn place(&mut self, expr: &E) -> Lowered<Place> {
        self.no_attributes(attributes(expr))?;
        self.deeper(|this| this.place_by_kind(expr))
    }

    pub(super) fn place_by_kind(&mut self, expr: &E) -> Lowered<Place> {
        let span = start_of(expr);
        let place = match bare(expr) {
            E::Index(index) => self.index(index, span)?,
            E::Field(field) => self.field(field, span)?,
            E::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => {
                let reference = self.place(&unary.expr)?;
                self.referent(reference)
            }
            E::Path(path) => match self.local_named(path) {
                Some(Binding::Var(var)) => Place {
                    is_mutable: self.function.vars[var].mutable,
                    ..Place::of(self.function.read(var, span))
                },
                Some(Binding::Value(value)) => Place::of(value),
                _ => Place::of(self.path(path)?),
            },
            _ => Place::of(self.value(expr)?),
        };
        Ok(Place { span, ..place })
    }

    fn field(&mut self, field: &syn::ExprField, span: Span) -> Lowered<Place> {
        let whole = self.place(&field.base)?;
        let whole = self.through_references(whole);
        let ty = self.types.head(&whole.ty());
        let name = text::of(&field.member).replace("r#", "");
        let members = self.types.members(&ty);
        let number = match self.types.kind(&ty) {
            Some(_) if self.frame.library.is_some() && name.parse::<usize>().is_ok() => {
                name.parse().ok()
            }
            Some(Kind::Struct(known)) => known.fields.iter().position(|own| *own == name),
            Some(Kind::Range) => ["start", "end"].iter().position(|own| *own == name),
            Some(_) => None,
            None if name == "re" || name == "im" => {
                let part = Op::Part(if name == "re" { "re" } else { "im" });
                let whole = self.read(&whole);
                return self.apply(part, vec![whole], span).map(Place::of);
            }
            _ => name.parse().ok(),
        };
        let member = match number {
            Some(_) if self.types.is_foreign(&ty) => Some(self.types.foreign()),
            Some(number) => members.get(number).cloned(),
            None => None,
        };
        if let (Some(number), Some(member)) = (number, member) {
            return Ok(whole.then(Selector::Member(number), member));
        }
        let message = if self.types.is_foreign(&ty) {
            "the type of this constant is not known here: give it one with `let name: Type = ..`"
                .to_owned()
        } else {
            format!("{} has no such field", self.types.describe(&ty))
        };
        Err(self.mistake_with(&ty, &field.member, message))
    }

    /// The name of the variable, constant or parameter that the place is part of.
    pub(super) fn name_of(&self, place: &Place) -> String {
        match &place.root {
            Root::Memory(memory) => self.memories[*memory].name.clone(),
            Root::Local(value) => match (value.root(), &value.kind) {
                (Some(var), _) => self.function.vars[var].name.clone(),
                (_, ExprKind::Constant(constant)) => {
                    super::path::last_name(&self.function.constants[*constant].path)
                }
                _ => "[..]".to_owned(),
            },
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Expr {
        let span = place.span;
        let Root::Local(root) = &place.root else {
            return self.load(place);
        };
        let mut value = root.clone();
        for Step { selector, ty } in place.steps.clone() {
            let kind = match selector {
                Selector::Member(n) if matches!(value.kind, ExprKind::Tuple(_)) => {
                    self.member(&value, n).kind
                }
                Selector::Member(n) => ExprKind::Field(Box::new(value), n as u32),
                Selector::Index(index) => {
                    let site = self.function.site(Cause::Index, &self.name_of(place), span);
                    ExprKind::Element(Box::new([value, index]), site)
                }
            };
            value = Expr::new(kind, ty, span);
        }
        Expr { span, ..value }
    }

    pub(super) fn check_mutable(&mut self, place: &Place, written: &E) -> Lowered<()> {
        if place.is_mutable {
            return Ok(());
        }
        let name = self.name_of(place);
        let message = match &place.root {
            Root::Memory(memory) if !self.memories[*memory].is_mutable => {
                format!("`{name}` is read-only: make it a `&mut` parameter of the kernel")
            }
            Root::Local(part) if matches!(part.kind, ExprKind::Op(Op::Part(_), _)) => {
                "assign the whole complex number, as in `z = T::from_parts(z.re, 0.0)`".to_owned()
            }
            _ if matches!(bare(written), E::Path(_)) => {
                let name = text::of(written);
                format!("`{name}` is not mutable: declare it as `mut {name}`")
            }
            _ if matches!(bare(written), E::Index(_) | E::Field(_) | E::Unary(_)) => {
                "this is read-only: declare its variable `mut`, and reach it by `&mut` or `iter_mut()`".to_owned()
            }
            _ => "assign to a variable, to an element `a[i]`, or to `*scalar`".to_owned(),
        };
        Err(self.mistake_with(&place.ty(), written, message))
    }

    /// `place = value`, or `place op= value`. The value is evaluated first.
    pub(super) fn write(&mut self, place: &Place, op: Option<Op>, mut value: Expr) -> Lowered<()> {
        let span = place.span;
        let Some(op) = op else {
            let value = self.coerce(value, &place.ty())?;
            match place.root {
                Root::Memory(_) => self.store(place, value),
                Root::Local(_) => {
                    let target = self.read(place);
                    self.assign_local(target, value);
                }
            }
            return Ok(());
        };
        value = self.data(value);
        let target = self.read(place);
        let mut changed = self.apply(op, vec![target.clone(), value.clone()], span)?;
        if let ExprKind::Load(access) = target.kind {
            self.out.push(Stmt::Update(access, op, value));
            return Ok(());
        }
        if can_fault(&target) && can_fault(&value) {
            let value = self.function.bind("value", value, &mut self.out);
            changed = target.clone().op(op, value);
        }
        self.assign_local(target, changed);
        Ok(())
    }

    fn assign_local(&mut self, target: Expr, value: Expr) {
        if let Some(var) = target.root() {
            self.function.vars[var].assigned = true;
        }
        self.out.push(Stmt::Assign(target, value));
    }
}
