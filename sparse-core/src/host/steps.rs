//! A range with its adapters, in any order and for any integer type, as `Steps` of `locals.hip` has it.

use std::marker::PhantomData;

use crate::number::Integer;

/// It counts the steps after the current one, so that the count fits even for a range over all of a type's values.
pub struct Steps<T> {
    more: bool,
    at: u64,
    left: u64,
    stride: u64,
    values: PhantomData<T>,
}

impl<T: Integer> Steps<T> {
    /// `start..end`, or `start..=end`.
    #[inline(always)]
    pub fn new(start: T, end: T, inclusive: bool) -> Self {
        let left = T::exact(end) - T::exact(start) - i128::from(!inclusive);
        Self {
            more: left >= 0,
            at: T::exact(start) as u64,
            left: left as u64,
            stride: 1,
            values: PhantomData,
        }
    }

    /// `rev()`.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self {
            at: self.at.wrapping_add(self.left.wrapping_mul(self.stride)),
            stride: self.stride.wrapping_neg(),
            ..self
        }
    }

    /// `step_by(n)`, where `n` has been checked.
    #[inline(always)]
    pub fn every(self, n: usize) -> Self {
        Self {
            left: self.left / n.max(1) as u64,
            stride: self.stride.wrapping_mul(n as u64),
            ..self
        }
    }
}

impl<T: Integer> Iterator for Steps<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let value = self.more.then(|| T::wrap(self.at.into()))?;
        self.more = self.left != 0;
        self.left = self.left.wrapping_sub(1);
        self.at = self.at.wrapping_add(self.stride);
        Some(value)
    }
}
