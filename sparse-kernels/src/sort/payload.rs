//! What travels with each entry.

use sparse_core::__private::Region;
use sparse_core::{Array, ArrayMut, Element, SparseIndex};

/// What travels with each entry through a sort, and where it goes.
pub struct Payload<'a> {
    /// `None` if `to` gets each entry's position, or if nothing travels.
    pub(super) from: Option<Region<'a>>,
    pub(super) to: Option<Region<'a>>,
    pub(super) value_bytes: usize,
    /// Bits to flip in a value's last four bytes.
    pub(super) sign_flip: u32,
}

impl<'a> Payload<'a> {
    /// Nothing: the pattern alone is sorted.
    pub fn none() -> Self {
        Payload {
            from: None,
            to: None,
            value_bytes: 0,
            sign_flip: 0,
        }
    }

    /// One value for each entry, moved bit for bit.
    pub fn values<T: Element>(from: &'a impl Array<T>, to: &'a mut impl ArrayMut<T>) -> Self {
        Payload {
            from: Some(from.region()),
            to: Some(Array::region(&*to)),
            value_bytes: size_of::<T>(),
            sign_flip: 0,
        }
    }

    /// One value for each entry, conjugated on its way.
    pub fn conjugates<T: Element>(from: &'a impl Array<T>, to: &'a mut impl ArrayMut<T>) -> Self {
        // A complex value ends with its imaginary part, and that with its sign.
        let sign_flip = if T::TYPE.complex { 1 << 31 } else { 0 };
        Payload {
            sign_flip,
            ..Self::values(from, to)
        }
    }

    /// Each entry's position in the input, under the call's base: gathering other values by these
    /// sorts them the same way.
    pub fn positions<I: SparseIndex>(to: &'a mut impl ArrayMut<I>) -> Self {
        Payload {
            to: Some(Array::region(&*to)),
            value_bytes: size_of::<I>(),
            ..Self::none()
        }
    }
}
