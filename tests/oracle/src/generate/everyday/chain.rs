//! Chains of iterator adapters over a slice, and what consumes them.

use super::{Generator, Slice, Typed};
use crate::parts::*;

/// An iterator over numbers.
struct Chain {
    text: String,
    item: Type,
    /// Whether it knows its length, and so can be searched from the end.
    has_length: bool,
}

impl Generator {
    pub(super) fn consumed_chain(
        &mut self,
        slice: Slice,
        statements: &mut Vec<Statement>,
    ) -> Typed {
        let mut chain = self.source(slice, statements);
        if self.one_in(3) {
            self.thin_out(&mut chain);
        }
        if chain.item.is_real() {
            self.consume_floats(chain, statements)
        } else {
            self.consume_integers(chain, statements)
        }
    }

    /// Adapters that choose items by their position.
    fn by_position(&mut self) -> String {
        let mut text = String::new();
        while self.one_in(3) {
            let count = match self.random.u8(..3) {
                0 => self.size(Extent::Step),
                _ => Expr::size(self.pick(&[1, 2, 3, 40])),
            };
            text += &match self.pick(&["rev", "skip", "take", "step_by"]) {
                "rev" => ".rev()".to_owned(),
                adapter => format!(".{adapter}({count})"),
            };
        }
        text
    }

    /// The slice's numbers, or what a closure makes of them and of their positions or of another array's.
    fn source(&mut self, slice: Slice, statements: &mut Vec<Statement>) -> Chain {
        let items = format!("{}.iter(){}", slice.name, self.by_position());
        let (value, other) = (self.unique_name(), self.unique_name());
        let result = self.type_where(Type::is_integer);
        let (text, item) = match self.random.u8(..8) {
            0 => {
                let closure = self.unique_name();
                let body = self.value_of(&[(value, slice.ty)], result);
                let capture = self.pick(&["", "move "]);
                // A closure that moves takes its arrays with it, so it only reads its argument.
                let body = if capture.is_empty() {
                    body
                } else {
                    value.read().cast(result)
                };
                let header = format!("{capture}|{value}: {}| -> {result}", slice.ty);
                statements.push(format!("let {closure} = {header} {{ {body} }};"));
                (format!("{items}.copied().map({closure})"), result)
            }
            1 => {
                let body = self.value_of(&[(value, slice.ty)], result);
                (format!("{items}.map(|&{value}| {body})"), result)
            }
            2 | 3 => {
                let body = self.value_of(&[(other, Type::USIZE), (value, slice.ty)], result);
                let adapters = self.by_position();
                let closure = format!("|({other}, &{value})| {body} ^ {other} as {result}");
                (
                    format!("{items}.enumerate(){adapters}.map({closure})"),
                    result,
                )
            }
            4 | 5 => {
                let length = self.pick(&[Extent::Rows, Extent::Entries]).plus(0);
                let second = self
                    .parameter(slice.ty, Passing::Slice(length), Fill::Whole)
                    .name;
                let second = format!("{second}.iter(){}", self.by_position());
                let adapters = self.by_position();
                let closure = format!("|(&{value}, {other})| {value} * {other}");
                (
                    format!("{items}.zip({second}){adapters}.map({closure})"),
                    slice.ty,
                )
            }
            _ => (
                format!("{items}.{}()", self.pick(&["copied", "cloned"])),
                slice.ty,
            ),
        };
        Chain {
            text,
            item,
            has_length: true,
        }
    }

    /// Adds an adapter that leaves out items by their value.
    fn thin_out(&mut self, chain: &mut Chain) {
        let item = self.unique_name().to_string();
        let test = self.test_of(&item, chain.item);
        chain.has_length = false;
        chain.text += &match self.random.u8(..8) {
            0 => format!(".take_while(|&{item}| {test})"),
            1 => format!(".skip_while(|&{item}| {test})"),
            2 => format!(".filter_map(|{item}| ({test}).then_some({item}))"),
            3 => format!(".map_while(|{item}| if {test} {{ Some({item}) }} else {{ None }})"),
            _ => format!(".filter(|&{item}| {test})"),
        };
        chain.text += self.pick(&["", "", "", "", ".skip(1)", ".take(3)", ".step_by(2)"]);
    }

    fn consume_floats(&mut self, chain: Chain, statements: &mut Vec<Statement>) -> Typed {
        let Chain { text, item: ty, .. } = &chain;
        let (a, b) = (self.unique_name(), self.unique_name());
        let text = match self.random.u8(..8) {
            0..3 => format!("{text}.sum::<{ty}>()"),
            // The sum takes the sign off a zero, which `max` leaves open.
            3 => format!("{text}.fold({ty}::NEG_INFINITY, {ty}::max) + 0.0"),
            4 | 5 => {
                let method = self.pick(&["min_by", "max_by"]);
                let best = format!("{method}(|{a}, {b}| {a}.1.total_cmp(&{b}.1))");
                let text = format!("{text}.enumerate().{best}.map(|({a}, _)| {a})");
                return self.unwrapped(&text, Type::USIZE, statements);
            }
            _ => return self.search_chain(chain, statements),
        };
        Typed { text, ty: *ty }
    }

    fn consume_integers(&mut self, chain: Chain, statements: &mut Vec<Statement>) -> Typed {
        let Chain { text, item: ty, .. } = &chain;
        let (a, b) = (self.unique_name(), self.unique_name());
        let text = match self.random.u8(..16) {
            0 | 1 => format!("{text}.sum::<{ty}>()"),
            2 => format!("{text}.map(|{a}| {a} | 1).product::<{ty}>()"),
            3 => format!(
                "{text}.fold(1{ty}, |{a}, {b}| {a} {} {b})",
                self.pick(&["+", "^", "|"])
            ),
            // This one depends on the order, so it only stands where a loop is parallel already.
            4 if self.place.row.is_some() => {
                format!("{text}.fold(1{ty}, |{a}, {b}| {a} * 3 + {b})")
            }
            5 => {
                statements.push(format!("let mut {a}: {ty} = 0;"));
                statements.push(if self.random.bool() {
                    format!("{text}.for_each(|{b}| {a} += {b});")
                } else {
                    format!("for {b} in {text} {{\n{a} += {b};\n}}")
                });
                a.to_string()
            }
            6..10 => {
                let consumer =
                    match self.pick(&["min", "max", "min_by_key", "max_by_key", "reduce"]) {
                        "reduce" => format!("reduce(|{a}, {b}| {a} ^ {b})"),
                        name if name.ends_with("key") => format!("{name}(|&{a}| {a} & 3)"),
                        name => format!("{name}()"),
                    };
                return self.unwrapped(&format!("{text}.{consumer}"), *ty, statements);
            }
            _ => return self.search_chain(chain, statements),
        };
        Typed { text, ty: *ty }
    }

    /// The consumers that every type of item has.
    fn search_chain(&mut self, chain: Chain, statements: &mut Vec<Statement>) -> Typed {
        let Chain {
            text,
            item,
            has_length,
        } = chain;
        let name = self.unique_name().to_string();
        let test = self.test_of(&name, item);
        let (consumer, ty) = match self.random.u8(..10) {
            0 | 1 => {
                let text = format!("{text}.{}(|{name}| {test})", self.pick(&["any", "all"]));
                return Typed {
                    text,
                    ty: Type::BOOL,
                };
            }
            2 => {
                let text = format!("{text}.filter(|&{name}| {test}).count()");
                return Typed {
                    text,
                    ty: Type::USIZE,
                };
            }
            3 if has_length => (format!("rposition(|{name}| {test})"), Type::USIZE),
            3..6 => (format!("position(|{name}| {test})"), Type::USIZE),
            6 => (format!("find(|&{name}| {test})"), item),
            7 => (
                format!("find_map(|{name}| ({test}).then(|| {name} + {name}))"),
                item,
            ),
            _ => (self.pick(&["next()", "last()", "nth(2)"]).to_owned(), item),
        };
        self.unwrapped(&format!("{text}.{consumer}"), ty, statements)
    }
}
