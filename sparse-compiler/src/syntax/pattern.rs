//! Binding the names of a pattern. `matching` reads it for the condition under which it matches.

use super::judge::Postponed;
use super::kind::ORDERINGS;
use super::{Binding, Lowered, Lowering};
use crate::serial::{Expr, ExprKind, Stmt};
use syn::Pat;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// Which values a name may simply stand for, with no `let` of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Aliases {
    Never,
    OfStableValues,
    /// Also mutable variables, since nothing changes them while the name is in scope.
    OfVariables,
}

/// A macro cannot see what a name in a pattern means, so it goes by Rust's conventions.
pub fn is_constant(name: &syn::Ident) -> bool {
    let name = name.unraw().to_string();
    name == "None"
        || ORDERINGS.contains(&name.as_str())
        || (!name.chars().any(char::is_lowercase) && name.chars().any(char::is_uppercase))
}

/// A literal, a variable, or a field of one.
fn is_atom(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Field(whole, _) => is_atom(whole),
        _ => value.children().is_empty(),
    }
}

/// A name, perhaps with a type. Outside a `match` even one in capitals is a variable.
fn is_plain(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.is_none() && name.ident != "None",
        Pat::Type(typed) => is_plain(&typed.pat),
        Pat::Reference(reference) => is_plain(&reference.pat),
        _ => matches!(pattern, Pat::Wild(_)),
    }
}

impl Lowering<'_> {
    /// Binds a pattern that must match, as that of a `let`, a `for` or a parameter.
    pub(super) fn bind_always(
        &mut self,
        pattern: &Pat,
        value: Expr,
        aliases: Aliases,
    ) -> Lowered<()> {
        let outer = std::mem::replace(&mut self.has_constant_patterns, false);
        let outcome = self.bind(pattern, value.clone(), aliases);
        if outcome.is_err() {
            self.bind_after_mistake(pattern);
        } else if !is_plain(pattern) {
            let (_, tested) = self.nested(|this| this.test(pattern, &value));
            self.postponed
                .extend(tested.map(|(_, cover)| Postponed::Exhaustive {
                    covers: vec![cover],
                    message: "this pattern may not match: write `let .. else` or `if let`",
                    span: pattern.span(),
                }));
        }
        self.has_constant_patterns = outer;
        outcome
    }

    /// Declares every name in the pattern, so that their uses give no further errors.
    pub(super) fn bind_after_mistake(&mut self, pattern: &Pat) {
        let mut pending = vec![quote::ToTokens::to_token_stream(pattern)];
        while let Some(tokens) = pending.pop() {
            for token in tokens {
                match token {
                    proc_macro2::TokenTree::Group(group) => pending.push(group.stream()),
                    proc_macro2::TokenTree::Ident(name)
                        if !name.to_string().starts_with(char::is_uppercase) =>
                    {
                        let ty = self.types.foreign();
                        self.declare(&name, true, ty);
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn names_constant(&self, name: &syn::PatIdent) -> bool {
        name.subpat.is_none()
            && (name.ident == "None" || (self.has_constant_patterns && is_constant(&name.ident)))
    }

    /// Binds the names of a pattern that is known to match.
    pub(super) fn bind(&mut self, pattern: &Pat, value: Expr, aliases: Aliases) -> Lowered<()> {
        match pattern {
            Pat::Ident(name) if self.names_constant(name) => {}
            Pat::Ident(name) if name.by_ref.is_some() && name.mutability.is_some() => {
                return Err(self
                    .errors
                    .on(name, "in place of `ref mut`, match on `&mut value`"));
            }
            Pat::Ident(name) => {
                let mut value = value;
                if let Some((_, inner)) = &name.subpat {
                    value = self.stable("matched", value);
                    self.bind(inner, value.clone(), aliases)?;
                }
                self.bind_name(&name.ident, name.mutability.is_some(), value, aliases);
            }
            Pat::Wild(_) if is_atom(&value) && value.root().is_some() => {}
            Pat::Wild(_) => self.discard(value),
            Pat::Paren(inner) => self.bind(&inner.pat, value, aliases)?,
            Pat::Type(typed) => {
                let value = self.annotated(value, &typed.ty)?;
                self.bind(&typed.pat, value, aliases)?;
            }
            Pat::Reference(reference) => {
                let value = self.data(value);
                self.bind(&reference.pat, value, aliases)?;
            }
            Pat::Or(cases) => self.bind_either(cases, value)?,
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                let keeps = aliases == Aliases::OfVariables && value.as_var().is_some();
                let is_written_out =
                    matches!(value.kind, ExprKind::Tuple(_)) && matches!(pattern, Pat::Tuple(_));
                let value = if keeps || is_written_out {
                    value
                } else {
                    self.stable("whole", value)
                };
                for (pattern, part) in self.take_apart(pattern, &value)?.parts {
                    match pattern {
                        Some(pattern) => self.bind(pattern, part, aliases)?,
                        None if is_written_out => self.discard(part),
                        None => {}
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn bind_name(
        &mut self,
        name: &syn::Ident,
        is_mutable: bool,
        value: Expr,
        aliases: Aliases,
    ) {
        let is_atom = is_atom(&value);
        let is_alias = match aliases {
            Aliases::Never => false,
            Aliases::OfStableValues => is_atom && self.is_stable(&value),
            Aliases::OfVariables => is_atom,
        };
        if is_alias && !is_mutable {
            self.frame.bind(name, Binding::Value(value));
        } else if !is_mutable && !self.types.is_data(&value.ty) {
            let value = self.stable(&name.unraw().to_string(), value);
            self.frame.bind(name, Binding::Value(value));
        } else {
            let var = self.declare(name, is_mutable, value.ty.clone());
            self.snapshots.extend(self.varies(&value).then_some(var));
            self.out.push(Stmt::Let(var, Some(value)));
        }
    }

    /// In `Ok(at) | Err(at)`, each name has its value from the first case that matches.
    fn bind_either(&mut self, cases: &syn::PatOr, value: Expr) -> Lowered<()> {
        let value = self.stable("matched", value);
        let first = self.frame.names.len();
        let mut chosen: Vec<(syn::Ident, Expr)> = Vec::new();
        for case in cases.cases.iter().rev() {
            let (statements, names) = self.nested(|this| {
                this.bind(case, value.clone(), Aliases::OfStableValues)?;
                Ok(this.frame.names.split_off(first))
            });
            let names: Vec<_> = names?;
            if names.is_empty() {
                continue;
            }
            let (matches, _) = self.test(case, &value)?;
            for name in names {
                let (Binding::Value(own), []) = (name.binding, &statements[..]) else {
                    return Err(self.errors.on(case, "bind this in an arm of its own"));
                };
                match chosen.iter_mut().find(|(known, _)| *known == name.ident) {
                    Some((_, later)) => {
                        self.expect(&own, &later.ty)?;
                        *later = matches.clone().select(own, later.clone());
                    }
                    None => chosen.push((name.ident, own)),
                }
            }
        }
        for (name, value) in chosen {
            self.bind_name(&name, false, value, Aliases::OfStableValues);
        }
        Ok(())
    }
}
