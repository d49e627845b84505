//! Kernels with slices, iterators, closures and patterns, which the generator of random kernels does not write.

pub const KERNELS: &[&str] = &[
    "fn k<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], x: &[f64], y: &mut [f64]) {
        for (out, ends) in y.iter_mut().zip(ptr.windows(2)) {
            let (cols, vals) = (&col[ends[0]..ends[1]], &val[ends[0]..ends[1]]);
            *out = cols.iter().zip(vals).map(|(&j, v)| v * x[j]).sum();
        }
    }",
    "fn k(d: usize, x: &mut [i32], best: &mut i32) -> Option<usize> {
        for row in x.chunks_exact_mut(d) {
            row.sort_unstable_by(|a, b| b.cmp(a));
            if let [first, .., last] = row && *first > 0 { std::mem::swap(first, last); }
        }
        let (at, top) = x.iter().enumerate().filter(|(_, v)| **v != 0).max_by(|a, b| a.1.cmp(b.1))?;
        *best = *top;
        match x[at..].binary_search(&3) { Ok(k) | Err(k) if k > 0 => Some(k), _ => None }
    }",
    "fn k<const B: usize, T: Real>(taps: [T; 3], pair: (u16, Option<bool>), x: &[[T; B]], y: &mut [[T; 2]]) {
        let mut calls = 0u32;
        let mut at = |i: usize| { calls += 1; x.get(i).map_or(T::ZERO, |block| block[0]) };
        let Some(flag) = pair.1 else { return };
        #[serial]
        for i in (0..y.len()).rev().skip(pair.0.into()) {
            let [a, b, c] = taps.map(|tap| tap.clamp(T::ZERO, at(i)));
            y[i] = if matches!((flag, i), (true, 1..)) { [a, b] } else { [c; 2] };
            assert_eq!(i.checked_sub(calls.pow(2) as usize), None);
        }
    }",
];
