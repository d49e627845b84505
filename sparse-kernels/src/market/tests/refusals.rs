use sparse_core::ErrorKind;

use super::*;

#[track_caller]
fn refused<T: Element>(bytes: impl AsRef<[u8]>, line: u64, cause: &str) {
    let message = read::<T>(bytes).unwrap_err();
    assert!(
        message.starts_with(&format!("a.mtx:{line}: ")) && message.contains(cause),
        "{message}"
    );
}

#[test]
fn bad_headers() {
    refused::<f64>("", 1, "the file is empty");
    refused::<f64>("% title\n2 2 0\n", 2, "expected a banner");
    refused::<f64>("PK\x03\x04\x1b[2J", 1, "binary data");
    for (text, line, cause) in [
        (
            "sparse real general\n",
            1,
            "layout is `sparse`, not one of: coordinate, array",
        ),
        ("coordinate real\n", 1, "ends before its symmetry"),
        (
            "coordinate real general symmetric\n",
            1,
            "both `general` and `symmetric`",
        ),
        ("array pattern general\n", 1, "cannot be `pattern`"),
        (
            "array real general\n% note\n",
            2,
            "ends before its size line",
        ),
        (
            "coordinate real general\n2 2\n",
            2,
            "lacks the number of entries",
        ),
        ("array real general\n2 2 3\n1 1 1\n", 2, "goes on with `3`"),
        ("array real general\n-2 2\n", 2, "rows, `-2`, is negative"),
        (
            "array real general\n2 2.5\n",
            2,
            "columns: `2.5` is not a whole number",
        ),
        (
            "array real symmetric\n2 3\n",
            2,
            "is square, but this one is 2 x 3",
        ),
        (
            "coordinate complex general\n2 2 0\n",
            2,
            "complex, and cannot be read as f64",
        ),
    ] {
        refused::<f64>(file(text), line, cause);
    }
}

#[test]
fn bad_entries() {
    for (body, line, cause) in [
        ("0 1 1", 4, "the row index is `0`, but indices count from 1"),
        ("1 -1 1", 4, "the column index is `-1`"),
        ("\n%\n3 1 1", 6, "the row index `3` is past the last row, 2"),
        ("1 18446744073709551617 1", 4, "past the last column, 3"),
        ("1.5 1 1", 4, "the row index `1.5` is not a whole number"),
        ("1", 4, "ends before the column index"),
        ("1 1\n2", 4, "has no value"),
        ("1 1 1 0", 4, "goes on with `0`"),
        (
            "1 1 1,5",
            4,
            "`1,5` is not a number (numbers are separated by spaces",
        ),
        ("1 1 1.5x", 4, "`1.5x` is not a number"),
        ("1 1 1.5e", 4, "`1.5e` is not a number"),
        ("1 1 1.5-2", 4, "`1.5-2` is not a number"),
        ("1 1 \x1b[2J", 4, "`\\u{1b}[2J` is not a number"),
        ("1 1 1e309", 4, "`1e309` is too large for f64"),
        ("% no more", 4, "ends after 1 entries; the size line says 2"),
        ("1 1 1\n\n2 2 2\nrubbish", 6, "more entries than the 2"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = file(&format!("coordinate real general\n2 3 2\n1 1 1\n{body}\n"));
            refused::<f64>(text.replace('\n', end), line, cause);
        }
    }
}

#[test]
fn values_that_contradict_the_banner_or_the_type() {
    let one = |kind: &str, entry: &str| file(&format!("coordinate {kind}\n2 2 1\n{entry}\n"));
    refused::<f64>(
        one("integer general", "1 1 1.5"),
        3,
        "`1.5` is not a whole number",
    );
    refused::<i64>(
        one("real general", "1 1 1.5"),
        3,
        "`1.5` is not a whole number",
    );
    refused::<i8>(
        one("integer general", "1 1 128"),
        3,
        "`128` does not fit i8",
    );
    refused::<f32>(one("real general", "1 1 1e39"), 3, "too large for f32");
    refused::<f64>(
        one("pattern general", "1 1 5"),
        3,
        "after one `coordinate pattern` entry",
    );
    refused::<num_complex::Complex32>(one("complex general", "1 1 5"), 3, "imaginary part");
    refused::<f64>(
        one("real skew-symmetric", "1 1 5"),
        3,
        "only zeros on its diagonal",
    );
    refused::<i8>(
        one("integer skew-symmetric", "2 1 -128"),
        3,
        "mirror image of -128",
    );
    let both = file("coordinate real symmetric\n2 2 3\n2 1 5\n2 2 1\n1 2 5\n");
    refused::<f64>(both, 5, "(2, 1) as well as (1, 2)");
}

#[test]
fn claims_are_weighed_at_the_size_line() {
    for (text, cause) in [
        (
            "coordinate real general\n9 9 1000000000",
            "more than the file holds",
        ),
        (
            "coordinate real general\n2147483648 9 1",
            "rows are more than the index type i32",
        ),
        (
            "coordinate real general\n9 1e30 1",
            "more than any index type",
        ),
        ("array real general\n1e10 1e10", "more than memory can hold"),
    ] {
        let text = file(&format!("{text}\nrubbish\n"));
        refused::<f64>(&text, 2, cause);
        refused::<f64>(gzip(text), 2, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn more_than_memory_is_refused_where_the_length_is_unknown() {
    let text = file("coordinate real general\n1e9 1e9 1e15\nrubbish\n");
    let reader = || Reader::new("pipe", text.as_bytes()).unwrap();
    for error in [
        reader().read::<f64, i64>().unwrap_err(),
        reader().read_dense::<u8>().unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert!(error.to_string().starts_with("pipe:2: "), "{error}");
    }
}

#[test]
fn a_gzip_file_cut_anywhere_or_altered() {
    let mut whole = gzip(file("array real general\n2 1\n1\n2\n"));
    for length in 2..whole.len() {
        let message = read::<f64>(&whole[..length]).unwrap_err();
        assert!(
            message.ends_with("the gzip data is cut short"),
            "{length}: {message}"
        );
    }
    let checksum = whole.len() - 8;
    whole[checksum] ^= 1;
    refused::<f64>(whole, 5, "damaged gzip data");
}

#[test]
fn an_endless_line() {
    let message = Reader::new("endless", std::io::repeat(b'%'))
        .unwrap_err()
        .to_string();
    assert_eq!(message, "endless:1: the line is longer than 16 MiB");
}

#[test]
fn a_hermitian_diagonal_is_real() {
    use num_complex::Complex64;
    let coordinate = file("coordinate complex hermitian\n2 2 2\n2 2 1 1e-17\n2 1 1 1\n");
    refused::<Complex64>(coordinate, 3, "entry (2, 2) has an imaginary part");
    let array = |last| {
        file(&format!(
            "array complex hermitian\n3 3\n1 0\n2 1\n3 1\nnan -0\n5 1\n6 {last}\n"
        ))
    };
    refused::<Complex64>(array("1"), 8, "entry (3, 3) has an imaginary part");
    assert_eq!(read::<Complex64>(array("0")).unwrap().values.len(), 9);
}

#[test]
fn the_count_of_an_array_is_explained() {
    for (text, line, cause) in [
        (
            "general\n1 1\n1\n2",
            4,
            "too many values: a 1 x 1 general array lists 1 value",
        ),
        (
            "skew-symmetric\n2 2\n0\n1\n0",
            4,
            "2 x 2 skew-symmetric array lists 1 value (those below the diagonal)",
        ),
        (
            "symmetric\n2 2\n1\n2",
            4,
            "after 2 entries; a 2 x 2 symmetric array lists 3 values (those on and",
        ),
        (
            "general\n900 900\n1",
            2,
            "lists 810000 values, more than the file holds",
        ),
    ] {
        refused::<f64>(file(&format!("array real {text}\n")), line, cause);
    }
}

#[test]
fn underflow_is_refused_on_request() {
    fn strictly<T: Element>(value: &str) -> Result<T, String> {
        let text = file(&format!(
            "array real general\n1 1\n{value}\n% the end of the file\n"
        ));
        assert!(read::<T>(&text).is_ok());
        let dense = open(text.as_bytes(), 1 << 12)
            .unwrap()
            .refuse_underflow()
            .read_dense();
        Ok(dense.map_err(|error| error.to_string())?.values[0])
    }
    for value in ["1e-50", "-1e-44", "+0.01D-60", "0.1-100"] {
        let wanted = format!("a.mtx:3: `{value}` is too small for f32");
        assert_eq!(strictly::<f32>(value), Err(wanted.clone()));
        assert_eq!(strictly::<num_complex::Complex32>(value), Err(wanted));
    }
    for zero in ["0", "-0.0e-51", "0.0D-99", "0.0-100"] {
        assert_eq!(strictly::<f32>(zero), Ok(0.0));
    }
    assert_eq!(strictly::<f32>("2e-38"), Ok(2e-38));
    assert_eq!(strictly::<f64>("5e-324"), Ok(5e-324));
    assert!(strictly::<f64>("1e-400").is_err());
}

#[test]
fn an_output_is_not_named_as_another_format() {
    let folder = tempfile::tempdir().unwrap();
    let ends = ".bz2 .xz .Z .ZIP .npz .mat .rb .csv .tar.gz .npy.gz";
    for end in ends.split(' ') {
        let error = Writer::create(folder.path().join(format!("a.mtx{end}"))).unwrap_err();
        let cause = format!("cannot write a `{end}` file: only Matrix Market text");
        assert!(error.to_string().contains(&cause), "{error}");
    }
    for name in ["a.mtx.gz", "a.gz", "a.txt", "a.mat.mtx", "format"] {
        Writer::create(folder.path().join(name)).unwrap();
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
