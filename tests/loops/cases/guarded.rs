//! Loops that are parallel only by a guard, a bound or a test at the launch, and searches that leave from an inner loop.

// with: small(8 * n)
#[sparse_kernel]
fn even_points(u: &mut [i64]) {
    for i in 1..u.len() - 1 {
        if i % 2 == 0 {
            u[i] += u[i - 1] - u[i + 1];
        }
    }
}

// with: small(8 * n)
// may be refused
// least: 0
#[sparse_kernel]
fn every_third_point_reaches_the_next(u: &mut [i64]) {
    for i in 3..u.len() {
        if i % 3 == 1 {
            u[i] = u[i].max(u[i - 3]) + u[i - 1] % 2;
        }
    }
}

// with: 12, cast(keys(144, 50))
// least: 0
#[sparse_kernel]
fn shortest_paths(m: usize, d: &mut [u32]) {
    #[serial]
    for k in 0..m {
        for i in 0..m {
            if i != k {
                for j in 0..m {
                    d[i * m + j] = d[i * m + j].min(d[i * m + k] + d[k * m + j]);
                }
            }
        }
    }
}

// with: 9, small(81)
// least: 0
#[sparse_kernel]
fn eliminate(m: usize, w: &mut [i64]) {
    #[serial]
    for k in 0..m {
        let other = (k * 5 + 2) % m;
        if other != k {
            for j in 0..m {
                w.swap(k * m + j, other * m + j);
            }
        }
        for i in k + 1..m {
            let factor = w[i * m + k] % 3;
            for j in k + 1..m {
                w[i * m + j] -= factor * w[k * m + j];
            }
        }
    }
}

// with: small(8192)
// least: 0
#[sparse_kernel]
fn butterflies(x: &mut [i64]) {
    let mut h = 1;
    while h < x.len() {
        for i in (0..x.len()).step_by(2 * h) {
            for j in i..i + h {
                (x[j], x[j + h]) = (x[j] + x[j + h], x[j] - x[j + h]);
            }
        }
        h *= 2;
    }
}

// with: true, 4, n, small(4 * n)
#[sparse_kernel]
fn steps_in_one_array(wanted: bool, steps: usize, n: usize, u: &mut [i64]) {
    if wanted {
        for s in 1..steps {
            for i in 1..n - 1 {
                u[s * n + i] = u[(s - 1) * n + i - 1] + u[(s - 1) * n + i + 1];
            }
        }
    }
}

// with: b.ptr(), b.col(), n / 2
#[sparse_kernel]
fn first_late_row_with_neighbours<I: SparseIndex>(ptr: &[I], col: &[I], after: usize) -> (usize, usize) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i] + 1..ptr[i + 1] {
            if i > after && col[k - 1] + 9 > col[k] {
                return (i, k);
            }
        }
    }
    (0, 0)
}

// with: 30, small(30 * n)
#[sparse_kernel]
fn sort_each_line(width: usize, x: &mut [i32]) {
    for line in x.chunks_exact_mut(width) {
        line.sort_unstable();
    }
}

// with: small(8 * n), vec![7, 7]
#[sparse_kernel]
fn a_store_that_never_runs(x: &[i32], out: &mut [u32]) {
    for i in 0..x.len() {
        if x[i] > 100 {
            out[0] = i as u32;
        }
    }
    out[1] = 1;
}
