//! Arguments for a kernel: sizes around those of waves and blocks, awkward numbers, and at times a flaw.

use crate::pick;
use crate::syntax::{Extent, Fill, Kernel, Length, Parameter, Passing};
use crate::value::{Kind, Value};
use fastrand::Rng;

/// The arguments of one launch.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// For each parameter, its elements as stored, or its one value.
    pub values: Vec<Vec<Value>>,
    pub base: i128,
    pub rows: usize,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    ShortArray,
    BadPosition,
    FallingOffsets,
}

impl Inputs {
    /// How many sets each kernel is run on.
    pub const ROUNDS: u64 = 5;

    /// The first round is tiny, the fourth the largest, and the last has a flaw.
    pub fn new(kernel: &Kernel, round: u64) -> Inputs {
        let mut random = Rng::with_seed(!(kernel.seed * Inputs::ROUNDS + round));
        let rows = match round {
            0 => random.usize(..3),
            1 => random.usize(3..9),
            // Enough for the CPU to cut a light loop into chunks, and for a large GPU to group iterations.
            3 if random.u8(..48) == 0 => pick(&mut random, &[33_000, 33_000, 50_001, 140_000]),
            3 if random.u8(..6) == 0 => pick(&mut random, &[2049, 4097, 9001]),
            3 => pick(&mut random, &[255, 256, 257, 600, 1025]),
            _ => pick(&mut random, &[17, 31, 32, 33, 63, 64, 65, 130]),
        };
        let mut filler = Filler {
            offsets: offsets(&mut random, rows),
            dense: pick(&mut random, &[1, 2, 7, 40, 300]),
            width: random.usize(..4),
            padding: random.usize(..3),
            base: kernel.base(),
            random,
        };
        let values = kernel.parameters().iter().map(|p| filler.fill(p)).collect();
        let mut inputs = Inputs {
            values,
            base: filler.base,
            rows,
            flaw: None,
        };
        if round == Inputs::ROUNDS - 1 {
            inputs.flaw = inputs.spoil(kernel, &mut filler.random);
        }
        inputs
    }

    /// Whether a fault is in order even where a serial run meets none: offsets are checked in rows that skip them.
    pub fn may_fault(&self) -> bool {
        self.flaw == Some(Flaw::FallingOffsets)
    }

    fn spoil(&mut self, kernel: &Kernel, random: &mut Rng) -> Option<Flaw> {
        let slices = kernel.parameters().iter().zip(&mut self.values);
        let mut slices: Vec<_> = slices
            .filter(|(p, values)| matches!(p.passing, Passing::Slice(_)) && values.len() > 1)
            .collect();
        random.shuffle(&mut slices);
        if random.bool() {
            slices.sort_by_key(|(p, _)| p.holds_positions());
        }
        let (parameter, values) = slices.pop()?;
        let (kind, at) = (parameter.ty.kind, random.usize(1..values.len()));
        if parameter.fill == Fill::Offsets {
            values[at - 1] = Value::Integer(kind, values[at].whole() + 1);
            Some(Flaw::FallingOffsets)
        } else if parameter.holds_positions() {
            let beyond = if kind == Kind::I64 {
                (1 << 32) + 1
            } else {
                1 << 30
            };
            values[at] = Value::Integer(
                kind,
                pick(random, &[self.base - 1, kind.min(), kind.max(), beyond]),
            );
            Some(Flaw::BadPosition)
        } else {
            values.truncate(if random.bool() { at } else { values.len() - 1 });
            Some(Flaw::ShortArray)
        }
    }
}

/// Rows that are short, mostly empty, about a wave long, or short but for one that spans tiles.
fn offsets(random: &mut Rng, rows: usize) -> Vec<usize> {
    let (shape, long_row) = (random.u8(..4), random.usize(..=rows));
    let shape = if rows > 200 && random.bool() {
        2
    } else {
        shape
    };
    let mut offsets = vec![pick(random, &[0, 0, 3])];
    for row in 0..rows {
        let length = match shape {
            0 if random.u8(..8) != 0 => 0,
            1 if rows < 100 => random.usize(..70),
            2 if row == long_row && random.u8(..24) == 0 => 33_000,
            2 if row == long_row && rows > 200 => pick(random, &[1100, 4500, 18_000]),
            2 if row == long_row => pick(random, &[130, 300, 1100, 4500]),
            _ => random.usize(..4),
        };
        offsets.push(offsets[row] + length);
    }
    offsets
}

struct Filler {
    random: Rng,
    offsets: Vec<usize>,
    dense: usize,
    width: usize,
    padding: usize,
    base: i128,
}

impl Filler {
    fn size(&self, extent: Extent) -> usize {
        let rows = self.offsets.len() - 1;
        match extent {
            Extent::Rows => rows,
            Extent::Entries => self.offsets[rows],
            Extent::Dense => self.dense,
            Extent::Width => self.width,
            Extent::RowPitch => self.width + self.padding,
            Extent::ColumnPitch => rows + self.padding,
            Extent::Fixed(n) => n,
        }
    }

    fn fill(&mut self, parameter: &Parameter) -> Vec<Value> {
        let count = match parameter.passing {
            Passing::ByValue | Passing::DeviceScalar => 1,
            Passing::Slice(Length(a, b, extra)) => self.size(a) * self.size(b) + extra,
            Passing::Offsets => self.offsets.len(),
        };
        let (kind, base) = (parameter.ty.kind, self.base);
        let position = |n: usize| Value::Integer(kind, n as i128 + base);
        let mut values: Vec<Value> = (0..count)
            .map(|n| match parameter.fill {
                Fill::Size(extent) => Value::size(self.size(extent)),
                Fill::Below(extent) => position(self.random.usize(..self.size(extent).max(1))),
                Fill::Permutation => position(n),
                Fill::Offsets => position(self.offsets[n]),
                _ if kind == Kind::Bool => Value::Bool(self.random.bool()),
                _ if kind.is_integer() => Value::integer(kind, any_integer(&mut self.random, kind)),
                fill => Value::float(kind, self.part(fill, kind), self.part(fill, kind)),
            })
            .collect();
        if parameter.fill == Fill::Permutation {
            self.random.shuffle(&mut values);
        }
        values
    }

    fn part(&mut self, fill: Fill, kind: Kind) -> f64 {
        const EDGES: &[f64] = &[
            0.0,
            0.5,
            1.0,
            127.5,
            128.0,
            255.9,
            256.0,
            16777217.0,
            2147483647.0,
            2147483648.0,
            4294967296.0,
            9223372036854775808.0,
            18446744073709551616.0,
            1e-40,
            5e-324,
            3e38,
            1e308,
            f64::INFINITY,
            f64::NAN,
        ];
        let random = &mut self.random;
        let sign = pick(random, &[1.0, -1.0]);
        match (fill, random.u8(..10)) {
            (Fill::Tame, _) => 0.25 + 3.0 * random.f64(),
            (Fill::Whole, _) | (_, 0..2) => sign * f64::from(random.u8(..4)),
            (_, 2..4) => sign * pick(random, EDGES),
            (_, 4) if kind.bits() == 32 => f32::from_bits(random.u32(..0x7f80_0000)).into(),
            (_, 4) => f64::from_bits(random.u64(..0x7ff0 << 48)),
            _ => sign * 20.0 * random.f64(),
        }
    }
}

/// Small, at an edge of the type, beside a power of two, or anything.
pub(crate) fn any_integer(random: &mut Rng, kind: Kind) -> i128 {
    let n = match random.u8(..8) {
        0..3 => random.i128(-2..9),
        3 => pick(
            random,
            &[kind.min(), kind.min() + 1, kind.max() - 1, kind.max()],
        ),
        4 => (1 << random.u32(..kind.bits())) + random.i128(-1..2),
        // Just past a tie of `f32`, by less than `f64` can tell.
        5 if kind.bits() == 64 => (1 << 60) + (1 << 36) + random.i128(0..2),
        _ => random.i128(..),
    };
    Value::integer(kind, n).whole()
}
