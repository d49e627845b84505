//! `devices`, `emit` and `compile`.

use sparse_kernels::{gthr, kernels};

use crate::{Folder, WIDE, finished};

#[test]
fn devices_lists_every_kind_and_marks_the_choice() {
    let list = Folder::with(&[]).prints("devices --device cpu");
    for kind in ["hip", "cuda", "cpu"] {
        let line = list
            .lines()
            .find(|line| line.starts_with(kind))
            .expect(kind);
        assert_eq!(line.ends_with("in use"), kind == "cpu", "{list}");
    }
}

#[test]
fn devices_says_what_to_install() {
    let folder = Folder::with(&[]);
    let mut command = folder.command("devices --device hip");
    command.env("ROCM_PATH", folder.path("nowhere"));
    let (list, error) = finished(command.output().unwrap(), 1);
    assert!(list.starts_with("hip is not available: "), "{list}");
    assert!(list.contains("ROCM_PATH") && error.contains("ROCM_PATH"));
}

#[test]
fn the_option_beats_the_environment() {
    let folder = Folder::with(&[("a", WIDE)]);
    let run = |line, status| {
        let output = folder.command(line).env("SPARSE_DEVICE", "abacus").output();
        finished(output.unwrap(), status).1
    };
    assert!(run("transpose a -o new", 1).contains("SPARSE_DEVICE=abacus"));
    assert_eq!(run("--device cpu transpose a -o new", 0), "");
    folder.refuses("transpose a --device abacus", "unknown device `abacus`");
}

#[test]
fn emit_lists_and_prints() {
    let folder = Folder::with(&[]);
    let list = folder.prints("emit");
    let listed: Vec<_> = list
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(
        listed,
        kernels()
            .iter()
            .map(|kernel| kernel.name())
            .collect::<Vec<_>>()
    );

    let overview = folder.prints("emit gthr");
    assert!(
        overview.contains(gthr::KERNEL.hip().trim()) && overview.contains("gthr_c64_i64_base0")
    );
    let source = gthr::KERNEL.variant("gthr_f32_i32_base1").unwrap().source();
    for names in ["--variant gthr_", "gthr --variant gthr_", "gthr --variant "] {
        assert_eq!(folder.prints(&format!("emit {names}f32_i32_base1")), source);
    }
}

#[test]
fn emit_names_what_there_is() {
    let folder = Folder::with(&[]);
    folder.refuses(
        "emit gather",
        "no kernel is named `gather`; there are gthr, ",
    );
    folder.refuses(
        "emit gthr_f32_i32_base1",
        "write --variant gthr_f32_i32_base1",
    );
    folder.refuses(
        "emit sctr --variant gthr_f32_i32_base1",
        "it has sctr_f32_i32_base0, ",
    );
    folder.refuses("emit --variant gthr", "no variant is named `gthr`");
    folder.refuses("emit gthr --arch abacus", "`abacus`");
    assert!(
        folder
            .run("emit gthr --arch gfx942", 2)
            .1
            .contains("--output")
    );
    assert!(
        folder
            .run("emit --arch gfx942 -o out", 2)
            .1
            .contains("KERNEL")
    );
}

#[test]
fn compile_names_what_is_missing() {
    let folder = Folder::with(&[]);
    assert!(folder.run("compile .", 2).1.contains("--arch"));
    let (_, error) = folder.run("compile nowhere --arch gfx942", 1);
    assert!(error.contains("cannot read the bundle"), "{error}");
    let (_, error) = folder.run("compile . --arch gfx942,sm_90", 1);
    assert!(error.contains("SPARSE_RECORD"), "{error}");
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn emit_compiles_for_both_vendors() {
    const EM_CUDA: u8 = 190;
    const EM_AMDGPU: u8 = 224;
    let folder = Folder::with(&[]);
    for (target, machine) in [("gfx942", EM_AMDGPU), ("sm_90", EM_CUDA)] {
        folder.run(&format!("emit gthr --arch {target} -o out"), 0);
        let code = std::fs::read(folder.path("out")).unwrap();
        assert_eq!((&code[..4], code[18]), (&b"\x7fELF"[..], machine));
    }
}
