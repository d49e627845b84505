//! The library's kernels: that they compile, and keep their variables in registers.

use std::collections::BTreeMap;

use sparse_core::__private::Program;
use sparse_kernels::{Kernel, Variant, gthr, kernels};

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

/// Both have a loop inside a branch, whose checks report at once.
#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn checks_that_branch_take_no_scratch() {
    for name in ["roti_f64_i64_base1", "factor_ilu0_c64_i64_base1"] {
        let code = CodeObject::of(named(name), MAIN_TARGET);
        assert_eq!(code.misused_resources(), [""; 0]);
    }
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

/// The widest types need the most registers.
fn widest(kernel: &'static Kernel) -> &'static Variant {
    let width =
        |variant: &&Variant| ["c64", "f64", "i64"].map(|name| variant.name().contains(name));
    kernel.variants().iter().max_by_key(width).unwrap()
}

/// Every version of each kernel's widest variant, and its narrowest with long even rows, of which a lane takes the most.
fn every_kernel() -> Vec<Job> {
    let mut jobs = Vec::new();
    for (kernel, other) in kernels().into_iter().zip(OTHER_TARGETS.into_iter().cycle()) {
        let variant = widest(kernel);
        let common = shape_of(variant.source());
        let programs = variant.programs().into_iter();
        let versions = programs.filter(|program| shape_of(program.source()) == common);
        jobs.extend(versions.map(|program| Job {
            variant,
            program,
            target: MAIN_TARGET,
        }));
        jobs.extend(Job::new(variant, &[], other));
        jobs.extend(Job::new(
            &kernel.variants()[0],
            &LONG_EVEN_ROWS,
            MAIN_TARGET,
        ));
    }
    jobs
}

/// Every shape that a launch can choose, once. The kernels that can meet it, their variants and the targets take turns.
fn every_shape() -> Vec<Job> {
    let mut meeting: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (turn, kernel) in kernels().into_iter().enumerate() {
        let variant = &kernel.variants()[turn % kernel.variants().len()];
        for program in variant.programs() {
            let shape = shape_of(program.source());
            meeting.entry(shape).or_default().push((variant, program));
        }
    }
    let job = |(turn, (shape, programs)): (usize, (Vec<&str>, Vec<_>))| {
        let (variant, program) = programs[turn % programs.len()];
        // Only NVIDIA's code depends on alignment.
        let target = if shape.contains(&UNALIGNED) {
            "sm_90"
        } else {
            ["gfx942", "gfx1100", "gfx90a"][turn % 3]
        };
        Job {
            variant,
            program,
            target,
        }
    };
    meeting.into_iter().enumerate().map(job).collect()
}

/// hiprtc compiles one text at a time in a process, so `SWEEP_PART=0/2` and `1/2` share the work between two.
#[test]
#[ignore = "needs hiprtc, NVRTC, LLVM's tools and ten minutes"]
fn sweep_of_kernels_and_shapes() {
    let part = std::env::var("SWEEP_PART").unwrap_or_else(|_| "0/1".to_owned());
    let (part, parts) = part.split_once('/').expect("SWEEP_PART is such as 0/2");
    let mut jobs = every_kernel();
    jobs.extend(every_shape());
    println!("the sweep has {} programs", jobs.len());
    let own = jobs.into_iter().skip(part.parse().unwrap());
    assert_compile_cleanly(own.step_by(parts.parse().unwrap()));
}
