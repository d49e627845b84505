//! The small problem of GMRES: the `y` that minimises `‖β e₀ - H y‖`, for a Hessenberg matrix `H`
//! that grows by a column at each step.
//!
//! Givens rotations keep `H` triangular, and are applied to the right-hand side too. The last
//! element of that is then the least residual, so `y` is needed only at the end.

use crate::formulas::from_real;
use sparse_core::prelude::*;

pub struct LeastSquares<T> {
    /// Those of the triangle, each down to its diagonal element, which is real and positive.
    columns: Vec<Vec<T>>,
    rotations: Vec<Rotation<T>>,
    right_side: Vec<T>,
}

#[derive(Clone, Copy)]
struct Rotation<T> {
    cos: T,
    /// It is real.
    sin: T,
}

impl<T: Scalar> Rotation<T> {
    /// Rotates the elements `at` and `at + 1`.
    fn apply(self, vector: &mut [T], at: usize) {
        let (upper, lower) = (vector[at], vector[at + 1]);
        vector[at] = self.cos.conj() * upper + self.sin * lower;
        vector[at + 1] = self.cos * lower - self.sin * upper;
    }
}

fn over<T: Scalar>(value: T, real: T::Real) -> T {
    T::from_parts(value.re() / real, value.im() / real)
}

impl<T: Scalar> LeastSquares<T> {
    pub fn new(beta: f64) -> Self {
        LeastSquares {
            columns: Vec::new(),
            rotations: Vec::new(),
            right_side: vec![from_real(beta)],
        }
    }

    /// Adds `column`, with `below` under its diagonal element, and gives the least residual.
    /// A column that is not finite or would make `H` singular is left out, and gives `None`.
    pub fn add_column(&mut self, mut column: Vec<T>, below: f64) -> Option<f64> {
        let k = self.columns.len();
        for (at, rotation) in self.rotations.iter().enumerate() {
            rotation.apply(&mut column, at);
        }
        let length = T::Real::from_f64(below.hypot(column[k].abs().into()));
        if !(length > T::Real::ZERO && length <= T::Real::MAX) {
            return None;
        }
        let rotation = Rotation {
            cos: over(column[k], length),
            sin: over(from_real(below), length),
        };
        column[k] = T::from_parts(length, T::Real::ZERO);
        self.right_side.push(T::ZERO);
        rotation.apply(&mut self.right_side, k);
        self.columns.push(column);
        self.rotations.push(rotation);
        Some(self.right_side[k + 1].abs().into())
    }

    /// `y`, by back substitution.
    pub fn solve(self) -> Vec<T> {
        let mut y = self.right_side;
        y.pop();
        for (k, column) in self.columns.iter().enumerate().rev() {
            let solved = over(y[k], column[k].re());
            y[k] = solved;
            for i in 0..k {
                y[i] -= column[i] * solved;
            }
        }
        y
    }
}
