//! Copies of buffers and matrices, and the views that give all of a matrix to a kernel.

use crate::support::*;

#[sparse_kernel]
fn add_positions_by_row<I: SparseIndex>(row_ptr: &[I], col: &[I], val: &mut [f64]) {
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            val[k] += (100 * row + 10 * col[k]) as f64;
        }
    }
}

#[sparse_kernel]
fn add_positions<I: SparseIndex>(row: &[I], col: &[I], val: &mut [f64]) {
    for k in 0..val.len() {
        val[k] += (100 * row[k] + 10 * col[k]) as f64;
    }
}

fn matrix(s: &Stream) -> Result<CsrMatrix<f64, i32>, Error> {
    CsrMatrix::from_host(s, (2, 3), &[1, 3, 4], &[1, 3, 2], &[1.0, 2.0, 3.0], One)
}

#[test]
fn a_copy_outlives_changes_to_its_source() -> Outcome {
    let s = stream();
    let (mut x, mut alpha) = (s.upload(&[1, 2, 3, 4])?, s.scalar(5.0)?);
    x.truncate(3);
    let whole = x.try_clone(&s)?;
    let part = x.slice(1..)?.to_buffer(&s)?;
    let beta = alpha.try_clone(&s)?;
    s.clear(&mut x)?;
    s.set(&mut alpha, 0.0)?;
    assert_holds(&s, &whole, &[1, 2, 3], "a buffer");
    assert_holds(&s, &part, &[2, 3], "a slice");
    assert_eq!(s.read(&beta)?, 5.0);
    assert!(s.zeros::<u8>(0)?.try_clone(&s)?.is_empty());
    Ok(())
}

#[test]
fn a_captured_copy_is_made_at_each_launch() -> Outcome {
    let s = stream();
    let (mut a, mut copy) = (matrix(&s)?, None);
    let graph = s.capture(|s| a.try_clone(s).map(|made| copy = Some(made)))?;
    s.write(&mut a.values_mut(), &[7.0, 8.0, 9.0])?;
    graph.launch(&s)?;
    let mut copy = copy.expect("the closure has run");
    assert_eq!(copy.download(&s)?, a.download(&s)?);
    assert_says(copy.view_mut(&s), &["no `Offsets`"]);
    Ok(())
}

#[test]
fn a_kernel_writes_the_values_of_a_copied_matrix() -> Outcome {
    let s = stream();
    let csr = matrix(&s)?;
    let mut copy = csr.try_clone(&s)?;
    let mut a = copy.view_mut(&s)?;
    add_positions_by_row(&s, a.offsets, a.col_ind, &mut a.values, a.base)?;
    let wanted = [1.0, 22.0, 113.0];
    assert_eq!((copy.shape(), copy.base()), ((2, 3), One));
    assert_holds(&s, copy.values(), &wanted, "the CSR copy");
    assert_holds(&s, csr.values(), &[1.0, 2.0, 3.0], "the CSR matrix");

    let coo = csr.to_coo(&s)?;
    let mut copy = coo.try_clone(&s)?;
    let mut a = copy.view_mut();
    add_positions(&s, a.row_ind, a.col_ind, &mut a.values, a.base)?;
    assert_holds(&s, copy.values(), &wanted, "the COO copy");
    assert_holds(&s, coo.values(), &[1.0, 2.0, 3.0], "the COO matrix");
    Ok(())
}
