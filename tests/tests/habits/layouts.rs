//! Dense layouts that are updated in place, so that their iterations must be proved apart.

use super::*;

/// Runs a body as a kernel and as plain Rust, on the same array.
macro_rules! same_as_serial {
    ($a:ident, [$($size:ident = $value:expr),*], $body:block) => {{
        #[sparse_kernel]
        fn kernel($($size: usize,)* $a: &mut [f64]) $body
        fn serial($($size: usize,)* $a: &mut [f64]) $body

        let s = stream();
        let before: Vec<f64> = (0..36_000).map(|i| f64::from(i * 7 % 11)).collect();
        let (mut wanted, mut got) = (before.clone(), s.upload(&before)?);
        serial($($value,)* &mut wanted);
        kernel(&s, $($value,)* &mut got)?;
        assert!(wanted != before && s.download(&got)? == wanted);
        Ok(())
    }};
}

#[test]
fn the_inside_of_a_grid() -> Outcome {
    same_as_serial!(u, [nx = 120, ny = 300], {
        for j in 1..ny - 1 {
            for i in 1..nx - 1 {
                let at = j * nx + i;
                u[at] = 0.5 * (u[at - 1] + u[at + 1]);
            }
        }
    })
}

#[test]
fn three_dimensions_spelt_two_ways() -> Outcome {
    same_as_serial!(u, [nx = 5, ny = 12, nz = 600], {
        for k in 0..nz {
            for j in 0..ny {
                for i in 0..nx {
                    u[(k * ny + j) * nx + i] *= u[i + nx * (j + ny * k)];
                }
            }
        }
    })
}

#[test]
fn sweeps_along_rows_and_then_along_columns() -> Outcome {
    same_as_serial!(d, [m = 200, n = 180], {
        for row in 0..m {
            for j in (0..n - 1).rev() {
                d[row * n + j] += d[row * n + j + 1];
            }
        }
        for col in 0..n {
            for i in 1..m {
                d[i * n + col] -= d[(i - 1) * n + col];
            }
        }
    })
}

#[test]
fn a_batch_of_eliminations() -> Outcome {
    same_as_serial!(a, [m = 4], {
        for block in 0..a.len() / (m * m) {
            let first = block * m * m;
            for k in 0..m {
                for i in k + 1..m {
                    for j in k + 1..m {
                        a[first + i * m + j] -= a[first + i * m + k] * a[first + k * m + j];
                    }
                }
            }
        }
    })
}

#[test]
fn a_strided_vector() -> Outcome {
    same_as_serial!(y, [n = 12_000, step = 3], {
        for i in 0..n {
            y[i * step] = 2.0 * y[i * step] + 1.0;
        }
    })
}
