//! The inputs by name. Patterns are made on the host and values on the device.

pub mod patterns;
pub mod random;
pub mod vectors;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, ensure};
use num_complex::Complex64;
use rayon::prelude::*;
use sparse_kernels::market;

use patterns::Pattern;
use vectors::Indices;

/// The kind of input that an operation takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Vector,
    Keys,
    Tiny,
    Matrix,
    /// A matrix that only solves and factorisations take.
    Cube,
    Grid,
}

/// Some operations take the named matrices in other sizes, and not all of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Full,
    /// About 2^20 rows, for products with dense matrices.
    Block,
    /// For triangular solves and factorisations.
    Factor,
    /// For the product of a matrix with itself.
    Square,
}

impl Size {
    pub const ALL: [Self; 4] = [Self::Full, Self::Block, Self::Factor, Self::Square];
}

pub enum Data {
    Indices(Indices),
    Pattern(Pattern),
}

/// Makes an input, about as many times smaller than its full size as the argument says.
type Recipe = fn(usize) -> Data;

const NNZ: usize = 1 << 26;

const NAMED: [(&str, Family, Recipe); 18] = {
    use Data::{Indices as Vector, Pattern as Matrix};
    [
        ("contiguous", Family::Vector, |by| {
            Vector(Indices::contiguous(NNZ / by))
        }),
        ("sorted", Family::Vector, |by| {
            Vector(Indices::sorted(NNZ / by))
        }),
        ("random-small", Family::Vector, |by| {
            Vector(Indices::random(NNZ / by, (1 << 22) / by))
        }),
        ("random-large", Family::Vector, |by| {
            Vector(Indices::random(NNZ / by, (1 << 28) / by))
        }),
        ("bins4", Family::Keys, |by| {
            Vector(Indices::random(NNZ / by, 4))
        }),
        ("bins256", Family::Keys, |by| {
            Vector(Indices::random(NNZ / by, 256))
        }),
        ("bins8192", Family::Keys, |by| {
            Vector(Indices::random(NNZ / by, 8192))
        }),
        ("tiny", Family::Tiny, |_| Vector(Indices::random(100, 1000))),
        ("lap2d", Family::Matrix, |by| {
            Matrix(Pattern::lap2d((3000 * 3000 / by).isqrt()))
        }),
        ("lap3d", Family::Cube, |by| {
            Matrix(Pattern::lap3d(cube_side(160, by)))
        }),
        ("fem27", Family::Matrix, |by| {
            Matrix(Pattern::fem27(cube_side(128, by)))
        }),
        ("uniform", Family::Matrix, |by| {
            Matrix(Pattern::uniform::<12>((1 << 22) / by))
        }),
        ("rmat", Family::Matrix, |by| {
            Matrix(Pattern::rmat(22 - by.ilog2(), 12))
        }),
        ("arrow", Family::Matrix, |by| {
            Matrix(Pattern::arrow((1 << 23) / by))
        }),
        ("band200", Family::Matrix, |by| {
            Matrix(Pattern::band((1 << 18) / by, 200))
        }),
        ("lap100", Family::Grid, |by| Matrix(grid(100, by))),
        ("lap700", Family::Grid, |by| Matrix(grid(700, by))),
        ("lap3000", Family::Grid, |by| Matrix(grid(3000, by))),
    ]
};

/// The recipe of a named matrix in another size than the full one.
fn resized(name: &str, size: Size) -> Option<Recipe> {
    use Data::Pattern as Matrix;
    Some(match (name, size) {
        ("lap2d", Size::Block) => |by| Matrix(Pattern::lap2d(((1 << 20) / by).isqrt())),
        ("fem27", Size::Block) => |by| Matrix(Pattern::fem27(cube_side(102, by))),
        ("uniform", Size::Block) => |by| Matrix(Pattern::uniform::<12>((1 << 20) / by)),
        ("rmat", Size::Block | Size::Factor) => |by| Matrix(Pattern::rmat(20 - by.ilog2(), 12)),
        ("lap2d", Size::Factor | Size::Square) => {
            |by| Matrix(Pattern::lap2d((2000 * 2000 / by).isqrt()))
        }
        ("fem27", Size::Factor) => |by| Matrix(Pattern::fem27(cube_side(100, by))),
        ("band200", Size::Factor) => |by| Matrix(Pattern::band(((1 << 14) / by).max(1), 200)),
        ("lap3d" | "uniform", Size::Factor) => NAMED.iter().find(|named| named.0 == name)?.2,
        ("fem27", Size::Square) => |by| Matrix(Pattern::fem27(cube_side(64, by))),
        ("uniform", Size::Square) => |by| Matrix(Pattern::uniform::<8>((1 << 20) / by)),
        ("rmat", Size::Square) => |by| Matrix(Pattern::rmat(16 - by.ilog2(), 8)),
        _ => return None,
    })
}

fn cube_side(full: usize, shrink: usize) -> usize {
    (full as f64 / (shrink as f64).cbrt()).round() as usize
}

/// On a grid under 100 wide, conjugate gradients would end before they are timed.
fn grid(side: usize, shrink: usize) -> Pattern {
    Pattern::lap2d((side * side / shrink).isqrt().max(100))
}

#[derive(Clone)]
pub enum Input {
    Named(&'static (&'static str, Family, Recipe)),
    File(PathBuf),
}

impl FromStr for Input {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match NAMED.iter().find(|named| named.0 == text) {
            Some(named) => Ok(Self::Named(named)),
            None if Path::new(text).exists() => Ok(Self::File(text.into())),
            None => Err(format!(
                "neither a file nor one of {}",
                NAMED.map(|named| named.0).join(", ")
            )),
        }
    }
}

impl Input {
    pub fn all() -> Vec<Self> {
        NAMED.iter().map(Self::Named).collect()
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Named(named) => named.1,
            Self::File(_) => Family::Matrix,
        }
    }

    pub fn has(&self, size: Size) -> bool {
        match self {
            Self::Named(named) => size == Size::Full || resized(named.0, size).is_some(),
            Self::File(_) => true,
        }
    }

    pub fn shrinks(&self) -> bool {
        matches!(self, Self::Named(named) if named.1 != Family::Tiny)
    }

    /// A smaller input has another name, so that it is never taken for the full one.
    pub fn name(&self, shrink: usize) -> String {
        match self {
            Self::Named(named) if shrink > 1 => format!("{}/{shrink}", named.0),
            Self::Named(named) => named.0.to_owned(),
            Self::File(path) => path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }

    pub fn make(&self, size: Size, shrink: usize) -> Result<Data> {
        match self {
            Self::Named(named) => Ok(resized(named.0, size).unwrap_or(named.2)(shrink)),
            Self::File(path) => {
                let matrix = market::read::<Complex64, i32>(path)?;
                ensure!(
                    !matrix.values.is_empty(),
                    "the matrix has no entries to time"
                );
                let entries = matrix.row_ind.into_par_iter().zip(matrix.col_ind);
                Ok(Data::Pattern(Pattern::from_entries(
                    matrix.rows,
                    matrix.cols,
                    entries,
                )))
            }
        }
    }
}
