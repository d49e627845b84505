//! The sizes that only nests have, on both sides of each length at which a schedule changes.

use crate::pick;
use fastrand::Rng;

pub struct NestSizes {
    pub features: usize,
    pub feature_pitch: usize,
    pub heads: usize,
    pub targets: usize,
    /// One for each entry, and one more.
    pub leaf_offsets: Vec<usize>,
    /// One for each target, and one more.
    pub hop_offsets: Vec<usize>,
}

const ROWS: &[usize] = &[
    1, 2, 3, 5, 12, 33, 64, 130, 257, 600, 1025, 4100, 9001, 33_000, 140_000,
];

const FEATURES: &[usize] = &[
    0, 1, 2, 3, 4, 4, 8, 8, 12, 16, 31, 32, 32, 33, 64, 65, 128, 132, 256, 260, 513, 1024, 1028,
    2049, 2052, 5000, 9001, 40_000,
];

const LONG_ROWS: &[usize] = &[130, 512, 513, 1024, 1025, 2048, 2049, 4500, 18_000];

impl NestSizes {
    /// No size is much over `most`.
    pub fn new(random: &mut Rng, entries: usize, most: usize) -> NestSizes {
        let features = pick_up_to(random, FEATURES, most);
        let pitches = [
            features.saturating_sub(1),
            features,
            features + 1,
            features + 4,
            features.next_multiple_of(4),
        ];
        let targets = pick_up_to(
            random,
            &[1, 2, 7, 40, 256, 1000, 4100, 13_000, 70_000],
            most,
        );
        NestSizes {
            features,
            feature_pitch: pick(random, &pitches),
            heads: pick_up_to(random, &[0, 1, 2, 2, 3, 4, 4, 8, 33], most),
            targets,
            leaf_offsets: offsets(random, entries, most),
            hop_offsets: offsets(random, targets, most),
        }
    }
}

fn pick_up_to(random: &mut Rng, sorted: &[usize], most: usize) -> usize {
    let count = sorted.partition_point(|&size| size <= most);
    pick(random, &sorted[..count.max(1)])
}

pub fn rows(random: &mut Rng, most: usize) -> usize {
    if random.u8(..24) == 0 {
        return 0;
    }
    pick_up_to(random, ROWS, most)
}

/// Rows of one length or of any up to it, of which some or a run of neighbours may be long. Those past `most` entries
/// are empty.
pub fn offsets(random: &mut Rng, rows: usize, most: usize) -> Vec<usize> {
    let usual = [1, 1, 2, 3, 5, 9, 17, 33, 70, 200, 600, 1100, 2100];
    let usual = pick_up_to(random, &usual, most / rows.max(1));
    let is_even = random.u8(..4) == 0;
    let mut lengths: Vec<usize> = (0..rows)
        .map(|_| {
            if is_even {
                usual
            } else {
                random.usize(..=usual)
            }
        })
        .collect();
    if rows > 0 && most >= LONG_ROWS[0] {
        for _ in 0..pick(random, &[0, 0, 1, 1, 3]) {
            let anywhere = random.usize(..rows);
            let first = pick(random, &[0, rows - 1, anywhere, anywhere]);
            let end = rows.min(first + pick(random, &[1, 1, 1, 2, 5]));
            lengths[first..end].fill(pick_up_to(random, LONG_ROWS, most));
        }
    }
    let mut offsets = vec![pick(random, &[0, 0, 3])];
    for (row, length) in lengths.into_iter().enumerate() {
        let length = if offsets[row] > most { 0 } else { length };
        offsets.push(offsets[row] + length);
    }
    offsets
}
