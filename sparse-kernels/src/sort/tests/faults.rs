//! Bad input gets an error that names the cause, and the stream works on.

use sparse_core::IndexBase::{One, Zero};
use sparse_core::{ErrorKind, Stream};

use super::matrix::{TRANSPOSES, stream};
use super::{NUMBERED, scattered};
use crate::sort::*;

/// The error of transposing a matrix that is CSR or COO.
fn error(stream: &Stream, csr: bool, shape: Shape, first: &[i32], col: &[i32]) -> Error {
    let (first, col) = (stream.upload(first).unwrap(), stream.upload(col).unwrap());
    let mut out_first = stream
        .zeros::<i32>(if csr { shape.cols + 1 } else { col.len() })
        .unwrap();
    let [mut out_col, mut positions] = [(); 2].map(|()| stream.zeros::<i32>(col.len()).unwrap());
    let (from, to, payload) = (
        (&first, &col),
        (&mut out_first, &mut out_col),
        Payload::positions(&mut positions),
    );
    let launched = if csr {
        transpose_csr(stream, shape, from, to, payload)
    } else {
        transpose_coo(stream, shape, from, to, payload)
    };
    let error = launched.and_then(|()| stream.synchronize()).unwrap_err();
    let names_caller = error.to_string().contains(concat!(", called at ", file!()));
    assert_eq!(names_caller, error.kind() == ErrorKind::Fault, "{error}");
    error.without_caller()
}

#[test]
fn an_index_out_of_range_is_named() {
    let (stream, len) = (stream(), 5000);
    for (cols, bad) in [
        (10, 11),
        (3000, 0),
        (3000, i32::MIN),
        (3000, 3001),
        (1 << 30, -1),
    ] {
        let (shape, ones) = (
            Shape {
                rows: 10,
                cols,
                base: One,
            },
            vec![1; len],
        );
        let mut wrong = ones.clone();
        wrong[4500] = bad;
        let found = error(&stream, false, shape, &ones, &wrong);
        let expected = format!(
            "kernel `transpose_coo`: index {bad} in `col_ind` is out of range ({cols} columns, base one)"
        );
        assert_eq!(
            (found.kind(), found.to_string()),
            (ErrorKind::Fault, expected)
        );
        let expected = format!(
            "kernel `transpose_coo`: index {bad} in `row_ind` is out of range (10 rows, base one)"
        );
        assert_eq!(
            error(&stream, false, shape, &wrong, &ones).to_string(),
            expected
        );
    }
    let no_columns = error(
        &stream,
        true,
        Shape {
            rows: 1,
            cols: 0,
            base: Zero,
        },
        &[0, 1],
        &[0],
    );
    assert!(
        no_columns
            .to_string()
            .ends_with("index 0 in `col_ind` is out of range (0 columns, base zero)")
    );
    scattered(1, 50, 50, 100, One).check::<_, i32>(&stream, &TRANSPOSES, &NUMBERED);
}

#[test]
fn bad_offsets_are_named() {
    let stream = stream();
    for (offsets, expected) in [
        (
            &[0, 4, 0, 4][..],
            "the offsets in `row_ptr` fall at element 2",
        ),
        (&[0, 9, 4], "the offsets in `row_ptr` fall at element 2"),
        (&[0, -1, 4], "the offsets in `row_ptr` fall at element 1"),
        (&[1, 2, 4], "`row_ptr` starts at 1, not at the base, 0"),
        (&[-1, 2, 4], "`row_ptr` starts at -1, not at the base, 0"),
        (
            &[0, 2, 5],
            "`row_ptr` ends at 5, not at the base plus the number of entries, 4",
        ),
        (
            &[0],
            "`row_ptr` ends at 0, not at the base plus the number of entries, 4",
        ),
    ] {
        let shape = Shape {
            rows: offsets.len() - 1,
            cols: 3,
            base: Zero,
        };
        let found = error(&stream, true, shape, offsets, &[0, 1, 2, 0]);
        assert_eq!(
            found.to_string(),
            format!("kernel `transpose_csr`: {expected}")
        );
    }
}

#[test]
fn wrong_lengths_and_sizes_are_refused() {
    let stream = stream();
    let shape = Shape {
        rows: 2,
        cols: 2,
        base: One,
    };
    for (csr, shape, expected) in [
        (
            true,
            shape,
            "`transpose_csr`: `row_ptr` has length 2, but must have length 3",
        ),
        (
            false,
            shape,
            "`transpose_coo`: `row_ind` has length 2, but must have length 1",
        ),
        (
            false,
            Shape {
                cols: 1 << 31,
                ..shape
            },
            "`transpose_coo`: 2147483648 columns do not fit `i32` indices",
        ),
    ] {
        let found = error(&stream, csr, shape, &[1, 2], &[1]);
        assert_eq!(
            (found.kind(), &found.to_string()[..]),
            (ErrorKind::InvalidArgument, expected)
        );
    }
}
