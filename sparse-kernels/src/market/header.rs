//! The banner and the size line.

use std::fmt;

use super::cursor::{Cursor, quote};
use super::whole::whole_number;

/// Declares one word of the banner, with its usual spelling first.
macro_rules! banner_word {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $case:ident = $word:literal $(| $other:literal)*,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $case,)*
        }

        impl $name {
            fn parse(word: Option<&str>) -> Result<Self, String> {
                match word {
                    $(Some($word $(| $other)*) => Ok(Self::$case),)*
                    _ => Err(unknown(stringify!($name), word, &[$($word),*])),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(match self {
                    $(Self::$case => $word,)*
                })
            }
        }
    };
}

banner_word! {
    /// How a file lists its entries.
    Layout {
        /// Some entries, each with its row and column.
        Coordinate = "coordinate",
        /// Every value, column by column.
        Array = "array",
    }
}

banner_word! {
    /// What a file's values are.
    Field {
        /// Floating-point numbers.
        Real = "real" | "double" | "float",
        /// A real and an imaginary part each.
        Complex = "complex",
        /// Whole numbers.
        Integer = "integer",
        /// Whole numbers up to 2⁶⁴ - 1, as SciPy writes them.
        Unsigned = "unsigned-integer",
        /// No values: every entry is one.
        Pattern = "pattern",
    }
}

banner_word! {
    /// What an entry off the diagonal says of its mirror image, which the file leaves out.
    Symmetry {
        /// Nothing: all entries are listed.
        General = "general" | "unsymmetric" | "asymmetric",
        /// It is the same.
        Symmetric = "symmetric",
        /// It has the other sign.
        SkewSymmetric = "skew-symmetric",
        /// It is the complex conjugate.
        Hermitian = "hermitian",
    }
}

fn unknown(what: &str, word: Option<&str>, known: &[&str]) -> String {
    let what = what.to_lowercase();
    let known = known.join(", ");
    match word {
        Some(word) => {
            format!(
                "the banner's {what} is {}, not one of: {known}",
                quote(word.as_bytes())
            )
        }
        None => format!("the banner ends before its {what}, one of: {known}"),
    }
}

/// What the first lines of a file claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// How the entries are listed.
    pub layout: Layout,
    /// What the values are.
    pub field: Field,
    /// Which entries are left out.
    pub symmetry: Symmetry,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The number of entries that the file lists, before mirroring.
    pub entries: usize,
}

/// The first line of a file.
#[derive(Clone, Copy)]
pub(super) struct Banner {
    /// A vector's sizes and entries have no column.
    pub vector: bool,
    layout: Layout,
    field: Field,
    symmetry: Symmetry,
}

impl Banner {
    /// Gives `None` for a blank line or a comment, which may stand above the banner.
    pub fn parse(line: &[u8]) -> Result<Option<Banner>, String> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let text = String::from_utf8_lossy(line).to_ascii_lowercase();
        let mut words = text.trim_start().trim_start_matches('%').split_whitespace();
        if words.next() != Some("matrixmarket") {
            return if Cursor::new(line).has_word() {
                Err(no_banner(line))
            } else {
                Ok(None)
            };
        }
        let vector = match words.next() {
            Some("matrix") => false,
            Some("vector") => true,
            word => return Err(unknown("object", word, &["matrix", "vector"])),
        };
        let layout = Layout::parse(words.next())?;
        let field = Field::parse(words.next())?;
        let symmetry = Symmetry::parse(words.next().or(vector.then_some("general")))?;
        if (layout, field) == (Layout::Array, Field::Pattern) {
            return Err("an `array` file lists values, so its field cannot be `pattern`".into());
        }
        match Symmetry::parse(words.next()) {
            Ok(second) => Err(format!("the banner says both `{symmetry}` and `{second}`")),
            Err(_) => Ok(Some(Banner {
                vector,
                layout,
                field,
                symmetry,
            })),
        }
    }

    /// Reads the size line.
    pub fn with_sizes(self, line: &[u8]) -> Result<Header, String> {
        let Banner {
            vector,
            layout,
            field,
            symmetry,
        } = self;
        let mut cursor = Cursor::new(line);
        let rows = size(&mut cursor, "rows")?;
        let cols = if vector {
            1
        } else {
            size(&mut cursor, "columns")?
        };
        if symmetry != Symmetry::General && rows != cols {
            return Err(format!(
                "a {symmetry} matrix is square, but this one is {rows} x {cols}"
            ));
        }
        let entries = match layout {
            Layout::Coordinate => size(&mut cursor, "entries")?,
            Layout::Array => listed_values(rows, cols, symmetry)?,
        };
        // Some writers give an array the count that a coordinate file has.
        let mut ahead = cursor;
        if layout == Layout::Array && size(&mut ahead, "entries") == Ok(entries) {
            cursor = ahead;
        }
        match cursor.word().map(quote) {
            Some(word) => Err(format!(
                "the size line goes on with {word}: too long for `{layout}`"
            )),
            None => Ok(Header {
                layout,
                field,
                symmetry,
                rows,
                cols,
                entries,
            }),
        }
    }
}

fn no_banner(line: &[u8]) -> String {
    let expected = "a banner such as `%%MatrixMarket matrix coordinate real general`";
    if matches!(line, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        "the text is UTF-16: save it as UTF-8, or turn on the cargo feature `utf16`".into()
    } else if line.iter().any(|&byte| byte < b'\t') {
        format!(
            "expected {expected}, found binary data (an archive other than gzip or tar, or UTF-16 with no mark?)"
        )
    } else {
        format!("expected {expected}, found {}", quote(line))
    }
}

fn size(cursor: &mut Cursor<'_>, what: &str) -> Result<usize, String> {
    let word = cursor
        .word()
        .ok_or_else(|| format!("the size line lacks the number of {what}"))?;
    let value = whole_number(word).map_err(|cause| format!("the number of {what}: {cause}"))?;
    let fault = if value < 0 {
        "negative"
    } else {
        "more than any index type can count"
    };
    let size = isize::try_from(value)
        .ok()
        .and_then(|value| usize::try_from(value).ok());
    size.ok_or_else(|| format!("the number of {what}, {}, is {fault}", quote(word)))
}

fn listed_values(rows: usize, cols: usize, symmetry: Symmetry) -> Result<usize, String> {
    let all = rows.checked_mul(cols);
    let all = all.ok_or_else(|| format!("a {rows} x {cols} array is more than memory can hold"))?;
    Ok(match symmetry {
        Symmetry::General => all,
        Symmetry::SkewSymmetric => (all - rows) / 2,
        Symmetry::Symmetric | Symmetry::Hermitian => (all - rows) / 2 + rows,
    })
}

impl Header {
    /// How many entries there have to be, and why, as part of a message.
    pub(super) fn claim(&self) -> String {
        let Header {
            layout,
            symmetry,
            rows,
            cols,
            entries,
            ..
        } = *self;
        if layout == Layout::Coordinate {
            return format!("the size line says {entries} entries");
        }
        let which = match symmetry {
            Symmetry::General => "",
            Symmetry::SkewSymmetric => " (those below the diagonal)",
            Symmetry::Symmetric | Symmetry::Hermitian => " (those on and below the diagonal)",
        };
        let plural = if entries == 1 { "" } else { "s" };
        format!("a {rows} x {cols} {symmetry} array lists {entries} value{plural}{which}")
    }

    /// An upper bound on the number of entries once they are mirrored.
    pub fn max_entries(&self) -> usize {
        match (self.layout, self.symmetry) {
            (_, Symmetry::General) => self.entries,
            (Layout::Coordinate, _) => self.entries.saturating_mul(2),
            (Layout::Array, _) => self.rows.saturating_mul(self.cols),
        }
    }
}
