//! `f16` and `bf16` as stored types.

use crate::support::*;
use half::{bf16, f16};
use sparse_kernels::{gthr, sctr};

#[sparse_kernel]
fn mixed_product<H: Element, I: SparseIndex>(
    row_ptr: &[I],
    col: &[I],
    val: &[H],
    x: &[f32],
    y: &mut [H],
) {
    for row in 0..y.len() {
        let mut sum = 0.0;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] as f32 * x[col[k]];
        }
        y[row] = sum as H;
    }
}

fn check<H: Element>(round: fn(f32) -> H) -> Outcome {
    let s = &stream();
    let a = Pattern::skewed();
    let (exact, x) = (
        numbers::<f32>(a.nnz(), 1),
        (0..a.cols).map(|j| j as f32).collect::<Vec<_>>(),
    );
    let val: Vec<H> = exact.iter().copied().map(round).collect();
    let m = a.matrix::<H, i32>(s, &val, Zero);

    let mut y = s.zeros(a.rows())?;
    mixed_product(
        s,
        m.row_ptr(),
        m.col_ind(),
        m.values(),
        &s.upload(&x)?,
        &mut y,
        Zero,
    )?;
    assert_holds(
        s,
        &y,
        &a.per_row(|row| round(row.map(|k| exact[k] * x[a.col[k]]).sum())),
        "product",
    );

    let mut order: Vec<usize> = (0..a.nnz()).collect();
    order.sort_by_key(|&k| a.col[k]);
    let by_column: Vec<H> = order.iter().map(|&k| val[k]).collect();
    assert_holds(s, m.transpose(s)?.values(), &by_column, "transpose");

    let (order, mut gathered, mut back) = (
        indices::<i32>(s, &order, Zero),
        s.zeros(a.nnz())?,
        s.zeros(a.nnz())?,
    );
    gthr(s, m.values(), &mut gathered, &order, Zero)?;
    assert_holds(s, &gathered, &by_column, "gather");
    sctr(s, &gathered, &order, &mut back, Zero)?;
    assert_holds(s, &back, &val, "scatter");
    Ok(())
}

#[test]
fn halves_are_moved_and_converted() -> Outcome {
    check(f16::from_f32)?;
    check(bf16::from_f32)
}
