//! What a kernel takes for `&T`: a value of the host, or one that is on the device already.

use std::ops::Deref;

use super::stream::Queue;
use super::{DeviceScalar, Error, Stream};
use crate::Data;

/// What a launcher takes for a parameter `&T`: a `T`, a `&T`, or a reference to a [`DeviceScalar<T>`].
///
/// The kernel reads a `DeviceScalar` when it runs. A value of the host is sent to the device first, and a graph freezes it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for a kernel's `&{T}`",
    note = "pass a `{T}`, or `&scalar` for a `DeviceScalar<{T}>`"
)]
pub trait ScalarArgument<T: Data> {
    #[doc(hidden)]
    fn on_device(&self, stream: &Stream) -> Result<OnDevice<'_, T>, Error>;
}

/// The caller's device scalar, or one that was made for the call.
pub enum OnDevice<'a, T> {
    Given(&'a DeviceScalar<T>),
    Made(DeviceScalar<T>),
}

impl<T> Deref for OnDevice<'_, T> {
    type Target = DeviceScalar<T>;

    fn deref(&self) -> &DeviceScalar<T> {
        match self {
            OnDevice::Given(scalar) => scalar,
            OnDevice::Made(scalar) => scalar,
        }
    }
}

impl<T: Data> ScalarArgument<T> for T {
    fn on_device(&self, stream: &Stream) -> Result<OnDevice<'_, T>, Error> {
        let scalar = match *stream.queue {
            // An upload cannot be recorded, so it is made now. The graph keeps its result alive.
            Queue::Recording(_) => stream.device().stream()?.scalar(*self)?,
            _ => stream.scalar(*self)?,
        };
        Ok(OnDevice::Made(scalar))
    }
}

impl<T: Data> ScalarArgument<T> for &T {
    fn on_device(&self, stream: &Stream) -> Result<OnDevice<'_, T>, Error> {
        T::on_device(self, stream)
    }
}

impl<T: Data> ScalarArgument<T> for &DeviceScalar<T> {
    fn on_device(&self, _: &Stream) -> Result<OnDevice<'_, T>, Error> {
        Ok(OnDevice::Given(self))
    }
}

impl<T: Data> ScalarArgument<T> for &mut DeviceScalar<T> {
    fn on_device(&self, _: &Stream) -> Result<OnDevice<'_, T>, Error> {
        Ok(OnDevice::Given(self))
    }
}

/// `&scalar` stays right where `scalar` is a reference itself.
impl<T: Data> ScalarArgument<T> for &&DeviceScalar<T> {
    fn on_device(&self, _: &Stream) -> Result<OnDevice<'_, T>, Error> {
        Ok(OnDevice::Given(self))
    }
}

impl<T: Data> ScalarArgument<T> for &&mut DeviceScalar<T> {
    fn on_device(&self, _: &Stream) -> Result<OnDevice<'_, T>, Error> {
        Ok(OnDevice::Given(self))
    }
}
