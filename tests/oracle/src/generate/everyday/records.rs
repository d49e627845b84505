//! Structs as variables, and arrays as the elements of a buffer.

use super::Generator;
use crate::parts::*;

impl Generator {
    /// A struct that is made, changed, compared and taken apart.
    pub(super) fn local_struct(&mut self, statements: &mut Vec<Statement>) {
        let ty = self.integer_element();
        let record = format!("Record{}", self.kernel.constants.len());
        let derive = "#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]";
        let has_parts = self.random.bool();
        let mut fields = format!("key: {ty},\npair: ({ty}, bool),");
        if has_parts {
            fields += &format!("\nparts: [{ty}; 2],");
        }
        let definition = format!("#[sparse_type]\n{derive}\nstruct {record} {{\n{fields}\n}}");
        self.kernel.constants.push(definition);

        let (first, second) = (self.unique_name(), self.unique_name());
        let key = self.element(ty, Fill::Whole);
        let other = self.element(ty, Fill::Any);
        let guard = self.guard();
        let literal =
            format!("{record} {{ key: {key}, pair: ({other}, {guard}), ..{record}::default() }}");
        statements.push(format!("let mut {first} = {literal};"));
        statements.push(format!(
            "let mut {second} = {record} {{ key: 1, ..{first} }};"
        ));
        let change = match self.random.u8(..3) {
            0 => format!("std::mem::swap(&mut {first}, &mut {second});"),
            1 => format!("({first}.key, {second}.pair.0) = ({second}.pair.0, {first}.key);"),
            _ => format!("{first} = {second};"),
        };
        let comparison = self.pick(&["==", "!=", "<", ">="]);
        let comparison = if has_parts { "!=" } else { comparison };
        statements.push(format!("if {first} {comparison} {second} {{\n{change}\n}}"));
        let mut result = format!("{first}.key - {second}.pair.0");
        if has_parts {
            let row = self.owner().1;
            statements.push(format!("{first}.parts[{row} % 2] += {second}.key;"));
            result += &format!(" + {first}.parts.iter().sum::<{ty}>() * {first}.parts[0]");
        }
        let (value, flag) = (self.unique_name(), self.unique_name());
        statements.push(format!("let {value} = {result};"));
        statements.push(format!(
            "let {record} {{ pair: (_, {flag}), .. }} = {first};"
        ));
        self.declare(value, ty, false);
        self.declare(flag, Type::BOOL, false);
    }

    /// A loop from one buffer of `[T; 3]` into another.
    pub(super) fn over_records(&mut self) -> Vec<Statement> {
        let ty = self.ordered_element();
        let rows = Passing::Triples(Extent::Rows.plus(0));
        let input = self.parameter(ty, rows, Fill::Whole).name;
        let [at, from, to, part] = [(); 4].map(|()| self.unique_name());
        if self.one_in(3) {
            let dense = Passing::Triples(Extent::Dense.plus(0));
            let output = self.output(ty, dense, Fill::Whole, Check::Exact);
            let keys = self.positions(Extent::Rows, Fill::Below(Extent::Dense));
            let body = match self.random.u8(..3) {
                0 => format!("{output}[{at}] = *{from};"),
                1 => format!("{output}[{at}][1] = {from}[2];"),
                _ => {
                    format!("for {part} in 0..3 {{\n{output}[{at}][{part}] += {from}[{part}];\n}}")
                }
            };
            let pairs = format!("{keys}.iter().zip({input}.iter())");
            return vec![format!("for (&{at}, {from}) in {pairs} {{\n{body}\n}}")];
        }
        let output = self.output(ty, rows, Fill::Whole, Check::Exact);
        let modulus = if self.dares() { 4 } else { 3 };
        let body = match self.random.u8(..6) {
            0 => format!("*{to} = {from}.map(|{part}| {part} * {part});"),
            1 => format!("*{to} = [{to}[2], {from}[0], {to}[0]];"),
            2 => format!("{to}[{at} % {modulus}] -= {from}.iter().sum::<{ty}>();"),
            3 => format!(
                "let [{part}, ..] = *{from};\n{to}.swap(0, {at} % {modulus});\n{to}[1] *= {part};"
            ),
            4 => format!("if {from}[0] != {to}[0] {{\n{to}.reverse();\n}}"),
            _ => format!("for {part} in 0..3 {{\n{to}[{part}] += {from}[2 - {part}];\n}}"),
        };
        let items = format!("{output}.iter_mut().zip({input}.iter()).enumerate()");
        vec![format!(
            "for ({at}, ({to}, {from})) in {items} {{\n{body}\n}}"
        )]
    }
}
