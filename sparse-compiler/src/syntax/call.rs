//! Calls that are not of methods: of closures, helpers, variants, and the functions of types and of the standard library.

use super::expr::bare;
use super::infer::Literal;
use super::kind::Kind;
use super::path::{last_name, owner_of, variant};
use super::scope::Inlined;
use super::{Lowered, Lowering, text};
use crate::errors::Failed;
use crate::import::is_type;
use crate::serial::{Expr, ExprKind, Need, Op, Ty};
use proc_macro2::Span;
use syn::Expr as E;

/// The functions of the standard library, by their paths in `core`. Each is in the library's tables by its last name.
const STANDARD: [&str; 4] = ["cmp::min", "cmp::max", "mem::swap", "mem::replace"];

/// What a path calls.
enum Callee {
    Variant(&'static str),
    /// A function of this type, such as `f64::max`.
    Associated(Ty),
    Standard,
    /// A helper or a tuple struct.
    Imported(Inlined),
}

pub fn standard_named(name: &str) -> Option<&'static str> {
    STANDARD
        .into_iter()
        .find(|known| known.rsplit("::").next() == Some(name))
}

/// Such as "two arguments".
pub fn count(arguments: usize) -> String {
    match arguments {
        0 => "no argument".to_owned(),
        1 => "one argument".to_owned(),
        2 => "two arguments".to_owned(),
        _ => format!("{arguments} arguments"),
    }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall, span: Span) -> Lowered {
        match bare(&call.func) {
            E::Path(path) if !self.is_variable(path) => {
                let callee = self.callee(path);
                let arguments = match (&callee, call.args.first()) {
                    // It may hold `()`.
                    (Ok(Callee::Variant(_)), Some(only)) if call.args.len() == 1 => {
                        self.expr(only).map(|only| vec![only])
                    }
                    _ => self.operands(&call.args),
                };
                self.call_callee(callee?, path, arguments?, span)
            }
            _ => {
                let mut all = self.operands([&*call.func].into_iter().chain(&call.args))?;
                let callee = all.remove(0);
                self.invoke(&callee, all)
            }
        }
    }

    pub(super) fn call_function(
        &mut self,
        path: &syn::ExprPath,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Lowered {
        let callee = self.callee(path)?;
        self.call_callee(callee, path, arguments, span)
    }

    fn callee(&mut self, path: &syn::ExprPath) -> Lowered<Callee> {
        if let Some(ty) = self.owner(path)? {
            return Ok(Callee::Associated(ty));
        }
        if let Some(name) = variant(&path.path) {
            return Ok(Callee::Variant(name));
        }
        let owner = owner_of(&path.path);
        let (module, name) = (last_name(&owner), last_name(&path.path));
        match module.as_str() {
            "Default" | "From" | "Into" | "Ord" => {
                return Ok(Callee::Associated(self.types.fresh(Literal::None)));
            }
            _ if is_type(&owner) => return self.named_type(&owner).map(Callee::Associated),
            _ => {}
        }
        let mut plain = path.path.clone();
        plain.segments.last_mut().ok_or(Failed)?.arguments = syn::PathArguments::None;
        let standard = standard_named(&name);
        // A kernel can find out whether a name is a helper's. A helper cannot, so there the module decides.
        let is_in_kernel = self.is_kernel() && self.frame.is_annotated();
        let is_standard = match standard {
            Some(_) if is_in_kernel && plain.segments.len() < 3 => self.is_unmarked(&plain),
            Some(known) => known.starts_with(&format!("{module}::")),
            None => false,
        };
        if let Some(known) = standard.filter(|_| is_standard) {
            if self.frame.is_annotated() {
                self.findings
                    .standard
                    .push((plain, format!("{known}::<u8>")));
            }
            return Ok(Callee::Standard);
        }
        if self.frame.is_annotated() && plain.is_ident(&self.function.syntax.ident) {
            let message = "recursion is not in the kernel language: write a loop";
            return Err(self.errors.on(plain, message));
        }
        self.imported(&plain).map(Callee::Imported)
    }

    fn call_callee(
        &mut self,
        callee: Callee,
        path: &syn::ExprPath,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Lowered {
        let name = &path.path.segments.last().ok_or(Failed)?.ident;
        match callee {
            Callee::Variant(variant) if variant == "None" || arguments.len() != 1 => {
                let wanted = count((variant != "None").into());
                Err(self.errors.on(path, format!("`{variant}` takes {wanted}")))
            }
            Callee::Variant("Some") => Ok(self.option(arguments.pop(), span)),
            Callee::Variant(variant) => Ok(self.result(variant == "Ok", arguments.remove(0), span)),
            Callee::Associated(ty) => self.associated_call(ty, name, arguments, span),
            Callee::Standard => {
                let result = self.types.fresh(Literal::None);
                self.call_by_path(name, arguments, result)
            }
            Callee::Imported(item) => match &item.definition.item {
                Some(syn::Item::Fn(_)) => self.helper_call(item, &path.path, arguments),
                Some(_) => self.tuple_struct(&path.path, arguments, span),
                None => Err(self.errors.elsewhere()),
            },
        }
    }

    /// `T::from_parts(re, im)`, `Complex64::new(re, im)`, `u64::from(n)`, and methods written as `f32::max(a, b)`.
    fn associated_call(
        &mut self,
        ty: Ty,
        name: &syn::Ident,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Lowered {
        if self.is_map(&ty) {
            return self.map_function(ty, name, arguments);
        }
        if let Some(Kind::Struct(known)) = self.types.kind(&ty)
            && name != "default"
        {
            let function = format!("{}::{}", known.name, text::of(name));
            let message = format!(
                "a kernel cannot see the body of `{function}`: write a free `#[sparse_fn]`"
            );
            return Err(self.errors.on(name, message));
        }
        let is_complex = matches!(self.types.head(&ty), Ty::Prim(prim) if prim.is_imported());
        if arguments.len() == 2 && (name == "from_parts" || (name == "new" && is_complex)) {
            let real = self.real_part(&ty, span);
            self.require(&ty, Need::Scalar, "`from_parts`", span);
            let parts = arguments.into_iter().map(|part| self.coerce(part, &real));
            let parts = parts.collect::<Lowered<_>>()?;
            return Ok(Expr::new(ExprKind::Op(Op::FromParts, parts), ty, span));
        }
        let mut arguments = arguments;
        let is_method = super::library::FUNCTIONS
            .iter()
            .all(|function| name != function.name);
        if let Some(receiver) = arguments.first_mut().filter(|_| is_method) {
            *receiver = self.coerce(receiver.clone(), &ty)?;
        }
        self.call_by_path(name, arguments, ty)
    }
}
