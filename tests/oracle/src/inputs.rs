//! Arguments for a kernel: sizes around those of waves and blocks, and at times a flaw.

use crate::kernel::Kernel;
use crate::parameter::{Fill, Passing};
use crate::sizes::Sizes;
use crate::ty::Kind;
use crate::value::Value;
use crate::{fill, pick};
use fastrand::Rng;

/// The arguments of one launch.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// For each parameter, its elements or its one value. Positions count from zero, as the body sees them.
    pub values: Vec<Vec<Value>>,
    pub rows: usize,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    ShortArray,
    HugePosition,
    PositionBelowBase,
    FallingOffsets,
}

impl Inputs {
    /// How many sets each kernel is run on.
    pub const ROUNDS: u64 = 8;

    /// The rounds grow up to the sixth, but not beyond `most_rows`. The last two have a flaw.
    pub fn new(kernel: &Kernel, round: u64, most_rows: usize) -> Inputs {
        let mut random = Rng::with_seed(!(kernel.seed * Inputs::ROUNDS + round));
        let rows = match round {
            0 => random.usize(..3),
            1 => random.usize(3..9),
            4 => pick(&mut random, &[255, 256, 257, 600, 1025]),
            // Enough for the CPU to cut a light loop into chunks, and for a large GPU to group iterations.
            5 if random.u8(..32) == 0 => 140_000,
            5 => pick(&mut random, &[2049, 4097, 9001, 33_000, 33_000, 50_001]),
            7 => pick(&mut random, &[9, 130, 600]),
            _ => pick(&mut random, &[17, 31, 32, 33, 63, 64, 65, 130]),
        };
        let rows = rows.min(most_rows);
        let sizes = Sizes::new(&mut random, rows);
        let parameters = kernel.parameters().iter();
        let values = parameters.map(|parameter| fill::values(&mut random, &sizes, parameter));
        let mut inputs = Inputs {
            values: values.collect(),
            rows,
            flaw: None,
        };
        if round >= Inputs::ROUNDS - 2 {
            inputs.flaw = inputs.spoil(kernel, &mut random);
        }
        inputs
    }

    fn spoil(&mut self, kernel: &Kernel, random: &mut Rng) -> Option<Flaw> {
        let mut slices: Vec<_> = (kernel.parameters().iter().zip(&mut self.values))
            .filter(|(p, values)| matches!(p.passing, Passing::Slice(_)) && values.len() > 1)
            .collect();
        random.shuffle(&mut slices);
        if random.u8(..3) == 0 {
            slices.sort_by_key(|(parameter, _)| parameter.holds_positions());
        }
        let (parameter, values) = slices.pop()?;
        let at = random.usize(1..values.len());
        // The bounds of loops get no huge value, with which plain Rust might never end.
        let is_key = matches!(parameter.fill, Fill::Below(_) | Fill::Permutation);
        let kind = parameter.ty.kind;
        let (flaw, value) = match parameter.fill {
            Fill::Offsets if random.u8(..4) != 0 => (Flaw::FallingOffsets, values[at].whole() + 1),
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
