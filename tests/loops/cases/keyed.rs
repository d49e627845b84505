//! Loops that read and write an array at a key, which several iterations may share.

// with: a.ptr(), a.col(), small(a.nnz), zeros(n + 1), zeros(n), zeros(a.nnz), zeros(a.nnz)
#[sparse_kernel]
fn textbook_transpose<I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[f32],
    starts: &mut [I],
    next: &mut [I],
    row: &mut [I],
    out: &mut [f32],
) {
    for k in 0..col.len() {
        starts[col[k] + 1] += 1;
    }
    for j in 0..next.len() {
        starts[j + 1] += starts[j];
    }
    for j in 0..next.len() {
        next[j] = starts[j];
    }
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let at = next[col[k]];
            next[col[k]] += 1;
            row[at] = i;
            out[at] = val[k];
        }
    }
}

// with: keys(8 * n, 3), zeros(3), zeros(8 * n)
#[sparse_kernel]
fn ranks<I: SparseIndex>(bin: &[I], seen: &mut [u32], rank: &mut [u32]) {
    for i in 0..bin.len() {
        rank[i] = seen[bin[i]];
        seen[bin[i]] += 1;
    }
}

// with: a.ptr(), a.col(), shuffled(n)[..n / 2].to_vec(), 7, small(n), zeros(n)
#[sparse_kernel]
fn breadth_first<I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    frontier: &[I],
    level: i32,
    depth: &mut [i32],
    queue: &mut [I],
) -> usize {
    let mut n = 0;
    for f in 0..frontier.len() {
        let u = frontier[f];
        for k in ptr[u]..ptr[u + 1] {
            let v = col[k];
            if depth[v] < 0 {
                depth[v] = level;
                queue[n] = v;
                n += 1;
            }
        }
    }
    n
}

// with: a.ptr(), a.col(), small(a.nnz), small(n), small(n), zeros(n)
#[sparse_kernel]
fn relax<I: SparseIndex>(ptr: &[I], col: &[I], w: &[f32], old: &[f32], dist: &mut [f32], parent: &mut [I]) -> bool {
    let mut changed = false;
    for u in 0..old.len() {
        for k in ptr[u]..ptr[u + 1] {
            let v = col[k];
            if old[u] + w[k] < dist[v] {
                dist[v] = old[u] + w[k];
                parent[v] = u;
                changed = true;
            }
        }
    }
    changed
}

// with: keys(8 * n, n), small(8 * n), small(n)
#[sparse_kernel]
fn moving_averages<I: SparseIndex>(key: &[I], x: &[f64], mean: &mut [f64]) {
    for k in 0..key.len() {
        mean[key[k]] = 0.75 * mean[key[k]] + 0.25 * x[k];
    }
}
