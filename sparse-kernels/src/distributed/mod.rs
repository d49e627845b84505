//! A square matrix whose rows are split among MPI ranks.

#[cfg(feature = "mpi")]
mod errors;
#[cfg(feature = "mpi")]
mod halo;
// They need no MPI, and so are in every build's list of kernels.
pub(crate) mod kernels;
#[cfg(feature = "mpi")]
mod matrix;
#[cfg(feature = "mpi")]
mod split;

#[cfg(feature = "mpi")]
pub use matrix::DistributedMatrix;
