//! Loop nests as sparse and dense products have them, in every order of their loops.
//!
//! A nest is a path of [`Axis`] kinds, one for each loop. Its innermost body multiplies loads whose subscripts are made of
//! the loops' variables, and hands the product to a *sink*: a store, a sum in a variable of an outer loop, or an
//! accumulation. The path `[Rows, Features, Entries]`, with a sum as its sink, may give:
//!
//! ```text
//! for i in 0..m { for j in 0..d {
//!     let mut s = 0.0;
//!     for k in p[i]..p[i + 1] { s += val[k] * x[col[k] * d + j]; }
//!     y[i * d + j] = s;
//! } }
//! ```
//!
//! Every operand is a whole number of at most 4, and the sizes of a launch bound the iterations, so each sum is exact.

mod sink;
mod subscript;

use super::Generator;
use super::parallel::Loop;
use crate::parts::*;
use std::mem;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Rows,
    /// Those of the row.
    Entries,
    /// The entry's own part of a third level, as in a compressed tensor.
    Leaves,
    /// The row of a second matrix that the entry's key names. Entries may share it.
    Hops,
    Features,
    Heads,
}

use Axis::*;

const PATHS: &[&[Axis]] = &[
    &[Rows],
    &[Rows],
    &[Rows, Entries],
    &[Rows, Features],
    &[Rows, Features],
    &[Rows, Features],
    &[Features, Rows],
    &[Rows, Entries, Features],
    &[Rows, Entries, Features],
    &[Rows, Entries, Features],
    &[Rows, Entries, Features],
    &[Rows, Features, Entries],
    &[Rows, Features, Entries],
    &[Rows, Features, Entries],
    &[Features, Rows, Entries],
    &[Rows, Entries, Hops],
    &[Rows, Entries, Leaves],
    &[Rows, Heads, Features],
    &[Heads, Features, Rows],
    &[Rows, Entries, Heads, Features],
    &[Rows, Heads, Entries, Features],
    &[Rows, Entries, Hops, Features],
    &[Rows, Entries, Leaves, Features],
];

/// What the loops of one nest share.
struct Nest {
    ty: Type,
    features: Width,
    heads: Width,
    /// The loops that are open, the outermost first.
    levels: Vec<Level>,
    /// The small values that variables hold.
    operands: Vec<Name>,
    is_doubtful: bool,
}

/// The length of a dense loop, and the distance between the rows of the arrays that it runs along.
#[derive(Clone, Copy)]
struct Width {
    length: Extent,
    pitch: Extent,
}

/// An open loop, with what its sinks have put around it.
struct Level {
    axis: Axis,
    variable: Name,
    /// What its variable stays below.
    extent: Extent,
    before: Vec<Statement>,
    after: Vec<Statement>,
    /// The variables that it reduces into.
    results: Vec<(Type, Name)>,
}

impl Axis {
    fn is_dense(self) -> bool {
        matches!(self, Features | Heads)
    }
}

impl Nest {
    fn width(&self, axis: Axis) -> Width {
        if axis == Heads {
            self.heads
        } else {
            self.features
        }
    }

    fn variable(&self, axis: Axis) -> Name {
        let level = self.levels.iter().find(|level| level.axis == axis);
        level.expect("a path has that loop further out").variable
    }
}

impl Generator {
    /// A nest, after the variables that it reduces into.
    pub(super) fn nest(&mut self) -> Vec<Statement> {
        self.current = Loop::default();
        let mut nest = Nest {
            ty: self.nest_type(),
            features: self.width(Extent::Features, Extent::FeaturePitch),
            heads: self.width(Extent::Heads, Extent::Heads),
            levels: Vec::new(),
            operands: Vec::new(),
            is_doubtful: false,
        };
        let path = self.pick(PATHS);
        self.nested_loop(&mut nest, path)
    }

    fn nest_type(&mut self) -> Type {
        use Kind::*;
        let is_generic = |ty: &Type| matches!(ty.spelling, Spelling::Generic(_)) && ty.is_scalar();
        let generic = self.types.iter().copied().find(is_generic);
        let concrete = self.pick(&[F32, F32, F32, F32, F32, F64, F64, I32, U32, I64, U8, C32]);
        generic.unwrap_or(Type::of(concrete))
    }

    fn width(&mut self, length: Extent, pitch: Extent) -> Width {
        let literal = Extent::Fixed(self.pick(&[2, 3, 4, 8, 64, 68]));
        let (length, pitch) = match self.random.u8(..8) {
            0 => (literal, literal),
            1 | 2 => (length, pitch),
            _ => (length, length),
        };
        Width { length, pitch }
    }

    /// The loop over the path's first axis, with all that is inside it and what its sinks put around it.
    fn nested_loop(&mut self, nest: &mut Nest, path: &[Axis]) -> Vec<Statement> {
        let (&axis, inner) = path.split_first().expect("a path is not empty");
        let (range, extent) = self.axis_range(nest, axis);
        let variable = self.unique_name();
        nest.levels.push(Level {
            axis,
            variable,
            extent,
            before: Vec::new(),
            after: Vec::new(),
            results: Vec::new(),
        });
        self.count_iterations(nest);

        let operands = nest.operands.len();
        let body = self.nested_body(nest, inner);
        nest.operands.truncate(operands);

        let level = nest.levels.pop().expect("it was pushed above");
        let is_outermost = nest.levels.is_empty();
        let is_doubtful = is_outermost && mem::take(&mut nest.is_doubtful);
        let mark = if is_doubtful { DOUBTFUL } else { "" };
        let mut statements = level.before;
        let text = format!("{mark}for {variable} in {range} {}", braced(&body));
        statements.push(if !is_outermost && self.one_in(16) {
            when(&self.nest_guard(nest), &[text])
        } else {
            text
        });
        statements.extend(level.after);
        for (ty, result) in level.results {
            if is_outermost {
                self.declare(result, ty, false);
            } else {
                statements.extend(self.use_result(nest, ty, result));
            }
        }
        statements
    }

    fn nested_body(&mut self, nest: &mut Nest, inner: &[Axis]) -> Vec<Statement> {
        let mut body = Vec::new();
        if self.one_in(16) {
            body.push(when(&self.nest_guard(nest), &["continue;".to_owned()]));
        }
        if inner.is_empty() {
            body.extend(self.sink(nest));
            if self.one_in(6) {
                body.extend(self.sink(nest));
            }
            return body;
        }
        if self.one_in(4) {
            let name = self.unique_name();
            body.push(format!("let {name} = {};", self.nest_load(nest)));
            nest.operands.push(name);
        }
        body.extend(self.nested_loop(nest, inner));
        let mut siblings = 0;
        while siblings < 2 && self.one_in(if inner.len() == 1 { 4 } else { 8 }) {
            siblings += 1;
            let depth = self.random.usize(1..=inner.len());
            let last = &inner[inner.len() - 1..];
            let path = if last[0].is_dense() && self.random.bool() {
                last
            } else {
                &inner[..depth]
            };
            body.extend(self.nested_loop(nest, path));
        }
        if self.one_in(12) {
            body.extend(self.sink(nest));
        }
        body
    }

    /// The range of a loop over the axis, and what its variable stays below.
    fn axis_range(&mut self, nest: &Nest, axis: Axis) -> (String, Extent) {
        let between = |offsets: Name, at: String| {
            (format!("{offsets}[{at}]"), format!("{offsets}[{at} + 1]"))
        };
        let from_zero = |end: String| ("0".to_owned(), end);
        let ((start, end), extent) = match axis {
            Rows if self.one_in(3) => {
                let end = format!("{}.len() - 1", self.offsets());
                (from_zero(end), Extent::Rows)
            }
            Rows => (from_zero(self.size_text(Extent::Rows)), Extent::Rows),
            Entries => {
                let row = nest.variable(Rows).to_string();
                (between(self.offsets(), row), Extent::Entries)
            }
            Leaves => {
                let offsets = self.inner_offsets(Extent::Entries, Fill::LeafOffsets);
                let entry = nest.variable(Entries).to_string();
                (between(offsets, entry), Extent::Leaves)
            }
            Hops => {
                let offsets = self.inner_offsets(Extent::Targets, Fill::HopOffsets);
                let keys = self.positions(Extent::Entries, Fill::Below(Extent::Targets));
                let key = format!("{keys}[{}]", nest.variable(Entries));
                (between(offsets, key), Extent::Hops)
            }
            Features | Heads => {
                let length = nest.width(axis).length;
                (from_zero(self.size_text(length)), length)
            }
        };
        let range = match self.random.u8(..32) {
            0 => format!("({start}..{end}).rev()"),
            1 => format!("({start}..{end}).step_by(2)"),
            2 if start == "0" => format!("1..{end}"),
            2 => format!("{start} + 1..{end}"),
            _ => format!("{start}..{end}"),
        };
        (range, extent)
    }

    fn inner_offsets(&mut self, rows: Extent, fill: Fill) -> Name {
        let passing = if (self.kernel.seed / 4).is_multiple_of(2) {
            Passing::Offsets
        } else {
            Passing::Slice(rows.plus(1))
        };
        self.input(self.position, passing, fill)
    }

    /// A literal for a fixed extent, and else a parameter.
    fn size_text(&mut self, extent: Extent) -> String {
        match extent {
            Extent::Fixed(n) => format!("{n}usize"),
            _ => self.size(extent).to_string(),
        }
    }

    /// Tells the inputs how often the innermost open loop's body may run.
    fn count_iterations(&mut self, nest: &Nest) {
        let has = |axis| nest.levels.iter().any(|level| level.axis == axis);
        let factor = |level: &Level| match level.axis {
            Rows if has(Entries) => None,
            Entries if has(Leaves) => None,
            Hops => Some(Extent::LongestHop),
            _ => Some(level.extent),
        };
        let factors = nest.levels.iter().filter_map(factor).collect();
        self.kernel.iterations.push(factors);
    }

    /// A condition that holds for some iterations of the innermost open loop.
    fn nest_guard(&mut self, nest: &Nest) -> Expr {
        let at = nest.levels.last().expect("a loop is open").variable.read();
        match self.random.u8(..3) {
            0 => at.binary("%", Expr::size(3)).binary("==", Expr::size(1)),
            1 => at.binary(">", Expr::size(self.pick(&[2, 40]))),
            _ => Expr::Constant(self.nest_load(nest)).binary("!=", Expr::named(nest.ty, "ONE")),
        }
    }
}
