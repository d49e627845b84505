//! What is wrong with a file, and where.

use std::io;

use sparse_core::{Error, ErrorKind};

/// An error that lacks only the file's name.
pub(super) struct Flaw {
    pub kind: ErrorKind,
    pub line: u64,
    pub cause: String,
}

impl Flaw {
    pub fn at(line: u64, cause: String) -> Flaw {
        Flaw {
            kind: ErrorKind::InvalidData,
            line,
            cause,
        }
    }

    pub fn memory(line: u64, cause: String) -> Flaw {
        Flaw {
            kind: ErrorKind::OutOfMemory,
            line,
            cause,
        }
    }

    /// For a failure to get the next block of lines.
    pub fn unreadable(line: u64, error: &io::Error) -> Flaw {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Flaw::at(line, "the gzip data is cut short".into()),
            io::ErrorKind::InvalidInput => Flaw::at(line, format!("damaged gzip data: {error}")),
            io::ErrorKind::InvalidData => Flaw::at(line, error.to_string()),
            _ => Flaw {
                kind: ErrorKind::Io,
                line,
                cause: format!("cannot read: {error}"),
            },
        }
    }

    pub fn in_file(self, name: &str) -> Error {
        Error::new(self.kind, format!("{name}:{}: {}", self.line, self.cause))
    }
}
