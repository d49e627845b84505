use crate::{Folder, WIDE};

fn product(a: &str, x: &str, options: &str) -> String {
    Folder::with(&[("a", a), ("x", x)]).writes(&format!("multiply a x {options}"))
}

#[test]
fn multiplies_each_column() {
    let x = "array real general\n3 2\n1\n10\n100\n-1\n0\n2\n";
    for options in ["", "--precision single --wide-indices"] {
        let expected = "array real general\n2 2\n201\n30\n3\n0\n";
        assert_eq!(product(WIDE, x, options), expected);
    }
}

#[test]
fn transposes_and_takes_a_sparse_vector() {
    assert_eq!(
        product(
            WIDE,
            "coordinate integer general\n2 1 1\n1 1 7\n",
            "--transpose"
        ),
        "array real general\n3 1\n7\n0\n14\n"
    );
}

#[test]
fn keeps_a_product_sparse_if_asked() {
    assert_eq!(
        product(WIDE, WIDE, "--transpose --sparse"),
        "coordinate real general\n3 3 7\n1 1 1\n1 3 2\n2 2 9\n2 3 0\n3 1 2\n3 2 0\n3 3 4\n"
    );
    let big = "coordinate real general\n2 2 1\n2 2 1e200\n";
    let folder = Folder::with(&[("big", big), ("wide", WIDE)]);
    folder.refuses(
        "multiply big big --sparse",
        "element (2, 2) of the product overflows",
    );
    folder.refuses("multiply wide wide --sparse", "columns of length 3");
}

#[test]
fn is_complex_if_either_input_is_and_never_conjugates() {
    let (real, complex) = (
        "array real general\n1 1\n2\n",
        "array complex general\n1 1\n3 4\n",
    );
    for (a, x) in [(real, complex), (complex, real)] {
        assert_eq!(
            product(a, x, "--transpose"),
            "array complex general\n1 1\n6 8\n"
        );
    }
}

#[test]
fn computes_in_double_precision_unless_asked() {
    let (a, x) = (
        "array real general\n1 2\n16777216\n1\n",
        "array real general\n2 1\n1\n1\n",
    );
    assert!(product(a, x, "").ends_with("\n16777217\n"));
    assert!(product(a, x, "--precision single").ends_with("\n16777216\n"));
}

#[test]
fn refuses_a_product_that_overflows_but_passes_on_an_infinite_input() {
    let a = "array real general\n2 1\n1\n1e30\n";
    let x = "array real general\n1 2\n1e30\n1\n";
    Folder::with(&[("a", a), ("x", x)]).refuses(
        "multiply a x --precision single",
        "element (2, 1) of the product overflows",
    );
    assert!(product(a, x, "").contains("e60\n"));
    let infinite = "array real general\n1 1\ninf\n";
    assert!(product(a, infinite, "").ends_with("\ninf\ninf\n"));
}

#[test]
fn takes_empty_sizes() {
    assert_eq!(
        product(
            "coordinate real general\n2 0 0\n",
            "array real general\n0 1\n",
            ""
        ),
        "array real general\n2 1\n0\n0\n"
    );
    let endless = format!("array real general\n0 {}\n", 1u64 << 60);
    assert_eq!(product("array real general\n0 0\n", &endless, ""), endless);
}

#[test]
fn weighs_the_sizes_before_it_reads_an_entry() {
    let folder = Folder::with(&[
        ("a", "coordinate real general\n2 3 1\nnot an entry\n"),
        ("x", "array real general\n3 1\n1\n2\n3\n"),
        (
            "tall",
            &format!("coordinate real general\n{} 3 1\nnot an entry\n", i64::MAX),
        ),
        (
            "many",
            &format!("coordinate real general\n3 {} 0\n", i64::MAX),
        ),
    ]);
    folder.refuses(
        "multiply a x --transpose",
        "a is 2 x 3, so its transpose multiplies columns of length 2, but x is 3 x 1",
    );
    for line in ["multiply tall x", "multiply a many", "multiply tall many"] {
        folder.refuses(line, "memory");
    }
}
