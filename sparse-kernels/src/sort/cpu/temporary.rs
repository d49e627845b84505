//! The sort's temporary arrays.

use sparse_core::{Error, ErrorKind};

/// A temporary array, or an error if there is no memory for it.
pub(super) fn zeros<T: Default + Clone>(len: usize) -> Result<Vec<T>, Error> {
    let mut array = Vec::new();
    array.try_reserve_exact(len).map_err(|_| {
        let bytes = len.saturating_mul(size_of::<T>());
        Error::new(
            ErrorKind::OutOfMemory,
            format!("cannot allocate {bytes} bytes for a sort"),
        )
    })?;
    array.resize(len, T::default());
    Ok(array)
}
