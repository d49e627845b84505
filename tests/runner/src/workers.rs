//! Checks kernels on all cores, in copies of this program, so that a crash or a hang costs one kernel and names its seed.
//!
//! A worker reads a seed from each line of its input, and answers each with a line: a [`Verdict`].

use crate::plain;
use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

/// Far above what one kernel takes to compile and run, on a crowded machine too.
const PATIENCE: Duration = Duration::from_secs(120);

/// A run that is cut short still shows how far it came, to within this many kernels.
const PROGRESS_STEP: usize = 50;

/// How many launches ended in a fault that was due, or what went wrong.
pub type Verdict = Result<usize, String>;

#[derive(Default)]
pub struct Tally {
    pub failures: usize,
    pub due_faults: usize,
}

/// Hands the seeds to workers that are started with `arguments`, and prints each failure.
pub fn check_each(seeds: &[u64], arguments: &[&str]) -> Tally {
    let next = AtomicUsize::new(0);
    let checked = AtomicUsize::new(0);
    let failures = AtomicUsize::new(0);
    let due_faults = AtomicUsize::new(0);
    let feed_one_worker = || {
        let mut worker = None;
        while let Some(&seed) = seeds.get(next.fetch_add(1, Relaxed)) {
            let running = worker.get_or_insert_with(|| Worker::start(arguments));
            match running.check(seed) {
                Ok(faults) => _ = due_faults.fetch_add(faults, Relaxed),
                Err(failure) => {
                    println!("seed {seed}: {failure}");
                    failures.fetch_add(1, Relaxed);
                    // Some errors of a GPU last as long as their process.
                    worker = None;
                }
            }
            let so_far = checked.fetch_add(1, Relaxed) + 1;
            if so_far.is_multiple_of(PROGRESS_STEP) {
                eprintln!("{so_far} of {} kernels are checked", seeds.len());
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(feed_one_worker);
        }
    });
    Tally {
        failures: failures.into_inner(),
        due_faults: due_faults.into_inner(),
    }
}

struct Worker {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start(arguments: &[&str]) -> Worker {
        let program = env::current_exe().expect("the program has a path");
        let mut process = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the program can start a copy of itself");
        let answers = BufReader::new(process.stdout.take().expect("it is a pipe"));
        Worker { process, answers }
    }

    fn check(&mut self, seed: u64) -> Verdict {
        let questions = self.process.stdin.as_mut().expect("it is a pipe");
        let mut answer = String::new();
        let exchange =
            writeln!(questions, "{seed}").and_then(|()| self.answers.read_line(&mut answer));
        if !matches!(exchange, Ok(1..)) {
            let status = self.process.wait().map_err(|error| error.to_string())?;
            return Err(format!("the process ends with {status}"));
        }
        let answer = answer.trim_end();
        answer.parse().map_err(|_| answer.to_owned())
    }
}

impl Drop for Worker {
    /// Waiting closes the worker's input, which ends it.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}

/// The worker's side.
pub fn serve(check: impl Fn(&str) -> Verdict) -> io::Result<()> {
    for seed in io::stdin().lines() {
        let seed = seed?;
        match in_time(|| without_panic(|| check(&seed))) {
            Ok(faults) => println!("{faults}"),
            Err(failure) => println!("{}", failure.replace('\n', " | ")),
        }
    }
    Ok(())
}

fn without_panic(check: impl FnOnce() -> Verdict) -> Verdict {
    panic::catch_unwind(AssertUnwindSafe(check))
        .unwrap_or_else(|payload| Err(format!("panics: {}", plain::message(&*payload))))
}

/// Ends the process if `work` hangs, since nothing can stop its thread.
fn in_time<T>(work: impl FnOnce() -> T) -> T {
    let (_working, done) = mpsc::channel::<()>();
    thread::spawn(move || {
        if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            println!("no end within {PATIENCE:?}");
            // Unlike `exit`, this runs no handler that might wait for the device.
            process::abort();
        }
    });
    work()
}
