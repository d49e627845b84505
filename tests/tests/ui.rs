//! Every message of the macros, with the tokens that it points at. `TRYBUILD=overwrite` records them anew.

#[test]
fn mistakes_get_their_messages() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "needs rustc 1.95, whose own wording it records"
)]
#[test]
fn mistakes_that_only_rustc_can_see() {
    trybuild::TestCases::new().compile_fail("ui/by_rustc/*.rs");
}
