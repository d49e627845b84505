//! `libsparse_capi`: part of rocSPARSE's C ABI, over `sparse-kernels`.
//!
//! The crate has no Rust API. Its interface is `include/sparse_capi.h`.
//!
//! A routine checks its arguments in rocSPARSE's order, wraps the caller's pointers and launches.
//! Every `unsafe fn` here asks what rocSPARSE asks of its callers, "the ABI's contract": a pointer
//! that is not null leads to as many elements as the sizes or indices say, in the memory where the
//! device and the pointer mode put it, until the routine's work is done; and no element that a
//! routine writes is reached through a second argument. The last is checked as far as the
//! sizes allow.

// The signatures are rocSPARSE's.
#![allow(clippy::too_many_arguments)]

mod block;
mod check;
mod combination;
mod convert;
mod csrgeam;
mod csrgemm;
mod dense;
mod dense_product;
mod descriptor;
mod exports;
mod factor;
mod generic;
mod handle;
mod info;
mod kernels;
mod level1;
mod matrix;
mod matrix_kernels;
mod object;
mod overlap;
mod pivots;
mod pointer;
mod product;
mod reordered;
mod sort;
mod status;
mod triangular;
