//! What the arguments of a case are made from. Values are small whole numbers, so that sums are exact and ties common.

#![allow(dead_code, reason = "some serve only cases that are expected to fail")]

use fastrand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::LazyLock;

/// Several blocks, and still quick on the simulated device. `SPARSE_LOOPS_ROWS` chooses another size.
const ROWS: usize = 1200;

// Each test has a thread of its own, and so the same numbers on every run.
thread_local!(static RANDOM: RefCell<Rng> = const { RefCell::new(Rng::with_seed(0)) });

/// Three square matrices with sorted columns and a whole diagonal.
pub struct Inputs {
    /// The rows of `a` and `b`.
    pub n: usize,
    /// Short random rows, but for one long row and one long column.
    pub a: Matrix,
    /// Short random rows.
    pub b: Matrix,
    /// The seven-point stencil of a cube, which is symmetric.
    pub g: Matrix,
}

impl Inputs {
    pub fn shared() -> &'static Inputs {
        static INPUTS: LazyLock<Inputs> = LazyLock::new(|| {
            let rows = std::env::var("SPARSE_LOOPS_ROWS").map(|rows| rows.parse());
            Inputs::new(rows.unwrap_or(Ok(ROWS)).expect("a number of rows"))
        });
        &INPUTS
    }

    fn new(n: usize) -> Inputs {
        let short = |row: usize| {
            let mut random = Rng::with_seed(row as u64);
            Vec::from_iter((0..row % 13).map(|_| random.usize(..n)))
        };
        let with_hubs = |row: usize| {
            let mut columns = short(row);
            if row == n / 2 {
                columns.extend((0..n).step_by(3));
            } else if row.is_multiple_of(3) {
                columns.push(n / 4);
            }
            columns
        };
        let side = (n as f64).cbrt() as usize;
        Inputs {
            n,
            a: Matrix::new(n, with_hubs),
            b: Matrix::new(n, short),
            g: Matrix::new(side.pow(3), |row| neighbours_in_cube(side, row)),
        }
    }
}

fn neighbours_in_cube(side: usize, point: usize) -> Vec<usize> {
    let mut neighbours = Vec::new();
    for stride in [1, side, side * side] {
        let coordinate = point / stride % side;
        if coordinate > 0 {
            neighbours.push(point - stride);
        }
        if coordinate + 1 < side {
            neighbours.push(point + stride);
        }
    }
    neighbours
}

pub struct Matrix {
    pub n: usize,
    pub nnz: usize,
    /// The row and the column of each entry, in order.
    entries: Vec<(usize, usize)>,
}

impl Matrix {
    fn new(n: usize, off_diagonal: impl Fn(usize) -> Vec<usize>) -> Matrix {
        let mut entries = Vec::new();
        for row in 0..n {
            let columns = BTreeSet::from_iter(off_diagonal(row).into_iter().chain([row]));
            entries.extend(columns.into_iter().map(|column| (row, column)));
        }
        let nnz = entries.len();
        Matrix { n, nnz, entries }
    }

    pub fn ptr(&self) -> Vec<usize> {
        (0..=self.n).map(|row| self.place(row, 0)).collect()
    }

    /// Where each row's diagonal entry is.
    pub fn diag(&self) -> Vec<usize> {
        (0..self.n).map(|row| self.place(row, row)).collect()
    }

    pub fn row(&self) -> Vec<usize> {
        self.entries.iter().map(|&(row, _)| row).collect()
    }

    pub fn col(&self) -> Vec<usize> {
        self.entries.iter().map(|&(_, column)| column).collect()
    }

    /// Values with a dominant diagonal, which are symmetric if the pattern is.
    pub fn val(&self) -> Vec<f64> {
        let ptr = self.ptr();
        let value = |&(row, column): &(usize, usize)| match row == column {
            true => 2.0 * (ptr[row + 1] - ptr[row]) as f64,
            false if (row + column).is_multiple_of(2) => -1.0,
            false => -2.0,
        };
        self.entries.iter().map(value).collect()
    }

    /// How many entries come before this one.
    fn place(&self, row: usize, column: usize) -> usize {
        self.entries.partition_point(|&entry| entry < (row, column))
    }
}

fn random<T>(len: usize, mut one: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    RANDOM.with_borrow_mut(|random| (0..len).map(|_| one(random)).collect())
}

/// Whole numbers from -4 to 4.
pub fn small<T: From<i8>>(len: usize) -> Vec<T> {
    random(len, |random| random.i8(-4..=4).into())
}

pub fn keys(len: usize, below: usize) -> Vec<usize> {
    random(len, |random| random.usize(..below))
}

pub fn flags(len: usize) -> Vec<bool> {
    random(len, |random| random.u8(..3) == 0)
}

/// The numbers below `len`, in a random order.
pub fn shuffled(len: usize) -> Vec<usize> {
    let mut all: Vec<usize> = (0..len).collect();
    RANDOM.with_borrow_mut(|random| random.shuffle(&mut all));
    all
}

pub fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    vec![T::default(); len]
}

pub fn cast<T: TryFrom<usize, Error: Debug>>(values: Vec<usize>) -> Vec<T> {
    let convert = |value| T::try_from(value).expect("the inputs are small");
    values.into_iter().map(convert).collect()
}

/// Each `N` values in a row as one array.
pub fn grouped<T: Copy, const N: usize>(values: Vec<T>) -> Vec<[T; N]> {
    values.as_chunks().0.to_vec()
}

/// The side of the largest square of at most `n` points.
pub fn side(n: usize) -> usize {
    n.isqrt()
}
