//! The stream and pointer types of `hip-runtime-sys`.

use hip_runtime_sys::{hipDeviceptr_t, hipStream_t};

use crate::Data;
use crate::runtime::{Array, Backend, Buffer, Device, Error, Stream};

fn expect_hip(device: &Device) -> Result<(), Error> {
    match device.backend() {
        Backend::Hip => Ok(()),
        _ => Err(Error::invalid(format!("{device} is not a HIP device"))),
    }
}

impl Stream {
    /// Wraps a stream of `hip-runtime-sys`. A `device` that is not HIP's is an error.
    ///
    /// # Safety
    /// As for [`Stream::from_raw`].
    pub unsafe fn from_hip(device: &Device, stream: hipStream_t) -> Result<Stream, Error> {
        expect_hip(device)?;
        // SAFETY: the caller's promise.
        unsafe { Stream::from_raw(device, stream.cast()) }
    }

    /// [`Stream::as_raw`] for `hip-runtime-sys`, or an error if this is not HIP's stream.
    pub fn as_hip(&self) -> Result<hipStream_t, Error> {
        expect_hip(self.device())?;
        Ok(self.as_raw().cast())
    }
}

impl<T: Data> Buffer<T> {
    /// Wraps `len` elements from `hipMalloc`. A `device` that is not HIP's is an error.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw_parts`].
    pub unsafe fn from_hip(
        device: &Device,
        pointer: hipDeviceptr_t,
        len: usize,
    ) -> Result<Buffer<T>, Error> {
        expect_hip(device)?;
        // SAFETY: the caller's promise.
        unsafe { Buffer::from_raw_parts(device, pointer.cast(), len) }
    }

    /// [`Array::as_ptr`] for `hip-runtime-sys`, or an error if this is not HIP's memory.
    pub fn as_hip(&self) -> Result<hipDeviceptr_t, Error> {
        expect_hip(self.device())?;
        Ok(self.as_ptr().cast_mut().cast())
    }
}
