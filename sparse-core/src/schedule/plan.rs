//! What a kernel's generated code decides on the host, from the lengths and values of one call's arguments.

use std::ops::Range;

use smallvec::SmallVec;

use super::Bounds;
use crate::kernel::Witness;

/// The stages that a call launches, and the memory that they need.
#[derive(Default)]
pub struct Plan {
    is_for_gpu: bool,
    /// The parameters whose every element the call writes, and none of which it reads.
    pub(crate) filled: SmallVec<[usize; 8]>,
    /// Numbers in the variables that pass between stages.
    pub(crate) state: u64,
    pub(crate) steps: SmallVec<[Step; 4]>,
    pub(crate) temporaries: Vec<Temporary>,
}

pub(crate) enum Step {
    Launch(Planned),
    /// The kernel's primitive with this number.
    Primitive(usize, Bounds),
    /// The steps up to the matching end are repeated this often, or for as long as the device says.
    BeginRounds(Option<usize>),
    EndRounds,
}

/// A stage in one call.
pub(crate) struct Planned {
    pub stage: usize,
    /// `None` if only the device knows it.
    pub range: Option<Range<usize>>,
    /// Numbers in the variables that its loop reduces.
    pub folds: u64,
    /// Numbers in those that it scans, and that its inner loops reduce.
    pub carried: u64,
}

/// An array that the compiler added after the parameters.
pub(crate) struct Temporary {
    pub position: usize,
    pub width: usize,
    pub len: usize,
    /// Whether the stream keeps it for the next launch, and the argument that it then belongs with.
    pub is_kept: bool,
    pub source: Option<usize>,
}

impl Plan {
    pub(crate) fn new(is_for_gpu: bool) -> Self {
        Self {
            is_for_gpu,
            ..Self::default()
        }
    }

    /// If not, only [`Self::fill`] matters.
    pub fn is_for_gpu(&self) -> bool {
        self.is_for_gpu
    }

    /// Notes that the call writes all of a parameter, and reads none of it.
    pub fn fill(&mut self, position: usize) {
        self.filled.push(position);
    }

    /// Sets room aside for the variables that pass between stages.
    pub fn keep(&mut self, numbers: u64) {
        self.state = numbers;
    }

    /// Adds a stage.
    pub fn launch(&mut self, stage: usize, range: Option<Range<usize>>, folds: u64, carried: u64) {
        self.steps.push(Step::Launch(Planned {
            stage,
            range,
            folds,
            carried,
        }));
    }

    /// Adds the kernel's primitive with this number.
    pub fn primitive(&mut self, number: usize, bounds: Bounds) {
        self.steps.push(Step::Primitive(number, bounds));
    }

    /// Begins the stages of one round.
    pub fn begin_rounds(&mut self, count: Option<usize>) {
        self.steps.push(Step::BeginRounds(count));
    }

    /// Ends them.
    pub fn end_rounds(&mut self) {
        self.steps.push(Step::EndRounds);
    }

    /// Asks for a temporary array of the witness's type.
    pub fn allocate<W: Witness>(&mut self, position: usize, _: W, len: usize) {
        self.add_temporary(position, size_of::<W::Of>(), len);
    }

    /// The same for one that the stream keeps while the argument at `source` lives.
    pub fn allocate_kept<W: Witness>(
        &mut self,
        position: usize,
        _: W,
        len: usize,
        source: Option<usize>,
    ) {
        let added = self.add_temporary(position, size_of::<W::Of>(), len);
        added.is_kept = true;
        added.source = source;
    }

    /// The same for a `Mailbox` of `mailbox.hip`, which takes a word for every 32 bits.
    pub fn allocate_mailbox<W: Witness>(&mut self, position: usize, _: W, len: usize) {
        let words = size_of::<W::Of>().div_ceil(size_of::<u32>());
        self.add_temporary(position, words * size_of::<u64>(), len);
    }

    fn add_temporary(&mut self, position: usize, width: usize, len: usize) -> &mut Temporary {
        self.temporaries.retain(|other| other.position != position);
        self.temporaries.push(Temporary {
            position,
            width,
            len,
            is_kept: false,
            source: None,
        });
        self.temporaries
            .last_mut()
            .expect("one has just been added")
    }

    /// The numbers of the primitives that launch anything.
    pub(crate) fn primitives(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(|step| match step {
            Step::Primitive(number, bounds) if bounds.entries > 0 => Some(*number),
            _ => None,
        })
    }

    pub(crate) fn launches(&self) -> impl Iterator<Item = &Planned> + Clone {
        self.steps.iter().filter_map(|step| match step {
            Step::Launch(planned) => Some(planned),
            Step::Primitive(..) | Step::BeginRounds(_) | Step::EndRounds => None,
        })
    }
}
