//! Reads a format string by the grammar of `std::fmt`.
//!
//! ```text
//! {argument:fill align sign # 0 width .precision style}
//! ```

/// What a placeholder names.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Position(usize),
    Name(String),
}

/// A width or a precision.
#[derive(Debug, PartialEq)]
pub enum Count {
    Literal(u16),
    Argument(Source),
}

#[derive(Debug, PartialEq)]
pub struct Placeholder {
    pub source: Source,
    /// The fill, the alignment, the sign, `#` and `0`, as written.
    pub flags: String,
    pub width: Option<Count>,
    pub precision: Option<Count>,
    /// What picks the trait: nothing for `Display`, `?` for `Debug`, and so on.
    pub style: &'static str,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    /// With single braces.
    Text(String),
    Placeholder(Placeholder),
}

const STYLES: [&str; 10] = ["", "?", "x?", "X?", "e", "E", "x", "X", "o", "b"];

/// The error says what is wrong with the string.
pub fn parse(format: &str) -> Result<Vec<Piece>, String> {
    let mut parser = Parser {
        rest: format,
        next_position: 0,
    };
    let mut pieces = Vec::new();
    while !parser.rest.is_empty() {
        let text = parser.take_while(|c| c != '{' && c != '}');
        pieces.push(if !text.is_empty() {
            Piece::Text(text.to_owned())
        } else if parser.take("{{") {
            Piece::Text("{".to_owned())
        } else if parser.take("}}") {
            Piece::Text("}".to_owned())
        } else if parser.take("{") {
            Piece::Placeholder(parser.placeholder()?)
        } else {
            return Err("this text has a `}` that closes nothing: write `}}` for a brace".into());
        });
    }
    Ok(pieces)
}

/// The format string that gives this text.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
    /// The argument that the next `{}` takes.
    next_position: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !test(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn next_argument(&mut self) -> Source {
        self.next_position += 1;
        Source::Position(self.next_position - 1)
    }

    /// What follows a `{`.
    fn placeholder(&mut self) -> Result<Placeholder, String> {
        let source = self.source();
        self.take_while(char::is_whitespace);
        let mut flags = "";
        let mut width = None;
        let mut precision = None;
        let mut style = "";
        if self.take(":") {
            flags = self.flags();
            width = self.count()?;
            if self.take(".*") {
                precision = Some(Count::Argument(self.next_argument()));
            } else if self.take(".") {
                precision = self.count()?;
            }
            style = self.take_while(|c| c.is_alphanumeric() || c == '?');
            self.take_while(char::is_whitespace);
        }
        if !self.take("}") {
            let message = "a `{` in this text starts no placeholder such as `{}`, `{name}` or `{:8.3}`: \
                           pass any other value as an argument, and write `{{` for a brace";
            return Err(message.to_owned());
        }
        let Some(style) = STYLES.into_iter().find(|known| *known == style) else {
            return Err(format!(
                "a kernel has no format `{{:{style}}}`: it has `?`, `e`, `E`, `x`, `X`, `o` and `b`"
            ));
        };
        Ok(Placeholder {
            source: source.unwrap_or_else(|| self.next_argument()),
            flags: flags.to_owned(),
            width,
            precision,
            style,
        })
    }

    fn source(&mut self) -> Option<Source> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        if !digits.is_empty() {
            return Some(Source::Position(digits.parse().unwrap_or(usize::MAX)));
        }
        let name = self.take_while(|c| c.is_alphanumeric() || c == '_');
        (!name.is_empty()).then(|| Source::Name(name.to_owned()))
    }

    fn flags(&mut self) -> &'a str {
        let start = self.rest;
        let is_alignment = |c: char| matches!(c, '<' | '^' | '>');
        let mut after_fill = self.rest.chars();
        after_fill.next();
        if after_fill.as_str().starts_with(is_alignment) {
            self.rest = after_fill.as_str();
        }
        self.rest = self.rest.strip_prefix(is_alignment).unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix(['+', '-']).unwrap_or(self.rest);
        self.take("#");
        if !self.rest.starts_with("0$") {
            self.take("0");
        }
        &start[..start.len() - self.rest.len()]
    }

    fn count(&mut self) -> Result<Option<Count>, String> {
        let before = *self;
        match self.source() {
            Some(source) if self.take("$") => Ok(Some(Count::Argument(source))),
            Some(Source::Position(count)) => match u16::try_from(count) {
                Ok(count) => Ok(Some(Count::Literal(count))),
                Err(_) => Err("a width or a precision is at most 65535".to_owned()),
            },
            _ => {
                *self = before;
                Ok(None)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Count, Piece, Placeholder, Source, parse};

    #[test]
    fn a_star_takes_its_argument_before_the_value_does() {
        let expected = Placeholder {
            source: Source::Position(1),
            flags: "}^+#0".to_owned(),
            width: Some(Count::Argument(Source::Name("w".to_owned()))),
            precision: Some(Count::Argument(Source::Position(0))),
            style: "e",
        };
        assert_eq!(
            parse("{:}^+#0w$.*e}"),
            Ok(vec![Piece::Placeholder(expected)])
        );
    }

    #[test]
    fn what_rustc_refuses_is_refused() {
        for format in ["{", "}", "{x[0]}", "{:q}", "{:70000}", "{0a}", "{:é"] {
            assert!(parse(format).is_err(), "{format}");
        }
    }
}
