//! A print comes out once, in every kind of loop that the compiler slices, repeats or replays.

use crate::child::{assert_prints_as_plain_rust, printed};
use crate::*;

with_plain! {
    pub fn compact(x: &[i32], kept: &mut [i32]) -> usize {
        println!("before the scan");
        let mut n = 0;
        for i in 0..x.len() {
            println!("look {i}");
            if x[i] > 0 {
                println!("keep {i} at {n}");
                kept[n] = x[i];
                n += 1;
            }
        }
        println!("kept {n}");
        n
    }

    pub fn scatter(x: &[i32], out: &mut [i32]) {
        for i in 0..x.len() {
            println!("scatter {i}");
            out[(x[i] + 8) as usize] = i as i32;
        }
    }

    pub fn search(x: &[i32]) -> bool {
        for i in 0..x.len() {
            println!("search {i}");
            if i > 700 && x[i] > 0 {
                break;
            }
        }
        x.iter().any(|&v| {
            println!("any {v}");
            v > 4
        })
    }

    pub fn argmax(x: &[i32], counts: &mut [i32]) -> usize {
        let (mut best, mut at) = (i32::MIN, 0);
        for i in 0..x.len() {
            if x[i] > best {
                println!("better {i}");
                best = x[i];
                at = i;
            }
            println!("count {i}");
            counts[(x[i] + 8) as usize] += 1;
        }
        at
    }

    pub fn keyed(x: &[i32], seen: &mut [i32]) {
        for i in 0..x.len() {
            let key = (x[i] + 8) as usize;
            println!("rank {i} {}", seen[key]);
            seen[key] += 1;
        }
    }

    pub fn rounds(x: &mut [i32]) {
        let mut left = true;
        while left {
            println!("round");
            left = false;
            for i in 0..x.len() {
                x[i] /= 2;
                left |= x[i] != 0;
            }
        }
    }

    pub fn dense(rows: usize, width: usize, x: &[i32], y: &mut [i32]) {
        for i in 0..rows {
            println!("dense row {i}");
            for j in 0..width {
                println!("cell {i} {j}");
                y[i * width + j] = x[i * width + j];
            }
        }
    }

    pub fn panel(rows: usize, width: usize, x: &[i32], y: &mut [i32]) {
        for i in 0..rows {
            for k in 0..rows {
                println!("panel {i} {k}");
                for j in 0..width {
                    y[i * width + j] += x[k * width + j];
                }
            }
        }
    }
}

#[test]
fn in_scans_scatters_searches_keyed_loops_and_rounds() {
    let x = scattered(3000);
    let kernels = || {
        let stream = stream();
        let mut values = stream.upload(&x)?;
        let mut out = stream.zeros(x.len())?;
        compact(&stream, &values, &mut out)?;
        scatter(&stream, &values, &mut out)?;
        search(&stream, &values)?;
        argmax(&stream, &values, &mut out)?;
        keyed(&stream, &values, &mut stream.zeros(17)?)?;
        rounds(&stream, &mut values)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || {
        let mut out = vec![0; x.len()];
        plain::compact(&x, &mut out);
        plain::scatter(&x, &mut out);
        plain::search(&x);
        plain::argmax(&x, &mut out);
        plain::keyed(&x, &mut [0; 17]);
        plain::rounds(&mut x.clone());
    });
}

#[test]
fn in_dense_nests() {
    let (rows, width) = (10, 72);
    let x = scattered(rows * width);
    let kernels = || {
        let stream = stream();
        let (values, mut y) = (stream.upload(&x)?, stream.zeros(x.len())?);
        dense(&stream, rows, width, &values, &mut y)?;
        panel(&stream, rows, width, &values, &mut y)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || {
        let mut y = vec![0; x.len()];
        plain::dense(rows, width, &x, &mut y);
        plain::panel(rows, width, &x, &mut y);
    });
}

#[sparse_kernel]
fn row_sums<I: SparseIndex>(ptr: &[I], x: &[i32], y: &mut [i32]) {
    for row in 0..y.len() {
        println!("row {row}");
        let mut sum = 0;
        for k in ptr[row]..ptr[row + 1] {
            println!("entry {k}");
            sum += x[k];
        }
        println!("sum {row} {sum}");
        y[row] = sum;
    }
}

#[test]
fn in_rows_that_tiles_cut() {
    let ptr = [0, 2, 2, 9002, 9005, 9300];
    let x = scattered(9300);
    let kernels = || {
        let stream = stream();
        let (offsets, values) = (stream.upload(&ptr)?, stream.upload(&x)?);
        let mut y = stream.zeros(ptr.len() - 1)?;
        row_sums(&stream, &offsets, &values, &mut y, IndexBase::Zero)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || {
        for (row, ends) in ptr.windows(2).enumerate() {
            let entries = ends[0] as usize..ends[1] as usize;
            println!("row {row}");
            entries.clone().for_each(|k| println!("entry {k}"));
            println!("sum {row} {}", x[entries].iter().sum::<i32>());
        }
    });
}

#[sparse_kernel]
fn depths(parent: &[usize], depth: &mut [u32]) {
    #[ordered]
    for i in 1..depth.len() {
        println!("node {i} under depth {}", depth[parent[i]]);
        depth[i] = depth[parent[i]] + 1;
    }
}

#[test]
fn in_an_ordered_loop() {
    let parent = Vec::from_iter((0..2000usize).map(|i| i / 2));
    let kernels = || {
        let stream = stream();
        depths(
            &stream,
            &stream.upload(&parent)?,
            &mut stream.zeros(parent.len())?,
        )?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || {
        (1..parent.len()).for_each(|i| println!("node {i} under depth {}", i.ilog2()));
    });
}

#[sparse_kernel]
fn count_keys(keys: &[u32], counts: &mut [u32]) {
    for i in 0..keys.len() {
        println!("before {i}");
        counts[keys[i] as usize] += 1;
        println!("after {i}");
    }
}

#[test]
fn up_to_a_fault_and_not_in_its_replay() {
    let output = printed("fault", &[], || {
        let stream = stream();
        let mut keys = vec![0; 2000];
        keys[300] = 9;
        count_keys(&stream, &stream.upload(&keys)?, &mut stream.zeros(4)?)?;
        assert!(stream.synchronize().is_err());
        Ok(())
    });
    let lines = output.lines();
    assert!(lines.contains(&"before 300"));
    assert!(!lines.contains(&"after 300"));
    assert!(lines.windows(2).all(|pair| pair[0] != pair[1]));
}
