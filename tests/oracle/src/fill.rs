//! What a parameter holds: awkward numbers, and keys in the patterns that a scatter treats differently.

use crate::parameter::{Fill, Parameter, Passing};
use crate::pick;
use crate::sizes::{Extent, Sizes};
use crate::ty::Kind;
use crate::value::Value;
use fastrand::Rng;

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

/// The parameter's elements, or its one value. Positions count from zero.
pub fn values(random: &mut Rng, sizes: &Sizes, parameter: &Parameter) -> Vec<Value> {
    let count = match parameter.passing {
        Passing::ByValue | Passing::DeviceScalar => 1,
        Passing::Slice(length) => sizes.length(length),
        Passing::Triples(length) => 3 * sizes.length(length),
        Passing::Offsets => sizes.offsets.len(),
    };
    let offsets = &sizes.offsets;
    let mut up_to = |most: usize| most.min(random.usize(..=most + most / 2));
    let positions: Vec<usize> = match parameter.fill {
        Fill::Size(extent) => vec![sizes.of(extent); count],
        Fill::UpTo(extent) => (0..count).map(|_| up_to(sizes.of(extent))).collect(),
        Fill::Groups => {
            let mut ends: Vec<usize> = (0..count).map(|_| up_to(sizes.of(Extent::Rows))).collect();
            ends.sort_unstable();
            ends
        }
        Fill::Below(extent) => keys(random, count, sizes.of(extent).max(1)),
        Fill::Permutation => {
            let mut all: Vec<usize> = (0..count).collect();
            random.shuffle(&mut all);
            all
        }
        Fill::Offsets => offsets.clone(),
        Fill::LeafOffsets => sizes.nest.leaf_offsets.clone(),
        Fill::HopOffsets => sizes.nest.hop_offsets.clone(),
        Fill::WithinRow => {
            let within = |row: usize| random.usize(offsets[row]..=offsets[row + 1]);
            (0..count).map(within).collect()
        }
        fill => {
            let any = |_| number(random, parameter.ty.kind, fill);
            return (0..count).map(any).collect();
        }
    };
    let value = |position: usize| Value::Integer(position as i128);
    positions.into_iter().map(value).collect()
}

/// Small, at an edge of the type, beside a power of two, or anything.
pub fn any_integer(random: &mut Rng, kind: Kind) -> i128 {
    let n = match random.u8(..8) {
        0..3 => random.i64(-2..9).into(),
        3 => pick(
            random,
            &[kind.min(), kind.min() + 1, kind.max() - 1, kind.max()],
        ),
        4 => (1 << random.u32(..kind.bits())) + i128::from(random.i8(-1..2)),
        // Just past a tie of `f32`, by less than `f64` can tell.
        5 if kind.bits() == 64 => (1 << 60) + (1 << 36) + i128::from(random.bool()),
        _ => random.i64(..).into(),
    };
    ((n - kind.min()) & ((1 << kind.bits()) - 1)) + kind.min()
}

/// Random, sorted with repeats, rising, rising but for one, mostly or all the same, or in runs.
fn keys(random: &mut Rng, count: usize, limit: usize) -> Vec<usize> {
    let pattern = random.u8(..9);
    let mut keys: Vec<usize> = match pattern {
        0 | 1 => (0..count).map(|n| n % limit).collect(),
        _ => (0..count).map(|_| random.usize(..limit)).collect(),
    };
    match pattern {
        1 if count > 1 => {
            // The seams between waves and blocks are where a check of the order may look away.
            let seam = pick(random, &[1, 32, 64, 256, 1024]);
            let at = (random.usize(..count) / seam * seam).max(1);
            keys[at] = keys[pick(random, &[at - 1, at - 1, 0])];
        }
        2 => keys.sort_unstable(),
        3 => {
            let hot = random.usize(..limit);
            let one_other_in = pick(random, &[2, 10, 1000, usize::MAX]);
            for key in &mut keys {
                if random.usize(..one_other_in) != 0 {
                    *key = hot;
                }
            }
        }
        4 => {
            for run in keys.chunks_mut(pick(random, &[2, 7, 64, 300])) {
                run.fill(run[0]);
            }
        }
        _ => {}
    }
    keys
}

fn number(random: &mut Rng, kind: Kind, fill: Fill) -> Value {
    match kind {
        Kind::Bool => Value::Integer(random.bool().into()),
        _ if kind.is_integer() && fill == Fill::Whole => Value::Integer(random.u8(..4).into()),
        _ if kind.is_integer() => Value::Integer(any_integer(random, kind)),
        _ if kind.is_complex() => Value::Float(part(random, kind, fill), part(random, kind, fill)),
        _ => Value::Float(part(random, kind, fill), 0.0),
    }
}

fn part(random: &mut Rng, kind: Kind, fill: Fill) -> f64 {
    let sign = pick(random, &[1.0, -1.0]);
    let wide = match (fill, random.u8(..10)) {
        (Fill::Tame, _) => 0.25 + 3.0 * random.f64(),
        (Fill::Whole | Fill::WholeWithoutNegativeZero, _) | (_, 0..2) => {
            sign * f64::from(random.u8(..4))
        }
        (_, 2..4) => sign * pick(random, EDGES),
        (_, 4) if kind.bits() == 32 => f32::from_bits(random.u32(..0x7f80_0000)).into(),
        (_, 4) => f64::from_bits(random.u64(..0x7ff0 << 48)),
        _ => sign * 20.0 * random.f64(),
    };
    let rounded = if kind.bits() == 32 {
        (wide as f32).into()
    } else {
        wide
    };
    if matches!(fill, Fill::NoNegativeZero | Fill::WholeWithoutNegativeZero) {
        rounded + 0.0
    } else {
        rounded
    }
}
