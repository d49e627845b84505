//! The checks in a kernel, and the message for one that fails.

use super::Message;
use super::shown::Shown;
use crate::runtime::FaultRecord;
use crate::{Error, ErrorKind, IndexBase};

/// One check or print, with its place in the user's source.
#[derive(Debug)]
pub struct Site {
    /// What it checks.
    pub cause: Cause,
    /// The array, or for an assertion its text.
    pub subject: &'static str,
    /// As `file!()` gives it.
    pub file: &'static str,
    /// As `line!()` gives it.
    pub line: u32,
}

/// What a site checks. A fault carries two numbers, and each variant says what they are if it uses them.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// An index, and the length that it is not below.
    Index,
    /// The same, for an index that was loaded from an array of positions.
    Position,
    /// The start of a slice, and its end.
    SliceOrder,
    /// The end of a slice, and the length that it is above.
    SliceEnd,
    /// A stored position, and its index.
    BelowBase,
    /// A position that the index type cannot hold.
    Unfit,
    /// Whether the divisor was other than zero.
    Division,
    /// A failed assertion.
    Assertion,
    /// A failed assertion that shows values. They are kept elsewhere, and if they are too many the subject is the message.
    FormattedAssertion(&'static Message),
    /// A `step_by(0)`.
    ZeroStep,
    /// Arithmetic in an index overflowed.
    IndexOverflow,
    /// Arithmetic in a loop's bound overflowed.
    BoundOverflow,
    /// Where a row begins and ends.
    FallingOffsets,
    /// A check failed in an associative helper, which is the subject.
    Operator,
    /// Two positions that hold the same value.
    NotDistinct,
    /// Two iterations that share an element.
    NotIndependent,
    /// No fault: it prints to standard output.
    Print(&'static Message),
    /// The same for standard error.
    Eprint(&'static Message),
}

impl Site {
    fn describe(&self, first: u64, second: u64, base: IndexBase) -> String {
        let name = self.subject;
        let stored = |position: u64| u128::from(position) + base.first() as u128;
        let base = if base == IndexBase::One {
            "base one"
        } else {
            "base zero"
        };
        let what = match self.cause {
            Cause::Index => format!("index {first} is out of range for `{name}` (length {second})"),
            Cause::Position => format!(
                "index {} is out of range for `{name}` (length {second}, {base})",
                stored(first)
            ),
            Cause::SliceOrder => {
                format!("a slice of `{name}` starts at {first} but ends at {second}")
            }
            Cause::SliceEnd => {
                format!("a slice of `{name}` ends at {first}, past its length {second}")
            }
            Cause::BelowBase => format!(
                "index {} in `{name}` is below the base (element {second}, {base})",
                first as i64
            ),
            Cause::Unfit => format!(
                "position {} does not fit the index type of `{name}` ({base})",
                // One that has wrapped shows as the negative number that was meant.
                i128::from(first as i64) + stored(0) as i128
            ),
            Cause::Division if first == 0 => "integer division by zero".to_owned(),
            Cause::Division => "integer division overflows: the least value by -1".to_owned(),
            Cause::Assertion | Cause::FormattedAssertion(_) => format!("assertion failed: {name}"),
            Cause::Print(_) | Cause::Eprint(_) => "a print failed".to_owned(),
            Cause::ZeroStep => "the step of a loop is zero".to_owned(),
            Cause::IndexOverflow => format!("the index into `{name}` overflows"),
            Cause::BoundOverflow => "the bound of a loop overflows".to_owned(),
            Cause::FallingOffsets => format!(
                "the offsets in `{name}` fall from {} to {} ({base})",
                stored(first),
                stored(second)
            ),
            Cause::Operator => format!("the associative helper `{name}` panicked"),
            Cause::NotDistinct => format!(
                "`{name}` is marked `#[distinct]`, but iterations {first} and {second} find the same value in it"
            ),
            Cause::NotIndependent => format!(
                "`{name}` is marked `#[independent]`, but iterations {first} and {second} share an element that one of them writes"
            ),
        };
        format!("{what}, at {}:{}", self.file, self.line)
    }

    /// `None` unless it is an assertion that shows such values.
    pub(super) fn describe_failure(&self, values: &[Shown]) -> Option<String> {
        let Cause::FormattedAssertion(message) = self.cause else {
            return None;
        };
        let text = message.text(values)?;
        let file = self.file;
        let line = self.line;
        Some(format!("assertion failed: {text}, at {file}:{line}"))
    }

    pub(super) fn failure(&self, kernel: &str, values: &[Shown]) -> Option<Error> {
        let message = format!("kernel `{kernel}`: {}", self.describe_failure(values)?);
        Some(Error::new(ErrorKind::Fault, message))
    }

    pub(super) fn error(&self, kernel: &str, first: u64, second: u64, base: IndexBase) -> Error {
        Error::new(
            ErrorKind::Fault,
            format!("kernel `{kernel}`: {}", self.describe(first, second, base)),
        )
    }
}

/// A failed check on the CPU.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    site: u32,
    numbers: [u64; 2],
}

impl Fault {
    /// What ends a thread's work after another thread's fault. It is never reported.
    pub(crate) const STOPPED: Self = Self {
        site: u32::MAX,
        numbers: [0; 2],
    };

    /// There was no room for a temporary array.
    pub(crate) const OUT_OF_MEMORY: Self = Self {
        site: u32::MAX - 1,
        numbers: [0; 2],
    };

    /// There was no room for a map to grow. `arena.hip` has the same number.
    pub(crate) const MAPS_DO_NOT_FIT: Self = Self {
        site: u32::MAX - 2,
        numbers: [0; 2],
    };

    #[cold]
    pub(crate) fn new(site: u32, first: u64, second: u64) -> Self {
        Self {
            site,
            numbers: [first, second],
        }
    }

    /// Ends a helper that the host called, as Rust would.
    #[cold]
    #[track_caller]
    pub fn panic(self, sites: &'static [Site]) -> ! {
        let [first, second] = self.numbers;
        panic!(
            "{}",
            self.site_among(sites)
                .map(|site| site.describe(first, second, IndexBase::Zero))
                .unwrap_or_default()
        )
    }

    /// The error for a GPU's record of a fault, if that says that its arena was too small.
    pub(super) fn of_full_arena(kernel: &str, record: &FaultRecord) -> Option<Error> {
        (record.site == Self::MAPS_DO_NOT_FIT.site).then(|| {
            let message = format!(
                "kernel `{kernel}`: its maps and sets need more than the {} MiB that the launch has for them: \
                 give it fewer iterations at a time, or smaller maps",
                record.index
            );
            Error::new(ErrorKind::OutOfMemory, message)
        })
    }

    pub(super) fn first_number(&self) -> u64 {
        self.numbers[0]
    }

    pub(super) fn site_among(&self, sites: &'static [Site]) -> Option<&'static Site> {
        sites.get(self.site as usize)
    }

    pub(super) fn error(self, kernel: &super::Description, base: IndexBase) -> Error {
        match self.site_among(kernel.sites) {
            Some(site) => site.error(kernel.name, self.numbers[0], self.numbers[1], base),
            None if self.site == Self::MAPS_DO_NOT_FIT.site => Error::new(
                ErrorKind::OutOfMemory,
                format!(
                    "kernel `{}`: there is no memory for a map or a set to grow",
                    kernel.name
                ),
            ),
            None if self.site == Self::OUT_OF_MEMORY.site => Error::new(
                ErrorKind::OutOfMemory,
                format!(
                    "kernel `{}`: there is no memory for a temporary array",
                    kernel.name
                ),
            ),
            None => Error::new(
                ErrorKind::Fault,
                format!("kernel `{}` was stopped", kernel.name),
            ),
        }
    }
}
