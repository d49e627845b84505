//! Which kernels some data depends on, and how that passes from inputs to outputs.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Epoch;
use crate::runtime::Error;
use crate::runtime::extent::{Extent, Mode};

/// From this many marks on, they are merged. That can report a fault for bytes beside the spoiled
/// ones, or a second time, but never hides one.
const MANY: usize = 8;

/// The bytes in `extent` are spoiled if the work of `ticket` is.
#[derive(Clone)]
struct Mark {
    epoch: Arc<Epoch>,
    ticket: u64,
    extent: Extent,
}

impl Mark {
    fn is_of(&self, epoch: &Arc<Epoch>) -> bool {
        Arc::ptr_eq(&self.epoch, epoch)
    }

    fn is_good(&self) -> bool {
        self.epoch.is_good(self.ticket)
    }

    /// Whether it can never make a wait of the calling thread fail.
    fn is_harmless(&self) -> bool {
        self.is_good() || self.epoch.has_told(self.ticket)
    }
}

#[derive(Clone, Default)]
pub struct Marks(SmallVec<[Mark; 1]>);

impl Marks {
    /// Gives the first fault that spoiled the data and that the calling thread has not been told of. Call when the
    /// work that wrote the data has ended.
    pub fn report(&self) -> Result<(), Error> {
        for mark in self.0.iter().filter(|mark| !mark.is_harmless()) {
            mark.epoch.settle(mark.ticket)?;
            if !mark.is_good() {
                mark.epoch.tell()?;
            }
        }
        Ok(())
    }

    /// For the marks of the calling thread, which no other reads.
    pub(super) fn remove_harmless(&mut self) {
        self.0.retain(|mark| !mark.is_harmless());
    }

    #[inline]
    fn add(&mut self, epoch: &Arc<Epoch>, ticket: u64, extent: Extent) {
        let is_same = |mark: &&mut Mark| mark.is_of(epoch) && mark.extent == extent;
        match self.0.iter_mut().find(is_same) {
            Some(mark) => mark.ticket = mark.ticket.max(ticket),
            None => self.push(Mark {
                epoch: epoch.clone(),
                ticket,
                extent,
            }),
        }
    }

    fn push(&mut self, new: Mark) {
        let is_implied = |old: &Mark| {
            old.is_of(&new.epoch) && old.ticket <= new.ticket && new.extent.covers(old.extent)
        };
        self.0.retain(|old| !old.is_good() && !is_implied(old));
        self.0.push(new);
        // Marks of many streams do not merge, so each further try waits for twice as many.
        if self.0.len() >= MANY && self.0.len().is_power_of_two() {
            self.merge_within_epochs();
            if self.0.len() >= MANY {
                self.merge_reported();
            }
        }
    }

    /// Removes the marks on `extent`, but for one of `spared` that is about to be renewed.
    #[inline]
    fn erase(&mut self, extent: Extent, spared: Option<&Arc<Epoch>>) {
        let is_spared =
            |mark: &Mark| mark.extent == extent && spared.is_some_and(|epoch| mark.is_of(epoch));
        let stays = |mark: &Mark| !mark.extent.overlaps(extent) || is_spared(mark);
        if self.0.iter().all(stays) {
            return;
        }
        for mark in std::mem::take(&mut self.0) {
            if stays(&mark) {
                self.0.push(mark);
                continue;
            }
            let below = Extent {
                end: extent.start,
                ..mark.extent
            };
            let above = Extent {
                start: extent.end,
                ..mark.extent
            };
            for extent in [below, above] {
                if !extent.is_empty() && !mark.is_good() {
                    self.0.push(Mark {
                        extent,
                        ..mark.clone()
                    });
                }
            }
        }
        if self.0.len() > MANY {
            self.merge_within_epochs();
        }
    }

    #[cold]
    fn merge_within_epochs(&mut self) {
        self.0.sort_by_key(|mark| Arc::as_ptr(&mark.epoch));
        self.0.dedup_by(|mark, kept| {
            let merges = mark.is_of(&kept.epoch);
            if merges {
                kept.ticket = kept.ticket.max(mark.ticket);
                kept.extent = kept.extent.hull(mark.extent);
            }
            merges
        });
    }

    /// Without this, a program that recovers from fault after fault would gain a mark for each.
    #[cold]
    fn merge_reported(&mut self) {
        let is_reported = |mark: &Mark| mark.epoch.reported_error().is_some() && !mark.is_good();
        let (reported, rest): (Vec<_>, Vec<_>) = self.0.drain(..).partition(is_reported);
        self.0.extend(rest);
        let Some(first) = reported.first() else {
            return;
        };
        let mut threads = first.epoch.threads_told(first.ticket);
        let mut extent = first.extent;
        for mark in &reported {
            let told = mark.epoch.threads_told(mark.ticket);
            threads.retain(|thread| told.contains(thread));
            extent = extent.hull(mark.extent);
        }
        let error = first.epoch.reported_error().expect("it was reported");
        let epoch = Epoch::summary(error.clone(), threads);
        self.0.push(Mark {
            epoch,
            ticket: 1,
            extent,
        });
    }
}

/// The marks that one piece of work passes on. Call `read` for all that it touches, then `write`.
pub struct Flow<'a> {
    /// The epoch and ticket of a kernel that may fault or be skipped. Copies never are.
    kernel: Option<(&'a Arc<Epoch>, u64)>,
    inherited: Marks,
}

impl<'a> Flow<'a> {
    #[inline]
    pub fn new(kernel: Option<(&'a Arc<Epoch>, u64)>) -> Flow<'a> {
        Flow {
            kernel,
            inherited: Marks::default(),
        }
    }

    fn epoch(&self) -> Option<&'a Arc<Epoch>> {
        self.kernel.map(|(epoch, _)| epoch)
    }

    /// Whether there is nothing to pass on.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kernel.is_none() && self.inherited.0.is_empty()
    }

    #[inline]
    pub fn read(&mut self, marks: &Marks, extent: Extent, mode: Mode) {
        if mode == Mode::Overwrite {
            return;
        }
        for mark in &marks.0 {
            // A kernel is spoiled whenever an earlier one of its epoch is.
            let is_implied = self.epoch().is_some_and(|epoch| mark.is_of(epoch));
            if !is_implied && mark.extent.overlaps(extent) && !mark.is_good() {
                self.inherited
                    .add(&mark.epoch, mark.ticket, Extent::EVERYTHING);
            }
        }
    }

    #[inline]
    pub fn write(&self, marks: &mut Marks, extent: Extent, mode: Mode) {
        if mode == Mode::Read || extent.is_empty() {
            return;
        }
        if mode == Mode::Overwrite {
            marks.erase(extent, self.epoch());
        }
        for mark in &self.inherited.0 {
            marks.add(&mark.epoch, mark.ticket, extent);
        }
        if let Some((epoch, ticket)) = self.kernel {
            marks.add(epoch, ticket, extent);
        }
    }
}
