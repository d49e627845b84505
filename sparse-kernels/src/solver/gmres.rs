//! Saad and Schultz's GMRES, preconditioned from the right.
//!
//! Step `k` extends an orthonormal basis `V` by what is new in `A M⁻¹ vₖ`, so that
//! `A M⁻¹ Vₖ = Vₖ₊₁ H` with a small Hessenberg matrix `H`. The correction with the least residual is
//! `d = M⁻¹ Vₖ y`, where `y` minimises `‖ ‖r‖ e₀ - H y ‖`.
//!
//! The basis is made by classical Gram-Schmidt, repeated where it cancels too much. Unlike the
//! modified form, that needs one sum over the ranks for all of a step's inner products.

use super::cycle::{Cycle, End, Recurrence};
use super::least_squares::LeastSquares;
use crate::axpby;
use crate::formulas::{from_real, times};
use sparse_core::Error;
use sparse_core::prelude::*;

/// A vector that one pass of Gram-Schmidt has cut to less than this share gets a second pass.
const CANCELLED: f64 = std::f64::consts::FRAC_1_SQRT_2;

pub struct Gmres<T> {
    /// The vectors, one after the other.
    basis: Buffer<T>,
    /// A factor for each vector of the basis.
    factors: Buffer<T>,
    z: Buffer<T>,
}

/// `factors[j] = (W vⱼ)ᴴ (W w)` for the first vectors `vⱼ` of `basis`.
#[sparse_kernel]
pub fn gmres_project<T: Scalar>(weights: &[T::Real], basis: &[T], w: &[T], factors: &mut [T]) {
    let n = w.len();
    for j in 0..factors.len() {
        let mut sum = T::ZERO;
        for i in 0..n {
            sum += times(weights[i], basis[j * n + i]).conj() * times(weights[i], w[i]);
        }
        factors[j] = sum;
    }
}

/// Takes `factors[j] vⱼ` from `w` for each `j`, and gives `‖W w‖²`.
#[sparse_kernel]
pub fn gmres_subtract<T: Scalar>(
    weights: &[T::Real],
    basis: &[T],
    factors: &[T],
    w: &mut [T],
) -> T::Real {
    let n = w.len();
    let mut squares = T::Real::ZERO;
    for i in 0..n {
        let mut rest = w[i];
        // Neighbouring threads then read neighbouring elements.
        #[serial]
        for j in 0..factors.len() {
            rest -= factors[j] * basis[j * n + i];
        }
        w[i] = rest;
        squares += times(weights[i], rest).norm_sqr();
    }
    squares
}

impl<T: Scalar> Gmres<T> {
    pub fn new(stream: &Stream, n: usize, restart: usize) -> Result<Self, Error> {
        Ok(Gmres {
            basis: stream.zeros(n.saturating_mul(restart))?,
            factors: stream.zeros(restart)?,
            z: stream.zeros(n)?,
        })
    }

    /// `w -= V factors`. Gives `‖W w‖`.
    fn subtract(
        &mut self,
        cycle: &Cycle<'_, T>,
        factors: &[T],
        w: &mut Buffer<T>,
    ) -> Result<f64, Error> {
        let on_device = &mut self.factors.slice_mut(..factors.len())?;
        cycle.stream.write(on_device, factors)?;
        let squares = gmres_subtract(cycle.stream, cycle.weights, &self.basis, on_device, w)?;
        Ok(cycle.norm(squares))
    }

    /// Makes `w` orthogonal to the first `count` vectors. Gives its parts along them, and the norm of the rest.
    fn orthogonalise(
        &mut self,
        cycle: &Cycle<'_, T>,
        count: usize,
        w: &mut Buffer<T>,
    ) -> Result<(Vec<T>, f64), Error> {
        let mut column = vec![T::ZERO; count];
        let mut rest = 0.0;
        for _ in 0..2 {
            let on_device = &mut self.factors.slice_mut(..count)?;
            gmres_project(cycle.stream, cycle.weights, &self.basis, w, on_device)?;
            let mut parts = cycle.stream.download(on_device)?;
            cycle.sum_over_ranks(&mut parts);
            rest = self.subtract(cycle, &parts, w)?;

            let mut whole = rest;
            for (entry, part) in column.iter_mut().zip(parts) {
                *entry += part;
                whole = whole.hypot(part.abs().into());
            }
            if rest >= CANCELLED * whole {
                break;
            }
        }
        Ok((column, rest))
    }
}

impl<T: Scalar> Recurrence<T> for Gmres<T> {
    fn run(
        &mut self,
        cycle: &mut Cycle<'_, T>,
        w: &mut Buffer<T>,
        d: &mut Buffer<T>,
    ) -> Result<End, Error> {
        let n = w.len();
        let mut problem = LeastSquares::new(cycle.start);
        let mut norm = cycle.start;
        let mut end = End::Restart;
        for k in 0..self.factors.len() {
            let v = &mut self.basis.slice_mut(k * n..(k + 1) * n)?;
            axpby(cycle.stream, from_real(1.0 / norm), w, T::ZERO, v)?;
            cycle.precondition(v, &mut self.z)?;
            cycle.multiply(&self.z, w)?;
            let (column, rest) = self.orthogonalise(cycle, k + 1, w)?;
            let ended = match problem.add_column(column, rest) {
                Some(residual) => cycle.count_step(residual),
                None => Some(End::Breakdown),
            };
            if let Some(cause) = ended {
                end = cause;
                break;
            }
            norm = rest;
        }

        let minus_y: Vec<T> = problem.solve().into_iter().map(|y| -y).collect();
        cycle.stream.clear(w)?;
        self.subtract(cycle, &minus_y, w)?;
        cycle.precondition(w, d)?;
        Ok(end)
    }
}
