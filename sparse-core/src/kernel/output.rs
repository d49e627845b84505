//! Where a kernel's messages go: straight from its code on the CPU, and by way of records from a GPU.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, ThreadId};

use super::shown::Shown;
use super::{Cause, Description, Fault, Site};
use crate::runtime::{LOG_CELLS, Record, Sink, Transcript, Wording, lock};
use crate::{Error, IndexBase};

/// The prints and failed assertions of one call on the CPU. All its threads share it.
#[derive(Default)]
pub struct Output {
    /// Whether text is printed at once. If not, the calling thread prints it when the call ends.
    is_immediate: bool,
    /// How much has been printed, counted in the cells that it would take in a GPU's log.
    cells: AtomicUsize,
    transcript: Mutex<Transcript>,
    /// The values of each thread's latest failed assertion. An earlier one was in speculative code, and is not a fault.
    failures: Mutex<Vec<(ThreadId, Vec<Shown>)>>,
    /// The lines for `Stream::explain`, if it wants them.
    notes: Option<Mutex<Vec<&'static str>>>,
}

impl Output {
    pub(super) fn new(is_immediate: bool, is_explained: bool) -> Self {
        Self {
            is_immediate,
            notes: is_explained.then(Mutex::default),
            ..Self::default()
        }
    }

    /// Runs a `println!` or one of its kin.
    pub fn print(&self, sites: &[Site], site: u32, values: &[Shown]) {
        if self.cells.load(Relaxed) > LOG_CELLS {
            return;
        }
        let cells = 1 + values.iter().map(Shown::cells).sum::<usize>();
        if self.cells.fetch_add(cells, Relaxed) + cells > LOG_CELLS {
            return;
        }
        if self.is_immediate {
            HelperOutput.print(sites, site, values);
        } else if let Some((sink, text)) = printed(&sites[site as usize], values) {
            lock(&self.transcript).push(sink, &text);
        }
    }

    /// The fault of an assertion that shows these values. Its first number says where they are kept.
    #[cold]
    pub fn fail(&self, _: &[Site], site: u32, values: &[Shown]) -> Fault {
        let thread = thread::current().id();
        let mut failures = lock(&self.failures);
        let own = failures.iter().position(|(other, _)| *other == thread);
        let place = own.unwrap_or_else(|| {
            failures.push((thread, Vec::new()));
            failures.len() - 1
        });
        failures[place] = (thread, values.to_vec());
        Fault::new(site, place as u64, 0)
    }

    /// Says what the call is about to do.
    #[inline]
    pub fn note(&self, line: &'static str) {
        if let Some(notes) = &self.notes {
            add_once(notes, line);
        }
    }

    pub(super) fn notes(&self) -> Vec<&'static str> {
        self.notes
            .iter()
            .flat_map(|own| lock(own).clone())
            .collect()
    }

    #[cold]
    pub(super) fn error(&self, fault: Fault, kernel: &Description, base: IndexBase) -> Error {
        let with_values = fault.site_among(kernel.sites).and_then(|site| {
            let failures = lock(&self.failures);
            let (_, values) = failures.get(usize::try_from(fault.first_number()).ok()?)?;
            site.failure(kernel.name, values)
        });
        with_values.unwrap_or_else(|| fault.error(kernel, base))
    }

    /// Prints what is left to print.
    #[inline]
    pub(super) fn finish(&self) {
        let cells = self.cells.load(Relaxed);
        if cells == 0 {
            return;
        }
        let mut transcript = std::mem::take(&mut *lock(&self.transcript));
        if cells > LOG_CELLS {
            transcript.say_it_was_cut("for each launch");
        }
        transcript.print();
    }
}

#[cold]
fn add_once(notes: &Mutex<Vec<&'static str>>, line: &'static str) {
    let mut notes = lock(notes);
    if !notes.contains(&line) {
        notes.push(line);
    }
}

/// Stands for an `Output` in a helper that the host calls, which prints and panics as plain Rust does.
#[derive(Clone, Copy)]
pub struct HelperOutput;

impl HelperOutput {
    /// Runs a `println!` or one of its kin.
    pub fn print(self, sites: &[Site], site: u32, values: &[Shown]) {
        let mut transcript = Transcript::default();
        if let Some((sink, text)) = printed(&sites[site as usize], values) {
            transcript.push(sink, &text);
        }
        transcript.print();
    }

    /// Panics with the assertion's message.
    #[cold]
    pub fn fail(self, sites: &[Site], site: u32, values: &[Shown]) -> Fault {
        let message = sites[site as usize].describe_failure(values);
        panic!("{}", message.unwrap_or_default())
    }
}

fn printed(site: &Site, values: &[Shown]) -> Option<(Sink, String)> {
    match site.cause {
        Cause::Print(message) => Some((Sink::Stdout, message.text(values)?)),
        Cause::Eprint(message) => Some((Sink::Stderr, message.text(values)?)),
        _ => None,
    }
}

fn shows_values(site: &Site) -> bool {
    matches!(site.cause, Cause::FormattedAssertion(_))
}

impl Wording for Description {
    fn prints(&self) -> bool {
        self.prints
    }

    fn notes_failures(&self) -> bool {
        self.sites.iter().any(shows_values)
    }

    fn print(&self, record: Record<'_>, transcript: &mut Transcript) {
        if let Some(site) = self.sites.get(record.site)
            && let Some(values) = Shown::all_in(record.values)
            && let Some((sink, text)) = printed(site, &values)
        {
            transcript.push(sink, &text);
        }
    }

    fn failure(&self, site: usize, note: Record<'_>) -> Option<Error> {
        self.sites.get(site).filter(|site| shows_values(site))?;
        let values = Shown::all_in(note.values)?;
        self.sites.get(note.site)?.failure(self.name, &values)
    }
}
