//! The matrix, of which each rank takes its own rows.

use std::ffi::OsString;
use std::ops::Range;

use sparse_kernels::market::{self, Triplets};
use sparse_kernels::prelude::*;

use crate::Result;

/// The side of the Poisson problem's grid.
const SIDE: usize = 61;

pub enum Problem {
    Poisson,
    File(Triplets<f64, i32>),
}

/// Some rows, numbered from zero, with the whole matrix's column numbers.
#[derive(Default)]
pub struct Entries {
    row_ind: Vec<i32>,
    pub col_ind: Vec<i32>,
    values: Vec<f64>,
}

impl Problem {
    pub fn new(path: Option<OsString>) -> Result<Problem> {
        let Some(path) = path else {
            return Ok(Problem::Poisson);
        };
        let matrix = market::read(path)?;
        if matrix.rows != matrix.cols {
            return Err(format!(
                "the matrix is {} by {}, not square",
                matrix.rows, matrix.cols
            )
            .into());
        }
        Ok(Problem::File(matrix))
    }

    pub fn size(&self) -> usize {
        match self {
            Problem::Poisson => SIDE * SIDE,
            Problem::File(matrix) => matrix.rows,
        }
    }

    pub fn entries(&self, rows: Range<usize>) -> Entries {
        let mut entries = Entries::default();
        let mut add = |row: usize, col: usize, value: f64| {
            if rows.contains(&row) {
                entries.row_ind.push((row - rows.start) as i32);
                entries.col_ind.push(col as i32);
                entries.values.push(value);
            }
        };
        match self {
            Problem::Poisson => {
                for point in 0..SIDE * SIDE {
                    add(point, point, 4.0);
                    for (inside, step) in [(point % SIDE > 0, 1), (point >= SIDE, SIDE)] {
                        if inside {
                            add(point, point - step, -1.0);
                            add(point - step, point, -1.0);
                        }
                    }
                }
            }
            Problem::File(matrix) => {
                for (k, &value) in matrix.values.iter().enumerate() {
                    add(
                        matrix.row_ind[k] as usize,
                        matrix.col_ind[k] as usize,
                        value,
                    );
                }
            }
        }
        entries
    }
}

impl Entries {
    pub fn upload(&self, stream: &Stream, shape: (usize, usize)) -> Result<CsrMatrix<f64, i32>> {
        let Entries {
            row_ind,
            col_ind,
            values,
        } = self;
        let coo = CooMatrix::from_host(stream, shape, row_ind, col_ind, values, IndexBase::Zero)?;
        Ok(coo.to_csr(stream)?)
    }
}
