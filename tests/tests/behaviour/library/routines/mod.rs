//! Triangular solves, factorisations, sums, products, blocks and orderings, each against dense arithmetic on the host.

mod algebra;
mod blocks;
mod factors;
mod ordering;
mod triangular;

use crate::support::*;

/// Triplets on the host, in any order and with repeats.
#[derive(Clone)]
struct Triplets<T> {
    shape: (usize, usize),
    entries: Vec<(usize, usize, T)>,
}

impl<T: Scalar> Triplets<T> {
    fn random(shape: (usize, usize), count: usize, seed: usize) -> Self {
        let place = |k, bound| noise(k + (seed << 20), bound);
        let entries = (numbers(count, seed).into_iter().enumerate())
            .map(|(k, value)| (place(2 * k, shape.0), place(2 * k + 1, shape.1), value))
            .collect();
        Triplets { shape, entries }
    }

    fn real(n: usize, entries: &[(usize, usize, f64)]) -> Self {
        let entries = entries.iter().map(|&(i, j, v)| (i, j, number(v, 0.0)));
        Triplets {
            shape: (n, n),
            entries: entries.collect(),
        }
    }

    /// The same pattern with other values.
    fn times(&self, factor: T) -> Self {
        let entries = self.entries.iter().map(|&(i, j, v)| (i, j, factor * v));
        Triplets {
            shape: self.shape,
            entries: entries.collect(),
        }
    }

    fn coo<I: SparseIndex>(&self, stream: &Stream, base: IndexBase) -> CooMatrix<T, I> {
        let row = Vec::from_iter(self.entries.iter().map(|&(i, _, _)| i));
        let col = Vec::from_iter(self.entries.iter().map(|&(_, j, _)| j));
        let val = Vec::from_iter(self.entries.iter().map(|&(_, _, v)| v));
        let (row, col) = (stored(&row, base), stored(&col, base));
        CooMatrix::from_host(stream, self.shape, &row, &col, &val, base).unwrap()
    }

    fn csr<I: SparseIndex>(&self, stream: &Stream, base: IndexBase) -> CsrMatrix<T, I> {
        self.coo(stream, base).to_csr(stream).unwrap()
    }

    fn of<I: SparseIndex>(stream: &Stream, a: &CsrMatrix<T, I>) -> Self {
        let (row, col, val) = a.to_coo(stream).unwrap().download(stream).unwrap();
        let position = |index: I| index.to_position(a.base()).unwrap();
        let entries = (0..a.nnz()).map(|k| (position(row[k]), position(col[k]), val[k]));
        Triplets {
            shape: a.shape(),
            entries: entries.collect(),
        }
    }

    /// The row-major elements of `op(self)`.
    fn dense(&self, op: Operation) -> Vec<T> {
        let (rows, cols) = self.shape;
        let mut dense = vec![T::ZERO; rows * cols];
        for &(i, j, value) in &self.entries {
            match op {
                Operation::None => dense[i * cols + j] += value,
                Operation::Transpose => dense[j * rows + i] += value,
                _ => dense[j * rows + i] += value.conj(),
            }
        }
        dense
    }

    fn is_sorted_without_repeats(&self) -> bool {
        let places = self.entries.iter().map(|&(i, j, _)| (i, j));
        places.is_sorted_by(|left, right| left < right)
    }
}

const OPERATIONS: [Operation; 3] = [
    Operation::None,
    Operation::Transpose,
    Operation::ConjugateTranspose,
];

/// The product of two row-major matrices, of which the second has `n` columns.
fn dense_product<T: Scalar>(a: &[T], b: &[T], n: usize) -> Vec<T> {
    let element = |row: &[T], j: usize| {
        (row.iter().zip(b.chunks(n))).fold(T::ZERO, |sum, (&a, b)| sum + a * b[j])
    };
    let rows = a.chunks(b.len() / n);
    rows.flat_map(|row| (0..n).map(move |j| element(row, j)))
        .collect()
}

#[track_caller]
fn assert_near<T: Scalar>(got: &[T], wanted: &[T]) {
    assert_eq!(got.len(), wanted.len());
    let tolerance = T::Real::EPSILON * T::Real::from_f64(4096.0);
    for (i, (&got, &wanted)) in got.iter().zip(wanted).enumerate() {
        assert!(
            (got - wanted).abs() <= tolerance,
            "element {i} is {got:?}, not {wanted:?}"
        );
    }
}
