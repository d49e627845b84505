//! What a method works with during one cycle. [`refine`](super::refine) explains cycles and the weights `W`.

use super::{Join, Operator, Progress};
use crate::formulas::times;
use crate::{axpby, dotc};
use sparse_core::Error;
use sparse_core::prelude::*;

/// The steps of a method.
pub trait Recurrence<T: Scalar> {
    /// Solves `A d = r` from `d = 0`, until [`Cycle::count_step`] ends it. It may overwrite `r`.
    fn run(
        &mut self,
        cycle: &mut Cycle<'_, T>,
        r: &mut Buffer<T>,
        d: &mut Buffer<T>,
    ) -> Result<End, Error>;
}

/// Why a cycle ended.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// The method's own residual is small enough.
    Goal,
    /// The basis of GMRES is full.
    Restart,
    Breakdown,
    Diverged,
    /// The steps are spent, or the caller has seen enough.
    Stopped,
}

pub struct Cycle<'a, T: Scalar> {
    pub stream: &'a Stream,
    pub a: &'a mut dyn Operator<T>,
    pub m: &'a mut dyn Operator<T>,
    /// With no preconditioner, this power of two brings `A M⁻¹` near one in size.
    pub identity_factor: T::Real,
    pub weights: &'a Buffer<T::Real>,
    /// `‖W r‖` at the start.
    pub start: f64,
    /// The `‖W r‖` at which the cycle ends.
    pub goal: f64,
    /// What turns `‖W r‖` into an estimate of `‖r‖ / ‖b‖`.
    pub to_relative: f64,
    pub max_steps: usize,
    pub history: &'a mut Vec<f64>,
    pub progress: Progress<'a>,
}

/// `(W x)ᴴ (W y)` and `‖W x‖²`.
#[sparse_kernel]
pub fn weighted_dot<T: Scalar>(weights: &[T::Real], x: &[T], y: &[T]) -> (T, T::Real) {
    let mut sum = T::ZERO;
    let mut squares = T::Real::ZERO;
    for i in 0..x.len() {
        let weighted = times(weights[i], x[i]);
        sum += weighted.conj() * times(weights[i], y[i]);
        squares += weighted.norm_sqr();
    }
    (sum, squares)
}

/// Moves `d` along `p`, and its residual `r` along `q = A p`. Gives `‖W r‖²`.
#[sparse_kernel]
pub fn advance<T: Scalar>(
    alpha: T,
    p: &[T],
    q: &[T],
    weights: &[T::Real],
    d: &mut [T],
    r: &mut [T],
) -> T::Real {
    let mut squares = T::Real::ZERO;
    for i in 0..r.len() {
        d[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        squares += times(weights[i], r[i]).norm_sqr();
    }
    squares
}

pub fn is_finite<T: Scalar>(value: T) -> bool {
    !value.is_nan() && !value.is_inf()
}

impl<T: Scalar> Cycle<'_, T> {
    /// `y = A x`.
    pub fn multiply(&mut self, x: &Buffer<T>, y: &mut Buffer<T>) -> Result<(), Error> {
        self.a
            .apply(self.stream, &x.slice(..)?, &mut y.slice_mut(..)?)
    }

    /// `z = M⁻¹ r`.
    pub fn precondition(&mut self, r: &impl Array<T>, z: &mut Buffer<T>) -> Result<(), Error> {
        if self.m.diagonal_weights().is_some_and(Buffer::is_empty) && !r.is_empty() {
            let factor = T::from_parts(self.identity_factor, T::Real::ZERO);
            return axpby(self.stream, factor, r, T::ZERO, z);
        }
        self.m
            .apply(self.stream, &r.slice(..)?, &mut z.slice_mut(..)?)
    }

    /// Replaces each of this rank's shares by the sum over all ranks.
    pub fn sum_over_ranks(&self, shares: &mut [T]) {
        let parts = |share: &T| [share.re().into(), share.im().into()];
        let mut sums: Vec<[f64; 2]> = shares.iter().map(parts).collect();
        self.a.join(Join::Sum, sums.as_flattened_mut());
        for (share, [re, im]) in shares.iter_mut().zip(sums) {
            *share = T::from_parts(T::Real::from_f64(re), T::Real::from_f64(im));
        }
    }

    /// A norm, from this rank's share of its square.
    pub fn norm(&self, squares: T::Real) -> f64 {
        let mut squares = [squares.into()];
        self.a.join(Join::Sum, &mut squares);
        squares[0].sqrt()
    }

    /// `xᴴ y`.
    pub fn dot(&self, x: &Buffer<T>, y: &Buffer<T>) -> Result<T, Error> {
        let mut sum = [dotc(self.stream, x, y)?];
        self.sum_over_ranks(&mut sum);
        Ok(sum[0])
    }

    /// `(W x)ᴴ (W y)` and `‖W x‖²`.
    pub fn weighted_dot(&self, x: &Buffer<T>, y: &Buffer<T>) -> Result<[T; 2], Error> {
        let (sum, squares) = weighted_dot(self.stream, self.weights, x, y)?;
        let mut sums = [sum, T::from_parts(squares, T::Real::ZERO)];
        self.sum_over_ranks(&mut sums);
        Ok(sums)
    }

    /// `d += alpha p` and `r -= alpha q`. Gives `‖W r‖`.
    pub fn advance(
        &self,
        alpha: T,
        p: &Buffer<T>,
        q: &Buffer<T>,
        d: &mut Buffer<T>,
        r: &mut Buffer<T>,
    ) -> Result<f64, Error> {
        Ok(self.norm(advance(self.stream, alpha, p, q, self.weights, d, r)?))
    }

    /// Notes a step that left `‖W r‖` at `norm`, and says whether the cycle ends with it.
    pub fn count_step(&mut self, norm: f64) -> Option<End> {
        self.history.push(norm * self.to_relative);
        if (self.progress)(self.history).is_break() || self.history.len() > self.max_steps {
            Some(End::Stopped)
        } else if !norm.is_finite() {
            Some(End::Breakdown)
        } else if norm <= self.goal {
            Some(End::Goal)
        } else if norm * T::Real::EPSILON.into() > self.start {
            // The rounding errors of such a step are larger than the residual was at the start.
            Some(End::Diverged)
        } else {
            None
        }
    }
}
