//! Loops whose iterations read what earlier ones wrote.

// with: g.ptr(), g.diag(), g.col(), g.val(), small(g.n), zeros(g.n)
#[sparse_kernel]
fn forward<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], rhs: &[f64], x: &mut [f64]) {
    #[ordered]
    for i in 0..x.len() {
        let mut s = rhs[i];
        for k in ptr[i]..diag[i] {
            s -= val[k] * x[col[k]];
        }
        x[i] = s / val[diag[i]];
    }
}

// with: a.ptr(), a.diag(), a.col(), a.val(), small(n)
#[sparse_kernel]
fn backward_in_place<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], x: &mut [f64]) {
    #[ordered]
    for i in (0..x.len()).rev() {
        for k in diag[i] + 1..ptr[i + 1] {
            x[i] -= val[k] * x[col[k]];
        }
        x[i] /= val[diag[i]];
    }
}

// with: b.ptr(), b.diag(), b.col(), b.val(), small(n), small(n)
#[sparse_kernel]
fn gauss_seidel<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], rhs: &[f64], x: &mut [f64]) {
    #[serial]
    for _ in 0..3 {
        #[ordered]
        for i in 0..x.len() {
            let mut s = rhs[i];
            for k in ptr[i]..ptr[i + 1] {
                s -= val[k] * x[col[k]];
            }
            x[i] += 1.2 * s / val[diag[i]];
        }
    }
}

// with: g.ptr(), g.diag(), g.col(), g.val()
#[sparse_kernel]
fn ilu0<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &mut [f64]) {
    #[ordered]
    for i in 0..diag.len() {
        for ik in ptr[i]..diag[i] {
            let k = col[ik];
            val[ik] /= val[diag[k]];
            for ij in ik + 1..ptr[i + 1] {
                if let Ok(at) = col[diag[k]..ptr[k + 1]].binary_search(&col[ij]) {
                    val[ij] -= val[ik] * val[diag[k] + at];
                }
            }
        }
    }
}

// with: b.ptr(), b.col(), zeros(n)
#[sparse_kernel]
fn greedy_colours<I: SparseIndex>(ptr: &[I], col: &[I], colour: &mut [u32]) -> u32 {
    let mut most = 0;
    #[ordered]
    for i in 0..colour.len() {
        let mut taken = 1u64;
        for k in ptr[i]..ptr[i + 1] {
            taken |= 1 << colour[col[k]];
        }
        colour[i] = (!taken).trailing_zeros();
        most = most.max(colour[i]);
    }
    most
}

// with: small(n / 50)
#[sparse_kernel]
fn one_long_chain(y: &mut [i64]) {
    #[ordered]
    for i in 1..y.len() {
        y[i] = y[i - 1] * 3 + y[i];
    }
}

// with: keys(8 * n, n), small(8 * n), zeros(n), zeros(n)
#[sparse_kernel]
fn last_write_stays<I: SparseIndex>(key: &[I], val: &[f64], out: &mut [f64], from: &mut [I]) {
    #[ordered]
    for k in 0..key.len() {
        out[key[k]] = val[k];
        from[key[k]] = k;
    }
}

// with: side(n), small(n), small(n)
#[sparse_kernel]
fn edit_distances(width: usize, cost: &[i32], table: &mut [i32]) {
    #[ordered]
    for cell in 0..width * width {
        if cell >= width && cell % width > 0 {
            let diagonal = table[cell - width - 1] + cost[cell];
            table[cell] = diagonal.min(table[cell - 1] + 1).min(table[cell - width] + 1);
        }
    }
}

// with: keys(n, n), keys(n, n), shuffled(n), small(n)
#[sparse_kernel]
fn reads_old_and_new<I: SparseIndex>(left: &[I], right: &[I], order: &[I], value: &mut [i64]) -> i64 {
    let mut sum = 0;
    #[ordered]
    for step in 0..order.len() {
        if value[left[step]] > 0 {
            value[order[step]] -= value[left[step]];
        }
        value[order[step]] ^= value[right[step]];
        sum += value[order[step]];
    }
    sum
}

// with: keys(n, n), small(n), 5
#[sparse_kernel]
fn counts_into_a_scalar<I: SparseIndex>(parent: &[I], depth: &mut [i64], total: &mut i64) {
    #[ordered]
    for node in 0..depth.len() {
        depth[node] = depth[parent[node]] + 1;
        *total += depth[node];
    }
}

// with: keys(n, n), keys(n, n), small(n)
#[sparse_kernel]
fn two_writers<I: SparseIndex>(from: &[I], to: &[I], value: &mut [i64]) {
    #[ordered]
    for step in 0..to.len() {
        value[to[step]] = value[from[step]] + 1;
    }
}

// with: b.ptr(), b.diag(), b.col(), b.val(), small(n), small(n)
#[sparse_kernel]
fn sweep_with_change<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &[f64], rhs: &[f64], x: &mut [f64]) -> bool {
    let mut change = 0.0;
    #[ordered]
    for i in 0..x.len() {
        let mut s = rhs[i];
        for k in ptr[i]..ptr[i + 1] {
            s -= val[k] * x[col[k]];
        }
        x[i] += s / val[diag[i]];
        change += s * s;
    }
    change > 1.0
}

// with: keys(n, n), cast(keys(n, n))
#[sparse_kernel]
fn follows_what_was_written<I: SparseIndex>(link: &[I], hop: &mut [u32]) {
    #[ordered]
    for i in 0..hop.len() {
        let next = hop[link[i]] as usize;
        hop[i] = (hop[next] + hop[i]) % hop.len() as u32;
    }
}

// with: keys(n, n), keys(n, n), zeros(n)
#[sparse_kernel]
fn roots_of_a_forest<I: SparseIndex>(parent: &[I], root: &mut [I], depth: &mut [I]) {
    #[ordered]
    for i in 0..parent.len() {
        if parent[i] < i {
            root[i] = root[parent[i]];
            depth[i] = depth[parent[i]] + 1;
        }
    }
}

// with: 3, a.ptr(), a.diag(), a.col(), a.val(), small(3 * n)
#[sparse_kernel]
fn several_sides<I: SparseIndex>(d: usize, ptr: &[I], diag: &[I], col: &[I], val: &[f64], x: &mut [f64]) {
    #[ordered]
    for i in 0..diag.len() {
        for k in ptr[i]..diag[i] {
            for j in 0..d {
                x[i * d + j] -= val[k] * x[col[k] * d + j];
            }
        }
        for j in 0..d {
            x[i * d + j] /= val[diag[i]];
        }
    }
}

// with: keys(n, n), cast(keys(2 * n, n))
#[sparse_kernel]
fn pairs_follow_what_was_written<I: SparseIndex>(link: &[I], pair: &mut [u32]) {
    #[ordered]
    for i in 0..link.len() {
        let next = pair[2 * link[i]] as usize;
        pair[2 * i] = pair[2 * next + 1];
        pair[2 * i + 1] = (pair[2 * i + 1] + 7) % link.len() as u32;
    }
}

// with: keys(n, n), keys(n, n), small(n)
#[sparse_kernel]
fn dependences_change_between_rounds<I: SparseIndex>(first: &[I], second: &[I], y: &mut [i64]) {
    #[serial]
    for round in 0..4usize {
        #[ordered]
        for i in 0..y.len() {
            let from = if round == 2 { second[i] } else { first[i] };
            y[i] = y[i] * 3 + y[from];
        }
    }
}

// with: keys(n, 9), small(n)
// least: 0
#[sparse_kernel]
fn skyline<I: SparseIndex>(height: &[I], x: &mut [i32]) {
    #[ordered]
    for i in 0..x.len() {
        let mut sum = x[i];
        for j in i - height[i].min(i)..i {
            sum = sum.wrapping_sub(x[j].wrapping_mul(3));
        }
        x[i] = sum;
    }
}

// with: g.ptr(), g.diag(), g.col(), small(g.n), zeros(g.n)
#[sparse_kernel]
fn longest_path<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], length: &mut [i32], through: &mut [u32]) {
    #[ordered]
    for i in 0..length.len() {
        let mut best = 0;
        let mut at = i;
        for k in ptr[i]..diag[i] {
            if length[col[k]] > best {
                best = length[col[k]];
                at = col[k];
            }
        }
        length[i] += best;
        through[i] = at as u32;
    }
}
