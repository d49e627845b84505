//! What kernels print, on its way to the program's standard output and standard error.
//!
//! A GPU never sees the user's text. It records which statement ran and with what values (`schedule/messages.hip`), and
//! the kernel's [`Wording`] makes text of that at the stream's next wait.

use super::Error;

/// The bound on what is printed: by one launch on the CPU, and between two waits on a GPU.
pub const LOG_CELLS: usize = 1 << 17;
/// The bound on the values of a failed assertion on a GPU.
pub(super) const NOTE_CELLS: usize = 1 << 10;

/// The head of a record, or one of its values: `Cell` of `messages.hip`.
pub type Cell = [u64; 3];

/// One run of a statement that has a message.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) origin: u64,
    /// The statement, in the kernel's own numbering.
    pub site: usize,
    pub values: &'a [Cell],
}

impl<'a> Record<'a> {
    /// Takes the first record off `cells`. `None` if it is not there whole.
    pub(super) fn take(cells: &mut &'a [Cell]) -> Option<Self> {
        let [origin, site, len] = *cells.first()?;
        let (record, rest) = cells.split_at_checked(len as usize)?;
        let (_, values) = record.split_first()?;
        *cells = rest;
        Some(Self {
            origin,
            site: site as usize,
            values,
        })
    }
}

/// Makes text of a kernel's records.
pub trait Wording: Sync {
    /// Whether the kernel prints on a GPU.
    fn prints(&self) -> bool;
    /// Whether it has an assertion that shows values.
    fn notes_failures(&self) -> bool;
    /// Appends what a print says.
    fn print(&self, record: Record<'_>, transcript: &mut Transcript);
    /// The error for a fault at `site`, if that is an assertion that shows values. `note` is the first of those to fail.
    fn failure(&self, site: usize, note: Record<'_>) -> Option<Error>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sink {
    Stdout,
    Stderr,
}

/// Text that is yet to be printed, in its order.
#[derive(Default)]
pub struct Transcript(Vec<(Sink, String)>);

impl Transcript {
    pub fn push(&mut self, sink: Sink, text: &str) {
        match self.0.last_mut() {
            Some((last, earlier)) if *last == sink => earlier.push_str(text),
            _ => self.0.push((sink, text.to_owned())),
        }
    }

    /// `when` says what the bound is for.
    pub fn say_it_was_cut(&mut self, when: &str) {
        let warning = format!(
            "warning: the output of kernels was cut: it holds {LOG_CELLS} prints and numbers {when}\n"
        );
        self.push(Sink::Stderr, &warning);
    }

    /// Goes through the standard macros, so that a test harness captures the text as it does the test's own.
    #[inline]
    pub fn print(self) {
        for (sink, text) in self.0 {
            match sink {
                Sink::Stdout => print!("{text}"),
                Sink::Stderr => eprint!("{text}"),
            }
        }
    }
}
