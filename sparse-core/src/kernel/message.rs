//! Puts a kernel's values into the user's text. Each number is formatted by its own type's code, so specs mean what they
//! mean in Rust.

use std::fmt::{self, Debug, Formatter};

use super::shown::{Number, Shown};

/// The text of a print, or of an assertion that shows values.
#[derive(Debug)]
pub struct Message {
    /// One for each value.
    pub layouts: &'static [Layout],
    /// A `write!` with the user's format string.
    pub write: fn(&mut Formatter<'_>, &[Formatted<'_>]) -> fmt::Result,
}

/// What a value was in the user's code, before it became tuples and arrays of numbers.
#[derive(Debug)]
pub enum Layout {
    /// The same as it is now.
    Plain,
    /// A tuple of these.
    Tuple(&'static [Layout]),
    /// An array of these.
    Array(&'static Layout),
    /// A slice of these. It became its length, and an array that begins with its first elements.
    Slice(&'static Layout),
    /// A struct, with its name and its fields. Those of a tuple struct have numbers for names.
    Struct(&'static str, &'static [(&'static str, Layout)]),
    /// It became whether it is `Some`, and the value.
    Option(&'static Layout),
    /// It became whether it is `Ok`, the value, and the error.
    Result(&'static Layout, &'static Layout),
    /// It became a tuple of -1, 0 or 1.
    Ordering,
    /// A range with this sign. It became its ends.
    Range(&'static str),
}

/// An argument of a message's `write!`.
#[derive(Clone, Copy)]
pub struct Formatted<'a> {
    value: &'a Shown,
    layout: &'static Layout,
}

/// `write!` panics at a greater width or precision.
const MAX_COUNT: u64 = u16::MAX as u64 - 1;

impl Message {
    /// `None` unless there is a value for each layout.
    pub(super) fn text(&self, values: &[Shown]) -> Option<String> {
        struct Whole<'a>(&'a Message, Vec<Formatted<'a>>);
        impl fmt::Display for Whole<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let Self(message, arguments) = self;
                (message.write)(f, arguments)
            }
        }
        let arguments = self.layouts.iter().zip(values);
        let arguments = arguments.map(|(layout, value)| layout.of(value)).collect();
        (values.len() == self.layouts.len()).then(|| Whole(self, arguments).to_string())
    }
}

impl Layout {
    fn of<'a>(&'static self, value: &'a Shown) -> Formatted<'a> {
        Formatted {
            value,
            layout: self,
        }
    }
}

impl Formatted<'_> {
    /// As a width or a precision.
    pub fn count(self) -> usize {
        match self.value {
            Shown::Number(Number::Unsigned(count)) => MAX_COUNT.min(*count) as usize,
            _ => 0,
        }
    }
}

/// Implements a trait for the numbers that have it. The compiler lets no other value get here.
macro_rules! for_numbers {
    ($trait:ident: $($variant:ident)*) => {
        impl fmt::$trait for Formatted<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                match self.value {
                    $(Shown::Number(Number::$variant(number)) => fmt::$trait::fmt(number, f),)*
                    _ => Debug::fmt(self, f),
                }
            }
        }
    };
}
for_numbers!(Display: Bool Unsigned I8 I16 I32 I64 F32 F64 C32 C64);
for_numbers!(LowerExp: Unsigned I8 I16 I32 I64 F32 F64 C32 C64);
for_numbers!(UpperExp: Unsigned I8 I16 I32 I64 F32 F64 C32 C64);
for_numbers!(LowerHex: Unsigned I8 I16 I32 I64);
for_numbers!(UpperHex: Unsigned I8 I16 I32 I64);
for_numbers!(Octal: Unsigned I8 I16 I32 I64);
for_numbers!(Binary: Unsigned I8 I16 I32 I64);

impl Debug for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let number: &dyn Debug = match self {
            Self::Bool(number) => number,
            Self::Unsigned(number) => number,
            Self::I8(number) => number,
            Self::I16(number) => number,
            Self::I32(number) => number,
            Self::I64(number) => number,
            Self::F32(number) => number,
            Self::F64(number) => number,
            Self::C32(number) => number,
            Self::C64(number) => number,
        };
        number.fmt(f)
    }
}

impl Debug for Formatted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Number::{Bool, I8, Unsigned};
        use Shown::Number as Is;
        let plain = |value| Layout::Plain.of(value);
        match (self.layout, self.value.members()) {
            (Layout::Tuple(layouts), members) => tuple(f, "", layouts.iter().zip(members)),
            (Layout::Array(layout), elements) => list(f, layout, elements, elements.len()),
            (Layout::Slice(layout), [Is(Unsigned(len)), first]) => {
                list(f, layout, first.members(), *len as usize)
            }
            (Layout::Struct(name, fields), members) => structure(f, name, fields, members),
            (Layout::Option(layout), [Is(Bool(is_some)), value]) => {
                is_some.then(|| layout.of(value)).fmt(f)
            }
            (Layout::Result(layout, _), [Is(Bool(true)), value, _]) => {
                tuple(f, "Ok", [(*layout, value)])
            }
            (Layout::Result(_, layout), [_, _, error]) => tuple(f, "Err", [(*layout, error)]),
            (Layout::Ordering, [Is(I8(sign))]) => sign.cmp(&0).fmt(f),
            (Layout::Range(sign), [start, end @ ..]) => {
                plain(start).fmt(f)?;
                f.write_str(sign)?;
                end.iter().try_for_each(|end| plain(end).fmt(f))
            }
            (_, members) => match self.value {
                Is(number) => number.fmt(f),
                Shown::Tuple(_) => tuple(f, "", members.iter().map(|own| (&Layout::Plain, own))),
                Shown::Array(_) => list(f, &Layout::Plain, members, members.len()),
            },
        }
    }
}

fn tuple<'a>(
    f: &mut Formatter<'_>,
    name: &str,
    members: impl IntoIterator<Item = (&'static Layout, &'a Shown)>,
) -> fmt::Result {
    let mut members = members.into_iter().peekable();
    if name.is_empty() && members.peek().is_none() {
        return ().fmt(f);
    }
    let mut tuple = f.debug_tuple(name);
    for (layout, member) in members {
        tuple.field(&layout.of(member));
    }
    tuple.finish()
}

/// A list of `len` elements, which begins as `first` does.
fn list(
    f: &mut Formatter<'_>,
    layout: &'static Layout,
    first: &[Shown],
    len: usize,
) -> fmt::Result {
    let mut list = f.debug_list();
    list.entries(first.iter().take(len).map(|element| layout.of(element)));
    if len > first.len() {
        list.entry(&format_args!(".. {} more", len - first.len()));
    }
    list.finish()
}

fn structure(
    f: &mut Formatter<'_>,
    name: &str,
    fields: &'static [(&'static str, Layout)],
    members: &[Shown],
) -> fmt::Result {
    if let [("0", _), ..] = fields {
        return tuple(
            f,
            name,
            fields.iter().map(|(_, layout)| layout).zip(members),
        );
    }
    let mut structure = f.debug_struct(name);
    for ((name, layout), member) in fields.iter().zip(members) {
        structure.field(name, &layout.of(member));
    }
    structure.finish()
}
