//! Holds what a kernel gives against what plain Rust gives.

use sparse_core::IndexBase;
use std::any::Any;
use std::fmt::Debug;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// A position, or an array of them.
pub trait Position<I> {
    type Stored;
    fn stored(self, base: IndexBase) -> Self::Stored;
}

impl<I: sparse_core::SparseIndex> Position<I> for usize {
    type Stored = I;
    fn stored(self, base: IndexBase) -> I {
        I::from_position(self, base).expect("the inputs are small")
    }
}

impl<I: sparse_core::SparseIndex, const N: usize> Position<I> for [usize; N] {
    type Stored = [I; N];
    fn stored(self, base: IndexBase) -> [I; N] {
        self.map(|position| position.stored(base))
    }
}

/// The positions as an array of `I` holds them.
pub fn stored<I, P: Position<I> + Copy>(positions: &[P], base: IndexBase) -> Vec<P::Stored> {
    positions.iter().map(|at| at.stored(base)).collect()
}

/// An array of floats may differ by the rounding of regrouped sums. Anything else must be equal.
pub fn same<T: Any + Debug + PartialEq>(name: &str, expected: &[T], got: &[T]) -> Outcome {
    assert_eq!(expected.len(), got.len());
    for (at, (expected, got)) in expected.iter().zip(got).enumerate() {
        if expected != got && !is_close(expected, got) {
            return Err(format!("{name} has {got:?} at {at}, and plain Rust {expected:?}").into());
        }
    }
    Ok(())
}

fn is_close(expected: &dyn Any, got: &dyn Any) -> bool {
    let within = |a: f64, b: f64, tolerance: f64| (a - b).abs() <= tolerance * a.abs().max(1.0);
    if let (Some(&a), Some(&b)) = (expected.downcast_ref::<f32>(), got.downcast_ref::<f32>()) {
        return within(a.into(), b.into(), 1e-4);
    }
    let both = expected
        .downcast_ref::<f64>()
        .zip(got.downcast_ref::<f64>());
    both.is_some_and(|(&a, &b)| within(a, b, 1e-9))
}

#[test]
fn only_rounding_may_differ() {
    assert!(same("y", &[1.0, 2.0], &[1.0, 2.0 + 1e-12]).is_ok());
    assert!(same("y", &[1.0, 2.0], &[1.0, 2.0001]).is_err());
    assert!(same("y", &[1.0f32], &[f32::NAN]).is_err());
    assert!(same("y", &[(1, true)], &[(1, false)]).is_err());
}
