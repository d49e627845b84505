//! Assembling new values on a known pattern of triplets.

use super::duplicates::find_runs;
use super::{CooMatrix, CsrMatrix};
use crate::check::expect_len;
use crate::coo_to_csr;
use crate::sort::{self, Payload};
use sparse_core::Error;
use sparse_core::prelude::*;

/// Which triplets add up to each entry of a CSR matrix, so that new values need one pass and no sort.
///
/// Made by [`CooMatrix::assembly_plan`].
#[derive(Debug)]
pub struct AssemblyPlan<I: SparseIndex> {
    /// The triplets' numbers, ordered by their slots.
    order: Buffer<I>,
    /// Where each slot's triplets start in `order`.
    starts: Offsets<I>,
    slots: Buffer<I>,
}

impl<T: Scalar, I: SparseIndex> CooMatrix<T, I> {
    /// The matrix in CSR form, sorted and with one entry a position, and a plan that takes later values of these
    /// triplets to their slots in it. Waits.
    #[track_caller]
    pub fn assembly_plan(
        &self,
        stream: &Stream,
    ) -> Result<(CsrMatrix<T, I>, AssemblyPlan<I>), Error> {
        let (triplets, base) = (self.nnz(), self.base());
        let mut row = stream.uninit::<I>(triplets)?;
        let mut col = stream.uninit::<I>(triplets)?;
        let mut order = stream.uninit::<I>(triplets)?;
        sort::sort_coo(
            stream,
            self.storage.shape(),
            self.storage.pattern(),
            (&mut row, &mut col),
            Payload::positions(&mut order),
        )?;
        let mut starts = stream.uninit::<I>(triplets + 1)?;
        let nnz = find_runs(stream, &row, &col, &mut starts, base)?;
        let starts = stream.offsets(&starts.slice(..nnz + 1)?, base)?;

        let mut slots = stream.uninit(triplets)?;
        let mut slot_row = stream.uninit(nnz)?;
        let mut col_ind = stream.uninit(nnz)?;
        number_slots(
            stream,
            &starts,
            &order,
            &row,
            &col,
            &mut slots,
            &mut slot_row,
            &mut col_ind,
            base,
        )?;
        let mut row_ptr = stream.uninit(self.rows() + 1)?;
        coo_to_csr(stream, &slot_row, &mut row_ptr, base)?;

        let plan = AssemblyPlan {
            order,
            starts,
            slots,
        };
        let mut values = stream.uninit(nnz)?;
        plan.assemble(stream, self.values(), &mut values)?;
        let matrix = CsrMatrix::from_parts(stream, self.shape(), row_ptr, col_ind, values, base);
        Ok((matrix, plan))
    }
}

impl<I: SparseIndex> AssemblyPlan<I> {
    /// For each triplet, the entry of the CSR matrix that it adds to, under [`base`](Self::base).
    pub fn slots(&self) -> &Buffer<I> {
        &self.slots
    }

    /// The base of the matrix that the plan was made from.
    pub fn base(&self) -> IndexBase {
        self.starts.base()
    }

    /// Writes the CSR matrix's values to `out`, from a value for each triplet. It does not wait, and gives the same
    /// bits on every run.
    #[track_caller]
    pub fn assemble<T: Scalar>(
        &self,
        stream: &Stream,
        triplets: &impl Array<T>,
        out: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        const WHAT: &str = "assembly plan";
        let (given, nnz) = (self.order.len(), self.starts.len() - 1);
        expect_len(WHAT, "triplets", triplets.len(), given, "as planned")?;
        expect_len(WHAT, "out", out.len(), nnz, "the number of entries")?;
        sum_triplets(
            stream,
            &self.starts,
            &self.order,
            triplets,
            out,
            self.base(),
        )
    }
}

/// Gives each run of sorted triplets a slot, with the run's row and column.
#[allow(clippy::too_many_arguments)]
#[sparse_kernel]
pub fn number_slots<I: SparseIndex>(
    starts: &[I],
    #[distinct] order: &[I],
    row: &[I],
    col: &[I],
    slots: &mut [I],
    slot_row: &mut [I],
    slot_col: &mut [I],
) {
    for slot in 0..slot_row.len() {
        slot_row[slot] = row[starts[slot]];
        slot_col[slot] = col[starts[slot]];
        for k in starts[slot]..starts[slot + 1] {
            slots[order[k]] = slot;
        }
    }
}

/// Adds up the triplets of each slot.
#[sparse_kernel]
pub fn sum_triplets<T: Scalar, I: SparseIndex>(
    starts: &[I],
    order: &[I],
    triplets: &[T],
    out: &mut [T],
) {
    for slot in 0..out.len() {
        let mut sum = T::ZERO;
        for k in starts[slot]..starts[slot + 1] {
            sum += triplets[order[k]];
        }
        out[slot] = sum;
    }
}
