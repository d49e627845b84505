//! Choosing a device, and what is said when a name is wrong or a library is missing or broken.

use std::fs;
use std::path::Path;

use sparse_core::__private::Program;
use sparse_core::ErrorKind::{Compile, InvalidArgument, Unavailable};
use sparse_core::{Backend, Device};

use super::child::{child, copy_of_the_simulator, pass};
use crate::{Outcome, assert_refused};

/// Prints the device, or why there is none.
fn choose() -> Outcome {
    println!("chosen: {:?}", Device::best());
    Ok(())
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no `{word}` in: {text}");
    }
}

#[test]
fn device_names_are_read_as_people_type_them() -> Outcome {
    for name in ["cpu", "CPU", " cpu\n", "cpu:0"] {
        assert_eq!(name.parse::<Device>()?.backend(), Backend::Cpu);
    }
    for name in ["", "gpu", "cpu:1", "hip:", "hip:-1", "cuda:x", "hip:0:0"] {
        let words = [&format!("`{name}`"), "`hip:1`"];
        assert_refused(name.parse::<Device>(), InvalidArgument, &words);
    }
    Ok(())
}

#[test]
fn sparse_device_is_obeyed_or_refused() {
    let child = child(|| choose());
    for (name, words) in [
        ("", ["Ok(hip:0", "gfx942)"]),
        ("hip:1", ["Ok(hip:1", "gfx942)"]),
        ("cpu", ["Ok(cpu", "thread"]),
        ("hip:2", ["SPARSE_DEVICE=hip:2", "finds 2"]),
        ("rocm", ["SPARSE_DEVICE=rocm", "unknown device"]),
    ] {
        let settings = ["SIM_DEVICES=2", &format!("SPARSE_DEVICE={name}")];
        assert_says(&pass(&mut child.simulated(&settings)), &words);
    }
    let none = pass(&mut child.simulated(&["SIM_DEVICES=0"]));
    assert_says(&none, &["Unavailable", "finds no AMD GPU"]);
}

#[test]
#[cfg_attr(feature = "hip-sys", ignore = "the HIP runtime is linked, not loaded")]
fn a_missing_or_broken_library_is_named() {
    let child = child(|| choose());
    let spoilt = |library: &str, spoil: &dyn Fn(&Path, Vec<u8>), cause: &str| {
        let rocm = copy_of_the_simulator();
        let [file, hip] =
            [library, "libamdhip64.so.6"].map(|name| rocm.path().join("lib").join(name));
        let whole = fs::read(hip).unwrap();
        fs::remove_file(&file).unwrap();
        spoil(&file, whole);
        let setting = format!("ROCM_PATH={}", rocm.path().display());
        let text = pass(&mut child.simulated(&[&setting]));
        assert_says(&text, &["Unavailable", library, cause]);
    };
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let c_library = maps
        .split_whitespace()
        .find(|word| word.contains("/libc.so"));
    let another = |file: &Path, _| std::os::unix::fs::symlink(c_library.unwrap(), file).unwrap();
    let cut = |file: &Path, whole: Vec<u8>| fs::write(file, &whole[..5000]).unwrap();
    for library in ["libamdhip64.so.6", "libhiprtc.so.6"] {
        spoilt(library, &|_, _| {}, "was not found under ROCM_PATH=");
        spoilt(
            library,
            &|file, _| fs::write(file, "").unwrap(),
            "cannot be loaded",
        );
        spoilt(
            library,
            &|file, _| fs::write(file, [b'x'; 999]).unwrap(),
            "cannot be loaded",
        );
        spoilt(library, &cut, "cut short");
        spoilt(library, &another, "lacks `hip");
    }
}

#[test]
fn a_gpu_that_cannot_be_used_is_passed_over_with_one_warning() {
    let child = child(|| {
        assert_ne!(Device::best()?.backend(), Backend::Hip);
        assert_eq!(Device::best()?, Device::best()?);
        // A C caller holds that GPU's pointers, which no other device may be given.
        assert_refused(Device::current(), Unavailable, &["libhiprtc"]);
        let found = Device::survey();
        assert_eq!(found[0].label, "hip:0");
        assert_refused(
            found[0].device.clone(),
            Unavailable,
            &["libhiprtc", "install"],
        );
        assert_eq!(found.last().unwrap().device.clone()?, Device::cpu()?);
        Ok(())
    });
    let rocm = copy_of_the_simulator();
    fs::remove_file(rocm.path().join("lib/libhiprtc.so.6")).unwrap();
    let settings = [
        "SPARSE_DEVICE=",
        &format!("ROCM_PATH={}", rocm.path().display()),
    ];
    let text = pass(&mut child.simulated(&settings));
    assert_eq!(text.matches("warning: hip:0").count(), 1, "{text}");
    assert_says(&text, &["libhiprtc"]);
}

fn program(source: &str) -> Program {
    Program::new("probe", source.into(), vec!["probe".into()])
}

const SOURCE: &str = r#"extern "C" __global__ void probe(int* p) { *p = 1; }"#;

/// `known` compiles, `unknown` is refused, and so is a text with a mistake.
fn check_compiler(known: &str, unknown: &str) -> Outcome {
    assert!(program(SOURCE).compile(known)?.starts_with(b"\x7fELF"));
    assert_refused(
        program(SOURCE).compile(unknown),
        InvalidArgument,
        &[unknown, known],
    );
    let wrong = program(&SOURCE.replace('1', "nonesuch"));
    assert_refused(
        wrong.compile(known),
        Compile,
        &["`probe`", known, "nonesuch"],
    );
    Ok(())
}

#[test]
fn unknown_targets_and_missing_compilers_are_errors() {
    let child = child(|| {
        for target in ["", "x86_64", "GFX942"] {
            assert_refused(
                program(SOURCE).compile(target),
                InvalidArgument,
                &["`gfx942`"],
            );
        }
        let words = ["libnvrtc.so.13", "CUDA_PATH=", "install"];
        assert_refused(program(SOURCE).compile("sm_90"), Unavailable, &words);
        check_compiler("gfx942", "gfx942 -O0")?;
        check_compiler("gfx942", "gfx999")
    });
    let empty = tempfile::tempdir().unwrap();
    pass(&mut child.simulated(&[&format!("CUDA_PATH={}", empty.path().display())]));
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn real_compilers_give_code_or_an_error() -> Outcome {
    check_compiler("gfx942", "gfx999")?;
    check_compiler("sm_90", "sm_999")?;

    let source = include_str!("../../../src/runtime/blit.hip");
    let blit = Program::new("blit", source.into(), vec!["blit".into()]);
    blit.compile("sm_90")?;
    for target in ["gfx90a", "gfx942", "gfx1100", "gfx1201"] {
        // ELF's ABI version 3 is code object version 5.
        assert_eq!(blit.compile(target)?[libc::EI_ABIVERSION], 3, "{target}");
    }
    Ok(())
}

#[test]
#[ignore = "needs the real HIP runtime and CUDA's stub, and no GPU"]
fn real_libraries_with_no_gpu_are_errors() {
    assert_refused(Device::hip(0), Unavailable, &["AMD GPU"]);
    assert_refused(Device::cuda(0), Unavailable, &["NVIDIA GPU"]);
}
