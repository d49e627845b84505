//! `return`, `loop` and labels.

use super::*;

/// Defines a helper, and the same text as a plain function.
macro_rules! twice {
    ($helper:ident, $plain:ident, $parameters:tt -> $result:ty $body:block) => {
        #[sparse_fn]
        fn $helper $parameters -> $result $body
        fn $plain $parameters -> $result $body
    };
}

twice!(wander, wander_plainly, (n: u32) -> u32 {
    if n == 0 {
        return 7;
    }
    let mut sum = 0;
    'rows: for row in 0..n {
        let mut column = 0;
        let last = loop {
            column += 1;
            for depth in 0..column {
                match (n + row * column + depth) % 23 {
                    0 => continue 'rows,
                    1 => break 'rows,
                    2 if row > 2 => return sum + 1000,
                    3 => break,
                    _ => sum += depth,
                }
            }
            if column > row {
                break column * 2;
            }
        };
        sum += 'part: {
            if last > 4 {
                if n % 2 == 1 {
                    break 'part 1;
                }
                sum += 5;
            }
            last
        };
    }
    sum
});

#[test]
fn jumps_go_where_they_do_in_rust() -> Outcome {
    #[sparse_kernel]
    fn wandered(y: &mut [u32]) {
        for i in 0..y.len() {
            y[i] = wander(i as u32);
        }
    }
    let s = stream();
    let mut y = s.zeros(100)?;
    wandered(&s, &mut y)?;
    assert_eq!(
        s.download(&y)?,
        Vec::from_iter((0..100).map(wander_plainly))
    );
    Ok(())
}

#[test]
fn a_kernel_returns_from_anywhere() -> Outcome {
    #[sparse_kernel]
    fn first_above(x: &[i32], limit: i32) -> i64 {
        if limit < 0 {
            return -2;
        }
        for i in 0..x.len() {
            if x[i] > limit {
                return i as i64;
            }
        }
        -1
    }
    let s = stream();
    let x = s.upload(&[1, 5, 9])?;
    for (limit, wanted) in [(-1, -2), (4, 1), (9, -1)] {
        assert_eq!(first_above(&s, &x, limit)?, wanted);
    }
    Ok(())
}
