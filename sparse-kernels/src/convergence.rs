//! The test of convergence for iterative solvers.
//!
//! A solver's recurrence drifts from `b - A x`, so only a residual computed from `x` is believed.
//! It is computed with twice the digits of an `f64`, because in the solve's own precision the
//! products of a singular matrix with a huge `x` can round to exactly `b`.
//!
//! The residual `r` is measured in two ways, and both must be within the tolerance:
//!
//! - *plain*, as `‖r‖ / ‖b‖`;
//! - *row-scaled*, as the same quotient once each equation is divided by its largest coefficient.
//!
//! The second sees what a penalty row hides from the first. With these equations, `x = (1, 0)` has a
//! plain residual of 2e-30, and a row-scaled one of 0.89:
//!
//! ```text
//! 1e30 x₀ -   x₁ = 1e30
//!     -x₀ + 2 x₁ = 1
//! ```

#![allow(clippy::too_many_arguments)]

use crate::formulas::size;
use sparse_core::prelude::*;
use sparse_core::{Complex64, Error};

// The verdicts, as numbers that a kernel can store.
pub const RUNNING: u32 = 0;
pub const CONVERGED: u32 = 1;
pub const STEP_LIMIT: u32 = 2;
pub const BREAKDOWN: u32 = 3;
pub const STAGNATED: u32 = 4;
pub const DIVERGED: u32 = 5;

/// How any solve stands, from the measures of its true residual. `cause` is what paused the steps.
/// `is_spent` says that no step is left, and `is_stuck` that the last restart gained too little.
#[sparse_fn]
pub fn verdict(
    plain: f64,
    row_scaled: f64,
    tolerance: f64,
    cause: u32,
    is_spent: bool,
    is_stuck: bool,
) -> u32 {
    if plain.is_nan() {
        BREAKDOWN
    } else if plain.max(row_scaled) <= tolerance {
        CONVERGED
    } else if cause == BREAKDOWN || cause == DIVERGED {
        cause
    } else if is_spent {
        STEP_LIMIT
    } else if is_stuck {
        STAGNATED
    } else {
        RUNNING
    }
}

/// The two measures of a residual, on the device.
pub struct Measures {
    /// Not a number if the residual or `b` is not finite.
    pub plain: DeviceScalar<f64>,
    pub row_scaled: DeviceScalar<f64>,
}

impl Measures {
    pub fn new(stream: &Stream) -> Result<Self, Error> {
        Ok(Measures {
            plain: stream.scalar(0.0)?,
            row_scaled: stream.scalar(0.0)?,
        })
    }
}

/// `b - A x` and its measures. No method but `new` waits, so they can be captured.
pub struct TrueResidual {
    /// In the widest type, whose range holds the residual of any solve.
    pub vector: Buffer<Complex64>,
    pub measures: Measures,
    /// The largest coefficient of each equation.
    row_size: Buffer<f64>,
}

impl TrueResidual {
    pub fn new(stream: &Stream, rows: usize) -> Result<Self, Error> {
        Ok(TrueResidual {
            vector: stream.zeros(rows)?,
            measures: Measures::new(stream)?,
            row_size: stream.zeros(rows)?,
        })
    }

    /// Computes and measures the residual of `x`.
    pub fn compute<T: Scalar, I: SparseIndex>(
        &mut self,
        stream: &Stream,
        val: &impl Array<T>,
        row_ptr: &impl Array<I>,
        col_ind: &impl Array<I>,
        b: &impl Array<T>,
        x: &impl Array<T>,
        base: IndexBase,
    ) -> Result<(), Error> {
        let TrueResidual {
            vector,
            measures: Measures { plain, row_scaled },
            row_size,
        } = self;
        precise_residual(stream, val, row_ptr, col_ind, b, x, vector, row_size, base)?;
        measure_residual(stream, vector, b, row_size, plain, row_scaled)
    }

    /// Measures a solver's own residual `r` in the same way, after [`compute`](Self::compute).
    pub fn measure<T: Scalar>(
        &self,
        stream: &Stream,
        r: &impl Array<T>,
        b: &impl Array<T>,
        measures: &mut Measures,
    ) -> Result<(), Error> {
        let Measures { plain, row_scaled } = measures;
        measure_residual(stream, r, b, &self.row_size, plain, row_scaled)
    }
}

/// `a * x` as a sum of two numbers. The first is a multiple of half the last place of `shift`, so
/// such numbers add up with no rounding, in any order, while their sum is well below `shift`. The
/// second is what is left, about 2⁻⁵³ of `shift`. This is the extraction of Rump, Ogita and Oishi.
#[sparse_fn]
fn split_product(a: f64, x: f64, shift: f64) -> (f64, f64) {
    let product = a * x;
    let high = (shift + product) - shift;
    (high, (product - high) + a.mul_add(x, -product))
}

/// Above this, `b` is so near the end of the range that a row's sum of magnitudes could overflow.
const HUGE: f64 = 1e200;
/// 2⁻¹²⁸, by which `b` and `x` are then multiplied.
const SHRINK: f64 = 1.0 / u128::MAX as f64;

/// `r = b - A x`, with an error of about 2⁻¹⁰⁰ of each row's terms.
#[sparse_kernel]
pub fn precise_residual<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    b: &[T],
    x: &[T],
    r: &mut [Complex64],
    row_size: &mut [f64],
) {
    let mut largest_b = 0.0f64;
    for row in 0..b.len() {
        largest_b = largest_b.max(size(b[row]) as f64);
    }
    let factor = if largest_b > HUGE { SHRINK } else { 1.0 };

    // `r` first holds a bound on each row's partial sums.
    for row in 0..b.len() {
        let mut largest = 0.0f64;
        let mut bound = 0.0f64;
        for k in row_ptr[row]..row_ptr[row + 1] {
            let coefficient = size(val[k]) as f64;
            largest = largest.max(coefficient);
            bound += coefficient * (factor * size(x[col_ind[k]]) as f64);
        }
        row_size[row] = largest;
        r[row] = (2.0 * bound) as Complex64;
    }

    for row in 0..b.len() {
        let shift = 4.0 * r[row].re();
        let mut re_high = 0.0f64;
        let mut re_low = 0.0f64;
        let mut im_high = 0.0f64;
        let mut im_low = 0.0f64;
        for k in row_ptr[row]..row_ptr[row + 1] {
            let a_re = val[k].re() as f64;
            let a_im = val[k].im() as f64;
            let x_re = x[col_ind[k]].re() as f64;
            let x_im = x[col_ind[k]].im() as f64;
            let (high, low) = split_product(a_re, factor * x_re, shift);
            re_high += high;
            re_low += low;
            if a_im != 0.0 || x_im != 0.0 {
                let (high, low) = split_product(a_im, factor * x_im, shift);
                re_high -= high;
                re_low -= low;
                let (high, low) = split_product(a_re, factor * x_im, shift);
                im_high += high;
                im_low += low;
                let (high, low) = split_product(a_im, factor * x_re, shift);
                im_high += high;
                im_low += low;
            }
        }
        let re = (factor * b[row].re() as f64 - re_high) - re_low;
        let im = (factor * b[row].im() as f64 - im_high) - im_low;
        r[row] = Complex64::from_parts(re / factor, im / factor);
    }
}

/// `value` over the size of its row, or zero for an equation with no coefficient.
#[sparse_fn]
pub fn over_row(value: f64, row_size: f64) -> f64 {
    if row_size > 0.0 {
        value / row_size
    } else {
        0.0
    }
}

/// `top / bottom`, where zero is small beside anything.
#[sparse_fn]
fn relative(top: f64, bottom: f64) -> f64 {
    if top == 0.0 { 0.0 } else { top / bottom }
}

/// The squared magnitude of `value` once it is divided by `row_size` and by `largest`.
#[sparse_fn]
fn square<T: Scalar>(value: T, row_size: f64, largest: f64) -> f64 {
    let re = relative(over_row(value.re() as f64, row_size), largest);
    let im = relative(over_row(value.im() as f64, row_size), largest);
    re * re + im * im
}

/// A number for each of the four vectors whose norms make up the two measures.
#[sparse_type]
#[derive(Clone, Copy, Debug)]
pub struct PerVector {
    pub r: f64,
    pub b: f64,
    pub scaled_r: f64,
    pub scaled_b: f64,
}

/// The largest element of each vector. An equation `0 = b[i]` cannot be scaled, so it is held
/// against its own right-hand side: the second result is the worst such quotient.
#[sparse_fn]
fn find_largest<R: Scalar, T: Scalar>(r: &[R], b: &[T], row_size: &[f64]) -> (PerVector, f64) {
    let mut largest = PerVector {
        r: 0.0,
        b: 0.0,
        scaled_r: 0.0,
        scaled_b: 0.0,
    };
    let mut worst_empty_row = 0.0f64;
    for i in 0..b.len() {
        let r_size = size(r[i]) as f64;
        let b_size = size(b[i]) as f64;
        largest.r = largest.r.max(r_size);
        largest.b = largest.b.max(b_size);
        largest.scaled_r = largest.scaled_r.max(over_row(r_size, row_size[i]));
        largest.scaled_b = largest.scaled_b.max(over_row(b_size, row_size[i]));
        if row_size[i] == 0.0 {
            worst_empty_row = worst_empty_row.max(relative(r_size, b_size));
        }
    }
    (largest, worst_empty_row)
}

/// Each vector is divided by its largest element before it is squared, so that no unit is too large
/// or too small.
#[sparse_fn]
fn sum_squares<R: Scalar, T: Scalar>(
    r: &[R],
    b: &[T],
    row_size: &[f64],
    largest: PerVector,
) -> PerVector {
    let mut squares = PerVector {
        r: 0.0,
        b: 0.0,
        scaled_r: 0.0,
        scaled_b: 0.0,
    };
    for i in 0..b.len() {
        squares.r += square(r[i], 1.0, largest.r);
        squares.b += square(b[i], 1.0, largest.b);
        squares.scaled_r += square(r[i], row_size[i], largest.scaled_r);
        squares.scaled_b += square(b[i], row_size[i], largest.scaled_b);
    }
    squares
}

/// The plain measure, or NaN if `r` or `b` is not finite.
#[sparse_fn]
pub fn plain_measure(largest: PerVector, squares: PerVector) -> f64 {
    let quotient = relative(largest.r, largest.b) * relative(squares.r, squares.b).sqrt();
    if (squares.r + squares.b).is_nan() {
        f64::NAN
    } else {
        // `min` turns a quotient that overflowed, or is NaN, into the largest number.
        quotient.min(f64::MAX)
    }
}

#[sparse_fn]
pub fn row_scaled_measure(largest: PerVector, squares: PerVector, worst_empty_row: f64) -> f64 {
    let quotient = relative(largest.scaled_r, largest.scaled_b)
        * relative(squares.scaled_r, squares.scaled_b).sqrt();
    quotient.min(f64::MAX).max(worst_empty_row)
}

/// The two measures of `r`.
#[sparse_kernel]
pub fn measure_residual<R: Scalar, T: Scalar>(
    r: &[R],
    b: &[T],
    row_size: &[f64],
    plain: &mut f64,
    row_scaled: &mut f64,
) {
    let (largest, worst_empty_row) = find_largest(r, b, row_size);
    let squares = sum_squares(r, b, row_size, largest);
    *plain = plain_measure(largest, squares);
    *row_scaled = row_scaled_measure(largest, squares, worst_empty_row);
}

/// The first pass of [`measure_residual()`], for a solve whose ranks join their results after it.
#[sparse_kernel]
pub fn residual_largest<T: Scalar>(r: &[Complex64], b: &[T], row_size: &[f64]) -> (PerVector, f64) {
    find_largest(r, b, row_size)
}

/// The second pass.
#[sparse_kernel]
pub fn residual_squares<T: Scalar>(
    r: &[Complex64],
    b: &[T],
    row_size: &[f64],
    largest: PerVector,
) -> PerVector {
    sum_squares(r, b, row_size, largest)
}
