//! Algebraic multigrid by smoothed aggregation, after Vaněk, Mandel and Brezina.
//!
//! A smoother soon removes the part of an error that varies from one unknown to its neighbours. What is
//! left is nearly constant on small groups of unknowns, the *aggregates*, so a smaller system with one
//! unknown for each aggregate can remove it. That system is solved in the same way. Each level is made so:
//!
//! ```text
//! F = A, with weak entries moved to the diagonal       strength.rs
//! T[i, j] = 1 if unknown i is in aggregate j           aggregate.rs
//! P = (I - ω D⁻¹ F) T                                  prolongation.rs
//! R = Pᴴ, if A is Hermitian
//! the next level's A = R A P
//! ```

pub(crate) mod aggregate;
pub(crate) mod coarsest;
pub(crate) mod prolongation;
pub(crate) mod smoother;
pub(crate) mod strength;
pub(crate) mod symmetry;

use super::check_vectors;
use crate::check::square;
use crate::solver::{Operator, Refresh};
use crate::{CsrMatrix, Operation};
use coarsest::DenseInverse;
use prolongation::{prolongation, restriction, terms};
use smoother::Smoother;
use sparse_core::prelude::*;
use sparse_core::{Error, Slice, SliceMut};

const NAME: &str = "multigrid";
/// A matrix of at most this many rows is inverted.
const COARSEST_ROWS: usize = 100;
/// The smoother's degree on the finest level, and on the others, where a product costs far less.
const FINE_DEGREE: usize = 2;
const COARSE_DEGREE: usize = 4;
/// No level is made by a product with more terms than this for each entry of the finest matrix.
/// Only rows with very many entries come to that.
const TERMS_PER_ENTRY: usize = 64;

/// One V-cycle of smoothed-aggregation multigrid with Chebyshev smoothing, all set up on the device.
///
/// It suits diffusion, also with convection, whose smoothest vectors are nearly constant. It is symmetric
/// and positive definite if the matrix is.
#[derive(Debug)]
pub struct Multigrid<T: Scalar, I: SparseIndex> {
    levels: Vec<Level<T, I>>,
    last: Last<T, I>,
}

/// A level with a coarser one below it.
#[derive(Debug)]
struct Level<T: Scalar, I: SparseIndex> {
    smoother: Smoother<T, I>,
    prolongation: CsrMatrix<T, I>,
    restriction: CsrMatrix<T, I>,
    coarse_b: Buffer<T>,
    coarse_x: Buffer<T>,
}

#[derive(Debug)]
enum Last<T: Scalar, I: SparseIndex> {
    Inverted(DenseInverse<T>),
    /// The matrix is too large to invert, and cannot be coarsened.
    Smoothed(Box<Smoother<T, I>>),
}

impl<T: Scalar, I: SparseIndex> Multigrid<T, I> {
    /// Makes the levels for a square matrix. Waits.
    #[track_caller]
    pub fn new(stream: &Stream, a: &CsrMatrix<T, I>) -> Result<Self, Error> {
        let stream = &stream.for_caller();
        square(NAME, a.shape())?;
        let most_terms = a.nnz().saturating_mul(TERMS_PER_ENTRY);
        let mut levels = Vec::new();
        let mut a = strength::without_repeats(stream, a)?;
        let is_hermitian = symmetry::is_hermitian(stream, &a)?;
        let mut degree = FINE_DEGREE;
        while a.rows() > COARSEST_ROWS {
            let smoother = Smoother::new(stream, a, is_hermitian, degree)?;
            let Some([prolongation, restriction, coarse]) = coarsen(stream, &smoother, most_terms)?
            else {
                let last = Last::Smoothed(Box::new(smoother));
                return Ok(Multigrid { levels, last });
            };
            levels.push(Level {
                smoother,
                prolongation,
                restriction,
                coarse_b: stream.zeros(coarse.rows())?,
                coarse_x: stream.zeros(coarse.rows())?,
            });
            a = coarse;
            degree = COARSE_DEGREE;
        }
        let last = Last::Inverted(DenseInverse::new(stream, &a)?);
        Ok(Multigrid { levels, last })
    }

    /// The number of rows of each level, from the finest.
    pub fn level_rows(&self) -> Vec<usize> {
        let last = match &self.last {
            Last::Inverted(inverse) => inverse.rows,
            Last::Smoothed(smoother) => smoother.a.rows(),
        };
        let rows = self.levels.iter().map(|level| level.smoother.a.rows());
        rows.chain([last]).collect()
    }
}

/// `P`, `R` and `R A P`, unless that would gain too little or cost too much.
fn coarsen<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    fine: &Smoother<T, I>,
    most_terms: usize,
) -> Result<Option<[CsrMatrix<T, I>; 3]>, Error> {
    let a = &fine.a;
    let strong = strength::strong_columns(stream, a, &fine.inverse)?;
    let tentative = aggregate::tentative_prolongation(stream, a, &strong)?;
    if tentative.cols() == 0 || tentative.cols() > a.rows() / 4 * 3 {
        return Ok(None);
    }
    let p = prolongation(stream, fine, strong, &tentative)?;
    if terms(stream, a, &p)? > most_terms {
        return Ok(None);
    }
    let ap = a.product(stream, &p)?;
    let r = restriction(stream, fine, &p, &tentative)?;
    if terms(stream, &r, &ap)? > most_terms {
        return Ok(None);
    }
    let coarse = r.product(stream, &ap)?;
    Ok(Some([p, r, coarse]))
}

/// `x ≈ A⁻¹ b` on the first of `levels`.
fn v_cycle<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    levels: &mut [Level<T, I>],
    last: &mut Last<T, I>,
    b: &Slice<'_, T>,
    x: &mut SliceMut<'_, T>,
) -> Result<(), Error> {
    let Some((level, coarser)) = levels.split_first_mut() else {
        return match last {
            Last::Inverted(inverse) => inverse.apply(stream, b, x),
            Last::Smoothed(smoother) => {
                smoother.smooth_from_zero(stream, b)?;
                smoother.smooth_into(stream, b, x)
            }
        };
    };
    let smoother = &mut level.smoother;
    let (op, one) = (Operation::None, T::ONE);
    let coarse_b = &mut level.coarse_b;
    let coarse_x = &mut level.coarse_x.slice_mut(..)?;

    smoother.smooth_from_zero(stream, b)?;
    let r = smoother.residual(stream, b)?;
    (level.restriction).multiply(stream, op, one, r, T::ZERO, coarse_b)?;
    v_cycle(stream, coarser, last, &coarse_b.slice(..)?, coarse_x)?;
    (level.prolongation).multiply(stream, op, one, coarse_x, one, &mut smoother.x)?;
    smoother.smooth_into(stream, b, x)
}

impl<T: Scalar, I: SparseIndex> Operator<T> for Multigrid<T, I> {
    fn shape(&self) -> (usize, usize) {
        let rows = self.level_rows()[0];
        (rows, rows)
    }

    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        check_vectors(NAME, self.shape().0, x.len(), y.len())?;
        v_cycle(stream, &mut self.levels, &mut self.last, x, y)
    }
}

impl<T: Scalar, I: SparseIndex> Refresh<T, I> for Multigrid<T, I> {
    /// Makes all levels anew, since the aggregates depend on the values.
    fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
        *self = Multigrid::new(stream, a)?;
        Ok(())
    }
}
