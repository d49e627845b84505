//! Runs part of a test in a process of its own, to see what that prints.

use std::process::Command;

use crate::Outcome;

/// Tells a child which part of its test to run.
const PART: &str = "SEEING_PART";
/// What the harness prints comes before this line.
const START: &str = "==== start\n";

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    /// The lines of standard output, sorted.
    pub fn lines(&self) -> Vec<&str> {
        let mut lines = Vec::from_iter(self.stdout.lines());
        lines.sort_unstable();
        lines
    }
}

/// What `work` prints, in a process with these environment variables. `part` tells it from the test's other calls.
///
/// The child runs the test from its start, and skips the other parts. So check nothing before the last call.
pub fn printed(part: &str, settings: &[(&str, &str)], work: impl FnOnce() -> Outcome) -> Printed {
    if let Ok(wanted) = std::env::var(PART) {
        if wanted == part {
            print!("{START}");
            work().unwrap();
            std::process::exit(0);
        }
        return Printed {
            stdout: String::new(),
            stderr: String::new(),
        };
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .arg("--nocapture")
        .env(PART, part)
        .env_remove("SPARSE_PROFILE")
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    let (_, stdout) = stdout.split_once(START).unwrap();
    Printed {
        stdout: stdout.to_owned(),
        stderr,
    }
}

/// The kernels print the lines that plain Rust does, each as often. The serial device also keeps their order.
pub fn assert_prints_as_plain_rust(kernels: impl Fn() -> Outcome, plain: impl FnOnce()) {
    let on_device = printed("device", &[], &kernels);
    let in_order = printed("serial", &[("SPARSE_DEVICE", "serial")], &kernels);
    let expected = printed("plain", &[], || {
        plain();
        Ok(())
    });
    assert!(!expected.stdout.is_empty());
    assert_same(&on_device.lines(), &expected.lines());
    let [found, wanted] = [&in_order, &expected].map(|own| Vec::from_iter(own.stdout.lines()));
    assert_same(&found, &wanted);
    assert_eq!(in_order.stderr, expected.stderr);
    assert_eq!(on_device.stderr.len(), expected.stderr.len());
}

#[track_caller]
fn assert_same(found: &[&str], wanted: &[&str]) {
    for (found, wanted) in found.iter().zip(wanted) {
        assert_eq!(found, wanted);
    }
    assert_eq!(found.len(), wanted.len());
}
