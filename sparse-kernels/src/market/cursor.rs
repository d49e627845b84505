//! Words and lines of text.

/// A position in whole lines of text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a [u8],
}

pub(super) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The text after the space that starts it, if one does. Web pages give no-break spaces.
fn after_space(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b' ' | b'\t' | 0x0b | 0x0c, rest @ ..] | [0xc2, 0xa0, rest @ ..] => Some(rest),
        _ => None,
    }
}

fn ends_word(text: &[u8]) -> bool {
    matches!(text, [] | [b'\n' | b'\r' | b'%', ..]) || after_space(text).is_some()
}

/// A word as a message shows it: short, and with nothing that a terminal would act on.
pub(super) fn quote(word: &[u8]) -> String {
    const SHOWN: usize = 48;
    let text = String::from_utf8_lossy(&word[..word.len().min(SHOWN)]);
    let more = if word.len() > SHOWN { "..." } else { "" };
    format!("`{}{more}`", text.escape_debug())
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Cursor { rest: text }
    }

    /// Passes the bytes before the first place that `stops` accepts, and returns them.
    fn take_until(&mut self, stops: impl Fn(&[u8]) -> bool) -> &'a [u8] {
        let length = (0..self.rest.len()).find(|&at| stops(&self.rest[at..]));
        let taken;
        (taken, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        taken
    }

    /// Moves to the next word of this line. False if only a comment or nothing is left.
    pub fn has_word(&mut self) -> bool {
        while let Some(rest) = after_space(self.rest) {
            self.rest = rest;
        }
        !ends_word(self.rest) && !self.rest.starts_with(b"#")
    }

    /// Takes the next word of this line.
    pub fn word(&mut self) -> Option<&'a [u8]> {
        self.has_word().then(|| self.take_until(ends_word))
    }

    /// Moves to the start of the next line, and returns what was left of this one.
    pub fn end_line(&mut self) -> &'a [u8] {
        let line = self.take_until(|rest| is_line_end(rest[0]));
        if let [b'\r', b'\n', rest @ ..] | [_, rest @ ..] = self.rest {
            self.rest = rest;
        }
        line
    }
}
