//! Slices, iterators and closures.

use super::*;
use std::cmp::Ordering::{self, Less};
use std::cmp::max;

#[test]
fn a_product_by_slices_is_spread_like_one_by_indices() -> Outcome {
    #[sparse_kernel]
    fn by_slices<T: Scalar, I: SparseIndex>(ptr: &[I], col: &[I], val: &[T], x: &[T], y: &mut [T]) {
        for (out, ends) in y.iter_mut().zip(ptr.windows(2)) {
            let (cols, vals) = (&col[ends[0]..ends[1]], &val[ends[0]..ends[1]]);
            *out = cols.iter().zip(vals).map(|(&j, v)| *v * x[j]).sum();
        }
    }
    let s = stream();
    let (ptr, col) = (s.upload(&[1, 3, 3, 4])?, s.upload(&[1, 2, 2])?);
    let (val, x) = (s.upload(&[1.0, 2.0, 3.0])?, s.upload(&[10.0, 100.0])?);
    let mut y = s.zeros::<f32>(3)?;
    by_slices(&s, &ptr, &col, &val, &x, &mut y, IndexBase::One)?;
    assert_eq!(s.download(&y)?, [210.0, 0.0, 300.0]);
    assert!(
        !by_slices::KERNEL.explain().contains("serial"),
        "{}",
        by_slices::KERNEL.explain()
    );
    Ok(())
}

#[test]
fn consumers_give_what_they_do_in_rust() -> Outcome {
    macro_rules! both {
        ($x:ident, $result:ty, $body:block) => {{
            #[sparse_kernel]
            fn kernel($x: &[i32]) -> $result $body
            fn plain($x: &[i32]) -> $result $body
            let s = stream();
            for len in [0, 1, 3000] {
                let x = scattered(len);
                assert_eq!(kernel(&s, &s.upload(&x)?)?, plain(&x), "{}", stringify!($body));
            }
        }};
    }
    both!(x, (Option<i32>, usize, bool), {
        let odd = x
            .iter()
            .filter(|&&v| matches!((v % 2).cmp(&0), Less | Ordering::Greater));
        (
            odd.clone().copied().max(),
            odd.count(),
            x.iter().all(|v| *v < 8),
        )
    });
    both!(x, (Option<usize>, Option<usize>), {
        let numbered = x.iter().map(|&v| v as f32).enumerate();
        let last = numbered.max_by(|a, b| a.1.partial_cmp(&b.1).unwrap());
        (
            last.map(|(i, _)| i),
            (0..x.len()).min_by_key(|&i| x[i].abs()),
        )
    });
    both!(x, (Option<usize>, Ordering, i64), {
        let best = x.windows(2).fold(0, |best, two| max(best, two[1] - two[0]));
        let weighted = x
            .iter()
            .rev()
            .enumerate()
            .map(|(i, &v)| i as i64 * i64::from(v));
        (x.iter().position(|&v| v == 7), best.cmp(&3), weighted.sum())
    });
    Ok(())
}

#[test]
fn helpers_sort_and_search_rows() -> Outcome {
    #[sparse_fn]
    fn row<'a>(ptr: &[usize], val: &'a mut [i32], i: usize) -> &'a mut [i32] {
        &mut val[ptr[i]..ptr[i + 1]]
    }
    #[sparse_kernel]
    fn sorted(ptr: &[usize], val: &mut [i32], negatives: &mut [usize]) {
        for (i, out) in negatives.iter_mut().enumerate() {
            let own = row(ptr, val, i);
            own.sort_unstable();
            *out = own.partition_point(|&v| v < 0);
            assert!(own.is_empty() || own.binary_search(&own[0]).is_ok());
            assert!(own.binary_search_by(|_| std::cmp::Ordering::Less) == Err(own.len()));
        }
    }
    let ptr = Vec::from_iter((0..=300).map(|i| i * i / 100));
    let mut wanted = scattered(900);
    let s = stream();
    let (mut val, mut negatives) = (s.upload(&wanted)?, s.zeros(300)?);
    sorted(&s, &s.upload(&ptr)?, &mut val, &mut negatives)?;
    for (ends, got) in ptr.windows(2).zip(s.download(&negatives)?) {
        let own = &mut wanted[ends[0]..ends[1]];
        own.sort_unstable();
        assert_eq!(got, own.partition_point(|&v| v < 0));
    }
    assert_eq!(s.download(&val)?, wanted);
    Ok(())
}

#[test]
fn a_fault_in_a_slice_of_a_slice_names_its_line() -> Outcome {
    const FIRST: u32 = line!() + 3;
    #[sparse_kernel]
    fn tail(x: &[i32], start: usize, end: usize, at: usize) -> i32 {
        let part = &x[start..end];
        let rest = &part[1..];
        rest[at] + x.iter().copied().find(|&v| v < 0).expect("one is negative")
    }
    let s = stream();
    let x = s.upload(&[1, 2, 3, 4])?;
    for (start, end, at, cause, line) in [
        (3, 2, 0, "a slice of `x` starts at 3 but ends at 2", 0),
        (0, 9, 0, "a slice of `x` ends at 9, past its length 4", 0),
        (2, 2, 0, "a slice of `part` starts at 1 but ends at 0", 1),
        (0, 3, 2, "index 2 is out of range for `rest` (length 2)", 2),
        (0, 3, 1, "assertion failed: one is negative", 2),
    ] {
        let error = tail(&s, &x, start, end, at).unwrap_err().to_string();
        let wanted = format!("{cause}, at {}:{}", file!(), FIRST + line);
        assert!(error.ends_with(&wanted), "{error}");
    }
    Ok(())
}

#[test]
fn a_long_chain_of_else_if_compiles() -> Outcome {
    macro_rules! chain {
        ($($tens:literal)*) => { chain!(@ $($tens 0 $tens 1 $tens 2 $tens 3 $tens 4 $tens 5 $tens 6 $tens 7 $tens 8 $tens 9)*); };
        (@ $($tens:literal $ones:literal)*) => {
            #[sparse_kernel]
            fn classes(y: &mut [u32]) {
                for i in 0..y.len() {
                    y[i] = $(if i < 10 * $tens + $ones { 2 * (10 * $tens + $ones) } else)* { 1 };
                }
            }
        };
    }
    chain!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14);
    let s = stream();
    let mut y = s.zeros(160)?;
    classes(&s, &mut y)?;
    let wanted = (1..=160).map(|next| if next < 150 { 2 * next } else { 1 });
    assert_eq!(s.download(&y)?, Vec::from_iter(wanted));
    Ok(())
}

#[test]
fn constants_have_methods_though_only_rustc_knows_their_types() -> Outcome {
    const TAPS: [f64; 3] = [0.25, 0.5, 0.25];
    const MOVES: [(isize, isize); 2] = [(0, 1), (-1, 0)];
    const SEED: u64 = 77;
    #[sparse_kernel]
    fn smoothed(x: &[f64], y: &mut [f64]) -> (isize, u64) {
        for (out, window) in y.iter_mut().zip(x.windows(TAPS.len())) {
            *out = window.iter().zip(TAPS).map(|(v, tap)| v * tap).sum();
        }
        let mut reach = 0;
        for &(east, north) in &MOVES {
            reach += 10 * east + north;
        }
        (reach, SEED.rotate_left(3))
    }
    let s = stream();
    let mut y = s.zeros(2)?;
    assert_eq!(
        smoothed(&s, &s.upload(&[1.0, 2.0, 3.0, 8.0])?, &mut y)?,
        (-9, 616)
    );
    assert_eq!(s.download(&y)?, [2.0, 4.0]);
    Ok(())
}
