//! Asks early for the elements that a loop will look up at scattered positions.

use super::Source;

/// Iterations that are unrolled together. Their lookups are prefetched together too.
pub(super) const GROUP: usize = 16;
/// How many iterations early a scattered element is asked for: enough to cover the memory's latency.
pub(super) const AHEAD: usize = 4 * GROUP;
/// The same for the positions themselves, which must have arrived by then.
const POSITIONS_AHEAD: usize = 32 * GROUP;
/// A smaller array stays in the caches, where prefetching it only costs time.
const UNCACHED_BYTES: usize = 16 << 20;
/// Positions closer than this are taken for a stream or a band, where even a rare prefetch disturbs the processor's own.
const SCATTERED_BYTES: usize = 32 << 10;

/// Says whether the group from `start` looks up scattered elements of `array`, and if so asks for them.
///
/// Bounds checks take room in the processor's reorder buffer, so without this it would have fewer cache misses in flight than
/// for an unchecked loop.
#[inline]
pub fn prefetch<A: Source>(array: A, positions: impl Source<Value = usize>, start: usize) -> bool {
    let size = size_of::<A::Element>();
    let first = position(positions, start);
    let last = position(positions, start + GROUP - 1);
    if first.abs_diff(last) < SCATTERED_BYTES / size {
        return false;
    }
    request(positions.address(start.wrapping_add(POSITIONS_AHEAD)));
    if array.length() >= UNCACHED_BYTES / size {
        request_group(array, positions, start);
    }
    true
}

#[inline(never)]
fn request_group(array: impl Source, positions: impl Source<Value = usize>, start: usize) {
    for n in 0..GROUP {
        request(array.address(position(positions, start + n)));
    }
}

/// A bad position is reported by its own iteration.
#[inline]
fn position(positions: impl Source<Value = usize>, index: usize) -> usize {
    positions.load(index, 0).unwrap_or(0)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn request<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has SSE, and a prefetch of any address reads nothing and cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Stable Rust has no prefetch for other processors.
#[cfg(not(target_arch = "x86_64"))]
fn request<T>(_: *const T) {}
