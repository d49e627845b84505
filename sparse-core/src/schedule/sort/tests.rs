//! What can be known of the GPUs' sort without one.

use std::path::Path;

use super::*;

fn gpu(target: &str) -> GpuInfo {
    GpuInfo {
        lanes: if target.starts_with("gfx9") { 64 } else { 32 },
        processors: 100,
        max_shared_bytes: match target {
            "sm_90" => 227 << 10,
            "sm_86" => 99 << 10,
            _ => 64 << 10,
        },
        spare: 0,
    }
}

fn transpose(
    csr: bool,
    [rows, cols, len]: [usize; 3],
    [index_bytes, value_bytes]: [usize; 2],
) -> Sort {
    let array = |present: bool| present.then_some(Place::Address(0));
    let (values, offsets) = (array(value_bytes > 0), array(csr));
    Sort {
        from: Entries {
            keys: array(true),
            minors: array(!csr),
            values,
            offsets,
        },
        to: Entries {
            keys: array(!csr),
            minors: array(true),
            values,
            offsets,
        },
        len,
        key_bound: cols,
        minor_bound: rows,
        index_bytes,
        value_bytes,
        sign_flip: 0,
        base: 0,
        site: 0,
        count: None,
        window_of: None,
    }
}

fn check_scratch(target: &str, csr: bool, sizes: [usize; 3], widths: [usize; 2]) {
    /// The tables of one tile.
    const FIXED_BYTES: usize = 64 << 10;
    let ([_, cols, len], [index_bytes, value_bytes]) = (sizes, widths);
    let sort = transpose(csr, sizes, widths);
    let variant = Variant::new(&sort, &gpu(target));
    let scratch = Plan::new(&sort, variant, 100, Scratch::default())
        .scratch
        .bytes;
    let matrix = (len + if csr { cols } else { len }) * index_bytes + len * value_bytes;
    assert!(
        scratch <= 2 * matrix + FIXED_BYTES,
        "{scratch} bytes for {matrix} on {target}: {sort:?}"
    );
}

#[test]
fn the_scratch_of_a_transpose_is_at_most_twice_the_matrix() {
    for widths in [[4, 4], [4, 8], [4, 16], [8, 4], [8, 8], [8, 16]] {
        let most_bits = if widths[0] == 4 { 31 } else { 35 };
        for (col_bits, len_bits) in
            (1..=most_bits).flat_map(|cols| (1..=most_bits).map(move |len| (cols, len)))
        {
            // The fewest keys with so many bits, and the most entries, are the worst case.
            let (cols, len) = ((1 << (col_bits - 1)) + 1, (1 << len_bits) - 1);
            for target in ["sm_90", "gfx942", "gfx1100"] {
                check_scratch(target, true, [cols, cols, len], widths);
                check_scratch(target, false, [1 << most_bits, cols, len], widths);
            }
        }
    }
}

#[test]
fn a_recording_on_one_gpu_has_the_variants_of_the_others() {
    for widths in [[4, 4], [4, 8], [8, 16]] {
        let sort = transpose(true, [1 << 20; 3], widths);
        let recorded = Variant::on_all_gpus(&sort);
        for target in ["gfx942", "gfx1100", "sm_86"] {
            assert!(
                recorded.contains(&Variant::new(&sort, &gpu(target))),
                "{target}"
            );
        }
    }
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn real_compilers_take_the_narrowest_and_the_widest_types() {
    for (name, size, widths, targets) in [
        (
            "f32_i32",
            1 << 20,
            [4, 4],
            &["gfx90a", "gfx942", "gfx1100", "gfx1201", "sm_90"][..],
        ),
        ("f64_i64", 1 << 20, [8, 8], &["gfx942", "gfx1100"]),
        (
            "c64_i64_huge",
            1 << 40,
            [8, 16],
            &["gfx942", "gfx1100", "sm_86"],
        ),
    ] {
        let sort = transpose(true, [size; 3], widths);
        for target in targets {
            for (number, program) in sort.programs(Some(&gpu(target))).iter().enumerate() {
                let code = program.compile(target).unwrap();
                assert!(code.starts_with(b"\x7fELF"), "{name} for {target}");
                if let Some(folder) = std::env::var_os("CODE_OBJECTS") {
                    let file = format!("sort_{name}_{number}.{target}");
                    std::fs::write(Path::new(&folder).join(file), code).unwrap();
                }
            }
        }
    }
}
