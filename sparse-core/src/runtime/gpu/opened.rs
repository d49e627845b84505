//! An opened GPU, with all that its streams share.

use std::sync::Mutex;

use super::connection::Connection;
use super::pinned::SparePages;
use super::pool::Pool;
use super::retired::Retired;
use super::status::Statuses;
use crate::runtime::driver::{Driver, Vendor};
use crate::runtime::jit::{Bundle, Compiler};
use crate::runtime::{Error, lock};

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
pub struct Gpu {
    pub connection: Connection,
    /// The compiler, and the target to ask it for: the device's own, or one that the driver can
    /// finish. An error only if a bundle had code for this GPU when it was opened.
    pub compiler: Result<(&'static Compiler, String), Error>,
    /// See [`GpuInfo::spare`].
    pub(super) spare: u64,
    pub(super) pool: Pool,
    pub(super) pages: SparePages,
    pub(super) statuses: Statuses,
    pub(super) retired: Retired,
}

impl Gpu {
    pub fn open(vendor: Vendor, ordinal: usize) -> Result<&'static Gpu, Error> {
        static OPENED: Mutex<Vec<&Gpu>> = Mutex::new(Vec::new());
        let mut opened = lock(&OPENED);
        let same = |gpu: &&&Gpu| gpu.vendor() == vendor && gpu.connection.ordinal == ordinal;
        if let Some(gpu) = opened.iter().find(same) {
            return gpu.connection.driver.check_process().map(|()| *gpu);
        }
        let gpu = Box::leak(Box::new(Gpu::new(Driver::get(vendor)?, ordinal)?));
        opened.push(gpu);
        Ok(gpu)
    }

    fn new(driver: &'static Driver, ordinal: usize) -> Result<Gpu, Error> {
        let connection = Connection::open(driver, ordinal)?;
        let target = &connection.properties.target;
        let is_bundled = Bundle::in_use()?.is_some_and(|bundle| bundle.has_target(target));
        let compiler = match Compiler::for_device(driver, target) {
            Err(error) if !is_bundled => return Err(error),
            compiler => compiler,
        };
        let spare = connection.enter_relaxed()?.allocate(256)?;
        Ok(Gpu {
            compiler,
            spare,
            pool: Pool::new(connection.properties.memory_bytes),
            pages: SparePages::default(),
            statuses: Statuses::default(),
            retired: Retired::default(),
            connection,
        })
    }

    pub fn vendor(&self) -> Vendor {
        self.connection.driver.vendor
    }

    #[inline]
    pub fn info(&self) -> GpuInfo {
        let properties = &self.connection.properties;
        GpuInfo {
            lanes: properties.lanes,
            processors: properties.processors,
            max_shared_bytes: properties.max_shared_bytes,
            spare: self.spare,
        }
    }

    pub fn trim(&self) -> Result<(), Error> {
        self.retired.keep_at_most(&self.connection, 0)?;
        self.pool.empty(&self.connection)?;
        self.statuses.free_orphans(&self.connection)
    }

    /// Frees what a wait has shown to be out of use.
    pub(super) fn tidy(&self) {
        self.retired.destroy_finished(&self.connection);
        self.statuses.look_for_faults();
        self.pool.shrink(&self.connection);
    }
}
