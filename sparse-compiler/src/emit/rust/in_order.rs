//! The body for the serial device: its statements as they were written, with the user's lines and names.
//!
//! rustc charges code from a macro to the line of the macro's call, unless its tokens have the hygiene of the function
//! around them. So each statement is printed as usual, and then all its tokens get that hygiene and a place in the user's
//! text. `let __sum_3 = ..` also becomes `let sum = ..` there, which is the name that a debugger shows.

use super::{Printer, at, own};
use crate::location::Location;
use crate::serial::{Effects, Function, Param, Stmt, VarId};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;

/// A scope of more statements is not searched, which would take quadratic time.
const LONGEST_SCOPE: usize = 128;

struct InOrder<'a> {
    printer: Printer<'a>,
    /// The user's name for each generated one that can have it.
    names: HashMap<String, String>,
    /// The variables in scope that have the user's names.
    named: Vec<VarId>,
}

impl Printer<'_> {
    /// The arm of the host function's `match` that runs `body` on the calling thread.
    pub(super) fn in_order(&self, body: &[Stmt]) -> TokenStream {
        let function = self.function;
        let printer = Printer {
            is_alone: true,
            ..*self
        };
        let [arguments, output, outcome, base] =
            ["__arguments", "__output", "__outcome", "__base"].map(own);
        let pattern = quote!(__sk::Task::RunInOrder(#arguments, #output, #outcome));
        let bind = printer.bind_arguments();
        let views = printer.plain_views(body);
        let operators = printer.operators(&function.operators_of(body));
        let start = quote!(let #base = #arguments.base(); #bind #views #operators);

        let mut in_order = InOrder {
            printer,
            names: HashMap::new(),
            named: Vec::new(),
        };
        in_order.name_parameters(body);
        let span = function.syntax.ident.span();
        let [pattern, start] = [pattern, start].map(|code| in_order.placed(code, span));
        let body = in_order.block(body, span);
        quote_spanned!(at(span)=> #pattern => { #start #body })
    }
}

impl InOrder<'_> {
    fn name_parameters(&mut self, body: &[Stmt]) {
        let function = self.printer.function;
        for param in &function.params {
            match *param {
                Param::Value(var) if is_parameter(function, &function.vars[var].name) => {
                    self.name(var, body);
                }
                Param::Value(_) => {}
                Param::Array(array) => {
                    let name = &function.arrays[array].name;
                    if is_parameter(function, name) && has_name_to_itself(function, name) {
                        self.rename(&self.printer.array(array), name);
                    }
                }
            }
        }
    }

    /// A helper's variable keeps its generated name, since its own may be a constant's in the kernel's module.
    fn name_variable(&mut self, var: VarId, scope: &[Stmt]) {
        if self.printer.function.own_vars.contains(&var) {
            self.name(var, scope);
        }
    }

    /// Gives it the user's name, unless that would hide a variable which its `scope` still needs.
    fn name(&mut self, var: VarId, scope: &[Stmt]) {
        let function = self.printer.function;
        let declared = &function.vars[var];
        // Namesakes before the latest are hidden already, and so are not needed.
        let mut named = self.named.iter().rev();
        let hidden = named.find(|&&other| function.vars[other].name == declared.name);
        let may_be_needed =
            |other| scope.len() > LONGEST_SCOPE || Effects::of(scope).used.contains(other);
        let generated = self.printer.var(var, declared.span);
        if !hidden.is_some_and(may_be_needed) {
            self.named.push(var);
            self.rename(&generated, &declared.name);
        } else {
            self.names.remove(&generated.to_string());
        }
    }

    fn rename(&mut self, generated: &Ident, name: &str) {
        let is_keyword = syn::parse_str::<Ident>(name).is_err();
        if !is_keyword && !name.starts_with("__") {
            self.names.insert(generated.to_string(), name.to_owned());
        }
    }

    /// `around` is the place of a statement that has none of its own.
    fn block(&mut self, block: &[Stmt], around: Span) -> TokenStream {
        let outer = self.named.len();
        let mut code = TokenStream::new();
        for (number, stmt) in block.iter().enumerate() {
            if let Stmt::Let(var, _) = stmt {
                self.name_variable(*var, &block[number + 1..]);
            }
            let span = place_of(self.printer.function, stmt).unwrap_or(around);
            code.extend(self.statement(stmt, span));
        }
        self.named.truncate(outer);
        code
    }

    fn statement(&mut self, stmt: &Stmt, span: Span) -> TokenStream {
        match stmt {
            Stmt::If(condition, then, otherwise) => {
                let condition = self.placed(self.printer.expr(condition), span);
                let then = self.block(then, span);
                let otherwise = self.block(otherwise, span);
                quote_spanned!(at(span)=> if #condition { #then } else { #otherwise })
            }
            Stmt::For(inner) => {
                let outer = self.named.len();
                self.name_variable(inner.var, &inner.body);
                let var = self.printer.var(inner.var, span).into_token_stream();
                let var = self.placed(var, span);
                let [start, end] = [&inner.start, &inner.end].map(|end| self.printer.expr(end));
                let range = self.placed(self.printer.range(inner, &start, &end), span);
                let body = self.block(&inner.body, span);
                self.named.truncate(outer);
                quote_spanned!(at(span)=> for #var in #range { #body })
            }
            Stmt::While(condition, body) => {
                let condition = self.placed(self.printer.expr(condition), span);
                let body = self.block(body, span);
                quote_spanned!(at(span)=> while #condition { #body })
            }
            _ => self.placed(self.printer.serial(std::slice::from_ref(stmt)), span),
        }
    }

    /// The code with the user's names, and at `line` wherever it has no place in the user's text yet.
    fn placed(&self, code: TokenStream, line: Span) -> TokenStream {
        let mut previous = line;
        let place = |mut token: TokenTree| {
            let span = match token {
                // The halves of a `::` at an `é` each have one of its bytes, and asking for their line crashes rustc.
                TokenTree::Punct(_) => token.span().located_at(previous),
                _ if Location::is_of_the_macro(token.span()) => token.span().located_at(line),
                _ => token.span(),
            };
            previous = span;
            match &token {
                TokenTree::Group(group) => {
                    token = Group::new(group.delimiter(), self.placed(group.stream(), span)).into();
                }
                TokenTree::Ident(ident) => {
                    let text = ident.to_string();
                    // Holes are declared outside this arm, and take no code.
                    if text.starts_with("__") && !text.starts_with("__hole") {
                        let name = self.names.get(&text).unwrap_or(&text);
                        return Ident::new(name, at(span)).into();
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            token.set_span(span);
            token
        };
        code.into_iter().map(place).collect()
    }
}

/// Whether the signature has a parameter of this name.
fn is_parameter(function: &Function, name: &str) -> bool {
    function.syntax.inputs.iter().any(|input| match input {
        syn::FnArg::Typed(typed) => {
            matches!(&*typed.pat, syn::Pat::Ident(own) if own.ident == name)
        }
        syn::FnArg::Receiver(_) => false,
    })
}

/// Whether one array has this name, and no variable that could hide it. A slice of structs may be several arrays.
fn has_name_to_itself(function: &Function, name: &str) -> bool {
    let arrays = function.arrays.iter().filter(|array| array.name == name);
    let is_namesake = |var: VarId| function.vars[var].name == name;
    let is_value_namesake = |param: &Param| matches!(*param, Param::Value(var) if is_namesake(var));
    arrays.count() == 1
        && !function.params.iter().any(is_value_namesake)
        && !function.own_vars.iter().copied().any(is_namesake)
}

fn place_of(function: &Function, stmt: &Stmt) -> Option<Span> {
    let span = match stmt {
        Stmt::Let(_, Some(value)) if !Location::is_of_the_macro(value.span) => value.span,
        Stmt::Let(var, _) => function.vars[*var].span,
        Stmt::Assign(target, _) => target.span,
        Stmt::Store(access, _) | Stmt::Update(access, ..) => access.span,
        Stmt::For(inner) => inner.span,
        Stmt::Break(span) => *span,
        Stmt::Check(.., site) | Stmt::Print(_, site) => function.sites[*site].span,
        other => other.exprs().first()?.span,
    };
    (!Location::is_of_the_macro(span)).then_some(span)
}
