//! The quick batch, on the device that `SPARSE_DEVICE` names.

use std::process::Command;

#[test]
fn random_kernels_mean_what_plain_rust_does() {
    let output = Command::new(env!("CARGO_BIN_EXE_sparse-differential"))
        .arg("run")
        .output()
        .unwrap();
    let (report, errors) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        output.status.success(),
        "{}\n{report}{errors}",
        output.status
    );
}
