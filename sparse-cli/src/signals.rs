//! Removes a half-written file when a signal ends the command.

use std::path::{Path, PathBuf};
use std::{fs, process};

use anyhow::Result;

/// Ends with the status that a shell reports for a command that `signal` ended.
fn remove_and_exit(draft: &Path, signal: i32) -> ! {
    // The file may not exist yet, or be whole and renamed already.
    let _ = fs::remove_file(draft);
    process::exit(128 + signal)
}

/// A signal that is being ignored, as a hangup is under `nohup`, stays ignored.
#[cfg(unix)]
pub fn remove_on_signal(draft: PathBuf) -> Result<()> {
    use signal_hook::consts::*;

    let ending = [
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
    ];
    // Where the system does not say, a hangup may be ignored, and so is left alone.
    let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
    let heeded = ending
        .into_iter()
        .filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            remove_and_exit(&draft, signal);
        }
    })?;
    Ok(())
}

/// Linux's mask of ignored signals, whose lowest bit is signal 1.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}

#[cfg(not(unix))]
pub fn remove_on_signal(draft: PathBuf) -> Result<()> {
    const SIGINT: i32 = 2;
    Ok(ctrlc::set_handler(move || remove_and_exit(&draft, SIGINT))?)
}
