//! The library's kernels: that they compile, and keep their variables in registers.

use sparse_core::__private::Program;
use sparse_kernels::{Variant, gthr, kernels};

use crate::code_object::{AMD_TARGETS, CodeObject, shape_of};

const MAIN_TARGET: &str = "gfx942";
const OTHER_TARGETS: [&str; 4] = ["gfx90a", "gfx1100", "gfx1201", "sm_90"];
/// The shape in which a lane runs the most entries together.
const LONG_EVEN_ROWS: [&str; 2] = ["EVEN_ROWS = true", "SHORT_ROWS = 0"];
const FEW_KEYS: &str = "FEW_KEYS = true";
const UNALIGNED: &str = "ALIGNED = false";

struct Job {
    variant: &'static Variant,
    program: &'static Program,
    target: &'static str,
}

impl Job {
    /// For the shape that differs from the most common one in these constants alone, if a launch can choose it.
    fn new(variant: &'static Variant, constants: &[&str], target: &'static str) -> Option<Self> {
        let common = shape_of(variant.source());
        let program = variant.programs().into_iter().find(|program| {
            let shape = shape_of(program.source());
            constants.iter().all(|constant| shape.contains(constant))
                && shape
                    .iter()
                    .all(|own| constants.contains(own) || common.contains(own))
        })?;
        Some(Self {
            variant,
            program,
            target,
        })
    }
}

fn assert_compile_cleanly(jobs: impl Iterator<Item = Job>) {
    let mut compiled = 0;
    let mut misuses = Vec::new();
    for job in jobs {
        let code = CodeObject::compile(job.variant, job.program, job.target);
        misuses.extend(code.misused_resources());
        compiled += 1;
    }
    println!("{compiled} programs compiled");
    assert!(compiled > 0 && misuses.is_empty(), "{misuses:#?}");
}

fn named(name: &str) -> &'static Variant {
    let found = kernels()
        .into_iter()
        .find_map(|kernel| kernel.variant(name));
    found.unwrap_or_else(|| panic!("the library has no {name}"))
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_sample_stays_in_registers() {
    let jobs = [
        Job::new(named("csrmv_f32_i32_base0"), &LONG_EVEN_ROWS, "gfx942"),
        Job::new(named("cg_step_f32_i32_base1"), &LONG_EVEN_ROWS, "gfx1100"),
        Job::new(named("csrmv_c64_i64_base1"), &[], "gfx1100"),
        Job::new(named("csrmv_transpose_c32_i32_base0"), &[], "gfx942"),
        Job::new(named("csrmm_f64_i32_base0"), &[], "gfx942"),
        Job::new(named("sctr_f64_i32_base0"), &[], "gfx1100"),
        Job::new(named("axpyi_f32_i32_base0"), &[FEW_KEYS], "gfx942"),
    ];
    assert_compile_cleanly(jobs.into_iter().map(Option::unwrap));
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_takes_a_sample() {
    let jobs = [
        Job::new(named("csrmv_f32_i32_base0"), &LONG_EVEN_ROWS, "sm_90"),
        Job::new(named("csrmm_f32_i32_base0"), &[], "sm_90"),
        Job::new(named("find_runs_i32_base0"), &[], "sm_90"),
        Job::new(named("axpyi_c64_i32_base0"), &[FEW_KEYS], "sm_90"),
        Job::new(
            named("csrmv_transpose_c32_i32_base0"),
            &[UNALIGNED],
            "sm_90",
        ),
    ];
    assert_compile_cleanly(jobs.into_iter().map(Option::unwrap));
}

/// A thread asks for four indices before it waits, and then for the four values: six loads that overlap an earlier one.
/// This reads the code from top to bottom, so it allows for one that the compiler has moved out of line, beside its store.
#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn the_gather_keeps_four_loads_in_flight() {
    for target in AMD_TARGETS {
        let code = CodeObject::of(gthr::KERNEL.variant("gthr_f32_i32_base0").unwrap(), target);
        let (mut in_flight, mut most, mut overlapped) = (0, 0, 0);
        for instruction in code.instructions() {
            if instruction.starts_with("global_load") {
                overlapped += usize::from(in_flight > 0);
                in_flight += 1;
                most = most.max(in_flight);
            } else if let Some((_, rest)) = instruction.split_once("vmcnt(") {
                let left: usize = rest.split_once(')').unwrap().0.parse().unwrap();
                in_flight = in_flight.min(left);
            }
        }
        assert!(
            most >= 4 && overlapped >= 5,
            "{code}: up to {most} loads in flight, {overlapped} overlapped"
        );
    }
}

/// A wait that stayed in one compute unit's cache would never see the other block's store. On gfx942, `sc1` is agent scope.
#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_scan_waits_at_agent_scope_and_sleeps() {
    let code = CodeObject::of(named("find_runs_i32_base0"), "gfx942");
    let has = |name: &str, flag: &str| {
        code.instructions()
            .iter()
            .any(|line| line.contains(name) && line.contains(flag))
    };
    assert!(has("_load_dwordx2", " sc1"), "{code}");
    assert!(has("_store_dwordx2", " sc1"), "{code}");
    assert!(has("s_sleep", " 1"), "{code}");
    assert_eq!(code.misused_resources(), [""; 0]);
}

/// Every variant and every shape of every kernel. All their pairs would take hours.
fn sweep() -> Vec<Job> {
    let mut jobs = Vec::new();
    for variants in kernels().into_iter().map(|kernel| kernel.variants()) {
        for variant in variants {
            jobs.extend(Job::new(variant, &[], MAIN_TARGET));
            jobs.extend(Job::new(variant, &LONG_EVEN_ROWS, MAIN_TARGET));
        }

        // The widest types need the most registers.
        let width =
            |variant: &&Variant| ["c64", "f64", "i64"].map(|name| variant.name().contains(name));
        let widest = variants.iter().max_by_key(width).unwrap();
        jobs.extend(OTHER_TARGETS.map(|target| Job::new(widest, &[], target).unwrap()));

        // Variants and targets take turns at the shapes. Only NVIDIA's code for complex numbers depends on alignment.
        let complex: Vec<&Variant> = variants
            .iter()
            .filter(|variant| {
                ["c32", "c64"]
                    .iter()
                    .any(|name| variant.name().contains(name))
            })
            .collect();
        let (unaligned, aligned): (Vec<_>, Vec<_>) = (widest.programs().into_iter())
            .map(|program| shape_of(program.source()))
            .partition(|shape| shape.contains(&UNALIGNED));
        let targets = ["gfx942", "gfx1100", "gfx90a"].into_iter().cycle();
        for ((shape, variant), target) in aligned.iter().zip(variants.iter().cycle()).zip(targets) {
            jobs.push(Job::new(variant, shape, target).unwrap());
        }
        for (shape, variant) in unaligned.iter().zip(complex.into_iter().cycle()) {
            jobs.push(Job::new(variant, shape, "sm_90").unwrap());
        }
    }
    jobs
}

/// hiprtc compiles one text at a time in a process, so `SWEEP_PART=0/2` and `1/2` share the work between two.
#[test]
#[ignore = "needs hiprtc, NVRTC, LLVM's tools and twenty minutes"]
fn sweep_of_variants_and_shapes() {
    let part = std::env::var("SWEEP_PART").unwrap_or_else(|_| "0/1".to_owned());
    let (part, parts) = part.split_once('/').expect("SWEEP_PART is such as 0/2");
    let jobs = sweep();
    println!("the sweep has {} programs", jobs.len());
    let own = jobs.into_iter().skip(part.parse().unwrap());
    assert_compile_cleanly(own.step_by(parts.parse().unwrap()));
}
