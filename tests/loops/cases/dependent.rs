//! Loops whose iterations depend on each other, with no mark. Each gives the serial result or does not compile.

// with: small(n), zeros(n)
// may be refused
#[sparse_kernel]
fn copy_until_zero(x: &[i32], y: &mut [i32]) {
    for i in 0..x.len() {
        if x[i] == 0 && i > x.len() / 3 {
            break;
        }
        y[i] = x[i];
    }
}

// with: n, small(3 * n + 1)
// may be refused
#[sparse_kernel]
fn into_the_next_block(blocks: usize, y: &mut [f32]) {
    for i in 0..blocks {
        y[i * 3 + 3] = y[i * 3];
    }
}

// with: small(n)
// may be refused
#[sparse_kernel]
fn shift_left(y: &mut [i32]) {
    for i in 0..y.len() - 1 {
        y[i] = y[i + 1];
    }
}

// with: g.ptr(), g.diag(), g.col(), g.val(), small(g.n)
// may be refused
#[sparse_kernel]
fn unmarked_solve<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], x: &mut [f64]) {
    for i in 0..x.len() {
        for k in ptr[i]..diag[i] {
            x[i] -= val[k] * x[col[k]];
        }
        x[i] /= val[diag[i]];
    }
}
