//! Expressions. Each is printed whole, so that it needs no brackets around it.

use super::{Printer, at, own};
use crate::serial::{
    Access, Expr, ExprKind, Fold, ListOp, Named, Op, OperatorId, Prim, SiteId, Storage, Ty,
};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

pub fn site(site: SiteId) -> Literal {
    Literal::usize_unsuffixed(site)
}

pub fn operation(name: &str, span: Span) -> TokenStream {
    let name = Ident::new(name, at(span));
    quote_spanned!(at(span)=> __sk::ops::#name)
}

pub fn operator(number: OperatorId) -> Ident {
    own(&format!("__operator{number}"))
}

fn identity(fold: Fold) -> TokenStream {
    let function = operation(&format!("{}_identity", fold.name()), Span::call_site());
    quote!(#function())
}

impl Printer<'_> {
    pub(super) fn expr(&self, expr: &Expr) -> TokenStream {
        let value = self.untied(expr);
        let is_foreign = matches!(
            expr.kind,
            ExprKind::Constant(_) | ExprKind::Named(Named::Identity(_))
        );
        let is_part_of_foreign = matches!(
            expr.kind,
            ExprKind::Field(..) | ExprKind::Element(..) | ExprKind::Op(Op::Abs | Op::Part(_), _)
        ) && expr.children()[0].ty.has_hole();
        if is_foreign || is_part_of_foreign || (expr.ty.has_hole() && expr.as_var().is_none()) {
            let witness = self.witness(&expr.ty);
            return quote_spanned!(at(expr.span)=> __sk::tie(#witness, #value));
        }
        value
    }

    /// The index of an access. A loaded position is told the length that it must be below, which spares it a check.
    pub(super) fn subscript(&self, access: &Access) -> TokenStream {
        match &access.index.kind {
            ExprKind::Load(load)
                if self.function.arrays[load.array].storage == Storage::Positions =>
            {
                let (array, (positions, index)) =
                    (self.array(access.array), self.view_and_index(load));
                let site = site(load.site);
                quote!(__sk::Source::subscript(#positions, #index, __sk::Source::length(#array), #site)?)
            }
            _ => self.expr(&access.index),
        }
    }

    fn list(&self, exprs: &[Expr]) -> Vec<TokenStream> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn untied(&self, expr: &Expr) -> TokenStream {
        let (span, ty) = (expr.span, self.ty(&expr.ty));
        match &expr.kind {
            ExprKind::Nothing if expr.ty.is_list() => quote!(__sk::List::NEW),
            ExprKind::Nothing if !expr.ty.is_void() => quote!(__sk::Local::zeroed()),
            ExprKind::Nothing => quote!(()),
            ExprKind::Bool(value) => quote!(#value),
            ExprKind::Int(value) => integer(*value, &expr.ty, span),
            ExprKind::Float(digits) => float(digits, &expr.ty, &ty, span),
            ExprKind::Named(Named::Associated(name)) => {
                let (bound, name) = (
                    own(if ["ZERO", "ONE"].contains(name) {
                        "Element"
                    } else {
                        "Real"
                    }),
                    own(name),
                );
                quote!(<#ty as __sk::#bound>::#name)
            }
            ExprKind::Named(Named::Identity(fold)) => identity(*fold),
            ExprKind::Named(Named::DebugBuild) => quote!(::core::cfg!(debug_assertions)),
            ExprKind::Constant(constant) => self.constant(&self.function.constants[*constant]),
            ExprKind::Var(_) if expr.ty.holds_list() => {
                let original = self.borrowed(expr);
                quote!(::core::clone::Clone::clone(#original))
            }
            ExprKind::Var(var) => self.var(*var, span).to_token_stream(),
            ExprKind::Named(Named::AllowsWide(array)) => {
                let (arguments, position) = (own("__arguments"), self.function.position(*array));
                quote!(#arguments.allows_wide(#position))
            }
            ExprKind::Len(array) if self.on_sizes => self.array(*array).to_token_stream(),
            ExprKind::Len(array) if self.function.arrays[*array].mutable => {
                self.of_array(*array, "len").to_token_stream()
            }
            ExprKind::Len(array) => {
                let array = self.array(*array);
                quote!(__sk::Source::length(#array))
            }
            ExprKind::Load(access) => {
                let ((array, index), site) = (self.view_and_index(access), site(access.site));
                quote!(__sk::Source::load(#array, #index, #site)?)
            }
            ExprKind::Op(Op::List(op), operands) => self.on_list(*op, operands),
            ExprKind::Op(op, operands) => {
                let (function, operands) = (operation(&op.function(), span), self.list(operands));
                match op
                    .sign()
                    .filter(|_| op.compares() || matches!(op, Op::And | Op::Or))
                    .and_then(|sign| sign.parse::<TokenStream>().ok())
                {
                    Some(sign) => {
                        let (left, right) = (&operands[0], &operands[1]);
                        quote_spanned!(at(span)=> (#left #sign #right))
                    }
                    None if matches!(op, Op::FromParts | Op::Bits("from_bits")) => {
                        quote_spanned!(at(span)=> #function::<#ty>(#(#operands),*))
                    }
                    None => quote_spanned!(at(span)=> #function(#(#operands),*)),
                }
            }
            ExprKind::Checked(op, operands, number) => {
                let (function, operands, site) = (
                    operation(&format!("checked_{}", op.function()), span),
                    self.list(operands),
                    site(*number),
                );
                quote_spanned!(at(span)=> #function(#(#operands,)* #site)?)
            }
            ExprKind::Cast(value) => {
                let value = self.expr(value);
                quote_spanned!(at(span)=> __sk::ops::cast::<#ty, _>(#value))
            }
            ExprKind::Select(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                quote!((if #condition { #then } else { #otherwise }))
            }
            ExprKind::Tuple(members) => {
                let members = self.list(members);
                quote!((#(#members,)*))
            }
            ExprKind::Field(whole, n) => {
                let (whole, n) = (self.expr(whole), syn::Index { index: *n, span });
                quote_spanned!(at(span)=> (#whole).#n)
            }
            ExprKind::List(elements) => {
                let elements = self.list(elements);
                quote!([#(#elements),*])
            }
            ExprKind::Repeat(element) => {
                let element = self.expr(element);
                let len = if let Ty::Array(_, len) = expr.ty {
                    self.len(len)
                } else {
                    quote!(_)
                };
                quote!([#element; #len])
            }
            ExprKind::Element(parts, number) if parts[0].ty.is_list() => {
                let list = self.borrowed(&parts[0]);
                let (index, site) = (self.expr(&parts[1]), site(*number));
                quote_spanned!(at(span)=> (*__sk::List::at(#list, #index, #site)?))
            }
            ExprKind::Element(parts, number) => {
                let (whole, index, site) =
                    (self.expr(&parts[0]), self.expr(&parts[1]), site(*number));
                quote_spanned!(at(span)=> (*__sk::ops::element(&#whole, #index, #site)?))
            }
            ExprKind::Combine(number, both) => {
                let (operator, both) = (operator(*number), self.list(&both[..]));
                quote!(#operator(#(#both),*)?)
            }
            ExprKind::Holds(condition) => {
                let condition = self.expr(condition);
                quote!(__sk::ops::attempt(|| Ok(#condition)))
            }
            ExprKind::Slot(keys, key) => {
                let (keys, key) = (self.array(*keys), self.expr(key));
                quote!(#keys.slot(#key))
            }
        }
    }

    /// A reference to a list, which spares it a copy.
    fn borrowed(&self, list: &Expr) -> TokenStream {
        let list = match list.root() {
            Some(_) => self.place(list, &mut Vec::new()),
            None => self.expr(list),
        };
        quote!(&#list)
    }

    /// One that changes its list does so in place, and may find no memory.
    pub(super) fn on_list(&self, op: ListOp, operands: &[Expr]) -> TokenStream {
        let span = at(operands[0].span);
        let method = Ident::new(op.name(), span);
        let arguments = operands[1..].iter().map(|operand| {
            if operand.ty.is_list() {
                self.borrowed(operand)
            } else {
                self.expr(operand)
            }
        });
        if op.changes_list() {
            let list = self.place(&operands[0], &mut Vec::new());
            return quote_spanned!(span=> #list.#method(#(#arguments),*)?);
        }
        let list = self.borrowed(&operands[0]);
        quote_spanned!(span=> __sk::List::#method(#list, #(#arguments),*))
    }

    /// What an assignment changes. Its indices are evaluated into `first`, since they may read the same variable.
    pub(super) fn place(&self, place: &Expr, first: &mut Vec<TokenStream>) -> TokenStream {
        match &place.kind {
            ExprKind::Field(whole, n) => {
                let (whole, n) = (
                    self.place(whole, first),
                    syn::Index {
                        index: *n,
                        span: place.span,
                    },
                );
                quote!(#whole.#n)
            }
            ExprKind::Element(parts, number) => {
                let (whole, site) = (self.place(&parts[0], first), site(*number));
                let (name, index) = (
                    own(&format!("__index{}", first.len())),
                    self.expr(&parts[1]),
                );
                first.push(quote!(let #name = #index;));
                if parts[0].ty.is_list() {
                    return quote!((*#whole.at_mut(#name, #site)?));
                }
                quote!((*__sk::ops::element_mut(&mut #whole, #name, #site)?))
            }
            ExprKind::Var(var) => self.var(*var, place.span).to_token_stream(),
            _ => self.untied(place),
        }
    }
}

fn integer(value: i128, ty: &Ty, span: Span) -> TokenStream {
    let suffix = if let Ty::Prim(prim) = ty {
        prim.rust_name()
    } else {
        String::new()
    };
    let digits = syn::LitInt::new(&format!("{}{suffix}", value.unsigned_abs()), at(span));
    if value < 0 {
        quote_spanned!(at(span)=> (-#digits))
    } else {
        quote!(#digits)
    }
}

fn float(digits: &str, ty: &Ty, name: &TokenStream, span: Span) -> TokenStream {
    let (narrow, wide) = crate::serial::round(digits);
    let narrow = if narrow.is_finite() {
        quote!(#narrow)
    } else {
        quote!(<f32 as __sk::Real>::INFINITY)
    };
    match ty {
        Ty::Prim(Prim::F32) => narrow,
        Ty::Prim(Prim::F64) => quote!(#wide),
        _ => quote_spanned!(at(span)=> __sk::ops::literal::<#name>(#narrow, #wide)),
    }
}
