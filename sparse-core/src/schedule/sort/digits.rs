//! How a key is cut into digits.

use super::variant::MAX_BITS;

/// The widest digit before the last: with more bins, a tile's runs are shorter than a cache sector.
const MAX_UPPER_BITS: u32 = 9;

/// The narrowest digit: a thread moves four bins at once.
const MIN_BITS: u32 = 2;

/// The bits that it takes to tell `bound` numbers apart; at least a digit's worth.
pub(super) fn bits_for(bound: usize) -> u32 {
    (bound.max(1 << MIN_BITS) - 1).ilog2() + 1
}

/// `bits` shared among `passes`, the first ones taking what is left over.
pub(super) fn even(bits: u32, passes: u32) -> Vec<u32> {
    (0..passes)
        .map(|pass| (bits + passes - 1 - pass) / passes)
        .collect()
}

/// The digits' widths, highest digit first: as few as can be, and if possible with a last one that
/// makes an average segment nearly fill a tile.
pub(super) fn highest_first(key_bound: usize, len: usize, tile: usize) -> Vec<u32> {
    let bits = bits_for(key_bound);
    if bits <= MAX_BITS {
        return vec![bits];
    }
    let upper_passes = (bits - MAX_BITS).div_ceil(MAX_UPPER_BITS);
    // An eighth of the tile is left for segments above the average.
    let keys_in_tile = key_bound as u128 * (tile - tile / 8) as u128 / len.max(1) as u128;
    let last = keys_in_tile.max(1).ilog2();
    // With fewer than four entries of a tile to a bin, the tables would rival the entries.
    let widest = (tile.ilog2() - 2).min(MAX_BITS);
    let last = last.clamp(MIN_BITS, widest.min(bits - MIN_BITS));
    if bits - last > upper_passes * MAX_UPPER_BITS {
        let mut digits = even(bits, upper_passes + 1);
        if digits[0] > MAX_UPPER_BITS {
            digits.reverse();
        }
        return digits;
    }
    let mut digits = even(bits - last, upper_passes);
    digits.push(last);
    digits
}
