//! The GPU back end, the same code for both vendors.
//!
//! From the bottom up: `api`, `hip` and `cuda` are the raw functions; `entered` wraps them in
//! `Result`s; `native` and `timeline` order one stream after another; `pool` and `memory` own
//! device memory; `queue`, `wait` and `replay` are streams and graphs.
//!
//! Locks are taken in this order: a queue's host page, a graph's executables, memories by address,
//! a queue's order, the orphaned statuses, an epoch's probe, the pool, a timeline's stream, that
//! stream's event.

mod api;
mod cuda;
mod driver;
mod entered;
#[cfg(all(test, not(feature = "hip-sys")))]
mod headers;
mod held;
mod hip;
mod library;
mod log;
mod memory;
mod native;
mod pinned;
mod pool;
mod queue;
mod replay;
mod rounds;
mod status;
mod stopwatch;
mod timeline;
mod vendor;
mod wait;

pub(super) use api::Handle;
pub(super) use driver::{Driver, succeed, text_at, text_in};
pub(super) use library::Library;
pub(super) use memory::DeviceMemory;
pub(super) use queue::Queue;
pub(super) use replay::Replay;
pub(super) use vendor::Vendor;

use std::sync::{Arc, Mutex, OnceLock};

use super::jit::Compiler;
use super::{Device, Error, lock};
use driver::{Binding, Properties};
use entered::Entered;
use pool::Pool;

/// What a schedule needs to know of a GPU.
#[derive(Clone, Copy, Debug)]
pub struct GpuInfo {
    /// Threads in a wave.
    pub lanes: u32,
    /// Compute units, or streaming multiprocessors.
    pub processors: u32,
    /// The most shared memory that one block can have, static and dynamic together.
    pub max_shared_bytes: u32,
    /// The address of 256 readable bytes, which stands in for empty arrays.
    pub spare: u64,
}

/// An opened GPU. There is one for each, and it lasts as long as the process.
pub(super) struct Gpu {
    driver: &'static Driver,
    binding: Binding,
    pub ordinal: usize,
    pub properties: Properties,
    pub compiler: &'static Compiler,
    /// What `compiler` is asked for: the device's own target, or one that the driver can finish.
    pub compile_target: String,
    spare: u64,
    pool: Pool,
    pages: pinned::Shelf,
    statuses: status::Statuses,
    spent: replay::Spent,
    device: OnceLock<Device>,
}

impl Gpu {
    pub fn open(vendor: Vendor, ordinal: usize) -> Result<&'static Gpu, Error> {
        static OPENED: Mutex<Vec<&Gpu>> = Mutex::new(Vec::new());
        let mut opened = lock(&OPENED);
        let same = |gpu: &&&Gpu| gpu.vendor() == vendor && gpu.ordinal == ordinal;
        if let Some(gpu) = opened.iter().find(same) {
            return gpu.driver.check_process().map(|()| *gpu);
        }
        let gpu = Box::leak(Box::new(Gpu::new(Driver::get(vendor)?, ordinal)?));
        opened.push(gpu);
        Ok(gpu)
    }

    fn new(driver: &'static Driver, ordinal: usize) -> Result<Gpu, Error> {
        let (backend, devices) = (driver.vendor.backend(), driver.devices);
        if ordinal >= devices {
            return Err(Error::unavailable(format!(
                "there is no device {backend}:{ordinal}: the driver finds {devices}, numbered from 0"
            )));
        }
        let failed = |code| driver.error(code, &format!("open device {ordinal}"));
        let properties = driver.dialect.properties(ordinal as i32).map_err(failed)?;
        let (compiler, compile_target) = Compiler::for_device(driver, &properties.target)?;
        let binding = driver.dialect.binding(ordinal as i32).map_err(failed)?;
        let spare = Entered::new(driver, binding, ordinal)?
            .relax()?
            .allocate(256)?;
        Ok(Gpu {
            driver,
            binding,
            ordinal,
            compiler,
            compile_target,
            spare,
            pool: Pool::new(properties.memory_bytes),
            pages: pinned::Shelf::default(),
            statuses: status::Statuses::default(),
            spent: replay::Spent::default(),
            device: OnceLock::new(),
            properties,
        })
    }

    pub fn device(&'static self) -> Device {
        Device {
            gpu: Some(self),
            is_serial: false,
        }
    }

    fn as_device(&'static self) -> &'static Device {
        self.device.get_or_init(|| self.device())
    }

    pub fn vendor(&self) -> Vendor {
        self.driver.vendor
    }

    #[inline]
    pub fn info(&self) -> GpuInfo {
        GpuInfo {
            lanes: self.properties.lanes,
            processors: self.properties.processors,
            max_shared_bytes: self.properties.max_shared_bytes,
            spare: self.spare,
        }
    }

    /// For calls that only queue work.
    fn enter(&self) -> Result<Entered, Error> {
        Entered::new(self.driver, self.binding, self.ordinal)
    }

    /// For calls that allocate, load or wait.
    fn enter_relaxed(&self) -> Result<Entered, Error> {
        self.enter()?.relax()
    }

    /// Memory that no queued work uses.
    pub fn allocate(&'static self, bytes: usize) -> Result<DeviceMemory, Error> {
        DeviceMemory::pooled(self, bytes, None)
    }

    /// Loads a module for good, and gives its entries.
    pub fn load(&self, code: Arc<[u8]>, entries: &[String]) -> Result<Vec<(Handle, u32)>, Error> {
        self.enter_relaxed()?
            .load(code, entries, self.properties.max_shared_bytes)
    }

    pub fn trim(&self) -> Result<(), Error> {
        self.spent.keep_at_most(self, 0)?;
        self.pool.empty(self)?;
        self.statuses.free_orphans(self)
    }

    /// Frees what a wait has shown to be out of use.
    fn tidy(&self) {
        self.spent.destroy_finished(self);
        self.statuses.look_for_faults();
        self.pool.shrink(self);
    }
}
