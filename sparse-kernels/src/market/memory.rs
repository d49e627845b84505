//! Refuses work that cannot fit in memory. Linux grants almost any allocation and kills the
//! process when it is used, so a failed allocation is not enough to go by.

use std::fs;
use std::sync::LazyLock;

/// The machine's memory and swap, or its container's share. Unknown outside Linux.
static LIMIT: LazyLock<Option<u128>> = LazyLock::new(|| {
    let info = fs::read_to_string("/proc/meminfo").ok()?;
    let kilobytes = |key: &str| -> Option<u128> {
        info.split_ascii_whitespace()
            .skip_while(|word| *word != key)
            .nth(1)?
            .parse()
            .ok()
    };
    let groups = [
        "/sys/fs/cgroup/memory.max",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    ];
    let shares = groups
        .iter()
        .filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok());
    Some(shares.fold(kilobytes("MemTotal:")? << 10, u128::min) + (kilobytes("SwapTotal:")? << 10))
});

/// Fails if `bytes` are more than this machine has. The message completes a sentence that ends in "need ".
pub fn check_memory(bytes: u128) -> Result<(), String> {
    let gib = |bytes: u128| bytes as f64 / f64::from(1 << 30);
    match *LIMIT {
        Some(limit) if bytes > limit => Err(format!(
            "{:.1} GiB of memory, and this machine has {:.1}",
            gib(bytes),
            gib(limit)
        )),
        _ => Ok(()),
    }
}

/// Makes room for `more` items. The room doubles, so that it is never far ahead of what a file has
/// really held, but does not pass the `most` that will come.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize, most: usize) -> Result<(), String> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    let more = more.max(items.len().min(most.saturating_sub(items.len())));
    let total = items.len().saturating_add(more);
    items
        .try_reserve_exact(more)
        .map_err(|_| format!("out of memory for {total} entries"))
}
