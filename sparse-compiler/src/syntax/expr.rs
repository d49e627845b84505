//! Expressions by their kind; literals, operators and casts.

use super::infer::Literal;
use super::judge::{Postponed, Relation};
use super::jump::Construct;
use super::{Lowered, Lowering};
use crate::limits;
use crate::serial::{Class, Expr, ExprKind, Need, Op, Prim, Ty};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{BinOp, Expr as E, Lit, UnOp};

/// `b"ab"` as `[b'a', b'b']`, which is both an array and a pattern.
pub fn bytes_of(literal: &Lit) -> Option<TokenStream> {
    let Lit::ByteStr(string) = literal else {
        return None;
    };
    let span = string.span();
    let bytes = string.value().into_iter();
    let bytes = bytes.map(|byte| syn::LitByte::new(byte, span));
    Some(quote_spanned!(span=> [#(#bytes),*]))
}

/// The expression without brackets, or the invisible ones that `macro_rules!` leaves.
pub fn bare(expr: &E) -> &E {
    match expr {
        E::Paren(inner) => bare(&inner.expr),
        E::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// The span of the first token.
pub fn start_of(expr: &E) -> Span {
    match expr {
        E::Assign(syn::ExprAssign { left: first, .. })
        | E::Binary(syn::ExprBinary { left: first, .. })
        | E::Call(syn::ExprCall { func: first, .. })
        | E::Cast(syn::ExprCast { expr: first, .. })
        | E::Field(syn::ExprField { base: first, .. })
        | E::Index(syn::ExprIndex { expr: first, .. })
        | E::MethodCall(syn::ExprMethodCall {
            receiver: first, ..
        })
        | E::Try(syn::ExprTry { expr: first, .. }) => start_of(first),
        E::Block(block) => block.block.brace_token.span.join(),
        E::ForLoop(inner) => inner.for_token.span,
        E::If(branch) => branch.if_token.span,
        E::Loop(inner) => inner.loop_token.span,
        E::Match(choice) => choice.match_token.span,
        E::Paren(inner) => inner.paren_token.span.join(),
        E::While(inner) => inner.while_token.span,
        _ => expr.span(),
    }
}

/// Those that stand before it. A `for` loop looks at its own.
pub fn attributes(expr: &E) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                $(E::$kind(inner) => &inner.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Array Assign Binary Block Break Call Cast Closure Continue Field Group If Index Let Lit Loop Macro Match MethodCall
        Paren Path Range Reference Repeat Return Struct Try Tuple Unary While)
}

/// The operator, and whether it also assigns.
fn operator(op: &BinOp) -> Option<(Op, bool)> {
    use Op::*;
    let sign = quote::quote!(#op).to_string();
    let find = |sign: &str| {
        [
            Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, And,
            Or,
        ]
        .into_iter()
        .find(|op| op.sign() == Some(sign))
    };
    find(&sign)
        .map(|op| (op, false))
        .or_else(|| Some((find(sign.strip_suffix('=')?)?, true)))
}

impl Lowering<'_> {
    /// An expression that must give something.
    pub(super) fn value(&mut self, expr: &E) -> Lowered {
        let value = self.expr(expr)?;
        if value.ty.is_void() {
            // A block with a mistake in it has no value either, and that is reported already.
            self.errors.check()?;
            return Err(self
                .errors
                .on(expr, "this has no value: make it a statement of its own"));
        }
        Ok(value)
    }

    pub(super) fn typed(&mut self, expr: &E, ty: &Ty) -> Lowered {
        let value = self.value(expr)?;
        self.coerce(value, ty)
    }

    pub(super) fn condition(&mut self, expr: &E) -> Lowered {
        self.typed(expr, &Ty::BOOL)
    }

    pub(super) fn expr(&mut self, expr: &E) -> Lowered {
        self.no_attributes(attributes(expr))?;
        self.deeper(|this| this.expr_by_kind(expr))
    }

    /// Runs `lower`, which makes one more expression, unless that passes a limit.
    pub(super) fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.size += 1;
        if self.size > limits::INLINED_SIZE || self.depth == limits::INLINED_NESTING {
            return Err(self.too_large());
        }
        self.depth += 1;
        let value = lower(self);
        self.depth -= 1;
        value
    }

    fn too_large(&mut self) -> crate::errors::Failed {
        if let Err(failed) = self.errors.check() {
            return failed;
        }
        let message = if self.size > limits::INLINED_SIZE {
            "with its helpers inlined, this function is too large: call them in a loop, not many times over"
        } else {
            "with its helpers inlined, this function is nested too deeply"
        };
        self.errors.on(&self.function.syntax.ident, message)
    }

    fn expr_by_kind(&mut self, expr: &E) -> Lowered {
        let span = start_of(expr);
        let instead = match bare(expr) {
            E::Lit(literal) => match bytes_of(&literal.lit) {
                Some(bytes) => return self.expr(&syn::parse_quote_spanned!(span=> &#bytes)),
                None => return self.literal(&literal.lit),
            },
            E::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                return self.unary(unary, span);
            }
            E::Path(_) | E::Index(_) | E::Field(_) | E::Unary(_) => {
                return self.place_by_kind(expr).map(|place| self.read(&place));
            }
            E::Binary(binary) => match operator(&binary.op) {
                Some((op @ (Op::And | Op::Or), _)) => return self.logical(op, binary),
                Some((op, true)) => {
                    return self.assign(&binary.left, Some(op), &binary.right, span);
                }
                Some((op, false)) => {
                    return self
                        .operands([&*binary.left, &*binary.right])
                        .and_then(|both| self.apply(op, both, span));
                }
                None => "this operator is not in the kernel language",
            },
            E::Assign(assign) => return self.assign(&assign.left, None, &assign.right, span),
            E::Cast(cast) => return self.cast(cast),
            E::Tuple(tuple) => return self.tuple(tuple, span),
            E::Array(list) => return self.list(list, span),
            E::Repeat(repeat) => {
                let (element, len) = (self.value(&repeat.expr)?, self.array_len(&repeat.len)?);
                let ty = Ty::Array(Box::new(element.ty.clone()), len);
                return self.compound(ExprKind::Repeat(Box::new(element)), ty, span);
            }
            E::MethodCall(call) => return self.method(call),
            E::Call(call) => return self.call(call, span),
            E::Macro(call) => return self.macro_call(&call.mac),
            E::Block(block) if block.label.is_none() => return self.block(&block.block),
            E::If(branch) => return self.branch(branch, span),
            E::Match(choice) => return self.choice(choice, span),
            E::Block(block) => {
                let ty = self.types.fresh(Literal::None);
                let label = block.label.as_ref();
                return self.leavable(Construct::Block, label, &ty, |this| {
                    this.block(&block.block)
                });
            }
            E::ForLoop(inner) => return self.for_loop(inner),
            E::While(inner) => return self.while_loop(inner, span),
            E::Loop(inner) => return self.endless_loop(inner, span),
            E::Break(exit) => return self.break_from(exit, span),
            E::Continue(exit) => return self.continue_with(exit, span),
            E::Return(exit) => return self.return_from(exit, span),
            E::Try(attempt) => return self.question_mark(attempt),
            E::Closure(closure) => return self.closure(closure, span),
            E::Reference(reference) => return self.reference(reference),
            E::Range(range) => return self.range(range, span),
            E::Struct(fields) => return self.struct_literal(fields, span),
            E::RawAddr(_) => "pointers are not in the kernel language: write `&` or `&mut`",
            E::Unsafe(_) => "`unsafe` is not in the kernel language: remove it",
            E::Let(_) => "`let` belongs in the condition of an `if` or a `while`",
            _ => {
                "this is not in the kernel language: use numbers, indexing, `if`, `match`, `for` and `while`"
            }
        };
        Err(self.errors.on(expr, instead))
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Lowered {
        let suffix =
            Prim::named(literal.suffix()).filter(|prim| !prim.is_imported() && *prim != Prim::Bool);
        let (kind, class) = match literal {
            Lit::Bool(value) => return Ok(Expr::bool(value.value, value.span)),
            Lit::Byte(byte) => {
                return Ok(Expr::new(
                    ExprKind::Int(byte.value().into()),
                    Ty::Prim(Prim::U8),
                    byte.span(),
                ));
            }
            _ if suffix.is_none() && !literal.suffix().is_empty() => {
                return Err(self
                    .errors
                    .on(literal, "this suffix is not a type of the kernel language"));
            }
            Lit::Int(int) if matches!(suffix, Some(Prim::F32 | Prim::F64)) => (
                ExprKind::Float(int.base10_digits().to_owned()),
                Literal::Float,
            ),
            Lit::Int(int) => (
                ExprKind::Int(int.base10_parse().unwrap_or(i128::MAX)),
                Literal::Integer,
            ),
            Lit::Float(float) => (
                ExprKind::Float(float.base10_digits().to_owned()),
                Literal::Float,
            ),
            _ => {
                return Err(self.errors.on(
                    literal,
                    "a literal in a kernel is a number, `true`, `false` or bytes, as in `b'a'` and `b\"abc\"`",
                ));
            }
        };
        let value = Expr::new(kind, self.types.fresh(class), literal.span());
        suffix
            .map_or(Ok(()), |prim| self.expect(&value, &Ty::Prim(prim)))
            .map(|()| value)
    }

    fn unary(&mut self, unary: &syn::ExprUnary, span: Span) -> Lowered {
        let operand = self.value(&unary.expr)?;
        match (unary.op, &operand.kind) {
            // One literal, so that the most negative value is in range.
            (UnOp::Neg(_), ExprKind::Int(value)) if matches!(bare(&unary.expr), E::Lit(_)) => {
                self.require(&operand.ty, Need::Signed, "`-`", span);
                Ok(Expr::new(ExprKind::Int(-value), operand.ty, span))
            }
            (UnOp::Neg(_), _) => self.apply(Op::Neg, vec![operand], span),
            _ => self.apply(Op::Not, vec![operand], span),
        }
    }

    pub(super) fn require(&mut self, ty: &Ty, need: Need, what: &str, span: Span) {
        self.postponed.push(Postponed::Need {
            ty: ty.clone(),
            need,
            what: what.to_owned(),
            span,
        });
    }

    pub(super) fn apply(&mut self, op: Op, operands: Vec<Expr>, span: Span) -> Lowered {
        let is_compound = |operand: &Expr| self.types.class(&operand.ty) == Class::Compound;
        if op.compares() && operands.iter().any(is_compound) {
            return self.compare(op, operands, span);
        }
        let operands = Vec::from_iter(operands.into_iter().map(|operand| self.data(operand)));
        let what = format!(
            "`{}`",
            op.sign().map_or_else(|| op.function(), str::to_owned)
        );
        self.require(&operands[0].ty, op.need(), &what, span);
        self.operation(op, operands, span)
    }

    /// Types an operation, whatever its first operand must be.
    pub(super) fn operation(&mut self, op: Op, operands: Vec<Expr>, span: Span) -> Lowered {
        let first = operands[0].ty.clone();
        for other in &operands[1..] {
            match op {
                Op::Shl | Op::Shr => {
                    self.require(&other.ty, Need::Integer, "a shift count", other.span)
                }
                Op::Powi => self.expect(other, &Ty::Prim(Prim::I32))?,
                _ => self.expect(other, &first)?,
            }
        }
        let ty = match op {
            Op::Test(_) => Ty::BOOL,
            Op::Bits(_) => Ty::Prim(Prim::U32),
            Op::Abs | Op::Part(_) => self.real_part(&first, span),
            _ if op.compares() => Ty::BOOL,
            _ => first,
        };
        Ok(Expr::new(ExprKind::Op(op, operands), ty, span))
    }

    pub(super) fn real_part(&mut self, whole: &Ty, span: Span) -> Ty {
        match self.types.head(whole) {
            Ty::Hole(_) if self.types.literal(whole) != Literal::Integer => {
                self.related(whole, Relation::RealPart, span)
            }
            known => known.real(&self.function.generics),
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Lowered {
        let value = self.value(&cast.expr)?;
        let value = self.data(value);
        let target = self.written_type(&cast.ty)?;
        let target = self.types.head(&target);
        // As in Rust, a literal takes the type that it is cast to, if it can.
        let mut literal = &value;
        while let ExprKind::Op(Op::Neg | Op::Not, operand) = &literal.kind {
            literal = &operand[0];
        }
        let takes_it = match literal.kind {
            ExprKind::Int(_) => target.range().is_some(),
            ExprKind::Float(_) => self.types.class(&target) == Class::Real,
            _ => false,
        };
        if takes_it && self.types.literal(&value.ty) != Literal::None {
            return self.expect(&value, &target).map(|()| value);
        }
        self.require(&value.ty, Need::Value, "`as`", value.span);
        if !(target == Ty::BOOL && self.types.head(&value.ty) == Ty::BOOL) {
            self.require(&target, Need::Number, "the target of `as`", cast.ty.span());
        }
        Ok(value.cast(target))
    }
}
