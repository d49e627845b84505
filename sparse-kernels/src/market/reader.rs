//! Opens a file, and checks its header against the file's size and the machine's memory before any entry is read.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sparse_core::{Element, Error, ErrorKind, SparseIndex};

use super::cursor::Cursor;
use super::entries::{Entries, Grammar};
use super::flaw::Flaw;
use super::float::Underflow;
use super::header::{Banner, Field, Header, Layout};
use super::input::{BLOCK_BYTES, Input};
use super::matrix::{Dense, Triplets};
use super::memory::check_memory;
use super::number::Codec;
use super::progress::Progress;
use super::{assemble, body, threads};

/// A Matrix Market file whose header has been read, so that types can be chosen to suit it.
pub struct Reader<'a> {
    name: String,
    input: Input<'a>,
    header: Header,
    vector: bool,
    size_line: u64,
    underflow: Underflow,
    progress: Progress<'a>,
}

impl<'a> Reader<'a> {
    /// Opens a file, plain or gzipped, and reads its header.
    ///
    /// Of a tar archive it takes the matrix that bears the archive's name: `NAME/NAME.mtx`, as the
    /// SuiteSparse collection has it in `NAME.tar.gz`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| cannot_read(&name, &error))?;
        let length = file
            .metadata()
            .ok()
            .filter(|about| about.is_file())
            .map(|about| about.len());
        Self::start(name, Box::new(file), length, BLOCK_BYTES)
    }

    /// Reads the header from any source of bytes, as [`open`](Self::open) does. Errors call it `name`.
    pub fn new(name: &str, source: impl Read + Send + 'a) -> Result<Self, Error> {
        Self::start(name.into(), Box::new(source), None, BLOCK_BYTES)
    }

    pub(super) fn start(
        name: String,
        source: Box<dyn Read + Send + 'a>,
        length: Option<u64>,
        block_bytes: usize,
    ) -> Result<Self, Error> {
        let input = Input::new(&name, source, length, block_bytes);
        let mut input = input.map_err(|error| cannot_open(&name, &error))?;
        let name = match &input.member {
            Some(member) => format!("{name}({member})"),
            None => name,
        };
        let (header, vector, size_line) = header(&mut input).map_err(|flaw| flaw.in_file(&name))?;
        let reader = Reader {
            name,
            input,
            header,
            vector,
            size_line,
            underflow: Underflow::Round,
            progress: Box::new(|_| ()),
        };
        reader.check_length()?;
        Ok(reader)
    }

    /// What the banner and the size line say.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Has `report` called now and then with the share of the file that has been read, from 0 to 1.
    /// It is never called for a source of unknown length, such as a pipe.
    #[must_use]
    pub fn on_progress(mut self, report: impl FnMut(f64) + Send + 'a) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// Makes it an error for a number that is not zero to be read as zero, or as a subnormal `f32`.
    #[must_use]
    pub fn refuse_underflow(mut self) -> Self {
        self.underflow = Underflow::Refuse;
        self
    }

    /// Reads the entries in the file's order, each followed by its mirror image if it has one.
    ///
    /// Repeated positions and zeros are kept, those of an array file too. A pattern's values are
    /// one. Numbers are rounded to the nearest `T`; one that is too large for `T`, a fraction for
    /// an integer `T` and a complex file for a real `T` are errors.
    pub fn read<T: Element, I: SparseIndex>(mut self) -> Result<Triplets<T, I>, Error> {
        let Header {
            rows,
            cols,
            entries,
            ..
        } = self.header;
        for (count, what) in [(rows, "rows"), (cols, "columns"), (entries, "entries")] {
            self.check_count::<I>(count, what)?;
        }
        self.check_room(entries as u128, size_of::<T>() + 2 * size_of::<I>())?;
        let (grammar, entries) = self.entries()?;
        let matrix = assemble::triplets(&grammar, entries);
        let matrix = matrix.map_err(|cause| self.refuse(ErrorKind::OutOfMemory, cause))?;
        self.check_count::<I>(matrix.values.len(), "entries after mirroring")?;
        Ok(matrix)
    }

    /// Reads every value of the matrix, converted as by [`read`](Self::read). What a coordinate
    /// file leaves out is zero, and what it repeats is summed.
    pub fn read_dense<T: Element>(mut self) -> Result<Dense<T>, Error> {
        let Header {
            rows,
            cols,
            entries,
            ..
        } = self.header;
        self.check_room(
            (rows as u128 * cols as u128).max(entries as u128),
            size_of::<T>(),
        )?;
        let (grammar, entries) = self.entries()?;
        assemble::dense(&grammar, entries).map_err(|flaw| flaw.in_file(&self.name))
    }

    fn entries<T: Element, I: SparseIndex>(
        &mut self,
    ) -> Result<(Grammar<T>, Entries<T, I>), Error> {
        let codec =
            Codec::find().map_err(|cause| self.refuse(ErrorKind::InvalidArgument, cause))?;
        if self.header.field == Field::Complex && codec.field != Field::Complex {
            let cause = format!(
                "the values are complex, and cannot be read as {}",
                codec.name
            );
            return Err(self.refuse(ErrorKind::InvalidData, cause));
        }
        let grammar = Grammar {
            header: self.header,
            vector: self.vector,
            codec,
            underflow: self.underflow,
        };
        let entries = threads::run(&self.name, self.header.entries, || {
            let all = body::read(
                &mut self.input,
                &grammar,
                self.size_line,
                &mut self.progress,
            )?;
            assemble::check_one_triangle(&self.header, &all)?;
            assemble::check_array_diagonal(&grammar, &all)?;
            Ok::<_, Flaw>(all)
        })?;
        Ok((grammar, entries.map_err(|flaw| flaw.in_file(&self.name))?))
    }

    fn check_length(&self) -> Result<(), Error> {
        let Header {
            layout,
            field,
            entries,
            ..
        } = self.header;
        let indices = if layout == Layout::Array {
            0
        } else {
            2 - u64::from(self.vector)
        };
        let words =
            indices + u64::from(field != Field::Pattern) + u64::from(field == Field::Complex);
        // A word takes a digit and a separator at least.
        match self.input.capacity().map(|bytes| bytes / (2 * words)) {
            Some(most) if entries as u64 > most => {
                let cause = format!("{}, more than the file holds", self.header.claim());
                Err(self.refuse(ErrorKind::InvalidData, cause))
            }
            _ => Ok(()),
        }
    }

    fn check_count<I: SparseIndex>(&self, count: usize, what: &str) -> Result<(), Error> {
        if I::try_from(count).is_ok() {
            return Ok(());
        }
        let bits = 8 * size_of::<I>();
        let cause = format!("{count} {what} are more than the index type i{bits} can count");
        Err(self.refuse(ErrorKind::InvalidData, cause))
    }

    fn check_room(&self, entries: u128, bytes_each: usize) -> Result<(), Error> {
        check_memory(entries.saturating_mul(bytes_each as u128)).map_err(|need| {
            self.refuse(
                ErrorKind::OutOfMemory,
                format!("{entries} entries need {need}"),
            )
        })
    }

    fn refuse(&self, kind: ErrorKind, cause: String) -> Error {
        Flaw {
            kind,
            line: self.size_line,
            cause,
        }
        .in_file(&self.name)
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Reader");
        fields
            .field("name", &self.name)
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}

fn cannot_read(name: &str, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("{name}: cannot read: {error}"))
}

/// For a failure before the text begins, which has no line.
fn cannot_open(name: &str, error: &io::Error) -> Error {
    let Flaw { kind, cause, .. } = Flaw::unreadable(0, error);
    Error::new(kind, format!("{name}: {cause}"))
}

/// Reads through the size line. Gives the header, whether it is a vector's, and that line's number.
fn header(input: &mut Input<'_>) -> Result<(Header, bool, u64), Flaw> {
    let mut block = Vec::new();
    let mut banner = None::<Banner>;
    let mut number = 0;
    loop {
        input
            .next_block(&mut block)
            .map_err(|error| Flaw::unreadable(number + 1, &error))?;
        if block.is_empty() {
            let cause = match banner {
                Some(_) => "the file ends before its size line",
                None if number == 0 => "the file is empty",
                None => "the file ends before its `%%MatrixMarket` banner",
            };
            return Err(Flaw::at(number.max(1), cause.into()));
        }
        let mut cursor = Cursor::new(&block);
        while !cursor.rest.is_empty() {
            let line = cursor.end_line();
            number += 1;
            let flaw = |cause| Flaw::at(number, cause);
            match banner {
                None => banner = Banner::parse(line).map_err(flaw)?,
                Some(banner) if Cursor::new(line).has_word() => {
                    input.put_back(cursor.rest);
                    return Ok((
                        banner.with_sizes(line).map_err(flaw)?,
                        banner.vector,
                        number,
                    ));
                }
                Some(_) => {}
            }
        }
    }
}
