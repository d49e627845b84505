//! Where the terms of a nest go.

use super::subscript::{Coordinate, Subscript, tight};
use super::{Axis, Generator, Level, Nest};
use crate::parts::*;

impl Nest {
    fn has_order(&self) -> bool {
        self.ty.is_integer() || self.ty.is_real()
    }

    fn has_hops(&self) -> bool {
        self.levels.iter().any(|level| level.axis == Axis::Hops)
    }

    fn innermost(&mut self) -> &mut Level {
        self.levels.last_mut().expect("a loop is open")
    }

    /// A literal of the nest's type, which is not complex.
    fn number(&self, n: u32) -> String {
        if self.ty.is_integer() {
            n.to_string()
        } else {
            format!("{n}.0")
        }
    }
}

impl Generator {
    pub(super) fn sink(&mut self, nest: &mut Nest) -> Vec<Statement> {
        let innermost = nest.levels.len() - 1;
        let choice = if innermost == 0 && !self.one_in(4) {
            self.random.u8(22..28)
        } else {
            self.random.u8(..32)
        };
        match choice {
            0..8 => vec![self.sum_around(nest, innermost)],
            8 | 9 => {
                let level = self.random.usize(..=innermost);
                vec![self.sum_around(nest, level)]
            }
            10..15 => {
                let term = self.nest_term(nest);
                vec![self.store_own(nest, nest.ty, &term)]
            }
            15..22 => vec![self.sum_in_place(nest)],
            22..26 => vec![self.accumulate_at_key(nest)],
            26 => vec![self.count_at_key(nest)],
            27 => {
                let coordinates = self.keyed_coordinates(nest);
                let element = self.nest_output(nest.ty, coordinates);
                vec![format!("{element} = {};", self.nest_term(nest))]
            }
            28 => self.running_sum(nest),
            29 if nest.has_order() => vec![self.position_of_greatest(nest)],
            _ if nest.has_order() && !nest.has_hops() => vec![self.three_passes(nest)],
            _ => vec![self.sum_around(nest, innermost)],
        }
    }

    /// Stores what a loop has reduced, and may make it an operand of the loops that follow.
    pub(super) fn use_result(&mut self, nest: &mut Nest, ty: Type, result: Name) -> Vec<Statement> {
        if ty == Type::USIZE {
            return vec![self.store_own(nest, Type::of(Kind::U64), &format!("{result} as u64"))];
        }
        if !nest.has_order() || !self.one_in(3) {
            return vec![self.store_own(nest, ty, &result.to_string())];
        }
        let small = self.unique_name();
        nest.operands.push(small);
        let mut statements = vec![format!("let {small} = {result} % {};", nest.number(5))];
        if self.random.bool() {
            statements.push(self.store_own(nest, ty, &result.to_string()));
        } else {
            let level = nest.levels.len() - 1;
            let sum = self.variable_around(nest, level);
            statements.push(format!("{sum} += {small};"));
        }
        statements
    }

    /// An element of a new array.
    fn nest_output(&mut self, ty: Type, coordinates: Vec<Coordinate>) -> String {
        let Subscript { text, length } = self.flatten(coordinates);
        let fill = if ty.is_scalar() {
            Fill::WholeWithoutNegativeZero
        } else {
            Fill::Whole
        };
        format!("{}[{text}]", self.array(ty, length, fill))
    }

    fn store_own(&mut self, nest: &Nest, ty: Type, value: &str) -> Statement {
        let element = self.nest_output(ty, nest.own_coordinates());
        format!("{element} = {value};")
    }

    /// A variable that is zero before the loop at this level, and used after it.
    fn variable_around(&mut self, nest: &mut Nest, level: usize) -> Name {
        let name = self.unique_name();
        let level = &mut nest.levels[level];
        let declaration = format!("let mut {name} = {}::ZERO;", nest.ty);
        level.before.push(declaration);
        level.results.push((nest.ty, name));
        name
    }

    /// Mostly `place += term`.
    fn fold_term(&mut self, nest: &Nest, place: &str) -> Statement {
        let term = self.nest_term(nest);
        match self.random.u8(..16) {
            0 => format!("{place} -= {term};"),
            1 => format!("{place} = {term} + {place};"),
            2 | 3 if nest.has_order() => {
                let method = self.pick(&["min", "max"]);
                // Rust leaves the sign of `0.0.min(-0.0)` open.
                format!("{place} = {place}.{method}({term} + {}::ZERO);", nest.ty)
            }
            4 if nest.ty.is_integer() => format!("{place} {}= {term};", self.pick(&["^", "|"])),
            _ => format!("{place} += {term};"),
        }
    }

    fn sum_around(&mut self, nest: &mut Nest, level: usize) -> Statement {
        let sum = self.variable_around(nest, level);
        self.fold_term(nest, &sum.to_string())
    }

    /// A sum in an array whose subscript leaves out one loop. Loops before and after that one may clear and finish it.
    fn sum_in_place(&mut self, nest: &mut Nest) -> Statement {
        let ragged = nest
            .levels
            .iter()
            .rposition(|level| matches!(level.axis, Axis::Entries | Axis::Leaves | Axis::Hops));
        let any = self.random.usize(..nest.levels.len());
        let left_out = ragged.filter(|_| !self.one_in(4)).unwrap_or(any);
        let outer = &nest.levels[..left_out];
        let inner = &nest.levels[left_out + 1..];
        let kept = Vec::from_iter(outer.iter().chain(inner));
        let element = self.nest_output(nest.ty, nest.coordinates(&kept));

        let is_owned = outer.iter().all(|level| level.axis != Axis::Hops);
        let can_repeat = is_owned && inner.iter().all(|level| level.axis.is_dense());
        // The language promises to see that a row owns its part of a dense matrix.
        let is_promised = matches!(outer, [level] if level.axis == Axis::Rows);
        let headers: Vec<(Name, Extent)> = inner
            .iter()
            .map(|level| (level.variable, level.extent))
            .collect();
        if can_repeat && !self.one_in(3) {
            let clear = format!("{element} = {}::ZERO;", nest.ty);
            let clear = self.in_dense_loops(&headers, clear);
            nest.levels[left_out].before.push(clear);
            nest.is_doubtful |= !is_promised;
        }
        if can_repeat && nest.has_order() && self.one_in(4) {
            let finish = format!(
                "{element} = {element} % {} + {}::ONE;",
                nest.number(3),
                nest.ty
            );
            let finish = self.in_dense_loops(&headers, finish);
            nest.levels[left_out].after.push(finish);
            nest.is_doubtful |= !is_promised;
        }
        self.fold_term(nest, &element)
    }

    fn in_dense_loops(&mut self, headers: &[(Name, Extent)], body: Statement) -> Statement {
        let wrap = |body, &(variable, extent): &(Name, Extent)| {
            let end = self.size_text(extent);
            format!("for {variable} in 0..{end} {}", braced(&[body]))
        };
        headers.iter().rev().fold(body, wrap)
    }

    fn accumulate_at_key(&mut self, nest: &mut Nest) -> Statement {
        let mut coordinates = self.keyed_coordinates(nest);
        if self.one_in(6) {
            coordinates.truncate(1);
        }
        let element = self.nest_output(nest.ty, coordinates);
        self.fold_term(nest, &element)
    }

    /// An accumulation into an array of positions, as when a transpose counts its rows.
    fn count_at_key(&mut self, nest: &mut Nest) -> Statement {
        let Some(key) = self.key_coordinate(nest) else {
            return self.accumulate_at_key(nest);
        };
        self.kernel.allowed_faults.push("does not fit");
        let fill = Fill::Below(Extent::Fixed(50));
        let counts = self.array(self.position, Extent::Targets.plus(1), fill);
        let element = format!("{counts}[{}{}]", key.text, self.pick(&["", " + 1"]));
        let at = nest.innermost().variable;
        match self.random.u8(..6) {
            0 => format!("{element} = {element}.min({at});"),
            1 => format!("{element} = {element}.max({at});"),
            2 => format!("{element} += {at} % 3;"),
            _ => format!("{element} += 1;"),
        }
    }

    /// A scan along the innermost loop.
    fn running_sum(&mut self, nest: &mut Nest) -> Vec<Statement> {
        let sum = self.variable_around(nest, nest.levels.len() - 1);
        let mut statements = vec![
            format!("{sum} += {};", self.nest_term(nest)),
            self.store_own(nest, nest.ty, &sum.to_string()),
        ];
        self.random.shuffle(&mut statements);
        statements
    }

    /// An argmax, with many ties.
    fn position_of_greatest(&mut self, nest: &mut Nest) -> Statement {
        let best = self.variable_around(nest, nest.levels.len() - 1);
        let (value, position) = (self.unique_name(), self.unique_name());
        let term = self.nest_term(nest);
        let level = nest.innermost();
        level.before.push(format!("let mut {position}: usize = 7;"));
        level.results.push((Type::USIZE, position));
        let comparison = self.pick(&[">", ">="]);
        let at = level.variable;
        let keep = format!("{best} = {value};\n{position} = {at};");
        format!("let {value} = {term};\nif {value} {comparison} {best} {{\n{keep}\n}}")
    }

    /// The first loop of a softmax in place, which finds the greatest. The two after it sum and scale.
    fn three_passes(&mut self, nest: &mut Nest) -> Statement {
        let mut coordinates = nest.own_coordinates();
        // Rows that overlap would read what others have scaled, which is not whole.
        for coordinate in &mut coordinates {
            coordinate.width = tight(coordinate.width.length);
        }
        let element = self.nest_output(nest.ty, coordinates);
        let (top, sum) = (self.unique_name(), self.unique_name());
        let ty = nest.ty;
        let level = nest.levels.pop().expect("a loop is open");
        let (range, _) = self.axis_range(nest, level.axis);
        nest.levels.push(level);
        nest.is_doubtful = true;

        let level = nest.innermost();
        let pass = |body| format!("for {} in {range} {}", level.variable, braced(&[body]));
        let scale = if ty.is_integer() { "*" } else { "/" };
        let passes = [
            pass(format!("{sum} += {top} - {element};")),
            pass(format!("{element} = ({element} - {top}) {scale} {sum};")),
        ];
        let declaration = format!("let (mut {top}, mut {sum}) = ({ty}::ZERO, {ty}::ONE);");
        level.before.push(declaration);
        level.after.extend(passes);
        format!("{top} = {top}.max({element});")
    }
}
