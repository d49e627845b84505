//! The arguments of a kernel that takes more than numbers and arrays of numbers.
//!
//! Generated code sees only those. A value is passed number by number, and memory as one array for each type of number in
//! it: `&[Edge]`, with `struct Edge { weight: f64, from: u32, to: u32 }`, is the same bytes as `&[f64]` and as `&[u32]`.

use smallvec::SmallVec;

use super::{Argument, Local, Parts};
use crate::runtime::Region;
use crate::{Array, ArrayMut, Data, DeviceScalar, SparseIndex};

/// Collects the flattened arguments in order. Each method takes what the function of that name in [`Argument`] takes, or more.
#[derive(Default)]
pub struct Flattened<'a>(SmallVec<[Argument<'a>; 16]>);

#[allow(missing_docs)]
impl<'a> Flattened<'a> {
    pub fn value(&mut self, value: impl Parts) -> &mut Self {
        value
            .split()
            .visit_numbers(&mut |number| self.0.push(number));
        self
    }

    pub fn array<T: Data>(&mut self, array: &'a impl Array<T>) -> &mut Self {
        self.memory::<T>(array.region(), false)
    }

    pub fn positions<I: SparseIndex>(&mut self, array: &'a impl Array<I>) -> &mut Self {
        self.0.push(Argument::positions(array));
        self
    }

    pub fn array_mut<T: Data>(&mut self, array: &'a mut impl ArrayMut<T>) -> &mut Self {
        self.memory::<T>((*array).region(), true)
    }

    pub fn scalar<T: Data>(&mut self, scalar: &'a DeviceScalar<T>) -> &mut Self {
        self.memory::<T>(scalar.region(), false)
    }

    pub fn scalar_mut<T: Data>(&mut self, scalar: &'a mut DeviceScalar<T>) -> &mut Self {
        self.memory::<T>((*scalar).region(), true)
    }

    pub fn all(&self) -> &[Argument<'a>] {
        &self.0
    }

    fn memory<T: Data>(&mut self, region: Region<'a>, writes: bool) -> &mut Self {
        let first = self.0.len();
        T::visit_types(&mut |ty, width| {
            if self.0[first..].iter().all(|known| known.slot().ty != ty) {
                self.0.push(Argument::numbers(region, ty, width, writes));
            }
        });
        self
    }
}
