//! Keyed updates of several elements at one key, or in an inner loop that may end early.

// with: keys(8 * n, n), small(8 * n), small(8 * n), zeros(2 * n), zeros(n), zeros(8 * n)
#[sparse_kernel]
fn moving_centres<I: SparseIndex>(cluster: &[I], x: &[i32], y: &[i32], xy: &mut [i32], count: &mut [i32], moved: &mut [i32]) {
    for i in 0..cluster.len() {
        let c = cluster[i];
        count[c] += 1;
        moved[i] = (x[i] - xy[2 * c]).abs() + (y[i] - xy[2 * c + 1]).abs();
        xy[2 * c] += (64 * x[i] - xy[2 * c]) / count[c];
        xy[2 * c + 1] += (64 * y[i] - xy[2 * c + 1]) / count[c];
    }
}

// with: cast(keys(8 * n, n)), small(8 * n), small(3 * n - 1)
#[sparse_kernel]
fn two_largest_of_each_key(key: &[u32], x: &[i32], state: &mut [i32]) {
    for i in 0..key.len() {
        let first = key[i] * 3;
        if x[i] > state[first as usize] {
            state[(first + 1) as usize] = state[first as usize];
            state[first as usize] = x[i];
        } else if x[i] > state[(1 + first) as usize] {
            state[(first + 1) as usize] = x[i];
        }
    }
}

// with: b.ptr(), b.col(), zeros(n), zeros(b.nnz)
#[sparse_kernel]
fn ranks_below_the_diagonal<I: SparseIndex>(ptr: &[I], col: &[I], seen: &mut [u32], rank: &mut [u32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let j = col[k];
            if j >= i {
                break;
            }
            rank[k] = seen[j];
            seen[j] += 1;
        }
    }
}

// with: b.ptr(), b.col(), small(b.nnz), small(n)
#[sparse_kernel]
fn backwards_until_a_zero<I: SparseIndex>(ptr: &[I], col: &[I], val: &[i32], hash: &mut [i32]) -> usize {
    let mut updates = 0;
    for i in 0..ptr.len() - 1 {
        for k in (ptr[i]..ptr[i + 1]).rev() {
            hash[col[k]] = hash[col[k]].wrapping_mul(31).wrapping_add(val[k]);
            if val[k] == 0 {
                hash[col[k]] ^= 1;
                break;
            }
            updates += 1;
        }
    }
    updates
}

// with: keys(4 * n, n), small(4 * n), small(n + 2)
#[sparse_kernel]
fn overlapping_windows<I: SparseIndex>(first: &[I], x: &[i32], hash: &mut [i32]) {
    for i in 0..first.len() {
        for j in 0..3 {
            hash[first[i] + j] = hash[first[i] + j].wrapping_mul(31).wrapping_add(x[i]);
        }
    }
}

// with: cast(keys(8 * n, n)), grouped(small(4 * n))
#[sparse_kernel]
fn pairs_of_points(key: &[u32], points: &mut [[i32; 2]]) {
    for i in 0..key.len() {
        let left = (2 * key[i]) as usize;
        points[left][0] = points[left][0].wrapping_mul(3).wrapping_add(points[left + 1][1]);
        points[left + 1][1] ^= points[left][0];
    }
}
