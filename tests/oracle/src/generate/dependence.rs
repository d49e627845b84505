//! Near misses of the accepted forms. Most have a real dependence, so the compiler must refuse them or keep their order.

use super::Generator;
use crate::parts::*;
use fastrand::Rng;

impl Generator {
    pub(super) fn dependence(&mut self) -> Vec<Statement> {
        self.doubt();
        let ty = self.integer_element();
        self.purely(|this| match this.random.u8(..8) {
            0..3 => this.through_variable(ty),
            3 => this.through_key(ty),
            _ => this.through_array(ty),
        })
    }

    /// Uses of an outer variable that are neither a reduction nor a scan.
    fn through_variable(&mut self, ty: Type) -> Vec<Statement> {
        let sum = self.unique_name();
        let other = self.unique_name();
        for name in [sum, other] {
            let declaration = format!("let mut {name}: {ty} = 1;");
            self.current.declarations.push(declaration);
            self.current.results.push((ty, name.read()));
        }
        let row = self.owner().1;
        let x = self.element(ty, Fill::Any);
        let add = format!("{sum} += {x};");
        let is_odd = format!("{sum} & 1 == 1");
        let step = match self.random.u8(..18) {
            0 => {
                let operator = self.pick(&["*", "^", "|", "min", "max", "<<"]);
                format!("{add}\n{}", sum.read().assign(operator, x))
            }
            1 => format!("{sum} += {sum} ^ {x};"),
            2 => format!("{sum} = {sum} * 3 + {x};"),
            3 => format!("{sum} = {x} - {sum};"),
            4 => format!("if {is_odd} {{\n{add}\n}} else {{\n{sum} += 3;\n}}"),
            5 => format!("if {sum} % 5 == 2 {{\n{other} += 1;\n{sum} += 1;\ncontinue;\n}}\n{add}"),
            6 => format!("for _ in 0..={sum} & 1 {{\n{add}\n}}"),
            7 => format!("for _ in 0..3 {{\n{add}\nif {is_odd} {{\nbreak;\n}}\n}}"),
            8 => format!("if {} {{\n{sum} = 0;\n}}\n{add}", self.guard().head()),
            9 => format!("({sum}, {other}) = ({other} + {x}, {sum});"),
            // Not quite an argmax: it keeps another value than it compares, counts its steps, or has an `else`.
            10 => format!("if {x} > {sum} {{\n{sum} = {x} / 2;\n{other} = {row} as {ty};\n}}"),
            11 => format!("if {x} >= {sum} {{\n{sum} = {x};\n{other} += 1;\n}}"),
            12 => format!("if {x} > {sum} {{\n{other} = {sum};\n{sum} = {x};\n}}"),
            13 => format!("if {x} > {sum} {{\n{sum} = {x};\n}} else {{\n{other} = {x};\n}}"),
            // A variable that each iteration sets before it reads it, or that nearly each does.
            14 => format!("{sum} = {x};\n{sum} *= 3;\n{other} += {sum};"),
            15 => format!(
                "if {} {{\n{sum} = {x};\n}}\n{other} += {sum};",
                self.guard().head()
            ),
            16 => format!("{sum} = {x};\nif {is_odd} {{\ncontinue;\n}}\n{sum} += 1;"),
            _ => return self.best_that_takes_nan(),
        };
        if self.one_in(3) {
            return self.with_steps_read(vec![step], &[(ty, sum.read())]);
        }
        vec![step]
    }

    /// An argmax whose negated comparison lets a NaN in, after which any value wins.
    fn best_that_takes_nan(&mut self) -> Vec<Statement> {
        let ty = self.type_where(Type::is_real);
        let row = self.owner().1;
        let best = self.unique_name();
        let at = self.unique_name();
        let declaration = format!("let mut {best} = {ty}::ZERO;\nlet mut {at}: usize = 0;");
        self.current.declarations.push(declaration);
        let results = [(ty, best.read()), (Type::USIZE, at.read())];
        self.current.results.extend(results);
        let x = self.element(ty, Fill::Any);
        let update = format!("{best} = {x};\n{at} = {row};");
        vec![match self.random.bool() {
            true => format!("if !({x} <= {best}) {{\n{update}\n}}"),
            false => format!("if {x} < {best} {{\ncontinue;\n}}\n{update}"),
        }]
    }

    /// Reading and writing at a key that several iterations share.
    fn through_key(&mut self, ty: Type) -> Vec<Statement> {
        let array = self.array(ty, Extent::Dense.plus(0), Fill::Any);
        let element = array.at(self.key());
        let x = self.element(ty, Fill::Any);
        match self.random.u8(..4) {
            0 => vec![self.reveal(ty, element.clone()), format!("{element} += 1;")],
            1 => {
                let then = [format!("{element} = {x};"), self.reveal(ty, x.clone())];
                vec![when(&x.binary("<", element), &then)]
            }
            2 => vec![format!("{element} += {x};"), element.assign("max", x)],
            _ => vec![self.mix(ty, &element.to_string(), &element.to_string())],
        }
    }

    /// Two accesses to one array, half the time in the same form.
    fn through_array(&mut self, ty: Type) -> Vec<Statement> {
        let array = self.array(ty, Extent::Ample.plus(0), Fill::Any);
        let x = self.element(ty, Fill::Any);
        let first = self.random.u64(..);
        let second = self.random.u64(..);
        let second = self.pick(&[first, second]);
        let (operator, other) = self.pick(&[
            ("", "read"),
            ("", "read"),
            ("+", "read"),
            ("+", "max"),
            ("+", "*"),
            ("min", "max"),
            ("", "+"),
        ]);
        let seen = self.array(ty, Extent::Rows.plus(0), Fill::Any);
        let seen = seen.at(self.owner().1.read());
        let mut statements = vec![
            self.access(first, &|index| array.at(index).assign(operator, x.clone())),
            self.access(second, &|index| match other {
                "read" => seen.clone().assign("^", array.at(index)),
                _ => (array.at(index)).assign(other, x.clone().binary(">>", Expr::size(1))),
            }),
        ];
        self.random.shuffle(&mut statements);
        statements
    }

    /// `act` on an index, inside the loops and bindings that it needs. One `form` always gives the same text.
    fn access(&mut self, form: u64, act: &dyn Fn(Expr) -> Statement) -> Statement {
        let random = &mut Rng::with_seed(form);
        let (before, owner) = self.nearly_the_row(random);
        let j = self.unique_name();
        let at = |index: String| act(Expr::Constant(index));
        let each =
            |range: String, index: String| format!("for {j} in {range} {{\n{}\n}}", at(index));
        let number = random.usize(..3);
        let statement = match random.u8(..14) {
            0 | 1 => at(format!("{owner} + {number}")),
            2 => at(format!("{owner} * {} + {number}", random.usize(..4))),
            3 => at(format!("{owner} * {} + {number}", self.size(Extent::Width))),
            4 | 5 => {
                let width = self.size(Extent::Width);
                let past = random.usize(..2);
                each(
                    format!("0..{width}"),
                    format!("{owner} * {width} + {j} + {past}"),
                )
            }
            6 => each(format!("0..={number}"), format!("{owner} * 2 + {j}")),
            7 => each(format!("{owner}..{owner} + {number}"), j.to_string()),
            8..12 => {
                let offsets = self.offsets();
                let dots = crate::pick(random, &["..", "..", "..", "..="]);
                let index = match random.u8(..5) {
                    0 => format!("{j} + 1"),
                    1 => format!("{j} + {owner}"),
                    2 => format!("{j} - {offsets}[{owner}]"),
                    _ => j.to_string(),
                };
                each(
                    format!("{offsets}[{owner}]{dots}{offsets}[{owner} + 1]"),
                    index,
                )
            }
            _ => at(owner),
        };
        braced(&[before, statement])
    }

    /// A number below that of the rows, as an operand, and the statements that must go before it.
    fn nearly_the_row(&mut self, random: &mut Rng) -> (Statement, String) {
        let row = self.owner().1;
        let alias = self.unique_name();
        let operator = crate::pick(random, &["/", "%", "&", ">>"]);
        let number = random.usize(1..3);
        let owner = match random.u8(..16) {
            0 => format!(
                "{}[{row}]",
                self.positions(Extent::Rows, Fill::Below(Extent::Rows))
            ),
            choice @ (1 | 2) => {
                let distinct = self.positions(Extent::Rows, Fill::Permutation);
                self.declared(distinct).attribute = "#[distinct] ";
                format!("{distinct}[{row} / {choice}]")
            }
            3 => format!("({row} {operator} {number})"),
            4 => format!("({row}.max(1) - 1)"),
            5 => format!("({row} - {row})"),
            6 => return (format!("let {row} = {row} / 2;"), row.to_string()),
            7 => {
                let before = format!("let mut {alias} = {row};\n{alias} {operator}= {number};");
                return (before, alias.to_string());
            }
            8 => format!("({row}.wrapping_mul(1 << 63) >> 63)"),
            9 => format!("(if {row} % 3 == 0 {{ {row} }} else {{ 0 }})"),
            _ => row.to_string(),
        };
        (String::new(), owner)
    }
}
