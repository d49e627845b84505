//! The driver's side of one opened GPU: what it is, and how a thread's calls reach it.

use std::fmt;
use std::sync::Arc;

use super::entered::Entered;
use crate::runtime::driver::{Binding, Driver, Properties};
use crate::runtime::{Error, Function};

pub struct Connection {
    pub driver: &'static Driver,
    binding: Binding,
    pub ordinal: usize,
    pub properties: Properties,
}

impl Connection {
    pub(super) fn open(driver: &'static Driver, ordinal: usize) -> Result<Connection, Error> {
        let backend = driver.vendor.backend();
        let devices = driver.devices;
        if ordinal >= devices {
            return Err(Error::unavailable(format!(
                "there is no device {backend}:{ordinal}: the driver finds {devices}, numbered from 0"
            )));
        }
        let failed = |code| driver.error(code, &format!("open device {ordinal}"));
        let properties = driver.dialect.properties(ordinal as i32).map_err(failed)?;
        Ok(Connection {
            driver,
            binding: driver.dialect.binding(ordinal as i32).map_err(failed)?,
            ordinal,
            properties,
        })
    }

    /// For calls that only queue work.
    pub(super) fn enter(&self) -> Result<Entered, Error> {
        Entered::new(self.driver, self.binding, self.ordinal)
    }

    /// For calls that allocate, load or wait.
    pub(super) fn enter_relaxed(&self) -> Result<Entered, Error> {
        self.enter()?.relax()
    }

    /// Loads a module for good, and gives its entries.
    pub fn load(&self, code: Arc<[u8]>, entries: &[String]) -> Result<Vec<Function>, Error> {
        self.enter_relaxed()?
            .load(code, entries, self.properties.max_shared_bytes)
    }
}

/// As in `hip:0 (AMD Instinct MI300X, gfx942)`.
impl fmt::Display for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Properties { name, target, .. } = &self.properties;
        let backend = self.driver.vendor.backend();
        write!(f, "{backend}:{} ({name}, {target})", self.ordinal)
    }
}
