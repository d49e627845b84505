//! The passes that bring freshly typed code into the form that the serial IR promises.

pub mod builds;
pub mod initialise;
pub mod jumps;
pub mod scopes;
pub mod split;
#[cfg(test)]
mod tests;
pub mod tidy;
