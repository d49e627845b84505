//! Tokens as one line of text, spaced much as rustfmt would, and the names among them.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

/// Words after which an operand begins.
const KEYWORDS: [&str; 9] = [
    "as", "else", "for", "if", "in", "let", "match", "mut", "return",
];

/// Such as `for k in ptr[i]..ptr[i + 1]`.
pub fn of(tokens: impl ToTokens) -> String {
    let mut line = Line::default();
    line.add(tokens.into_token_stream());
    line.text.trim_end().to_owned()
}

/// Whether the code has such a name, at any depth.
pub fn has_name(code: &impl ToTokens, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    code.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(name) => is_wanted(&name),
        TokenTree::Group(group) => has_name(&group.stream(), is_wanted),
        _ => false,
    })
}

#[derive(Default)]
struct Line {
    text: String,
    /// Whether the last token ended an operand, so that a `-` or `*` is now a binary operator.
    after_operand: bool,
    /// Whether the parameters of a closure are open.
    in_parameters: bool,
    /// How many `::<` are open.
    open_generics: usize,
}

impl Line {
    fn add(&mut self, tokens: TokenStream) {
        let mut signs = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(punct) => {
                    if !signs.is_empty() && !continues(&signs, punct.as_char()) {
                        self.operator(&std::mem::take(&mut signs));
                    }
                    signs.push(punct.as_char());
                    if punct.spacing() == Spacing::Alone || signs == "'" {
                        self.operator(&std::mem::take(&mut signs));
                    }
                }
                other => {
                    if !signs.is_empty() {
                        self.operator(&std::mem::take(&mut signs));
                    }
                    self.operand(other);
                }
            }
        }
    }

    fn operand(&mut self, token: TokenTree) {
        let TokenTree::Group(group) = token else {
            let word = token.to_string();
            if self.after_operand {
                self.text.push(' ');
            }
            self.text.push_str(&word.replace('\n', " "));
            self.after_operand = !KEYWORDS.contains(&word.as_str());
            if !self.after_operand {
                self.text.push(' ');
            }
            return;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::None => ("", ""),
            Delimiter::Brace if self.after_operand => (" { ", " }"),
            Delimiter::Brace => ("{ ", " }"),
        };
        self.text.extend([open, &of(group.stream()), close]);
        self.after_operand = true;
    }

    fn operator(&mut self, sign: &str) {
        let mut ends_operand = false;
        let (before, after) = match sign {
            "," | ";" | ":" => ("", " "),
            "." | ".." | "..=" | "::" | "'" | "!" => ("", ""),
            "?" => {
                ends_operand = true;
                ("", "")
            }
            "<" if self.text.ends_with("::") => {
                self.open_generics += 1;
                ("", "")
            }
            ">" if self.open_generics > 0 => {
                self.open_generics -= 1;
                ends_operand = true;
                ("", "")
            }
            "|" if self.in_parameters => {
                self.in_parameters = false;
                ("", " ")
            }
            _ if self.after_operand => (" ", " "),
            "||" => ("", " "),
            _ => {
                self.in_parameters |= sign == "|";
                ("", "")
            }
        };
        self.text.extend([before, sign, after]);
        self.after_operand = ends_operand;
    }
}

/// Whether the character belongs to the same operator as those before it.
fn continues(signs: &str, next: char) -> bool {
    match next {
        '=' => true,
        '>' => ["-", "=", ">"].contains(&signs),
        '.' | ':' | '<' | '&' | '|' => signs.chars().eq([next]),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn tidy_text_stays_as_it_is() {
        for line in [
            "for k in ptr[i]..ptr[i + 1]",
            "for (i, &j) in ind.iter().enumerate()",
            "for i in (1..=n as i32 * -2).step_by(3)",
            "x.iter().filter(|&&v| v > 0.0 || !on).sum::<f64>()",
            "row.iter().fold(1.0, |top: f64, v| top.max(*v))",
        ] {
            let tokens: proc_macro2::TokenStream = line.parse().unwrap();
            assert_eq!(super::of(tokens), line);
        }
    }
}
