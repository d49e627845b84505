//! What the entries of a matrix tell about the methods that suit it.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use sparse_kernels::Complex64;
use sparse_kernels::market::Triplets;
use sparse_kernels::prelude::*;

use crate::types::{position, widen};

/// In a matrix like the Laplacian, at most this share of the weight off the diagonal has the diagonal's sign.
const SAME_SIGN_SHARE: f64 = 0.1;

pub struct Nature {
    pub rows: usize,
    pub is_hermitian: bool,
    is_complex: bool,
    diagonal: Signs,
    /// Whether the entries off the diagonal pull against it, as multigrid expects.
    pub is_like_laplacian: bool,
    /// Whether Jacobi's preconditioner is a multiple of the identity, and so changes nothing.
    pub has_even_diagonal: bool,
}

/// Those of the real parts on the diagonal. A zero counts as mixed, unless all of its row is zero.
#[derive(Clone, Copy, PartialEq)]
enum Signs {
    Positive,
    Negative,
    Mixed,
}

impl Nature {
    /// The values are finite.
    pub fn of<T: Scalar, I: SparseIndex>(a: &Triplets<T, I>) -> Nature {
        let mut diagonal = vec![Complex64::ZERO; a.rows];
        let mut row_size = vec![0.0f64; a.rows];
        let mut positive_weight = 0.0;
        let mut negative_weight = 0.0;
        for ((&row, &col), &value) in a.row_ind.iter().zip(&a.col_ind).zip(&a.values) {
            let (at, value) = (position(row), widen(value));
            row_size[at] = row_size[at].max(value.l1_norm());
            if row == col {
                diagonal[at] += value;
            } else {
                positive_weight += value.re.max(0.0);
                negative_weight -= value.re.min(0.0);
            }
        }
        let divisor = |row: usize| match diagonal[row] {
            zero if zero == Complex64::ZERO => Complex64::from(row_size[row]),
            value => value,
        };
        let has_even_diagonal = (1..a.rows).all(|row| divisor(row) == divisor(0));
        let all = |sign: f64| {
            (0..a.rows).all(|row| row_size[row] == 0.0 || sign * diagonal[row].re > 0.0)
        };
        let (diagonal, same_sign_weight) = if all(1.0) {
            (Signs::Positive, positive_weight)
        } else if all(-1.0) {
            (Signs::Negative, negative_weight)
        } else {
            (Signs::Mixed, f64::INFINITY)
        };
        let weight = positive_weight + negative_weight;
        Nature {
            rows: a.rows,
            is_hermitian: is_hermitian(a),
            is_complex: a.values.iter().any(|&value| widen(value).im != 0.0),
            diagonal,
            is_like_laplacian: same_sign_weight < SAME_SIGN_SHARE * weight,
            has_even_diagonal,
        }
    }

    /// Whether nothing but a solve can show that it is not positive or negative definite.
    pub fn may_be_definite(&self) -> bool {
        self.is_hermitian && self.diagonal != Signs::Mixed
    }

    pub fn is_negative(&self) -> bool {
        self.is_hermitian && self.diagonal == Signs::Negative
    }
}

impl fmt::Display for Nature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symmetry = match (self.is_complex, self.is_hermitian) {
            (false, false) => return f.write_str("not symmetric"),
            (true, false) => return f.write_str("complex and not Hermitian"),
            (false, true) => "symmetric",
            (true, true) => "Hermitian",
        };
        match self.diagonal {
            Signs::Positive => write!(f, "{symmetry} with a positive diagonal"),
            Signs::Negative => write!(f, "{symmetry} with a negative diagonal"),
            Signs::Mixed => write!(f, "{symmetry} and indefinite"),
        }
    }
}

/// Whether `uᵀ (A - Aᴴ) v` vanishes beside `A`, for `u` and `v` that are as good as random.
/// Unlike a comparison of entries, it needs no sort and no copy.
fn is_hermitian<T: Scalar, I: SparseIndex>(a: &Triplets<T, I>) -> bool {
    const NOISE: f64 = 1e-6;
    let weights = |index: I| {
        let bits = BuildHasherDefault::<DefaultHasher>::new().hash_one(position(index));
        [bits as i32, (bits >> 32) as i32].map(|half| f64::from(half) / f64::from(i32::MAX))
    };
    // The real part of the diagonal is left out, since a penalty there would hide all else.
    let entries = || {
        let entries = (&a.row_ind, &a.col_ind, &a.values).into_par_iter();
        entries.map(|(&row, &col, &value)| match widen(value) {
            value if row == col => (row, col, Complex64::new(0.0, value.im)),
            value => (row, col, value),
        })
    };
    let sizes = entries().map(|(_, _, value)| value.re.abs().max(value.im.abs()));
    let largest = sizes.reduce(|| f64::MIN_POSITIVE, f64::max);
    let terms = entries().map(|(row, col, value)| {
        let value = value / largest;
        let ([u_row, v_row], [u_col, v_col]) = (weights(row), weights(col));
        (
            value * (u_row * v_col) - value.conj() * (u_col * v_row),
            value.norm_sqr(),
        )
    });
    let (sum, squares) = terms.reduce(Default::default, |a, b| (a.0 + b.0, a.1 + b.1));
    sum.norm() <= NOISE * squares.sqrt()
}
