//! Names that mean something else to C++, to HIP, to Rust's prelude or to the expansion.

#![allow(nonstandard_style, dead_code, unused_macros)]

use super::{Outcome, stream};

/// Nothing is imported here, and what the prelude would give is taken.
mod hostile {
    pub struct Result;
    pub struct Option;
    pub struct Ok;
    pub struct Err;
    pub struct Some;
    pub struct None;
    pub struct Stream;
    pub struct Error;
    pub trait Copy {}
    pub trait Iterator {}
    pub mod core {}
    pub mod std {}
    macro_rules! line {
        () => {};
    }
    macro_rules! unreachable {
        () => {};
    }

    const NULL: i32 = 1;
    const INT_MAX: i32 = 2;
    const BASE: usize = 3;
    const BLOCK: i32 = 4;
    const GROUP: i32 = 5;
    const sum_0: i32 = 6;

    #[::sparse_core::sparse_fn]
    pub fn r#loop<Result: ::sparse_core::Real>(r#fn: Result) -> Result {
        r#fn + r#fn
    }

    #[::sparse_core::sparse_fn]
    pub fn main(sum: i32) -> i32 {
        sum + sum_0
    }

    #[::sparse_core::sparse_kernel]
    pub fn größe<DEVICE: ::sparse_core::Real, Loop1: ::sparse_core::SparseIndex>(
        base: &[Loop1],
        lane: &[DEVICE],
        größe: &mut [DEVICE],
        __host: i32,
        _1: i32,
    ) -> i32 {
        let mut ENTRY = 0;
        for this in 0..größe.len() {
            for entry in base[this]..base[this + 1] {
                größe[this] += r#loop(lane[entry]);
            }
            let (u00f6, ö, __, int2, dim3) = (NULL, INT_MAX, BASE as i32, BLOCK, GROUP);
            ENTRY += main(u00f6 + ö + __ + int2 + dim3 + __host + _1);
        }
        ENTRY
    }
}

#[test]
fn any_name_is_good() -> Outcome {
    let s = stream();
    let (p, x, mut y) = (s.upload(&[0, 2])?, s.upload(&[1.0f32, 2.0])?, s.zeros(1)?);
    assert_eq!(
        hostile::größe(&s, &p, &x, &mut y, 100, 200, sparse_core::IndexBase::Zero)?,
        321
    );
    assert_eq!(s.download(&y)?, [6.0]);
    Ok(())
}

mod like_the_launchers_own {
    const stream: usize = 1;
    const stream_: usize = 2;
    const base: usize = 4;

    #[sparse_core::sparse_kernel]
    pub fn shifted<I: sparse_core::SparseIndex>(positions: &[I]) -> usize {
        positions[0] + stream + stream_ + base
    }

    #[sparse_core::sparse_kernel]
    pub fn beside_them<I: sparse_core::SparseIndex>(positions: &[I]) -> usize {
        positions[0]
    }
}

#[test]
fn a_constant_may_be_named_as_a_parameter_that_the_launcher_adds() -> Outcome {
    let s = stream();
    let shifted =
        like_the_launchers_own::shifted(&s, &s.upload(&[9])?, sparse_core::IndexBase::One)?;
    assert_eq!(shifted, 15);
    let plain =
        like_the_launchers_own::beside_them(&s, &s.upload(&[9])?, sparse_core::IndexBase::One)?;
    assert_eq!(plain, 8);
    Ok(())
}
