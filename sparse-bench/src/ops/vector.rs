//! Operations on a sparse vector and a dense one.

use anyhow::Result;
use sparse_kernels::prelude::*;
use sparse_kernels::{doti_into, gthr, sctr};

use super::capi::Capi;
use super::measured::Measured;
use crate::bench::{BASE, Bench};
use crate::clock::Span;
use crate::inputs::vectors::Indices;
use crate::peers::{Output, Race, Task, address};
use crate::types::Number;

/// Fewer launches than a driver queues, so that the host never waits for the device.
const LAUNCHES: Span = Span::Host(500);

#[sparse_kernel]
fn gather_map<I: SparseIndex>(u: &[f32], v: &[f32], ind: &[I], w: &mut [f32]) {
    for i in 0..ind.len() {
        w[i] = u[ind[i]] * v[ind[i]] * 2.0 / 3.0;
    }
}

pub struct Vector<'a, I: SparseIndex> {
    pub bench: &'a Bench,
    host: &'a Indices,
    pub ind: Buffer<I>,
}

impl<'a, I: SparseIndex> Vector<'a, I> {
    pub fn new(bench: &'a Bench, host: &'a Indices) -> Result<Self> {
        Ok(Self {
            bench,
            host,
            ind: bench.indices(&host.positions)?,
        })
    }

    pub fn nnz(&self) -> usize {
        self.ind.len()
    }

    pub fn dense_len(&self) -> usize {
        self.host.dense_len
    }

    fn dense<T: Number>(&self, seed: u64) -> Result<Buffer<T>> {
        self.bench.random(self.host.dense_len, seed)
    }

    fn packed<T: Number>(&self) -> Result<Buffer<T>> {
        Ok(self.bench.stream.zeros(self.ind.len())?)
    }

    /// The indices, the packed values, and what they reach of each dense vector.
    fn bytes<T>(&self, dense_vectors: usize) -> usize {
        self.ind.len() * (size_of::<I>() + size_of::<T>())
            + dense_vectors * self.host.reached_bytes(size_of::<T>())
    }

    fn race<T: Number>(&self, task: Task, values: &[&Buffer<T>]) -> Race<'a> {
        let inputs: Vec<u64> = [address(&self.ind)]
            .into_iter()
            .chain(values.iter().map(address))
            .collect();
        Race::new::<T, I>(
            self.bench,
            task,
            [1, self.host.dense_len, self.ind.len()],
            &inputs,
        )
    }

    fn any_gather<T: Number>(
        &self,
        span: Span,
        launch: impl Fn(&Buffer<T>, &mut Buffer<T>) -> Result<()>,
    ) -> Result<Measured> {
        let (y, mut x) = (self.dense::<T>(1)?, self.packed()?);
        let micros = self.bench.time_span(span, &mut || launch(&y, &mut x))?;
        let peer = self
            .race(Task::Gather, &[&y])
            .over(span)
            .fastest(&[Output::moved(&x)])?;
        Ok(Measured {
            micros,
            bytes: self.bytes::<T>(1),
            peer,
        })
    }

    pub fn gather<T: Number>(&self) -> Result<Measured> {
        self.any_gather::<T>(Span::Device(1), |y, x| {
            Ok(gthr(&self.bench.stream, y, x, &self.ind, BASE)?)
        })
    }

    pub fn launch(&self) -> Result<Measured> {
        self.any_gather::<f32>(LAUNCHES, |y, x| {
            Ok(gthr(&self.bench.stream, y, x, &self.ind, BASE)?)
        })
    }

    pub fn gather_capi<T: Number>(&self) -> Result<Measured> {
        let capi = Capi::<T>::open(&self.bench.stream)?;
        // SAFETY: the indices are 32 bits wide, as `Op::takes` demands, and were made for arrays of these lengths.
        self.any_gather(Span::Device(1), |y, x| unsafe {
            capi.gather(y, x, &self.ind)
        })
    }

    pub fn gather_map(&self) -> Result<Measured> {
        let (u, v, mut w) = (self.dense(1)?, self.dense(2)?, self.packed()?);
        let micros = self
            .bench
            .time(|stream| gather_map(stream, &u, &v, &self.ind, &mut w, BASE))?;
        let peer = self
            .race(Task::GatherMap, &[&u, &v])
            .fastest(&[Output::computed(&w)])?;
        Ok(Measured {
            micros,
            bytes: self.bytes::<f32>(2),
            peer,
        })
    }

    pub fn scatter<T: Number>(&self) -> Result<Measured> {
        // Gathered values agree wherever an index repeats, so the result does not depend on which write stays.
        let (mut x, mut y) = (
            self.packed::<T>()?,
            self.bench.stream.zeros(self.host.dense_len)?,
        );
        gthr(&self.bench.stream, &self.dense(1)?, &mut x, &self.ind, BASE)?;
        let micros = self
            .bench
            .time(|stream| sctr(stream, &x, &self.ind, &mut y, BASE))?;
        let peer = self
            .race(Task::Scatter, &[&x])
            .fastest(&[Output::moved(&y)])?;
        Ok(Measured {
            micros,
            bytes: self.bytes::<T>(1),
            peer,
        })
    }

    pub fn dot<T: Number>(&self) -> Result<Measured> {
        let stream = &self.bench.stream;
        let (x, y, mut sum) = (
            self.bench.random(self.ind.len(), 2)?,
            self.dense(1)?,
            stream.scalar(T::ZERO)?,
        );
        let micros = self
            .bench
            .time(|stream| doti_into(stream, &x, &self.ind, &y, &mut sum, BASE))?;
        let sum = stream.upload(&[stream.read(&sum)?])?;
        let peer = self
            .race(Task::Dot, &[&x, &y])
            .fastest(&[Output::computed(&sum)])?;
        Ok(Measured {
            micros,
            bytes: self.bytes::<T>(1),
            peer,
        })
    }
}
