//! Slices of slices, and the methods that read and change them.

use super::{Generator, Slice, Typed};
use crate::parts::*;

impl Generator {
    /// The range of the row's part of an array, which is ragged or dense, and the length of such an array.
    fn row_range(&mut self) -> (String, Length) {
        let row = self.owner().1;
        if self.one_in(3) {
            let width = self.size(Extent::Columns);
            let range = format!("{row} * {width}..({row} + 1) * {width}");
            return (range, Extent::Rows.by(Extent::Columns, 0));
        }
        let offsets = self.offsets();
        let range = format!("{offsets}[{row}]..{offsets}[{row} + 1]");
        (range, Extent::Entries.plus(0))
    }

    pub(super) fn row_slice(&mut self, statements: &mut Vec<Statement>) -> Slice {
        let (range, length) = self.row_range();
        let array = self.whole_array(length);
        let name = self.unique_name();
        statements.push(format!("let {name} = &{}[{range}];", array.name));
        Slice { name, ..array }
    }

    pub(super) fn part_of(&mut self, slice: Slice, statements: &mut Vec<Statement>) -> Slice {
        let (whole, name) = (slice.name, self.unique_name());
        let cut = match self.random.u8(..3) {
            0 if self.dares() => "1".to_owned(),
            0 | 1 => format!("{whole}.len() / 2"),
            _ => format!("{whole}.len().min({})", self.size(Extent::Width)),
        };
        let head = format!("&{whole}[..{cut}]");
        let tail = format!("&{whole}[{cut}..]");
        statements.push(match self.random.u8(..6) {
            0 => format!("let {name} = {head};"),
            1 => format!("let (_, {name}) = {whole}.split_at({cut});"),
            2 => format!("let {name} = if {whole}.len() % 2 == 0 {{ {head} }} else {{ {tail} }};"),
            3 => format!("let {name} = {whole}.get(1..3).unwrap_or({head});"),
            _ => format!("let {name} = {tail};"),
        });
        Slice { name, ..slice }
    }

    /// What a method or a pattern finds in a slice of integers.
    pub(super) fn slice_method(&mut self, slice: Slice, statements: &mut Vec<Statement>) -> Typed {
        let Slice { name, ty } = slice;
        let (a, b) = (self.unique_name(), self.unique_name());
        let (text, ty) = match self.random.u8(..8) {
            0 => (format!("{name}.contains(&2)"), Type::BOOL),
            1 => (format!("{name}.is_sorted()"), Type::BOOL),
            2 => (
                format!("{name}.ends_with(&{name}[..{name}.len().min(2)])"),
                Type::BOOL,
            ),
            3 => (
                format!("{name}.windows(2).filter(|{a}| {a}[0] < {a}[1]).count()"),
                Type::USIZE,
            ),
            4 => {
                let arms = format!("[] => 1,\n[{a}] => *{a},\n[{a}, .., {b}] => {a} - {b},");
                (format!("match {name} {{\n{arms}\n}}"), ty)
            }
            5 if self.dares() => (format!("{name}[2]"), ty),
            _ => {
                let method = self.pick(&["first()", "last()", "get(2)"]);
                return self.unwrapped(&format!("{name}.{method}.copied()"), ty, statements);
            }
        };
        Typed { text, ty }
    }

    /// Two loops over the first few elements, which a label leaves or continues.
    pub(super) fn labelled_search(
        &mut self,
        slice: Slice,
        statements: &mut Vec<Statement>,
    ) -> Typed {
        let Slice { name, ty } = slice;
        let (sum, a, b) = (self.unique_name(), self.unique_name(), self.unique_name());
        let test = self.test_of(&format!("({a} ^ {b})"), ty);
        let exit = self.pick(&["break 'outer;", "continue 'outer;", "break;"]);
        let inner = format!("if {test} {{\n{exit}\n}}\n{sum} += {a} - {b};");
        let inner = format!("for &{b} in {name}.iter().rev().take(5) {{\n{inner}\n}}");
        statements.push(format!("let mut {sum}: {ty} = 0;"));
        statements.push(format!(
            "'outer: for &{a} in {name} {{\n{inner}\n{sum} ^= 1;\n}}"
        ));
        let early = format!("if {name}.is_empty() {{\nbreak 'found 9;\n}}");
        Typed {
            text: format!("'found: {{\n{early}\n{sum}\n}}"),
            ty,
        }
    }

    /// Changes the row's own part of a new array of integers.
    pub(super) fn change_row(&mut self, statements: &mut Vec<Statement>) {
        let (range, length) = self.row_range();
        let ty = self.integer_element();
        let fill = self.pick(&[Fill::Whole, Fill::Any]);
        let array = self.array(ty, length, fill);
        let (own, a, b) = (self.unique_name(), self.unique_name(), self.unique_name());
        statements.push(format!("let {own} = &mut {array}[{range}];"));
        // The offsets of rows that the loop skips may fall.
        if self.current.step != Some(1) {
            self.doubt();
        }
        let source = |this: &mut Self| {
            let name = this.parameter(ty, Passing::Slice(length), Fill::Any).name;
            format!("&{name}[{range}]")
        };
        for _ in 0..self.pick(&[1, 1, 2]) {
            let statement = match self.random.u8(..12) {
                0 => format!("{own}.fill({});", self.element(ty, Fill::Any)),
                1 => format!("{own}.copy_from_slice({});", source(self)),
                2 => format!("{own}.reverse();"),
                3 => {
                    let method = self.pick(&["rotate_left", "rotate_right"]);
                    format!("let {a} = {own}.len() / 3;\n{own}.{method}({a});")
                }
                4 => format!("let {a} = {own}.len();\nif {a} > 1 {{\n{own}.swap(0, {a} - 1);\n}}"),
                5 => {
                    let found = self.unique_name();
                    self.declare(found, Type::USIZE, false);
                    let search = format!("let {found} = {own}.partition_point(|&{a}| {a} < 2);");
                    format!("{own}.sort_unstable();\n{search}")
                }
                6 => format!(
                    "let {a} = {own}.len().min(30);\n{own}[..{a}].sort_by_key(|{b}| {b} & 3);"
                ),
                7 => format!("for {a} in {own}.chunks_exact_mut(2) {{\n{a}[0] -= {a}[1];\n}}"),
                8 => format!("if let Some({a}) = {own}.last_mut() {{\n*{a} ^= 5;\n}}"),
                9 => {
                    let scan =
                        format!("for {b} in {own}.iter_mut() {{\n{a} += *{b};\n*{b} = {a};\n}}");
                    format!("let mut {a}: {ty} = 0;\n{scan}")
                }
                _ => {
                    let pairs = format!("{own}.iter_mut().zip({})", source(self));
                    let value = self.value_of(&[(b, ty)], ty);
                    format!("for ({a}, &{b}) in {pairs} {{\n*{a} = *{a} * 3 + ({value});\n}}")
                }
            };
            statements.push(statement);
        }
    }
}
