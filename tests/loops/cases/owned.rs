//! Iterations that keep to their own elements, in ways that take a proof.

// with: b.ptr(), b.val()
#[sparse_kernel]
fn scale_by_first<I: SparseIndex>(ptr: &[I], val: &mut [f64]) {
    for i in 0..ptr.len() - 1 {
        let first = val[ptr[i]];
        for k in ptr[i] + 1..ptr[i + 1] {
            val[k] /= first;
        }
    }
}

// with: b.ptr(), small(b.nnz)
#[sparse_kernel]
fn insertion_sort<I: SparseIndex>(ptr: &[I], val: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i] + 1..ptr[i + 1] {
            let mut j = k;
            while j > ptr[i] && val[j - 1] > val[j] {
                val.swap(j - 1, j);
                j -= 1;
            }
        }
    }
}

// with: 10, keys(n, 10), small(10 * n), zeros(10 * n)
#[sparse_kernel]
fn cross_entropy<I: SparseIndex>(d: usize, label: &[I], p: &[f32], grad: &mut [f32]) {
    for i in 0..label.len() {
        for j in 0..d {
            grad[i * d + j] = p[i * d + j];
        }
        grad[i * d + label[i]] -= 1.0;
    }
}

// with: 3 * n, small(9 * n)
#[sparse_kernel]
fn planes(n: usize, u: &mut [f64]) {
    for i in 0..n {
        u[n + i] *= u[i];
        u[2 * n + i] *= u[i];
    }
}

// with: small(8 * n)
#[sparse_kernel]
fn red_black(u: &mut [f64]) {
    for i in (1..u.len() - 1).step_by(2) {
        u[i] = 0.5 * (u[i - 1] + u[i + 1]);
    }
}

// with: shuffled(n), small(3 * n)
#[sparse_kernel]
fn distinct_blocks<I: SparseIndex>(#[distinct] nodes: &[I], x: &mut [f64]) {
    for q in 0..nodes.len() {
        for d in 0..3 {
            x[3 * nodes[q] + d] *= 0.5;
        }
    }
}

// with: small(8 * n)
#[sparse_fn]
fn at(x: &[f64], i: usize) -> f64 {
    x[i]
}

#[sparse_kernel]
fn helper_reads_own(y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = at(y, i) * 2.0;
    }
}
