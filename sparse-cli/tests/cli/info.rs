use crate::Folder;

fn info(text: &str) -> String {
    Folder::with(&[("a", text)]).prints("info a --device cpu")
}

#[track_caller]
fn assert_has(report: &str, parts: &[&str]) {
    for part in parts {
        assert!(report.contains(part), "no {part:?} in\n{report}");
    }
}

#[test]
fn describes_and_draws_a_small_matrix() {
    assert_has(
        &info("coordinate real symmetric\n4 4 3\n1 1 0\n3 1 inf\n2 1 5\n"),
        &[
            "a: coordinate real symmetric\n",
            "size       4 x 4\n",
            "entries    5 (2 mirrored, 1 zero, 2 infinite)\n",
            "bandwidth  2 below the diagonal, 2 above\n",
            "the rows are even",
            "rows       0 to 3 entries, 1.2 on average\n",
            " 0  1 ■",
            " 1  2 ■",
            " 2-3  1 ■",
            "┌────────┐\n│██████  │\n│██      │\n│██      │\n│        │\n└────────┘\n",
        ],
    );
}

#[test]
fn sees_that_one_long_row_needs_tiles() {
    let row: String = (1..=5000).map(|col| format!("1 {col}\n")).collect();
    let report = info(&format!(
        "coordinate pattern general\n5000 5000 5000\n{row}"
    ));
    let top = format!("┐\n│{}│\n│{}│\n", "█".repeat(64), " ".repeat(64));
    assert_has(&report, &["merge-path tiles", "4096-8191     1 ■\n", &top]);
}

#[test]
fn takes_any_size() {
    let n = i64::MAX;
    let report = info(&format!("coordinate pattern general\n{n} {n} 1\n{n} {n}\n"));
    assert_has(&report, &[&format!(" 0  {} ■", n - 1), " █│\n└"]);
    assert_has(&info("array real general\n0 0\n"), &["entries    0\n"]);
    assert_has(
        &info(&format!("array real general\n0 {n}\n")),
        &["entries    0\n"],
    );
}
