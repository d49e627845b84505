//! The peers: who they are, and how each is run, compared with our result and timed.

mod build;
#[cfg(feature = "cpu-peers")]
mod crates;
mod host;
mod native;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sparse_kernels::Backend;
use sparse_kernels::prelude::*;

pub use build::Source;
pub use host::close;
pub use native::Libraries;

use crate::bench::Bench;
use crate::clock::Span;
use crate::events::Handle;
use crate::types::{Number, ValueType};

/// A peer this many times slower than another in one warm call cannot be the fastest, and is timed no further.
const HOPELESS: f64 = 4.0;

/// What a peer is asked to do. The files under `peers/` list the arrays of each.
#[derive(Clone, Copy)]
pub enum Task {
    Gather,
    GatherMap,
    Scatter,
    Dot,
    Scan,
    Argmax,
    Permute,
    Product,
    CooProduct,
    Spmm,
    Sddmm,
    Histogram,
    Trisolve,
    Ilu0,
    Spgemm,
    CgStep,
    Poisson,
    CsrTranspose,
    CooTranspose,
    CsrToCoo,
    CooToCsr,
}

impl Task {
    fn cuda_peers(self, wide: bool) -> &'static [(Source, &'static str)] {
        use Source::{Cub, Cusparse, Plain, Solver, Thrust};
        const THRUST_SORT: (Source, &str) = (Thrust, "thrust::stable_sort_by_key");
        match self {
            Self::Gather => &[(Cusparse, "cusparseGather"), (Thrust, "thrust::gather")],
            Self::GatherMap => &[(Thrust, "thrust::gather (zip, transform)")],
            Self::Scatter => &[(Cusparse, "cusparseScatter")],
            Self::Dot => &[(Cusparse, "cusparseSpVV")],
            Self::Scan => &[(Cub, "cub::DeviceScan::InclusiveSum")],
            Self::Argmax => &[(Cub, "cub::DeviceReduce::ArgMax")],
            Self::Permute => &[(Plain, "one entry a thread")],
            Self::Product => &[
                (Cusparse, "cusparseSpMV ALG1"),
                (Cusparse, "cusparseSpMV ALG2"),
            ],
            Self::CooProduct => &[
                (Cusparse, "cusparseSpMV COO_ALG1"),
                (Cusparse, "cusparseSpMV COO_ALG2"),
            ],
            Self::Spmm => &[
                (Cusparse, "cusparseSpMM ALG2"),
                (Cusparse, "cusparseSpMM ALG3"),
                (Cusparse, "cusparseSpMM ALG1"),
            ],
            Self::Trisolve => &[(Cusparse, "cusparseSpSV")],
            Self::Sddmm => &[(Cusparse, "cusparseSDDMM")],
            Self::CgStep => &[
                (Solver, "cuSPARSE + cuBLAS (axpy)"),
                (Solver, "cuSPARSE + cuBLAS (geam)"),
            ],
            Self::Poisson => &[
                (Solver, "CG on cuSPARSE + cuBLAS (axpy)"),
                (Solver, "CG on cuSPARSE + cuBLAS (geam)"),
            ],
            Self::CooTranspose if wide => &[THRUST_SORT],
            // cuSPARSE converts and sorts 32-bit indices only.
            _ if wide => &[],
            Self::CooTranspose => &[THRUST_SORT, (Cusparse, "cusparseXcoosortByRow")],
            Self::CsrTranspose => &[(Cusparse, "cusparseCsr2cscEx2")],
            Self::Ilu0 => &[(Cusparse, "cusparseDcsrilu02")],
            Self::Spgemm => &[(Cusparse, "cusparseSpGEMM")],
            Self::Histogram => &[(Cub, "cub::DeviceHistogram::HistogramEven")],
            Self::CsrToCoo => &[(Cusparse, "cusparseXcsr2coo")],
            Self::CooToCsr => &[(Cusparse, "cusparseXcoo2csr")],
        }
    }
}

/// Mirrors `Problem` in peers/peer.cuh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Problem {
    stream: Handle,
    value: ValueType,
    index_bytes: i32,
    /// Rows, columns and entries.
    sizes: [usize; 3],
    dense_columns: usize,
    inputs: [u64; 4],
    outputs: [u64; 3],
}

/// Mirrors `Difference` in peers/plain.cu.
#[derive(Default)]
#[repr(C)]
pub struct Difference {
    count: u64,
    first: u64,
    ours: f64,
    theirs: f64,
}

/// An array of our results, and how a peer's is held against it.
#[derive(Clone, Copy)]
pub struct Output {
    address: u64,
    bytes: usize,
    /// The width of an integer, a real number or half a complex one.
    part_bytes: i32,
    floats: bool,
    tolerance: f64,
}

pub fn address<T: Element>(array: &impl Array<T>) -> u64 {
    array.as_ptr().expose_provenance() as u64
}

impl Output {
    pub fn indices<I: SparseIndex>(array: &Buffer<I>) -> Self {
        let (bytes, part_bytes) = (array.len() * size_of::<I>(), size_of::<I>() as i32);
        Self {
            address: address(array),
            bytes,
            part_bytes,
            floats: false,
            tolerance: 0.0,
        }
    }

    /// Values that were only moved, and must be equal.
    pub fn moved<T: Number>(array: &Buffer<T>) -> Self {
        Self {
            tolerance: 0.0,
            ..Self::computed(array)
        }
    }

    /// For values that agree less closely than rounding alone would have them.
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    pub fn computed<T: Number>(array: &Buffer<T>) -> Self {
        let (bytes, part_bytes) = (array.len() * size_of::<T>(), size_of::<T::Real>() as i32);
        Self {
            address: address(array),
            bytes,
            part_bytes,
            floats: true,
            tolerance: T::KIND.tolerance(),
        }
    }
}

pub trait Peer {
    /// Restores what `run` overwrites. It is never timed.
    fn reset(&self) -> Result<()> {
        Ok(())
    }

    fn run(&self) -> Result<()>;

    /// Fills the outputs, if `run` leaves its results elsewhere. It is never timed.
    fn deliver(&self) {}
}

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
                if self.bench.on_cpu() {
                    host::compare(ours, theirs)
                } else {
                    libraries.compare(problem.stream, ours, theirs)?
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
