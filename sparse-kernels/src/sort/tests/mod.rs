//! The sorts on whichever device `SPARSE_DEVICE` names. Each pair of value and index types is one
//! more program to compile, so most tests keep to `f32` and `i32`.

mod faults;
mod huge;
mod matrix;

use fastrand::Rng;
use num_complex::{Complex32, Complex64};
use sparse_core::IndexBase::{One, Zero};
use sparse_core::{Buffer, IndexBase};

use super::*;
use matrix::{ALL, Carry, Matrix, Sorting, TRANSPOSES, stream};

const NUMBERED: Carry<f32> = Carry::Values(|at| at as f32);

fn scattered(seed: u64, rows: usize, cols: usize, len: usize, base: IndexBase) -> Matrix {
    let mut rng = Rng::with_seed(seed);
    Matrix::new(
        rows,
        cols,
        base,
        (0..len).map(|_| (rng.usize(..rows), rng.usize(..cols))),
    )
}

/// A few rows and columns hold most entries, and many hold none.
fn skewed(seed: u64, rows: usize, cols: usize, len: usize, base: IndexBase) -> Matrix {
    let mut rng = Rng::with_seed(seed);
    let mut index = |bound: usize| rng.usize(..bound) & rng.usize(..) & rng.usize(..);
    Matrix::new(
        rows,
        cols,
        base,
        (0..len).map(|_| (index(rows), index(cols))),
    )
}

/// Entries on the given diagonals, in order of rows, of which only every `step`th has any.
fn banded(size: usize, step: usize, diagonals: &[isize], base: IndexBase) -> Matrix {
    let row = |row: usize| {
        diagonals
            .iter()
            .filter_map(move |&by| Some((row, row.checked_add_signed(by)?)))
    };
    Matrix::new(
        size,
        size,
        base,
        (0..size)
            .step_by(step)
            .flat_map(row)
            .filter(|entry| entry.1 < size),
    )
}

#[test]
fn no_entries() {
    let stream = stream();
    for (rows, cols, base) in [
        (0, 0, Zero),
        (0, 0, One),
        (0, 5, One),
        (5, 0, One),
        (3000, 2000, One),
        // Three passes, of which the last has only whole segments.
        (300_000, 300_000, One),
    ] {
        Matrix::new(rows, cols, base, []).check::<_, i32>(&stream, &ALL, &NUMBERED);
    }
}

#[test]
fn random_shapes() {
    let stream = stream();
    for seed in 0..42 {
        let mut rng = Rng::with_seed(seed);
        let mut size = |most_bits: u32| {
            let bits = rng.u32(..=most_bits);
            rng.usize(1..=1 << bits)
        };
        let (rows, cols, len) = (size(16), size(16), size(15));
        let make = if seed % 3 == 0 { skewed } else { scattered };
        let matrix = make(seed, rows, cols, len, [Zero, One][seed as usize % 2]);
        matrix.check::<_, i32>(&stream, &[ALL[seed as usize % ALL.len()]], &NUMBERED);
    }
}

#[test]
fn lengths_around_a_tile() {
    let stream = stream();
    for len in [1, 2047, 2048, 2049, 4095, 4096, 4097] {
        // All in one segment of the second pass.
        let mut matrix = scattered(len as u64, 100, 8, len, One);
        matrix.shape.cols = 1025;
        matrix.check::<_, i32>(&stream, &[Sorting::TransposeCsr], &NUMBERED);
    }
}

#[test]
fn fewer_entries_than_rows() {
    let stream = stream();
    scattered(1, 600_000, 600_000, 3000, One).check::<_, i32>(&stream, &TRANSPOSES, &NUMBERED);
    scattered(2, 20_000, 1 << 30, 3000, Zero).check::<_, i32>(&stream, &[Sorting::Csr], &NUMBERED);
}

#[test]
fn one_full_row_or_column() {
    let (stream, n) = (stream(), 9000);
    let (row, column) = ((0..n).map(|at| (7, at)), (0..n).map(|at| (at, n - 1)));
    let arrow = row
        .clone()
        .chain(column.clone())
        .chain((0..n).map(|at| (at, at)));
    for matrix in [
        Matrix::new(n, n, Zero, row),
        Matrix::new(n, n, One, column),
        Matrix::new(n, n, One, arrow),
    ] {
        matrix.check::<_, i32>(&stream, &TRANSPOSES, &NUMBERED);
    }
}

#[test]
fn bands_whose_first_two_passes_merge() {
    let stream = stream();
    let wide: Vec<isize> = (-20..20).collect();
    banded(1500, 1, &wide, One).check::<_, i32>(&stream, &TRANSPOSES, &NUMBERED);
    let mut tall = banded(20_000, 1, &[-9000, -1, 0, 0, 1, 9000], Zero);
    tall.shape.cols = 530_000;
    tall.check::<_, i32>(&stream, &[Sorting::TransposeCsr], &Carry::<f32>::Positions);
    // One crowded tile, at the end, is enough to keep the passes apart.
    let mut strays = banded(20_000, 1, &[0], One);
    strays.entries.extend((0..20).map(|at| (19_999, at * 1000)));
    strays.check::<_, i32>(&stream, &TRANSPOSES, &NUMBERED);
}

#[test]
fn keys_that_repeat_across_many_tiles() {
    let (stream, sortings) = (stream(), [Sorting::TransposeCoo, Sorting::Keys]);
    skewed(8, 900, 1000, 20_001, One).check::<_, i32>(&stream, &sortings, &NUMBERED);
    // Two passes, and long gaps between the keys that occur.
    let mut gaps = scattered(9, 50, 40, 280_000, Zero);
    gaps.shape.cols = 2000;
    gaps.entries
        .iter_mut()
        .for_each(|entry| entry.1 += entry.1 / 20 * 1500);
    gaps.check::<_, i32>(&stream, &sortings[..1], &NUMBERED);
}

#[test]
fn more_than_a_million_entries() {
    let stream = stream();
    let n = 530_000;
    skewed(3, n, n, 1_050_000, One).check::<_, i32>(&stream, &[Sorting::TransposeCsr], &NUMBERED);
    let band = banded(n, 1, &[-700, 700], Zero);
    band.check::<_, i64>(
        &stream,
        &[Sorting::TransposeCoo],
        &Carry::Values(|at| at as f64),
    );
}

#[test]
fn indices_at_the_limit_of_their_type() {
    let stream = stream();
    let sortings = [Sorting::TransposeCoo, Sorting::Coo, Sorting::Keys];
    let cornered = |n: usize, base| {
        let mut matrix = scattered(4, n, n, 2500, base);
        matrix
            .entries
            .extend([(n - 1, n - 1), (0, 0), (n - 1, n - 1)]);
        matrix
    };
    cornered(1 << 31, Zero).check::<_, i32>(&stream, &sortings[..1], &NUMBERED);
    cornered((1 << 31) - 1, One).check::<_, i32>(&stream, &sortings, &NUMBERED);
    cornered(i64::MAX as usize, One).check::<f64, i64>(&stream, &sortings[..1], &Carry::Positions);
    // Rows too many to share 32 bits with the last digit, then too many for 32 bits.
    scattered(5, 1 << 30, 5000, 9000, One).check::<_, i32>(&stream, &sortings[..1], &NUMBERED);
    scattered(6, 1 << 40, 5000, 9000, One).check::<f64, i64>(
        &stream,
        &sortings[..1],
        &Carry::Positions,
    );
}

#[test]
fn every_kind_of_payload() {
    let (stream, matrix) = (stream(), skewed(7, 3000, 5000, 12_000, One));
    let sortings = [Sorting::TransposeCsr, Sorting::Coo];
    matrix.check::<f32, i32>(&stream, &sortings, &Carry::Nothing);
    matrix.check::<f64, i64>(&stream, &sortings, &Carry::Positions);
    matrix.check::<_, i32>(&stream, &sortings[..1], &Carry::Values(|at| at as u8));
    matrix.check::<_, i32>(
        &stream,
        &sortings[..1],
        &Carry::Conjugates(|at| f32::from_bits(!(at as u32))),
    );
    matrix.check::<_, i64>(
        &stream,
        &sortings,
        &Carry::Conjugates(|at| Complex32::new(at as f32, (at % 3) as f32)),
    );
    matrix.check::<_, i32>(
        &stream,
        &sortings,
        &Carry::Conjugates(|at| Complex64::new(at as f64, -(at as f64))),
    );
}

#[test]
fn complex_values_aligned_only_as_their_parts() {
    let stream = stream();
    let parts = stream.upload(&[0.0f32, 1.0, 2.0, 3.0, 4.0]).unwrap();
    let (keys, mut out_keys) = (
        stream.upload(&[1, 0]).unwrap(),
        stream.zeros::<i32>(2).unwrap(),
    );
    let mut out = stream.zeros::<Complex32>(2).unwrap();
    stream.synchronize().unwrap();
    let odd = parts
        .as_ptr()
        .wrapping_add(1)
        .cast::<Complex32>()
        .cast_mut();
    // SAFETY: `parts` holds two complex values there, is not written, and outlives the wait below.
    let values = unsafe { Buffer::from_raw_parts(stream.device(), odd, 2) }.unwrap();
    sort_by_key(
        &stream,
        2,
        Zero,
        &keys,
        &mut out_keys,
        Payload::values(&values, &mut out),
    )
    .unwrap();
    assert_eq!(
        stream.download(&out).unwrap(),
        [Complex32::new(3.0, 4.0), Complex32::new(1.0, 2.0)]
    );
}

#[test]
fn a_graph_sorts_what_the_buffers_hold_when_it_runs() {
    let (stream, n) = (stream(), 9000);
    let [mut keys, mut sorted, mut positions] = [(); 3].map(|()| stream.zeros::<i32>(n).unwrap());
    let sort = |s: &Stream| {
        sort_by_key(
            s,
            n,
            Zero,
            &keys,
            &mut sorted,
            Payload::positions(&mut positions),
        )
    };
    let graph = stream.capture(sort).unwrap();
    // The first order lets the passes merge, and the second does not.
    for stride in [1, 4001] {
        let host: Vec<i32> = (0..n).map(|at| (at * stride % n) as i32).collect();
        stream.write(&mut keys, &host).unwrap();
        graph.launch(&stream).unwrap();
        let gathered = stream
            .download(&positions)
            .unwrap()
            .into_iter()
            .map(|at| host[at as usize]);
        assert!(gathered.eq(0..n as i32));
    }
}
