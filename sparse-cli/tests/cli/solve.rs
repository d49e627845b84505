use crate::{Folder, WIDE};

/// The second difference on `n` points.
fn laplacian(n: usize) -> String {
    let diagonal = (1..=n).map(|i| format!("{i} {i} 2\n"));
    let below = (1..n).map(|i| format!("{} {i} -1\n", i + 1));
    let entries: String = diagonal.chain(below).collect();
    format!(
        "coordinate real symmetric\n{n} {n} {}\n{entries}",
        2 * n - 1
    )
}

#[track_caller]
fn assert_close(file: &str, header: &str, expected: &[f64], tolerance: f64) {
    let words = file.strip_prefix(header).expect(file).split_whitespace();
    let values: Vec<f64> = words.map(|word| word.parse().unwrap()).collect();
    assert_eq!(values.len(), expected.len());
    for (value, expected) in values.iter().zip(expected) {
        assert!((value - expected).abs() <= tolerance, "{file}");
    }
}

#[test]
fn solves_for_ones_by_default() {
    let folder = Folder::with(&[("a", &laplacian(20))]);
    let parabola: Vec<_> = (1..=20).map(|i| f64::from(i * (21 - i)) / 2.0).collect();
    for (options, tolerance) in [
        ("", 1e-9),
        ("--no-jacobi", 1e-9),
        ("--precision single", 1e-2),
    ] {
        let x = folder.writes(&format!("solve a {options}"));
        assert_close(&x, "array real general\n20 1\n", &parabola, tolerance);
    }
    let (_, report) = folder.run("solve a -o out", 0);
    assert!(report.starts_with("converged after 10 steps"), "{report}");
}

#[test]
fn solves_a_hermitian_system_column_by_column() {
    let folder = Folder::with(&[
        (
            "a",
            "coordinate complex hermitian\n2 2 3\n1 1 2 0\n2 1 0 1\n2 2 2 0\n",
        ),
        ("b", "array real general\n2 3\n3\n0\n0\n0\n0\n3\n"),
    ]);
    let expected = [2.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0];
    let x = folder.writes("solve a b");
    assert_close(&x, "array complex general\n2 3\n", &expected, 1e-12);
    let (_, report) = folder.run("solve a b -o out", 0);
    assert!(report.starts_with("column 1: converged"), "{report}");
}

#[test]
fn fails_and_writes_nothing_if_it_does_not_converge() {
    let folder = Folder::with(&[
        ("a", &laplacian(20)),
        ("indefinite", "array real symmetric\n2 2\n1\n2\n1\n"),
        ("negative", "array real general\n1 1\n-1\n"),
        ("lopsided", "array real general\n2 2\n1\n5\n-5\n1\n"),
        ("b", "array real general\n2 2\n1\n1\n1\n-1\n"),
        ("hollow", "coordinate real general\n1000 1000 1\n1 1 1\n"),
        ("nan", "array real general\n1 1\nnan\n"),
    ]);
    folder.refuses(
        "solve a --max-steps 3",
        "did not converge: reached the step limit after 3",
    );
    folder.refuses(
        "solve indefinite b",
        "column 2: conjugate gradients did not converge: broke",
    );
    folder.refuses("solve hollow", "did not converge: broke down");
    folder.refuses(
        "solve lopsided --max-steps 1000000000",
        "did not converge: diverged",
    );
    folder.refuses("solve negative", "not positive definite");
    folder.refuses(
        "solve lopsided",
        "lopsided differs from its conjugate transpose",
    );
    folder.refuses("solve nan --no-jacobi", "not finite");
}

#[test]
fn stops_at_the_tolerance() {
    let folder = Folder::with(&[("a", &laplacian(20))]);
    let (_, report) = folder.run("solve a --tolerance 1 -o out", 0);
    assert!(report.starts_with("converged after 0 steps"), "{report}");
    for tolerance in ["-1e-3", "nan", "inf"] {
        let (_, message) = folder.run(&format!("solve a -o out --tolerance {tolerance}"), 2);
        assert!(message.contains("zero or more"), "{message}");
    }
}

#[test]
fn refuses_sizes_that_do_not_fit() {
    let huge = format!("coordinate real general\n{0} {0} 0\n", i64::MAX);
    let folder = Folder::with(&[("a", &laplacian(3)), ("wide", WIDE), ("huge", &huge)]);
    folder.refuses("solve wide", "wide is 2 x 3, but only a square matrix");
    folder.refuses("solve a wide", "a column of length 3, but wide is 2 x 3");
    folder.refuses("solve huge", "memory");
    folder.refuses("solve huge huge", "memory");
}

#[test]
fn solves_with_a_zero_on_the_diagonal_or_a_penalty_row() {
    let folder = Folder::with(&[
        ("hollow", "coordinate real general\n2 2 1\n1 1 4\n"),
        ("b", "array real general\n2 1\n2\n0\n"),
        ("swap", "coordinate real symmetric\n2 2 1\n2 1 2\n"),
        (
            "penalty",
            "array real symmetric\n3 3\n1e30\n-1\n0\n2\n-1\n2\n",
        ),
        ("edge", "array real general\n3 1\n1e30\n1\n1\n"),
    ]);
    assert_eq!(
        folder.writes("solve hollow b"),
        "array real general\n2 1\n0.5\n0\n"
    );
    assert_eq!(
        folder.writes("solve swap"),
        "array real general\n2 1\n0.5\n0.5\n"
    );
    let x = folder.writes("solve penalty edge");
    assert_close(
        &x,
        "array real general\n3 1\n",
        &[1.0, 5.0 / 3.0, 4.0 / 3.0],
        1e-7,
    );
}

#[test]
fn refuses_values_that_do_not_fit_the_precision() {
    let folder = Folder::with(&[
        ("one", "array real general\n1 1\n1\n"),
        ("tiny", "array real general\n1 1\n1e-50\n"),
    ]);
    for line in [
        "solve one tiny",
        "solve tiny",
        "multiply one tiny",
        "transpose tiny",
    ] {
        folder.refuses(
            &format!("{line} --precision single"),
            "tiny:3: `1e-50` is too small for f32",
        );
    }
    assert_close(
        &folder.writes("solve one tiny"),
        "array real general\n1 1\n",
        &[1e-50],
        1e-65,
    );
    folder.prints("info tiny --precision single");
}
