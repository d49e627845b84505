//! The compiler behind `#[sparse_kernel]` and `#[sparse_fn]`. Use them through `sparse-core` or `sparse-kernels`.
//!
//! A function passes these stages, which `expand` and `passes` string together:
//!
//! 1. `limits` refuses what is too deep to parse.
//! 2. `syntax` resolves names, infers types and inlines the helpers that `import` fetched; with `lower` it gives the `serial` IR.
//! 3. `simplify` rewrites that into fewer forms.
//! 4. `extract` asks `analysis` what each loop's iterations share, and gives the `parallel` IR.
//! 5. `schedule` chooses how that runs on a GPU and on the CPU, and has `checks` move bounds checks and loads.
//! 6. `emit` prints the HIP C text, and the launcher and the CPU code that embed it.

mod analysis;
mod checks;
mod editor;
mod emit;
mod errors;
mod expand;
mod extract;
#[cfg(test)]
mod fuzz;
mod import;
mod limits;
mod location;
mod lower;
mod parallel;
mod passes;
mod schedule;
mod serial;
mod simplify;
mod syntax;

pub use expand::{helper, kernel, marked, resume};
pub use passes::{Listing, list};
