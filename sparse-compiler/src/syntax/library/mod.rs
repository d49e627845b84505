//! The methods of the kernel language, in one table for each kind of receiver.
//!
//! A method is an operation of the serial IR, a function of the front end, or text in the kernel language, which is inlined
//! like a helper. In such text:
//!
//! - `T` is the receiver's type, `U` the unsigned type of its size, and `R` the turbofish, or else a type to be inferred.
//! - A parameter named `f` or `otherwise` takes a closure or a function.
//! - The members of an `Option` or any other [`Kind`] are `.0`, `.1` and `.2`.
//! - All tokens get the span of the method's name, so that errors and faults point at the user's call.

/// Writes a table. A method has its parameters, what its receiver must be, and its body.
macro_rules! methods {
    ($($name:ident($($parameter:ident),*) $(if $need:ident)? = $how:ident $body:tt;)*) => {
        &[$(super::Method {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            need: methods!(@need $($need)?),
            body: methods!(@$how $body),
        }),*]
    };
    (@need) => { None };
    (@need $need:ident) => { Some(crate::serial::Need::$need) };
    (@op ($op:expr)) => { super::Body::Op($op) };
    (@native ($function:ident)) => { super::Body::Native(|this, call| this.$function(call)) };
    (@text $text:tt) => { super::Body::Text(stringify!($text)) };
}

mod adapters;
mod best;
mod iterators;
mod maps;
mod numbers;
mod options;
mod slices;
#[cfg(test)]
mod tests;

pub use numbers::FUNCTIONS;

use super::call::count;
use super::expr::bare;
use super::infer::Literal;
use super::judge::Relation;
use super::jump::Construct;
use super::kind::Kind;
use super::map::names_map;
use super::place::Root;
use super::scope::{Binding, Frame};
use super::{Lowered, Lowering, text};
use crate::serial::{Class, Expr, Need, Op, Source, Ty};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use std::rc::Rc;

pub struct Method {
    pub name: &'static str,
    /// The receiver is the first.
    parameters: &'static [&'static str],
    need: Option<Need>,
    body: Body,
}

enum Body {
    Op(Op),
    Native(fn(&mut Lowering<'_>, &Call) -> Lowered),
    Text(&'static str),
}

#[derive(Clone)]
pub struct Call {
    /// The receiver is the first.
    pub arguments: Vec<Expr>,
    /// The type `R`.
    pub result: Ty,
    /// The user's text, for the loops that the method makes. For `expect`, its message.
    pub header: Rc<str>,
    pub span: Span,
}

impl Call {
    pub fn new(arguments: Vec<Expr>, result: Ty, header: &str, span: Span) -> Self {
        let header = header.into();
        Self {
            arguments,
            result,
            header,
            span,
        }
    }
}

/// Methods that only the library's own text may call.
const PRIVATE: [&str; 16] = [
    "at",
    "probe",
    "part",
    "rest",
    "bisect",
    "head",
    "tail",
    "rank",
    "blank",
    "sort_somehow",
    "heapsort",
    "insertion_sort",
    "slot",
    "push_key",
    "push_value",
    "value_at",
];
/// Methods that use up only a part of an iterator.
const PARTIAL: [&str; 8] = [
    "all",
    "any",
    "find",
    "find_map",
    "next",
    "nth",
    "position",
    "rposition",
];

impl Lowering<'_> {
    pub(super) fn method(&mut self, call: &syn::ExprMethodCall) -> Lowered {
        let name = call.method.to_string();
        let receiver = self.place(&call.receiver)?;
        let is_borrowed = !self.types.is_data(&receiver.ty());
        let mut receiver = self.through_references(receiver);
        let ty = receiver.ty();
        let has = |table: &[Method], name: &str| table.iter().any(|method| method.name == name);
        let reading = name.strip_suffix("_mut").unwrap_or(&name);
        let is_of_slices = has(slices::READING, reading) || has(slices::WRITING, &name);
        let is_sequence = self.is_sequence(&ty)
            || (self.types.is_foreign(&ty) && is_of_slices && !has(numbers::METHODS, &name));
        let is_iterator = matches!(self.types.kind(&ty), Some(Kind::Iterator(_)));
        if name == "clone" && call.args.is_empty() && !is_iterator {
            return Ok(self.read(&receiver));
        }
        let (tables, receiver, name) = if is_sequence && (is_borrowed || name != "into_iter") {
            if matches!(receiver.root, Root::Local(_)) && self.types.kind(&ty).is_none() {
                self.pin(&mut receiver);
                self.check_bounds(&receiver);
            }
            let mut slice = self.slice_in(receiver)?;
            if reading != name || has(slices::WRITING, &name) {
                self.check_mutable(&slice.whole, &call.receiver)?;
            } else if self.frame.library.is_none() {
                slice.whole.is_mutable = false;
            }
            (
                &[slices::READING, slices::WRITING][..],
                self.slice_value(slice),
                reading,
            )
        } else if self.is_map(&ty) {
            let map = self.map_receiver(receiver, is_borrowed, &name, &call.receiver)?;
            (self.tables_for(&ty, false), map, name.as_str())
        } else if name == "collect" && names_map(&call.turbofish) {
            (&[maps::COLLECTING][..], self.read(&receiver), name.as_str())
        } else {
            (
                self.tables_for(&ty, is_sequence),
                self.read(&receiver),
                name.as_str(),
            )
        };
        let is_named = matches!(
            bare(&call.receiver),
            syn::Expr::Path(_) | syn::Expr::Field(_)
        );
        if has(iterators::METHODS, name)
            && PARTIAL.contains(&name)
            && is_named
            && self.frame.library.is_none()
        {
            let message = format!(
                "an iterator in a variable does not keep its place: call `{name}` on the chain itself, or keep an index"
            );
            return Err(self.errors.on(&call.method, message));
        }
        let described = if self.is_map(&ty) { &ty } else { &receiver.ty };
        let method = self.find(tables, name, described, &call.method)?;
        self.check_count(method, call.args.len() + 1, 1, &call.method)?;

        let mut header = match &self.frame.library {
            Some(header) => header.to_string(),
            None if is_sequence || self.types.kind(&ty).is_some() => text::of(call),
            None => name.to_owned(),
        };
        let mut arguments = vec![receiver];
        for (argument, parameter) in call.args.iter().zip(&method.parameters[1..]) {
            if *parameter == "message" {
                let message = super::macros::string(argument);
                header = message.ok_or_else(|| {
                    self.errors
                        .on(argument, "write the message as a string literal")
                })?;
                continue;
            }
            let value = self.after(&mut arguments, |this| match *parameter {
                "f" | "otherwise" => this.function_argument(argument),
                _ => this.value(argument),
            })?;
            arguments.push(value);
        }
        let result = match call.turbofish.as_ref().and_then(|list| list.args.first()) {
            Some(syn::GenericArgument::Type(ty)) => self.written_type(ty)?,
            _ => self.types.fresh(Literal::None),
        };
        self.run(
            method,
            Call::new(arguments, result, &header, call.method.span()),
        )
    }

    fn tables_for(&self, ty: &Ty, is_sequence: bool) -> &'static [&'static [Method]] {
        match self.types.kind(ty) {
            Some(Kind::Option) => &[options::OPTION, options::EITHER],
            Some(Kind::Result) => &[options::RESULT, options::EITHER],
            Some(Kind::Map) => &[maps::MAP, maps::EITHER],
            Some(Kind::Set) => &[maps::SET, maps::EITHER],
            Some(Kind::Entry) => &[maps::ENTRY],
            Some(Kind::Ordering) => &[options::ORDERING],
            Some(Kind::Range) => &[iterators::RANGE, iterators::METHODS],
            Some(Kind::RangeInclusive) => &[iterators::RANGE_INCLUSIVE, iterators::METHODS],
            Some(Kind::RangeFrom | Kind::Iterator(_)) => &[iterators::METHODS],
            None if is_sequence => &[iterators::METHODS],
            _ if self.types.class(ty) == Class::Compound => &[options::TUPLE],
            _ => &[numbers::METHODS],
        }
    }

    /// The first method of that name that is known to suit the receiver, or else the last.
    fn find(
        &mut self,
        tables: &[&'static [Method]],
        name: &str,
        ty: &Ty,
        written: &Ident,
    ) -> Lowered<&'static Method> {
        let is_library = self.frame.library.is_some();
        let all = tables.iter().copied().flatten();
        let visible = all.filter(|method| is_library || !PRIVATE.contains(&method.name));
        let mut named = visible.filter(|method| method.name == name);
        let class = match self.types.literal(ty) {
            Literal::Float => Class::Real,
            _ => self.types.class(ty),
        };
        let suits = |method: &&Method| {
            method
                .need
                .is_none_or(|need| class != Class::Hole && need.is_met_by(class))
        };
        if let Some(method) = named.clone().find(suits).or_else(|| named.next_back()) {
            return Ok(method);
        }
        let advice = match name {
            _ if self.is_map(ty) => {
                "write a loop over its entries, and in place of removing some, insert the others into a new one"
            }
            "collect" | "to_vec" | "to_owned" | "push" => {
                "a kernel cannot allocate, so store into a `&mut [T]` or a local array"
            }
            "chain" | "flat_map" | "flatten" => "write one loop for each part",
            _ if matches!(self.types.kind(ty), Some(Kind::Struct(_))) => {
                "a kernel cannot see an `impl`, so write a free `#[sparse_fn]`"
            }
            _ => "write a `#[sparse_fn]`, or see the list in the manual's page \"Everyday Rust\"",
        };
        let receiver = self.types.describe(ty);
        let message =
            format!("{receiver} has no method `{written}` in the kernel language: {advice}");
        Err(self.mistake_with(ty, written, message))
    }

    /// `unwritten` of the arguments stand before the brackets.
    fn check_count(
        &mut self,
        method: &Method,
        given: usize,
        unwritten: usize,
        name: &Ident,
    ) -> Lowered<()> {
        if method.parameters.len() == given {
            return Ok(());
        }
        let wanted = count(method.parameters.len() - unwritten);
        Err(self.errors.on(name, format!("`{name}` takes {wanted}")))
    }

    /// A method of numbers that is written as a function, as in `f64::max(a, b)`, or one of [`FUNCTIONS`].
    pub(super) fn call_by_path(
        &mut self,
        name: &Ident,
        arguments: Vec<Expr>,
        result: Ty,
    ) -> Lowered {
        let ty = arguments.first().map_or(&result, |first| &first.ty).clone();
        let text = name.to_string();
        let is_function = FUNCTIONS.iter().any(|function| function.name == text);
        let tables = if is_function {
            &[FUNCTIONS]
        } else {
            self.tables_for(&ty, false)
        };
        let method = self.find(tables, &text, &ty, name)?;
        self.check_count(method, arguments.len(), 0, name)?;
        self.run(method, Call::new(arguments, result, &text, name.span()))
    }

    fn run(&mut self, method: &Method, mut call: Call) -> Lowered {
        if let Some(need) = method.need {
            for argument in &mut call.arguments {
                *argument = self.data(argument.clone());
            }
            let ty = call.arguments[0].ty.clone();
            let what = format!("`{}`", method.name);
            // The method's text would only add errors about itself.
            if !need.is_met_by(self.types.class(&ty)) {
                return Err(self.unmet(&ty, need, &what, call.span));
            }
            self.require(&ty, need, &what, call.span);
        }
        match method.body {
            Body::Op(op) => self.operation(op, call.arguments, call.span),
            Body::Native(function) => function(self, &call),
            Body::Text(text) => self.inline_text(text, method.parameters, &call),
        }
    }

    pub(super) fn inline_text(&mut self, text: &str, parameters: &[&str], call: &Call) -> Lowered {
        let tokens = text.parse().expect("the library's text should be tokens");
        let body: syn::Block = syn::parse2(respanned(tokens, call.span)).expect("and a block");
        let receiver = call
            .arguments
            .first()
            .map(|first| self.types.head(&first.ty));
        let receiver = receiver.unwrap_or(Ty::UNIT);
        let unsigned = match receiver {
            Ty::Prim(prim) => Ty::Prim(prim.unsigned()),
            _ if text.contains("as U") => self.related(&receiver, Relation::Unsigned, call.span),
            _ => receiver.clone(),
        };
        let name = |text: &str| Ident::new(text, call.span);
        let mut frame = Frame::default();
        frame.library = Some(call.header.clone());
        frame.types = vec![
            (name("T"), receiver),
            (name("U"), unsigned),
            (name("R"), call.result.clone()),
        ];
        for (parameter, argument) in parameters.iter().zip(&call.arguments) {
            let value = self.stable(parameter, argument.clone());
            frame.bind(&name(parameter), Binding::Value(value));
        }
        let ty = self.types.fresh(Literal::None);
        self.in_frame(frame, |this| {
            this.leavable(Construct::Function, None, &ty, |this| this.block(&body))
        })
    }

    /// Describes a loop that a method makes.
    pub(super) fn library_source(&self, call: &Call) -> Source {
        Source {
            header: call.header.to_string(),
            ..Source::default()
        }
    }
}

fn respanned(tokens: TokenStream, span: Span) -> TokenStream {
    let respan = |mut token| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), respanned(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}
