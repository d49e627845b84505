//! Chebyshev smoothing, written as sweeps of Jacobi's method with a different weight for each:
//!
//! ```text
//! x = x + ω D⁻¹ (b - A x)
//! ```
//!
//! A sweep multiplies the error's part along an eigenvalue `λ` of `D⁻¹ A` by `1 - ω λ`. With the inverse
//! roots of a Chebyshev polynomial as weights, the product of these factors is as small as it can be
//! over the upper part of the spectrum. Unlike Gauss-Seidel, it is made of products alone.
//!
//! Off the real axis such a polynomial is large, so a matrix that is not Hermitian gets equal weights.

#![allow(clippy::too_many_arguments)]

use super::aggregate::random;
use crate::CsrMatrix;
use crate::formulas::{from_real, times};
use crate::precondition::diagonal::{Jacobi, diagonal_product};
use sparse_core::prelude::*;
use sparse_core::{Error, Slice, SliceMut};
use std::f64::consts::PI;
use std::mem::swap;

/// The steps of the power method.
const POWER_STEPS: usize = 12;
/// The power method comes from below, and a smoother amplifies what lies far above its range.
const MARGIN: f64 = 1.1;
/// Such an equal weight, times the spectral radius.
const PLAIN_WEIGHT: f64 = 1.3;

/// The matrix of a level, with an approximate solution `x` and the means to improve it.
#[derive(Debug)]
pub struct Smoother<T: Scalar, I: SparseIndex> {
    pub a: CsrMatrix<T, I>,
    pub is_hermitian: bool,
    /// `D⁻¹`.
    pub inverse: Buffer<T>,
    /// An estimate of the spectral radius of `D⁻¹ A`.
    pub radius: f64,
    /// `ω` for each sweep.
    weights: Vec<T>,
    pub x: Buffer<T>,
    spare: Buffer<T>,
}

#[sparse_fn]
fn row_times<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    row: usize,
) -> T {
    let mut sum = T::ZERO;
    for k in row_ptr[row]..row_ptr[row + 1] {
        sum += val[k] * x[col_ind[k]];
    }
    sum
}

#[sparse_kernel]
pub fn jacobi_sweep<T: Scalar, I: SparseIndex>(
    omega: T,
    inverse: &[T],
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    b: &[T],
    x: &[T],
    next: &mut [T],
) {
    for i in 0..next.len() {
        let r = b[i] - row_times(val, row_ptr, col_ind, x, i);
        next[i] = x[i] + omega * (inverse[i] * r);
    }
}

#[sparse_kernel]
pub fn level_residual<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    b: &[T],
    x: &[T],
    r: &mut [T],
) {
    for i in 0..r.len() {
        r[i] = b[i] - row_times(val, row_ptr, col_ind, x, i);
    }
}

/// The spectral radius of `D⁻¹ A` by the power method, and Gershgorin's bound on it.
///
/// Vectors are measured by their largest element. That sees an eigenvector that lives on a few
/// unknowns long before a sum of squares would.
#[sparse_kernel]
pub fn spectral_radius<T: Scalar, I: SparseIndex>(
    inverse: &[T],
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &mut [T],
    y: &mut [T],
) -> (T::Real, T::Real) {
    let mut bound = T::Real::ZERO;
    for i in 0..x.len() {
        let mut sum = T::Real::ZERO;
        for k in row_ptr[i]..row_ptr[i + 1] {
            sum += (inverse[i] * val[k]).abs();
        }
        bound = bound.max(sum);
        x[i] = T::from_parts(random(i) as T::Real, 0.0);
    }
    let mut growth = T::Real::ONE;
    #[serial]
    for _ in 0..POWER_STEPS {
        let mut largest = T::Real::MIN_POSITIVE;
        for i in 0..y.len() {
            y[i] = inverse[i] * row_times(val, row_ptr, col_ind, x, i);
            largest = largest.max(y[i].abs());
        }
        for i in 0..x.len() {
            x[i] = times(1.0 / largest, y[i]);
        }
        growth = largest;
    }
    (growth, bound)
}

impl<T: Scalar, I: SparseIndex> Smoother<T, I> {
    /// `degree` is the number of sweeps, at least one.
    pub fn new(
        stream: &Stream,
        a: CsrMatrix<T, I>,
        is_hermitian: bool,
        degree: usize,
    ) -> Result<Self, Error> {
        let inverse = Jacobi::new(stream, &a)?.inverse;
        let mut x = stream.zeros(a.rows())?;
        let mut spare = stream.zeros(a.rows())?;
        let (val, offsets, col_ind) = (a.values(), a.offsets(stream)?, a.col_ind());
        let (estimate, bound) = spectral_radius(
            stream,
            &inverse,
            val,
            offsets,
            col_ind,
            &mut x,
            &mut spare,
            a.base(),
        )?;
        // The eigenvalues of a matrix with ones on its diagonal average one.
        let radius = f64::max(estimate.into(), 1.0);
        let upper = (MARGIN * radius).min(bound.into()).max(1.0);
        // A higher degree can damp more of the spectrum.
        let lower = upper / (2 * degree * degree) as f64;
        let weight = |k: usize| {
            if !is_hermitian {
                return PLAIN_WEIGHT / upper;
            }
            let angle = PI * (k as f64 + 0.5) / degree as f64;
            2.0 / ((upper + lower) + (upper - lower) * angle.cos())
        };
        Ok(Smoother {
            a,
            is_hermitian,
            inverse,
            radius: radius.min(upper),
            weights: (0..degree).map(|k| from_real(weight(k))).collect(),
            x,
            spare,
        })
    }

    /// Makes `x` anew, by all sweeps. The first needs no product.
    pub fn smooth_from_zero(&mut self, stream: &Stream, b: &Slice<'_, T>) -> Result<(), Error> {
        diagonal_product(stream, self.weights[0], &self.inverse, b, &mut self.x)?;
        self.sweeps_in_place(stream, b)
    }

    /// Improves `x` by all sweeps, and leaves the result in `out`.
    pub fn smooth_into(
        &mut self,
        stream: &Stream,
        b: &Slice<'_, T>,
        out: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        self.sweeps_in_place(stream, b)?;
        sweep(
            stream,
            self.weights[0],
            &self.inverse,
            &self.a,
            b,
            &self.x,
            out,
        )
    }

    /// All sweeps but the first. Their order does not change the result.
    fn sweeps_in_place(&mut self, stream: &Stream, b: &Slice<'_, T>) -> Result<(), Error> {
        for &omega in &self.weights[1..] {
            let next = &mut self.spare.slice_mut(..)?;
            sweep(stream, omega, &self.inverse, &self.a, b, &self.x, next)?;
            swap(&mut self.x, &mut self.spare);
        }
        Ok(())
    }

    /// `b - A x`.
    pub fn residual(&mut self, stream: &Stream, b: &Slice<'_, T>) -> Result<&Buffer<T>, Error> {
        let Smoother { a, x, spare, .. } = self;
        let (val, offsets, col_ind) = (a.values(), a.offsets(stream)?, a.col_ind());
        level_residual(stream, val, offsets, col_ind, b, x, spare, a.base())?;
        Ok(spare)
    }
}

fn sweep<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    omega: T,
    inverse: &Buffer<T>,
    a: &CsrMatrix<T, I>,
    b: &Slice<'_, T>,
    x: &Buffer<T>,
    next: &mut SliceMut<'_, T>,
) -> Result<(), Error> {
    let (val, offsets, col_ind) = (a.values(), a.offsets(stream)?, a.col_ind());
    jacobi_sweep(
        stream,
        omega,
        inverse,
        val,
        offsets,
        col_ind,
        b,
        x,
        next,
        a.base(),
    )
}
