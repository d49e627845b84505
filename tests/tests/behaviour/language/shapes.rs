//! The code that only some arguments reach: a GPU compiles a kernel anew for each shape of them.

use crate::support::*;

/// A range that ends past 2^31 makes every loop of the kernel count in 64 bits.
#[sparse_kernel]
fn far<I: SparseIndex>(
    first: usize,
    row_ptr: &[I],
    val: &[i64],
    sums: &mut [i64],
    kept: &mut [u64],
) -> (usize, usize) {
    let (mut last, mut n) = (0, 0);
    for row in 0..sums.len() {
        for k in row_ptr[row]..row_ptr[row + 1] {
            sums[row] += val[k];
        }
    }
    for i in first..first + 5000 {
        last = last.max(i);
    }
    for i in first..first + 2 * kept.len() {
        if i % 2 == 0 {
            kept[n] = i as u64;
            n += 1;
        }
    }
    (last, n)
}

#[test]
fn every_schedule_counts_in_32_and_in_64_bits() -> Outcome {
    let (s, a) = (&stream(), Pattern::skewed());
    let val: Vec<i64> = (0..a.nnz()).map(|k| noise(k, 900) as i64).collect();
    let (row_ptr, values) = (indices::<i64>(s, &a.ptr, One), s.upload(&val)?);
    for first in [0, (1 << 31) - 5002, (1 << 31) - 100, (1 << 32) - 100] {
        let (mut sums, mut kept) = (s.upload(&vec![7; a.rows()])?, s.zeros(1500)?);
        assert_eq!(
            far(s, first, &row_ptr, &values, &mut sums, &mut kept, One)?,
            (first + 4999, 1500)
        );
        assert_holds(
            s,
            &sums,
            &a.per_row(|row| 7 + val[row].iter().sum::<i64>()),
            "sums",
        );
        assert_holds(
            s,
            &kept,
            &Vec::from_iter((0..1500).map(|n| first as u64 + 2 * n)),
            "kept",
        );
    }
    assert!(far::KERNEL.explain().contains("is spread over threads"));
    Ok(())
}

/// Its skipped rows leave gaps among a wave's entries.
#[sparse_kernel]
fn masked_sums<I: SparseIndex>(every: usize, row_ptr: &[I], val: &[u32], sums: &mut [u32]) {
    for row in 0..sums.len() {
        if row % every == every - 1 {
            continue;
        }
        let mut sum = 1;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k];
        }
        sums[row] = sum;
    }
}

#[test]
fn even_rows_fill_whole_chunks_and_parts_of_them() -> Outcome {
    let s = &stream();
    for length in [8, 9, 16, 33, 41, 200, 1024] {
        let a = Pattern::new("even", 1, (0..300).map(|row| length - row % 2));
        let val: Vec<u32> = (0..a.nnz()).map(|k| noise(k, 900) as u32).collect();
        let offsets = s.offsets(&indices::<i32>(s, &a.ptr, Zero), Zero)?;
        for every in [5, 1000] {
            let mut wanted = a.per_row(|row| 1 + val[row].iter().sum::<u32>());
            wanted
                .iter_mut()
                .skip(every - 1)
                .step_by(every)
                .for_each(|sum| *sum = 0);
            let mut sums = s.zeros(a.rows())?;
            masked_sums(s, every, &offsets, &s.upload(&val)?, &mut sums, Zero)?;
            assert_holds(
                s,
                &sums,
                &wanted,
                &format!("{length} entries, without every {every}th row"),
            );
        }
    }
    Ok(())
}

#[sparse_kernel]
fn moments<I: SparseIndex>(row_ptr: &[I], val: &[u32], out: &mut [u64]) {
    for row in 0..out.len() {
        let (mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h, mut i) =
            (0, 0, 0, 0, 0, 0, 0, 0, 0);
        for k in row_ptr[row]..row_ptr[row + 1] {
            let v = val[k] as u64;
            a += v;
            b += v * v;
            c += v % 3;
            d += v % 5;
            e += v % 7;
            f += v / 2;
            g += v / 3;
            h |= v;
            i = i.max(v);
        }
        out[row] = a + b + c + d + e + f + g + h + i;
    }
}

#[test]
fn a_row_may_reduce_more_than_shared_memory_can_stage() -> Outcome {
    let (s, a) = (&stream(), Pattern::skewed());
    let val: Vec<u32> = (0..a.nnz()).map(|k| noise(k, 900) as u32).collect();
    let wanted = a.per_row(|row| {
        let all = || val[row.clone()].iter().map(|&v| u64::from(v));
        let sums: u64 = all()
            .map(|v| v + v * v + v % 3 + v % 5 + v % 7 + v / 2 + v / 3)
            .sum();
        sums + all().fold(0, |bits, v| bits | v) + all().max().unwrap_or(0)
    });
    let mut out = s.zeros(a.rows())?;
    moments(
        s,
        &indices::<i32>(s, &a.ptr, Zero),
        &s.upload(&val)?,
        &mut out,
        Zero,
    )?;
    assert_holds(s, &out, &wanted, a.name);
    Ok(())
}

#[sparse_kernel]
fn divide(x: &mut [i32], by: &[i32]) {
    for i in 0..x.len() {
        x[i] = 1000 / (x[i] - by[i]);
    }
}

#[sparse_kernel]
fn fill_runs(lengths: &[u32], out: &mut [u32]) {
    for i in 0..lengths.len() {
        if lengths[i] != 0 {
            #[serial]
            for j in 0..lengths[i] as usize {
                out[i + j * j] = 1;
            }
        }
    }
}

/// Long enough for a thread to take several iterations at once, on the largest GPUs too.
const LONG: usize = 600_000;

#[test]
fn a_fault_among_iterations_that_run_together_keeps_its_details() -> Outcome {
    let s = &stream();
    for bad in [0, 257, 2 * 256 + 3, 3 * 256, LONG - 1] {
        let by = Vec::from_iter((0..LONG).map(|i| if i == bad { 5 } else { 4 }));
        let launch = divide(s, &mut s.upload(&vec![5; LONG])?, &s.upload(&by)?);
        assert_faults(s, launch, &["division by zero"]);

        let lengths =
            Vec::from_iter((0..LONG).map(|i| if i == bad { 2000 } else { (i % 2) as u32 }));
        let first_outside = (0..)
            .map(|j| bad + j * j)
            .find(|&index| index >= LONG)
            .unwrap();
        let launch = fill_runs(s, &s.upload(&lengths)?, &mut s.zeros(LONG)?);
        assert_faults(
            s,
            launch,
            &[&format!("index {first_outside} is out of range for `out`")],
        );
    }
    Ok(())
}

#[sparse_kernel]
fn sum_of_runs(lengths: &[u32], val: &[u64]) -> u64 {
    let mut sum = 0;
    for i in 0..lengths.len() {
        if lengths[i] != 0 {
            for j in 0..lengths[i] as usize {
                sum += val[j];
            }
        }
    }
    sum
}

/// On NVIDIA a faulting thread ends at once, and is missed where its block adds up.
#[test]
fn a_reduction_is_right_after_one_whose_threads_faulted() -> Outcome {
    let s = &stream();
    let (good, val) = (s.upload(&vec![2; LONG])?, s.upload(&[3, 4])?);
    for bad in [0..1, 33..34, 32..64, 0..256, LONG - 1..LONG, 0..LONG] {
        let lengths = Vec::from_iter((0..LONG).map(|i| 2 + u32::from(bad.contains(&i))));
        let sum = sum_of_runs(s, &s.upload(&lengths)?, &val);
        assert_says(sum, &["index 2 is out of range for `val`"]);
        assert_eq!(sum_of_runs(s, &good, &val)?, 7 * LONG as u64);
    }
    Ok(())
}

/// An array that nearly fits a GPU's cache, beside one far larger, gives a map wider blocks.
#[test]
fn a_map_beside_a_nearly_cached_array_takes_every_iteration() -> Outcome {
    let s = &stream();
    let y = s.upload(&Vec::from_iter(0..4u32 << 20))?;
    let mut gathered = s.zeros::<u32>(17 << 20)?;
    for len in [700, LONG] {
        let ind = Vec::from_iter((0..len).map(|i| 1 + noise(i, y.len() - 1)));
        sparse_kernels::gthr(s, &y, &mut gathered, &indices::<i32>(s, &ind, One), One)?;
        let wanted = Vec::from_iter(ind.iter().map(|&i| i as u32).chain([0]));
        assert_eq!(s.download(&gathered.slice(..=len)?)?, wanted);
    }
    Ok(())
}

#[test]
fn short_rows_of_each_length_are_walked_with_plain_offsets() -> Outcome {
    let s = &stream();
    let lengths = (1..=9).flat_map(|longest| (0..256).map(move |row| row % (longest + 1)));
    let a = Pattern::new("short", 1, lengths);
    let val: Vec<u32> = (0..a.nnz()).map(|k| noise(k, 900) as u32).collect();
    let (row_ptr, mut sums) = (indices::<i32>(s, &a.ptr, Zero), s.zeros(a.rows())?);
    masked_sums(s, usize::MAX, &row_ptr, &s.upload(&val)?, &mut sums, Zero)?;
    let wanted = a.per_row(|row| 1 + val[row].iter().sum::<u32>());
    assert_holds(s, &sums, &wanted, a.name);
    Ok(())
}

/// Fewer rows get smaller tiles than their `Offsets` has, which cut a row that those leave whole.
#[test]
fn a_loop_over_some_rows_of_its_offsets_ends_the_rows_that_it_cuts() -> Outcome {
    let s = &stream();
    let lengths = (0..20_000).map(|row| if row < 4 { 550 } else { 0 });
    let a = Pattern::new("heavy head", 1, lengths);
    let val: Vec<u32> = (0..a.nnz()).map(|k| noise(k, 900) as u32).collect();
    let offsets = s.offsets(&indices::<i32>(s, &a.ptr, Zero), Zero)?;
    let wanted = a.per_row(|row| 1 + val[row].iter().sum::<u32>());
    for rows in [5, a.rows()] {
        let mut sums = s.zeros(rows)?;
        masked_sums(s, usize::MAX, &offsets, &s.upload(&val)?, &mut sums, Zero)?;
        assert_holds(s, &sums, &wanted[..rows], a.name);
    }
    Ok(())
}
