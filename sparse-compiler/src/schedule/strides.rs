//! Which loop of a nest moves along memory, so that neighbouring lanes should take its neighbouring iterations.

use crate::analysis::UsualStrides;
use crate::parallel::{Loop, serialize};
use crate::serial::accesses;

/// Lanes this many elements apart still share their cache lines.
const NEAR: i128 = 16;

/// Whether neighbouring iterations of `moving` touch neighbouring elements in `inner`, which is that loop or one inside it.
pub fn runs_along(moving: &Loop, inner: &Loop) -> bool {
    let strides = UsualStrides::of(&serialize(&moving.body), moving.var);
    let is_near = |stride: i128| stride != 0 && stride.abs() <= NEAR;
    let all = accesses(&serialize(&inner.body));
    all.iter()
        .any(|access| strides.get(&access.index).is_some_and(is_near))
}

/// Whether most neighbouring iterations of `outer` run `inner` over the same range, and there touch neighbouring elements.
pub fn has_panels(outer: &Loop, inner: &Loop) -> bool {
    let strides = UsualStrides::of(&serialize(&outer.body), outer.var);
    let has_same_range = [&inner.start, &inner.end]
        .iter()
        .all(|bound| strides.get(bound) == Some(0));
    has_same_range && runs_along(outer, inner)
}
