//! Random files in random spellings, which must read as the matrix that they were made from; then
//! the same files damaged, which must give a sound matrix or an error with a line.
//!
//! `SPARSE_FUZZ_SECONDS` makes the run last that long, on fresh cases. `SPARSE_FUZZ_SEED` picks the
//! first case.

use std::time::{Duration, Instant};

use fastrand::Rng;
use num_complex::{Complex32, Complex64, c64};

use super::*;

const SHORT_RUN: u64 = 1500;

/// What damage puts into a file, separated by `|`.
const FRAGMENTS: &str = "\n|\r| |%|#|-|+|.|e|D|0|1|9|\0|é|\u{a0}|\u{feff}|nan|nan(0x|)|inf|1.#INF|e400|\
    e-400|+100|e2147483648|2147483647|2147483648|9223372036854775807|-9223372036854775808|\
    18446744073709551616|array|coordinate|vector|pattern|complex|integer|skew-|symmetric|general";

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn number(rng: &mut Rng, whole: bool) -> (String, f64) {
    let value = match rng.u8(..3) {
        _ if whole => f64::from(rng.i32(..) >> rng.u8(..32)),
        0 => f64::from(rng.i16(..)) / 64.0,
        1 => rng.f64(),
        _ => Some(f64::from_bits(rng.u64(..)))
            .filter(|value| !value.is_nan())
            .unwrap_or(f64::INFINITY),
    };
    let text = match rng.u8(..4) {
        0 => format!("{value}"),
        1 => format!("{value:+E}"),
        2 => format!("{value:.17e}"),
        _ => format!("{value:e}").replace('e', pick(rng, &["D", "d", "Q"])),
    };
    (text, value)
}

/// A good file, and its entries.
fn generate(rng: &mut Rng) -> (Vec<u8>, Vec<(i32, i32, Complex64)>) {
    let symmetry = pick(
        rng,
        &[
            "general",
            "general",
            "symmetric",
            "skew-symmetric",
            "hermitian",
        ],
    );
    let field = pick(rng, &["real", "complex", "integer", "pattern"]);
    let array = field != "pattern" && rng.bool();
    let rows = rng.i32(0..6);
    let cols = if symmetry == "general" {
        rng.i32(0..6)
    } else {
        rows
    };
    let mut places: Vec<_> = (0..cols)
        .flat_map(|j| (0..rows).map(move |i| (i, j)))
        .collect();
    places
        .retain(|(i, j)| symmetry == "general" || i > j || i == j && symmetry != "skew-symmetric");
    let mut sizes = format!("{rows} {cols}");
    if !array {
        places = (0..rng.usize(..12))
            .filter_map(|_| rng.choice(&places).copied())
            .collect();
        sizes += &format!(" {}", places.len());
    }
    let layout = if array { "array" } else { "coordinate" };
    let mut lines = vec![file(&format!("{layout} {field} {symmetry}")), sizes];
    let mut entries = Vec::new();
    for (i, j) in places {
        let ((re_text, re), (im_text, im)) = (number(rng, field == "integer"), number(rng, false));
        let (words, value) = match field {
            "complex" if symmetry == "hermitian" && i == j => {
                (format!("{re_text} 0"), c64(re, 0.0))
            }
            "pattern" => (String::new(), c64(1.0, 0.0)),
            "complex" => (format!("{re_text} {im_text}"), c64(re, im)),
            _ => (re_text, c64(re, 0.0)),
        };
        lines.push(if array {
            words
        } else {
            format!("{} {} {words}", i + 1, j + 1)
        });
        entries.push((i, j, value));
        match symmetry {
            "symmetric" if i != j => entries.push((j, i, value)),
            "hermitian" if i != j => entries.push((j, i, value.conj())),
            "skew-symmetric" => entries.push((j, i, -value)),
            _ => {}
        }
    }
    let (mut text, end) = (String::new(), pick(rng, &["\n", "\n", "\n", "\r\n", "\r"]));
    for line in lines {
        text += &line.replace(' ', pick(rng, &[" ", " ", "\t", "   "]));
        text += pick(
            rng,
            &[
                end,
                end,
                end,
                end,
                " \n ",
                "\n\n",
                "\n% 1 1 1\n",
                " % note\n",
            ],
        );
    }
    (text.into(), entries)
}

fn damage(rng: &mut Rng, bytes: &mut Vec<u8>) {
    // A damaged banner ends the reading at once, so most damage falls after it.
    let first = if rng.u8(..8) == 0 {
        0
    } else {
        bytes.len().min(45)
    };
    let start = rng.usize(first..=bytes.len());
    let end = bytes.len().min(start + rng.usize(..4).pow(2));
    let fragments: Vec<_> = FRAGMENTS.split('|').collect();
    match rng.u8(..16) {
        0 => bytes.truncate(start),
        1 => bytes.extend_from_within(start..),
        2..5 => drop(bytes.drain(start..end)),
        5..7 => drop(bytes.splice(start..end, [rng.u8(..)])),
        _ => drop(bytes.splice(start..end, pick(rng, &fragments).bytes())),
    }
}

fn check_damaged<T: Element>(rng: &mut Rng, bytes: &[u8]) {
    let in_blocks = |size| {
        let matrix = open(bytes, size).and_then(Reader::read::<T, i32>);
        // Writing checks the indices, and its text tells all bit patterns apart.
        matrix
            .map(|matrix| text(&matrix))
            .map_err(|error| error.to_string())
    };
    let (outcome, in_pieces) = (in_blocks(1 << 12), in_blocks(rng.usize(1..40)));
    // How much of a damaged gzip stream comes out depends on how much is asked for.
    if bytes.starts_with(&[0x1f, 0x8b]) && outcome.is_err() {
        assert!(in_pieces.is_err());
    } else {
        assert_eq!(outcome, in_pieces);
    }
    // The quick reader declines lines that end in a lone CR: that holds it against the thorough one.
    if !bytes.starts_with(&[0x1f, 0x8b]) && !bytes.contains(&b'\r') && !bytes.contains(&0xff) {
        let lone: Vec<u8> = bytes
            .iter()
            .map(|&byte| if byte == b'\n' { b'\r' } else { byte })
            .collect();
        let thorough = open(&lone, 1 << 12).and_then(Reader::read::<T, i32>);
        assert_eq!(
            thorough
                .map(|matrix| text(&matrix))
                .map_err(|error| error.to_string()),
            outcome
        );
    }
    match outcome {
        Ok(written) => {
            let again = open(written.as_bytes(), 1 << 12)
                .unwrap()
                .read::<T, i32>()
                .unwrap();
            assert_eq!(text(&again), written);
        }
        Err(message) => {
            let line: u64 = message.split(':').nth(1).unwrap().parse().unwrap();
            assert!(
                line > 0 && message.len() < 700 && !message.contains(char::is_control),
                "{message}"
            );
        }
    }
    // With no length to hold the header against, and in the other ways of reading.
    let unmeasured = || Reader::new("a.mtx", bytes);
    if let Ok(matrix) = unmeasured().and_then(Reader::read::<T, i64>) {
        assert!(
            matrix
                .row_ind
                .iter()
                .all(|&row| (row as usize) < matrix.rows)
        );
        if matrix.rows.saturating_mul(matrix.cols) < 10_000
            && let Ok(dense) = unmeasured().and_then(Reader::read_dense::<T>)
        {
            assert_eq!(dense.values.len(), matrix.rows * matrix.cols);
        }
    }
}

fn case(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (mut bytes, expected) = generate(rng);
    let matrix = open(&bytes, rng.usize(1..200))
        .unwrap()
        .read::<Complex64, i32>()
        .unwrap();
    assert_eq!(entries(&matrix), expected);
    if rng.u8(..16) == 0 {
        bytes = gzip(bytes);
    }
    for _ in 0..rng.u8(1..4) {
        damage(rng, &mut bytes);
    }
    let checks = [
        check_damaged::<f64>,
        check_damaged::<Complex32>,
        check_damaged::<i64>,
        check_damaged::<u8>,
    ];
    checks[rng.usize(..checks.len())](rng, &bytes);
}

#[test]
fn fuzz() {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().expect(name))
    };
    let end = setting("SPARSE_FUZZ_SECONDS").map(|time| Instant::now() + Duration::from_secs(time));
    let fresh = end.map(|_| fastrand::u64(..));
    let first = setting("SPARSE_FUZZ_SEED").or(fresh).unwrap_or(0);
    let goes_on = |&done: &u64| end.map_or(done < SHORT_RUN, |end| Instant::now() < end);
    // The files are tiny: handing their blocks between threads would take most of the time.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    pool.install(|| {
        let mut cases = 0;
        for seed in (0..)
            .take_while(goes_on)
            .map(|done| first.wrapping_add(done))
        {
            assert!(
                std::panic::catch_unwind(|| case(seed)).is_ok(),
                "SPARSE_FUZZ_SEED={seed}"
            );
            cases += 1;
        }
        println!("{cases} cases from seed {first}");
    });
}
