//! The passes that bring freshly typed code into the form that the serial IR promises.

pub mod initialise;
pub mod jumps;
#[cfg(test)]
mod tests;
