//! The printers. They choose nothing: all that they print was decided before.

pub mod hip;
pub mod rust;
