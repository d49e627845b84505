//! Memory and streams that another library owns, used in place.

#[cfg(feature = "cudarc")]
mod cudarc;
#[cfg(feature = "hip-sys")]
mod hip_sys;
mod lent;

pub use lent::{Lent, LentMut};

use std::ffi::c_void;
use std::sync::Arc;

use super::cpu::HostMemory;
use super::driver::Handle;
use super::gpu::{self, DeviceMemory, Owner};
use super::memory::{Memory, Place};
use super::stream::Queue;
use super::{Buffer, Device, DeviceScalar, Error, Stream};
use crate::Data;

impl Stream {
    /// Wraps a `hipStream_t` or `CUstream`, or the null stream. On the CPU, `raw` is ignored.
    ///
    /// With the per-thread stream, each call queues its work on the calling thread's own, after all
    /// earlier work of the result.
    ///
    /// Its owner may capture it in a graph, even around a kernel's first use. Memory of this
    /// runtime that such a graph has recorded is never freed, since the graph's end cannot be seen.
    ///
    /// # Safety
    /// - `raw` is a stream of `device` (for CUDA, of its primary context) during every call on the
    ///   result. Dropping the result does not touch `raw`.
    /// - The launches of a graph that the owner captures are ordered by the owner, both with this
    ///   stream's other work and with other uses of the buffers in it.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Stream, Error> {
        // SAFETY: the caller's promise.
        unsafe { Stream::wrap(device, raw, None) }
    }

    /// # Safety
    /// As for [`Stream::from_raw`].
    unsafe fn wrap(
        device: &Device,
        raw: *mut c_void,
        owner: Option<Owner>,
    ) -> Result<Stream, Error> {
        let Some(gpu) = device.gpu else {
            return device.stream();
        };
        // SAFETY: the caller's promise.
        let queue = unsafe { gpu::Queue::wrap(gpu, Handle::new(raw), owner)? };
        Ok(Stream::over(device, Queue::Gpu(queue)))
    }
}

impl<T: Data> Buffer<T> {
    /// Wraps `len` elements at `pointer`, which are never freed here. On the CPU this is host
    /// memory. A null or misaligned pointer is an error, unless `len` is zero.
    ///
    /// # Safety
    /// - The elements are valid values, and `device` can reach them until the last work or graph
    ///   that uses the buffer is done. If they are read-only, the buffer is never passed as `&mut`.
    /// - While that work runs, nothing else writes them, or reads what it writes. That includes
    ///   another buffer over the same elements.
    /// - Work on a [wrapped stream](Stream::from_raw) is ordered by the caller before later uses of
    ///   these elements on other streams.
    pub unsafe fn from_raw_parts(
        device: &Device,
        pointer: *mut T,
        len: usize,
    ) -> Result<Buffer<T>, Error> {
        Ok(Buffer::new(borrow(device, pointer, len)?, len))
    }
}

impl<T: Data> DeviceScalar<T> {
    /// Wraps the value at `pointer`, which is never freed here.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw_parts`], with one valid value.
    pub unsafe fn from_raw(device: &Device, pointer: *mut T) -> Result<DeviceScalar<T>, Error> {
        Ok(DeviceScalar::new(borrow(device, pointer, 1)?))
    }
}

fn borrow<T>(device: &Device, pointer: *mut T, len: usize) -> Result<Arc<Memory>, Error> {
    let element = std::any::type_name::<T>();
    if len > isize::MAX as usize / size_of::<T>() {
        let message = format!("no memory holds {len} values of `{element}`");
        return Err(Error::invalid(message));
    }
    if len > 0 && (pointer.is_null() || !pointer.is_aligned()) {
        let message = format!("the pointer {pointer:p} is null or not aligned for `{element}`");
        return Err(Error::invalid(message));
    }
    let address = pointer.expose_provenance();
    Ok(Memory::new(match (device.gpu, len) {
        (Some(gpu), 0) => Place::Device(DeviceMemory::empty(gpu)),
        (Some(gpu), _) => Place::Device(DeviceMemory::borrowed(gpu, address as u64)),
        (None, 0) => Place::Host(HostMemory::empty()),
        (None, _) => Place::Host(HostMemory::borrowed(address)),
    }))
}
