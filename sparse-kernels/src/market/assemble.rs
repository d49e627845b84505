//! From what a file listed to the matrix that it means.

use rayon::prelude::*;
use sparse_core::{Element, SparseIndex};

use super::entries::{Entries, Grammar};
use super::flaw::Flaw;
use super::header::{Header, Layout, Symmetry};
use super::matrix::{Dense, Triplets, position};
use super::memory::reserve;

/// Refuses a symmetric file that lists an entry and its mirror image too: it may mean their sum,
/// or be a general matrix with the wrong banner.
pub(super) fn check_one_triangle<T: Element, I: SparseIndex>(
    header: &Header,
    entries: &Entries<T, I>,
) -> Result<(), Flaw> {
    let (Some(below), Some(above)) = (entries.first_below, entries.first_above) else {
        return Ok(());
    };
    let line = below.max(above);
    let mut listed = Vec::new();
    reserve(&mut listed, entries.listed, 0).map_err(|cause| Flaw::memory(line, cause))?;
    let off_diagonal = positions(entries).filter(|(row, col)| row != col);
    listed.extend(
        off_diagonal
            .step_by(2)
            .map(|(row, col)| (row.max(col), row.min(col), row < col)),
    );
    listed.par_sort_unstable();
    let mirrored = listed.windows(2).find_map(|pair| {
        let (row, col, is_above) = pair[0];
        (pair[1] == (row, col, !is_above)).then_some((row + 1, col + 1))
    });
    match mirrored {
        Some((i, j)) => {
            let symmetry = header.symmetry;
            let cause = format!(
                "from here on both triangles are listed, ({i}, {j}) as well as ({j}, {i}), but the \
                 banner says `{symmetry}`: list one of the two, or make the banner say `general`"
            );
            Err(Flaw::at(line, cause))
        }
        None => Ok(()),
    }
}

/// Refuses a Hermitian array file whose diagonal is not real. A value's place is not known while its
/// line is read, so the error is at the last line, and names the entry.
pub(super) fn check_array_diagonal<T: Element, I>(
    grammar: &Grammar<T>,
    entries: &Entries<T, I>,
) -> Result<(), Flaw> {
    let Header {
        layout,
        symmetry,
        rows,
        ..
    } = grammar.header;
    if (layout, symmetry) != (Layout::Array, Symmetry::Hermitian) {
        return Ok(());
    }
    // Each column is listed from the diagonal down.
    let mut at = 0;
    for col in 0..rows {
        let checked = grammar.check_hermitian_diagonal(col, entries.values[at]);
        checked.map_err(|cause| Flaw::at(entries.lines, cause))?;
        at += rows - col;
    }
    Ok(())
}

fn positions<T, I: SparseIndex>(entries: &Entries<T, I>) -> impl Iterator<Item = (usize, usize)> {
    let pairs = entries.row_ind.iter().zip(&entries.col_ind);
    pairs.map(|(&row, &col)| (position(row), position(col)))
}

/// Calls `visit` with each value of an array file, and each mirror image, in its place.
fn place_array<T: Element>(
    grammar: &Grammar<T>,
    values: &[T],
    mut visit: impl FnMut(usize, usize, T),
) -> Result<(), String> {
    let Header {
        symmetry,
        rows,
        cols,
        ..
    } = grammar.header;
    let first_row = |col: usize| match symmetry {
        Symmetry::General => 0,
        Symmetry::SkewSymmetric => col + 1,
        Symmetry::Symmetric | Symmetry::Hermitian => col,
    };
    let places = (0..cols).flat_map(|col| (first_row(col)..rows).map(move |row| (row, col)));
    // The values come first in the zip, which ends it at once for a matrix of no rows and very many columns.
    for (&value, (row, col)) in values.iter().zip(places) {
        visit(row, col, value);
        if symmetry != Symmetry::General && row != col {
            visit(col, row, grammar.mirror(value)?);
        }
    }
    Ok(())
}

pub(super) fn triplets<T: Element, I: SparseIndex>(
    grammar: &Grammar<T>,
    mut entries: Entries<T, I>,
) -> Result<Triplets<T, I>, String> {
    let Header {
        layout, rows, cols, ..
    } = grammar.header;
    if layout == Layout::Array {
        let listed = std::mem::take(&mut entries.values);
        let most = grammar.header.max_entries();
        reserve(&mut entries.row_ind, most, most)?;
        reserve(&mut entries.col_ind, most, most)?;
        reserve(&mut entries.values, most, most)?;
        place_array(grammar, &listed, |row, col, value| {
            entries.push(row, col, value)
        })?;
    }
    let Entries {
        row_ind,
        col_ind,
        values,
        ..
    } = entries;
    Ok(Triplets {
        rows,
        cols,
        row_ind,
        col_ind,
        values,
    })
}

/// The caller has checked that `rows * cols` values fit in memory.
pub(super) fn dense<T: Element>(
    grammar: &Grammar<T>,
    entries: Entries<T, i64>,
) -> Result<Dense<T>, Flaw> {
    let Header {
        layout,
        symmetry,
        rows,
        cols,
        ..
    } = grammar.header;
    if (layout, symmetry) == (Layout::Array, Symmetry::General) {
        return Ok(Dense {
            rows,
            cols,
            values: entries.values,
        });
    }
    let mut values = Vec::new();
    reserve(&mut values, rows * cols, 0).map_err(|cause| Flaw::memory(entries.lines, cause))?;
    values.resize(rows * cols, T::ZERO);
    let filled = match layout {
        Layout::Array => place_array(grammar, &entries.values, |row, col, value| {
            values[col * rows + row] = value
        }),
        Layout::Coordinate => sum_into(grammar, &entries, &mut values),
    };
    filled.map_err(|cause| Flaw::at(entries.lines, cause))?;
    Ok(Dense { rows, cols, values })
}

fn sum_into<T: Element>(
    grammar: &Grammar<T>,
    entries: &Entries<T, i64>,
    values: &mut [T],
) -> Result<(), String> {
    for ((row, col), &value) in positions(entries).zip(&entries.values) {
        let sum = &mut values[col * grammar.header.rows + row];
        // Adding to zero would lose the sign of -0 and the bits of a NaN.
        let next = if *sum == T::ZERO {
            Some(value)
        } else {
            (grammar.codec.add)(*sum, value)
        };
        *sum = next.ok_or_else(|| {
            let i = row + 1;
            let j = col + 1;
            let name = grammar.codec.name;
            format!("the sum of the entries at ({i}, {j}) does not fit {name}")
        })?;
    }
    Ok(())
}
