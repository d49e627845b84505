//! One block of entry lines, parsed with no knowledge of the blocks before it.

use sparse_core::{Element, SparseIndex};

use super::cursor::{Cursor, quote};
use super::float::Underflow;
use super::header::{Field, Header, Layout, Symmetry};
use super::matrix;
use super::memory::reserve;
use super::number::Codec;
use super::quick;
use super::whole::whole_number;

/// What some lines held. A coordinate entry is followed by its mirror image, if it has one; an
/// array file fills `values` only, with what it lists.
pub(super) struct Entries<T, I> {
    pub row_ind: Vec<I>,
    pub col_ind: Vec<I>,
    pub values: Vec<T>,
    /// The entries before mirroring.
    pub listed: usize,
    pub lines: u64,
    /// The line of the first mirrored entry below the diagonal.
    pub first_below: Option<u64>,
    /// The same above the diagonal.
    pub first_above: Option<u64>,
}

impl<T: Element, I: SparseIndex> Entries<T, I> {
    pub fn after_lines(lines: u64) -> Self {
        Entries {
            row_ind: Vec::new(),
            col_ind: Vec::new(),
            values: Vec::new(),
            listed: 0,
            lines,
            first_below: None,
            first_above: None,
        }
    }

    fn clear(&mut self) {
        self.row_ind.clear();
        self.col_ind.clear();
        self.values.clear();
        self.listed = 0;
        self.lines = 0;
        self.first_below = None;
        self.first_above = None;
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, col: usize, value: T) {
        self.row_ind.push(matrix::index(row));
        self.col_ind.push(matrix::index(col));
        self.values.push(value);
    }

    /// Adds the lines that follow. There will be `most` entries in the end, or fewer.
    pub fn append(&mut self, next: &Self, most: usize) -> Result<(), String> {
        reserve(&mut self.row_ind, next.row_ind.len(), most)?;
        reserve(&mut self.col_ind, next.col_ind.len(), most)?;
        reserve(&mut self.values, next.values.len(), most)?;
        self.row_ind.extend_from_slice(&next.row_ind);
        self.col_ind.extend_from_slice(&next.col_ind);
        self.values.extend_from_slice(&next.values);
        let in_file = |line| self.lines + line;
        self.first_below = self.first_below.or(next.first_below.map(in_file));
        self.first_above = self.first_above.or(next.first_above.map(in_file));
        self.listed += next.listed;
        self.lines += next.lines;
        Ok(())
    }
}

/// A row, a column and a value.
type Entry<T> = (usize, usize, T);

/// How the entries of one file are read.
pub(super) struct Grammar<T: 'static> {
    pub header: Header,
    pub vector: bool,
    pub codec: &'static Codec<T>,
    pub underflow: Underflow,
}

impl<T: Element> Grammar<T> {
    /// Replaces `entries` by those of `text`, of which there may be `allowed`. After an error
    /// `entries.lines` is the number of lines before the bad one.
    pub fn parse<I: SparseIndex>(
        &self,
        text: &[u8],
        allowed: usize,
        entries: &mut Entries<T, I>,
    ) -> Result<(), String> {
        entries.clear();
        let mut rest = text;
        while !rest.is_empty() {
            let entry;
            (entry, rest) = match self.usual_line(rest) {
                Some((entry, rest)) => (Some(entry), rest),
                None => self.any_line(rest, entries.listed == allowed)?,
            };
            if let Some(entry) = entry {
                if entries.listed == allowed {
                    return Err(self.too_many());
                }
                self.store(entry, entries)?;
            }
            entries.lines += 1;
        }
        Ok(())
    }

    /// An entry as nearly all files write it, and the text after its line.
    #[inline(always)]
    fn usual_line<'a>(&self, text: &'a [u8]) -> Option<(Entry<T>, &'a [u8])> {
        let Header {
            layout,
            field,
            rows,
            cols,
            ..
        } = self.header;
        let index = |text, size| {
            let (index, rest) = quick::digits(text)?;
            (index.wrapping_sub(1) < size as u64).then(|| (index as usize - 1, rest))
        };
        let mut row = 0;
        let mut col = 0;
        let mut value = T::ONE;
        let mut rest = quick::indent(text);
        if layout == Layout::Coordinate {
            (row, rest) = index(rest, rows)?;
            if !self.vector {
                (col, rest) = index(quick::gap(rest)?, cols)?;
            }
        }
        if field != Field::Pattern {
            let word = if layout == Layout::Array {
                rest
            } else {
                quick::gap(rest)?
            };
            (value, rest) = (self.codec.quick)(word, field)?;
        }
        match quick::indent(rest) {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(((row, col, value), rest)),
            _ => None,
        }
    }

    /// The entry on the first line, if it has one, and the text after that line.
    #[cold]
    fn any_line<'a>(
        &self,
        text: &'a [u8],
        full: bool,
    ) -> Result<(Option<Entry<T>>, &'a [u8]), String> {
        let Header {
            layout, rows, cols, ..
        } = self.header;
        let mut cursor = Cursor::new(text);
        let mut entry = None;
        if cursor.has_word() {
            if full {
                return Err(self.too_many());
            }
            let indexed = layout == Layout::Coordinate;
            let row = if indexed {
                index(&mut cursor, "row", rows)?
            } else {
                0
            };
            let col = if indexed && !self.vector {
                index(&mut cursor, "column", cols)?
            } else {
                0
            };
            entry = Some((row, col, self.value(&mut cursor)?));
        }
        cursor.end_line();
        Ok((entry, cursor.rest))
    }

    fn too_many(&self) -> String {
        let count = self.header.entries;
        match self.header.layout {
            Layout::Coordinate => format!("more entries than the {count} of the size line"),
            Layout::Array => format!("too many values: {}", self.header.claim()),
        }
    }

    #[inline(always)]
    fn store<I: SparseIndex>(
        &self,
        (row, col, value): Entry<T>,
        entries: &mut Entries<T, I>,
    ) -> Result<(), String> {
        let Header {
            layout, symmetry, ..
        } = self.header;
        entries.listed += 1;
        if layout == Layout::Array {
            entries.values.push(value);
            // Only here is the line known, should the mirror image not fit the type.
            return self.mirror(value).map(drop);
        }
        entries.push(row, col, value);
        if symmetry != Symmetry::General && row != col {
            entries.push(col, row, self.mirror(value)?);
            let first_line = if row < col {
                &mut entries.first_above
            } else {
                &mut entries.first_below
            };
            first_line.get_or_insert(entries.lines + 1);
        } else if symmetry == Symmetry::SkewSymmetric && value != T::ZERO {
            return Err("a skew-symmetric matrix has only zeros on its diagonal".into());
        } else if symmetry == Symmetry::Hermitian {
            self.check_hermitian_diagonal(row, value)?;
        }
        Ok(())
    }

    pub fn check_hermitian_diagonal(&self, row: usize, value: T) -> Result<(), String> {
        if (self.codec.is_real)(value) {
            return Ok(());
        }
        let i = row + 1;
        Err(format!(
            "a hermitian matrix has a real diagonal, but entry ({i}, {i}) has an imaginary part"
        ))
    }

    /// Takes the value, which must be the last thing on its line.
    fn value(&self, cursor: &mut Cursor<'_>) -> Result<T, String> {
        let Header { layout, field, .. } = self.header;
        let value = match field {
            Field::Pattern => T::ONE,
            _ if cursor.has_word() => (self.codec.read)(cursor, field, self.underflow)?,
            _ => {
                return Err(format!(
                    "the line has no value, but the banner says `{field}`"
                ));
            }
        };
        if let Some(word) = cursor.word().map(quote) {
            return Err(format!(
                "the line goes on with {word} after one `{layout} {field}` entry"
            ));
        }
        Ok(value)
    }

    /// The value across the diagonal from `value`.
    #[inline(always)]
    pub fn mirror(&self, value: T) -> Result<T, String> {
        match self.header.symmetry {
            Symmetry::General | Symmetry::Symmetric => Ok(value),
            Symmetry::Hermitian => Ok(value.conj()),
            Symmetry::SkewSymmetric => (self.codec.negate)(value).ok_or_else(|| {
                format!(
                    "the mirror image of {value:?} does not fit {}",
                    self.codec.name
                )
            }),
        }
    }
}

/// Takes an index from 1 to `size`, and counts it from zero.
fn index(cursor: &mut Cursor<'_>, what: &str, size: usize) -> Result<usize, String> {
    let word = cursor
        .word()
        .ok_or_else(|| format!("the line ends before the {what} index"))?;
    let index = whole_number(word).map_err(|cause| format!("the {what} index {cause}"))?;
    if index < 1 {
        Err(format!(
            "the {what} index is {}, but indices count from 1",
            quote(word)
        ))
    } else if index > size as i128 {
        Err(format!(
            "the {what} index {} is past the last {what}, {size}",
            quote(word)
        ))
    } else {
        Ok(index as usize - 1)
    }
}
