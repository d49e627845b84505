//! Finds the one key at which a loop reads and writes some arrays.
//!
//! ```text
//! for i in 0..m { for k in p[i]..p[i + 1] { let v = col[k]; if depth[v] < 0 { depth[v] = level; } } }
//! ```
//!
//! Here each iteration of the inner loop is an *event*, and touches `depth` at the key `v` alone. So events with different
//! keys do not depend on each other through `depth`.
//!
//! A key may also stand for a few neighbouring elements, as `v` does for `xy[2 * v]` and `xy[2 * v + 1]`. That holds only if
//! those indices do not wrap.

use super::{Definitions, same_number, touches};
use crate::serial::{Access, ArrayId, Effects, Expr, ExprKind, For, Op, Stmt, Ty};

/// Any key times this fits in a `usize`.
const MOST_STRIDE: i128 = 1 << 31;

pub struct Keyed {
    /// The inner loop whose iterations are the events, if those of the loop itself are not.
    pub inner: Option<For>,
    /// The first statement of an event that touches one of the arrays.
    pub first: usize,
    /// As it can be evaluated just before that statement.
    pub key: Expr,
    /// All that an event may touch.
    pub elements: Vec<Element>,
}

/// `array[key * stride + offset]`, where the offset is below the stride.
#[derive(Clone)]
pub struct Element {
    pub array: ArrayId,
    pub stride: i128,
    pub offset: i128,
    /// As the loop computes it, and as it can be evaluated where the key can.
    pub index: Expr,
}

impl Keyed {
    /// For the `body` of a loop.
    pub fn of(body: &[Stmt], arrays: &[ArrayId]) -> Option<Self> {
        Self::in_event(body, arrays).or_else(|| {
            let inner = only_loop(body, arrays)?;
            let jumps = inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true));
            let bounds = [&inner.start, &inner.end].map(|bound| Stmt::Discard(bound.clone()));
            let keyed = Self::in_event(&inner.body, arrays)
                .filter(|_| inner.counts_up() && !jumps && !touches_any(&bounds, arrays))?;
            Some(Self {
                inner: Some(inner.clone()),
                ..keyed
            })
        })
    }

    fn in_event(event: &[Stmt], arrays: &[ArrayId]) -> Option<Self> {
        let first = event
            .iter()
            .position(|stmt| touches_any(std::slice::from_ref(stmt), arrays))?;
        let rest = &event[first..];
        let definitions = Definitions::of(rest);
        let all = arrays.iter().flat_map(|&array| touches(rest, array));
        let whole_keys = Vec::from_iter(all.map(|touch| {
            let index = definitions.resolve(&touch.access.index);
            (index.clone(), Element::at_key(touch.access.array, index))
        }));
        // Two names from before the first touch may stand for one value.
        let whole = Definitions::of(event);
        let split = |(_, own): &(Expr, Element)| {
            Element::at_multiple(own.array, whole.resolve(&own.index))
                .unwrap_or_else(|| (own.index.clone(), own.clone()))
        };
        let split_keys = Vec::from_iter(whole_keys.iter().map(split));

        let effects = &definitions.effects;
        [whole_keys, split_keys].into_iter().find_map(|found| {
            let key = found[0].0.clone();
            let is_steady =
                !effects.disturbs(&key) && !effects.declared.iter().any(|&var| key.reads(var));
            let mut elements = Vec::<Element>::new();
            for (own_key, element) in found {
                let mut others = elements.iter().filter(|other| other.array == element.array);
                let fits = same_number(&whole.resolve(&own_key), &whole.resolve(&key))
                    && others.clone().all(|other| other.stride == element.stride);
                fits.then_some(())?;
                if others.all(|other| other.offset != element.offset) {
                    elements.push(element);
                }
            }
            is_steady.then_some(Self {
                inner: None,
                first,
                key,
                elements,
            })
        })
    }

    /// A test of whether an access of the `event` is to this one of its elements.
    pub fn test_for(&self, element: &Element, event: &[Stmt]) -> impl Fn(&Access) -> bool {
        let [rest, whole] = [&event[self.first..], event].map(Definitions::of);
        move |access| {
            let has_offset = || {
                let index = whole.resolve(&rest.resolve(&access.index));
                Element::at_multiple(access.array, index)
                    .is_some_and(|(_, own)| own.offset == element.offset)
            };
            access.array == element.array && (element.stride == 1 || has_offset())
        }
    }

    /// Whether the key itself is every index.
    pub fn is_index(&self) -> bool {
        self.elements.iter().all(|element| element.stride == 1)
    }
}

impl Element {
    fn at_key(array: ArrayId, index: Expr) -> Self {
        Self {
            array,
            stride: 1,
            offset: 0,
            index,
        }
    }

    /// With its key, if the index is a literal multiple of that plus a smaller literal.
    fn at_multiple(array: ArrayId, index: Expr) -> Option<(Expr, Self)> {
        let sum = match &index.kind {
            ExprKind::Cast(sum) if sum.ty.range().is_some() => sum,
            _ => &index,
        };
        let (product, offset) = with_literal(sum, Op::Add).unwrap_or((sum, 0));
        let (key, stride) = with_literal(product, Op::Mul)?;
        let key = key.clone().cast(Ty::USIZE);
        let fits = (0..stride).contains(&offset) && (2..=MOST_STRIDE).contains(&stride);
        let element = Self {
            array,
            stride,
            offset,
            index,
        };
        fits.then_some((key, element))
    }

    /// Its index for a key that is below 2^32.
    pub fn index_for(&self, key: Expr) -> Expr {
        if self.stride == 1 {
            return key;
        }
        key.op_literal(Op::WrappingMul, self.stride)
            .op_literal(Op::WrappingAdd, self.offset)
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

fn touches_any(block: &[Stmt], arrays: &[ArrayId]) -> bool {
    let effects = Effects::of(block);
    arrays
        .iter()
        .any(|array| effects.loaded.contains(array) || effects.stored.contains(array))
}

/// The `for` that has all touches of the arrays, under any guards.
fn only_loop<'b>(block: &'b [Stmt], arrays: &[ArrayId]) -> Option<&'b For> {
    let mut touching = block
        .iter()
        .filter(|stmt| touches_any(std::slice::from_ref(stmt), arrays));
    match (touching.next()?, touching.next()) {
        (Stmt::For(inner), None) => Some(inner),
        (Stmt::If(condition, then, otherwise), None)
            if !touches_any(&[Stmt::Discard(condition.clone())], arrays) =>
        {
            match [then, otherwise].map(|branch| touches_any(branch, arrays)) {
                [true, false] => only_loop(then, arrays),
                [false, true] => only_loop(otherwise, arrays),
                _ => None,
            }
        }
        _ => None,
    }
}
