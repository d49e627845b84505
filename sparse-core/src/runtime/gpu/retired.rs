//! Native graphs that will not be launched again, kept until their last launch has run. Unlike
//! CUDA, HIP does not promise that one can be destroyed while it runs.

use std::sync::Mutex;

use super::connection::Connection;
use super::timeline::Visit;
use crate::runtime::driver::Handle;
use crate::runtime::{Error, lock};

/// With this many executables awaiting their last launch, the oldest is waited for.
const MAX_RETIRED: usize = 256;

pub(super) struct Executable {
    pub handle: Handle,
    pub last_launch: Visit,
}

impl Executable {
    /// Call when its last launch has run.
    fn destroy(self, connection: &Connection) {
        if connection.driver.is_inherited() {
            return;
        }
        // Handles know their device, so failing to select it is no reason to leak this one.
        let _entered = connection.enter_relaxed();
        // SAFETY: nothing uses it any more. A broken device shows at the next call that can say so.
        unsafe { (connection.driver.api.executable_destroy)(self.handle) };
    }
}

#[derive(Default)]
pub(super) struct Retired(Mutex<Vec<Executable>>);

impl Retired {
    pub fn add(
        &self,
        connection: &Connection,
        executables: impl ExactSizeIterator<Item = Executable>,
    ) {
        if executables.len() > 0 {
            lock(&self.0).extend(executables);
            self.destroy_finished(connection);
            // A broken device shows at the next call that can report it.
            let _ = self.keep_at_most(connection, MAX_RETIRED);
        }
    }

    pub fn destroy_finished(&self, connection: &Connection) {
        let mut retired = lock(&self.0);
        let finished = retired.extract_if(.., |executable| executable.last_launch.has_finished());
        finished.for_each(|executable| executable.destroy(connection));
    }

    pub fn keep_at_most(&self, connection: &Connection, count: usize) -> Result<(), Error> {
        let oldest = || {
            let mut retired = lock(&self.0);
            (retired.len() > count).then(|| retired.remove(0))
        };
        for executable in std::iter::from_fn(oldest) {
            if let Err(error) = executable.last_launch.finish() {
                lock(&self.0).insert(0, executable);
                return Err(error);
            }
            executable.destroy(connection);
        }
        Ok(())
    }
}
