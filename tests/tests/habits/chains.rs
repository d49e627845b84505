//! Long chains of `else if`, as a table of thresholds gives.

use super::{Outcome, stream};
use sparse_core::prelude::*;

/// Defines a kernel with a branch for each limit, in a chain that is a value and in one that is a statement.
macro_rules! classes {
    ($($limit:literal)*) => {
        #[sparse_kernel]
        fn classify(x: &[i32], as_value: &mut [i32], as_statement: &mut [i32]) {
            for i in 0..x.len() {
                as_value[i] = $(if x[i] >= 0 && x[i] < 3 * $limit { $limit } else)* { -1 };
                $(if x[i] >= 0 && x[i] < 3 * $limit { as_statement[i] = $limit; } else)* { as_statement[i] = -1; }
            }
        }
    };
}

classes!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
    26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50
    51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75
    76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100
);

#[test]
fn a_hundred_branches_compile_and_the_first_that_holds_is_taken() -> Outcome {
    let s = stream();
    let x = Vec::from_iter(-2..305);
    let class = |&v: &i32| if (0..300).contains(&v) { v / 3 + 1 } else { -1 };
    let wanted = Vec::from_iter(x.iter().map(class));
    let (mut values, mut statements) = (s.zeros(x.len())?, s.zeros(x.len())?);
    classify(&s, &s.upload(&x)?, &mut values, &mut statements)?;
    assert_eq!(s.download(&values)?, wanted);
    assert_eq!(s.download(&statements)?, wanted);
    Ok(())
}
