//! Sparse linear algebra for AMD GPUs, NVIDIA GPUs and CPUs, written as serial loops.
//!
//! This crate re-exports all of [`sparse_core`], so it is also enough to write kernels of your own.
//!
//! ```
//! use sparse_kernels::prelude::*;
//!
//! // [1 0 2]
//! // [0 3 0]
//! let stream = Device::best()?.stream()?;
//! let (row_ptr, col_ind, values) = ([0, 2, 3], [0, 2, 1], [1.0, 2.0, 3.0]);
//! let a = CsrMatrix::from_host(&stream, (2, 3), &row_ptr, &col_ind, &values, IndexBase::Zero)?;
//! let x = stream.upload(&[1.0, 10.0, 100.0])?;
//! let mut y = stream.zeros(2)?;
//! a.multiply(&stream, Operation::None, 1.0, &x, 0.0, &mut y)?;
//! assert_eq!(stream.download(&y)?, [201.0, 30.0]);
//! # Ok::<(), sparse_kernels::Error>(())
//! ```

mod algebra;
mod block;
mod catalog;
mod cg;
mod check;
mod convergence;
mod convert;
mod dense;
mod distributed;
mod factor;
#[doc(hidden)]
pub mod formulas;
#[cfg(any(feature = "sprs", feature = "faer", feature = "nalgebra-sparse"))]
mod interop;
mod level1;
#[doc(hidden)]
pub mod loops;
pub mod market;
mod matrix;
mod ordering;
mod precondition;
mod product;
pub mod solver;
#[doc(hidden)]
pub mod sort;
mod triangular;

pub use block::{Blocks, BsrMatrix};
pub use catalog::kernels;
pub use cg::{CgOptions, CgSolver, conjugate_gradient};
pub use convert::{coo_permute, coo_to_csr, csr_to_coo};
pub use dense::{axpby, axpy, dot, dotc, dotc_into, fill, nrm_inf, nrm1, nrm2, nrm2_into, scal};
#[cfg(feature = "mpi")]
pub use distributed::DistributedMatrix;
pub use factor::{Ic0, Ilu0};
#[cfg(any(feature = "sprs", feature = "faer", feature = "nalgebra-sparse"))]
pub use interop::{ForeignMatrix, OwnedForeignMatrix};
pub use level1::{axpyi, dotci, dotci_into, doti, doti_into, gthr, gthrz, roti, sctr};
pub use matrix::{AssemblyPlan, CooMatrix, CooViewMut, CsrMatrix, CsrViewMut, TransposePlan};
/// The crate whose communicators [`DistributedMatrix`] takes.
#[cfg(feature = "mpi")]
pub use mpi;
pub use product::{Operation, coomv, csrmm, csrmv, sddmm};
pub use solver::{Report as CgReport, Status as CgStatus};
#[doc(hidden)]
pub use sparse_core::__private;
pub use sparse_core::*;
pub use triangular::{Diagonal, Triangle, Triangular};

/// What writing and launching a kernel takes, and the matrix types.
pub mod prelude {
    pub use crate::{CooMatrix, CsrMatrix, Operation};
    pub use sparse_core::prelude::*;
}
