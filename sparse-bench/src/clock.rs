//! How a time is taken: the same for our side and for every peer.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::events::Events;

/// Long enough for an idle GPU to raise its clocks.
const WARM_UP: Duration = Duration::from_millis(5);

const SLOW_SAMPLES: usize = 3;

/// What one figure stands for.
#[derive(Clone, Copy)]
pub enum Span {
    /// The device's time for one call, each sample being this many calls.
    Device(u32),
    /// The host's time to issue one call, each sample being this many calls.
    Host(u32),
    /// The device's time for one call that may take seconds, and so gets few samples.
    Slow,
}

impl Span {
    pub fn calls(self) -> u32 {
        match self {
            Self::Device(calls) | Self::Host(calls) => calls,
            Self::Slow => 1,
        }
    }
}

pub struct Clock {
    /// None on the CPU, where a launch has run when it returns.
    pub events: Option<Events>,
    pub samples: usize,
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

impl Clock {
    /// The median microseconds of `run`. `reset` comes before each sample and is not timed.
    pub fn time(
        &self,
        span: Span,
        reset: &dyn Fn() -> Result<()>,
        run: &mut dyn FnMut() -> Result<()>,
    ) -> Result<f64> {
        let mut sample = || (0..span.calls()).try_for_each(|_| run());
        let mut on_host = || {
            reset()?;
            let start = Instant::now();
            sample()?;
            let micros = start.elapsed().as_secs_f64() * 1e6;
            self.drain()?;
            anyhow::Ok(micros)
        };
        // The first call compiles and loads, so the warm-up starts after it.
        on_host()?;
        let start = Instant::now();
        while start.elapsed() < WARM_UP {
            on_host()?;
        }
        let count = match span {
            Span::Slow => self.samples.min(SLOW_SAMPLES),
            _ => self.samples,
        };
        let samples: Result<Vec<f64>> = match (span, &self.events) {
            (Span::Device(_) | Span::Slow, Some(events)) => {
                let pairs = (0..count).map(|_| Ok((events.event()?, events.event()?)));
                let pairs = pairs.collect::<Result<Vec<_>>>()?;
                // Nothing waits between samples, so the host stays ahead and its time is not in them.
                for (start, end) in &pairs {
                    reset()?;
                    start.record()?;
                    sample()?;
                    end.record()?;
                }
                pairs
                    .iter()
                    .map(|(start, end)| end.micros_since(start))
                    .collect()
            }
            _ => (0..count).map(|_| on_host()).collect(),
        };
        Ok(median(samples?) / f64::from(span.calls()))
    }

    /// Waits for the stream.
    pub fn drain(&self) -> Result<()> {
        let Some(events) = &self.events else {
            return Ok(());
        };
        let event = events.event()?;
        event.record()?;
        event.wait()
    }
}
