//! The simulated device itself: it runs what is right, and shows each bug that its README lists.

use std::env;
use std::panic::Location;

use sparse_core::__private::{Launch, Mode, Origin, PLATFORM, Program, Step, Use, Work};
use sparse_core::Array;

use super::child::{child, pass};
use crate::{Outcome, stream};

/// Runs the kernel that `TEST_KERNEL` names, and prints its verdict.
fn launch() -> Outcome {
    let (stream, name) = (stream()?, env::var("TEST_KERNEL").unwrap());
    let source = format!("{PLATFORM}{}", include_str!("simulator.hip"));
    let program = Program::new("simulator", source, vec![name.clone()]);
    let words = stream.zeros::<u32>(1024)?;
    let work = Work::Gpu {
        steps: vec![Step::Launch(Launch {
            function: program.function(stream.device(), 0)?,
            blocks: 32,
            threads: 256,
            shared_bytes: 1024,
            params: words.region().address().to_le_bytes().into(),
        })],
        scratch_bytes: 0,
        origin: Origin::register(|_| unreachable!("none of these kernels faults")),
    };
    let uses = [Use {
        name: "words",
        region: words.region(),
        mode: Mode::Update,
    }];
    // SAFETY: the kernel touches only `words`, or the simulator ends the process.
    unsafe { stream.submit(&name, Location::caller(), &uses, work)? };
    println!("verdict: {}", stream.download(&words)?[0]);
    Ok(())
}

#[test]
fn right_kernels_pass_and_racy_ones_do_not() {
    let child = child(|| launch());
    for (kernel, verdict) in [
        ("waves", 1),
        ("barrier", 1),
        ("spin", 1),
        ("missing_barrier", 0),
        ("fresh_shared", 0),
    ] {
        for lanes in ["SIM_LANES=64", "SIM_LANES=32"] {
            let text = pass(&mut child.simulated(&[&format!("TEST_KERNEL={kernel}"), lanes]));
            assert!(
                text.contains(&format!("verdict: {verdict}")),
                "{kernel}: {text}"
            );
        }
    }
}

#[test]
fn what_is_undefined_on_a_gpu_ends_the_process_with_its_cause() {
    let child = child(|| launch());
    for (kernel, cause) in [
        ("divergent_barrier", "is at the barrier"),
        ("divergent_shuffle", "is at a shuffle"),
        ("past_the_end", "offset 4096 of an allocation of 4096 bytes"),
        ("past_dynamic_shared", "past its 1024 bytes"),
        ("false_assumption", "is false in thread 255"),
    ] {
        let setting = format!("TEST_KERNEL={kernel}");
        let output = child.simulated(&[&setting]).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        let is_named = text.contains(kernel) && text.contains(cause);
        assert!(!output.status.success() && is_named, "{kernel}: {text}");
    }
}
