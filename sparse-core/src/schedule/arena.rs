//! The size of the memory that a launch on a GPU sets aside for its maps and sets. `arena.hip` hands it out.

use super::{BLOCK, Plan, Skeleton, Stage};
use crate::kernel::Argument;
use crate::runtime::{Buffer, Device, Error, ErrorKind, GpuInfo, Stream};

/// Each thread keeps the memory of its largest map, so a grid with maps has no more blocks than this for each processor.
const BLOCKS_FOR_A_PROCESSOR: u64 = 2;
/// What `arena.hip` needs before its first block, rounded up: for the whole grid, and for each thread's record and room.
const HEAD_BYTES: u64 = 128 << 10;
const ROOM_BYTES: u64 = 3 << 10;
/// The part that threads share has this much, and more for each thread and for each element of the longest argument.
const SHARED_BYTES: u64 = 256 << 20;
const SHARED_FOR_A_THREAD: u64 = 64 << 10;
const SHARED_FOR_AN_ELEMENT: u64 = 128;
/// It never has more than a quarter of the device's memory, nor more than its 32-bit places can reach.
const MOST_SHARED_BYTES: u64 = 128 << 30;
/// Where the device has too little left, it is halved until it is no more than this.
const LEAST_SHARED_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Arena {
    /// The most that a grid with maps may have.
    pub threads: u64,
    shared_bytes: u64,
}

impl Arena {
    /// `None` if no stage of the plan has a map.
    pub fn of(
        device: &Device,
        gpu: GpuInfo,
        stages: &[Stage],
        plan: &Plan,
        arguments: &[Argument<'_>],
    ) -> Option<Self> {
        let most_blocks = u64::from(gpu.processors) * BLOCKS_FOR_A_PROCESSOR;
        let with_maps = plan
            .launches()
            .filter(|planned| stages[planned.stage].has_maps);
        let blocks =
            with_maps.map(
                |planned| match (&stages[planned.stage].skeleton, &planned.range) {
                    (Skeleton::Once, _) => 1,
                    (Skeleton::Rows(_), _) | (_, None) => most_blocks,
                    (_, Some(range)) => (range.len() as u64).div_ceil(BLOCK).clamp(1, most_blocks),
                },
            );
        let threads = blocks.max()? * BLOCK;

        let longest = arguments.iter().map(Argument::len).max().unwrap_or(0) as u64;
        let wanted = SHARED_BYTES + threads * SHARED_FOR_A_THREAD + longest * SHARED_FOR_AN_ELEMENT;
        let quarter = device.memory_bytes().unwrap_or(usize::MAX) as u64 / 4;
        Some(Self {
            threads,
            shared_bytes: wanted.min(quarter).min(MOST_SHARED_BYTES),
        })
    }

    pub fn mebibytes(self) -> usize {
        let bytes = HEAD_BYTES + self.threads * ROOM_BYTES + self.shared_bytes;
        bytes.div_ceil(1 << 20) as usize
    }

    /// Takes its memory, or shrinks to what there is.
    pub fn allocate(&mut self, stream: &Stream) -> Result<Buffer<u64>, Error> {
        loop {
            let memory = stream.uninit((self.mebibytes() << 20) / size_of::<u64>());
            let is_short = matches!(&memory, Err(error) if error.kind() == ErrorKind::OutOfMemory);
            if !is_short || self.shared_bytes <= LEAST_SHARED_BYTES {
                return memory;
            }
            self.shared_bytes /= 2;
        }
    }
}
