//! A stream's status words on the device, and the alarm through which the host sees a fault early.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use super::connection::Connection;
use super::entered::Entered;
use super::log::Cells;
use super::native::NativeStream;
use super::pinned;
use super::pool::{Block, Pool};
use crate::runtime::driver::Handle;
use crate::runtime::fault::{Epoch, Fault, Probe, Status};
use crate::runtime::log::{LOG_CELLS, NOTE_CELLS};
use crate::runtime::work::Command;
use crate::runtime::{Error, ErrorKind, lock};

/// Past this many statuses of wrapped streams that never waited, they are freed together.
const MAX_ORPHANS: usize = 256;

/// In pinned memory: the word that a faulting thread sets, its own address, to upload, and the way to
/// the stream's messages. It is `Letterbox` of `messages.hip`.
#[repr(C)]
struct Alarm {
    raised: AtomicU32,
    address: u64,
    log: Cells<LOG_CELLS>,
    note: Cells<NOTE_CELLS>,
}

impl Alarm {
    /// The fault in a copy of the status that this belongs to.
    fn fault(&self, status: &Status) -> Option<Fault> {
        if status.has_note() {
            return status.fault(&self.note.read(NOTE_CELLS));
        }
        status.fault(&[])
    }

    fn is_raised(&self) -> bool {
        self.raised.load(Ordering::Acquire) != 0
    }
}

/// The most tiles of a grid that ends its own cut rows. `pieces_done` in `platform.hip` has a counter for each.
pub(crate) const MOST_FEW_TILES: usize = 4096;
const COUNTERS_OFFSET: usize = size_of::<Status>() + size_of::<u64>();
const COUNTERS_BYTES: usize = MOST_FEW_TILES * size_of::<u32>();

/// `Status`, followed on the device by the address of the alarm and the counters of cut rows.
pub(super) struct StatusBlock {
    block: Block,
    alarm: &'static Alarm,
    /// Set once a graph of another library has recorded the address.
    is_never_freed: AtomicBool,
}

impl StatusBlock {
    pub fn address(&self) -> u64 {
        self.block.address
    }

    pub fn is_raised(&self) -> bool {
        self.alarm.is_raised()
    }

    /// The fault in a copy of this block.
    pub fn fault(&self, status: &Status) -> Option<Fault> {
        self.alarm.fault(status)
    }

    pub fn log(&self) -> &Cells<LOG_CELLS> {
        &self.alarm.log
    }

    /// Provides what the command needs for its messages. Call this before it is queued.
    #[inline]
    pub fn prepare_for(&self, connection: &Connection, command: &Command) -> Result<(), Error> {
        let Some(origin) = command.origin() else {
            return Ok(());
        };
        if origin.prints {
            self.alarm.log.provide(connection)?;
        }
        if origin.notes_failures {
            self.alarm.note.provide(connection)?;
        }
        Ok(())
    }

    /// An epoch that reads this block. It has to be closed, or to have its fault, before the block
    /// is reset or released.
    pub fn begin_epoch(&self, connection: &'static Connection) -> Arc<Epoch> {
        Epoch::new(StatusProbe {
            connection,
            address: self.address(),
            alarm: self.alarm,
        })
    }

    pub fn never_free(&self) {
        self.is_never_freed.store(true, Ordering::Relaxed);
    }

    /// Queues the end of a fault. Until that has run no kernel does, so none can raise the alarm.
    pub fn reset(&self, entered: &Entered, stream: Handle) -> Result<(), Error> {
        self.alarm.raised.store(0, Ordering::SeqCst);
        // SAFETY: the block is released only after its stream's work.
        unsafe {
            entered.zero(
                stream,
                self.address() + COUNTERS_OFFSET as u64,
                COUNTERS_BYTES,
            )?;
            entered.zero(stream, self.address(), size_of::<Status>())
        }
    }

    fn initialise(&self, entered: &Entered, stream: Handle) -> Result<(), Error> {
        let to = self.address() + size_of::<Status>() as u64;
        let from = std::ptr::from_ref(&self.alarm.address).cast();
        let queued = self.reset(entered, stream).and_then(|()| {
            // SAFETY: the block has room for the address, and alarms are never freed.
            unsafe { entered.copy_to_device(stream, to, from, size_of::<u64>()) }
        });
        entered.synchronize(stream).and(queued)
    }
}

struct StatusProbe {
    connection: &'static Connection,
    address: u64,
    alarm: &'static Alarm,
}

impl Probe for StatusProbe {
    fn fault(&self) -> Result<Option<Fault>, Error> {
        self.connection.driver.check_process()?;
        if !self.alarm.is_raised() {
            return Ok(None);
        }
        let entered = self.connection.enter_relaxed()?;
        let aside = NativeStream::new(self.connection, &entered)?;
        let mut status = MaybeUninit::<Status>::zeroed();
        // SAFETY: the block lives while its epoch has this probe. A copy to pageable memory has
        // ended when its call returns, and any bytes are a valid `Status`.
        let status = unsafe {
            let to = status.as_mut_ptr().cast();
            entered.copy_to_host(aside.handle(), to, self.address, size_of::<Status>())?;
            entered.synchronize(aside.handle())?;
            status.assume_init()
        };
        Ok(self.alarm.fault(&status).filter(|_| status.is_tagged()))
    }
}

/// The block of a stream that was dropped while a kernel might yet fault into it.
struct Orphan {
    status: StatusBlock,
    /// Kept until its fault is known, so that one which nobody asks for is still printed.
    epoch: Option<Arc<Epoch>>,
}

/// Hands out and takes back a GPU's status blocks.
#[derive(Default)]
pub(super) struct Statuses {
    alarms: Mutex<Vec<&'static Alarm>>,
    orphans: Mutex<Vec<Orphan>>,
}

impl Statuses {
    /// A clean block, prepared on `stream`, which has no other work.
    pub fn take(
        &self,
        connection: &Connection,
        pool: &Pool,
        entered: &Entered,
        stream: Handle,
    ) -> Result<StatusBlock, Error> {
        let alarm = self.take_alarm(connection)?;
        let block = pool.take(connection, COUNTERS_OFFSET + COUNTERS_BYTES, None);
        let status = StatusBlock {
            block: block.inspect_err(|_| lock(&self.alarms).push(alarm))?,
            alarm,
            is_never_freed: AtomicBool::new(false),
        };
        match status.initialise(entered, stream) {
            Ok(()) => Ok(status),
            Err(error) => {
                self.put(connection, pool, status, None, false);
                Err(error)
            }
        }
    }

    fn take_alarm(&self, connection: &Connection) -> Result<&'static Alarm, Error> {
        const BATCH: usize = 256;
        let mut alarms = lock(&self.alarms);
        if alarms.is_empty() {
            let first = pinned::allocate(connection, BATCH * size_of::<Alarm>())?.cast::<Alarm>();
            // SAFETY: each lies in the new allocation, which is aligned to a page and never freed.
            alarms.extend((0..BATCH).map(|index| unsafe {
                let alarm = first.add(index);
                alarm.write(Alarm {
                    raised: AtomicU32::new(0),
                    address: alarm.expose_provenance() as u64,
                    log: Cells::default(),
                    note: Cells::default(),
                });
                &*alarm
            }));
        }
        Ok(alarms.pop().expect("a batch was just added"))
    }

    /// Unless the stream is known to be `idle`, a kernel may yet fault into the block, and no other
    /// stream may have it. Only the driver's own free is sure to wait for that kernel.
    pub fn put(
        &self,
        connection: &Connection,
        pool: &Pool,
        status: StatusBlock,
        epoch: Option<Arc<Epoch>>,
        idle: bool,
    ) {
        let done = idle && !status.is_never_freed.load(Ordering::Relaxed);
        if done && epoch.as_ref().is_none_or(|epoch| epoch.close().is_ok()) {
            lock(&self.alarms).push(status.alarm);
            return pool.put(connection, status.block);
        }
        let mut orphans = lock(&self.orphans);
        orphans.push(Orphan { status, epoch });
        let too_many = orphans.len() > MAX_ORPHANS;
        drop(orphans);
        self.look_for_faults();
        if too_many {
            // A broken device shows at the next call that can report it.
            let _ = self.free_orphans(connection);
        }
    }

    /// Lets go of the orphans' epochs that have faulted. It calls the driver only if one has.
    pub fn look_for_faults(&self) {
        for Orphan { status, epoch } in lock(&self.orphans).iter_mut() {
            if status.is_raised() {
                // After a failure the epoch stays for the next look.
                epoch.take_if(|epoch| epoch.settle(0).is_ok() && epoch.has_fault());
            }
        }
    }

    pub fn free_orphans(&self, connection: &Connection) -> Result<(), Error> {
        let entered = connection.enter_relaxed()?;
        let mut orphans = lock(&self.orphans);
        if orphans.is_empty() {
            return Ok(());
        }
        // The blocks are read before they are freed, so the wait comes from freeing something else.
        match entered.allocate(1) {
            // SAFETY: nothing uses it.
            Ok(address) => unsafe { entered.free(address)? },
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Ok(()),
            Err(error) => return Err(error),
        }
        for epoch in orphans.iter().filter_map(|orphan| orphan.epoch.as_ref()) {
            epoch.close()?;
        }
        while let Some(Orphan { status, .. }) = orphans.pop() {
            if !status.is_never_freed.load(Ordering::Relaxed) {
                // SAFETY: its stream is gone, so no more work will be queued with it.
                unsafe { entered.free(status.address())? };
                lock(&self.alarms).push(status.alarm);
            }
        }
        Ok(())
    }
}
