//! Queues the steps of a kernel, and repeats those of a serial loop around parallel ones.
//!
//! Where only the device knows the number of rounds, the host queues a batch of them, waits, and reads whether more are
//! needed. Rounds past the last do nothing, so a batch may be too long. Batches grow, which keeps both the waits and the
//! idle rounds a small part of the whole.

use std::mem::MaybeUninit;

use super::Queue;
use super::queue::Turn;
use crate::runtime::Error;
use crate::runtime::fault::{Context, Status};
use crate::runtime::work::Step;

const FIRST_BATCH: usize = 4;
const LONGEST_BATCH: usize = 16;

impl Queue {
    /// # Safety
    /// The memory that the steps touch stays valid until they have run, as does that of `context`.
    pub(super) unsafe fn issue_steps(
        &self,
        turn: &Turn<'_>,
        steps: &[Step],
        context: &Context,
    ) -> Result<(), Error> {
        steps.iter().try_for_each(|step| match step {
            Step::Launch(launch) if launch.blocks == 0 => Ok(()),
            // SAFETY: the caller's promise.
            Step::Launch(launch) => unsafe { turn.entered.launch(turn.stream, launch, context) },
            Step::Rounds { count, body } => {
                // SAFETY: the caller's promise.
                let round = || unsafe { self.issue_steps(turn, body, context) };
                match count {
                    Some(count) => self.repeat(turn, *count, &round),
                    None => self.repeat_while_wanted(turn, !waits(body), &round),
                }
            }
        })
    }

    fn repeat(
        &self,
        turn: &Turn<'_>,
        count: usize,
        round: &dyn Fn() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_sound = |_: &usize| turn.capturing || !self.status.is_raised();
        (0..count).take_while(is_sound).try_for_each(|_| round())
    }

    fn repeat_while_wanted(
        &self,
        turn: &Turn<'_>,
        in_batches: bool,
        round: &dyn Fn() -> Result<(), Error>,
    ) -> Result<(), Error> {
        if turn.capturing {
            return Err(Error::not_recordable(
                "a kernel whose number of rounds only the device knows",
            ));
        }
        let mut done = 0;
        loop {
            let batch = if in_batches {
                (done / 2).clamp(FIRST_BATCH, LONGEST_BATCH)
            } else {
                1
            };
            self.repeat(turn, batch, round)?;
            done += batch;
            if !self.read_status(turn)?.wants_another_round() {
                return Ok(());
            }
        }
    }

    /// Waits for the work so far.
    pub(super) fn read_status(&self, turn: &Turn<'_>) -> Result<Status, Error> {
        let entered = self.gpu.enter_relaxed()?;
        let mut status = MaybeUninit::<Status>::zeroed();
        // SAFETY: both sides hold a `Status`. A copy to pageable memory has ended when its call returns, and any bytes are a
        // valid `Status`.
        unsafe {
            let to = status.as_mut_ptr().cast();
            entered.copy_to_host(turn.stream, to, self.status.address(), size_of::<Status>())?;
            entered.synchronize(turn.stream)?;
            Ok(status.assume_init())
        }
    }
}

/// Whether the host waits for the device in these steps.
fn waits(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Launch(_) => false,
        Step::Rounds { count, body } => count.is_none() || waits(body),
    })
}
