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

use super::{Definitions, Multiple, same_number, touches};
use crate::serial::{Access, ArrayId, Effects, Expr, For, Stmt};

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

#[derive(Clone)]
pub struct Element {
    pub array: ArrayId,
    /// As the loop computes it, and as it can be evaluated where the key can.
    pub index: Expr,
    pub place: Multiple,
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
        let indices = Vec::from_iter(
            all.map(|touch| (touch.access.array, definitions.resolve(&touch.access.index))),
        );
        // Two names from before the first touch may stand for one value.
        let whole = Definitions::of(event);
        let is_steady = |key: &Expr| {
            let effects = &definitions.effects;
            !effects.disturbs(key) && !effects.declared.iter().any(|&var| key.reads(var))
        };
        let with_places = |place_of: &dyn Fn(&Expr) -> Multiple| {
            let key = place_of(&indices[0].1).key;
            let mut elements = Vec::<Element>::new();
            for (array, index) in indices.iter().cloned() {
                let place = place_of(&index);
                let mut others = elements.iter().filter(|other| other.array == array);
                let fits = same_number(&whole.resolve(&place.key), &whole.resolve(&key))
                    && others
                        .clone()
                        .all(|other| other.place.stride == place.stride);
                fits.then_some(())?;
                if others.all(|other| other.place.offset != place.offset) {
                    elements.push(Element {
                        array,
                        index,
                        place,
                    });
                }
            }
            is_steady(&key).then_some(Self {
                inner: None,
                first,
                key,
                elements,
            })
        };
        with_places(&Multiple::whole)
            .or_else(|| with_places(&|index| Multiple::innermost(&whole.resolve(index))))
    }

    /// A test of whether an access of the `event` is to this one of its elements.
    pub fn test_for(&self, element: &Element, event: &[Stmt]) -> impl Fn(&Access) -> bool {
        let [rest, whole] = [&event[self.first..], event].map(Definitions::of);
        let Multiple { stride, offset, .. } = element.place;
        move |access| {
            let is_there = || {
                let place = Multiple::innermost(&whole.resolve(&rest.resolve(&access.index)));
                (place.stride, place.offset) == (stride, offset)
            };
            access.array == element.array && (stride == 1 || is_there())
        }
    }

    /// Whether the key itself is every index.
    pub fn is_index(&self) -> bool {
        self.elements.iter().all(|own| own.place.stride == 1)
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
