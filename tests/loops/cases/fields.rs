//! Nests from graph learning, imaging, finite elements, statistics and physics, with sizes on both sides of what the
//! schedules tell apart.

// with: 70, 50, 90, small(70 * 50), small(50 * 90), small(70 * 90)
// least: 1
#[sparse_kernel]
fn small_dense_product(m: usize, p: usize, q: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    for i in 0..m {
        for k in 0..p {
            for j in 0..q {
                c[i * q + j] += a[i * p + k] * b[k * q + j];
            }
        }
    }
}

// with: 0, b.ptr(), small(4)
// least: 0
#[sparse_kernel]
fn no_features<I: SparseIndex>(d: usize, ptr: &[I], y: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[i * d + j] += k as f32;
            }
        }
    }
    y[0] = 9.0;
}

// with: 5, a.ptr(), a.col(), small(5 * n), small(5 * n)
#[sparse_kernel]
fn greatest_neighbour<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], x: &[i32], y: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let from = col[k];
            for j in 0..d {
                y[i * d + j] = y[i * d + j].max(x[from * d + j]);
            }
        }
    }
}

// with: 4, b.ptr(), b.col(), small(4 * n), zeros(4 * n)
#[sparse_kernel]
fn mean_of_neighbours<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], x: &[f64], y: &mut [f64]) {
    for i in 0..ptr.len() - 1 {
        let degree = (ptr[i + 1] - ptr[i]) as f64;
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[i * d + j] += x[col[k] * d + j];
            }
        }
        for j in 0..d {
            y[i * d + j] /= degree;
        }
    }
}

// with: n, 7, small(7 * n), small(7)
#[sparse_kernel]
fn scale_columns_in_fortran_order(rows: usize, columns: usize, a: &mut [f64], scale: &[f64]) {
    for i in 0..rows {
        for j in 0..columns {
            a[j * rows + i] *= scale[j];
        }
    }
}

// with: side(8 * n), small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn transpose_an_image(n: usize, image: &[i32], turned: &mut [i32]) {
    for i in 0..n {
        for j in 0..n {
            turned[j * n + i] = image[i * n + j];
        }
    }
}

// with: side(4 * n), 3, small(4 * n), small(9), zeros(4 * n)
#[sparse_kernel]
fn convolution(n: usize, width: usize, image: &[f32], filter: &[f32], out: &mut [f32]) {
    for i in 0..n - width {
        for j in 0..n - width {
            let mut sum = 0.0;
            for r in 0..width {
                for c in 0..width {
                    sum += image[(i + r) * n + j + c] * filter[r * width + c];
                }
            }
            out[i * n + j] = sum;
        }
    }
}

// with: side(8 * n), small(8 * n)
#[sparse_kernel]
fn roughness(n: usize, u: &[i64]) -> (i64, i64) {
    let (mut total, mut worst) = (0, 0);
    for i in 1..n {
        for j in 1..n {
            let step = (u[i * n + j] - u[(i - 1) * n + j - 1]).abs();
            total += step;
            worst = worst.max(step);
        }
    }
    (total, worst)
}

// with: 3, 2, side(n), small(6 * n), small(2)
#[sparse_kernel]
fn bias_of_channels(batch: usize, channels: usize, n: usize, x: &mut [f32], bias: &[f32]) {
    for b in 0..batch {
        for c in 0..channels {
            for i in 0..n {
                for j in 0..n {
                    x[((b * channels + c) * n + i) * n + j] += bias[c];
                }
            }
        }
    }
}

// with: 5, small(40 * n)
#[sparse_kernel]
fn centre_a_few_long_series(series: usize, x: &mut [i64]) {
    let len = x.len() / series;
    for s in 0..series {
        let (mut least, mut sum) = (i64::MAX, 0);
        for t in 0..len {
            least = least.min(x[s * len + t]);
        }
        for t in 0..len {
            sum += x[s * len + t] - least;
        }
        for t in 0..len {
            x[s * len + t] = x[s * len + t] * 3 - sum;
        }
    }
}

// with: vec![0, 3, 3, 4 * n, 4 * n + 1, 16 * n], small(16 * n), zeros(5)
#[sparse_kernel]
fn normalise_uneven_segments<I: SparseIndex>(ptr: &[I], x: &mut [f64], norms: &mut [f64]) {
    for s in 0..norms.len() {
        let mut squares = 1.0;
        for k in ptr[s]..ptr[s + 1] {
            squares += x[k] * x[k];
        }
        norms[s] = squares;
        if s != 2 {
            for k in ptr[s]..ptr[s + 1] {
                x[k] /= squares;
            }
        }
    }
}

// with: 4, small(32 * n), zeros(4)
#[sparse_kernel]
fn peak_of_each_signal(signals: usize, x: &[f32], peak: &mut [u32]) {
    let len = x.len() / signals;
    for s in 0..signals {
        let (mut best, mut at) = (f32::NEG_INFINITY, 0);
        for t in 0..len {
            if x[s * len + t] >= best {
                best = x[s * len + t];
                at = t;
            }
        }
        peak[s] = at as u32;
    }
}

// with: 3, keys(8 * n, 6), small(24 * n), zeros(18), zeros(6)
#[sparse_kernel]
fn sums_of_clusters<I: SparseIndex>(d: usize, cluster: &[I], x: &[f64], sums: &mut [f64], members: &mut [u32]) {
    for i in 0..cluster.len() {
        members[cluster[i]] += 1;
    }
    for i in 0..cluster.len() {
        for j in 0..d {
            sums[cluster[i] * d + j] += x[i * d + j];
        }
    }
}

// with: keys(8 * n, 3), keys(8 * n, n), small(8 * n), zeros(3), zeros(3), zeros(n)
#[sparse_kernel]
fn few_keys_beside_many<I: SparseIndex>(
    kind: &[I],
    owner: &[I],
    x: &[i32],
    top: &mut [i32],
    parity: &mut [u8],
    total: &mut [i32],
) {
    for i in 0..x.len() {
        top[kind[i]] = top[kind[i]].max(x[i] + i as i32);
        parity[kind[i]] ^= x[i] as u8;
        total[owner[i]] += x[i];
    }
}

// with: 4, keys(4 * n, n), small(16 * n), small(n), zeros(n)
#[sparse_kernel]
fn element_by_element<I: SparseIndex>(corners: usize, node: &[I], stiffness: &[f64], u: &[f64], force: &mut [f64]) {
    for e in 0..node.len() / corners {
        for r in 0..corners {
            let mut sum = 0.0;
            for c in 0..corners {
                sum += stiffness[(e * corners + r) * corners + c] * u[node[e * corners + c]];
            }
            force[node[e * corners + r]] += sum;
        }
    }
}

// with: small(side(16 * n)), small(side(16 * n)), zeros(side(16 * n))
#[sparse_kernel]
fn all_pairs(x: &[f64], mass: &[f64], pull: &mut [f64]) {
    for i in 0..x.len() {
        for j in 0..x.len() {
            pull[i] += mass[j] * (x[j] - x[i]);
        }
    }
}

// with: side(16 * n), small(16 * n), small(side(16 * n)), zeros(side(16 * n))
#[sparse_kernel]
fn lower_triangle_times_vector(n: usize, a: &[f64], x: &[f64], y: &mut [f64]) {
    for i in 0..n {
        for j in 0..=i {
            y[i] += a[i * n + j] * x[j];
        }
    }
}

// with: small(4 * n), zeros(9)
#[sparse_kernel]
fn autocorrelation(x: &[i64], by_lag: &mut [i64]) {
    for lag in 0..by_lag.len() {
        for t in lag..x.len() {
            by_lag[lag] += x[t] * x[t - lag];
        }
    }
}

// with: 50, small(8 * n)
#[sparse_kernel]
fn running_sums_of_lines(width: usize, image: &mut [i32]) {
    for line in 0..image.len() / width {
        let mut sum = 0;
        for j in 0..width {
            sum += image[line * width + j];
            image[line * width + j] = sum;
        }
    }
}

// with: 3, small(24 * n), zeros(3)
#[sparse_kernel]
fn deflate_for_two_rounds(vectors: usize, v: &mut [i64], sums: &mut [i64]) -> i64 {
    let len = v.len() / vectors;
    let mut rounds = 0;
    while rounds < 2 {
        for s in 0..vectors {
            let mut sum = 0;
            for t in 0..len {
                sum += v[s * len + t];
            }
            sums[s] = sum;
        }
        let first = sums[0];
        for t in 0..v.len() {
            v[t] -= first % 5;
        }
        rounds += 1;
    }
    sums[1]
}

// The bound of the dense loop would wrap without its guard.
// with: 0, b.ptr(), b.col(), small(1), zeros(1)
// least: 0
#[sparse_kernel]
fn differences_of_no_features<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], x: &[f32], y: &mut [f32]) {
    y.fill(1.0);
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            if d > 0 {
                for j in 0..d - 1 {
                    y[i * d + j] += x[col[k] * d + j + 1] - x[col[k] * d + j];
                }
            }
        }
    }
}
