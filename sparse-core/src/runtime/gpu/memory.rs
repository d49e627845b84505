//! An allocation on a GPU, and what becomes of it when its last holder lets go.

use std::any::Any;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Gpu;
use super::pool::Block;
use super::timeline::{History, Timeline};
use crate::runtime::fault::Marks;
use crate::runtime::{Error, lock};

/// A value of another library that frees some memory when dropped.
pub type Owner = Box<dyn Any + Send + Sync>;

pub struct DeviceMemory {
    pub gpu: &'static Gpu,
    address: u64,
    source: Source,
    /// Locked while work that uses the memory is being queued.
    pub(super) usage: Mutex<Usage>,
    /// Set once a graph of another library has recorded the address.
    is_never_freed: AtomicBool,
}

/// The work that has used an allocation.
#[derive(Default)]
pub(super) struct Usage {
    pub history: History,
    pub marks: Marks,
}

enum Source {
    Pool {
        bytes: usize,
    },
    /// Somebody else frees it, and keeps it until then.
    Borrowed,
    /// Dropping the owner frees it.
    #[cfg(feature = "cudarc")]
    Adopted(Owner),
}

impl DeviceMemory {
    fn new(gpu: &'static Gpu, address: u64, source: Source, history: History) -> DeviceMemory {
        DeviceMemory {
            gpu,
            address,
            source,
            usage: Mutex::new(Usage {
                history,
                marks: Marks::default(),
            }),
            is_never_freed: AtomicBool::new(false),
        }
    }

    /// Memory that no queued work uses.
    pub fn idle(gpu: &'static Gpu, bytes: usize) -> Result<DeviceMemory, Error> {
        DeviceMemory::pooled(gpu, bytes, None)
    }

    /// Memory from the pool, which earlier work of the stream `user` may still use.
    pub(super) fn pooled(
        gpu: &'static Gpu,
        bytes: usize,
        user: Option<&Arc<Timeline>>,
    ) -> Result<DeviceMemory, Error> {
        if bytes == 0 {
            return Ok(DeviceMemory::empty(gpu));
        }
        let block = gpu.pool.take(&gpu.connection, bytes, user)?;
        let source = Source::Pool { bytes: block.bytes };
        Ok(DeviceMemory::new(gpu, block.address, source, block.history))
    }

    pub(in crate::runtime) fn empty(gpu: &'static Gpu) -> DeviceMemory {
        DeviceMemory::borrowed(gpu, gpu.spare)
    }

    pub(in crate::runtime) fn borrowed(gpu: &'static Gpu, address: u64) -> DeviceMemory {
        DeviceMemory::new(gpu, address, Source::Borrowed, History::default())
    }

    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    pub(in crate::runtime) fn is_borrowed(&self) -> bool {
        matches!(self.source, Source::Borrowed)
    }

    pub(super) fn never_free(&self) {
        self.is_never_freed.store(true, Ordering::Relaxed);
    }
}

#[cfg(feature = "cudarc")]
impl DeviceMemory {
    pub(in crate::runtime) fn adopted(
        gpu: &'static Gpu,
        address: u64,
        owner: Owner,
    ) -> DeviceMemory {
        DeviceMemory::new(gpu, address, Source::Adopted(owner), History::default())
    }

    /// What `adopted` was given, once no work uses the memory.
    pub fn into_owner(mut self) -> Result<Option<Owner>, Error> {
        if *self.is_never_freed.get_mut() || !matches!(self.source, Source::Adopted(_)) {
            return Ok(None);
        }
        let usage = lock(&self.usage);
        usage.history.finish()?;
        usage.marks.report()?;
        drop(usage);
        Ok(match mem::replace(&mut self.source, Source::Borrowed) {
            Source::Adopted(owner) => Some(owner),
            _ => None,
        })
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        let history = mem::take(&mut lock(&self.usage).history);
        match mem::replace(&mut self.source, Source::Borrowed) {
            Source::Borrowed => {}
            Source::Pool { .. } if *self.is_never_freed.get_mut() => {}
            Source::Pool { bytes } => {
                let block = Block {
                    address: self.address,
                    bytes,
                    history,
                };
                self.gpu.pool.put(&self.gpu.connection, block);
            }
            #[cfg(feature = "cudarc")]
            Source::Adopted(owner) => {
                if *self.is_never_freed.get_mut() || history.finish().is_err() {
                    mem::forget(owner);
                }
            }
        }
    }
}
