//! The text of a `println!` or of a failed assertion. A device only records values, which the host puts into this text.

/// For `println!("{name} {v:.*}", digits, name = "x")`, the format is `"{0} {2:.1$}\n"`, with the arguments `"x"`, value 0
/// as a count, and value 1.
#[derive(Clone, Default)]
pub struct Message {
    /// For `write!`. Every argument has its number in it.
    pub format: String,
    pub arguments: Vec<FormatArgument>,
    /// One for each value that the statement records.
    pub layouts: Vec<Layout>,
}

#[derive(Clone)]
pub enum FormatArgument {
    /// The recorded value with this number.
    Value(usize),
    /// The same, as a width or a precision.
    Count(usize),
    /// A string or a character.
    Literal(syn::Lit),
}

/// What a value was before it became tuples and arrays of numbers. Mirrors the runtime's enum of the same name.
#[derive(Clone)]
pub enum Layout {
    /// A number, or a type that only rustc knows.
    Plain,
    Tuple(Vec<Layout>),
    Array(Box<Layout>),
    /// Its length, and an array that begins with its first elements.
    Slice(Box<Layout>),
    Struct(String, Vec<(String, Layout)>),
    Option(Box<Layout>),
    Result(Box<[Layout; 2]>),
    Ordering,
    /// With its sign, `..` or `..=`.
    Range(&'static str),
}
