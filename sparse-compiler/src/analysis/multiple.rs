//! Takes apart an index such as `3 * v + 1`, which names one element of a small group.

use crate::serial::{Expr, ExprKind, Op, Ty};

/// Any key below 2^32 times this fits in a `usize`.
const MOST_STRIDE: i128 = 1 << 31;

/// `key * stride + offset`, where the offset is below the stride. That is so only if the index's arithmetic does not wrap.
#[derive(Clone)]
pub struct Multiple {
    /// A `usize`.
    pub key: Expr,
    pub stride: i128,
    pub offset: i128,
}

impl Multiple {
    /// Any index is once itself.
    pub fn whole(index: &Expr) -> Self {
        Self {
            key: index.clone(),
            stride: 1,
            offset: 0,
        }
    }

    /// By its last product and sum, if those are with literals.
    pub fn of(index: &Expr) -> Option<Self> {
        let sum = without_cast(index);
        let (product, offset) = with_literal(sum, Op::Add).unwrap_or((sum, 0));
        let product = if sum.ty == Ty::USIZE {
            without_cast(product)
        } else {
            product
        };
        let (key, stride) = with_literal(product, Op::Mul)?;
        let fits = (0..stride).contains(&offset) && stride <= MOST_STRIDE;
        fits.then(|| Self {
            key: key.clone().cast(Ty::USIZE),
            stride,
            offset,
        })
    }

    /// With the key taken apart as far as it goes: `(2 * v + 1) * 3` is `6 * v + 3`.
    pub fn innermost(index: &Expr) -> Self {
        let mut found = Self::whole(index);
        while let Some(inner) = Self::of(&found.key)
            && found.stride * inner.stride <= MOST_STRIDE
        {
            found = Self {
                key: inner.key,
                stride: found.stride * inner.stride,
                offset: found.offset + found.stride * inner.offset,
            };
        }
        found
    }

    /// The same element of another key's group.
    pub fn index_for(&self, key: Expr) -> Expr {
        if self.stride == 1 {
            return key;
        }
        let first = key.op_literal(Op::WrappingMul, self.stride);
        first.op_literal(Op::WrappingAdd, self.offset)
    }
}

/// A cast of an integer to `usize` keeps different values apart.
fn without_cast(index: &Expr) -> &Expr {
    match &index.kind {
        ExprKind::Cast(value) if value.ty.range().is_some() => value,
        _ => index,
    }
}

/// The other operand and the literal of a plain `op`, in either order.
fn with_literal(expr: &Expr, op: Op) -> Option<(&Expr, i128)> {
    let (ExprKind::Op(own, both) | ExprKind::Checked(own, both, _)) = &expr.kind else {
        return None;
    };
    (*own == op).then_some(())?;
    match (&both[0].kind, &both[1].kind) {
        (_, &ExprKind::Int(literal)) => Some((&both[0], literal)),
        (&ExprKind::Int(literal), _) => Some((&both[1], literal)),
        _ => None,
    }
}
