//! A vendor's driver, loaded and started once.
//!
//! `library` finds the shared libraries, `api` is the table of the functions that both vendors
//! have, and `hip` and `cuda` implement `dialect`, which has the rest.

pub(super) mod api;
mod cuda;
mod dialect;
#[cfg(all(test, not(feature = "hip-sys")))]
mod headers;
mod hip;
mod library;
mod vendor;

pub(super) use api::{Handle, succeed, text_at, text_in};
pub(super) use dialect::{Binding, Properties};
pub(super) use library::Library;
pub(super) use vendor::Vendor;

use std::sync::Mutex;

use super::{Error, ErrorKind, fork, lock};
use api::{Api, Code};
use cuda::Cuda;
use dialect::Dialect;
use hip::Hip;

pub struct Driver {
    pub vendor: Vendor,
    pub(super) api: Api,
    pub(super) dialect: Box<dyn Dialect>,
    /// The toolkit's major version. The driver cannot load what a newer compiler makes.
    pub major: u32,
    pub devices: usize,
    /// The `fork` generation of the process that started the driver.
    generation: usize,
}

impl Driver {
    /// A failure is not remembered, since its cause may pass.
    pub fn get(vendor: Vendor) -> Result<&'static Driver, Error> {
        static STARTED: Mutex<[Option<&Driver>; 2]> = Mutex::new([None; 2]);
        let slot = &mut lock(&STARTED)[vendor as usize];
        if let Some(driver) = *slot {
            return driver.check_process().map(|()| driver);
        }
        Ok(slot.insert(Box::leak(Box::new(Driver::start(vendor)?))))
    }

    fn start(vendor: Vendor) -> Result<Driver, Error> {
        fork::watch();
        let (api, dialect) = match vendor {
            Vendor::Amd => Hip::load()?,
            Vendor::Nvidia => Cuda::load()?,
        };
        let mut devices = 0;
        let mut version = 0;
        // SAFETY: the pointers are to live integers.
        let started = unsafe {
            succeed((api.init)(0))
                .and_then(|()| succeed((api.device_count)(&mut devices)))
                .and_then(|()| succeed((api.version)(&mut version)))
        };
        if started.is_err() {
            dialect.clear_last_error();
        }
        let name = vendor.name();
        match started {
            Ok(()) if devices > 0 => Ok(Driver {
                vendor,
                major: dialect.major(version as u32)?,
                devices: devices as usize,
                generation: fork::generation(),
                api,
                dialect,
            }),
            Ok(()) | Err(api::NO_DEVICE) => Err(Error::unavailable(format!(
                "the driver is installed, but finds no {name} GPU that this user may use"
            ))),
            Err(code) => Err(Error::unavailable(format!(
                "the driver does not start: {} (code {code}); check that an {name} GPU and its \
                 kernel driver are installed, and that this user may use them",
                dialect.error_text(code)
            ))),
        }
    }

    /// Whether this process is a child of `fork`, and the driver its parent's. The driver's threads
    /// and its pinned memory are not there then, so any use could hang or crash.
    #[inline]
    pub(super) fn is_inherited(&self) -> bool {
        self.generation != fork::generation()
    }

    #[inline]
    pub(super) fn check_process(&self) -> Result<(), Error> {
        if !self.is_inherited() {
            return Ok(());
        }
        Err(Error::unavailable(format!(
            "{}: a child of `fork` cannot use a GPU once its parent has; fork earlier, or start a new program",
            self.vendor.backend()
        )))
    }

    /// Whether a thread's calls can only go to the one device there is.
    #[inline]
    pub(super) fn is_always_bound(&self) -> bool {
        self.vendor == Vendor::Amd && self.devices == 1
    }

    /// The device that the calling thread has selected through the vendor's own calls, else zero.
    pub fn current_ordinal(&self) -> usize {
        let ordinal = self.dialect.bound_ordinal();
        ordinal
            .inspect_err(|_| self.dialect.clear_last_error())
            .unwrap_or(0)
    }

    /// `action` completes "cannot ...".
    #[cold]
    pub(super) fn error(&self, code: Code, action: &str) -> Error {
        self.dialect.clear_last_error();
        let kind = match code {
            api::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        let backend = self.vendor.backend();
        let text = self.dialect.error_text(code);
        let message = format!("{backend}: cannot {action}: {text} (code {code})");
        Error::new(kind, message)
    }
}
