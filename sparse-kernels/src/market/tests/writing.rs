use std::fs;

use num_complex::Complex;
use sparse_core::ErrorKind;

use super::*;
use crate::market::{self, Dense};

fn column<T>(values: Vec<T>) -> Triplets<T, i32> {
    let rows = values.len();
    Triplets {
        rows,
        cols: 2,
        row_ind: (0..rows as i32).collect(),
        col_ind: vec![1; rows],
        values,
    }
}

fn round_trip<T: Element>(values: impl IntoIterator<Item = T>) {
    let matrix = column(values.into_iter().collect());
    let back = open(text(&matrix).as_bytes(), 1000)
        .unwrap()
        .read::<T, i32>()
        .unwrap();
    assert_eq!(
        (&back.row_ind, &back.col_ind),
        (&matrix.row_ind, &matrix.col_ind)
    );
    for (got, expected) in back.values.into_iter().zip(matrix.values) {
        assert_eq!(got.to_slot(), expected.to_slot(), "{expected:?}");
    }
}

#[test]
fn every_bit_survives() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = [
        0,
        1,
        0x7fe << 52,
        0x7ff << 52,
        0x7ff << 52 | 1,
        0xfff << 51,
        u64::MAX >> 1,
    ];
    let edges = edges.into_iter().flat_map(|bits| [bits, bits | 1 << 63]);
    let bits: Vec<u64> = edges.chain((0..3000).map(|_| rng.u64(..))).collect();
    let single = |bits: u64| f32::from_bits((bits >> 32) as u32);
    round_trip(bits.iter().map(|&bits| f64::from_bits(bits)));
    round_trip(bits.iter().map(|&bits| single(bits)));
    round_trip(
        bits.iter()
            .map(|&bits| Complex::new(f64::from_bits(bits), f64::from_bits(!bits))),
    );
    round_trip(
        bits.iter()
            .map(|&bits| Complex::new(single(bits), single(!bits))),
    );
    round_trip(bits.iter().map(|&bits| bits as i64));
    round_trip(bits);
}

#[test]
fn many_batches_keep_their_order() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    pool.install(|| round_trip(0..70_000));
}

#[test]
fn the_text_is_plain_matrix_market() {
    let matrix = column(vec![2.0, -1.5e-300, f64::NAN]);
    assert_eq!(
        text(&matrix),
        file("coordinate real general\n3 2 3\n1 2 2\n2 2 -1.5e-300\n3 2 nan\n")
    );
    assert_eq!(
        text(&column::<i32>(vec![])),
        file("coordinate integer general\n0 2 0\n")
    );
    let mut bytes = Vec::new();
    Writer::new("memory", &mut bytes)
        .write_pattern(&matrix)
        .unwrap();
    assert_eq!(
        bytes,
        file("coordinate pattern general\n3 2 3\n1 2\n2 2\n3 2\n").as_bytes()
    );
}

#[test]
fn the_name_asks_for_gzip() {
    let folder = tempfile::tempdir().unwrap();
    let (path, matrix) = (
        folder.path().join("a.mtx.gz"),
        Dense {
            rows: 1,
            cols: 2,
            values: vec![0.1, 7.0],
        },
    );
    market::write_dense(&path, &matrix).unwrap();
    assert!(fs::read(&path).unwrap().starts_with(&[0x1f, 0x8b]));
    assert_eq!(market::read_dense(&path).unwrap(), matrix);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mtx");
    fs::write(&path, "old").unwrap();
    for (row_ind, cause) in [
        (vec![-1], "row -1"),
        (vec![1], "row 1"),
        (vec![], "0 row indices"),
    ] {
        let error = market::write(
            &path,
            &Triplets {
                row_ind,
                ..column(vec![1.0])
            },
        )
        .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let output = market::output::Output::open(&path).unwrap();
    let full_disk = output.fill(false, &mut |sink| {
        sink.write_all(b"half")?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(full_disk.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    for name in ["missing/a.mtx", "a.mtx/b.mtx", "new/", "."] {
        assert_eq!(
            Writer::create(folder.path().join(name)).unwrap_err().kind(),
            ErrorKind::Io
        );
    }
}

#[test]
#[cfg(unix)]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("a.mtx"), folder.path().join("link"));
    symlink("a.mtx", &link).unwrap();
    market::write(&link, &column(vec![1])).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    market::write(&link, &column(vec![2])).unwrap();
    assert_eq!(market::read(&path).unwrap(), column(vec![2]));
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o600
    );
}
