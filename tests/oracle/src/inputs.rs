//! Arguments for a kernel: sizes around those of waves and blocks, and at times a flaw.

use crate::kernel::{Family, Kernel};
use crate::parameter::{Fill, Passing};
use crate::sizes::{Extent, Sizes};
use crate::ty::Kind;
use crate::value::Value;
use crate::{fill, pick};
use fastrand::Rng;

/// The arguments of one launch.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// For each parameter, its elements or its one value. Positions count from zero, as the body sees them.
    pub values: Vec<Vec<Value>>,
    /// For each parameter, how many elements lie on either side of it in its buffer.
    pub margins: Vec<usize>,
    pub rows: usize,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    ShortArray,
    PositionAtEnd,
    HugePosition,
    PositionBelowBase,
    FallingOffsets,
}

/// Each term of a nest is at most 18, so `f32` holds any sum of this many exactly.
const MOST_ITERATIONS: usize = 600_000;

impl Inputs {
    /// The rounds grow, but not beyond `most_rows`. The last quarter of them have a flaw.
    pub fn new(kernel: &Kernel, round: u64, most_rows: usize) -> Inputs {
        let mut random = Rng::with_seed(!(kernel.seed * kernel.rounds() + round));
        let sizes = if kernel.family() == Family::Nests {
            let most = iterations(round).min(most_rows.saturating_mul(30));
            Sizes::for_nests(&mut random, kernel, most, most_rows)
        } else {
            let rows = rows(&mut random, round).min(most_rows);
            Sizes::new(&mut random, rows)
        };
        let parameters = kernel.parameters().iter();
        let values = parameters.map(|parameter| fill::values(&mut random, &sizes, parameter));
        let mut inputs = Inputs {
            values: values.collect(),
            margins: margins(&mut random, kernel.parameters().len()),
            rows: sizes.of(Extent::Rows),
            flaw: None,
        };
        if round >= kernel.rounds() / 4 * 3 {
            inputs.flaw = inputs.spoil(kernel, &sizes, &mut random);
        }
        inputs
    }

    fn spoil(&mut self, kernel: &Kernel, sizes: &Sizes, random: &mut Rng) -> Option<Flaw> {
        let mut slices: Vec<_> = (kernel.parameters().iter().zip(&mut self.values))
            .filter(|(p, values)| matches!(p.passing, Passing::Slice(_)) && values.len() > 1)
            .collect();
        random.shuffle(&mut slices);
        if random.bool() {
            slices.sort_by_key(|(parameter, _)| parameter.holds_positions());
        }
        let (parameter, values) = slices.pop()?;
        let at = random.usize(1..values.len());
        // The bounds of loops get no huge value, with which plain Rust might never end.
        let is_key = matches!(parameter.fill, Fill::Below(_) | Fill::Permutation);
        let kind = parameter.ty.kind;
        let (flaw, value) = match parameter.fill {
            Fill::Offsets | Fill::LeafOffsets | Fill::HopOffsets if random.u8(..4) != 0 => {
                (Flaw::FallingOffsets, values[at].whole() + 1)
            }
            Fill::Below(extent) if random.u8(..4) == 0 => {
                (Flaw::PositionAtEnd, sizes.of(extent) as i128)
            }
            _ if is_key && random.u8(..3) == 0 => {
                let below = pick(random, &[-1, kind.min() - kernel.base()]);
                (Flaw::PositionBelowBase, below)
            }
            _ if is_key && random.bool() => {
                let beyond = if kind == Kind::I64 { 1 << 32 } else { 1 << 30 };
                let huge = pick(random, &[beyond + 1, kind.max() - kernel.base()]);
                (Flaw::HugePosition, huge)
            }
            _ => {
                values.truncate(pick(random, &[at, values.len() - 1]));
                return Some(Flaw::ShortArray);
            }
        };
        values[at - 1] = Value::Integer(value);
        Some(flaw)
    }
}

fn rows(random: &mut Rng, round: u64) -> usize {
    match round {
        0 => random.usize(..3),
        1 => random.usize(3..9),
        4 => pick(random, &[255, 256, 257, 600, 1025]),
        // Enough for the CPU to cut a light loop into chunks, and for a large GPU to group iterations.
        5 if random.u8(..32) == 0 => 140_000,
        5 => pick(random, &[2049, 4097, 9001, 33_000, 33_000, 50_001]),
        7 => pick(random, &[9, 130, 600]),
        _ => pick(random, &[17, 31, 32, 33, 63, 64, 65, 130]),
    }
}

/// How many iterations a nest may have in this round.
fn iterations(round: u64) -> usize {
    match round {
        0..3 => 200,
        3..7 | 15..18 => 3000,
        13 => 150_000,
        14 => MOST_ITERATIONS,
        _ => 30_000,
    }
}

/// Mostly, all arrays are aligned to 16 bytes, or all but one.
fn margins(random: &mut Rng, count: usize) -> Vec<usize> {
    let mut margins = vec![16; count];
    match random.u8(..6) {
        0 => margins.fill_with(|| pick(random, &[16, 1, 2, 3])),
        1 if count > 0 => margins[random.usize(..count)] = pick(random, &[1, 2, 3]),
        _ => {}
    }
    margins
}
