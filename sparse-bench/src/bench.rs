//! What every operation is measured with: a stream, a clock, random values and the peers.

use anyhow::{Context, Result};
use rayon::prelude::*;
use sparse_kernels::prelude::*;
use sparse_kernels::{Backend, Error};

use crate::clock::{Clock, Span};
use crate::events::Events;
use crate::inputs::random::fill;
use crate::peers::Libraries;

pub const BASE: IndexBase = IndexBase::Zero;

pub struct Bench {
    pub clock: Clock,
    /// None if the peers are left out.
    pub libraries: Option<Libraries>,
    /// Last, so that it outlives the clock's events.
    pub stream: Stream,
}

impl Bench {
    pub fn new(device: &Device, samples: usize, peers: bool) -> Result<Self> {
        let stream = device.stream()?;
        // SAFETY: the stream is of the named back end and device, and is kept beside the events.
        let events = unsafe {
            match device.backend() {
                Backend::Cuda => Some(Events::cuda(stream.as_raw())?),
                Backend::Hip => Some(Events::hip(stream.as_raw(), device.ordinal() as i32)?),
                _ => None,
            }
        };
        Ok(Self {
            clock: Clock { events, samples },
            libraries: peers.then(Libraries::default),
            stream,
        })
    }

    /// The device's microseconds for one call.
    pub fn time(&self, mut launch: impl FnMut(&Stream) -> Result<(), Error>) -> Result<f64> {
        self.time_span(Span::Device(1), &mut || Ok(launch(&self.stream)?))
    }

    pub fn time_span(&self, span: Span, run: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        let micros = self.clock.time(span, &|| Ok(()), run);
        // Kernels after a fault are skipped, and would look fast.
        self.stream.synchronize()?;
        micros
    }

    /// Bytes read and written a microsecond, by a copy too large for any cache.
    pub fn copy_rate(&self, shrink: usize) -> Result<f64> {
        let from = self.random::<f32>((1 << 28) / shrink, 0)?;
        let mut to = self.stream.zeros(from.len())?;
        Ok(8.0 * from.len() as f64 / self.time(|stream| stream.copy(&mut to, &from))?)
    }

    /// Uniform in [-1, 1), made on the device.
    pub fn random<T: Scalar>(&self, len: usize, seed: u64) -> Result<Buffer<T>> {
        let mut values = self.stream.zeros(len)?;
        fill(&self.stream, &mut values, seed).context("making random values")?;
        Ok(values)
    }

    pub fn indices<I: SparseIndex>(&self, positions: &[i32]) -> Result<Buffer<I>> {
        let widen = |&position: &i32| {
            I::from_position(position as usize, BASE).expect("an i32 fits either width")
        };
        Ok(self
            .stream
            .upload(&positions.par_iter().map(widen).collect::<Vec<I>>())?)
    }

    pub fn duplicate<T: Element>(&self, from: &Buffer<T>) -> Result<Buffer<T>> {
        let mut to = self.stream.zeros(from.len())?;
        self.stream.copy(&mut to, from)?;
        Ok(to)
    }
}
