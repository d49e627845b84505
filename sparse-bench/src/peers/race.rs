//! Running a task's peers, comparing their results with ours, and timing them.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sparse_kernels::Backend;
use sparse_kernels::prelude::*;

use super::problem::{Difference, Peer, Problem};
use super::rocsparse::Rocsparse;
use super::{Libraries, Output, Task, address, host, rocsparse};
use crate::bench::Bench;
use crate::clock::Span;
use crate::types::Number;

/// A peer this many times slower than another in one warm call cannot be the fastest, and is timed no further.
const HOPELESS: f64 = 4.0;

pub struct Timing {
    pub name: &'static str,
    pub micros: f64,
}

/// A task for the peers. They check nothing, so it is made of arrays that our checked launch has just accepted.
pub struct Race<'a> {
    bench: &'a Bench,
    task: Task,
    problem: Problem,
    span: Span,
}

impl<'a> Race<'a> {
    /// `sizes` are rows, columns and entries; a dense vector is one row.
    pub fn new<T: Number, I: SparseIndex>(
        bench: &'a Bench,
        task: Task,
        sizes: [usize; 3],
        inputs: &[u64],
    ) -> Self {
        let problem = Problem {
            stream: bench.stream.as_raw(),
            value: T::KIND,
            index_bytes: size_of::<I>() as i32,
            sizes,
            dense_columns: 1,
            inputs: std::array::from_fn(|n| inputs.get(n).copied().unwrap_or(0)),
            outputs: [0; 3],
        };
        Self {
            bench,
            task,
            problem,
            span: Span::Device(1),
        }
    }

    /// For a product with dense matrices.
    pub fn with_columns(mut self, columns: usize) -> Self {
        self.problem.dense_columns = columns;
        self
    }

    pub fn over(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// The fastest peer, if this device has any. Each one's first sample must give `ours`.
    pub fn fastest(&self, ours: &[Output]) -> Result<Option<Timing>> {
        let Some(libraries) = &self.bench.libraries else {
            return Ok(None);
        };
        let mut best: Option<Timing> = None;
        let mut enter = |name, prepare: &dyn Fn(&Problem) -> Result<Box<dyn Peer>>| {
            let to_beat = best.as_ref().map_or(f64::INFINITY, |best| best.micros);
            let micros = self.time(libraries, prepare, ours, to_beat).context(name)?;
            if micros < to_beat {
                best = Some(Timing { name, micros });
            }
            anyhow::Ok(())
        };
        match self.bench.stream.device().backend() {
            Backend::Cuda => {
                for &(source, name) in self.task.cuda_peers(self.problem.index_bytes == 8) {
                    // SAFETY: the inputs are valid, as `Race` demands, and `time` keeps outputs as large as ours.
                    enter(name, &|problem| unsafe {
                        libraries.prepare(source, name, problem)
                    })?;
                }
            }
            Backend::Cpu => {
                for routine in host::routines(self.task, &self.problem) {
                    enter(routine.name, &|problem| {
                        // SAFETY: as above, and the CPU device's addresses are the host's.
                        Ok(Box::new(unsafe { host::Host::new(routine, *problem) }))
                    })?;
                }
            }
            Backend::Hip if self.problem.index_bytes == 4 => {
                if let (Some(library), Some(name)) =
                    (rocsparse::open()?, rocsparse::name(self.task))
                {
                    enter(name, &|problem| {
                        let stream = &self.bench.stream;
                        // SAFETY: as for CUDA's peers.
                        Ok(Box::new(unsafe {
                            Rocsparse::new(library, stream, self.task, problem)
                        }?))
                    })?;
                }
            }
            _ => {}
        }
        Ok(best)
    }

    fn time(
        &self,
        libraries: &Libraries,
        prepare: &dyn Fn(&Problem) -> Result<Box<dyn Peer>>,
        ours: &[Output],
        to_beat: f64,
    ) -> Result<f64> {
        let Bench { stream, clock, .. } = self.bench;
        let mut problem = self.problem;
        let outputs = ours
            .iter()
            .map(|output| stream.zeros::<num_complex::Complex64>(output.bytes.div_ceil(16)));
        let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        problem.outputs = std::array::from_fn(|n| outputs.get(n).map_or(0, address));
        stream.synchronize()?;

        let peer = prepare(&problem)?;
        let sample = || {
            peer.reset()?;
            clock.drain()?;
            let start = Instant::now();
            (0..self.span.calls()).try_for_each(|_| peer.run())?;
            clock.drain()?;
            anyhow::Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(self.span.calls()))
        };
        sample()?;
        peer.deliver();
        for (n, (&ours, theirs)) in ours.iter().zip(problem.outputs).enumerate() {
            // SAFETY: both are live arrays of this size on the stream's device, and nothing is writing them.
            let Difference {
                count,
                first,
                ours,
                theirs,
            } = unsafe {
                match stream.device().backend() {
                    Backend::Cuda => libraries.compare(problem.stream, ours, theirs)?,
                    Backend::Hip => host::compare_copies(stream, ours, theirs)?,
                    _ => host::compare(ours, theirs),
                }
            };
            ensure!(
                count == 0,
                "output {n} differs in {count} numbers, first at {first}: ours {ours}, the peer's {theirs}"
            );
        }
        // A millisecond's grace covers the wait in this figure.
        if to_beat.is_finite() && sample()? > HOPELESS * to_beat + 1e3 {
            return Ok(f64::INFINITY);
        }
        clock.time(self.span, &|| peer.reset(), &mut || peer.run())
    }
}
