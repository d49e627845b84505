//! The macros' expansions must compile here with no warning, from rustc and from clippy.

#![no_implicit_prelude]
#![forbid(
    unsafe_code,
    missing_docs,
    unused_must_use,
    clippy::unwrap_used,
    clippy::panic
)]
#![deny(warnings, rust_2018_idioms, clippy::pedantic, clippy::nursery)]
#![deny(
    missing_copy_implementations,
    missing_debug_implementations,
    non_ascii_idents,
    single_use_lifetimes
)]
#![deny(
    trivial_casts,
    trivial_numeric_casts,
    unreachable_pub,
    unused_lifetimes,
    unused_qualifications,
    unused_results
)]
#![deny(
    clippy::exhaustive_enums,
    clippy::indexing_slicing,
    clippy::missing_docs_in_private_items
)]

extern crate sparse_core;

use self::sparse_core::prelude::*;
use self::sparse_core::Complex64;
use std::option::Option;

/// Entries of a block.
const WIDTH: usize = 3;
/// What the entries of a block count for.
const WEIGHTS: [f64; WIDTH] = [1.0, 2.0, 4.0];

/// Private, though a public helper calls it.
#[sparse_fn]
fn square<T: Scalar>(x: T) -> T {
    x * x
}

/// The square and the cube.
#[sparse_fn]
#[must_use]
pub fn powers<T: Scalar>(x: T) -> (T, T) {
    (square(x), square(x) * x)
}

/// Rounds towards zero.
#[sparse_fn]
pub fn halve(n: i32) -> i32 {
    n / 2
}

/// The weighted sum of a block.
#[sparse_fn]
pub fn weigh<I: SparseIndex>(x: &[f64], starts: &[I], block: usize) -> f64 {
    let mut sum = 0.0;
    for j in 0..WIDTH {
        sum += WEIGHTS[j] * x[starts[block] + j];
    }
    sum
}

/// Every schedule, with checks of each kind.
#[sparse_kernel]
pub fn everything<T: Scalar, I: SparseIndex>(
    p: &[I],
    val: &[T],
    y: &mut [T],
    kept: &mut [I],
    z: &mut Complex64,
) -> (usize, T) {
    let (mut count, mut total) = (0, T::ZERO);
    for row in 0..p.len() - 1 {
        let mut sum = T::ZERO;
        for k in p[row]..p[row + 1] {
            sum += powers(val[k]).1;
        }
        for j in (0..WIDTH).rev() {
            y[row * WIDTH + j] += sum;
        }
        total += sum;
    }
    for k in 0..val.len() {
        assert!(!val[k].is_nan());
        if val[k] != T::ZERO {
            kept[count] = k;
            count += 1;
        }
    }
    *z = total as Complex64;
    (count, total)
}

/// Its parameters have names that clippy frowns on only where the user wrote them.
#[sparse_kernel]
pub fn fill(out: &mut [u8], value: u8, _unused: bool) {
    for i in 0..out.len() {
        out[i] = value;
    }
}

/// A weighted edge.
#[sparse_type]
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// What the edge counts for in each direction.
    pub weights: [f32; 2],
    /// Where it leads.
    pub to: u16,
}

/// The entries of a block.
#[sparse_type]
pub type Block = [f32; WIDTH];

/// The first positive weight.
#[sparse_fn]
#[must_use]
pub fn lead(edge: Edge) -> Option<f32> {
    edge.weights.iter().copied().find(|&weight| weight > 0.0)
}

/// Fills the blocks that the edge leads to with its first positive weight, and gives that.
#[sparse_kernel]
pub fn follow<const N: usize>(edge: Edge, out: &mut [[Block; N]]) -> Option<f32> {
    let weight = lead(edge)?;
    for block in &mut out[usize::from(edge.to)] {
        block.fill(weight);
    }
    Some(weight)
}

/// Has messages, and a variable that it never uses.
#[sparse_kernel]
pub fn talkative(x: &[f64], digits: usize) {
    for (i, v) in x.iter().enumerate() {
        let unused = i;
        println!("{i} {v:.digits$} {:?} {}", &x[i..], "text");
        debug_assert_ne!(*v, 0.0, "at {i}");
    }
    eprintln!();
}
