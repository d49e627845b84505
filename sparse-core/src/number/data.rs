//! What device memory can hold: numbers, and arrays and structs of them.

use super::{Type, Value};

/// A type that a [`Buffer`](crate::Buffer) or a [`DeviceScalar`](crate::DeviceScalar) holds: any [`Value`], `[T; N]`, or a
/// `Copy` struct of those that is marked [`#[sparse_type]`](crate::sparse_type).
///
/// # Safety
/// Only `#[sparse_type]` implements it. The type is made of numbers and padding alone, and any bytes are a valid value once
/// they are normalised.
#[diagnostic::on_unimplemented(
    message = "device memory cannot hold `{Self}`",
    note = "it holds numbers, `bool`, `[T; N]`, and `Copy` structs of those that are marked `#[sparse_type]`"
)]
pub unsafe trait Data: Copy + Send + Sync + 'static {
    /// Calls `visit` with the type and the width of each field, in order. An array counts as one element.
    #[doc(hidden)]
    fn visit_types(visit: &mut impl FnMut(Type, usize));

    /// Makes each `bool` in the value 0 or 1. A device's memory may hold any byte there.
    ///
    /// # Safety
    /// `value` is aligned and writable, and its fields are initialised.
    #[doc(hidden)]
    unsafe fn normalise(value: *mut Self);
}

// SAFETY: any bytes are a number, and `normalise` mends a `bool`.
unsafe impl<T: Value> Data for T {
    fn visit_types(visit: &mut impl FnMut(Type, usize)) {
        visit(T::TYPE, size_of::<T>());
    }

    unsafe fn normalise(value: *mut Self) {
        if T::TYPE == bool::TYPE {
            let byte = value.cast::<u8>();
            // SAFETY: the caller's promise, for a type of one byte.
            unsafe { *byte = u8::from(*byte != 0) };
        }
    }
}

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    fn visit_types(visit: &mut impl FnMut(Type, usize)) {
        T::visit_types(visit);
    }

    unsafe fn normalise(value: *mut Self) {
        // SAFETY: the caller's promise covers each element.
        unsafe { normalise_all(value.cast::<T>(), N) }
    }
}

/// Normalises `len` values, and takes no time if they hold no `bool`.
///
/// # Safety
/// As for [`Data::normalise`], for each of them.
pub(crate) unsafe fn normalise_all<T: Data>(first: *mut T, len: usize) {
    let mut has_bool = false;
    T::visit_types(&mut |ty, _| has_bool |= ty == bool::TYPE);
    if has_bool {
        for n in 0..len {
            // SAFETY: the caller's promise.
            unsafe { T::normalise(first.add(n)) };
        }
    }
}
