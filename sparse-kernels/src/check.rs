//! Checks of arguments, with the errors that name what is wrong.

use sparse_core::prelude::*;
use sparse_core::{Error, ErrorKind};

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

pub fn expect_len(
    what: &str,
    array: &str,
    len: usize,
    wanted: usize,
    why: &str,
) -> Result<(), Error> {
    if len == wanted {
        return Ok(());
    }
    Err(invalid(format!(
        "{what}: `{array}` has length {len}, but needs {wanted} ({why})"
    )))
}

/// The order of a matrix that has to be square.
pub fn square(what: &str, (rows, cols): (usize, usize)) -> Result<usize, Error> {
    if rows == cols {
        return Ok(rows);
    }
    Err(invalid(format!(
        "{what}: the matrix is {rows} x {cols}, but must be square"
    )))
}

/// Refuses a matrix whose last row, last column or last offset `I` cannot hold.
pub fn fits<I: SparseIndex>(
    what: &str,
    (rows, cols): (usize, usize),
    nnz: usize,
    base: IndexBase,
) -> Result<(), Error> {
    let largest = rows.max(cols).saturating_sub(1).max(nnz);
    if I::from_position(largest, base).is_some() {
        return Ok(());
    }
    let index = std::any::type_name::<I>();
    Err(invalid(format!(
        "{what}: {rows} x {cols} with {nnz} entries does not fit `{index}` indices"
    )))
}

/// Refuses an index that is not one of `count` positions. Waits.
pub fn indices<I: SparseIndex>(
    stream: &Stream,
    what: &str,
    array: &str,
    ind: &impl Array<I>,
    count: usize,
    base: IndexBase,
) -> Result<(), Error> {
    let first = base.first();
    let k = first_outside(stream, ind, first as i64, count)?;
    if k == ind.len() {
        return Ok(());
    }
    let (stored, end) = (element(stream, ind, k)?, first + count);
    Err(invalid(format!(
        "{what}: `{array}[{k}]` is {stored}, which is outside {first}..{end}"
    )))
}

/// Refuses anything but a permutation of `n` positions. Waits.
pub fn permutation<I: SparseIndex>(
    stream: &Stream,
    perm: &impl Array<I>,
    n: usize,
    base: IndexBase,
) -> Result<(), Error> {
    const WHAT: &str = "not a permutation of the rows";
    expect_len(WHAT, "perm", perm.len(), n, "the number of rows")?;
    indices(stream, WHAT, "perm", perm, n, base)?;
    let k = first_repeated(stream, perm, &mut stream.zeros(n)?, base)?;
    if k == n {
        return Ok(());
    }
    let stored = element(stream, perm, k)?;
    Err(invalid(format!(
        "{WHAT}: {stored} occurs more than once in `perm`"
    )))
}

pub fn element<T: Element>(stream: &Stream, array: &impl Array<T>, k: usize) -> Result<T, Error> {
    Ok(stream.download(&array.slice(k..k + 1)?)?[0])
}

/// Where the first value outside `first..first + count` is, or the length. The indices are read as
/// plain data, since loading one below the base would be a fault that cannot say whose it is.
#[sparse_kernel]
pub fn first_outside<T: Element>(ind: &[T], first: i64, count: usize) -> usize {
    let mut found = ind.len();
    for k in 0..ind.len() {
        let stored = ind[k] as i64;
        if stored < first || (stored - first) as usize >= count {
            found = found.min(k);
        }
    }
    found
}

/// Where the first value that occurs again is, or the length. `counts` starts as zeros.
#[sparse_kernel]
pub fn first_repeated<I: SparseIndex>(ind: &[I], counts: &mut [u64]) -> usize {
    for k in 0..ind.len() {
        counts[ind[k]] += 1;
    }
    let mut found = ind.len();
    for k in 0..ind.len() {
        if counts[ind[k]] > 1 {
            found = found.min(k);
        }
    }
    found
}
