//! Kernels that `macro_rules!` writes.

use super::*;

#[test]
fn every_kind_of_fragment() -> Outcome {
    macro_rules! fold {
        ($(#[$meta:meta])* $vis:vis $name:ident<$bound:path>($ty:ty, $array:ty), $helper:path, $op:tt, $pattern:pat,
         $zero:literal, |$v:ident| $factor:expr, $range:expr, $statement:stmt, $block:block) => {
            #[sparse_kernel]
            $(#[$meta])*
            $vis fn $name<T: $bound>(x: $array, unused: T) -> $ty {
                let mut total = <$ty>::MAX - <$ty>::MAX;
                for i in 0..x.len() {
                    let $v = x[i];
                    $statement;
                    for _ in $range {
                        total $op match $v {
                            $pattern | $zero => $block,
                            _ => 2 * $factor * $helper($v),
                        };
                    }
                }
                total
            }
        };
    }
    fold!(
        /// Its documentation.
        pub(crate) folded<sparse_core::Real>(i32, &[i32]), sparse_strict::halve, -=, 1..=3, -1,
        |v| v + 1, 0..2, assert!(v != 0), { 1000 }
    );
    let s = stream();
    assert_eq!(folded(&s, &s.upload(&[-1, 2, 10])?, 0.0f32)?, -4220);
    Ok(())
}

#[test]
fn the_callers_names_are_apart_from_the_macros() -> Outcome {
    macro_rules! map {
        (|$element:ident, $parameter:ident| $value:expr) => {
            #[sparse_kernel]
            fn mapped(x: &[i32], y: &mut [i32], $parameter: i32) {
                for i in 0..x.len() {
                    let $element = x[i];
                    let v = 100;
                    y[i] = $value + v;
                }
            }
        };
    }
    map!(|v, x| v * x);
    let s = stream();
    let mut y = s.zeros(2)?;
    mapped(&s, &s.upload(&[1, 2])?, &mut y, 3)?;
    assert_eq!(s.download(&y)?, [103, 106]);
    Ok(())
}
