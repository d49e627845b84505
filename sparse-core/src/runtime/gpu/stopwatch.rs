//! Measures work by a GPU's own clock.

use std::time::Duration;

use super::connection::Connection;
use crate::runtime::Error;
use crate::runtime::driver::{Handle, api};

const ACTION: &str = "time a stream's work";

/// Two events on one stream, which has to outlive this.
pub(in crate::runtime) struct Stopwatch {
    stream: Handle,
    start: Event,
    end: Event,
}

struct Event {
    connection: &'static Connection,
    handle: Handle,
}

impl Stopwatch {
    /// The clock starts when the stream has done its work so far.
    pub(super) fn start(connection: &'static Connection, stream: Handle) -> Result<Self, Error> {
        let start = Event::new(connection)?;
        let end = Event::new(connection)?;
        start.record(stream)?;
        Ok(Self { stream, start, end })
    }

    /// Waits for the work that has been queued since.
    pub fn stop(self) -> Result<Duration, Error> {
        self.end.record(self.stream)?;
        let entered = self.end.connection.enter_relaxed()?;
        entered.synchronize(self.stream)?;
        let mut milliseconds = 0.0;
        let elapsed = entered.api().event_elapsed;
        // SAFETY: both events are live and have happened, and the pointer is to a live number.
        let code = unsafe { elapsed(&mut milliseconds, self.start.handle, self.end.handle) };
        entered.check(code, ACTION)?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Event {
    fn new(connection: &'static Connection) -> Result<Self, Error> {
        let entered = connection.enter_relaxed()?;
        // SAFETY: `create` gives a pointer to a live handle.
        let handle = entered.create(ACTION, |event| unsafe {
            (entered.api().event_create)(event, api::EVENT_DEFAULT)
        })?;
        Ok(Self { connection, handle })
    }

    fn record(&self, stream: Handle) -> Result<(), Error> {
        let entered = self.connection.enter()?;
        // SAFETY: both handles are live.
        let code = unsafe { (entered.api().event_record)(self.handle, stream) };
        entered.check(code, ACTION)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if self.connection.driver.is_inherited() {
            return;
        }
        // Handles know their device, so failing to select it is no reason to leak this one.
        let _entered = self.connection.enter_relaxed();
        // SAFETY: this is its last user. The driver keeps what pending work still needs.
        unsafe { (self.connection.driver.api.event_destroy)(self.handle) };
    }
}
