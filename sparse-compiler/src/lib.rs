//! The compiler behind `#[sparse_kernel]` and `#[sparse_fn]`. Use them through `sparse-core` or `sparse-kernels`.
//!
//! A function passes these stages, which `expand` strings together:
//!
//! 1. `limits` refuses what is too deep to parse.
//! 2. `syntax` resolves names, infers types and inlines the helpers that `import` fetched; with `lower` it gives the `serial` IR.
//! 3. `plan` classifies what each parallel loop writes, picks its schedule and splits the body into stages.
//! 4. `emit` prints the HIP C text, and the launcher and the CPU code that embed it.

mod emit;
mod errors;
mod expand;
#[cfg(test)]
mod fuzz;
mod import;
mod limits;
mod location;
mod lower;
mod plan;
mod serial;
mod syntax;

pub use expand::{helper, kernel, resume};
