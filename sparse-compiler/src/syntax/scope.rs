//! What the names in one function's text mean.
//!
//! As in Rust, a name that a `macro_rules!` wrote does not hide the same name of the macro's caller:
//!
//! ```text
//! macro_rules! map { (|$v:ident| $value:expr) => { .. let $v = x[i]; let v = 100; y[i] = $value + v; .. } }
//! map!(|v| v * 2);
//! ```
//!
//! Stable Rust does not tell a macro who wrote a token, but it does tell where. A name that stands between the function's own
//! brackets is the macro's, and any other is its caller's. That can be wrong where several macros contribute the same name,
//! so each such choice is a [`Guess`], which the expansion has rustc confirm.

use super::Lowering;
use super::jump::Target;
use crate::import::Definition;
use crate::location::Location;
use crate::serial::{Expr, Stmt, Ty, VarId};
use proc_macro2::extra::DelimSpan;
use proc_macro2::{Ident, TokenStream};
use std::ops::RangeInclusive;
use std::rc::Rc;
use syn::ext::IdentExt;

#[derive(Clone)]
pub enum Binding {
    Var(VarId),
    /// Another name for a value that does not change while the name is in scope.
    Value(Expr),
}

#[derive(Clone)]
pub struct Name {
    text: String,
    pub ident: Ident,
    pub binding: Binding,
}

/// That `name` means `candidates[chosen]`, of the variables that are spelled like it.
pub struct Guess {
    pub name: Ident,
    /// In the order of their declarations.
    pub candidates: Vec<Ident>,
    pub chosen: usize,
}

/// The names of the function whose text is being read: the annotated one, or a helper or a method that is being inlined.
#[derive(Clone, Default)]
pub struct Frame {
    /// Innermost last.
    pub names: Vec<Name>,
    /// What each type parameter stands for.
    pub types: Vec<(Ident, Ty)>,
    /// What `return`, `break` and `continue` can leave, innermost last.
    pub targets: Vec<Target>,
    pub inlined: Option<Inlined>,
    /// In the text of one of the library's methods, the user's call that led there.
    pub library: Option<Rc<str>>,
    /// The function's parameter list and its body.
    own_text: Vec<RangeInclusive<Location>>,
}

/// An imported item whose text is being read.
#[derive(Clone)]
pub struct Inlined {
    pub definition: Rc<Definition>,
    /// The type that holds its constants, as the annotated function can name it.
    pub exports: TokenStream,
}

impl Frame {
    pub fn of(item: &syn::ItemFn) -> Self {
        let between = |span: DelimSpan| Location::of(span.open())..=Location::of(span.close());
        Self {
            own_text: vec![
                between(item.sig.paren_token.span),
                between(item.block.brace_token.span),
            ],
            ..Self::default()
        }
    }

    pub fn bind(&mut self, ident: &Ident, binding: Binding) {
        self.names.push(Name {
            text: ident.unraw().to_string(),
            ident: ident.clone(),
            binding,
        });
    }

    /// Whether a name of the same spelling and the same author is in scope.
    pub fn has(&self, ident: &Ident) -> bool {
        self.spelled_like(ident)
            .iter()
            .any(|name| self.is_own(&name.ident) == self.is_own(ident))
    }

    /// What the name means if no macro has hidden it.
    pub fn innermost(&self, ident: &Ident) -> Option<Binding> {
        let name = self.spelled_like(ident).pop()?;
        Some(name.binding.clone())
    }

    /// Whether the text is that of the annotated function.
    pub fn is_annotated(&self) -> bool {
        self.inlined.is_none() && self.library.is_none()
    }

    fn spelled_like(&self, ident: &Ident) -> Vec<&Name> {
        let text = ident.unraw().to_string();
        self.names.iter().filter(|name| name.text == text).collect()
    }

    /// Whether the token was written in the function, and not handed to a macro that wrote the function.
    pub fn is_own(&self, ident: &Ident) -> bool {
        let location = Location::of(ident.span());
        self.own_text.iter().any(|part| part.contains(&location))
    }
}

impl Lowering<'_> {
    pub(super) fn lookup(&mut self, ident: &Ident) -> Option<Binding> {
        let frame = &self.frame;
        let candidates = frame.spelled_like(ident);
        let last = candidates.len().checked_sub(1)?;
        if last == 0 || frame.library.is_some() {
            return Some(candidates[last].binding.clone());
        }
        let is_own = frame.is_own(ident);
        let are_own = Vec::from_iter(candidates.iter().map(|name| frame.is_own(&name.ident)));
        let chosen = are_own.iter().rposition(|&own| own == is_own);
        let chosen = chosen.unwrap_or(last);
        // A helper's guesses are confirmed where it stands.
        if frame.inlined.is_none() && (!is_own || are_own.contains(&false)) {
            self.findings.guesses.push(Guess {
                name: ident.clone(),
                candidates: candidates.iter().map(|name| name.ident.clone()).collect(),
                chosen,
            });
        }
        Some(candidates[chosen].binding.clone())
    }

    pub(super) fn local_named(&mut self, path: &syn::ExprPath) -> Option<Binding> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?;
        self.lookup(name)
    }

    pub(super) fn is_variable(&self, path: &syn::ExprPath) -> bool {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        name.is_some_and(|name| self.frame.innermost(name).is_some())
    }

    /// Runs `lower` among the names of another text.
    pub(super) fn in_frame<T>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = lower(self);
        self.frame = outer;
        result
    }

    /// Adds `let mut name = value;` for a variable that the user cannot name, and gives the variable.
    pub(super) fn new_variable(&mut self, name: &str, value: Expr) -> Expr {
        let span = value.span;
        let var = self
            .function
            .mutable_temporary(name, value.ty.clone(), span);
        self.out.push(Stmt::Let(var, Some(value)));
        self.function.read(var, span)
    }

    pub(super) fn declare(&mut self, ident: &Ident, mutable: bool, ty: Ty) -> VarId {
        let name = ident.unraw().to_string();
        let var = self.function.temporary(&name, ty, ident.span());
        self.function.vars[var].mutable = mutable;
        if self.frame.library.is_none() {
            self.written.insert(var);
        }
        if self.frame.is_annotated() {
            self.function.own_vars.insert(var);
        }
        self.frame.bind(ident, Binding::Var(var));
        var
    }
}
