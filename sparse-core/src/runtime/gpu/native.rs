//! A stream that the runtime made itself, with the event through which it meets other streams.
//!
//! A HIP event remembers the stream that last recorded it. Using the event fails once that stream
//! has begun a capture, and reads freed memory once it has been destroyed. So an event here is
//! waited for right after it is recorded, and never later.

use std::sync::Mutex;

use super::connection::Connection;
use super::entered::Entered;
use crate::runtime::driver::{Handle, api};
use crate::runtime::{Error, lock};

pub(super) struct NativeStream {
    connection: &'static Connection,
    handle: Handle,
    /// Made when first needed, as most streams never meet another.
    event: Mutex<Option<Handle>>,
}

impl NativeStream {
    /// A stream that does not wait for the null stream.
    pub fn new(connection: &'static Connection, entered: &Entered) -> Result<NativeStream, Error> {
        // SAFETY: `create` gives a pointer to a live handle.
        let handle = entered.create("create a stream", |stream| unsafe {
            (entered.api().stream_create)(stream, api::STREAM_NON_BLOCKING)
        })?;
        Ok(NativeStream {
            connection,
            handle,
            event: Mutex::new(None),
        })
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    pub fn synchronize(&self) -> Result<(), Error> {
        self.connection.enter_relaxed()?.synchronize(self.handle)
    }

    /// Makes `other` wait for this stream's work so far.
    pub fn precede(&self, entered: &Entered, other: Handle) -> Result<(), Error> {
        self.order(entered, self.handle, other)
    }

    /// Makes this stream wait for the work of `other` so far.
    pub fn follow(&self, entered: &Entered, other: Handle) -> Result<(), Error> {
        self.order(entered, other, self.handle)
    }

    fn order(&self, entered: &Entered, first: Handle, second: Handle) -> Result<(), Error> {
        let api = entered.api();
        let action = "order one stream after another";
        let mut slot = lock(&self.event);
        let event = match *slot {
            Some(event) => event,
            // SAFETY: `create` gives a pointer to a live handle.
            None => *slot.insert(entered.create(action, |event| unsafe {
                (api.event_create)(event, api::EVENT_DISABLE_TIMING)
            })?),
        };
        // SAFETY: the handles are live. The wait is for this recording, whatever later ones do.
        unsafe {
            entered.check((api.event_record)(event, first), action)?;
            entered.check((api.stream_wait_event)(second, event, 0), action)
        }
    }
}

impl Drop for NativeStream {
    fn drop(&mut self) {
        if self.connection.driver.is_inherited() {
            return;
        }
        // Handles know their device, so failing to select it is no reason to leak them.
        let _entered = self.connection.enter_relaxed();
        let api = &self.connection.driver.api;
        // SAFETY: this is their last user. The driver keeps what pending work still needs.
        unsafe {
            if let Some(event) = *lock(&self.event) {
                (api.event_destroy)(event);
            }
            (api.stream_destroy)(self.handle);
        }
    }
}
