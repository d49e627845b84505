//! Running part of a test in a process of its own, where the environment, the loaded libraries and
//! the simulator's counters belong to it alone.

use std::any::type_name_of_val;
use std::env;
use std::process::{Command, Output, Stdio};

use sparse_core::{Backend, Device};

use crate::Outcome;

const MARK: &str = "SPARSE_TEST_CHILD";
/// A child that is still there after this long is stuck, and dies of `SIGALRM`.
const DEADLOCK_SECONDS: u32 = 300;

/// In a child, runs `job` and exits. Otherwise gives the command that starts such a child, with the
/// present environment. `job` is a closure written in the test, and the test's first statement.
pub fn child(job: impl FnOnce() -> Outcome) -> Child {
    let (_crate, path) = type_name_of_val(&job).split_once("::").unwrap();
    let test = path.strip_suffix("::{{closure}}").unwrap().to_owned();
    if env::var_os(MARK).is_some() {
        // SAFETY: this has no preconditions.
        unsafe { libc::alarm(DEADLOCK_SECONDS) };
        job().unwrap();
        println!("{MARK} passed");
        std::process::exit(0);
    }
    Child { test }
}

pub struct Child {
    test: String,
}

impl Child {
    pub fn command(&self) -> Command {
        self.finish(Command::new(env::current_exe().unwrap()))
    }

    /// `settings` are `NAME=value`, and override those of the simulator.
    pub fn simulated(&self, settings: &[&str]) -> Command {
        let mut command = Command::new(SIMULATOR);
        command.args(["64", "env"]).args(settings);
        command.arg(env::current_exe().unwrap());
        self.finish(command)
    }

    /// Runs on the GPU that the tests are run on, or else on the simulated one.
    pub fn pass_on_a_gpu(&self) {
        match Device::best().unwrap().backend() {
            Backend::Cpu => pass(&mut self.simulated(&[])),
            _ => pass(&mut self.command()),
        };
    }

    fn finish(&self, mut command: Command) -> Command {
        command
            .args([&self.test, "--exact", "--include-ignored", "--nocapture"])
            .env(MARK, "")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

const SIMULATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/sim/run");

/// Runs a child to its end, and gives what it printed.
#[track_caller]
pub fn pass(command: &mut Command) -> String {
    passed(command.output().unwrap())
}

#[track_caller]
pub fn passed(output: Output) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let ran = text.contains(&format!("{MARK} passed"));
    assert!(output.status.success() && ran, "{}\n{text}", output.status);
    text
}

/// A `ROCM_PATH` that a test may change.
pub fn copy_of_the_simulator() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let copy = r#"cd "$ROCM_PATH" && cp -a compile device lib "$0""#;
    let mut command = Command::new(SIMULATOR);
    let copied = command.args(["64", "sh", "-c", copy]).arg(folder.path());
    assert!(copied.status().unwrap().success());
    folder
}
