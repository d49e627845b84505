//! Inputs and outputs by the names on the command line, with progress.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use sparse_kernels::market::{Dense, Header, Reader, Triplets, Writer};
use sparse_kernels::{Element, SparseIndex};

use crate::types::Stored;
use crate::{progress, signals};

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file whose header has been read.
pub struct Input {
    pub name: String,
    pub header: Header,
    reader: Reader<'static>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Input> {
        static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
        let (name, reader) = if is_standard(path) {
            let taken = STDIN_TAKEN.swap(true, Ordering::Relaxed);
            ensure!(!taken, "only one input can be `-`, standard input");
            let name = "standard input";
            (name.into(), Reader::new(name, io::stdin())?)
        } else {
            (path.display().to_string(), Reader::open(path)?)
        };
        Ok(Input {
            name,
            header: *reader.header(),
            reader,
        })
    }

    /// Such as `a.mtx is 3 x 4`.
    pub fn describe(&self) -> String {
        let Header { rows, cols, .. } = self.header;
        format!("{} is {rows} x {cols}", self.name)
    }

    /// The order of a matrix that has to be square for `purpose`.
    pub fn order(&self, purpose: &str) -> Result<usize> {
        ensure!(
            self.header.rows == self.header.cols,
            "{}, but only a square matrix can be {purpose}",
            self.describe()
        );
        Ok(self.header.rows)
    }

    /// A value that does not fit `T` is an error, be it too large or too small.
    pub fn read<T: Element, I: SparseIndex>(self) -> Result<Triplets<T, I>> {
        Ok(self.watched().refuse_underflow().read()?)
    }

    /// For a command that does not use the values, so that none is too small.
    pub fn read_positions<T: Element, I: SparseIndex>(self) -> Result<Triplets<T, I>> {
        Ok(self.watched().read()?)
    }

    pub fn read_dense<T: Element>(self) -> Result<Dense<T>> {
        Ok(self.watched().refuse_underflow().read_dense()?)
    }

    fn watched(self) -> Reader<'static> {
        let bar = progress::bar(&format!("reading {}", self.name));
        self.reader.on_progress(bar)
    }
}

/// A destination that is known to be writable, and is not touched until the result is there.
pub struct Output {
    /// `None` for standard output, where a bar would mingle with the text.
    name: Option<String>,
    writer: Writer<'static>,
}

impl Output {
    pub fn standard() -> Output {
        Output {
            name: None,
            writer: Writer::new("standard output", io::stdout()),
        }
    }

    pub fn create(path: &Path) -> Result<Output> {
        if is_standard(path) {
            return Ok(Output::standard());
        }
        let writer = Writer::create(path)?;
        if let Some(draft) = writer.draft() {
            signals::remove_on_signal(draft.to_owned())?;
        }
        Ok(Output {
            name: Some(path.display().to_string()),
            writer,
        })
    }

    pub fn write<T: Element, I: SparseIndex>(
        self,
        matrix: &Triplets<T, I>,
        stored: Stored,
    ) -> Result<()> {
        match stored {
            Stored::Pattern => Ok(self.watched().write_pattern(matrix)?),
            _ => self.write_values(matrix),
        }
    }

    pub fn write_values<T: Element, I: SparseIndex>(self, matrix: &Triplets<T, I>) -> Result<()> {
        Ok(self.watched().write(matrix)?)
    }

    pub fn write_dense<T: Element>(self, matrix: &Dense<T>) -> Result<()> {
        Ok(self.watched().write_dense(matrix)?)
    }

    pub fn write_bytes(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.watched().write_bytes(bytes.as_ref())?)
    }

    fn watched(self) -> Writer<'static> {
        match self.name {
            Some(name) => self
                .writer
                .on_progress(progress::bar(&format!("writing {name}"))),
            None => self.writer,
        }
    }
}
