//! `SPARSE_PROFILE=1`: counts and times each kernel, and prints a table when the program ends.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use super::{fork, lock, setting};

/// What one kernel has cost on one device.
pub(super) struct Account {
    kernel: String,
    device: String,
    totals: Mutex<Totals>,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    calls: u64,
    running: Duration,
    compiling: Duration,
}

static ACCOUNTS: Mutex<Vec<&'static Account>> = Mutex::new(Vec::new());

/// If profiling is on, the generation of the process that began it. A child of `fork` prints no table.
static OWNER: LazyLock<Option<usize>> = LazyLock::new(|| {
    setting("SPARSE_PROFILE").filter(|value| value != "0")?;
    fork::watch();
    // SAFETY: the handler takes no argument and does not unwind.
    unsafe { libc::atexit(print_table) };
    Some(fork::generation())
});

thread_local! {
    /// What this thread has spent on compiling since its last launch. A kernel is compiled just before it is launched.
    static COMPILING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

#[inline]
pub(super) fn is_on() -> bool {
    OWNER.is_some_and(|owner| owner == fork::generation())
}

/// Notes time spent on compiling, which is charged to this thread's next launch.
pub(super) fn note_compiling(time: Duration) {
    COMPILING.set(COMPILING.get() + time);
}

impl Account {
    /// The account of a kernel that is about to be queued, on the device with that label.
    /// `None` unless profiling is on.
    #[inline]
    pub fn of(kernel: &str, device: impl FnOnce() -> String) -> Option<&'static Account> {
        is_on().then(|| Account::find(kernel, device()))
    }

    #[cold]
    fn find(kernel: &str, device: String) -> &'static Account {
        let mut accounts = lock(&ACCOUNTS);
        let matches = |account: &&Account| account.kernel == kernel && account.device == device;
        let account = accounts.iter().copied().find(matches).unwrap_or_else(|| {
            let account = Box::leak(Box::new(Account {
                kernel: kernel.to_owned(),
                device,
                totals: Mutex::default(),
            }));
            accounts.push(account);
            account
        });
        lock(&account.totals).compiling += COMPILING.take();
        account
    }

    pub fn note_call(&self, time: Duration) {
        let mut totals = lock(&self.totals);
        totals.calls += 1;
        totals.running += time;
    }

    fn row(&self, totals: Totals) -> [String; 6] {
        let mean = totals.running.as_secs_f64() / totals.calls.max(1) as f64;
        [
            self.kernel.clone(),
            self.device.clone(),
            totals.calls.to_string(),
            format!("{:.3}", totals.running.as_secs_f64() * 1e3),
            format!("{:.1}", mean * 1e6),
            format!("{:.1}", totals.compiling.as_secs_f64() * 1e3),
        ]
    }
}

const HEADINGS: [&str; 6] = [
    "kernel",
    "device",
    "calls",
    "device ms",
    "us a call",
    "compile ms",
];
/// The columns before this one hold names, and are aligned to the left.
const FIRST_NUMBER: usize = 2;

extern "C" fn print_table() {
    if is_on() {
        // `eprint!` would panic on a closed pipe.
        let _ = io::stderr().write_all(table().as_bytes());
    }
}

/// The kernel that took longest comes first.
fn table() -> String {
    let accounts = lock(&ACCOUNTS).clone();
    let mut totals = Vec::from_iter(accounts.iter().map(|own| (own, *lock(&own.totals))));
    totals.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.running));
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    rows.extend(totals.iter().map(|(account, totals)| account.row(*totals)));

    let mut table = String::new();
    for row in &rows {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            let width = widths.max().unwrap_or(0);
            if column < FIRST_NUMBER {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        table += &Vec::from_iter(cells).join("  ");
        table.push('\n');
    }
    table
}
