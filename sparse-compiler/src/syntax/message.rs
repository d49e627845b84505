//! Turns a format string and its arguments into a [`Message`] and the values that a statement records for it.
//!
//! ```text
//! println!("row {i}: {:?}", &x[a..b])      let mut first = [0.0; 32];
//!                                          for k in 0..32 { if k < b - a { first[k] = x[a + k]; } }
//!                                          print!("row {0}: {1:?}\n", i, (b - a, first));
//! ```

use super::arithmetic::{can_fault, plus};
use super::expr::bare;
use super::format::{self, Count, Piece, Placeholder, Source};
use super::kind::{Kind, blank};
use super::place::Place;
use super::{Lowered, Lowering};
use crate::serial::{
    Cause, Class, Expr, ExprKind, For, FormatArgument, Layout, Len, Message, Op, SiteId, Stmt, Ty,
};
use proc_macro2::{Ident, Span};
use syn::Expr as E;
use syn::ext::IdentExt;
use syn::parse::Parser;

/// So many elements of a slice are shown.
const SLICE_ELEMENTS: u64 = 32;

/// A message that is being put together.
#[derive(Default)]
pub struct Draft {
    message: Message,
    /// What the message says, as long as it has no argument.
    text: String,
    values: Vec<Expr>,
    shown: Vec<Shown>,
}

/// What has to be known of a value once its type is.
#[derive(Clone)]
pub struct Shown {
    /// Its type, or that of its elements if it is a slice.
    ty: Ty,
    is_slice: bool,
    /// Those of the placeholders that name it.
    styles: Vec<&'static str>,
    span: Span,
}

/// An argument of the macro, or a variable that the format string names.
struct Given {
    name: Option<String>,
    expr: E,
    is_used: bool,
    /// Whether only the format string has it, so that it has no position.
    is_captured: bool,
}

impl Draft {
    pub fn push_text(&mut self, text: &str) {
        self.text += text;
        self.message.format += &format::escaped(text);
    }

    /// Appends a placeholder for the value that [`Lowering::show`] gave this number.
    pub fn push_value(&mut self, value: usize, flags: &str) {
        let number = self.argument(FormatArgument::Value(value));
        self.message.format += &format!("{{{number}:{flags}?}}");
    }

    fn argument(&mut self, argument: FormatArgument) -> usize {
        self.message.arguments.push(argument);
        self.message.arguments.len() - 1
    }

    /// Gives each value that can fault a statement of its own.
    pub(super) fn bind_values_that_can_fault(&mut self, lowering: &mut Lowering<'_>) {
        for value in self.values.iter_mut().filter(|value| can_fault(value)) {
            *value = lowering
                .function
                .bind("shown", value.clone(), &mut lowering.out);
        }
    }

    /// The whole message, if it is the same every time.
    pub fn fixed_text(&self) -> Option<&str> {
        self.message.arguments.is_empty().then_some(&self.text)
    }
}

impl Lowering<'_> {
    /// Appends what `format!` would make of these arguments, of which the first is the format string.
    pub(super) fn format(&mut self, draft: &mut Draft, arguments: &[E]) -> Lowered<()> {
        let Some((first, arguments)) = arguments.split_first() else {
            return Ok(());
        };
        let E::Lit(syn::ExprLit {
            lit: syn::Lit::Str(literal),
            ..
        }) = bare(first)
        else {
            let message = "a message starts with a string literal, as in `\"{}\", value`";
            return Err(self.errors.on(first, message));
        };
        let pieces = format::parse(&literal.value());
        let pieces = pieces.map_err(|message| self.errors.on(literal, message))?;
        let mut given = Vec::from_iter(arguments.iter().map(Given::of));
        for piece in &pieces {
            if let Piece::Placeholder(placeholder) = piece {
                for source in sources(placeholder) {
                    self.mark_used(&mut given, source, literal)?;
                }
            }
        }
        if let Some(unused) = given.iter().find(|given| !given.is_used) {
            let message = "the text has no placeholder for this argument: add a `{}`";
            return Err(self.errors.on(&unused.expr, message));
        }

        let mut lowered = Vec::new();
        for Given { expr, .. } in &given {
            lowered.push(self.format_argument(draft, expr)?);
        }
        let argument_of = |source: &Source| place_of(&given, source).map(|place| &lowered[place]);
        for piece in pieces {
            match piece {
                Piece::Text(text) => draft.push_text(&text),
                Piece::Placeholder(placeholder) => {
                    self.placeholder_in(draft, &placeholder, &argument_of, literal)?;
                }
            }
        }
        Ok(())
    }

    /// A name that no argument has is a variable's or a constant's.
    fn mark_used(
        &mut self,
        given: &mut Vec<Given>,
        source: &Source,
        literal: &syn::LitStr,
    ) -> Lowered<()> {
        match (place_of(given, source), source) {
            (Some(place), _) => given[place].is_used = true,
            (None, Source::Position(_)) => {
                let message = "this text has more placeholders than there are arguments";
                return Err(self.errors.on(literal, message));
            }
            (None, Source::Name(name)) => {
                let parsed = Ident::parse_any.parse_str(name);
                let Some(mut ident) = parsed.ok().filter(|ident| ident != "_") else {
                    return Err(self.errors.on(literal, format!("`{name}` is not a name")));
                };
                ident.set_span(literal.span());
                let path = syn::ExprPath {
                    attrs: Vec::new(),
                    qself: None,
                    path: ident.into(),
                };
                given.push(Given {
                    name: Some(name.clone()),
                    expr: E::Path(path),
                    is_used: true,
                    is_captured: true,
                });
            }
        }
        Ok(())
    }

    fn format_argument(&mut self, draft: &mut Draft, expr: &E) -> Lowered<FormatArgument> {
        if let E::Lit(syn::ExprLit { lit, .. }) = bare(expr)
            && matches!(lit, syn::Lit::Str(_) | syn::Lit::Char(_))
        {
            return Ok(FormatArgument::Literal(lit.clone()));
        }
        let value = self.after(&mut draft.values, |this| this.value(expr))?;
        self.show(draft, value).map(FormatArgument::Value)
    }

    fn placeholder_in<'a>(
        &mut self,
        draft: &mut Draft,
        placeholder: &Placeholder,
        argument_of: &dyn Fn(&Source) -> Option<&'a FormatArgument>,
        literal: &syn::LitStr,
    ) -> Lowered<()> {
        let Placeholder { flags, style, .. } = placeholder;
        let mut spec = flags.clone();
        for (count, sign) in [(&placeholder.width, ""), (&placeholder.precision, ".")] {
            match count {
                None => {}
                Some(Count::Literal(count)) => spec += &format!("{sign}{count}"),
                Some(Count::Argument(source)) => {
                    let Some(&FormatArgument::Value(value)) = argument_of(source) else {
                        return Err(self
                            .errors
                            .on(literal, "a width or a precision is a `usize`"));
                    };
                    self.expect(&draft.values[value], &Ty::USIZE)?;
                    let number = draft.argument(FormatArgument::Count(value));
                    spec += &format!("{sign}{number}$");
                }
            }
        }
        if let Some(argument) = argument_of(&placeholder.source) {
            if let FormatArgument::Value(value) = argument {
                draft.shown[*value].styles.push(style);
            }
            let number = draft.argument(argument.clone());
            draft.message.format += &format!("{{{number}:{spec}{style}}}");
        }
        Ok(())
    }

    /// Has the draft's statement record the value, or what it refers to. Gives its number there.
    pub(super) fn show(&mut self, draft: &mut Draft, value: Expr) -> Lowered<usize> {
        let span = value.span;
        let (value, element) = self.after(&mut draft.values, |this| {
            let place = this.through_references(Place::of(value));
            if let Some(Kind::Slice(..)) = this.types.kind(&place.ty()) {
                let (value, element) = this.first_elements(place, span)?;
                return Ok((value, Some(element)));
            }
            Ok((this.read(&place), None))
        })?;
        draft.shown.push(Shown {
            is_slice: element.is_some(),
            ty: element.unwrap_or_else(|| value.ty.clone()),
            styles: Vec::new(),
            span,
        });
        draft.values.push(value);
        Ok(draft.values.len() - 1)
    }

    /// The length of a slice together with an array of its first elements, and the type of those.
    fn first_elements(&mut self, place: Place, span: Span) -> Lowered<(Expr, Ty)> {
        let slice = self.slice_in(place)?;
        let len = self.stable("len", slice.len());
        let var = self.function.temporary("k", Ty::USIZE, span);
        let counter = self.function.read(var, span);
        let (mut copying, element) =
            self.nested(|this| this.read(&slice.at(plus(&slice.start, &counter))));
        let ty = element.ty.clone();

        let array = Ty::Array(Box::new(ty.clone()), Len::Literal(SLICE_ELEMENTS));
        let first = self.new_variable("first", blank(array, span));
        let site = self.function.site(Cause::Index, "first", span);
        let target = ExprKind::Element(Box::new([first.clone(), counter.clone()]), site);
        copying.push(Stmt::Assign(Expr::new(target, ty.clone(), span), element));
        let body = vec![Stmt::when(counter.op(Op::Lt, len.clone()), copying)];
        let end = Expr::usize(SLICE_ELEMENTS.into(), span);
        let copies = For::plain(var, Expr::usize(0, span), end, body, span);
        self.out.push(Stmt::For(Box::new(copies)));
        Ok((Expr::tuple(vec![len, first], span), ty))
    }

    /// Gives the site that holds the message, and the values for its statement.
    pub(super) fn publish(
        &mut self,
        draft: Draft,
        cause: Cause,
        subject: &str,
        span: Span,
    ) -> (SiteId, Vec<Expr>) {
        let site = self.function.site(cause, subject, span);
        self.function.sites[site].message = Some(draft.message);
        self.shown.push((site, draft.shown));
        (site, draft.values)
    }

    /// Completes every message, now that the types are known.
    pub(super) fn lay_out_messages(&mut self) -> Lowered<()> {
        for (site, all) in std::mem::take(&mut self.shown) {
            let layouts = all.iter().map(|shown| self.layout_of(shown));
            let layouts = layouts.collect::<Lowered<_>>()?;
            if let Some(message) = &mut self.function.sites[site].message {
                message.layouts = layouts;
            }
        }
        Ok(())
    }

    fn layout_of(&mut self, shown: &Shown) -> Lowered<Layout> {
        if self.types.resolve(&shown.ty).is_none() {
            return Err(self.errors.at(shown.span, super::infer::too_large()));
        }
        let layout = self.layout_of_type(&shown.ty, shown.span)?;
        let (class, found) = match shown.is_slice {
            true => (Class::Compound, "a slice".to_owned()),
            false => (self.types.class(&shown.ty), self.types.describe(&shown.ty)),
        };
        if let Some(style) = shown.styles.iter().find(|style| !suits(style, class)) {
            let colon = if style.is_empty() { "" } else { ":" };
            let message = format!("`{{{colon}{style}}}` cannot show {found}: write `{{:?}}`");
            return Err(self.errors.at(shown.span, message));
        }
        Ok(match shown.is_slice {
            true => Layout::Slice(Box::new(layout)),
            false => layout,
        })
    }

    fn layout_of_type(&mut self, ty: &Ty, span: Span) -> Lowered<Layout> {
        let mut members = Vec::new();
        for member in self.types.members(ty) {
            members.push(self.layout_of_type(&member, span)?);
        }
        Ok(match (self.types.head(ty), self.types.kind(ty).cloned()) {
            (_, Some(Kind::Struct(known))) if known.derives("Debug") => {
                let fields = known.fields.iter().cloned().zip(members);
                Layout::Struct(known.name.clone(), fields.collect())
            }
            (_, Some(Kind::Struct(known))) => {
                let message = format!(
                    "showing `{}` needs `#[derive(Debug)]` on it, below its `#[sparse_type]`",
                    known.name
                );
                return Err(self.errors.at(span, message));
            }
            (_, Some(Kind::Option)) => Layout::Option(Box::new(members[1].clone())),
            (_, Some(Kind::Result)) => {
                Layout::Result(Box::new([members[1].clone(), members[2].clone()]))
            }
            (_, Some(Kind::Ordering)) => Layout::Ordering,
            (_, Some(Kind::Range | Kind::RangeFrom)) => Layout::Range(".."),
            (_, Some(Kind::RangeInclusive)) => Layout::Range("..="),
            (_, Some(Kind::Reference(_) | Kind::Slice(..))) => {
                let message = "a kernel cannot show a reference or a slice inside another value: \
                               make it an argument of its own";
                return Err(self.errors.at(span, message));
            }
            (_, Some(Kind::Map | Kind::Set | Kind::Entry)) => {
                let message = "a kernel cannot show a whole map or set: show its entries in a loop";
                return Err(self.errors.at(span, message));
            }
            (_, Some(_)) => {
                let message = "a kernel cannot show a closure or an iterator";
                return Err(self.errors.at(span, message));
            }
            (Ty::Tuple(_), None) => Layout::Tuple(members),
            (Ty::Array(element, _), None) => {
                Layout::Array(Box::new(self.layout_of_type(&element, span)?))
            }
            (_, None) => Layout::Plain,
        })
    }
}

impl Given {
    fn of(argument: &E) -> Self {
        let mut given = Self {
            name: None,
            expr: argument.clone(),
            is_used: false,
            is_captured: false,
        };
        if let E::Assign(named) = argument
            && let E::Path(name) = bare(&named.left)
            && let Some(name) = name.path.get_ident()
        {
            given.name = Some(name.unraw().to_string());
            given.expr = (*named.right).clone();
        }
        given
    }
}

fn place_of(given: &[Given], source: &Source) -> Option<usize> {
    match source {
        Source::Position(place) => {
            Some(*place).filter(|&place| given.get(place).is_some_and(|given| !given.is_captured))
        }
        Source::Name(name) => given
            .iter()
            .position(|given| given.name.as_ref() == Some(name)),
    }
}

/// Its value, and its width and precision if those are arguments.
fn sources(placeholder: &Placeholder) -> impl Iterator<Item = &Source> {
    let counts = placeholder.width.iter().chain(&placeholder.precision);
    let counts = counts.filter_map(|count| match count {
        Count::Argument(source) => Some(source),
        Count::Literal(_) => None,
    });
    counts.chain([&placeholder.source])
}

/// Whether Rust has the format's trait for such a type.
fn suits(style: &str, class: Class) -> bool {
    match style {
        "" => class != Class::Compound,
        "e" | "E" => !matches!(class, Class::Compound | Class::Bool),
        "x" | "X" | "o" | "b" => matches!(class, Class::Signed | Class::Unsigned | Class::Hole),
        _ => true,
    }
}
