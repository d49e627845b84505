//! Nested loops.

// with: 24, a.ptr(), a.col(), small(a.nnz), small(24 * n), zeros(24 * n)
#[sparse_kernel]
fn spmm_entries_first<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], val: &[f32], x: &[f32], y: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for j in 0..d {
            y[i * d + j] = 0.0;
        }
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[i * d + j] += val[k] * x[col[k] * d + j];
            }
        }
    }
}

// with: 33, a.ptr(), a.col(), small(a.nnz), small(33 * n), zeros(33 * n)
#[sparse_kernel]
fn spmm_features_first<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], val: &[f32], x: &[f32], y: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for j in 0..d {
            let mut sum = 0.0;
            for k in ptr[i]..ptr[i + 1] {
                sum += val[k] * x[col[k] * d + j];
            }
            y[i * d + j] = sum.max(0.0);
        }
    }
}

// with: 32, a.ptr(), a.col(), small(32 * n), small(32 * n), zeros(a.nnz)
#[sparse_kernel]
fn sddmm<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], q: &[f32], x: &[f32], out: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let mut sum = 0.0;
            for j in 0..d {
                sum += q[i * d + j] * x[col[k] * d + j];
            }
            out[k] = sum;
        }
    }
}

// with: 32, b.ptr(), b.col(), small(b.nnz), small(32 * n), zeros(32 * n)
#[sparse_kernel]
fn spmm_transposed<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], val: &[f32], x: &[f32], y: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[col[k] * d + j] += val[k] * x[i * d + j];
            }
        }
    }
}

// with: 128, keys(n / 4, n / 4), small(32 * n), zeros(32 * n)
#[sparse_kernel]
fn gather_rows<I: SparseIndex>(d: usize, ind: &[I], table: &[f32], out: &mut [f32]) {
    for i in 0..ind.len() {
        for j in 0..d {
            out[i * d + j] = table[ind[i] * d + j];
        }
    }
}

// with: side(16 * n), small(16 * n), zeros(16 * n)
#[sparse_kernel]
fn stencil(n: usize, u: &[f32], v: &mut [f32]) {
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            v[i * n + j] = u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1];
        }
    }
}

// with: side(n), side(n) - 1, 9, small(9 * n)
#[sparse_kernel]
fn three_dimensions(nx: usize, ny: usize, nz: usize, u: &mut [f64]) {
    for k in 0..nz {
        for j in 0..ny {
            for i in 0..nx {
                u[(k * ny + j) * nx + i] *= (j % 3) as f64;
            }
        }
    }
}

// with: small(12 * n), small(n), zeros(12)
#[sparse_kernel]
fn few_long_dots(v: &[f64], w: &[f64], h: &mut [f64]) {
    let n = w.len();
    for j in 0..h.len() {
        let mut dot = 0.0;
        for i in 0..n {
            dot += v[j * n + i] * w[i];
        }
        h[j] = dot;
    }
}

// with: small(20 * n), zeros(20)
#[sparse_kernel]
fn column_sums(x: &[f64], sums: &mut [f64]) {
    let d = sums.len();
    for i in 0..x.len() / d {
        for j in 0..d {
            sums[j] += x[i * d + j];
        }
    }
}

// with: 8, 6, small(8 * n), small(6 * n), zeros(48)
#[sparse_kernel]
fn weight_gradient(p: usize, q: usize, x: &[f64], dy: &[f64], dw: &mut [f64]) {
    for r in 0..p {
        for c in 0..q {
            let mut sum = 0.0;
            for i in 0..x.len() / p {
                sum += x[i * p + r] * dy[i * q + c];
            }
            dw[r * q + c] = sum;
        }
    }
}

// with: 32, small(32 * n)
#[sparse_kernel]
fn log_softmax(d: usize, x: &mut [f64]) {
    for i in 0..x.len() / d {
        let (mut top, mut sum) = (f64::NEG_INFINITY, 0.0);
        for j in 0..d {
            top = top.max(x[i * d + j]);
        }
        for j in 0..d {
            sum += (x[i * d + j] - top).exp();
        }
        for j in 0..d {
            x[i * d + j] -= top + sum.ln();
        }
    }
}

// with: b.ptr(), b.col(), small(9 * b.nnz), small(3 * n), zeros(3 * n)
#[sparse_kernel]
fn blocks_of_three<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f32], x: &[f32], y: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        let mut sum = [0.0; 3];
        for k in ptr[i]..ptr[i + 1] {
            for r in 0..3 {
                for c in 0..3 {
                    sum[r] += val[9 * k + 3 * r + c] * x[3 * col[k] + c];
                }
            }
        }
        for r in 0..3 {
            y[3 * i + r] = sum[r];
        }
    }
}

// with: 2, a.ptr(), small(2 * a.nnz)
#[sparse_kernel]
fn softmax_by_heads<I: SparseIndex>(heads: usize, ptr: &[I], s: &mut [f64]) {
    for i in 0..ptr.len() - 1 {
        for h in 0..heads {
            let (mut top, mut sum) = (f64::NEG_INFINITY, 0.0);
            for k in ptr[i]..ptr[i + 1] {
                top = top.max(s[k * heads + h]);
            }
            for k in ptr[i]..ptr[i + 1] {
                sum += (s[k * heads + h] - top).exp();
            }
            for k in ptr[i]..ptr[i + 1] {
                s[k * heads + h] = (s[k * heads + h] - top).exp() / sum;
            }
        }
    }
}

// with: a.ptr(), a.diag(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn part_of_a_row<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        if i % 5 != 1 {
            let mut sum = 0.0;
            for k in ptr[i]..diag[i] {
                sum += val[k] * x[col[k]];
            }
            y[i] = sum;
        }
    }
}

// with: cast(a.ptr()), cast(a.col()), small(n), zeros(n)
#[sparse_kernel]
fn unsigned_offsets(starts: &[u32], col: &[u32], x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        let mut sum = 0.0;
        for k in starts[i] as usize..starts[i + 1] as usize {
            sum += x[col[k] as usize];
        }
        y[i] = sum;
    }
}

// with: a.ptr(), small(a.nnz), zeros(n)
#[sparse_fn]
fn row_sum<I: SparseIndex>(ptr: &[I], val: &[f64], i: usize) -> f64 {
    let mut sum = 0.0;
    for k in ptr[i]..ptr[i + 1] {
        sum += val[k];
    }
    sum
}

#[sparse_kernel]
fn loop_in_a_helper<I: SparseIndex>(ptr: &[I], val: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = row_sum(ptr, val, i);
    }
}

// with: a.ptr(), a.col(), vec![1, n / 2, 2], zeros(n)
#[sparse_kernel]
fn frontier_with_a_hub<I: SparseIndex>(ptr: &[I], col: &[I], frontier: &[I], seen: &mut [u32]) {
    for f in 0..frontier.len() {
        let u = frontier[f];
        for k in ptr[u]..ptr[u + 1] {
            let v = col[k];
            for q in ptr[v]..ptr[v + 1] {
                seen[col[q]] += 1;
            }
        }
    }
}

// with: keys(8 * n, 10), zeros(10)
#[sparse_kernel]
fn histogram<I: SparseIndex>(key: &[I], count: &mut [u32]) {
    for k in 0..key.len() {
        count[key[k]] += 1;
    }
}

// with: a.row(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn coo_product<I: SparseIndex>(row: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    for k in 0..val.len() {
        y[row[k]] += val[k] * x[col[k]];
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_fn]
fn sum_of(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i];
    }
    sum
}

#[sparse_kernel]
fn helper_before_a_loop(x: &[f64], y: &mut [f64]) {
    let total = sum_of(x);
    for i in 0..y.len() {
        y[i] = x[i] - total;
    }
}
