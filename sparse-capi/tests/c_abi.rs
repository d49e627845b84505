//! Builds the C client against our own header and runs it on the CPU, with each kind of library.
//! CI also builds it against rocSPARSE's, and for the simulated device.

#![cfg(target_os = "linux")]

#[allow(dead_code, clippy::too_many_arguments)]
#[path = "../src/kernels.rs"]
mod kernels;
#[allow(dead_code, clippy::too_many_arguments)]
#[path = "../src/matrix_kernels.rs"]
mod matrix_kernels;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

fn build(name: &str, library: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let sources = fs::read_dir(root.join("tests/client"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"));
    let client = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let built = Command::new("cc")
        .args(["-std=c11", "-Wall", "-Wextra", "-I"])
        .arg(root.join("include"))
        .args(sources)
        // Cargo leaves the libraries beside the test.
        .arg(env::current_exe().unwrap().with_file_name(library))
        .args(["-lm", "-ldl", "-lpthread", "-o"])
        .arg(&client)
        .status()
        .expect("a C compiler, `cc`");
    assert!(built.success());
    client
}

fn run(client: &Path, device: &str) -> (Option<i32>, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = Command::new(client)
        .env("SPARSE_DEVICE", device)
        .output()
        .unwrap();
    (
        status.code(),
        String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned(),
    )
}

#[test]
fn shared_library() {
    let client = build("shared_client", "libsparse_capi.so");
    let (code, text) = run(&client, "cpu");
    assert_eq!(code, Some(0), "{text}");

    let (code, text) = run(&client, "abacus");
    assert_eq!(code, Some(2), "{text}");
    assert!(
        text.contains("rocsparse_create_handle") && text.contains("abacus"),
        "{text}"
    );
}

#[test]
fn static_library() {
    let (code, text) = run(&build("static_client", "libsparse_capi.a"), "cpu");
    assert_eq!(code, Some(0), "{text}");
}

#[test]
#[ignore = "needs hiprtc"]
fn real_hiprtc_compiles_the_kernels_of_the_abi() {
    let all = [
        kernels::axpyi::KERNEL,
        kernels::roti::KERNEL,
        kernels::csrmv::KERNEL,
        kernels::csrmv_transpose::KERNEL,
        kernels::coomv::KERNEL,
        kernels::add_off_diagonal_by_pointer::KERNEL,
        kernels::check_overlap::KERNEL,
        kernels::add_off_diagonal::KERNEL,
        kernels::identity::KERNEL,
        matrix_kernels::pack::KERNEL,
        matrix_kernels::unpack::KERNEL,
        matrix_kernels::convert_indices::KERNEL,
        matrix_kernels::gather_values::KERNEL,
        matrix_kernels::add_to_dense::KERNEL,
        matrix_kernels::sddmm_coo::KERNEL,
        matrix_kernels::forget_row::KERNEL,
        matrix_kernels::refuse_zero_pivot::KERNEL,
        matrix_kernels::find_missing_pivot::KERNEL,
        matrix_kernels::replace_zero_pivots::KERNEL,
        matrix_kernels::require_rising_columns::KERNEL,
        matrix_kernels::combined_offsets::KERNEL,
        matrix_kernels::combined_entries::KERNEL,
    ];
    for kernel in all {
        let variants = kernel.variants();
        for (variant, target) in [
            (&variants[0], "gfx942"),
            (&variants[variants.len() - 1], "gfx1100"),
        ] {
            assert!(variant.compile(target).unwrap().starts_with(b"\x7fELF"));
        }
    }
}
