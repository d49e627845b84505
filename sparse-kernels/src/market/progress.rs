//! The callback of a reader or a writer.

/// Told the share of the work that is done, from 0 to 1.
pub(super) type Progress<'a> = Box<dyn FnMut(f64) + Send + 'a>;
