//! Preconditioners. Each is an [`Operator`](crate::solver::Operator) that applies `M⁻¹`, and keeps its own
//! copy of what it needs of the matrix.

pub(crate) mod diagonal;
pub(crate) mod multigrid;
mod triangular;

pub use diagonal::{Identity, Jacobi};
pub use multigrid::Multigrid;
pub use triangular::SymmetricGaussSeidel;

use crate::check::expect_len;
use sparse_core::Error;

/// The lengths of the vectors of `apply`.
fn check_vectors(what: &str, n: usize, x_len: usize, y_len: usize) -> Result<(), Error> {
    expect_len(what, "x", x_len, n, "the number of columns")?;
    expect_len(what, "y", y_len, n, "the number of rows")
}
