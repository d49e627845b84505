//! A system of equations on the host, as its files give it.

use anyhow::{Result, bail};
use sparse_kernels::market::Triplets;
use sparse_kernels::prelude::*;

use crate::files::Input;
use crate::types::{first_not_finite, position};

/// `b` holds the right-hand sides, one after another.
pub struct System<T, I> {
    pub a: Triplets<T, I>,
    pub b: Vec<T>,
}

pub fn read_system<T: Scalar, I: SparseIndex>(a: Input, b: Option<Input>) -> Result<System<T, I>> {
    let a = a.read()?;
    let b = b.map(Input::read_dense).transpose()?;
    let b = b.map_or_else(|| vec![T::ONE; a.rows], |b| b.values);
    Ok(System { a, b })
}

/// Refuses what no method could solve, for a reason that is plain from the entries.
pub fn check_solvable<T: Scalar, I: SparseIndex>(a: &Triplets<T, I>, b: &[T]) -> Result<()> {
    if let Some(at) = first_not_finite(&a.values) {
        let (row, col) = (position(a.row_ind[at]) + 1, position(a.col_ind[at]) + 1);
        bail!("entry ({row}, {col}) is not finite");
    }
    if let Some(at) = first_not_finite(b) {
        let (row, col) = (at % a.rows + 1, at / a.rows + 1);
        bail!("element ({row}, {col}) of the right-hand side is not finite");
    }
    let mut is_empty = vec![true; a.rows];
    for (&row, &value) in a.row_ind.iter().zip(&a.values) {
        is_empty[position(row)] &= value == T::ZERO;
    }
    if let Some(at) = (0..b.len()).find(|&at| is_empty[at % a.rows] && b[at] != T::ZERO) {
        let row = at % a.rows + 1;
        bail!(
            "there is no solution: row {row} holds only zeros, but its right-hand side is not zero"
        );
    }
    Ok(())
}
