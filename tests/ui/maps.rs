use sparse_core::prelude::*;

#[sparse_kernel]
fn outside_the_loop(x: &[u32]) -> usize {
    let mut seen = BTreeSet::new();
    for i in 0..x.len() {
        seen.insert(x[i]);
    }
    seen.len()
}

#[sparse_kernel]
fn methods(x: &[u32]) {
    let mut set = BTreeSet::from([1]);
    set.remove(&1);
    let fixed = set.clone();
    fixed.insert(2);
    let sized = BTreeSet::with_capacity(4);
    let hashed = HashSet::new();
    let several = [set.clone(), set.clone()];
    let same = set == fixed;
}

#[sparse_kernel]
fn matched_entry(x: &[u32]) {
    let mut map = BTreeMap::<u32, u32>::new();
    if let Entry::Vacant(vacant) = map.entry(x[0]) {
        vacant.insert(1);
    }
}

#[sparse_kernel]
fn pairs_as_keys(x: &[u32]) {
    let mut set = BTreeSet::new();
    set.insert((x[0], x[1]));
}

#[sparse_kernel]
fn nested(x: &[u32]) {
    let mut map = BTreeMap::new();
    map.insert(x[0], BTreeSet::from([1]));
}

#[sparse_kernel]
fn shown(x: &[u32]) {
    println!("{:?}", BTreeSet::from([x[0]]));
}

#[sparse_kernel]
fn parameter(set: &std::collections::BTreeSet<u32>) {}

#[sparse_type]
struct Row {
    entries: std::collections::BTreeMap<u32, f32>,
}

fn main() {}
