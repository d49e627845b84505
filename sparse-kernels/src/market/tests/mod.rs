mod archives;
mod fuzz;
mod reading;
mod refusals;
mod writing;

use std::io::Write;

use sparse_core::{Element, Error};

use super::{Reader, Triplets, Writer};

/// A file with the given end of its banner, and the rest.
fn file(text: &str) -> String {
    format!("%%MatrixMarket matrix {text}")
}

fn open(bytes: &[u8], block_bytes: usize) -> Result<Reader<'_>, Error> {
    Reader::start(
        "a.mtx".into(),
        Box::new(bytes),
        Some(bytes.len() as u64),
        block_bytes,
    )
}

/// Reads in blocks of several sizes, which must make no difference.
fn read<T: Element>(bytes: impl AsRef<[u8]>) -> Result<Triplets<T, i32>, String> {
    let in_blocks = |size| {
        let matrix = open(bytes.as_ref(), size).and_then(Reader::read);
        matrix.map_err(|error| error.to_string())
    };
    let whole = in_blocks(1 << 12);
    for size in [1, 2, 7] {
        assert_eq!(
            format!("{:?}", in_blocks(size)),
            format!("{whole:?}"),
            "blocks of {size}"
        );
    }
    whole
}

fn text<T: Element>(matrix: &Triplets<T, i32>) -> String {
    let mut bytes = Vec::new();
    Writer::new("memory", &mut bytes).write(matrix).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn entries<T: Element>(matrix: &Triplets<T, i32>) -> Vec<(i32, i32, T)> {
    let entry = |k: usize| (matrix.row_ind[k], matrix.col_ind[k], matrix.values[k]);
    (0..matrix.values.len()).map(entry).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
