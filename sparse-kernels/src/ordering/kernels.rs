//! The loops of reverse Cuthill-McKee, on a graph whose edges are stored in both directions, each once.

use sparse_core::prelude::*;

/// The number of other vertices that each one has an edge to.
#[sparse_kernel]
pub fn count_neighbours<I: SparseIndex>(ptr: &[I], col: &[I], degree: &mut [I]) {
    for u in 0..degree.len() {
        degree[u] = (ptr[u]..ptr[u + 1]).filter(|&k| col[k] != u).count();
    }
}

/// For each vertex, its place in `order`.
#[sparse_kernel]
pub fn invert_order<I: SparseIndex>(#[distinct] order: &[I], place: &mut [I]) {
    for at in 0..order.len() {
        place[order[at]] = at;
    }
}

/// Gives each vertex the lowest vertex of its component as its root.
///
/// In each round every root hooks itself to the lowest root that its tree has an edge to. The trees are then flattened
/// by pointer jumping.
#[sparse_kernel]
pub fn find_components<I: SparseIndex>(ptr: &[I], col: &[I], root: &mut [I], next: &mut [usize]) {
    for u in 0..root.len() {
        root[u] = u;
        next[u] = u;
    }
    loop {
        for u in 0..root.len() {
            for k in ptr[u]..ptr[u + 1] {
                if root[col[k]] < root[u] {
                    next[root[u]] = next[root[u]].min(root[col[k]]);
                }
            }
        }
        if (0..root.len()).all(|u| next[u] == root[u]) {
            break;
        }
        let mut has_jumped = true;
        while has_jumped {
            has_jumped = false;
            for u in 0..root.len() {
                root[u] = next[next[u]];
            }
            for u in 0..root.len() {
                has_jumped |= next[u] != root[u];
                next[u] = root[u];
            }
        }
    }
}

/// One thread takes a queue that is shorter than this, since a parallel round would cost more than it saves.
const SHORT_QUEUE: usize = 16;
const UNSEEN: usize = usize::MAX;

/// Searches all components breadth first, from the last vertex that each has in `order`, and writes the new order there.
///
/// `finder[v]` is the place in the queue of the vertex that found `v`, plus one. A parallel round takes the whole
/// queue. The earliest of its vertices that has an edge to `v` finds it, just as if they had been taken one by one.
#[sparse_kernel]
pub fn search_breadth_first<I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    root: &[I],
    order: &mut [I],
    found: &mut [usize],
    finder: &mut [usize],
) {
    finder.fill(0);
    for at in 0..order.len() {
        finder[root[order[at]]] = finder[root[order[at]]].max(at);
    }
    let mut end = 0;
    for u in 0..root.len() {
        if root[u] == u {
            found[end] = order[finder[u]];
            end += 1;
        }
    }
    finder.fill(UNSEEN);
    for at in 0..end {
        order[at] = found[at];
        finder[found[at]] = finder[found[at]].min(0);
    }

    let mut head = 0;
    while head < end {
        while head < end && end - head < SHORT_QUEUE {
            let u = order[head];
            head += 1;
            #[serial]
            for k in ptr[u]..ptr[u + 1] {
                if finder[col[k]] == UNSEEN {
                    finder[col[k]] = head;
                    order[end] = col[k];
                    end += 1;
                }
            }
        }
        for at in head..end {
            for k in ptr[order[at]]..ptr[order[at] + 1] {
                finder[col[k]] = finder[col[k]].min(at + 1);
            }
        }
        let mut count = 0;
        for at in head..end {
            for k in ptr[order[at]]..ptr[order[at] + 1] {
                if finder[col[k]] == at + 1 {
                    found[count] = col[k];
                    count += 1;
                }
            }
        }
        for new in 0..count {
            order[end + new] = found[new];
        }
        head = end;
        end += count;
    }
}

/// Numbers the rows backwards along `order`. Vertex `v` of the graph stands for `row[v]`.
#[sparse_kernel]
pub fn number_backwards<I: SparseIndex>(order: &[I], row: &[I], perm: &mut [I]) {
    for at in 0..order.len() {
        perm[row[order[at]]] = order.len() - 1 - at;
    }
}
