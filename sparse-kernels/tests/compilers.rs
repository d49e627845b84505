//! The library through real hiprtc and NVRTC. No GPU is needed.
//!
//! If `CODE_OBJECTS` names a folder, each result is left there as `VARIANT.TARGET`. hiprtc compiles one text at a time
//! in a process, so the work comes in two halves that can run side by side.

use std::path::Path;
use std::{env, fs};

use sparse_kernels::{Variant, kernels};

const MAIN_TARGET: &str = "gfx942";
const OTHER_TARGETS: [&str; 4] = ["gfx90a", "gfx1100", "gfx1201", "sm_90"];

/// Every variant for the main target. For the others, each kernel's widest types, which need the most registers.
fn jobs() -> Vec<(&'static Variant, &'static str)> {
    let mut jobs = Vec::new();
    for variants in kernels().into_iter().map(|kernel| kernel.variants()) {
        jobs.extend(variants.iter().map(|variant| (variant, MAIN_TARGET)));
        let width =
            |variant: &&Variant| ["c64", "f64", "i64"].map(|name| variant.name().contains(name));
        let widest = variants.iter().max_by_key(width).unwrap();
        jobs.extend(OTHER_TARGETS.map(|target| (widest, target)));
    }
    let gather = sparse_kernels::gthr::KERNEL
        .variant("gthr_f32_i32_base0")
        .unwrap();
    jobs.extend(OTHER_TARGETS.map(|target| (gather, target)));
    jobs
}

fn compile_half(half: usize) {
    for (variant, target) in jobs().into_iter().skip(half).step_by(2) {
        let (name, code) = (variant.name(), variant.compile(target).unwrap());
        let has_entry = code
            .windows(name.len())
            .any(|bytes| bytes == name.as_bytes());
        assert!(
            code.starts_with(b"\x7fELF") && has_entry,
            "{name} for {target}"
        );
        if let Some(folder) = env::var_os("CODE_OBJECTS") {
            fs::write(Path::new(&folder).join(format!("{name}.{target}")), code).unwrap();
        }
    }
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn real_compilers_take_the_first_half() {
    compile_half(0);
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn real_compilers_take_the_second_half() {
    compile_half(1);
}
