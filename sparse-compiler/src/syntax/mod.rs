//! From syntax to the typed IR: names are resolved, types inferred, and values that need statements flattened.
//!
//! What Rust has and the serial IR has not is taken apart on the way. `kind` says how structs, `Option`s, references, slices,
//! closures and iterators are held, and `library` has their methods.

mod arithmetic;
mod assign;
mod branch;
mod call;
mod closure;
mod compare;
mod compound;
mod condition;
mod coverage;
mod expr;
mod finish;
mod format;
mod generics;
mod infer;
mod inline;
mod iterator;
mod judge;
mod jump;
mod kind;
mod library;
mod loops;
mod macros;
mod map;
mod marked;
mod matching;
mod memory;
mod message;
mod parts;
mod path;
mod pattern;
mod place;
mod reference;
mod scope;
mod signature;
mod slice;
mod stmt;
#[cfg(test)]
mod tests;
pub mod text;
mod types;

pub use arithmetic::same;
pub use inline::not_marked;
pub use map::names_map;
pub use marked::marked;
pub use scope::Guess;
pub use signature::signature;
pub use types::{bare, element_type, is_number};

use crate::errors::{Errors, Failed};
use crate::import::{Import, Request};
use crate::serial::{
    Block, Effects, Expr, ExprKind, Function, Role, SiteId, Stmt, Ty, VarId, visit_mut,
};
use arithmetic::{Loaded, can_fault};
use infer::Inference;
use jump::Construct;
use memory::Memory;
use proc_macro2::{Ident, Span};
use quote::ToTokens;
use scope::{Binding, Frame};
use slice::Counter;
use std::collections::BTreeSet;
use std::fmt::Display;

type Lowered<T = Expr> = Result<T, Failed>;

/// What a function's text needs of its expansion, beside its code.
#[derive(Default)]
pub struct Findings {
    /// Items that must be imported first. While there are any, the errors mean nothing.
    pub wanted: Vec<Import>,
    /// The constants that it names, not counting those of its helpers.
    pub constants: Vec<syn::Path>,
    pub guesses: Vec<Guess>,
    /// The functions and variants that it takes for the standard library's, each as it is written and by its path in `core`.
    pub standard: Vec<(syn::Path, String)>,
}

/// Reads the whole function, of which [`signature`] gave the outline.
pub fn body(
    outline: Function,
    item: &syn::ItemFn,
    request: &Request,
    findings: &mut Findings,
    errors: &mut Errors,
) -> Lowered<Function> {
    let function = signature::empty(request.role, item, outline.generics);
    let mut lowering = Lowering::new(function, item, request, findings, errors);
    lowering.signature()?;
    let result = lowering.function.result.clone();
    let value = lowering.leavable(Construct::Function, None, &result, |this| {
        let value = this.block(&item.block);
        for inner in this.out.iter_mut().flat_map(Stmt::blocks_mut) {
            visit_mut(inner, &mut |stmt| {
                if let Stmt::For(nested) = stmt {
                    nested.source.is_outermost = false;
                }
            });
        }
        value
    });
    match value {
        Ok(value) if result.is_void() => lowering.discard(value),
        Ok(value) if value.ty != Ty::Never => lowering.out.push(Stmt::Return(value)),
        _ => {}
    }
    lowering.finish()
}

struct Lowering<'e> {
    function: Function,
    request: &'e Request,
    findings: &'e mut Findings,
    errors: &'e mut Errors,
    types: Inference,
    frame: Frame,
    /// The block that statements are being added to.
    out: Block,
    /// The variables that were declared with no value, so that an assignment may be their first.
    deferred: Vec<VarId>,
    /// The variables that the user declared.
    written: BTreeSet<VarId>,
    /// What can be judged only once types are known.
    postponed: Vec<judge::Postponed>,
    /// The parameters that are references.
    memories: Vec<Memory>,
    /// The open loops, innermost last.
    counters: Vec<Counter>,
    loaded: Vec<Loaded>,
    /// What the latest `len()` of a slice gave.
    last_length: Option<Expr>,
    /// The variables that never change, but were computed from one that does.
    snapshots: BTreeSet<VarId>,
    /// Whether a name in capitals is a constant in the pattern that is being read.
    has_constant_patterns: bool,
    /// How many checks the user's closures have added so far.
    checks_in_closures: usize,
    /// Whether only the signature is read, with no import.
    is_outline: bool,
    /// Whether a call of an associative helper stays a call.
    keeps_operators: bool,
    /// Whether the body of such a helper is being read.
    is_in_operator: bool,
    /// For each site with a message, the values that it shows.
    shown: Vec<(SiteId, Vec<message::Shown>)>,
    /// For each of the function's operators, the id of its helper.
    operator_ids: Vec<Ident>,
    /// How many expressions are open.
    depth: usize,
    /// How many expressions have been read.
    size: usize,
}

impl<'e> Lowering<'e> {
    fn new(
        function: Function,
        item: &syn::ItemFn,
        request: &'e Request,
        findings: &'e mut Findings,
        errors: &'e mut Errors,
    ) -> Self {
        Self {
            types: Inference::new(function.generics.clone()),
            keeps_operators: function.role == Role::Kernel,
            function,
            request,
            findings,
            errors,
            frame: Frame::of(item),
            out: Vec::new(),
            deferred: Vec::new(),
            written: BTreeSet::new(),
            postponed: Vec::new(),
            memories: Vec::new(),
            counters: Vec::new(),
            loaded: Vec::new(),
            last_length: None,
            snapshots: BTreeSet::new(),
            has_constant_patterns: true,
            checks_in_closures: 0,
            is_outline: false,
            is_in_operator: false,
            shown: Vec::new(),
            operator_ids: Vec::new(),
            depth: 0,
            size: 0,
        }
    }

    fn is_kernel(&self) -> bool {
        self.function.role == Role::Kernel
    }

    /// Runs `lower`, and hands back the statements that it made. They must become part of the current block.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.out);
        let result = lower(self);
        (std::mem::replace(&mut self.out, outer), result)
    }

    /// Runs `lower` in a scope of its own, and hands back the statements that it made.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let names = self.frame.names.len();
        let loaded = self.loaded.len();
        let made = self.apart(lower);
        self.frame.names.truncate(names);
        self.loaded.truncate(loaded);
        made
    }

    /// Lowers one more operand. If it needs statements, the `earlier` ones are evaluated before them, as in Rust.
    fn after<T>(
        &mut self,
        earlier: &mut [Expr],
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let (statements, result) = self.apart(lower);
        if !statements.is_empty() {
            let effects = Effects::of(&statements);
            for operand in earlier
                .iter_mut()
                .filter(|operand| can_fault(operand) || effects.disturbs(operand))
            {
                *operand = self.stable("operand", operand.clone());
            }
            self.out.extend(statements);
        }
        result
    }

    fn operands<'s>(&mut self, all: impl IntoIterator<Item = &'s syn::Expr>) -> Lowered<Vec<Expr>> {
        let (mut values, mut outcome) = (Vec::new(), Ok(()));
        for operand in all {
            match self.after(&mut values, |this| this.value(operand)) {
                Ok(value) => values.push(value),
                Err(failed) => outcome = Err(failed),
            }
        }
        outcome.map(|()| values)
    }

    fn discard(&mut self, value: Expr) {
        if !matches!(value.kind, ExprKind::Nothing) {
            self.out.push(Stmt::Discard(value));
        }
    }

    fn expect(&mut self, value: &Expr, ty: &Ty) -> Lowered<()> {
        self.unify(&value.ty, ty, value.span)
    }

    /// The value as one of the type: a reference is followed where a number is due.
    fn coerce(&mut self, mut value: Expr, ty: &Ty) -> Lowered {
        if self.types.unify(&value.ty, ty).is_err() {
            value = self.data(value);
            self.expect(&value, ty)?;
        }
        Ok(value)
    }

    /// Reports a mistake with a value of type `ty`, unless that only stands in for an earlier mistake.
    fn mistake_with(&mut self, ty: &Ty, tokens: impl ToTokens, message: impl Display) -> Failed {
        match self.errors.check() {
            Err(failed) if self.types.is_foreign(ty) => failed,
            _ => self.errors.on(tokens, message),
        }
    }

    fn unify(&mut self, found: &Ty, expected: &Ty, span: Span) -> Lowered<()> {
        self.types
            .unify(found, expected)
            .map_err(|message| self.errors.at(span, message))
    }
}
