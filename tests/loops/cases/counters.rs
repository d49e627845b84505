//! Counting sorts, and other loops whose keyed update steps a counter.

// with: keys(8 * n, n), keys(8 * n, 50), small(8 * n), zeros(n + 1), zeros(8 * n), zeros(8 * n)
#[sparse_kernel]
fn triplets_by_row<I: SparseIndex>(row: &[I], col: &[I], val: &[f64], next: &mut [I], out_col: &mut [I], out: &mut [f64]) {
    for k in 0..row.len() {
        if row[k] + 1 < next.len() {
            next[row[k] + 1] += 1;
        }
    }
    for i in 1..next.len() {
        next[i] += next[i - 1];
    }
    for k in 0..row.len() {
        let at = next[row[k]];
        out_col[at] = col[k];
        out[at] = val[k];
        next[row[k]] = at + 1;
    }
}

// with: small(8 * n), zeros(9), zeros(8 * n)
#[sparse_kernel]
fn backwards_by_computed_key(x: &[i32], ends: &mut [u32], order: &mut [u32]) {
    for k in 0..x.len() {
        ends[(x[k] + 4) as usize] += 1;
    }
    for bin in 1..ends.len() {
        ends[bin] += ends[bin - 1];
    }
    for k in (0..x.len()).rev() {
        let bin = (x[k] + 4) as usize;
        ends[bin] -= 1;
        order[ends[bin] as usize] = k as u32;
    }
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), zeros(n + 1), zeros(2 * a.nnz), zeros(a.nnz)
#[sparse_kernel]
fn scaled_pairs_by_half_column<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f32], scale: &[f32], next: &mut [I], pairs: &mut [f32], went: &mut [I]) {
    for k in 0..col.len() {
        next[col[k] / 2 + 1] += 2;
    }
    for j in 1..next.len() {
        next[j] += next[j - 1];
    }
    for i in 0..scale.len() {
        let factor = scale[i];
        for k in ptr[i]..ptr[i + 1] {
            let at = next[col[k] / 2];
            next[col[k] / 2] += 2;
            pairs[at] = if val[k] > 0.0 { factor * val[k] } else { factor };
            went[k] = at;
        }
    }
}

// The counters overlap, so the last store must stay.
// with: keys(8 * n, n), small(8 * n), keys(n, n), zeros(9 * n)
#[sparse_kernel]
fn counters_that_meet<I: SparseIndex>(key: &[I], x: &[f32], next: &mut [I], out: &mut [f32]) {
    for k in 0..key.len() {
        out[next[key[k]]] = x[k];
        next[key[k]] += 1;
    }
}

// The rows do not start at the first entry, and leave the last ones out.
// with: a.ptr()[1..n].to_vec(), a.col(), zeros(n), zeros(a.nnz)
#[sparse_kernel]
fn ranks_in_some_rows<I: SparseIndex>(starts: &[I], col: &[I], seen: &mut [i64], rank: &mut [i64]) {
    for i in 0..starts.len() - 1 {
        for k in starts[i]..starts[i + 1] {
            seen[col[k]] -= 3;
            rank[k] = seen[col[k]];
        }
    }
}

// with: a.ptr(), a.col(), small(a.nnz), zeros(n), zeros(a.nnz), zeros(a.nnz)
#[sparse_kernel]
fn sums_along_the_row<I: SparseIndex>(ptr: &[I], col: &[I], val: &[i32], seen: &mut [u32], rank: &mut [u32], sums: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        let mut sum = 0;
        for k in ptr[i]..ptr[i + 1] {
            sum += val[k];
            sums[k] = sum;
            rank[k] = seen[col[k]];
            seen[col[k]] += 1;
        }
    }
}

// The row's first load must not see the row's own stores.
// with: a.ptr(), a.col(), zeros(n), zeros(a.nnz), small(a.nnz + 1)
#[sparse_kernel]
fn shifted_by_the_first<I: SparseIndex>(ptr: &[I], col: &[I], seen: &mut [u32], rank: &mut [u32], x: &mut [i32]) {
    for i in 0..ptr.len() - 1 {
        let first = if ptr[i] < ptr[i + 1] { x[ptr[i]] } else { 0 };
        for k in ptr[i]..ptr[i + 1] {
            x[k] += first;
            rank[k] = seen[col[k]];
            seen[col[k]] += 1;
        }
    }
}

// with: a.ptr(), a.col(), zeros(n), zeros(a.nnz)
#[sparse_kernel]
fn transpose_from_the_back<I: SparseIndex>(ptr: &[I], col: &[I], ends: &mut [I], row: &mut [I]) {
    for k in 0..col.len() {
        ends[col[k]] += 1;
    }
    for j in 1..ends.len() {
        ends[j] += ends[j - 1];
    }
    for i in (0..ptr.len() - 1).rev() {
        for k in (ptr[i]..ptr[i + 1]).rev() {
            ends[col[k]] -= 1;
            row[ends[col[k]]] = i;
        }
    }
}

// with: 3, a.ptr(), a.col(), zeros(n), zeros(a.nnz)
#[sparse_kernel]
fn ranks_of_sampled_entries<I: SparseIndex>(step: usize, ptr: &[I], col: &[I], seen: &mut [u32], rank: &mut [u32]) {
    for i in 0..ptr.len() - 1 {
        for k in (ptr[i]..ptr[i + 1]).step_by(step) {
            rank[k] = seen[col[k]];
            seen[col[k]] += 1;
        }
    }
}

// with: a.ptr(), a.col(), zeros(n), zeros(n)
#[sparse_kernel]
fn hashes_by_reversed_slices<I: SparseIndex>(ptr: &[I], col: &[I], state: &mut [u32], digest: &mut [u32]) {
    for i in 0..digest.len() {
        let mut sum = 0u32;
        for &j in col[ptr[i]..ptr[i + 1]].iter().rev() {
            state[j] = state[j].wrapping_mul(3).wrapping_add(i as u32);
            sum ^= state[j];
        }
        digest[i] = sum;
    }
}

// with: 6, keys(6 * n, 40), zeros(40), zeros(6 * n)
#[sparse_kernel]
fn ranks_over_an_inclusive_range<I: SparseIndex>(width: u32, key: &[I], seen: &mut [u32], rank: &mut [u32]) {
    for i in 0..key.len() / width as usize {
        for slot in (1..=width).rev() {
            let at = i * width as usize + slot as usize - 1;
            rank[at] = seen[key[at]];
            seen[key[at]] += slot;
        }
    }
}

// with: 0, 6, keys(6 * n, 40), zeros(40)
#[sparse_kernel]
fn guarded_step_of_zero<I: SparseIndex>(step: usize, width: usize, key: &[I], state: &mut [u32]) {
    state.fill(7);
    for i in 0..key.len() / width {
        if step > 0 {
            for k in (0..width).step_by(step) {
                let at = key[i * width + k];
                state[at] = state[at].wrapping_mul(3) + 1;
            }
        }
    }
}
