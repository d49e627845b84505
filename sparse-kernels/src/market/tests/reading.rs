use num_complex::{Complex64, c64};

use super::*;

fn value<T: Element>(field: &str, word: &str) -> T {
    read(file(&format!("array {field} general\n1 1\n{word}\n")))
        .unwrap()
        .values[0]
}

fn listed<T: Element>(text: &str) -> Vec<(i32, i32, T)> {
    entries(&read(file(text)).unwrap())
}

fn dense(text: &str) -> Vec<f64> {
    open(file(text).as_bytes(), 64)
        .unwrap()
        .read_dense()
        .unwrap()
        .values
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let clean = file("coordinate real general\n2 3 2\n1 3 1.5\n2 1 -2\n");
    let variants: [Vec<u8>; 18] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace(' ', "\t").into(),
        clean.replace('\n', " \n\n  % note\n# note\n\t").into(),
        clean.replace('\n', " % note\n").into(),
        clean.replace(' ', "\u{a0}").into(),
        clean.replace("general", "general (from the résumé)").into(),
        clean.to_uppercase().into(),
        clean.trim_end().into(),
        clean[1..].into(),
        format!("\n% title\n{clean}").into(),
        format!("\u{feff}{clean}").into(),
        [clean.as_bytes(), b"% caf\xe9\n"].concat(),
        file("coordinate double general\n+2 3.0 2\n1.000e+00 03 +1.5\n+2 1. -2.\n").into(),
        clean.replace("general", "unsymmetric").into(),
        gzip(&clean),
        gzip(format!("\u{feff}{clean}")),
        [gzip(&clean[..50]), gzip(&clean[50..])].concat(),
    ];
    for bytes in variants {
        let matrix = read::<f64>(&bytes).unwrap();
        assert_eq!((matrix.rows, matrix.cols), (2, 3));
        assert_eq!(
            entries(&matrix),
            [(0, 2, 1.5), (1, 0, -2.0)],
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn utf16_is_read_with_its_feature_and_named_without() {
    let text = format!("\u{feff}{}", file("array real general\r\n1 1\r\n2.5\r\n"));
    let outcome = read::<f64>(
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    if cfg!(feature = "utf16") {
        assert_eq!(outcome.unwrap().values, [2.5]);
    } else {
        assert!(outcome.unwrap_err().contains("the text is UTF-16"));
    }
}

#[test]
fn numbers_in_every_spelling() {
    let infinity = f64::INFINITY;
    for (words, expected) in [
        (
            "150 +150. 1.5E2 .15e+003 1.5D+02 1.5d2 15000Q-2 0.15+003",
            150.0,
        ),
        ("-0.25-101", -0.25e-101),
        ("inf +Inf INFINITY 1.#INF 1.#INF00", infinity),
        ("-inf -1.#INF", -infinity),
        ("-0 -1e-999", -0.0),
        ("4.9e-324", f64::from_bits(1)),
        ("nan NaN +NAN 1.#QNAN nan(snan) nan(0x0)", f64::NAN),
        ("-nan -nan(ind) -1.#IND00", -f64::NAN),
    ] {
        for word in words.split(' ') {
            assert_eq!(
                value::<f64>("real", word).to_bits(),
                expected.to_bits(),
                "{word}"
            );
        }
    }
    assert_eq!(value::<Complex64>("complex", "1D1 -2D-1"), c64(10.0, -0.2));
    assert_eq!(value::<Complex64>("integer", "-3"), c64(-3.0, 0.0));
}

#[test]
fn digits_of_every_length() {
    let numbers: Vec<i64> = (0..19)
        .map(|n| 1_234_567_890_987_654_321 / (-10i64).pow(n))
        .collect();
    let lines: String = numbers
        .iter()
        .map(|n| format!("{} 1 {n}\n", n.abs()))
        .collect();
    let text = file(&format!(
        "coordinate integer general\n2e18 1 19\n{lines}% padding\n"
    ));
    let matrix = open(text.as_bytes(), 4096)
        .unwrap()
        .read::<i64, i64>()
        .unwrap();
    assert_eq!(
        matrix.row_ind,
        numbers.iter().map(|n| n.abs() - 1).collect::<Vec<_>>()
    );
    assert_eq!(matrix.values, numbers);
}

#[test]
fn single_precision_is_rounded_once() {
    // Through f64 this lands exactly between two f32s, and then on the lower.
    assert_eq!(
        value::<f32>("real", "1.00000005960464478"),
        1.0 + f32::EPSILON
    );
    assert_eq!(value::<f32>("real", "1e-70"), 0.0);
}

#[test]
fn integers_are_exact() {
    assert_eq!(value::<i64>("integer", "9007199254740993"), (1 << 53) + 1);
    assert_eq!(
        value::<i64>("real", "-9.0071992547409930D+15"),
        -(1 << 53) - 1
    );
    assert_eq!(value::<i64>("integer", "-9223372036854775808"), i64::MIN);
    assert_eq!(
        value::<u64>("unsigned-integer", "18446744073709551615"),
        u64::MAX
    );
    assert_eq!(value::<u8>("real", "1200e-1"), 120);
    assert_eq!(value::<f64>("integer", "9007199254740993"), 2f64.powi(53));
}

#[test]
fn mirror_images_follow_their_entries() {
    let body = "2 2 2\n1 1 4 0\n2 1 1 2\n";
    for (symmetry, mirror) in [("symmetric", c64(1.0, 2.0)), ("Hermitian", c64(1.0, -2.0))] {
        let expected = [(0, 0, c64(4.0, 0.0)), (1, 0, c64(1.0, 2.0)), (0, 1, mirror)];
        assert_eq!(
            listed(&format!("coordinate complex {symmetry}\n{body}")),
            expected
        );
    }
    let skew = listed("coordinate integer skew-symmetric\n2 2 2\n1 2 3\n2 2 0\n");
    assert_eq!(skew, [(0, 1, 3), (1, 0, -3), (1, 1, 0)]);
    let either_side = listed("coordinate pattern symmetric\n3 3 3\n1 2\n3 1\n3 1\n");
    assert_eq!(
        either_side,
        [
            (0, 1, 1),
            (1, 0, 1),
            (2, 0, 1),
            (0, 2, 1),
            (2, 0, 1),
            (0, 2, 1)
        ]
    );
}

#[test]
fn arrays_run_down_the_columns() {
    let general = listed("array integer general\n2 2 4\n1\n0\n3\n4\n");
    assert_eq!(general, [(0, 0, 1), (1, 0, 0), (0, 1, 3), (1, 1, 4)]);
    assert_eq!(
        dense("array real symmetric\n2 2\n1\n2\n3\n"),
        [1.0, 2.0, 2.0, 3.0]
    );
    let skew = dense("array real skew-symmetric\n3 3\n1\n2\n3\n");
    assert_eq!(skew, [0.0, 1.0, 2.0, -1.0, 0.0, 3.0, -2.0, -3.0, 0.0]);
}

#[test]
fn a_dense_reading_sums_repeats() {
    assert_eq!(
        dense("coordinate real general\n3 1 3\n3 1 1\n1 1 2\n3 1 4\n"),
        [2.0, 0.0, 5.0]
    );
}

#[test]
fn a_vector_is_one_column() {
    let vector = read("%%MatrixMarket vector coordinate real general\n4 1\n3 0.5\n").unwrap();
    assert_eq!(
        (vector.rows, vector.cols, entries(&vector)),
        (4, 1, vec![(2, 0, 0.5)])
    );
}

#[test]
fn sizes_alone_take_neither_time_nor_memory() {
    let huge = 1usize << 60;
    for text in [
        format!("array real general\n0 {huge}"),
        format!("coordinate real general\n{huge} {huge} 0"),
    ] {
        let matrix = open(file(&text).as_bytes(), 64)
            .unwrap()
            .read::<f64, i64>()
            .unwrap();
        assert_eq!((matrix.cols, matrix.values.capacity()), (huge, 0));
    }
}

#[test]
fn progress_rises_to_one() {
    let text = file(&format!(
        "array real general\n9999 1\n{}",
        "1\n".repeat(9999)
    ));
    let mut shares = Vec::new();
    let reader = open(text.as_bytes(), 2)
        .unwrap()
        .on_progress(|share| shares.push(share));
    reader.read_dense::<f32>().unwrap();
    assert!(shares.is_sorted() && shares[0] < 1.0 && shares.last() == Some(&1.0));
}
