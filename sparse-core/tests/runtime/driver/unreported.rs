//! A fault that no call has returned is printed when the last thing that could report it is dropped.

use sparse_core::ErrorKind::Fault;
use sparse_core::Stream;

use super::child::{child, pass};
use super::vendor;
use crate::faults::stray;
use crate::spoiled::spoil;
use crate::{assert_refused, stream};

const WARNING: &str = "warning: no call reported this fault: kernel `gather`: index ";

/// The lines that the child printed to mark its steps, and the index of each fault among them.
fn events(text: &str) -> Vec<&str> {
    let fault = |line| Some(&str::strip_prefix(line, WARNING)?[..2]);
    let events = text
        .lines()
        .filter_map(|line| fault(line).or(line.strip_prefix("step: ")));
    events.collect()
}

#[test]
fn it_is_printed_once_when_its_last_holder_goes() {
    let child = child(|| {
        stray(&stream()?, 60)?;
        let other = stream()?;
        let (mut seen, mut unseen) = (other.zeros(1)?, other.zeros(1)?);
        spoil(&stream()?, &mut seen)?;
        assert_refused(other.download(&seen), Fault, &["index 70"]);
        spoil(&stream()?, &mut unseen)?;
        drop((seen, other));
        eprintln!("step: held");
        drop(unseen);
        eprintln!("step: dropped");
        Ok(())
    });
    for mut command in [child.command(), child.simulated(&[])] {
        assert_eq!(events(&pass(&mut command)), ["60", "held", "70", "dropped"]);
    }
}

#[test]
fn that_of_a_dropped_wrapped_stream_is_printed_once_it_has_run() {
    let child = child(|| {
        let (ours, raw) = (stream()?, vendor::create_stream());
        // SAFETY: the stream is never destroyed.
        let wrap = || unsafe { Stream::from_raw(ours.device(), raw) };
        stray(&wrap()?, 61)?;
        vendor::synchronize(raw);
        ours.synchronize()?;
        eprintln!("step: waited");
        stray(&wrap()?, 62)?;
        ours.device().trim()?;
        eprintln!("step: trimmed");
        Ok(())
    });
    let text = pass(&mut child.simulated(&[]));
    assert_eq!(events(&text), ["61", "waited", "62", "trimmed"]);
}
