//! The listings in the manual's page on the architecture are what the compiler makes of its example.

use std::fs;

#[test]
fn the_architecture_follows_its_kernel_truly() {
    let page = fs::read_to_string("../docs/architecture.md").unwrap();
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks: Vec<&str> = fenced
        .map(|block| block.split_once('\n').unwrap().1)
        .collect();
    let [source, serial, parallel, explanation, hip] = blocks[..] else {
        panic!("the page has {} listings", blocks.len());
    };
    let listing = sparse_compiler::list(source).unwrap();
    assert_eq!(listing.serial, serial);
    assert_eq!(listing.parallel, parallel);
    assert!(
        listing.explanation.ends_with(explanation),
        "{}",
        listing.explanation
    );
    assert!(listing.hip.contains(hip), "{}", listing.hip);
}
