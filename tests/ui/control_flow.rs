use sparse_core::prelude::*;

const limit: u32 = 5;

#[sparse_kernel]
fn loops(x: &[f32], n: usize) {
    for v in n {}
    for (i, j) in 0..n {}
    break;
    continue 'rounds;
    while n > 0 {
        break 1;
    }
    #[serial]
    while n > 0 {}
}

#[sparse_kernel]
fn matches(n: u32, m: u32) {
    match n {}
    match n {
        0 => {}
        1..=9 => {}
    }
    match n {
        Some(0) => {}
        0..=m => {}
        _ => {}
    }
    match n {
        limit => {}
        _ => {}
    }
}

fn main() {}
