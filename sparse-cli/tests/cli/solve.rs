use crate::{Folder, WIDE, mtx};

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

/// Gives what the command said, once its solution has proved to be `1, 2, 3, ...`.
#[track_caller]
fn solves_chain(n: usize, stencil: [f64; 3], options: &str) -> String {
    let mut entries = String::new();
    let mut b = format!("array real general\n{n} 1\n");
    for row in 1..=n {
        let mut sum = 0.0;
        for col in (row - 1).max(1)..=n.min(row + 1) {
            let value = stencil[col + 1 - row];
            entries += &format!("{row} {col} {value}\n");
            sum += value * col as f64;
        }
        b += &format!("{sum}\n");
    }
    let a = format!("coordinate real general\n{n} {n} {}\n{entries}", 3 * n - 2);
    let folder = Folder::with(&[("a", &a), ("b", &b)]);
    let (x, report) = folder.run(&format!("solve a b -o - {options}"), 0);
    let header = mtx(&format!("array real general\n{n} 1\n"));
    let expected: Vec<f64> = (1..=n).map(|i| i as f64).collect();
    assert_close(&x, &header, &expected, 1e-5 * n as f64);
    report
}

#[test]
fn picks_a_method_from_the_matrix_and_says_so() {
    for (n, stencil, words) in [
        (
            20,
            [-1.0, 2.0, -1.0],
            "(cg with jacobi; the matrix is symmetric with a positive",
        ),
        (2000, [-1.0, 2.1, -1.0], "(cg with amg;"),
        (
            20,
            [1.0, -2.0, 1.0],
            "(cg with jacobi; the matrix is symmetric with a negative",
        ),
        (
            20,
            [-1.5, 2.0, -0.5],
            "(bicgstab with ilu0; the matrix is not symmetric)",
        ),
    ] {
        let report = solves_chain(n, stencil, "");
        assert!(
            report.starts_with("converged after") && report.contains(words),
            "{report}"
        );
    }
}

#[test]
fn tries_another_method_if_one_fails() {
    let report = solves_chain(20, [-1.0, 0.7, -1.0], "");
    assert!(
        report.starts_with("cg with jacobi did not converge: broke down"),
        "{report}"
    );
    // It has no diagonal, and is skew-symmetric.
    let report = solves_chain(20, [-1.0, 0.0, 1.0], "");
    assert!(
        report.contains("ilu0 cannot be set up") && report.contains("(gmres(20)"),
        "{report}"
    );
}

#[test]
fn takes_every_method_and_preconditioner_that_it_is_given() {
    for method in ["cg", "bicgstab", "gmres"] {
        for preconditioner in ["none", "jacobi", "sgs", "ilu0", "ic0", "amg"] {
            let options = format!("--method {method} --preconditioner {preconditioner}");
            let report = solves_chain(12, [1.0, -2.5, 1.0], &options);
            let name = preconditioner.replace("none", "no preconditioner");
            assert!(report.contains(&format!(" ({method}")), "{report}");
            assert!(report.contains(&format!(" with {name};")), "{report}");
        }
    }
    let report = solves_chain(
        12,
        [-1.0, 3.0, -0.5],
        "--method gmres --restart 4 --no-jacobi",
    );
    assert!(report.contains("(gmres(4) with no"), "{report}");
}

#[test]
fn fails_and_writes_nothing_if_it_does_not_converge() {
    let folder = Folder::with(&[
        ("a", &laplacian(20)),
        ("indefinite", "array real symmetric\n2 2\n1\n2\n1\n"),
        ("singular", "array real symmetric\n2 2\n9\n12\n16\n"),
        ("swap", "coordinate real symmetric\n2 2 1\n2 1 2\n"),
        ("lopsided", "array real general\n2 2\n1\n5\n-5\n1\n"),
        ("b", "array real general\n2 2\n1\n1\n1\n-1\n"),
        ("hollow", "coordinate real general\n1000 1000 1\n1 1 1\n"),
        ("nan", "array real general\n1 1\nnan\n"),
    ]);
    for (line, cause) in [
        (
            "a --max-steps 3 --no-jacobi",
            "did not converge: reached the step limit after 3",
        ),
        (
            "indefinite b --method cg",
            "column 2: cg with jacobi did not converge: broke",
        ),
        ("singular", "attempts failed; at best"),
        ("swap --preconditioner ilu0", "pivot of row 0"),
        ("hollow", "no solution: row 2 holds only zeros"),
        (
            "lopsided --method cg --max-steps 1000000000",
            "did not converge: diverged",
        ),
        (
            "lopsided --method cg",
            "lopsided differs from its conjugate transpose",
        ),
        ("nan", "entry (1, 1) is not finite"),
    ] {
        folder.refuses(&format!("solve {line}"), cause);
    }
}

#[test]
fn writes_exactly_the_single_precision_solution_that_it_tested() {
    let folder = Folder::with(&[("a", "array real general\n1 1\n3\n")]);
    let x = folder.writes("solve a --precision single");
    assert_close(
        &x,
        "array real general\n1 1\n",
        &[f64::from(1.0f32 / 3.0)],
        0.0,
    );
}

#[test]
fn refuses_a_solution_that_holds_only_for_the_rounded_matrix() {
    let folder = Folder::with(&[
        ("a", "array real general\n2 2\n1\n1\n1\n1.0000002\n"),
        ("b", "array real general\n2 1\n0\n1\n"),
    ]);
    let (_, report) = folder.run("solve a b --precision single -o out", 1);
    assert!(report.contains("solve it in double precision"), "{report}");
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
    for line in ["solve one tiny", "solve tiny"] {
        folder.refuses(
            &format!("{line} --precision single"),
            "tiny: `1e-50` does not fit single precision",
        );
    }
    for line in ["multiply one tiny", "transpose tiny"] {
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
