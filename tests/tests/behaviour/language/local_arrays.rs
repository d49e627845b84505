//! Local arrays up to the limit work, and larger ones are refused before they overflow a stack.

use crate::support::*;

/// Enough for the CPU to use its pool of threads.
const ITERATIONS: usize = 40_000;
const AT_THE_LIMIT: usize = 8192;
const LONG: usize = 1 << 20;

/// Defines a kernel whose loop holds a block 2^n times, where n is the number of stars.
macro_rules! repeated {
    ($name:ident($out:ident, $i:ident) [* $($stars:tt)*] $($block:block)*) => {
        repeated!($name($out, $i) [$($stars)*] $($block)* $($block)*);
    };
    ($name:ident($out:ident, $i:ident) [] $($block:block)*) => {
        #[sparse_kernel]
        fn $name($out: &mut [f64]) {
            for $i in 0..$out.len() {
                $($block;)*
            }
        }
    };
}

#[sparse_fn]
fn through_array(at: usize) -> f64 {
    let mut local = [0.0f64; 1024];
    local[at % 1024] = 1.0;
    local[0]
}

#[sparse_fn]
fn through_helper(at: usize) -> f64 {
    through_array(at) + through_array(at + 1)
}

repeated!(many_arrays(out, i) [* * * * * * * *] {
    let mut local = [0.0f64; 1024];
    local[i % 1024] = 1.0;
    out[i] += local[0];
});

repeated!(many_calls(out, i) [* * * * * * *] {
    out[i] += through_helper(i);
});

#[sparse_kernel]
fn constant_length(out: &mut [f64]) {
    let table = [1.0; LONG];
    for i in 0..out.len() {
        out[i] = table[i];
    }
}

#[sparse_kernel]
fn nested(out: &mut [f64]) {
    for i in 0..out.len() {
        let square = [[1.0; 1024]; 1024];
        out[i] = square[i % 1024][i / 1024];
    }
}

#[test]
fn too_many_bytes_are_refused() -> Outcome {
    let s = &stream();
    let mut out = s.zeros(ITERATIONS)?;
    let launches = [
        many_arrays(s, &mut out),
        many_calls(s, &mut out),
        constant_length(s, &mut out),
        nested(s, &mut out),
    ];
    for launch in launches {
        assert_says(launch, &["local arrays", "the limit is 65536"]);
    }
    Ok(())
}

/// An array from outside the loop is the worst case, since the CPU's schedules copy it.
#[sparse_kernel]
fn captured(step: f64, out: &mut [f64]) {
    let mut table = [step; AT_THE_LIMIT];
    table[1] = 0.0;
    for i in 0..out.len() {
        out[i] = table[i % AT_THE_LIMIT];
    }
}

/// On the CPU, since the limit is about its stacks.
#[test]
fn the_limit_itself_works() -> Outcome {
    let s = &Device::cpu()?.stream()?;
    for len in [3, ITERATIONS] {
        let mut out = s.zeros(len)?;
        captured(s, 2.0, &mut out)?;
        assert_holds(s, &out.slice(0..3)?, &[2.0, 0.0, 2.0], "captured");
    }
    Ok(())
}
