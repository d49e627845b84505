//! A kernel's array parameters. The serial IR's arrays hold numbers, so one of arrays or structs is seen flat.
//!
//! With `blocks: &[[[f32; 2]; 3]]`, the place `blocks[i][r][c]` is element `i * 6 + r * 2 + c` of an array of `f32`.
//!
//! A struct has C's layout. If its numbers differ in type, the parameter becomes one array for each type, all over the same
//! memory. With `struct Edge { weight: f64, from: u32, to: u32 }`, which has 16 bytes, `edges[i].weight` is element `i * 2` of
//! an array of `f64`, and `edges[i].to` is element `i * 4 + 3` of an array of `u32`. No two of these touch the same byte.

use super::arithmetic::{plus, times};
use super::kind::{Kind, blank};
use super::place::{Place, Root, Selector};
use super::slice::{Slice, length_as_value};
use super::types::bare;
use super::{Lowered, Lowering};
use crate::serial::{
    Access, Array, ArrayId, Class, Expr, ExprKind, For, Len, Op, Param, Prim, Stmt, Storage, Ty,
    Usage,
};
use proc_macro2::Span;
use std::rc::Rc;
use syn::ext::IdentExt;

/// An array of up to so many elements is loaded and stored with no loop.
const UNROLLED: u64 = 16;

const NO_LAYOUT: &str = "memory holds numbers, `[T; N]` and structs marked `#[sparse_type]`: \
    in place of a tuple or an `Option`, write such a struct";
const MIXED: &str = "the numbers of an element must all have one type, unless they are concrete and real, in arrays of literal lengths";

pub struct Memory {
    pub name: String,
    pub element: Ty,
    pub len: Expr,
    pub is_mutable: bool,
    /// Whether its elements are arrays or structs.
    pub is_flat: bool,
    /// One for each type of number in it.
    pub arrays: Vec<ArrayId>,
}

/// Where C puts the parts of a type, in bytes.
struct Layout {
    size: u64,
    alignment: u64,
    offsets: Vec<u64>,
}

impl Lowering<'_> {
    /// Declares a parameter of type `&[T]` or `&T`, and gives its value.
    pub(super) fn memory_parameter(
        &mut self,
        name: &syn::Ident,
        reference: &syn::TypeReference,
    ) -> Lowered {
        let span = name.span();
        let (stored, element, is_slice) = match bare(&reference.elem) {
            syn::Type::Slice(slice) => (
                self.stored_type(&slice.elem)?,
                self.written_type(&slice.elem)?,
                true,
            ),
            single => (self.passed_type(single)?, self.written_type(single)?, false),
        };
        let mut numbers = Vec::new();
        if self.numbers_in(&stored, &mut numbers).is_none() || numbers.is_empty() {
            return Err(self.errors.on(reference, NO_LAYOUT));
        }
        if self.is_kernel() && numbers.len() > 1 && self.layout(&stored).is_none() {
            return Err(self.errors.on(reference, MIXED));
        }
        let is_flat = self.types.class(&element) == Class::Compound;
        let is_mutable = reference.mutability.is_some();
        let name = name.unraw().to_string();
        let mut arrays = Vec::new();
        for number in numbers {
            let storage = match () {
                _ if self.is_index(&number) => Storage::Positions,
                _ if is_slice || is_flat => Storage::Elements,
                _ => Storage::Scalar,
            };
            let array = self.function.arrays.len();
            self.function.arrays.push(Array {
                name: name.clone(),
                element: number,
                storage,
                mutable: is_mutable,
                promise: None,
                usage: Usage::Plain,
                span_of_item: None,
            });
            self.function.params.push(Param::Array(array));
            arrays.push(array);
        }
        let mut len = self.function.length(arrays[0], span);
        if is_flat {
            let size = self.size_in(&self.function.arrays[arrays[0]].value_ty(), &element, span);
            len = self.stable(&format!("{name}_len"), len.op(Op::Div, size));
            for &array in &arrays {
                let size = self.size_in(&self.function.arrays[array].value_ty(), &element, span);
                if let ExprKind::Int(size) = size.kind {
                    self.function.arrays[array].span_of_item = Some(size);
                }
            }
        }
        let whole = Place {
            root: Root::Memory(self.memories.len()),
            steps: Vec::new(),
            is_mutable,
            span,
        };
        self.memories.push(Memory {
            name,
            element: element.clone(),
            len: len.clone(),
            is_mutable,
            is_flat,
            arrays,
        });
        let start = Expr::usize(0, span);
        let slice = Slice {
            whole,
            element,
            start,
            end: len,
        };
        if is_slice {
            return Ok(self.slice_value(slice));
        }
        let only = slice.at(slice.start.clone());
        Ok(self.make(Kind::Reference(Rc::new(only)), vec![slice.start], span))
    }

    /// Adds each type of number in `ty`, once. Fails if Rust does not fix its layout, which only a kernel needs.
    fn numbers_in(&self, ty: &Ty, numbers: &mut Vec<Ty>) -> Option<()> {
        self.types.resolve(ty)?;
        let ty = self.types.head(ty);
        let has_fields = !self.is_kernel() || matches!(self.types.kind(&ty), Some(Kind::Struct(_)));
        match (&ty, self.types.class(&ty)) {
            (Ty::Array(element, _), _) => self.numbers_in(element, numbers),
            (_, Class::Compound) if has_fields => {
                let fields = self.types.members(&ty);
                fields
                    .iter()
                    .try_for_each(|field| self.numbers_in(field, numbers))
            }
            (_, Class::Compound | Class::Hole) => None,
            _ => {
                numbers.extend((!numbers.contains(&ty)).then_some(ty));
                Some(())
            }
        }
    }

    fn layout(&self, ty: &Ty) -> Option<Layout> {
        let (size, alignment, offsets) = match self.types.head(ty) {
            Ty::Prim(Prim::C32 | Prim::C64) => return None,
            Ty::Prim(prim) => (prim.bytes(), prim.bytes(), Vec::new()),
            Ty::Array(element, Len::Literal(len)) => {
                let element = self.layout(&element)?;
                (
                    element.size.checked_mul(len)?,
                    element.alignment,
                    Vec::new(),
                )
            }
            other => {
                self.types.kind(&other)?;
                let mut end = 0u64;
                let mut alignment = 1;
                let mut offsets = Vec::new();
                for field in self.types.members(&other) {
                    let field = self.layout(&field)?;
                    let offset = end.checked_next_multiple_of(field.alignment)?;
                    offsets.push(offset);
                    end = offset.checked_add(field.size)?;
                    alignment = alignment.max(field.alignment);
                }
                (end.checked_next_multiple_of(alignment)?, alignment, offsets)
            }
        };
        Some(Layout {
            size,
            alignment,
            offsets,
        })
    }

    /// The size of `ty`, counted in numbers of the type `unit`.
    pub(super) fn size_in(&self, unit: &Ty, ty: &Ty, span: Span) -> Expr {
        if let (Some(whole), Some(unit)) = (self.layout(ty), self.layout(unit)) {
            return Expr::usize((whole.size / unit.size).into(), span);
        }
        match self.types.head(ty) {
            Ty::Array(element, len) => times(
                &length_as_value(len, span),
                &self.size_in(unit, &element, span),
            ),
            ty if self.types.class(&ty) == Class::Compound => {
                self.offset_in(unit, &ty, usize::MAX, span)
            }
            _ => Expr::usize(1, span),
        }
    }

    /// Where a field of a struct begins, counted in the same way.
    fn offset_in(&self, unit: &Ty, ty: &Ty, field: usize, span: Span) -> Expr {
        if let (Some(whole), Some(unit)) = (self.layout(ty), self.layout(unit)) {
            return Expr::usize((whole.offsets[field] / unit.size).into(), span);
        }
        let earlier = self.types.members(ty).into_iter().take(field);
        earlier.fold(Expr::usize(0, span), |sum, ty| {
            plus(&sum, &self.size_in(unit, &ty, span))
        })
    }

    /// The access to a number in memory.
    fn access(&mut self, place: &Place, memory: usize) -> Access {
        let span = place.span;
        let unit = self.types.head(&place.ty());
        let memory = &self.memories[memory];
        let holds_it = |array: &&ArrayId| self.function.arrays[**array].value_ty() == unit;
        let array = *memory
            .arrays
            .iter()
            .find(holds_it)
            .unwrap_or(&memory.arrays[0]);
        let mut index = Expr::usize(0, span);
        let mut outer = &memory.element;
        for step in &place.steps {
            let offset = match &step.selector {
                Selector::Index(index) => times(index, &self.size_in(&unit, &step.ty, span)),
                Selector::Member(n) => self.offset_in(&unit, outer, *n, span),
            };
            index = plus(&index, &offset);
            outer = &step.ty;
        }
        self.function.access(array, index, span)
    }

    /// The parts of a struct or a short array. `None` for a number or a long array.
    fn parts(&self, place: &Place) -> Option<Vec<Place>> {
        let ty = self.types.head(&place.ty());
        if let Ty::Array(element, Len::Literal(len @ ..=UNROLLED)) = &ty {
            let at = |n: u64| Selector::Index(Expr::usize(n.into(), place.span));
            let is_number = self.types.class(element) != Class::Compound;
            let elements = (0..*len).map(|n| place.then(at(n), (**element).clone()));
            return is_number.then(|| elements.collect());
        }
        if matches!(ty, Ty::Array(..)) || self.types.class(&ty) != Class::Compound {
            return None;
        }
        let fields = self.types.members(&ty).into_iter().enumerate();
        Some(
            fields
                .map(|(n, ty)| place.then(Selector::Member(n), ty))
                .collect(),
        )
    }

    pub(super) fn load(&mut self, place: &Place) -> Expr {
        let ty = self.types.head(&place.ty());
        let span = place.span;
        if let Some(parts) = self.parts(place) {
            let parts = parts.iter().map(|part| self.read(part)).collect();
            let kind = match ty {
                Ty::Array(..) => ExprKind::List(parts),
                _ => ExprKind::Tuple(parts),
            };
            return Expr::new(kind, ty, span);
        }
        if let (Root::Memory(memory), false) = (&place.root, matches!(ty, Ty::Array(..))) {
            let access = self.access(place, *memory);
            return self.function.load(access);
        }
        let copy = self.new_variable("copy", blank(ty, span));
        self.copy_elements(&Place::of(copy.clone()), place);
        copy
    }

    pub(super) fn store(&mut self, place: &Place, value: Expr) {
        let ty = self.types.head(&place.ty());
        if let (Root::Memory(memory), false) =
            (&place.root, self.types.class(&ty) == Class::Compound)
        {
            let access = self.access(place, *memory);
            self.out.push(Stmt::Store(access, value));
            return;
        }
        // The whole value is computed first, since it may read what is stored.
        let parts = self.parts(place);
        let values = match value.kind {
            ExprKind::Tuple(values) | ExprKind::List(values) if parts.is_some() => {
                Vec::from_iter(values.into_iter().map(|value| self.stable("part", value)))
            }
            _ => {
                let whole = Place::of(self.stable("whole", value));
                let Some(parts) = self.parts(&whole) else {
                    return self.copy_elements(place, &whole);
                };
                parts.iter().map(|part| self.read(part)).collect()
            }
        };
        for (part, value) in parts.into_iter().flatten().zip(values) {
            self.store(&part, value);
        }
    }

    /// A loop that copies an array out of memory, or into it.
    fn copy_elements(&mut self, to: &Place, from: &Place) {
        let span = to.span;
        let Ty::Array(element, len) = self.types.head(&to.ty()) else {
            return;
        };
        let var = self.function.temporary("n", Ty::USIZE, span);
        let selector = Selector::Index(self.function.read(var, span));
        let (body, _) = self.nested(|this| {
            let value = this.read(&from.then(selector.clone(), (*element).clone()));
            this.write(&to.then(selector, *element), None, value)
        });
        let end = length_as_value(len, span);
        let mut copy = For::plain(var, Expr::usize(0, span), end, body, span);
        copy.source.header = "the copy of an array".to_owned();
        self.out.push(Stmt::For(Box::new(copy)));
    }
}
