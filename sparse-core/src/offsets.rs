//! Row offsets that have been checked and analysed once.

use std::any::Any;
use std::fmt;

use crate::runtime::{Region, Sealed};
use crate::schedule::{RowLengths, TILE_SIZE};
use crate::{
    Array, Buffer, Element, Error, ErrorKind, IndexBase, Kernel, SparseIndex, Stream, Variant,
    sparse_kernel,
};

/// An immutable copy of the row offsets of a ragged loop, made by [`Stream::offsets`].
///
/// A kernel takes it for any `&[I]`, and then skips the planning that plain offsets need at every launch.
pub struct Offsets<I> {
    buffer: Buffer<I>,
    analysis: Analysis,
}

pub(crate) struct Analysis {
    pub base: IndexBase,
    pub lengths: RowLengths,
    /// The boundaries of the tiles, on a GPU and for rows of uneven lengths.
    pub plan: Option<Buffer<u64>>,
}

/// Gives the first and the last offset, the longest row, the longest that fits in a tile, and the first row that falls. Plain integers are not shifted, so this
/// cannot fault.
#[sparse_kernel]
fn survey<I: Element>(offsets: &[I]) -> (i64, i64, i64, i64, usize) {
    let rows = offsets.len() - 1;
    let (mut longest, mut whole) = (0, 0);
    let mut first_fall = rows;
    for row in 0..rows {
        let (begin, end) = (offsets[row] as i64, offsets[row + 1] as i64);
        longest = longest.max(end - begin);
        if end - begin <= TILE_SIZE as i64 {
            whole = whole.max(end - begin);
        }
        if end < begin {
            first_fall = first_fall.min(row);
        }
    }
    (
        offsets[0] as i64,
        offsets[rows] as i64,
        longest,
        whole,
        first_fall,
    )
}

#[sparse_kernel]
fn check_recorded_offsets<I: Element>(recorded: &[I], current: &[I]) {
    for row in 0..recorded.len() {
        assert!(
            recorded[row] == current[row],
            "the matrix's row offsets have changed since the graph or solver was made: make it anew"
        );
    }
}

/// The variants that [`Offsets`] launch.
pub(crate) fn variants() -> impl Iterator<Item = &'static Variant> {
    let kernels = [survey::KERNEL, check_recorded_offsets::KERNEL];
    let is_for_indices =
        |variant: &&Variant| variant.name().ends_with("_i32") || variant.name().ends_with("_i64");
    kernels
        .into_iter()
        .flat_map(Kernel::variants)
        .filter(is_for_indices)
}

impl Stream {
    /// Copies, checks and analyses row offsets that count from `base`. Waits for the device.
    ///
    /// # Errors
    /// If an offset is below the base or below the one before it.
    pub fn offsets<I: SparseIndex>(
        &self,
        offsets: &impl Array<I>,
        base: IndexBase,
    ) -> Result<Offsets<I>, Error> {
        let refuse = |message: String| Err(Error::new(ErrorKind::InvalidArgument, message));
        if self.is_capturing() {
            let message = "making `Offsets` waits for the device, which cannot be recorded in a graph: do it outside the capture";
            return Err(Error::new(ErrorKind::Capture, message));
        }
        let mut buffer = self.uninit(offsets.len())?;
        self.copy(&mut buffer, offsets)?;
        let mut lengths = RowLengths {
            rows: 0,
            entries: 0,
            longest: 0,
            longest_whole: 0,
        };
        if let Some(rows) = buffer.len().checked_sub(1) {
            let (first, last, longest, whole, fall) = survey(self, &buffer)?;
            if fall < rows {
                let pair = self.download(&buffer.slice(fall..=fall + 1)?)?;
                return refuse(format!(
                    "the offsets fall from {} to {} at row {fall}",
                    pair[0], pair[1]
                ));
            }
            if first < base.first() as i64 {
                return refuse(format!(
                    "the first offset, {first}, is below the base, {}",
                    base.first()
                ));
            }
            lengths = RowLengths {
                rows: rows as u64,
                entries: (last - first) as u64,
                longest: longest as u64,
                longest_whole: whole as u64,
            };
        }
        let needs_plan = self.device().gpu().is_some() && !lengths.are_even();
        let plan = needs_plan
            .then(|| lengths.plan(self, &buffer, base))
            .transpose()?;
        Ok(Offsets {
            buffer,
            analysis: Analysis {
                base,
                lengths,
                plan,
            },
        })
    }
}

impl<I: SparseIndex> Offsets<I> {
    /// The number of offsets: one more than the rows.
    pub fn len(&self) -> usize {
        self.buffer.len()
    }

    /// Whether there is not even one offset.
    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    /// The base that kernels must be launched with.
    pub fn base(&self) -> IndexBase {
        self.analysis.base
    }

    /// Device memory that the plan takes, beside the copy of the offsets.
    pub fn plan_bytes(&self) -> usize {
        self.analysis
            .plan
            .as_ref()
            .map_or(0, |plan| plan.len() * size_of::<u64>())
    }

    /// In words, how a ragged loop over these rows is shared out, and why. The wording may change.
    pub fn explain(&self) -> String {
        explain_lengths(self.analysis.lengths)
    }

    /// Says that `original`, of which this is a copy, may change. From now on a graph that uses the
    /// copy faults if the two differ at its launch.
    #[doc(hidden)]
    pub fn hold_against(&self, original: &Buffer<I>) {
        self.buffer
            .check_in_graphs(original, check_recorded_offsets);
    }
}

/// [`Offsets::explain`] with no offsets at hand, given the longest row's length.
pub fn explain_rows(rows: u64, entries: u64, longest: u64) -> String {
    explain_lengths(RowLengths {
        longest_whole: 0,
        rows,
        entries,
        longest,
    })
}

pub(crate) fn explain_lengths(lengths: RowLengths) -> String {
    let (mean, longest) = (lengths.mean(), lengths.longest);
    if lengths.are_even() {
        return format!(
            "lane groups, with no plan, since the rows are even: {mean} entries on average, {longest} at most"
        );
    }
    let cut = if lengths.may_be_cut() {
        "; longer rows are split among tiles"
    } else {
        ""
    };
    format!(
        "{} merge-path tiles of lane groups, since the rows are uneven: {mean} entries on average, {longest} at most{cut}",
        lengths.tiles()
    )
}

impl<I> Sealed for Offsets<I> {}

impl<I: SparseIndex> Array<I> for Offsets<I> {
    fn region(&self) -> Region<'_> {
        self.buffer.region()
    }

    fn analysis(&self) -> Option<&(dyn Any + Send + Sync)> {
        Some(&self.analysis)
    }
}

impl<I: SparseIndex> fmt::Debug for Offsets<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offsets")
            .field("buffer", &self.buffer)
            .field("base", &self.base())
            .finish_non_exhaustive()
    }
}
