//! A rank's share of the matrix, as an operator.

use super::errors::{NAME, agree};
use super::halo::Halo;
use super::split::Split;
use crate::check::expect_len;
use crate::solver::{Join, Operator};
use crate::{CsrMatrix, Operation, gthr};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use sparse_core::prelude::*;
use sparse_core::{Complex64, Error, Slice, SliceMut};
use std::fmt;
use std::ops::Range;

/// One rank's share of a square matrix that is split by rows. It is an [`Operator`] on the rank's share
/// of a vector, so any [`Solver`](crate::solver::Solver) takes it.
///
/// Every rank must make each call that takes a stream, in the same order, from the thread that may call MPI.
/// The matrix must be dropped before MPI is finalised.
pub struct DistributedMatrix<T: Scalar, I: SparseIndex> {
    /// A duplicate, so that no message meets one of the caller's.
    world: SimpleCommunicator,
    own_rows: Range<usize>,
    /// The own rows. Their columns are the own elements, followed by the halo.
    local: CsrMatrix<T, I>,
    /// The entries in the own columns.
    block: CsrMatrix<T, I>,
    /// Where each of those is in `local`.
    block_sources: Buffer<I>,
    halo: Halo<T>,
    /// The own elements of a vector, followed by its halo.
    extended: Buffer<T>,
}

impl<T: Scalar, I: SparseIndex> DistributedMatrix<T, I> {
    /// Takes this rank's `rows`, which have all columns of the whole matrix. The ranks' rows follow each
    /// other in the order of the ranks, and a rank may have none. Waits.
    pub fn new(
        stream: &Stream,
        world: &impl Communicator,
        rows: &CsrMatrix<T, I>,
    ) -> Result<Self, Error> {
        let world = world.duplicate();
        let mut counts = vec![0u64; world.size() as usize];
        world.all_gather_into(&(rows.rows() as u64), &mut counts[..]);
        let mut first_rows = vec![0];
        for (rank, &count) in counts.iter().enumerate() {
            first_rows.push(first_rows[rank] + count as usize);
        }
        let rank = world.rank() as usize;
        let own_rows = first_rows[rank]..first_rows[rank + 1];

        let split = Split::new(stream, rows, &own_rows, first_rows[counts.len()]);
        let split = agree(&world, split)?;
        let halo = Halo::new(&world, stream, &first_rows, own_rows.start, &split.foreign);
        let halo = agree(&world, halo)?;
        let extended = agree(&world, stream.zeros(split.local.cols()))?;
        let mut matrix = DistributedMatrix {
            world,
            own_rows,
            local: split.local,
            block: split.block,
            block_sources: split.block_sources,
            halo,
            extended,
        };
        matrix.set_values(stream, rows.values())?;
        Ok(matrix)
    }

    /// The rows of the whole matrix that this rank has.
    pub fn own_rows(&self) -> Range<usize> {
        self.own_rows.clone()
    }

    /// The square block of this rank's rows and columns, from which it makes its preconditioner.
    pub fn block(&self) -> &CsrMatrix<T, I> {
        &self.block
    }

    /// Replaces this rank's values, which come in the order of the rows given to [`new`](Self::new).
    pub fn set_values(&mut self, stream: &Stream, values: &impl Array<T>) -> Result<(), Error> {
        let (nnz, base) = (self.local.nnz(), self.local.base());
        let result = expect_len(NAME, "values", values.len(), nnz, "the number of entries")
            .and_then(|()| stream.copy(&mut self.local.values_mut(), values))
            .and_then(|()| {
                let block = &mut self.block.values_mut();
                gthr(stream, values, block, &self.block_sources, base)
            });
        self.agree(result)
    }

    /// Gives `result`, or an error if any rank's is one. Every rank must call it.
    ///
    /// Use it on what may fail on one rank alone, such as a factorisation of its block.
    pub fn agree<R>(&self, result: Result<R, Error>) -> Result<R, Error> {
        agree(&self.world, result)
    }

    fn extend(&mut self, stream: &Stream, x: &Slice<'_, T>) -> Result<(), Error> {
        let n = self.own_rows.len();
        expect_len(NAME, "x", x.len(), n, "the number of this rank's rows")?;
        self.halo.exchange(&self.world, stream, x)?;
        let (mut own, mut halo) = self.extended.split_at_mut(n)?;
        stream.copy(&mut own, x)?;
        stream.copy(&mut halo, &self.halo.values)
    }
}

impl<T: Scalar, I: SparseIndex> Operator<T> for DistributedMatrix<T, I> {
    fn shape(&self) -> (usize, usize) {
        self.block.shape()
    }

    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        self.extend(stream, x)?;
        (self.local).multiply(stream, Operation::None, T::ONE, &self.extended, T::ZERO, y)
    }

    fn residual(
        &mut self,
        stream: &Stream,
        b: &Slice<'_, T>,
        x: &Slice<'_, T>,
        r: &mut SliceMut<'_, Complex64>,
        row_size: &mut SliceMut<'_, f64>,
    ) -> Result<(), Error> {
        self.extend(stream, x)?;
        (self.local).residual(stream, b, &self.extended.slice(..)?, r, row_size)
    }

    fn join(&self, how: Join, values: &mut [f64]) {
        let operation = match how {
            Join::Sum => SystemOperation::sum(),
            Join::Max => SystemOperation::max(),
        };
        let own = values.to_vec();
        self.world.all_reduce_into(&own[..], values, operation);
    }
}

/// The [block](DistributedMatrix::block), for [`Solver::refresh`](crate::solver::Solver::refresh).
impl<T: Scalar, I: SparseIndex> AsRef<CsrMatrix<T, I>> for DistributedMatrix<T, I> {
    fn as_ref(&self) -> &CsrMatrix<T, I> {
        &self.block
    }
}

impl<T: Scalar, I: SparseIndex> fmt::Debug for DistributedMatrix<T, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistributedMatrix")
            .field("own_rows", &self.own_rows)
            .field("halo", &self.halo.values.len())
            .finish_non_exhaustive()
    }
}
