//! Device memory kept for reuse, because the drivers' own calls are slow and freeing waits.
//!
//! A block comes back with its history and goes out with it, so work that is still queued needs no
//! care here: the next user is ordered after it like any other.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::connection::Connection;
use super::timeline::{History, Timeline, Visit};
use crate::runtime::{Error, ErrorKind, lock};

/// The pool gives memory back once it holds more than one part in this many of the device's.
const SHARE_OF_DEVICE: usize = 8;
/// Or more blocks than this, so that searching them stays quicker than asking the driver.
const MAX_BLOCKS: usize = 1024;
/// With this many fitting blocks busy on other streams, waiting for one beats growing further.
const MAX_BUSY: usize = 4;

pub(super) struct Block {
    pub address: u64,
    pub bytes: usize,
    pub history: History,
}

pub(super) struct Pool {
    max_bytes: usize,
    free: Mutex<Free>,
}

#[derive(Default)]
struct Free {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: usize,
}

impl Free {
    fn remove(&mut self, index: usize) -> Option<Block> {
        let block = self.blocks.remove(index)?;
        self.bytes -= block.bytes;
        Some(block)
    }

    fn take(&mut self, bytes: usize, user: Option<&Arc<Timeline>>) -> Option<Block> {
        let fits = bytes..=bytes.saturating_add(bytes / 8 + 256);
        let mut busy = 0;
        let mut oldest_busy = None;
        for (index, block) in self.blocks.iter().enumerate().rev() {
            if !fits.contains(&block.bytes) {
                continue;
            }
            let in_order = |visit: &Visit| user.is_some_and(|user| visit.is_on(user));
            if block.history.pending().all(in_order) {
                return self.remove(index);
            }
            busy += 1;
            oldest_busy = Some(index);
        }
        self.remove(oldest_busy.filter(|_| user.is_some() && busy >= MAX_BUSY)?)
    }
}

impl Pool {
    pub fn new(device_bytes: usize) -> Pool {
        Pool {
            max_bytes: device_bytes / SHARE_OF_DEVICE,
            free: Mutex::default(),
        }
    }

    /// A block of at least `bytes` for the stream `user`, or an idle one if there is no user.
    pub fn take(
        &self,
        connection: &Connection,
        bytes: usize,
        user: Option<&Arc<Timeline>>,
    ) -> Result<Block, Error> {
        if let Some(block) = lock(&self.free).take(bytes, user) {
            return Ok(block);
        }
        // A program that never waits here, as with another library's streams, gets no other chance
        // to keep the pool from growing until the device is full.
        while let Some(block) = self.surplus(|_| true) {
            self.release(connection, block)?;
        }
        let entered = connection.enter_relaxed()?;
        let is_full = |error: &Error| error.kind() == ErrorKind::OutOfMemory;
        let mut address = entered.allocate(bytes);
        if address.as_ref().is_err_and(is_full) && bytes <= connection.properties.memory_bytes {
            self.empty(connection)?;
            address = entered.allocate(bytes);
        }
        match address {
            Ok(address) => Ok(Block {
                address,
                bytes,
                history: History::default(),
            }),
            Err(error) if is_full(&error) => Err(Error::out_of_memory(bytes, connection)),
            Err(error) => Err(error),
        }
    }

    pub fn put(&self, connection: &Connection, block: Block) {
        let idle = block.history.is_idle();
        self.put_back(block);
        // While this block is in use the device is busy, and freeing any other would wait for it.
        if idle {
            self.shrink(connection);
        }
    }

    fn put_back(&self, block: Block) {
        let mut free = lock(&self.free);
        free.bytes += block.bytes;
        free.blocks.push_back(block);
    }

    /// Frees idle blocks, oldest first, while the pool is over its limits.
    pub fn shrink(&self, connection: &Connection) {
        while let Some(block) = self.surplus(|block| block.history.is_idle()) {
            // A broken device shows at the next call that can report it.
            if self.release(connection, block).is_err() {
                break;
            }
        }
    }

    /// While the pool is over its limits, the next block to free among those that `may_go`.
    fn surplus(&self, may_go: impl Fn(&Block) -> bool) -> Option<Block> {
        let mut free = lock(&self.free);
        if free.bytes <= self.max_bytes && free.blocks.len() <= MAX_BLOCKS {
            return None;
        }
        // A block that alone is over the limit must not push out all the others before it goes.
        let huge = |block: &Block| block.bytes > self.max_bytes && may_go(block);
        let newest = free.blocks.back().filter(|block| huge(block));
        let index = match newest {
            Some(_) => free.blocks.len() - 1,
            None => free.blocks.iter().position(may_go)?,
        };
        free.remove(index)
    }

    /// Frees every block, after waiting for the work that uses it.
    pub fn empty(&self, connection: &Connection) -> Result<(), Error> {
        let oldest = || lock(&self.free).remove(0);
        std::iter::from_fn(oldest).try_for_each(|block| self.release(connection, block))
    }

    fn release(&self, connection: &Connection, block: Block) -> Result<(), Error> {
        match block
            .history
            .finish()
            .and_then(|()| connection.enter_relaxed())
        {
            // SAFETY: the block is out of the pool for good, and its last use has run.
            Ok(entered) => unsafe { entered.free(block.address) },
            Err(error) => {
                self.put_back(block);
                Err(error)
            }
        }
    }
}
