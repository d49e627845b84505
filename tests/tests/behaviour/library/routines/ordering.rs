use super::*;
use std::collections::BTreeSet;

/// The serial algorithm, with the library's choice of start and of ties.
fn serial(n: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut neighbours = vec![BTreeSet::new(); n];
    for &(u, v) in edges.iter().filter(|(u, v)| u != v) {
        neighbours[u].insert(v);
        neighbours[v].insert(u);
    }
    let by_degree = |mut vertices: Vec<usize>| {
        vertices.sort_by_key(|&v| neighbours[v].len());
        vertices
    };
    let search = |start: usize| {
        let mut queue = vec![start];
        let mut head = 0;
        while let Some(&u) = queue.get(head) {
            let new = neighbours[u].iter().filter(|v| !queue.contains(v));
            queue.extend(by_degree(new.copied().collect()));
            head += 1;
        }
        queue
    };
    let mut order = Vec::new();
    for start in by_degree((0..n).collect()) {
        if !order.contains(&start) {
            order.extend(search(*search(start).last().unwrap()));
        }
    }
    let mut perm = vec![0; n];
    for (at, &v) in order.iter().rev().enumerate() {
        perm[v] = at;
    }
    perm
}

/// Checks the renumbering of a shuffled graph, and gives the bandwidth that it leaves.
fn bandwidth(n: usize, edges: impl Iterator<Item = (usize, usize)>, base: IndexBase) -> usize {
    let stream = stream();
    let name = shuffled(n);
    let edges = Vec::from_iter(edges.map(|(u, v)| (name[u], name[v])));
    let entries = Vec::from_iter(edges.iter().map(|&(u, v)| (u, v, 1.0)));
    let a = Triplets::<f32>::real(n, &entries).csr::<i32>(&stream, base);
    let perm = a.reverse_cuthill_mckee(&stream).unwrap();
    assert_holds(&stream, &perm, &stored(&serial(n, &edges), base), "perm");
    let banded = Triplets::of(&stream, &a.permute(&stream, &perm).unwrap());
    let widths = banded.entries.iter().map(|&(i, j, _)| i.abs_diff(j));
    widths.max().unwrap_or(0)
}

#[test]
fn shuffled_paths_and_grids_get_their_bands_back() {
    assert_eq!(bandwidth(300, (1..300).map(|v| (v - 1, v)), One), 1);
    let across = (0..400).filter(|v| v % 20 > 0).map(|v| (v - 1, v));
    let down = (20..400).map(|v| (v, v - 20));
    assert_eq!(bandwidth(400, across.chain(down), Zero), 20);
}

#[test]
fn components_loops_and_lone_vertices() {
    let random = (0..330).map(|k| (noise(k, 500), noise(k + 1000, 500)));
    assert!(bandwidth(500, random.chain([(7, 7)]), Zero) < 50);
    for n in [0, 1, 40] {
        assert_eq!(bandwidth(n, [].into_iter(), Zero), 0);
    }
}
