//! The exchange of the elements of a vector that a rank needs from the others.
//!
//! A rank's *halo* is the elements of other ranks that its rows refer to. They are kept in ascending
//! order, and so grouped by owner.

use super::errors::agree;
use crate::check::invalid;
use crate::gthr;
use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{CommunicatorCollectives, Equivalence};
use sparse_core::prelude::*;
use sparse_core::{Error, Slice};

/// An array cut into one part for each rank, as MPI describes it.
#[derive(Debug)]
struct Parts {
    counts: Vec<i32>,
    starts: Vec<i32>,
    len: usize,
}

impl Parts {
    /// `None` if the whole is longer than MPI can count.
    fn new(counts: impl Iterator<Item = u64>) -> Option<Parts> {
        let mut parts = Parts {
            counts: Vec::new(),
            starts: Vec::new(),
            len: 0,
        };
        let mut end = 0i32;
        for count in counts {
            let count = i32::try_from(count).ok()?;
            parts.counts.push(count);
            parts.starts.push(end);
            end = end.checked_add(count)?;
        }
        parts.len = end as usize;
        Some(parts)
    }
}

/// Sends each rank its part of `values`, and gives what they sent here.
fn trade<V: Equivalence + Default + Clone>(
    world: &SimpleCommunicator,
    values: &[V],
    sent: &Parts,
    expected: &Parts,
) -> Vec<V> {
    let mut received = vec![V::default(); expected.len];
    world.all_to_all_varcount_into(
        &Partition::new(values, &sent.counts[..], &sent.starts[..]),
        &mut PartitionMut::new(
            &mut received[..],
            &expected.counts[..],
            &expected.starts[..],
        ),
    );
    received
}

#[derive(Debug)]
pub struct Halo<T: Scalar> {
    /// In real numbers, of which a complex value has two.
    incoming: Parts,
    outgoing: Parts,
    /// The positions of the own elements that the other ranks need.
    wanted: Buffer<i64>,
    packed: Buffer<T>,
    /// The halo, as of the last exchange.
    pub values: Buffer<T>,
}

impl<T: Scalar> Halo<T> {
    const REALS: usize = size_of::<T>() / size_of::<T::Real>();

    /// Agrees with the other ranks on who sends what. `first_rows` has each rank's first row and then the
    /// end of the last, and `foreign` the halo's rows.
    pub fn new(
        world: &SimpleCommunicator,
        stream: &Stream,
        first_rows: &[usize],
        own_first: usize,
        foreign: &[u64],
    ) -> Result<Self, Error> {
        let below = |row: usize| foreign.partition_point(|&other| other < row as u64) as u64;
        let owned_by = |rows: &[usize]| below(rows[1]) - below(rows[0]);
        let needed: Vec<u64> = first_rows.windows(2).map(owned_by).collect();
        let mut offered = vec![0u64; needed.len()];
        world.all_to_all_into(&needed[..], &mut offered[..]);

        let parts = |counts: &[u64], width: usize| {
            let parts = Parts::new(counts.iter().map(|count| count * width as u64));
            let too_long = "distributed matrix: a halo has more elements than MPI can count";
            agree(world, parts.ok_or_else(|| invalid(too_long)))
        };
        let asked = trade(world, foreign, &parts(&needed, 1)?, &parts(&offered, 1)?);
        let own_position = |&row: &u64| row as i64 - own_first as i64;
        let wanted: Vec<i64> = asked.iter().map(own_position).collect();
        Ok(Halo {
            incoming: parts(&needed, Self::REALS)?,
            outgoing: parts(&offered, Self::REALS)?,
            wanted: stream.upload(&wanted)?,
            packed: stream.zeros(wanted.len())?,
            values: stream.zeros(foreign.len())?,
        })
    }

    /// Renews [`values`](Self::values) from each rank's `own` elements. Only the packed elements pass
    /// through the host, so any MPI will do, whether or not it knows of GPUs.
    pub fn exchange(
        &mut self,
        world: &SimpleCommunicator,
        stream: &Stream,
        own: &Slice<'_, T>,
    ) -> Result<(), Error> {
        gthr(stream, own, &mut self.packed, &self.wanted, IndexBase::Zero)?;
        let split = |value: T| [value.re(), value.im()].into_iter().take(Self::REALS);
        let packed = stream.download(&self.packed)?.into_iter();
        let sent: Vec<f64> = packed.flat_map(split).map(Into::into).collect();
        let received = trade(world, &sent, &self.outgoing, &self.incoming);
        let join = |reals: &[f64]| {
            let im = reals.get(1).copied().unwrap_or(0.0);
            T::from_parts(T::Real::from_f64(reals[0]), T::Real::from_f64(im))
        };
        let values: Vec<T> = received.chunks(Self::REALS).map(join).collect();
        stream.write(&mut self.values, &values)
    }
}
