//! Every message of the macros, with the tokens that it points at. `TRYBUILD=overwrite` records them anew.

#[test]
fn mistakes_get_their_messages() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
