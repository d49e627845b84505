use crate::{Folder, WIDE};

fn transposed(text: &str, options: &str) -> String {
    Folder::with(&[("a", text)]).writes(&format!("transpose a {options}"))
}

#[test]
fn keeps_every_entry_in_row_order() {
    let start = "coordinate real general\n3 2 5\n1 1 1\n2 2 3\n";
    for options in ["", "--format coo --wide-indices", "--conjugate"] {
        let expected = format!("{start}3 2 0\n3 1 1.5\n3 1 0.5\n");
        assert_eq!(transposed(WIDE, options), expected);
    }
    let expected = format!("{start}3 1 1.5\n3 1 0.5\n3 2 0\n");
    assert_eq!(transposed(WIDE, "--format csr"), expected);
}

#[test]
fn conjugates_only_when_asked() {
    let a = "coordinate complex hermitian\n2 2 1\n2 1 3 4\n";
    for format in ["--format coo", "--format csr"] {
        assert_eq!(
            transposed(a, format),
            "coordinate complex general\n2 2 2\n1 2 3 4\n2 1 3 -4\n"
        );
        assert_eq!(
            transposed(a, &format!("{format} --conjugate")),
            "coordinate complex general\n2 2 2\n1 2 3 -4\n2 1 3 4\n"
        );
    }
}

#[test]
fn keeps_the_field_and_every_digit() {
    for (field, value) in [
        ("real", " 0.30000000000000004"),
        ("real", " -0"),
        ("real", " nan(0x1)"),
        ("integer", " -9007199254740993"),
        ("unsigned-integer", " 18446744073709551615"),
        ("pattern", ""),
    ] {
        assert_eq!(
            transposed(
                &format!("coordinate {field} general\n1 2 1\n1 2{value}\n"),
                ""
            ),
            format!("coordinate {field} general\n2 1 1\n2 1{value}\n")
        );
    }
    assert_eq!(
        transposed("coordinate pattern skew-symmetric\n2 2 1\n2 1\n", ""),
        "coordinate real general\n2 2 2\n1 2 1\n2 1 -1\n"
    );
}

#[test]
fn rounds_to_the_precision_asked_for() {
    assert_eq!(
        transposed(
            "array integer general\n1 1\n16777217\n",
            "--precision single"
        ),
        "coordinate real general\n1 1 1\n1 1 16777216\n"
    );
}

#[test]
fn takes_matrices_with_no_entries() {
    for format in ["--format coo", "--format csr"] {
        assert_eq!(
            transposed("coordinate real general\n0 3 0\n", format),
            "coordinate real general\n3 0 0\n"
        );
    }
}

#[test]
fn sizes_alone_cost_nothing_in_coo_and_are_weighed_in_csr() {
    let n = 1u64 << 50;
    let a = format!("coordinate real general\n{n} {n} 2\n1 {n} 5\n{n} 2 6\n");
    assert_eq!(
        transposed(&a, ""),
        format!("coordinate real general\n{n} {n} 2\n2 {n} 6\n{n} 1 5\n")
    );
    Folder::with(&[("a", &a)]).refuses("transpose a --format csr", "memory");
}
