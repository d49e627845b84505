//! How a fault on a GPU finds its way back to the kernel that makes its message.

use std::cell::Cell;
use std::collections::HashMap;
use std::panic::Location;
use std::ptr;
use std::sync::{Arc, LazyLock, Mutex};

use super::Fault;
use crate::runtime::{Error, ErrorKind, Record, Wording, lock, log};

/// The bytes of a kernel's return value.
pub type Outcome = [u8; 256];

/// What a faulting thread leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultRecord {
    /// Which check failed, in the kernel's own numbering.
    pub site: u32,
    /// The offending value.
    pub index: u64,
    /// The bound that it broke.
    pub len: u64,
}

/// The place in the program that launched a kernel.
pub type Caller = &'static Location<'static>;

type Describe = Arc<dyn Fn(FaultRecord) -> Error + Send + Sync>;

/// What an [`Origin`] names.
#[derive(Clone)]
struct Registered {
    describe: Describe,
    wording: Option<&'static dyn Wording>,
}

static ORIGINS: Mutex<Vec<Registered>> = Mutex::new(Vec::new());

/// Identifies the code that turns a kernel's faults and prints into text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    number: usize,
    /// Whether the kernel needs its stream's log of prints, and its note of a failed assertion's values.
    pub(in crate::runtime) prints: bool,
    pub(in crate::runtime) notes_failures: bool,
}

impl Origin {
    /// Keeps `describe` for the life of the process, so call this once for each program.
    pub fn register(describe: impl Fn(FaultRecord) -> Error + Send + Sync + 'static) -> Origin {
        Origin::add(Arc::new(describe), None)
    }

    /// The same for a kernel that may have messages.
    pub(crate) fn with_wording(
        describe: impl Fn(FaultRecord) -> Error + Send + Sync + 'static,
        wording: &'static dyn Wording,
    ) -> Origin {
        Origin::add(Arc::new(describe), Some(wording))
    }

    fn add(describe: Describe, wording: Option<&'static dyn Wording>) -> Origin {
        let mut origins = lock(&ORIGINS);
        origins.push(Registered { describe, wording });
        Origin {
            number: origins.len() - 1,
            prints: wording.is_some_and(Wording::prints),
            notes_failures: wording.is_some_and(Wording::notes_failures),
        }
    }

    /// What a kernel puts at the head of each record that it prints.
    pub(crate) fn number(self) -> u64 {
        self.number as u64
    }

    pub(in crate::runtime) fn wording_of(number: u64) -> Option<&'static dyn Wording> {
        lock(&ORIGINS).get(number as usize)?.wording
    }
}

/// Adds the caller's line to a fault, unless the fault's own line is in the same file.
pub fn name_caller(error: Error, caller: Caller) -> Error {
    let file = caller.file();
    let line = caller.line();
    if error.to_string().contains(&format!(", at {file}:")) {
        return error;
    }
    error.called_at(file, line)
}

/// A kernel, and a place in the program that launches it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CallSite {
    origin: Origin,
    caller: Caller,
}

/// Every call site so far. They are numbered from 1.
#[derive(Default)]
struct CallSites {
    list: Vec<CallSite>,
    numbers: HashMap<CallSite, u64>,
}

static CALL_SITES: LazyLock<Mutex<CallSites>> = LazyLock::new(Mutex::default);

impl CallSite {
    /// A small cache on each thread spares a warm launch the lock and the hash.
    #[inline]
    fn number(self) -> u64 {
        const SLOTS: usize = 61;
        thread_local! {
            static RECENT: [Cell<Option<(CallSite, u64)>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
        }
        let slot = ptr::from_ref(self.caller)
            .addr()
            .wrapping_add(self.origin.number)
            % SLOTS;
        RECENT.with(|recent| match recent[slot].get() {
            Some((site, number))
                if site.origin == self.origin && ptr::eq(site.caller, self.caller) =>
            {
                number
            }
            _ => {
                let number = self.register();
                recent[slot].set(Some((self, number)));
                number
            }
        })
    }

    #[cold]
    fn register(self) -> u64 {
        let CallSites { list, numbers } = &mut *lock(&CALL_SITES);
        *numbers.entry(self).or_insert_with(|| {
            list.push(self);
            list.len() as u64
        })
    }

    fn numbered(number: u64) -> Option<CallSite> {
        let index = usize::try_from(number.checked_sub(1)?).ok()?;
        lock(&CALL_SITES).list.get(index).copied()
    }
}

/// The eight bytes that a faulting kernel stores to say which launch it was: the number of its call
/// site, above its ticket.
///
/// The stored ticket may be too low, which only makes a fault spoil more: it stops at the highest
/// that fits, and a graph keeps the one that it was built with.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Tag(u64);

impl Tag {
    const TICKET_BITS: u32 = 40;
    const MAX_TICKET: u64 = (1 << Tag::TICKET_BITS) - 1;

    #[inline]
    pub fn new(origin: Origin, caller: Caller, ticket: u64) -> Tag {
        let site = CallSite { origin, caller }.number();
        Tag(site << Tag::TICKET_BITS | ticket.min(Tag::MAX_TICKET))
    }
}

/// A stream's words in device memory: `Status` of the HIP prelude.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Status {
    faulted: u32,
    site: u32,
    tag: Tag,
    index: u64,
    len: u64,
    arrived: u32,
    proceeds: u32,
    deferred: u32,
    unused: [u32; 3],
    /// The cells that prints have asked for since the last wait.
    pub logged: u32,
    noted: u32,
    /// The last kernel's return value.
    pub outcome: Outcome,
}

/// Every kernel's first argument: `Context` of the HIP prelude.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Context {
    pub status: u64,
    pub scratch: u64,
    pub tag: Tag,
}

impl Status {
    /// Whether a kernel has stored its tag. While it still runs, its stores may not all be visible.
    pub fn is_tagged(&self) -> bool {
        self.tag.0 != 0
    }

    /// Whether the last round of a kernel asked for another, and nothing has faulted.
    pub fn wants_another_round(&self) -> bool {
        self.proceeds != 0 && self.faulted == 0
    }

    /// Whether a failed assertion has left all of its values in the stream's note.
    pub fn has_note(&self) -> bool {
        const WRITTEN: u32 = 2;
        self.noted == WRITTEN
    }

    /// The fault that stopped the stream. `note` is empty unless it [has one](Self::has_note).
    pub fn fault(&self, mut note: &[log::Cell]) -> Option<Fault> {
        if self.faulted == 0 {
            return None;
        }
        let Some(CallSite { origin, caller }) = CallSite::numbered(self.tag.0 >> Tag::TICKET_BITS)
        else {
            let error = Error::new(ErrorKind::Driver, "a stream's fault record was overwritten");
            return Some(Fault { error, ticket: 0 });
        };
        let Registered { describe, wording } = lock(&ORIGINS)[origin.number].clone();
        let Status {
            site, index, len, ..
        } = *self;
        let with_values = wording
            .zip(Record::take(&mut note))
            .and_then(|(wording, note)| wording.failure(site as usize, note));
        let error = with_values.unwrap_or_else(|| describe(FaultRecord { site, index, len }));
        Some(Fault {
            error: name_caller(error, caller),
            ticket: self.tag.0 & Tag::MAX_TICKET,
        })
    }
}
