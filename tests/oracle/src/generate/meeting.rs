//! Stores of different iterations that may meet, of which the last must stay.

use super::Generator;
use crate::parts::*;

impl Generator {
    pub(super) fn meeting_stores(&mut self) -> Vec<Statement> {
        let (extent, at) = self.innermost();
        let ty = self.type_where(Type::is_element);
        // Mostly, it tells which iteration stored it.
        let value = match self.one_in(8) {
            true => self.input(ty, Passing::ByValue, Fill::Any).read(),
            false => self.element(ty, Fill::Any),
        };
        if self.one_in(10) {
            let scalar = self.output(ty, Passing::DeviceScalar, Fill::Any, Check::Exact);
            return vec![format!("*{scalar} = {value};")];
        }
        if self.one_in(3) {
            return self.stores_at_keys(ty, value);
        }
        let column = self.unique_name();
        let out = self.array(ty, extent.times(3, 4), Fill::Any);
        let store = |index: &str| format!("{out}[{index}] = {value};");
        let window = |index: &str, end: Expr| column.over(Expr::size(0), end, &[store(index)]);
        vec![match self.random.u8(..10) {
            0 => store("1"),
            1 => store(&format!("{at} / {}", self.pick(&[2, 3, 100]))),
            2 => store(&format!("{at} % {}", self.pick(&[3, 64, 1000]))),
            3 => store(&format!("{at} as u8 as usize")),
            4 => store(&format!("{at} * {} / 2", self.size(Extent::RowPitch))),
            5 => store(&format!("{at} * {}", self.size(Extent::Width))),
            6 => window(&format!("{at} + {column}"), self.short_count()),
            7 => {
                let pitch = self.size(Extent::Width);
                window(&format!("{at} * {pitch} + {column}"), self.short_count())
            }
            _ => {
                let other = self.purely(|this| this.leaf(ty, true));
                let distance = match extent {
                    Extent::Rows if self.random.bool() => self.size(Extent::Distance),
                    _ => Expr::size(self.random.usize(1..3)),
                };
                let mut both = [
                    store(&at.to_string()),
                    format!("{out}[{at} + {distance}] = {other};"),
                ];
                self.random.shuffle(&mut both);
                both.join("\n")
            }
        }]
    }

    /// A store at a key: alone, with a second array at the same key, or with a second key into the same array.
    fn stores_at_keys(&mut self, ty: Type, value: Expr) -> Vec<Statement> {
        let at = self.innermost().1;
        let dense = Extent::Dense.plus(0);
        let out = self.array(ty, dense, Fill::Any);
        let key = self.key();
        let mut statements = vec![format!("{out}[{key}] = {value};")];
        match self.random.u8(..4) {
            0 => statements.push(self.store(Type::USIZE, at.read(), dense, key)),
            1 => {
                let other = self.purely(|this| this.leaf(ty, true));
                let store = format!("{out}[({key} + {at}) % {out}.len()] = {other};");
                statements.push(when(&self.guard(), &[store]));
            }
            _ => {}
        }
        statements
    }
}
