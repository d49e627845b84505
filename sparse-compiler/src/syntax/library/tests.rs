use super::{Body, Method, PRIVATE, iterators, maps, numbers, options, slices};
use std::collections::BTreeSet;

const TABLES: [(&str, &[&[Method]]); 11] = [
    ("numbers", &[numbers::METHODS]),
    ("slices and arrays", &[slices::READING, slices::WRITING]),
    ("iterators", &[iterators::METHODS]),
    ("ranges", &[iterators::RANGE, iterators::RANGE_INCLUSIVE]),
    ("`Option`", &[options::OPTION, options::EITHER]),
    ("`Result`", &[options::RESULT, options::EITHER]),
    ("`Ordering`", &[options::ORDERING]),
    ("`BTreeMap`", &[maps::MAP, maps::EITHER]),
    ("its entries", &[maps::ENTRY]),
    ("`BTreeSet`", &[maps::SET, maps::EITHER]),
    ("tuples and structs", &[options::TUPLE]),
];

#[test]
fn the_manual_lists_exactly_these_methods() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/everyday-rust.md");
    let page = std::fs::read_to_string(page).unwrap();
    for (receiver, tables) in TABLES {
        let names = tables.iter().copied().flatten().map(|method| method.name);
        let known = BTreeSet::from_iter(names.filter(|name| !PRIVATE.contains(name)));
        let start = format!("| {receiver} |");
        let rows = page.lines().filter_map(|line| line.strip_prefix(&start));
        let listed = BTreeSet::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
        assert_eq!(listed, known, "of {receiver}");
    }
}

#[test]
fn every_text_is_a_block() {
    let tables = TABLES.iter().flat_map(|(_, tables)| tables.iter().copied());
    for method in tables.chain([numbers::FUNCTIONS]).flatten() {
        if let Body::Text(text) = method.body {
            assert!(
                syn::parse_str::<syn::Block>(text).is_ok(),
                "{}",
                method.name
            );
        }
    }
}
