//! Inputs, serial references and assertions that the tests share.

pub use num_complex::{Complex32, Complex64};
pub use sparse_kernels::prelude::*;
pub use sparse_kernels::{Error, ErrorKind};

pub use IndexBase::{One, Zero};
use std::fmt::Debug;

pub type Outcome = Result<(), Error>;

pub fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}

/// A fixed, well-mixed number below `bound` for each `i`.
pub fn noise(i: usize, bound: usize) -> usize {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(i) as usize % bound
}

pub fn shuffled(n: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by_key(|&i| noise(i, usize::MAX));
    order
}

pub fn number<T: Scalar>(re: f64, im: f64) -> T {
    T::from_parts(T::Real::from_f64(re), T::Real::from_f64(im))
}

/// Values whose parts are whole numbers from -3 to 3.
pub fn numbers<T: Scalar>(n: usize, seed: usize) -> Vec<T> {
    let part = |i| noise(i + (seed << 32), 7) as f64 - 3.0;
    (0..n)
        .map(|i| number(part(2 * i), part(2 * i + 1)))
        .collect()
}

pub fn stored<I: SparseIndex>(positions: &[usize], base: IndexBase) -> Vec<I> {
    positions
        .iter()
        .map(|&p| I::from_position(p, base).unwrap())
        .collect()
}

pub fn indices<I: SparseIndex>(stream: &Stream, positions: &[usize], base: IndexBase) -> Buffer<I> {
    stream.upload(&stored::<I>(positions, base)).unwrap()
}

#[track_caller]
pub fn assert_holds<T: Element>(stream: &Stream, array: &impl Array<T>, wanted: &[T], case: &str) {
    let got = stream.download(array).unwrap();
    assert_eq!(got.len(), wanted.len(), "{case}");
    for (i, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert_eq!(got, wanted, "{case}, element {i}");
    }
}

#[track_caller]
pub fn assert_says<R: Debug>(result: Result<R, Error>, parts: &[&str]) -> Error {
    let error = result.expect_err("this should have been refused");
    for part in parts {
        assert!(
            error.to_string().contains(part),
            "{part:?} is not in: {error}"
        );
    }
    error
}

/// The launch or the next wait fails with these words, and the wait after that does not.
#[track_caller]
pub fn assert_faults(stream: &Stream, launch: Outcome, parts: &[&str]) {
    assert_says(launch.and_then(|()| stream.synchronize()), parts);
    stream.synchronize().unwrap();
}

/// A CSR pattern whose columns are unsorted and repeat.
pub struct Pattern {
    pub name: &'static str,
    pub cols: usize,
    pub ptr: Vec<usize>,
    pub col: Vec<usize>,
}

impl Pattern {
    pub fn new(name: &'static str, cols: usize, lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut ptr = vec![0];
        for length in lengths {
            ptr.push(ptr[ptr.len() - 1] + length);
        }
        let col = (0..ptr[ptr.len() - 1]).map(|k| noise(k, cols)).collect();
        Pattern {
            name,
            cols,
            ptr,
            col,
        }
    }

    pub fn skewed() -> Self {
        let lengths = (0..400).map(|row| 2500 / (1 + noise(row, 400)).pow(2) + row % 3);
        Pattern::new("skewed", 300, lengths.chain([2600, 0, 1]))
    }

    /// One of each shape that takes a schedule to its edge.
    pub fn all() -> Vec<Self> {
        vec![
            Pattern::new("no rows", 5, []),
            Pattern::new("no entries", 5, [0; 70]),
            Pattern::new("one entry", 1, [1]),
            Pattern::new("short rows", 700, (0..1100).map(|row| 2 + row % 4)),
            Pattern::new(
                "a wave a row",
                90,
                [63, 64, 65, 31, 32, 33, 200, 129].repeat(5),
            ),
            Pattern::new(
                "one full row",
                50,
                (0..301).map(|row| if row == 150 { 9000 } else { 1 }),
            ),
            Pattern::new(
                "long gaps",
                40,
                (0..5000).map(|row| usize::from(row % 2400 == 70) * 700),
            ),
            Pattern::skewed(),
        ]
    }

    pub fn rows(&self) -> usize {
        self.ptr.len() - 1
    }

    pub fn nnz(&self) -> usize {
        self.col.len()
    }

    pub fn row_of_each_entry(&self) -> Vec<usize> {
        let rows = 0..self.rows();
        rows.flat_map(|row| (self.ptr[row]..self.ptr[row + 1]).map(move |_| row))
            .collect()
    }

    pub fn per_row<R>(&self, of: impl Fn(std::ops::Range<usize>) -> R) -> Vec<R> {
        self.ptr
            .windows(2)
            .map(|ends| of(ends[0]..ends[1]))
            .collect()
    }

    pub fn matrix<T: Element, I: SparseIndex>(
        &self,
        stream: &Stream,
        val: &[T],
        base: IndexBase,
    ) -> CsrMatrix<T, I> {
        let (ptr, col) = (stored(&self.ptr, base), stored(&self.col, base));
        CsrMatrix::from_host(stream, (self.rows(), self.cols), &ptr, &col, val, base).unwrap()
    }
}

/// Runs a block twice: with `$row_ptr` as plain offsets, and as `Offsets`.
macro_rules! with_both_offsets {
    ($stream:expr, $matrix:expr, |$row_ptr:ident| $body:block) => {{
        let $row_ptr = $matrix.row_ptr();
        $body
        let $row_ptr = $matrix.offsets($stream)?;
        $body
    }};
}
pub(crate) use with_both_offsets;

/// Runs a check in each precision, with each index width under each base once.
macro_rules! in_each_precision {
    ($check:ident) => {{
        $check::<f32, i32>(Zero)?;
        $check::<f64, i64>(One)?;
        $check::<Complex32, i64>(Zero)?;
        $check::<Complex64, i32>(One)
    }};
}
pub(crate) use in_each_precision;
