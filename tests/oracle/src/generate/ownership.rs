//! Reads and writes of elements that an iteration owns only because of a step, a stride, a guard or rising offsets.
//!
//! Where a parameter decides it, some launches have sizes with which the iterations overlap. The elements are integers,
//! so that an overlap which is taken for an accumulation still has one result.

use super::Generator;
use crate::parts::*;

impl Generator {
    pub(super) fn owned_or_nearly(&mut self) -> Vec<Statement> {
        let ty = self.integer_element();
        let write = match self.random.u8(..13) {
            12 => Self::wide_matrix,
            0..3 => Self::matrix,
            3 => Self::labelled_column,
            4 => Self::planes,
            5 => Self::neighbours,
            6 => Self::block_of_three,
            7 | 8 => Self::wrapping,
            _ => Self::within_row,
        };
        vec![self.purely(|this| write(this, ty))]
    }

    /// An assignment to `to` of something made from `from`, which would show if it came in the wrong order.
    pub(super) fn mix(&mut self, ty: Type, to: &str, from: &str) -> Statement {
        let term = self.element(ty, Fill::Any);
        match self.random.u8(..4) {
            0 => format!("{to} = {from} ^ {term};"),
            1 => format!("{to} += {from} >> 1;"),
            _ => format!("{to} = {from} * 3 + {term};"),
        }
    }

    /// An inner loop over a row or a column of a matrix with a leading dimension.
    fn matrix(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let column = self.unique_name();
        let (major, minor, pitch, length) = match self.random.u8(..5) {
            0 | 1 => (row, column, Extent::RowPitch, Extent::RowMajor.plus(0)),
            2 | 3 => (
                column,
                row,
                Extent::ColumnPitch,
                Extent::ColumnMajor.plus(0),
            ),
            _ => (
                row,
                column,
                Extent::Width,
                Extent::Rows.by(Extent::Width, 0),
            ),
        };
        let array = self.array(ty, length, Fill::Any);
        let pitch = self.size(pitch);
        let start = self.either_order(major.read(), "*", pitch);
        let element = array.at(self.either_order(start, "+", minor.read()));
        let update = self.mix(ty, &element.to_string(), &element.to_string());
        let width = self.size(Extent::Width);
        match self.random.u8(..6) {
            0 => format!("for {column} in 0..4 {{\nif {column} < {width} {{\n{update}\n}}\n}}"),
            1 => {
                let exit = format!("if {column} >= {width} {{\nbreak;\n}}");
                format!("for {column} in 0..{width}.wrapping_sub(5) {{\n{exit}\n{update}\n}}")
            }
            2 => format!("for {column} in (0..{width}).rev() {{\n{update}\n}}"),
            3 => format!("for {column} in 1..{width} {{\n{update}\n}}"),
            _ => format!("for {column} in 0..{width} {{\n{update}\n}}"),
        }
    }

    /// A matrix whose inner loop is long enough to be parallel too, unless each column needs the one before.
    fn wide_matrix(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let column = self.unique_name();
        let array = self.array(ty, Extent::Rows.by(Extent::Columns, 0), Fill::Any);
        let rows = self.size(Extent::Rows);
        let columns = self.size(Extent::Columns);
        let is_row_major = self.random.bool();
        let element = |column: &str| match is_row_major {
            true => format!("{array}[{row} * {columns} + {column}]"),
            false => format!("{array}[{column} * {rows} + {row}]"),
        };
        let own = element(&column.to_string());
        let before = element(&format!("({column} - 1)"));
        let update = match self.random.u8(..4) {
            0 => format!("{own} += {before};"),
            1 => self.mix(ty, &own, &before),
            2 => self.mix(ty, &own, &element("0")),
            _ => self.mix(ty, &own, &own),
        };
        format!("for {column} in 1..{columns} {{\n{update}\n}}")
    }

    /// A row of a matrix, and one more element whose column is data and may lie in the next row.
    fn labelled_column(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let column = self.unique_name();
        let array = self.array(ty, Extent::Rows.by(Extent::Width, 1), Fill::Any);
        let width = self.size(Extent::Width);
        let labels = self.positions(Extent::Rows, Fill::Below(Extent::Labels));
        let each = format!("{array}[{row} * {width} + {column}]");
        let one = format!("{array}[{row} * {width} + {labels}[{row}]]");
        let mut update = self.mix(ty, &one, &one);
        if self.one_in(3) {
            let comparison = self.pick(&["<", "<="]);
            update = format!("if {labels}[{row}] {comparison} {width} {{\n{update}\n}}");
        }
        let all = self.mix(ty, &each, &each);
        format!("for {column} in 0..{width} {{\n{all}\n}}\n{update}")
    }

    /// Two elements that are a parameter apart.
    fn planes(&mut self, ty: Type) -> Statement {
        self.doubt();
        let row = self.owner().1;
        let array = self.array(ty, Extent::Rows.times(2, 1), Fill::Any);
        let extent = self.pick(&[Extent::Rows, Extent::Distance, Extent::Distance]);
        let distance = self.size(extent);
        let mut both = [
            format!("{array}[{row}]"),
            format!("{array}[{distance} + {row}]"),
        ];
        self.random.shuffle(&mut both);
        self.mix(ty, &both[0], &both[1])
    }

    /// An element from one nearby, which no other iteration writes if the loop's step or a guard skips it.
    fn neighbours(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let array = self.array(ty, Extent::Rows.plus(4), Fill::Any);
        let from = self.pick(&[0, 1, 1, 3, 3, 4]);
        let distance = usize::abs_diff(from, 2);
        if self
            .current
            .step
            .is_none_or(|step| distance.is_multiple_of(step))
        {
            self.doubt();
        }
        let update = self.mix(
            ty,
            &format!("{array}[{row} + 2]"),
            &format!("{array}[{row} + {from}]"),
        );
        if self.current.step == Some(1) {
            format!("if {row} % 2 == 1 {{\n{update}\n}}")
        } else {
            update
        }
    }

    /// Two elements of the row's block, or one of them just past it.
    fn block_of_three(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let array = self.array(ty, Extent::Rows.times(3, 1), Fill::Any);
        let to = self.random.usize(..4);
        let from = self.random.usize(..4);
        if to.abs_diff(from) == 3 {
            self.doubt();
        }
        let element = |n: usize| format!("{array}[3 * {row} + {n}]");
        self.mix(ty, &element(to), &element(from))
    }

    /// An index that is in range only because its arithmetic wraps, or because a guard keeps it from a fault.
    fn wrapping(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let array = self.array(ty, Extent::Rows.times(3, 1), Fill::Any);
        let constant = |this: &mut Self, n: usize| this.size(Extent::Fixed(n));
        let (guard, index) = match self.random.u8(..7) {
            0 => {
                let back = constant(self, usize::MAX);
                (format!("{row} > 0"), format!("{row}.wrapping_add({back})"))
            }
            1 => {
                self.kernel.allowed_faults.push("overflows");
                let back = constant(self, usize::MAX);
                (format!("{row} > 0"), format!("{row} + {back}"))
            }
            2 => (format!("{row} >= 2"), format!("{row} - 2")),
            3 => {
                let rows = self.size(Extent::Rows);
                (format!("{row} < {rows}"), format!("{rows} - 1 - {row}"))
            }
            4 => {
                let divisor = self.size(Extent::RowPitch);
                let width = self.size(Extent::Width);
                (
                    format!("{divisor} != 0"),
                    format!("{row} * ({width} / {divisor})"),
                )
            }
            // Each even row gets element 0, although the stride is not zero.
            5 => {
                self.doubt();
                let half = constant(self, 1 << 63);
                (
                    format!("{row} % 2 == 0"),
                    format!("{row}.wrapping_mul({half})"),
                )
            }
            _ => {
                self.doubt();
                (format!("{row} != 1"), format!("{row} as u8 as usize"))
            }
        };
        let element = format!("{array}[{index}]");
        format!("if {guard} {{\n{}\n}}", self.mix(ty, &element, &element))
    }

    /// Entries of the row that are not just the inner loop's own, or one that may belong to the next row.
    fn within_row(&mut self, ty: Type) -> Statement {
        let row = self.owner().1;
        let array = self.array(ty, Extent::Entries.plus(1), Fill::Any);
        let offsets = self.offsets();
        let k = self.unique_name();
        let other = self.unique_name();
        let start = format!("{offsets}[{row}]");
        let end = format!("{offsets}[{row} + 1]");
        let own = format!("{array}[{k}]");
        let each = |from: &str, body: Statement| format!("for {k} in {from}..{end} {{\n{body}\n}}");
        let second = format!("{start} + 1");
        match self.random.u8(..7) {
            // An empty row reads the first entry of the next.
            0 => {
                // The offsets of rows that the loop skips may fall.
                if self.current.step != Some(1) {
                    self.doubt();
                }
                let update = self.mix(ty, &own, &other.to_string());
                format!("let {other} = {array}[{start}];\n{}", each(&second, update))
            }
            1 => each(&second, format!("{own} += {array}[{k} - 1];")),
            2 => {
                let test = format!("{other} > {start} && {k} - {other} < 4");
                let back = format!("{array}[{other} - 1]");
                let swap = format!("({back}, {array}[{other}]) = ({array}[{other}], {back});");
                let steps = format!("while {test} && {back} > {array}[{other}] {{");
                let body = format!("let mut {other} = {k};\n{steps}\n{swap}\n{other} -= 1;\n}}");
                each(&second, body)
            }
            3 => {
                let element = format!("{array}[{start} + {k}]");
                let update = self.mix(ty, &element, &element);
                let length = format!("{end}.max({start}) - {start}");
                self.doubt();
                format!("for {k} in 0..{length} {{\n{update}\n}}")
            }
            4 => {
                self.doubt();
                let first = format!("{array}[{start}]");
                let update = self.mix(ty, &first, &first);
                format!(
                    "if {start} {} {end} {{\n{update}\n}}",
                    self.pick(&["<", "<="])
                )
            }
            5 => {
                self.doubt();
                let update = self.mix(ty, &own, &format!("{array}[{k} + 1]"));
                let comparison = self.pick(&["<", "<="]);
                each(
                    &start,
                    format!("if {k} + 1 {comparison} {end} {{\n{update}\n}}"),
                )
            }
            _ => {
                self.doubt();
                let mirror = format!("{array}[{end} - 1 - ({k} - {start})]");
                each(&start, self.mix(ty, &own, &mirror))
            }
        }
    }
}
