//! What rustdoc shows of a kernel.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn a_kernel_is_documented_with_plain_names_and_its_constant() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let output = Command::new(env!("CARGO"))
        .args([
            "doc",
            "--no-deps",
            "--package",
            "sparse-author",
            "--target-dir",
        ])
        .arg(target)
        .env("RUSTDOCFLAGS", "-D warnings")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let page = |name| fs::read_to_string(target.join("doc/sparse_author").join(name)).unwrap();

    let launcher = page("fn.gather.html");
    assert!(launcher.contains(" stream: &amp;") && launcher.contains(" base: "));
    assert!(!launcher.contains("__stream") && !launcher.contains("__base"));
    assert!(launcher.contains("enum.gather.html#associatedconstant.KERNEL"));
    assert!(page("enum.gather.html").contains(r#"id="associatedconstant.KERNEL""#));

    let renamed = page("fn.first.html");
    assert!(renamed.contains("stream_: &amp;") && renamed.contains("base_: "));
    assert!(!page("index.html").contains("secret"));
}
