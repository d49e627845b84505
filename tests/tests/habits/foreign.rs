//! Constants and helpers, whose types only rustc knows.

use super::*;
use sparse_core::Complex64;
use sparse_strict::{halve, powers as both};

#[test]
fn helpers_of_another_crate() -> Outcome {
    #[sparse_kernel]
    fn borrowed<I: SparseIndex>(x: &[f64], starts: &[I], y: &mut [f64]) {
        for i in 0..y.len() {
            let (square, cube) = both(sparse_strict::weigh(x, starts, i));
            y[i] = cube - square + halve(-7) as f64 + both(0.5f32).1 as f64;
        }
    }
    let s = stream();
    let (x, starts, mut y) = (
        s.upload(&[1.0, 0.0, 0.25, 1.0])?,
        s.upload(&[1, 2])?,
        s.zeros(2)?,
    );
    borrowed(&s, &x, &starts, &mut y, IndexBase::One)?;
    assert_eq!(s.download(&y)?, [4.0 - 2.875, 70.875 - 2.875]);
    Ok(())
}

mod settings {
    pub const ON: bool = true;
    pub const SMALL: i8 = i8::MIN;
    pub const LARGE: u64 = u64::MAX;
    pub const LEAST: i64 = i64::MIN;
    pub const SHIFT: u32 = 40;
    pub const PAIR: (u8, f32) = (200, -0.0);
    pub const TAPS: [f64; 3] = [0.25, 0.5, 1e-320];
    pub const GRID: [[i32; 2]; 2] = [[1, -2], [i32::MIN, 4]];
    pub static STEP: usize = 2;
    pub struct Block;
    impl Block {
        pub const SIDE: usize = 2;
    }
}

#[test]
fn constants_of_every_type() -> Outcome {
    use settings::*;
    const UNIT: Complex64 = Complex64::new(0.0, 1.0);

    #[sparse_kernel]
    fn constants(
        n: usize,
    ) -> (
        (i8, u64, i64, i64),
        (u8, bool, f64, i32),
        Complex64,
        (f32, usize, u32),
    ) {
        let (mut taps, mut grid, mut block) = (0.0, 0, [0; Block::SIDE]);
        for j in 0..TAPS.len() {
            taps += TAPS[j] * TAPS.len() as f64;
        }
        for row in 0..GRID.len() {
            for column in 0..GRID[row].len() {
                grid += GRID[row][column];
            }
        }
        block[n] = match n {
            Block::SIDE => 0,
            _ if ON && !settings::PAIR.1.is_nan() => STEP.max(block.len()) + 1,
            _ => 1,
        };
        (
            (-SMALL, LARGE / 2, LEAST >> 1, 1 << SHIFT),
            (PAIR.0 + 100, 1.0 / PAIR.1 < 0.0, taps, grid),
            UNIT * UNIT + UNIT.im as Complex64 + UNIT.abs() as Complex64,
            (std::f32::consts::PI.floor(), block[1], u32::BITS),
        )
    }
    assert_eq!(
        constants(&stream(), 1)?,
        (
            (i8::MIN, u64::MAX / 2, i64::MIN / 2, 1 << 40),
            (44, true, 2.25, i32::MIN + 3),
            Complex64::new(1.0, 0.0),
            (3.0, 3, 32)
        )
    );
    Ok(())
}

#[sparse_fn]
fn cross<T: Scalar>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    let mut c = [T::ZERO; 3];
    for n in 0..3 {
        let (next, last) = ((n + 1) % 3, (n + 2) % 3);
        c[n] = a[next] * b[last] - a[last] * b[next];
    }
    c
}

#[sparse_fn]
fn split(mut n: u64) -> (u64, (u32, bool)) {
    let mut twos = 0;
    while n % 2 == 0 {
        if n == 0 {
            return (0, (0, false));
        }
        (n, twos) = (n / 2, twos + 1);
    }
    (n, (twos, true))
}

#[sparse_fn]
fn require(holds: bool) {
    if holds {
        return;
    }
    assert!(false, "it does not hold");
}

#[sparse_fn]
fn half<T: Real>() -> T {
    0.5
}

#[test]
fn tuples_and_local_arrays_from_helpers() -> Outcome {
    #[sparse_kernel]
    fn compound<T: Real>(x: &[T], y: &mut [T]) -> (u64, u32) {
        let (mut odd, mut twos) = (0, 0);
        for i in 0..x.len() {
            let mut normal = cross([x[i], 0.0, 0.0], [0.0, 2.0, 0.0]);
            normal[0] -= half();
            normal[1] = cross(normal, normal)[2].abs() + half::<T>();
            for j in 0..normal.len() {
                y[i] += normal[j] * normal[j];
            }
            let (rest, (count, found)) = split(12 << i);
            if i > 0 {
                require(found)
            }
            require(!split(0).1.1);
            odd += rest;
            twos += count;
        }
        (odd, twos)
    }
    let s = stream();
    let mut y = s.zeros(2)?;
    assert_eq!(compound(&s, &s.upload(&[1.0f32, 3.0])?, &mut y)?, (6, 5));
    assert_eq!(s.download(&y)?, [4.5, 36.5]);
    assert_eq!(cross([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]), [0.0, 0.0, 1.0]);
    Ok(())
}

mod guarded {
    use sparse_core::prelude::*;

    const SCALE: u8 = 3;
    const PAIRS: [(i8, [f32; 2]); 2] = [(1, [0.5, 1.5]), (-2, [2.5, 3.5])];

    #[sparse_fn]
    fn column(n: usize) -> f64 {
        PAIRS[n].1[1] as f64 * PAIRS[n].0 as f64
    }

    #[sparse_fn]
    pub(super) fn write(n: usize) -> f64 {
        SCALE as f64 * column(n)
    }
}

#[test]
fn helpers_keep_their_own_constants_and_callees() -> Outcome {
    const SCALE: f64 = 100.0;

    #[sparse_kernel]
    fn scaled(n: usize) -> f64 {
        outer(n) + SCALE
    }
    #[sparse_fn]
    fn outer(n: usize) -> f64 {
        inner(n) * SCALE
    }
    #[sparse_fn]
    fn inner(n: usize) -> f64 {
        guarded::write(n)
    }
    assert_eq!(scaled(&stream(), 1)?, -2000.0);
    assert_eq!(outer(0), 450.0);
    Ok(())
}

#[test]
fn a_fault_in_another_crates_helper_names_its_line() -> Outcome {
    #[sparse_kernel]
    fn first_block<I: SparseIndex>(x: &[f64], starts: &[I]) -> f64 {
        sparse_strict::weigh(x, starts, 0)
    }
    let s = stream();
    let launch = first_block(&s, &s.upload(&[1.0])?, &s.upload(&[0])?, IndexBase::Zero);
    let error = launch.unwrap_err().to_string();
    let mut lines = include_str!("../../strict/src/lib.rs").lines();
    let line = 1 + lines.position(|line| line.contains("WEIGHTS[j]")).unwrap();
    assert!(
        error.contains(&format!("strict/src/lib.rs:{line},")),
        "{error}"
    );
    Ok(())
}
