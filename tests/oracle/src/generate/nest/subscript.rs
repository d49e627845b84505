//! The subscripts of a nest's arrays, and the terms that are loaded by them.

use super::{Axis, Generator, Level, Nest, Width};
use crate::parts::*;

/// One dimension of an array.
#[derive(Clone)]
pub struct Coordinate {
    pub text: String,
    pub width: Width,
}

/// The text of an index, and the length of an array that has all such elements.
pub struct Subscript {
    pub text: String,
    pub length: Length,
}

impl Nest {
    pub fn coordinate(&self, level: &Level) -> Coordinate {
        let width = if level.axis.is_dense() {
            self.width(level.axis)
        } else {
            tight(level.extent)
        };
        Coordinate {
            text: level.variable.to_string(),
            width,
        }
    }

    /// The coordinates that tell the iterations of these loops apart, unless one of them is over hops: the innermost
    /// sparse loop's variable, and then those of the dense loops.
    pub fn coordinates(&self, levels: &[&Level]) -> Vec<Coordinate> {
        let sparse = levels.iter().rfind(|level| !level.axis.is_dense());
        let along = |axis| levels.iter().find(move |level| level.axis == axis);
        let chosen = [sparse, along(Axis::Heads), along(Axis::Features)];
        let coordinate = |level: &&Level| self.coordinate(level);
        chosen.into_iter().flatten().map(coordinate).collect()
    }

    pub fn own_coordinates(&self) -> Vec<Coordinate> {
        self.coordinates(&Vec::from_iter(&self.levels))
    }
}

pub fn tight(length: Extent) -> Width {
    Width {
        length,
        pitch: length,
    }
}

impl Generator {
    /// Mostly with the last coordinate along memory.
    pub(super) fn flatten(&mut self, mut coordinates: Vec<Coordinate>) -> Subscript {
        if self.one_in(8) {
            coordinates.reverse();
        }
        let mut text = "0".to_owned();
        let mut extents = [Extent::Fixed(1); 3];
        for (n, Coordinate { text: at, width }) in coordinates.into_iter().enumerate() {
            extents[n] = if width.pitch == width.length {
                width.length
            } else {
                Extent::FeatureRoom
            };
            text = match n {
                0 => at,
                1 if self.one_in(8) => format!("{at} + {} * {text}", self.size_text(width.pitch)),
                1 => format!("{text} * {} + {at}", self.size_text(width.pitch)),
                _ => format!("({text}) * {} + {at}", self.size_text(width.pitch)),
            };
        }
        let extra = if self.one_in(16) {
            self.pick(&[1, 4])
        } else {
            0
        };
        if extra > 0 {
            text += &format!(" + {extra}");
        }
        Subscript {
            text,
            length: Length { extents, extra },
        }
    }

    /// A key that the innermost sparse loop loads, if there is such a loop.
    pub(super) fn key_coordinate(&mut self, nest: &Nest) -> Option<Coordinate> {
        let level = nest.levels.iter().rfind(|level| !level.axis.is_dense())?;
        let keys = self.positions(level.extent, Fill::Below(Extent::Targets));
        Some(Coordinate {
            text: format!("{keys}[{}]", level.variable),
            width: tight(Extent::Targets),
        })
    }

    /// The iteration's own coordinates, with a key in place of the sparse one.
    pub(super) fn keyed_coordinates(&mut self, nest: &Nest) -> Vec<Coordinate> {
        let mut coordinates = nest.own_coordinates();
        if let Some(key) = self.key_coordinate(nest) {
            coordinates[0] = key;
        }
        coordinates
    }

    /// A small whole number from an array, at a subscript that leaves out some of the loops.
    pub(super) fn nest_load(&mut self, nest: &Nest) -> String {
        let coordinates = match self.random.u8(..8) {
            0..3 => self.keyed_coordinates(nest),
            3 | 4 => nest.own_coordinates(),
            _ => {
                let some = nest.levels.iter().filter(|_| self.random.u8(..3) != 0);
                nest.coordinates(&Vec::from_iter(some))
            }
        };
        let Subscript { text, length } = self.flatten(coordinates);
        let is_converted = !nest.ty.kind.is_complex() && self.one_in(16);
        let ty = if is_converted {
            Type::of(self.pick(&[Kind::U8, Kind::I32, Kind::I64]))
        } else {
            nest.ty
        };
        let array = self.nest_input(ty, length);
        if is_converted {
            format!("({array}[{text}] as {})", nest.ty)
        } else {
            format!("{array}[{text}]")
        }
    }

    /// An array that no loop writes, so that it stays small.
    fn nest_input(&mut self, ty: Type, length: Length) -> Name {
        let passing = Passing::Slice(length);
        let fits = |p: &&Parameter| (p.ty, p.passing, p.fill) == (ty, passing, Fill::Whole);
        let known = self.kernel.parameters().iter().filter(fits);
        let known = known.filter(|p| !p.mutable).map(|p| p.name).next();
        match known {
            Some(name) if self.random.bool() => name,
            _ => self.parameter(ty, passing, Fill::Whole).name,
        }
    }

    /// One operand, or the product of two.
    pub(super) fn nest_term(&mut self, nest: &Nest) -> String {
        let load = self.nest_load(nest);
        let operand = self.pick_any(&nest.operands);
        match (self.random.u8(..4), operand) {
            (0..3, Some(name)) => format!("{name} * {load}"),
            (0, _) => load,
            _ => format!("{} * {load}", self.nest_load(nest)),
        }
    }
}
