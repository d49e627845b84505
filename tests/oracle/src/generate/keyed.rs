//! Real dependences that still run in parallel: updates at a key, maps, and reads of what other iterations write.

use super::Generator;
use crate::parts::*;

impl Generator {
    pub(super) fn dependent_theme(&mut self) -> Vec<Statement> {
        match self.random.u8(..7) {
            0 | 1 => self.keyed(),
            2 | 3 => self.ragged_loop(),
            4 => self.map(),
            _ => self.wavefront(),
        }
    }

    /// Reads and writes one or two arrays at one key, in a row or in an entry.
    pub(super) fn keyed(&mut self) -> Vec<Statement> {
        self.doubt();
        let ty = self.integer_element();
        let (key, x) = self.purely(|this| (this.key(), this.element(ty, Fill::Any)));
        let name = self.unique_name();
        let mut statements = vec![name.bind(false, None, key.clone())];
        let key = self.pick(&[key, name.read()]);
        let state = self
            .array(ty, Extent::Dense.plus(0), Fill::Any)
            .at(key.clone());
        let shown = self.reveal(ty, state.clone());
        let operator = self.pick(&["+", "-", "^", "min", "max"]);
        let fold = if self.one_in(3) {
            format!(
                "{state} {}= {};",
                self.pick(&["+", "-"]),
                self.pick(&[1, 1, 3])
            )
        } else {
            state.clone().assign(operator, x.clone())
        };
        let update = match self.random.u8(..8) {
            0 => vec![shown, fold],
            1 => vec![fold, shown],
            2 => vec![shown, when(&self.guard(), &[fold])],
            3 => vec![format!("{state} = {state} * 3 + {x};"), shown],
            4 => {
                let companion = self.array(ty, Extent::Dense.plus(0), Fill::Any).at(key);
                let at = self.innermost().1;
                vec![format!(
                    "if {x} < {state} {{\n{state} = {x};\n{companion} = {at} as {ty};\n}}"
                )]
            }
            5 => {
                let count = self.unique_name();
                self.current
                    .declarations
                    .push(format!("let mut {count}: usize = 0;"));
                self.current.results.push((Type::USIZE, count.read()));
                let counted = self.reveal(Type::USIZE, count.read());
                vec![format!(
                    "if {state} & 1 == 0 {{\n{state} |= 1;\n{counted}\n{count} += 1;\n}}"
                )]
            }
            6 => self.pair_at_key(ty, &key, &x),
            _ => vec![shown, format!("{state} = {x};")],
        };
        let leaves = self.place.entry.is_some() && self.one_in(5);
        let exit = leaves.then(|| when(&self.guard(), &["break;".to_owned()]));
        let is_early = self.one_in(2);
        statements.extend(exit.clone().filter(|_| is_early));
        if self.one_in(4) {
            statements.push(when(&self.guard(), &update));
        } else {
            statements.extend(update);
        }
        statements.extend(exit.filter(|_| !is_early));
        statements
    }

    /// Updates two neighbouring elements, each from the other.
    fn pair_at_key(&mut self, ty: Type, key: &Expr, x: &Expr) -> Vec<Statement> {
        let stride = self.pick(&[2, 3]);
        let array = self.array(ty, Extent::Dense.plus(stride), Fill::Any);
        let start = (key.clone().binary("/", Expr::size(stride))).binary("*", Expr::size(stride));
        let second = array.at(start.clone().binary("+", Expr::size(stride - 1)));
        let first = array.at(start);
        vec![
            format!("{first} = {first} * 3 + {second};"),
            self.reveal(ty, second.clone()),
            when(&self.guard(), &[format!("{second} ^= {first} + {x};")]),
        ]
    }

    /// Fills a map from a row's entries, or from the rows that they name, and shows a digest of it.
    fn map(&mut self) -> Vec<Statement> {
        self.doubt();
        let (ty, row) = (self.integer_element(), self.owner().1);
        let [map, entry, further, digest] = [(); 4].map(|()| self.unique_name());
        let offsets = self.offsets();
        let columns = self.positions(Extent::Entries, Fill::Below(Extent::Rows));
        let values = self.array(ty, Extent::Entries.plus(0), Fill::Any);
        let is_product = self.one_in(3);
        let last = if is_product { &further } else { &entry };
        let (column, value) = (format!("{columns}[{last}]"), format!("{values}[{last}]"));
        let key = self.pick(&[column.clone(), format!("{column} % 5"), value.clone()]);
        let mut insertion = match self.random.u8(..5) {
            0 => format!("{map}.insert({key}, {value});"),
            1 => format!("{map}.entry({key}).or_insert({value});"),
            _ => {
                let (first, operator) = (self.pick(&[0, 1]), self.pick(&["+", "-", "^", "*"]));
                format!("*{map}.entry({key}).or_insert({first} as {ty}) {operator}= {value};")
            }
        };
        if self.one_in(3) {
            insertion = format!("if {value} & 1 == 0 {{\n{insertion}\n}}");
        }
        if is_product {
            // Rows may be long, and the plain Rust must end soon.
            let first = format!("{offsets}[{columns}[{entry}]]");
            let past = format!("{offsets}[{columns}[{entry}] + 1].min({first} + 40)");
            insertion = format!("for {further} in {first}..{past} {{\n{insertion}\n}}");
        }
        let [key, value] = [(); 2].map(|()| self.unique_name());
        let step = self.pick(&[
            format!("{digest} += {key} as {ty} ^ {value};"),
            format!("{digest} = {digest} * 3 + {key} as {ty} + {value};"),
        ]);
        let wanted = self.pick(&[0, 1, 3]);
        let first = self.pick(&[
            format!("{map}.len() as {ty}"),
            format!("{map}.get(&{wanted}).copied().unwrap_or(5)"),
        ]);
        vec![
            format!("let mut {map} = std::collections::BTreeMap::new();"),
            format!("for {entry} in {offsets}[{row}]..{offsets}[{row} + 1] {{\n{insertion}\n}}"),
            format!("let mut {digest}: {ty} = {first};"),
            format!("for ({key}, {value}) in {map} {{\n{step}\n}}"),
            self.reveal(ty, digest.read()),
        ]
    }

    /// Writes one element of an array from others, which earlier or later rows write.
    fn wavefront(&mut self) -> Vec<Statement> {
        self.doubt();
        let (ty, row) = (self.integer_element(), self.owner().1);
        let array = self.array(ty, Extent::Rows.plus(0), Fill::Any);
        let own = match self.random.u8(..6) {
            0 => self
                .positions(Extent::Rows, Fill::Permutation)
                .at(row.read()),
            1 => self
                .positions(Extent::Rows, Fill::Below(Extent::Rows))
                .at(row.read()),
            _ => row.read(),
        };
        let own = array.at(own);
        let sum = self.unique_name();
        let mut statements = vec![format!("let mut {sum}: {ty} = {own};")];
        for _ in 0..self.random.usize(1..3) {
            statements.push(match self.random.u8(..4) {
                0 => {
                    let back = self.pick(&[1, 2, 40, 300]);
                    format!("if {row} >= {back} {{\n{sum} ^= {array}[{row} - {back}];\n}}")
                }
                1 => {
                    let other = self.positions(Extent::Rows, Fill::Below(Extent::Rows));
                    // With a second element under the condition, there is no plan.
                    let guarded = self.pick(&[format!("{other}[{row}]"), format!("{row} / 2")]);
                    format!("if {array}[{other}[{row}]] & 1 == 1 {{\n{sum} += {array}[{guarded}];\n}}")
                }
                choice => {
                    let (offsets, entry) = (self.offsets(), self.unique_name());
                    let columns = self.positions(Extent::Entries, Fill::Below(Extent::Rows));
                    let target = if choice == 2 { sum.to_string() } else { own.to_string() };
                    format!("for {entry} in {offsets}[{row}]..{offsets}[{row} + 1] {{\n{target} -= {array}[{columns}[{entry}]];\n}}")
                }
            });
        }
        let store = format!("{own} = {own} * 3 + {sum};");
        statements.push(if self.one_in(4) {
            format!("if {sum} & 2 == 0 {{\n{store}\n}}")
        } else {
            store
        });
        statements
    }
}
