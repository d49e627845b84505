//! Conversions to and from the matrices of `sprs`, `faer` and `nalgebra-sparse`.

use num_complex::{Complex64, c64};
use sparse_kernels::prelude::*;
use sparse_kernels::{ForeignMatrix, OwnedForeignMatrix};

const SUMMED: [f64; 4] = [2.0, 0.0, 4.0, 5.0];

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// Out of order, with a duplicate, a stored zero and empty rows, under base one:
/// ```text
/// 2 . 0
/// . . .
/// . 4 5
/// . . .
/// ```
fn untidy(stream: &Stream) -> CooMatrix<f64, i32> {
    let (rows, cols, values) = ([3, 1, 3, 1, 3], [2, 3, 3, 1, 2], [1.0, 0.0, 5.0, 2.0, 3.0]);
    CooMatrix::from_host(stream, (4, 3), &rows, &cols, &values, IndexBase::One).unwrap()
}

fn empty<T: Element>(stream: &Stream, shape: (usize, usize)) -> CooMatrix<T, i64> {
    CooMatrix::from_host(stream, shape, &[], &[], &[], IndexBase::Zero).unwrap()
}

/// The arrays of `matrix` as a sorted CSR matrix under base one.
fn arrays(matrix: &impl ForeignMatrix<f64>) -> (Vec<i64>, Vec<i64>, Vec<f64>) {
    let stream = stream();
    let ours = CsrMatrix::from_foreign(&stream, matrix, IndexBase::One).unwrap();
    assert_eq!(ours.shape(), matrix.rows_and_cols());
    ours.sum_duplicates(&stream)
        .unwrap()
        .download(&stream)
        .unwrap()
}

/// Converts `untidy` from both formats and back, and matrices with no entries too.
fn convert<M: OwnedForeignMatrix<f64>>() -> M {
    let stream = stream();
    let from_csr: M = untidy(&stream)
        .to_csr(&stream)
        .unwrap()
        .to_foreign(&stream)
        .unwrap();
    let from_coo: M = untidy(&stream).to_foreign(&stream).unwrap();
    for foreign in [&from_csr, &from_coo] {
        assert_eq!(foreign.rows_and_cols(), (4, 3));
        assert_eq!(
            arrays(foreign),
            (vec![1, 3, 3, 5, 5], vec![1, 3, 2, 3], SUMMED.to_vec())
        );
    }
    for (rows, cols) in [(0, 0), (2, 0), (0, 2)] {
        let foreign: M = empty(&stream, (rows, cols)).to_foreign(&stream).unwrap();
        assert_eq!(arrays(&foreign), (vec![1; rows + 1], vec![], vec![]));
    }
    from_coo
}

/// Converts the 1 x 2 matrix whose second element is the sum of `values`.
fn sum<T: Element, M: OwnedForeignMatrix<T>>(values: [T; 2]) -> Option<Vec<(usize, usize, T)>> {
    let stream = stream();
    let ours = CooMatrix::from_host(&stream, (1, 2), &[0, 0], &[1, 1], &values, IndexBase::Zero);
    Some(
        ours.unwrap()
            .to_foreign::<M>(&stream)
            .ok()?
            .entries()
            .collect(),
    )
}

fn sums_complex<M: OwnedForeignMatrix<Complex64>>() {
    assert_eq!(
        sum::<_, M>([c64(1.0, 2.0), c64(3.0, 4.0)]).unwrap(),
        [(0, 1, c64(4.0, 6.0))]
    );
}

/// `wide` has 2^31 columns.
fn needs_i64(wide: &impl ForeignMatrix<f64>) {
    let stream = stream();
    let error = CsrMatrix::<f64, i32>::from_foreign(&stream, wide, IndexBase::One).unwrap_err();
    assert!(error.to_string().contains("i32"), "{error}");
    let ours = CooMatrix::<f64, i64>::from_foreign(&stream, wide, IndexBase::One).unwrap();
    assert_eq!(ours.cols(), 1 << 31);
}

#[test]
fn sprs() {
    use sprs::{CsMat, CsMatI, TriMat, TriMatI};
    let csr = convert::<CsMat<f64>>();
    assert_eq!(
        csr,
        CsMat::new(
            (4, 3),
            vec![0, 2, 2, 4, 4],
            vec![0, 2, 1, 2],
            SUMMED.to_vec()
        )
    );
    assert_eq!(arrays(&csr.to_csc()), arrays(&csr));
    assert_eq!(
        arrays(&csr.slice_outer(2..4)),
        (vec![1, 3, 3], vec![2, 3], vec![4.0, 5.0])
    );
    assert_eq!(convert::<CsMatI<f64, u16, i64>>().indices(), [0, 2, 1, 2]);
    assert_eq!(convert::<TriMat<f64>>().row_inds(), [2, 0, 2, 0, 2]);
    sums_complex::<CsMat<_>>();
    assert_eq!(sum::<i8, CsMat<_>>([100, 27]), Some(vec![(0, 1, 127)]));
    assert_eq!(sum::<i8, CsMat<_>>([100, 28]), None);
    needs_i64(&TriMat::from_triplets(
        (1, 1 << 31),
        vec![0],
        vec![(1 << 31) - 1],
        vec![1.0],
    ));

    let stream = stream();
    let wide = empty::<f64>(&stream, (1, 40_000));
    assert!(
        wide.to_foreign::<CsMatI<f64, i16>>(&stream)
            .unwrap_err()
            .to_string()
            .contains("i16")
    );
    assert!(wide.to_foreign::<TriMatI<f64, i16>>(&stream).is_err());
    assert!(
        empty::<f64>(&stream, (1 << 60, 1))
            .to_foreign::<CsMat<f64>>(&stream)
            .is_err()
    );
}

#[test]
fn faer() {
    use faer::sparse::{SparseColMat, SparseColMatRef, SparseRowMat, SymbolicSparseColMatRef};
    let csr = convert::<SparseRowMat<u32, f64>>();
    assert_eq!(
        (csr.row_ptr(), csr.col_idx()),
        (&[0, 2, 2, 4, 4][..], &[0, 2, 1, 2][..])
    );
    let csc = convert::<SparseColMat<usize, f64>>();
    assert_eq!(
        (csc.col_ptr(), csc.row_idx()),
        (&[0, 1, 2, 4][..], &[0, 2, 0, 2][..])
    );
    assert_eq!(
        (csr.val(), csc.val()),
        (&SUMMED[..], &[2.0, 4.0, 0.0, 5.0][..])
    );
    assert_eq!(arrays(&csr.as_ref()), arrays(&csc.as_ref()));
    sums_complex::<SparseColMat<u32, _>>();

    // A column may leave room to grow, which holds no entries.
    let roomy =
        SymbolicSparseColMatRef::<u32>::new_checked(2, 2, &[0, 2, 3], Some(&[1, 1]), &[1, 0, 0]);
    let roomy = SparseColMatRef::new(roomy, &[7.0, f64::NAN, 8.0]);
    assert_eq!(arrays(&roomy), (vec![1, 2, 3], vec![2, 1], vec![8.0, 7.0]));

    let stream = stream();
    let wide = empty::<f64>(&stream, (1, 1 << 31));
    needs_i64(
        &wide
            .to_foreign::<SparseRowMat<usize, f64>>(&stream)
            .unwrap(),
    );
    assert!(wide.to_foreign::<SparseRowMat<u32, f64>>(&stream).is_err());
}

#[test]
fn nalgebra() {
    use nalgebra_sparse::{CooMatrix, CscMatrix, CsrMatrix};
    let csr = convert::<CsrMatrix<f64>>();
    assert_eq!(
        csr.csr_data(),
        (&[0, 2, 2, 4, 4][..], &[0, 2, 1, 2][..], &SUMMED[..])
    );
    assert_eq!(convert::<CscMatrix<f64>>(), CscMatrix::from(&csr));
    assert_eq!(
        convert::<CooMatrix<f64>>().values(),
        [1.0, 0.0, 5.0, 2.0, 3.0]
    );
    sums_complex::<CsrMatrix<_>>();
    needs_i64(&CooMatrix::new(1, 1 << 31));
}
