//! Reverse Cuthill-McKee.
//!
//! Cuthill-McKee numbers a graph breadth first, and takes the neighbours of a vertex by rising degree. Here the vertices
//! are first renumbered by degree, so that a sorted row lists them in that order. All components are then searched at
//! once, twice: from a vertex of least degree, and again from the vertex that was reached last, which lies at the rim.
//! A stable sort puts each component's vertices together, and the order is reversed.

pub(crate) mod kernels;

use crate::sort::{Payload, sort_by_key};
use crate::{CsrMatrix, check, gthr};
use kernels::{count_neighbours, find_components, invert_order};
use kernels::{number_backwards, search_breadth_first};
use sparse_core::Error;
use sparse_core::prelude::*;

impl<T: Element, I: SparseIndex> CsrMatrix<T, I> {
    /// A renumbering that brings the entries of a square matrix near its diagonal, for [`permute`](Self::permute).
    ///
    /// It goes by the pattern of `A + Aᵀ`, and is the same on every device. Waits.
    #[track_caller]
    pub fn reverse_cuthill_mckee(&self, stream: &Stream) -> Result<Buffer<I>, Error> {
        let n = check::square("reverse Cuthill-McKee", self.shape())?;
        let pattern = CsrMatrix::from_parts(
            stream,
            (n, n),
            self.row_ptr().try_clone(stream)?,
            self.col_ind().try_clone(stream)?,
            stream.zeros(self.nnz())?,
            self.base(),
        );
        let graph = pattern.sum(stream, 1.0, 1.0, &pattern.transpose(stream)?)?;
        renumbering(stream, &graph)
    }
}

#[track_caller]
fn renumbering<I: SparseIndex>(
    stream: &Stream,
    graph: &CsrMatrix<f32, I>,
) -> Result<Buffer<I>, Error> {
    let (n, base) = (graph.rows(), graph.base());
    let indices = || stream.uninit::<I>(n);
    let (mut keys, mut sorted_keys) = (indices()?, indices()?);

    let (mut by_degree, mut perm) = (indices()?, indices()?);
    count_neighbours(stream, graph.row_ptr(), graph.col_ind(), &mut keys, base)?;
    let payload = Payload::positions(&mut by_degree);
    sort_by_key(stream, n, base, &keys, &mut sorted_keys, payload)?;
    invert_order(stream, &by_degree, &mut perm, base)?;
    let graph = graph.permute(stream, &perm)?.sort_within_rows(stream)?;
    let (ptr, col) = (graph.row_ptr(), graph.col_ind());

    let mut root = indices()?;
    let (mut found, mut finder) = (stream.uninit(n)?, stream.uninit(n)?);
    find_components(stream, ptr, col, &mut root, &mut found, base)?;
    // This list has only the roots, so the first search starts from them.
    let mut order = root.try_clone(stream)?;
    for _ in 0..2 {
        let (found, finder) = (&mut found, &mut finder);
        search_breadth_first(stream, ptr, col, &root, &mut order, found, finder, base)?;
    }

    let mut by_component = indices()?;
    gthr(stream, &root, &mut keys, &order, base)?;
    let payload = Payload::values(&order, &mut by_component);
    sort_by_key(stream, n, base, &keys, &mut sorted_keys, payload)?;
    number_backwards(stream, &by_component, &by_degree, &mut perm, base)?;
    Ok(perm)
}
