//! Kernels behind the matrix types that the C ABI launches on its callers' arrays.

pub use crate::algebra::kernels::add_row;
pub use crate::block::kernels::bsrmv;
pub use crate::factor::kernels::{factor_ic0, factor_ilu0, find_diagonals};
pub use crate::matrix::diagonal::csr_diagonal;
pub use crate::triangular::kernels::{solve_columns, solve_lower, solve_upper};
