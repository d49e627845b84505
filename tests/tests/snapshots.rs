//! What the compiler makes of the library's kernels, kept under `snapshots/`.
//!
//! After a deliberate change: `INSTA_UPDATE=always cargo test -p sparse-tests --test snapshots`.

use sparse_kernels::{gthr, kernels};
use std::collections::HashSet;
use std::fs;
use std::path::Path;

fn assert_snapshot(folder: &str, name: &str, text: impl ToString) {
    insta::with_settings!({
        snapshot_path => format!("../../snapshots/{folder}"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, text.to_string());
    });
}

#[test]
fn the_hip_of_each_kernel() {
    for kernel in kernels() {
        assert_snapshot("hip", kernel.name(), kernel.hip());
    }
}

#[test]
fn the_explanation_of_each_kernel() {
    for kernel in kernels() {
        assert_snapshot("explain", kernel.name(), kernel.explain());
    }
}

#[test]
fn the_complete_source_of_gthr() {
    let name = "gthr_c32_i32_base1";
    assert_snapshot("source", name, gthr::KERNEL.variant(name).unwrap().source());
}

#[test]
fn no_kernel_is_missing_from_the_list() {
    fn count(path: &Path) -> usize {
        if path.file_stem() == Some("tests".as_ref()) {
            return 0;
        }
        if path.is_dir() {
            let entries = fs::read_dir(path).unwrap();
            return entries.map(|entry| count(&entry.unwrap().path())).sum();
        }
        let text = fs::read(path).unwrap();
        String::from_utf8_lossy(&text)
            .matches("\n#[sparse_kernel]")
            .count()
    }
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sparse-kernels/src");
    let names: HashSet<&str> = kernels().into_iter().map(|kernel| kernel.name()).collect();
    assert_eq!(names.len(), count(&source));
}
