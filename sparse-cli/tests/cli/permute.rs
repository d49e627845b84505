use crate::{Folder, WIDE};

const A: &str = "coordinate real general\n3 3 3\n1 2 5\n3 3 6\n2 1 7\n";

#[test]
fn every_form_of_a_permutation_gives_the_same() {
    for p in [
        "array integer general\n3 1\n2\n3\n1\n",
        "array real general\n1 3\n2.0\n3.0e0\n1\n",
        "coordinate integer general\n3 1 3\n3 1 1\n1 1 2\n2 1 3\n",
        "coordinate pattern general\n3 3 3\n2 1\n3 2\n1 3\n",
        "array real general\n3 3\n0\n1\n0\n0\n0\n1\n1\n0\n0\n",
    ] {
        assert_eq!(
            Folder::with(&[("a", A), ("p", p)]).writes("permute a p"),
            "coordinate real general\n3 3 3\n2 3 5\n1 1 6\n3 2 7\n"
        );
    }
}

#[test]
fn refuses_what_is_no_permutation() {
    let vector = |values: &str| format!("array real general\n3 1\n{}\n", values.replace(' ', "\n"));
    let list = |text: &str| format!("coordinate integer general\n{text}\n");
    for (p, cause) in [
        (
            vector("2 3 2"),
            "p is not a permutation: elements 1 and 3 are both 2",
        ),
        (
            vector("1 2 0"),
            "element 3 is 0, but the rows are numbered from 1 to 3",
        ),
        (vector("1 4 2"), "element 2 is 4"),
        (vector("-1 2 3"), "element 1 is -1"),
        (vector("1 2.5 3"), "p:4: `2.5` is not a whole number"),
        (
            list("3 1 3\n1 1 1\n1 1 2\n2 1 3"),
            "element 1 is listed twice",
        ),
        (list("3 1 2\n1 1 1\n2 1 2"), "it has 2 of the 3 entries"),
        (
            list("2 1 2\n1 1 1\n2 1 2"),
            "p is 2 x 1, but a permutation of 3 rows",
        ),
        (
            list("3 3 3\n1 1 1\n1 2 1\n3 3 1"),
            "row 1 has more than one 1",
        ),
        (
            list("3 3 3\n1 1 1\n2 1 1\n3 3 1"),
            "column 1 has more than one 1",
        ),
        (list("3 3 3\n1 1 1\n2 2 0\n3 3 1"), "column 2 has no 1"),
        (list("3 3 3\n1 1 1\n2 2 2\n3 3 1"), "entry (2, 2) is 2"),
        (
            "coordinate integer symmetric\n3 3 2\n1 1 1\n2 2 1\n".into(),
            "column 3 has no 1",
        ),
    ] {
        Folder::with(&[("a", A), ("p", &p)]).refuses("permute a p", cause);
    }
}

#[test]
fn refuses_a_matrix_that_is_not_square() {
    Folder::with(&[("a", WIDE)]).refuses("permute a a", "a is 2 x 3, but only a square matrix");
}
