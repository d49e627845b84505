//! Stores that meet, and checks that must stay under their guards.

// with: small(8 * n), zeros(8 * n + 1)
#[sparse_kernel]
fn branchless_filter(x: &[i32], out: &mut [i32]) -> usize {
    let mut n = 0;
    for i in 0..x.len() {
        out[n] = x[i];
        n += (x[i] > 0) as usize;
    }
    n
}

// with: b.ptr(), zeros(n)
#[sparse_kernel]
fn last_entry<I: SparseIndex>(ptr: &[I], out: &mut [i32]) {
    let n = out.len();
    for i in 0..n {
        for k in ptr[i]..ptr[i + 1] {
            out[n - 1 - i] = k as i32;
        }
    }
}

// with: b.ptr(), b.col(), 3, zeros(3 * n)
#[sparse_kernel]
fn reservoir<I: SparseIndex>(ptr: &[I], col: &[I], fan: usize, out: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let seen = k - ptr[i];
            let slot = if seen < fan { seen } else { (k * 2654435761 >> 7) % (seen + 1) };
            if slot < fan {
                out[i * fan + slot] = col[k] as i32;
            }
        }
    }
}

// with: small(8 * n), zeros(1)
#[sparse_kernel]
fn last_into_one_element(x: &[i32], out: &mut [u32]) {
    for i in 0..x.len() {
        if x[i] > 3 {
            out[0] = i as u32;
        }
    }
}

// with: small(8 * n), 4, 0
#[sparse_kernel]
fn guarded_stride(y: &mut [i64], w: usize, m: usize) {
    for i in 0..y.len() / 4 {
        if m != 0 {
            y[i * (w / m)] += 1;
        }
    }
    y[0] = 9;
}

// with: small(8 * n), zeros(8 * n + 1)
#[sparse_kernel]
fn overlapping_stores(x: &[i32], out: &mut [i32]) {
    for i in 0..x.len() {
        for j in 0..2 {
            out[i + j] = x[i];
        }
    }
}

// with: keys(8 * n, n), small(8 * n), zeros(n), zeros(n)
#[sparse_kernel]
fn repeated_keys<I: SparseIndex>(key: &[I], val: &[f64], out: &mut [f64], from: &mut [I]) {
    for k in 0..key.len() {
        out[key[k]] = val[k];
        from[key[k]] = k;
    }
}

// with: usize::MAX, small(8 * n)
#[sparse_kernel]
fn wrapping_index(back: usize, y: &mut [i32]) {
    for i in 1..y.len() {
        y[i.wrapping_add(back)] += 1;
    }
}

// with: n, 0, small(2)
#[sparse_kernel]
fn wrapping_bound(rows: usize, n: usize, y: &mut [i64]) {
    for i in 0..rows {
        for j in 0..n.wrapping_sub(1) {
            if j == 2 {
                break;
            }
            y[i * n + j] = y[i * n + j] * 3 + i as i64;
        }
    }
}
