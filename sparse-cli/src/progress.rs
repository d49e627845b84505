//! Standard error: messages, and progress, which is shown only on a terminal and cleared when it is dropped.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1000;

/// Writes a line. `eprintln` would panic on a full disk.
pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// For work of unknown length.
pub fn spinner(task: &str) -> ProgressBar {
    let spinner = ProgressBar::new(STEPS)
        .with_style(style("{spinner} {prefix} {wide_msg} {elapsed}"))
        .with_prefix(task.to_owned())
        .with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        // From here on only the ticking thread draws, and a busy machine may start it late.
        spinner.tick();
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// A callback for the share that is done. Until its first call, which a pipe never makes, it is a
/// spinner.
pub fn bar(task: &str) -> impl FnMut(f64) + Send + use<> {
    let bar = spinner(task);
    let mut style = Some(style("{spinner} {prefix} {wide_bar} {percent}%"));
    move |share| {
        if let Some(style) = style.take() {
            bar.set_style(style);
        }
        bar.set_position((share * STEPS as f64) as u64);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is a constant")
}
