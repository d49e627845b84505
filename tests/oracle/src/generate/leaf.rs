//! The ends of expressions: literals, constants, variables and loads.

use super::{Generator, Shape, Variable};
use crate::fill::any_integer;
use crate::parts::*;

const FLOATS: &[&str] = &[
    "0.0",
    "1.0",
    "2.0",
    "0.5",
    "3.0",
    "0.1",
    "1e3",
    "2.5E-3",
    "1_000.25",
    "16777217.0",
    "1e-40",
    "1e-45",
    "3.4028235e38",
    "0.30000000000000004",
    "4294967296.0",
    // Just past a tie of `f32`, by less than `f64` can tell.
    "1.00000005960464477539062500001",
];
const DOUBLES: &[&str] = &[
    "5e-324",
    "1.7976931348623157e308",
    "1e100",
    "9007199254740993.0",
];

impl Generator {
    /// With `known`, the context fixes the type, so a literal needs no suffix.
    pub(super) fn leaf(&mut self, ty: Type, known: bool) -> Expr {
        let variables: Vec<Variable> = self
            .visible()
            .map(|(_, v)| v)
            .filter(|v| v.ty == ty)
            .collect();
        let choice = self.random.u8(..12);
        if choice < 6
            && let Some(variable) = self.pick_any(&variables)
        {
            return self.read(variable, 0);
        }
        match choice {
            ..9 => self.load(ty, 0),
            9 if self.one_in(3) && ty.spelling == Spelling::Concrete && !ty.kind.is_complex() => {
                self.constant(ty)
            }
            _ => self.literal(ty, known),
        }
    }

    pub(super) fn read(&mut self, variable: Variable, depth: u32) -> Expr {
        match variable.shape {
            Shape::Scalar => variable.name.read(),
            Shape::Field(n) => Expr::Field(variable.name, n),
            Shape::Array(n) if depth == 0 && self.random.bool() => {
                variable.name.at(Expr::size(self.random.usize(..n)))
            }
            Shape::Array(n) => {
                let index = self.place.row.map_or(Expr::size(n), Name::read);
                let index = if depth > 0 {
                    self.expression(Type::USIZE, depth, false)
                } else {
                    index
                };
                let modulus = if self.dares() && depth > 0 {
                    Expr::size(n + 1)
                } else {
                    Expr::Len(variable.name)
                };
                variable.name.at(index.binary("%", modulus))
            }
        }
    }

    pub(super) fn literal(&mut self, ty: Type, known: bool) -> Expr {
        let kind = ty.kind;
        let suffix =
            if known && !self.one_in(8) || ty.spelling != Spelling::Concrete || kind.is_complex() {
                ""
            } else {
                kind.name()
            };
        if kind == Kind::Bool {
            return Expr::Constant(self.random.bool().to_string());
        }
        // In plain Rust, no literal is complex.
        let has_literals = ty.is_integer() || ty.is_scalar() && !kind.is_complex();
        if !has_literals || !known && suffix.is_empty() || self.one_in(8) {
            return self.named_constant(ty);
        }
        if ty.is_integer() {
            let n = any_integer(&mut self.random, kind);
            let text = match self.random.u8(..12) {
                0 => format!("{:#x}_{suffix}", n.abs()),
                1 => format!("{:#o}{suffix}", n.abs()),
                2 => format!("0{}{suffix}", n.abs()),
                3 if n.abs() < 256 => format!("{:#b}{suffix}", n.abs()),
                _ => format!("{}{suffix}", n.abs()),
            };
            let magnitude = Expr::Constant(text);
            return if n < 0 {
                magnitude.unary("-")
            } else {
                magnitude
            };
        }
        let wide = ty == Type::of(Kind::F64) && self.one_in(4);
        let text = self.pick(if wide { DOUBLES } else { FLOATS });
        let magnitude = Expr::Constant(format!("{text}{suffix}"));
        if self.one_in(4) {
            magnitude.unary("-")
        } else {
            magnitude
        }
    }

    fn named_constant(&mut self, ty: Type) -> Expr {
        let mut names = Vec::new();
        if ty.is_element() {
            names.extend(["ZERO", "ONE"]);
        }
        if ty.is_integer() {
            names.extend(["MIN", "MAX"]);
        }
        if ty.is_real() {
            names.extend(["INFINITY", "EPSILON"]);
        }
        Expr::named(ty, self.pick(&names))
    }

    /// A new `const` beside the kernel.
    fn constant(&mut self, ty: Type) -> Expr {
        let name = format!("C{}", self.kernel.constants.len());
        let value = self.literal(ty, true);
        self.kernel
            .constants
            .push(format!("const {name}: {ty} = {value};"));
        Expr::Constant(name)
    }

    /// A value that comes from the kernel's arguments.
    pub(super) fn load(&mut self, ty: Type, depth: u32) -> Expr {
        if let Some(lent) = &self.lent {
            let gives = |p: &Parameter| {
                if p.holds_positions() {
                    Type::USIZE
                } else {
                    p.ty
                }
            };
            return match lent.iter().find(|p| gives(p) == ty).map(|p| p.name) {
                Some(array) => array.at(self.index_into(array, depth)),
                None => self.literal(ty, false),
            };
        }
        if self.one_in(4)
            && let Some(owned) = self.read_owned(ty)
        {
            return owned;
        }
        let (extent, at) = match (self.place.entry, self.place.row) {
            (Some(entry), _) if !self.one_in(4) => (Extent::Entries, Some(entry)),
            (_, row) => (Extent::Rows, row),
        };
        let dense = Passing::Slice(Extent::Dense.plus(0));
        match (self.random.u8(..12), at) {
            (0, _) => self.input(ty, Passing::ByValue, Fill::Any).read(),
            (1, _) => Expr::Deref(self.input(ty, Passing::DeviceScalar, Fill::Any)),
            (_, _) if ty == Type::BOOL => self.comparison(0),
            (2..6, Some(at)) if ty == Type::USIZE => self
                .positions(extent, Fill::Below(Extent::Dense))
                .at(at.read()),
            (6.., Some(at)) if ty == Type::USIZE => at.read(),
            (_, None) if ty == Type::USIZE => self.size(Extent::Dense),
            (2 | 3, Some(at)) if depth == 0 => {
                let positions = self.positions(extent, Fill::Below(Extent::Dense));
                self.input(ty, dense, Fill::Any).at(positions.at(at.read()))
            }
            (_, Some(at)) if depth == 0 => self
                .input(ty, Passing::Slice(extent.plus(0)), Fill::Any)
                .at(at.read()),
            _ => {
                let array = self.input(ty, dense, Fill::Any);
                array.at(self.index_into(array, depth))
            }
        }
    }

    /// An index that is in range, unless the generator dares otherwise.
    pub(super) fn index_into(&mut self, array: Name, depth: u32) -> Expr {
        if depth == 0 {
            return if self.random.bool() {
                Expr::size(0)
            } else {
                Expr::Len(array).binary("-", Expr::size(1))
            };
        }
        let index = self.expression(Type::USIZE, depth - 1, false);
        if self.dares() {
            index.binary("&", Expr::size(7))
        } else {
            index.binary("%", Expr::Len(array))
        }
    }
}
