//! `sprs`: `CsMat` in either order and `TriMat`, with any index types, and their views.

use std::ops::Deref;

use sparse_core::Error;
use sparse_core::prelude::*;
use sprs::{CsMatBase, CsMatI, SpIndex, TriMatBase, TriMatI};

use super::host::{self, Sealed};
use super::{ForeignMatrix, OwnedForeignMatrix};
use crate::CooMatrix;

impl<T, J: SpIndex, P: SpIndex, Ps, Js, Ts> Sealed for CsMatBase<T, J, Ps, Js, Ts, P>
where
    Ps: Deref<Target = [P]>,
    Js: Deref<Target = [J]>,
    Ts: Deref<Target = [T]>,
{
}

impl<T: Element, J: SpIndex, P: SpIndex, Ps, Js, Ts> ForeignMatrix<T>
    for CsMatBase<T, J, Ps, Js, Ts, P>
where
    Ps: Deref<Target = [P]>,
    Js: Deref<Target = [J]>,
    Ts: Deref<Target = [T]>,
{
    fn rows_and_cols(&self) -> (usize, usize) {
        self.shape()
    }

    // `iter` would give the outer index as a `J`, which need not hold it.
    fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        self.outer_iterator()
            .enumerate()
            .flat_map(move |(outer, line)| {
                (0..line.nnz()).map(move |k| {
                    let (inner, value) = (line.indices()[k].index(), line.data()[k]);
                    if self.is_csr() {
                        (outer, inner, value)
                    } else {
                        (inner, outer, value)
                    }
                })
            })
    }
}

/// The result is in CSR order.
impl<T: Element, J: SpIndex, P: SpIndex> OwnedForeignMatrix<T> for CsMatI<T, J, P> {
    fn copy_of<I: SparseIndex>(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error> {
        let shape = matrix.shape();
        narrow::<J>(&[shape.1], shape)?;
        let csr = host::compressed(stream, matrix)?;
        let made = Self::try_new(
            shape,
            narrow(&csr.major, shape)?,
            narrow(&csr.minor, shape)?,
            csr.values,
        );
        made.map_err(|(.., error)| host::refused(error))
    }
}

impl<Js, Ts> Sealed for TriMatBase<Js, Ts> {}

impl<T: Element, J: SpIndex, Js, Ts> ForeignMatrix<T> for TriMatBase<Js, Ts>
where
    Js: Deref<Target = [J]>,
    Ts: Deref<Target = [T]>,
{
    fn rows_and_cols(&self) -> (usize, usize) {
        self.shape()
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        (0..self.nnz()).map(|k| {
            (
                self.row_inds()[k].index(),
                self.col_inds()[k].index(),
                self.data()[k],
            )
        })
    }
}

impl<T: Element, J: SpIndex> OwnedForeignMatrix<T> for TriMatI<T, J> {
    fn copy_of<I: SparseIndex>(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error> {
        let shape = matrix.shape();
        narrow::<J>(&[shape.0, shape.1], shape)?;
        let coo = host::triplets(stream, matrix)?;
        Ok(Self::from_triplets(
            shape,
            narrow(&coo.major, shape)?,
            narrow(&coo.minor, shape)?,
            coo.values,
        ))
    }
}

fn narrow<J: SpIndex>(positions: &[usize], shape: (usize, usize)) -> Result<Vec<J>, Error> {
    // Unlike `try_from_usize`, which only truncates for the signed types, this checks.
    let indices = positions.iter().map(|&position| J::from(position));
    indices
        .collect::<Option<_>>()
        .ok_or_else(|| host::does_not_fit::<J>(shape))
}
