//! More ways of writing loops with slices, iterators and structs.

// with: small(8 * n), small(8 * n)
#[sparse_kernel]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y.iter()).map(|(a, b)| a * b).sum()
}

// with: small(8 * n)
#[sparse_kernel]
fn argmax(x: &[f64]) -> (usize, usize) {
    let (i, _) = x.iter().enumerate().max_by(|a, b| a.1.partial_cmp(b.1).unwrap()).unwrap();
    let j = (0..x.len()).min_by(|&a, &b| x[a].abs().total_cmp(&x[b].abs())).unwrap_or(0);
    (i, j)
}

// with: small(8 * n)
#[sparse_kernel]
fn fold_pair(x: &[f64]) -> (f64, f64) {
    x.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(lo, hi), &v| (lo.min(v), hi.max(v)))
}

// with: small(8 * n)
#[sparse_kernel]
fn fold_argmax(x: &[f64]) -> (usize, f64) {
    x.iter().enumerate().fold((0, f64::MIN), |best, (i, &v)| if v > best.1 { (i, v) } else { best })
}

// with: small(8 * n)
#[sparse_kernel]
fn reduced(x: &[f64]) -> (f64, i64) {
    (x.iter().copied().reduce(f64::max).unwrap_or(0.0), x.iter().map(|&v| v as i64).reduce(|a, b| a + b).unwrap())
}

// with: small(8 * n)
#[sparse_kernel]
fn searches(x: &[i32]) -> (usize, i32, bool, i32, i32) {
    (x.iter().position(|&v| v == 4).unwrap_or(usize::MAX), *x.iter().min().unwrap(), x.contains(&77), x.iter().copied().find(|v| v % 3 == 2).unwrap_or(-1), x.iter().filter(|v| **v > 2).last().copied().unwrap_or(0))
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn compact(x: &[f32], out: &mut [f32]) {
    for (k, v) in x.iter().filter(|v| **v > 0.0).enumerate() {
        out[k] = *v;
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn stencil(x: &[f64], y: &mut [f64]) {
    for (out, w) in y[1..].iter_mut().zip(x.windows(3)) {
        *out = w[0] - 2.0 * w[1] + w[2];
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn reversed(x: &[f64], y: &mut [f64]) {
    y.iter_mut().zip(x.iter().rev()).for_each(|(y, x)| *y = *x);
}

// with: small(8 * n)
#[sparse_kernel]
fn reverse_in_place(y: &mut [f64]) {
    y.reverse();
}

// with: 7, small(8 * n), zeros(2 * n)
#[sparse_kernel]
fn chunk_means(d: usize, x: &[f64], y: &mut [f64]) {
    for (out, c) in y.iter_mut().zip(x.chunks(d)) {
        *out = c.iter().sum::<f64>() / c.len() as f64;
    }
}

// with: 7, small(8 * n)
#[sparse_kernel]
fn ragged_chunks(d: usize, x: &mut [f64]) {
    for (i, c) in x.chunks_mut(d).enumerate() {
        let first = c[0];
        for v in c.iter_mut().skip(1) {
            *v += first + i as f64;
        }
    }
}

// with: 16, small(16 * n)
#[sparse_kernel]
fn softmax(d: usize, x: &mut [f64]) {
    for i in 0..x.len() / d {
        let row = &mut x[i * d..(i + 1) * d];
        let top = row.iter().cloned().fold(f64::NEG_INFINITY, f64::max);
        row.iter_mut().for_each(|v| *v = (*v - top).exp());
        let sum: f64 = row.iter().sum();
        for j in 0..row.len() {
            row[j] /= sum;
        }
    }
}

// with: a.ptr(), small(a.nnz)
#[sparse_kernel]
fn row_normalise<I: SparseIndex>(ptr: &[I], val: &mut [f64]) {
    for w in ptr.windows(2) {
        let row = &mut val[w[0]..w[1]];
        let norm = row.iter().map(|v| v.powi(2)).sum::<f64>().sqrt();
        if norm > 0.0 {
            for v in row {
                *v /= norm;
            }
        }
    }
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn spmv_indexed_rows<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        let cols = &col[ptr[i]..ptr[i + 1]];
        let vals = &val[ptr[i]..ptr[i + 1]];
        let mut s = 0.0;
        for k in 0..cols.len() {
            s += vals[k] * x[cols[k]];
        }
        y[i] = s;
    }
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn spmv_range_map<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    y.iter_mut().enumerate().for_each(|(i, out)| {
        *out = (ptr[i]..ptr[i + 1]).map(|k| val[k] * x[col[k]]).sum();
    });
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn spmv_transposed<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    for ((&start, &end), xi) in ptr.iter().zip(&ptr[1..]).zip(x) {
        for (&j, v) in col[start..end].iter().zip(&val[start..end]) {
            y[j] += v * xi;
        }
    }
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), zeros(n)
#[sparse_kernel]
fn spmv_skip_take<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = col.iter().zip(val).skip(ptr[i]).take(ptr[i + 1] - ptr[i]).map(|(j, v)| v * x[*j]).sum();
    }
}

// with: a.ptr(), a.col(), small(a.nnz), zeros(n)
#[sparse_kernel]
fn diagonal<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], d: &mut [f64]) {
    for (i, out) in d.iter_mut().enumerate() {
        let range = ptr[i]..ptr[i + 1];
        *out = col[range.clone()].iter().position(|&j| j == i).map_or(0.0, |k| val[range.start + k]);
    }
}

// with: b.ptr(), small(b.nnz)
#[sparse_fn]
fn insertion(row: &mut [i32]) {
    for a in 1..row.len() {
        let mut b = a;
        while b > 0 && row[b - 1] > row[b] {
            row.swap(b - 1, b);
            b -= 1;
        }
    }
}

#[sparse_kernel]
fn own_sort<I: SparseIndex>(ptr: &[I], val: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        insertion(&mut val[ptr[i]..ptr[i + 1]]);
    }
}

// with: b.ptr(), small(b.nnz)
#[sparse_kernel]
fn rows_reversed<I: SparseIndex>(ptr: &[I], val: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        let row = &mut val[ptr[i]..ptr[i + 1]];
        row.reverse();
        if let Some(last) = row.last_mut() {
            *last += 1;
        }
        if let [first, ..] = row {
            *first *= 2;
        }
    }
}

// with: small(8 * n)
#[sparse_kernel]
fn halves(x: &mut [f64]) {
    let n = x.len() / 2;
    let (low, high) = x.split_at_mut(n);
    for (a, b) in low.iter_mut().zip(high) {
        (*a, *b) = (*a + *b, *a - *b);
    }
}

// with: small(8 * n)
#[sparse_kernel]
fn prefix(x: &mut [i64]) {
    let mut sum = 0;
    for v in x.iter_mut() {
        sum += *v;
        *v = sum;
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn median(x: &[i32], y: &mut [i32]) {
    for (i, w) in x.windows(5).enumerate() {
        let mut local = [0; 5];
        local.copy_from_slice(w);
        local.sort();
        y[i] = local[2];
    }
}

// with: small(8 * n), zeros(16)
#[sparse_kernel]
fn histogram(x: &[f32], bins: &mut [usize]) {
    for &v in x {
        let at = ((v + 4.0).max(0.0) as usize).min(bins.len() - 1);
        if let Some(bin) = bins.get_mut(at) {
            *bin += 1;
        }
    }
}

// with: keys(8 * n, n), zeros(n)
#[sparse_kernel]
fn marks(ind: &[usize], seen: &mut [bool]) {
    for &i in ind {
        seen[i] |= i % 3 == 0;
    }
}

// with: 0.5, small::<f32>(4 * n).chunks(4).map(|p| Body { at: [p[0], p[1]], speed: [p[2], p[3]], id: 3 }).collect()
#[sparse_type]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub at: [f32; 2],
    pub speed: [f32; 2],
    pub id: u32,
}

#[sparse_kernel]
fn bodies(dt: f32, all: &mut [Body]) -> f32 {
    let mut energy = 0.0f32;
    for body in all.iter_mut() {
        let Body { at, speed, id } = body;
        for d in 0..2 {
            at[d] += dt * speed[d];
        }
        *id += 1;
        energy = energy.max(speed[0].hypot(speed[1]).floor());
    }
    energy
}

// with: grouped(small(3 * n)), grouped(keys(4 * n, n)), zeros(n)
#[sparse_kernel]
fn springs<I: SparseIndex>(at: &[[f64; 3]], edges: &[[I; 2]], force: &mut [[f64; 3]]) {
    for &[a, b] in edges {
        for d in 0..3 {
            let pull = at[b][d] - at[a][d];
            force[a][d] += pull;
            force[b][d] -= pull;
        }
    }
}

// with: grouped(small(3 * n))
#[sparse_kernel]
fn bounding(at: &[[f64; 3]]) -> (f64, f64) {
    let mut low = [f64::MAX; 3];
    for p in at {
        for (l, v) in low.iter_mut().zip(p) {
            *l = l.min(*v);
        }
    }
    (low[0], low[2])
}

// with: small(8 * n)
#[sparse_kernel]
fn optional_best(x: &[f64]) -> usize {
    let mut best: Option<(usize, f64)> = None;
    for (i, &v) in x.iter().enumerate() {
        if best.is_none_or(|(_, top)| v > top) {
            best = Some((i, v));
        }
    }
    best.map_or(0, |(i, _)| i)
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn strided(x: &[f64], y: &mut [f64]) {
    for (a, b) in y.iter_mut().step_by(2).zip(x.iter().skip(1).step_by(2)) {
        *a = b.sin() * std::f64::consts::PI;
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn neighbours(x: &[f64], y: &mut [f64]) {
    for (i, out) in y.iter_mut().enumerate() {
        *out = [-1isize, 1].iter().filter_map(|&d| i.checked_add_signed(d)).filter_map(|j| x.get(j)).sum();
    }
}

// with: (0..n).map(|k| 2 * k).collect(), (0..n).map(|k| if k == n / 2 { 7 } else { 2 * k }).collect()
#[sparse_kernel]
fn first_missing(sorted: &[usize], wanted: &[usize]) -> usize {
    for i in 0..wanted.len() {
        if sorted.binary_search(&wanted[i]).is_err() {
            return i;
        }
    }
    wanted.len()
}

// with: (0..=255).collect(), zeros(256)
#[sparse_kernel]
fn classes_of_bytes(text: &[u8], class: &mut [u8]) {
    for (class, &byte) in class.iter_mut().zip(text) {
        *class = match byte {
            b'_' => 1,
            _ if byte.is_ascii_whitespace() => 2,
            _ if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase() ^ (byte.to_ascii_uppercase() >> 1),
            _ => b'?',
        };
    }
}

// with: small(8 * n), zeros(8 * n + 1)
#[sparse_kernel]
fn last_of_each_run(x: &[i32], last: &mut [u32]) -> usize {
    let mut run = 0;
    for i in 1..x.len() {
        if x[i] != x[i - 1] {
            run += 1;
        }
        last[run] = i as u32;
    }
    run
}
