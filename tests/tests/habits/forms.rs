//! Other ways to write what the language has.

use super::*;

#[test]
fn top_level_loops_over_any_integer() -> Outcome {
    #[sparse_kernel]
    fn ranges(low: i8, n: u32, y: &mut [i32]) -> (i64, u32) {
        let (mut sum, mut count) = (0, 0);
        for i in low..=i8::MAX {
            sum = i as i64 + sum;
        }
        for i in 1..=n {
            if i % 2 == 1 {
                count += 1;
            }
            y[i as usize] = count as i32;
        }
        for _ in 5..low {
            sum = sum - 1000 - 1;
        }
        (sum, count)
    }
    let s = stream();
    let mut y = s.zeros(5)?;
    assert_eq!(ranges(&s, i8::MIN, 4, &mut y)?, (-128, 2));
    assert_eq!(s.download(&y)?, [0, 1, 1, 2, 2]);
    Ok(())
}

#[test]
fn bindings_guards_and_swaps() -> Outcome {
    #[sparse_kernel]
    #[allow(clippy::needless_late_init)]
    fn shapes(mut scale: i32, x: &[i32], y: &mut [i32]) {
        scale *= 2;
        for i in 0..x.len() {
            let sign;
            if x[i] < 0 {
                sign = -1;
            } else {
                sign = 1;
            }
            let (mut a, mut b) = (x[i], scale);
            (a, b) = (b, a);
            let mut pairs = [(0, 0i32); 2];
            pairs[i % 2].1 += a + {
                a = 100;
                a
            };
            y[i] = match b {
                ..-5 => continue,
                small @ (1 | 2) => small * pairs[i % 2].1,
                n if n % 2 == 0 => sign * n * n,
                _ => {
                    let mut turns = 0;
                    for mut j in (0..10).rev().step_by(3) {
                        j += 1;
                        turns += j;
                    }
                    turns
                }
            };
        }
    }
    let s = stream();
    let mut y = s.upload(&[7; 4])?;
    shapes(&s, 3, &s.upload(&[-9, 2, -4, 5])?, &mut y)?;
    assert_eq!(s.download(&y)?, [7, 212, -16, 22]);
    Ok(())
}

#[test]
fn a_running_total_in_a_device_scalar_with_two_index_types() -> Outcome {
    #[sparse_kernel]
    fn prune<A, B, I, J>(p: &[I], val: &[A], q: &mut [J], kept: &mut [B], n: &mut usize)
    where
        A: Real,
        B: Scalar + Copy,
        I: SparseIndex,
        J: SparseIndex,
    {
        q[0] = *n;
        for row in 0..p.len() - 1 {
            let (begin, end) = (p[row], p[row + 1]);
            for k in begin..end {
                if val[k].abs() < 1.0 {
                    continue;
                }
                kept[*n] = val[k] as B;
                *n += 1;
            }
            q[row + 1] = *n;
        }
    }
    let s = stream();
    let (p, val) = (
        s.upload(&[1i64, 3, 3, 5])?,
        s.upload(&[0.5f64, 2.0, -3.0, 4.0])?,
    );
    let (mut q, mut kept, mut n) = (s.zeros::<i32>(4)?, s.zeros::<f32>(4)?, s.scalar(1)?);
    prune(&s, &p, &val, &mut q, &mut kept, &mut n, IndexBase::One)?;
    assert_eq!((s.download(&q)?, s.read(&n)?), (vec![2, 3, 3, 5], 4));
    assert_eq!(s.download(&kept)?, [0.0, 2.0, -3.0, 4.0]);
    Ok(())
}

#[test]
fn kernels_with_nothing_to_take_or_do() -> Outcome {
    #[sparse_kernel]
    fn nothing() {}
    #[sparse_kernel]
    fn idle(n: usize) -> (bool,) {
        for _ in 0..n {}
        (n == 3,)
    }
    let s = stream();
    nothing(&s)?;
    assert_eq!(idle(&s, 3)?, (true,));
    Ok(())
}
