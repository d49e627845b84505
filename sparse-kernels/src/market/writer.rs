//! Matrices as text, formatted on all cores.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use sparse_core::{Element, Error, ErrorKind, SparseIndex};

use super::header::Field;
use super::matrix::{Dense, Triplets, position};
use super::number::{Codec, write_integer};
use super::output::Output;
use super::progress::Progress;
use super::threads;

const LINES_PER_BLOCK: usize = 4096;
const BLOCKS_PER_THREAD: usize = 4;

/// Ends of names, in lower case, that promise a compression, an archive or a format that is not written.
const OTHER_FORMATS: &[&str] = &[
    ".br", ".bz", ".bz2", ".lz", ".lz4", ".lzma", ".lzo", ".xz", ".z", ".zst", ".zstd", ".7z",
    ".rar", ".tar", ".taz", ".tbz", ".tbz2", ".tgz", ".txz", ".tzst", ".zip", ".csv", ".h5",
    ".hdf5", ".json", ".mat", ".npy", ".npz", ".parquet", ".rb",
];

/// The destination of one matrix.
///
/// Each value is written with the fewest digits that read back as the same bits. The field follows
/// the element type, and the symmetry is always `general`.
pub struct Writer<'a> {
    name: String,
    output: Output<'a>,
    gzip: bool,
    progress: Progress<'a>,
}

impl<'a> Writer<'a> {
    /// Checks that `path` can be written. A file there stays as it is until the whole matrix is on
    /// the disk, and is then replaced in one step. A name that ends in `.gz` is gzipped. One that
    /// promises another format, such as `.xz`, `.tar.gz` or `.npz`, is refused.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.display().to_string();
        if let Some(end) = other_format(&name) {
            let cause = "only Matrix Market text is written, plain or gzipped as `.mtx.gz`";
            let message = format!("{name}: cannot write a `{end}` file: {cause}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let output = Output::open(path).map_err(|error| cannot_write(&name, &error))?;
        let gzip = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        Ok(Writer {
            name,
            output,
            gzip,
            progress: Box::new(|_| ()),
        })
    }

    /// Writes plain text to any sink. Errors call it `name`.
    pub fn new(name: &str, sink: impl Write + Send + 'a) -> Self {
        let output = Output::Stream(Box::new(sink));
        Writer {
            name: name.into(),
            output,
            gzip: false,
            progress: Box::new(|_| ()),
        }
    }

    /// Has `report` called now and then with the share of the entries written, from 0 to 1.
    #[must_use]
    pub fn on_progress(mut self, report: impl FnMut(f64) + Send + 'a) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// The file that holds the text until it is whole, for a signal handler to remove.
    #[doc(hidden)]
    pub fn draft(&self) -> Option<&Path> {
        match &self.output {
            Output::File { draft, .. } => Some(draft),
            Output::Stream(_) => None,
        }
    }

    /// Writes something other than a matrix, with the same care.
    #[doc(hidden)]
    pub fn write_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        let written = self
            .output
            .fill(self.gzip, &mut |sink| sink.write_all(bytes));
        written.map_err(|error| cannot_write(&self.name, &error))
    }

    /// Writes a coordinate file with every entry, in the order given.
    pub fn write<T: Element, I: SparseIndex>(self, matrix: &Triplets<T, I>) -> Result<(), Error> {
        let codec = Codec::find().map_err(|cause| self.refuse(&cause))?;
        self.coordinates(matrix, Some(codec))
    }

    /// Writes a coordinate file of the field `pattern`: the positions without their values.
    pub fn write_pattern<T: Element, I: SparseIndex>(
        self,
        matrix: &Triplets<T, I>,
    ) -> Result<(), Error> {
        self.coordinates(matrix, None)
    }

    /// Writes an array file.
    pub fn write_dense<T: Element>(self, matrix: &Dense<T>) -> Result<(), Error> {
        let Dense {
            rows,
            cols,
            ref values,
        } = *matrix;
        let codec = Codec::find().map_err(|cause| self.refuse(&cause))?;
        let count = values.len();
        if rows.checked_mul(cols) != Some(count) {
            return Err(self.refuse(&format!("a {rows} x {cols} matrix has {count} values")));
        }
        let header = format!("array {} general\n{rows} {cols}", codec.field);
        self.lines(&header, count, |k, text| (codec.write)(values[k], text))
    }

    fn coordinates<T: Element, I: SparseIndex>(
        self,
        matrix: &Triplets<T, I>,
        codec: Option<&Codec<T>>,
    ) -> Result<(), Error> {
        let Triplets {
            rows,
            cols,
            row_ind,
            col_ind,
            values,
        } = matrix;
        let count = values.len();
        for (indices, size, what) in [(row_ind, *rows, "row"), (col_ind, *cols, "column")] {
            check_indices(indices, count, size, what).map_err(|cause| self.refuse(&cause))?;
        }
        let field = codec.map_or(Field::Pattern, |codec| codec.field);
        let header = format!("coordinate {field} general\n{rows} {cols} {count}");
        self.lines(&header, count, |k, text| {
            write_integer(position(row_ind[k]) + 1, text);
            text.push(b' ');
            write_integer(position(col_ind[k]) + 1, text);
            if let Some(codec) = codec {
                text.push(b' ');
                (codec.write)(values[k], text);
            }
        })
    }

    /// Writes the header and `count` lines, formatting one batch while the last is stored.
    fn lines(
        self,
        header: &str,
        count: usize,
        line: impl Fn(usize, &mut Vec<u8>) + Sync,
    ) -> Result<(), Error> {
        let Writer {
            name,
            output,
            gzip,
            mut progress,
        } = self;
        let block = |first: usize| {
            let mut text = Vec::new();
            for k in first..count.min(first + LINES_PER_BLOCK) {
                line(k, &mut text);
                text.push(b'\n');
            }
            text
        };
        let mut produce = |sink: &mut (dyn Write + Send)| {
            let step = LINES_PER_BLOCK * BLOCKS_PER_THREAD * rayon::current_num_threads();
            let mut ready = vec![format!("%%MatrixMarket matrix {header}\n").into_bytes()];
            let mut first = 0;
            while !ready.is_empty() {
                let blocks = (first..count.min(first + step)).into_par_iter();
                let (stored, next) = rayon::join(
                    || ready.iter().try_for_each(|text| sink.write_all(text)),
                    || blocks.step_by(LINES_PER_BLOCK).map(block).collect(),
                );
                stored?;
                progress(first as f64 / count.max(1) as f64);
                ready = next;
                first = count.min(first + step);
            }
            Ok(())
        };
        let written = threads::run(&name, count, || output.fill(gzip, &mut produce))?;
        written.map_err(|error| cannot_write(&name, &error))
    }

    fn refuse(&self, cause: &str) -> Error {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("{}: cannot write: {cause}", self.name),
        )
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Writer")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// The end of `name` that promises another format, gzipped or not: `.tar.gz` for `a.tar.gz`.
fn other_format(name: &str) -> Option<&str> {
    let lower_case = name.to_ascii_lowercase();
    let unzipped = lower_case.strip_suffix(".gz").unwrap_or(&lower_case);
    let end = OTHER_FORMATS.iter().find(|end| unzipped.ends_with(*end))?;
    Some(&name[unzipped.len() - end.len()..])
}

fn cannot_write(name: &str, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("{name}: cannot write: {error}"))
}

fn check_indices<I: SparseIndex>(
    indices: &[I],
    count: usize,
    size: usize,
    what: &str,
) -> Result<(), String> {
    if indices.len() != count {
        return Err(format!(
            "there are {count} values and {} {what} indices",
            indices.len()
        ));
    }
    match indices.iter().position(|&index| position(index) >= size) {
        Some(k) => Err(format!(
            "entry {k} has {what} {:?}, outside 0..{size}",
            indices[k]
        )),
        None => Ok(()),
    }
}
