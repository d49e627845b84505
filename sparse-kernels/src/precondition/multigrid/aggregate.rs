//! Parallel aggregation, after Bell, Dalton and Olson.
//!
//! The *roots* are a set of unknowns that are more than two strong couplings apart, to which no
//! other can be added. Each root starts an aggregate. Its neighbours join it, and then theirs:
//!
//! ```text
//! unknown      0 - 1 - 2 - 3 - 4 - 5 - 6 - 7
//! root             *               *
//! aggregate    0   0   0   0   1   1   1   1
//! ```
//!
//! The roots are found in rounds. Each undecided unknown has a random priority. It becomes a root if that
//! is the highest within two couplings, and is ruled out if a root is that near. The highest of all is
//! decided in every round, and a million unknowns take about a dozen rounds.

use crate::{CsrMatrix, fill};
use sparse_core::Error;
use sparse_core::prelude::*;

// The priorities of unknowns that are decided.
const ROOT: u64 = u64::MAX;
const RULED_OUT: u64 = 0;
/// The aggregate of an unknown that has none. The others are counted from one.
const NONE: usize = 0;

/// As good as random, and different for each `i`, since each of these steps can be undone.
#[sparse_fn]
fn scramble(i: usize) -> u64 {
    let mut bits = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits ^= bits >> 32;
    bits = bits.wrapping_mul(0xd134_2543_de82_ef95);
    bits ^ (bits >> 29)
}

/// As good as random, between -0.5 and 0.5.
#[sparse_fn]
pub fn random(i: usize) -> f64 {
    scramble(i) as f64 / u64::MAX as f64 - 0.5
}

/// Leaves `ROOT` or `RULED_OUT` in `priority`.
#[sparse_kernel]
pub fn find_roots<I: SparseIndex>(
    row_ptr: &[I],
    strong: &[I],
    priority: &mut [u64],
    nearby: &mut [u64],
) {
    let n = priority.len();
    for i in 0..n {
        let mut couplings: usize = 0;
        for k in row_ptr[i]..row_ptr[i + 1] {
            couplings += usize::from(strong[k] != i);
        }
        priority[i] = if couplings > 0 {
            scramble(i)
        } else {
            RULED_OUT
        };
    }
    let mut undecided = n;
    while undecided > 0 {
        for i in 0..n {
            let mut highest = priority[i];
            for k in row_ptr[i]..row_ptr[i + 1] {
                highest = highest.max(priority[strong[k]]);
            }
            nearby[i] = highest;
        }
        undecided = 0;
        for i in 0..n {
            let mut highest = nearby[i];
            for k in row_ptr[i]..row_ptr[i + 1] {
                highest = highest.max(nearby[strong[k]]);
            }
            if priority[i] != ROOT && priority[i] != RULED_OUT {
                if highest == priority[i] {
                    priority[i] = ROOT;
                } else if highest == ROOT {
                    priority[i] = RULED_OUT;
                } else {
                    undecided += 1;
                }
            }
        }
    }
}

/// Gives each root an aggregate of its own, and gives their number.
#[sparse_kernel]
pub fn number_roots(priority: &[u64], aggregate: &mut [usize]) -> usize {
    let mut count: usize = 0;
    for i in 0..priority.len() {
        let is_root = priority[i] == ROOT;
        count += usize::from(is_root);
        aggregate[i] = if is_root { count } else { NONE };
    }
    count
}

/// Each unknown with no aggregate joins that of the neighbour to which it has the largest entry.
#[sparse_kernel]
pub fn join_neighbours<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    strong: &[I],
    before: &[usize],
    after: &mut [usize],
) {
    for i in 0..after.len() {
        let mut largest = T::Real::ZERO;
        let mut chosen = NONE;
        for k in row_ptr[i]..row_ptr[i + 1] {
            let theirs = before[strong[k]];
            let pull = if theirs == NONE { 0.0 } else { val[k].abs() };
            if pull > largest {
                largest = pull;
                chosen = theirs;
            }
        }
        after[i] = if before[i] == NONE { chosen } else { before[i] };
    }
}

/// The pattern of `T`. Gives its number of entries.
#[sparse_kernel]
pub fn list_members<I: SparseIndex>(
    aggregate: &[usize],
    row_ptr: &mut [I],
    col_ind: &mut [I],
) -> usize {
    let mut nnz: usize = 0;
    row_ptr[0] = 0;
    for i in 0..aggregate.len() {
        if aggregate[i] != NONE {
            col_ind[nnz] = aggregate[i] - 1;
            nnz += 1;
        }
        row_ptr[i + 1] = nnz;
    }
    nnz
}

/// `T`, with a column for each aggregate. An unknown with no strong coupling has an empty row, and
/// is left to the smoother.
pub fn tentative_prolongation<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    strong: &Buffer<I>,
) -> Result<CsrMatrix<T, I>, Error> {
    let (n, val, offsets, base) = (a.rows(), a.values(), a.offsets(stream)?, a.base());
    let mut priority = stream.zeros(n)?;
    let mut nearby = stream.zeros(n)?;
    find_roots(stream, offsets, strong, &mut priority, &mut nearby, base)?;

    let mut aggregate = stream.zeros(n)?;
    let mut halfway = stream.zeros(n)?;
    let count = number_roots(stream, &priority, &mut aggregate)?;
    join_neighbours(stream, val, offsets, strong, &aggregate, &mut halfway, base)?;
    join_neighbours(stream, val, offsets, strong, &halfway, &mut aggregate, base)?;

    let mut row_ptr = stream.zeros(n + 1)?;
    let mut col_ind = stream.zeros(n)?;
    let nnz = list_members(stream, &aggregate, &mut row_ptr, &mut col_ind, base)?;
    col_ind.truncate(nnz);
    let mut ones = stream.zeros(nnz)?;
    fill(stream, T::ONE, &mut ones)?;
    Ok(CsrMatrix::from_parts(
        stream,
        (n, count),
        row_ptr,
        col_ind,
        ones,
        base,
    ))
}
