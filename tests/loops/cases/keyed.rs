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

// with: keys(8 * n, 5), small(8 * n), small(5), zeros(8 * n)
#[sparse_kernel]
fn running_balances<I: SparseIndex>(account: &[I], amount: &[f64], balance: &mut [f64], after: &mut [f64]) -> u32 {
    let mut overdrawn = 0;
    for t in (0..account.len()).rev() {
        balance[account[t]] -= amount[t];
        after[t] = balance[account[t]];
        if after[t] < 0.0 {
            overdrawn += 1;
        }
    }
    overdrawn
}

// with: keys(4 * n, 2 * n), zeros(n), zeros(4 * n)
#[sparse_kernel]
fn first_occurrences(word: &[usize], id: &mut [u32], firsts: &mut [usize]) -> usize {
    let mut count = 0;
    for t in 0..word.len() {
        // Half of the words lie outside the table.
        if word[t] < id.len() && id[word[t]] == 0 {
            id[word[t]] = t as u32 + 1;
            firsts[count] = t;
            count += 1;
        }
    }
    count
}

// with: keys(4 * n, 300), zeros(300), zeros(4 * n)
#[sparse_kernel]
fn linked_lists<I: SparseIndex>(cell: &[I], head: &mut [I], next: &mut [I]) {
    for particle in 0..cell.len() {
        next[particle] = head[cell[particle]];
        head[cell[particle]] = particle + 1;
    }
}

// with: keys(3 * n, n), small(3 * n), zeros(n)
#[sparse_kernel]
fn assembly_in_order<I: SparseIndex>(node: &[I], load: &[f64], force: &mut [f64]) {
    #[ordered]
    for element in 0..node.len() / 3 {
        for corner in 0..3 {
            force[node[3 * element + corner]] += load[3 * element + corner];
        }
    }
}

// with: b.ptr(), b.col(), [7; 4000].to_vec(), small(n)
#[sparse_kernel]
fn more_events_than_entries<I: SparseIndex>(ptr: &[I], col: &[I], rows: &[I], state: &mut [i64]) {
    for r in 0..rows.len() {
        for k in ptr[rows[r]]..ptr[rows[r] + 1] {
            state[col[k]] = state[col[k]] * 3 + r as i64;
        }
    }
}

// with: b.ptr(), b.col(), small(n)
// may be refused
#[sparse_kernel]
fn carried_along_the_row<I: SparseIndex>(ptr: &[I], col: &[I], state: &mut [i64]) {
    for i in 0..ptr.len() - 1 {
        let mut seen = 0;
        for k in ptr[i]..ptr[i + 1] {
            seen += 1;
            state[col[k]] = state[col[k]] * 3 + seen;
        }
    }
}

// with: a.ptr(), a.col(), zeros(n)
#[sparse_kernel]
fn last_entry_of_each_column<I: SparseIndex>(ptr: &[I], col: &[I], last: &mut [I]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            last[col[k] / 2] = k;
        }
    }
}

// with: n + 1, keys(n, 50), 3, small(50)
#[sparse_kernel]
fn more_rows_than_guessed(rows: &usize, gap: &[usize], d: usize, state: &mut [i64]) {
    for t in 0..*rows {
        let g = if t > 0 { gap[t - 1] } else { 0 };
        for j in 0..d {
            let v = (g + j) % state.len();
            state[v] = state[v] / 2 + g as i64;
        }
    }
}

// with: keys(4 * n, 50), small(4 * n), small(50), zeros(50), zeros(4 * n)
#[sparse_kernel]
fn records_with_ties_and_nan<I: SparseIndex>(key: &[I], x: &[f32], best: &mut [f32], holder: &mut [I], is_record: &mut [u32]) {
    for k in 0..key.len() {
        let score = if k % 7 == 0 { f32::NAN } else { x[k] };
        let so_far = best[key[k]];
        if k % 5 != 0 && so_far <= score {
            best[key[k]] = score;
            holder[key[k]] = k;
            is_record[k] = 1;
        }
    }
}

// with: keys(4 * n, 50), small(4 * n), 2, small(50)
#[sparse_kernel]
fn replaced_until_large<I: SparseIndex>(key: &[I], offer: &[i32], least: i32, held: &mut [i32]) -> usize {
    let mut changes = 0;
    for k in 0..key.len() {
        if held[key[k]] >= least {
            continue;
        }
        held[key[k]] = offer[k];
        changes += 1;
    }
    changes
}

// with: (0..n).map(|i| i % 3).collect(), small(3), zeros(3)
#[sparse_kernel]
fn only_the_first_offers_exist<I: SparseIndex>(key: &[I], offer: &[i32], held: &mut [i32]) {
    for k in 0..key.len() {
        if held[key[k]] == 0 {
            held[key[k]] = offer[k] | 1;
        }
    }
}
