//! Which rank owns which rows, and the exchange of the elements that a rank needs from the others.

use std::ops::Range;

use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use sparse_kernels::prelude::*;
use sparse_kernels::{Error, gthr};

/// An array cut into one part for each rank: the offsets of the parts, and of the end.
pub struct Split(Vec<i32>);

impl Split {
    /// Parts of nearly equal size.
    pub fn new(size: usize, ranks: i32) -> Split {
        let start = |rank| (size * rank as usize / ranks as usize) as i32;
        Split((0..=ranks).map(start).collect())
    }

    fn from_counts(counts: &[i32]) -> Split {
        let mut offsets = vec![0];
        for count in counts {
            offsets.push(offsets[offsets.len() - 1] + count);
        }
        Split(offsets)
    }

    pub fn rows(&self, rank: i32) -> Range<usize> {
        self.0[rank as usize] as usize..self.0[rank as usize + 1] as usize
    }

    pub fn counts(&self) -> Vec<i32> {
        self.0.windows(2).map(|part| part[1] - part[0]).collect()
    }

    pub fn starts(&self) -> &[i32] {
        &self.0[..self.0.len() - 1]
    }

    fn len(&self) -> usize {
        self.0[self.0.len() - 1] as usize
    }
}

/// A rank keeps a vector as its own elements, followed by the halo: those of other ranks that its
/// rows refer to, in ascending order and so grouped by owner.
pub struct Halo {
    incoming: Split,
    outgoing: Split,
    /// The positions of the own elements that the other ranks need.
    wanted: Buffer<i32>,
    packed: Buffer<f64>,
}

impl Halo {
    /// Agrees with the other ranks on who sends what, and renumbers `col_ind` to match.
    pub fn new(
        world: &SimpleCommunicator,
        stream: &Stream,
        split: &Split,
        col_ind: &mut [i32],
    ) -> Result<Halo, Error> {
        let own = split.rows(world.rank());
        let is_own = |col: i32| own.contains(&(col as usize));
        let mut foreign: Vec<i32> = col_ind
            .iter()
            .copied()
            .filter(|&col| !is_own(col))
            .collect();
        foreign.sort_unstable();
        foreign.dedup();
        let place = |col: i32| foreign.partition_point(|&other| other < col) as i32;
        for col in col_ind {
            *col = if is_own(*col) {
                *col - own.start as i32
            } else {
                own.len() as i32 + place(*col)
            };
        }

        let incoming = Split(split.0.iter().map(|&first| place(first)).collect());
        let mut counts = vec![0; world.size() as usize];
        world.all_to_all_into(&incoming.counts()[..], &mut counts[..]);
        let outgoing = Split::from_counts(&counts);
        let asked = trade(world, &foreign, &incoming, &outgoing);
        let wanted: Vec<i32> = asked.iter().map(|col| col - own.start as i32).collect();
        Ok(Halo {
            incoming,
            outgoing,
            packed: stream.zeros(wanted.len())?,
            wanted: stream.upload(&wanted)?,
        })
    }

    pub fn len(&self) -> usize {
        self.incoming.len()
    }

    /// Refreshes the halo at the end of `vector`. Only the packed elements pass through the host,
    /// so that any MPI will do, whether or not it knows of GPUs.
    pub fn exchange(
        &mut self,
        world: &SimpleCommunicator,
        stream: &Stream,
        vector: &mut Buffer<f64>,
    ) -> Result<(), Error> {
        let own = vector.len() - self.len();
        let (own, mut halo) = vector.split_at_mut(own)?;
        gthr(
            stream,
            &own,
            &mut self.packed,
            &self.wanted,
            IndexBase::Zero,
        )?;
        let received = trade(
            world,
            &stream.download(&self.packed)?,
            &self.outgoing,
            &self.incoming,
        );
        stream.write(&mut halo, &received)
    }
}

/// Sends each rank its part of `values`, and gives what they sent here.
fn trade<T: Equivalence + Default + Clone>(
    world: &SimpleCommunicator,
    values: &[T],
    sent: &Split,
    expected: &Split,
) -> Vec<T> {
    let mut received = vec![T::default(); expected.len()];
    world.all_to_all_varcount_into(
        &Partition::new(values, sent.counts(), sent.starts()),
        &mut PartitionMut::new(&mut received[..], expected.counts(), expected.starts()),
    );
    received
}
