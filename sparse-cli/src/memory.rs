//! Refuses work that cannot fit in memory, from the headers alone.

use anyhow::{Result, anyhow, bail};
use sparse_kernels::Stream;
use sparse_kernels::market::check_memory;

use crate::files::Input;

/// What a command holds beside its sparse matrix, which it has twice: as read, and reordered.
#[derive(Default)]
pub struct Extra {
    /// Offsets and other indices.
    pub indices: u128,
    /// Values of dense vectors.
    pub values: u128,
}

pub fn check<T, I>(stream: &Stream, matrix: &Input, extra: Extra) -> Result<()> {
    let (value, index) = (size_of::<T>() as u128, size_of::<I>() as u128);
    let sparse = matrix.header.entries as u128 * (value + 2 * index);
    let dense = extra.values.saturating_mul(value);
    let on_device = dense.saturating_add(2 * sparse + extra.indices * index);
    let start = format!("{}: the work needs at least", matrix.describe());
    let gib = |bytes: u128| bytes as f64 / f64::from(1 << 30);
    let device = stream.device();
    let on_host = match device.memory_bytes().map(|bytes| bytes as u128) {
        Some(has) if on_device > has => {
            let (needs, has) = (gib(on_device), gib(has));
            bail!("{start} {needs:.1} GiB of memory, and {device} has {has:.1}")
        }
        Some(_) => sparse + dense / 2,
        // Vectors are copied in and out, the larger of them being half of all at least.
        None => on_device.saturating_add(dense / 2),
    };
    check_memory(on_host).map_err(|need| anyhow!("{start} {need}"))
}
