use super::*;

/// An archive of 1 x 1 matrices, each with the given text as its value.
fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, value) in files {
        let text = file(&format!("array real general\n1 1\n{value}\n"));
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        builder
            .append_data(&mut header, path, text.as_bytes())
            .unwrap();
    }
    builder.into_inner().unwrap()
}

fn value(name: &str, bytes: &[u8]) -> Result<f64, String> {
    let dense = Reader::new(name, bytes).and_then(Reader::read_dense);
    Ok(dense.map_err(|error| error.to_string())?.values[0])
}

#[test]
fn the_matrix_bears_the_name_of_the_folder_or_the_archive() {
    let collection = archive(&[("m/m_b.mtx", "1"), ("m/m.mtx", "2"), ("m/m_x.mtx", "3")]);
    for name in ["m.tar.gz", "downloads/m (1).tar.gz", "standard input"] {
        assert_eq!(value(name, &gzip(&collection)), Ok(2.0));
    }
    assert_eq!(value("m.tar", &collection), Ok(2.0));

    let flat = archive(&[("a.mtx", "1"), ("b.1.mtx", "2")]);
    assert_eq!(value("here/b.1.tgz", &gzip(&flat)), Ok(2.0));
    let long = "n".repeat(120);
    assert_eq!(
        value("-", &archive(&[(&format!("{long}/{long}.mtx"), "4")])),
        Ok(4.0)
    );
}

#[test]
fn an_archive_with_no_such_matrix_or_two_is_refused() {
    for (files, cause) in [
        (
            [("a.mtx", "1"), ("m/b.mtx", "2")],
            "it holds [`a.mtx`, `m/b.mtx`]",
        ),
        (
            [("a/a.mtx", "1"), ("b/b.mtx", "2")],
            "a second matrix, `b/b.mtx`",
        ),
        (
            [("b.mtx", "1"), ("m/m.mtx", "x")],
            "m.tar.gz(m/m.mtx):3: `x` is not a number",
        ),
    ] {
        let message = value("m.tar.gz", &gzip(archive(&files))).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_archive_that_is_cut_or_altered_is_refused() {
    let plain = archive(&[("m/m_b.mtx", "1"), ("m/m.mtx", "12345"), ("m/m_x.mtx", "3")]);
    let mut zipped = gzip(&plain);
    for length in 2..zipped.len() {
        let message = value("m.tar.gz", &zipped[..length]).unwrap_err();
        assert!(message.contains("cut short"), "{length}: {message}");
    }
    let checksum = zipped.len() - 8;
    zipped[checksum] ^= 1;
    assert!(
        value("m.tar.gz", &zipped)
            .unwrap_err()
            .contains("damaged gzip")
    );

    let digits = plain
        .windows(5)
        .position(|bytes| bytes == b"12345")
        .unwrap();
    for length in [700, 1100, digits + 2] {
        let message = value("m.tar", &plain[..length]).unwrap_err();
        assert!(message.contains("cut short"), "{length}: {message}");
    }
}

#[test]
fn text_that_spells_the_mark_is_no_archive() {
    let mut text = file("array real general\n%");
    text += &"m".repeat(257 - text.len());
    text += "ustar  d\n1 1\n7\n";
    assert_eq!(value("a.mtx", text.as_bytes()), Ok(7.0));
}
