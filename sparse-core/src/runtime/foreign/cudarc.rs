//! The slices and streams of `cudarc`.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, DriverError};

use crate::Data;
use crate::runtime::gpu::DeviceMemory;
use crate::runtime::memory::{Memory, Place};
use crate::runtime::{Buffer, Device, Error, ErrorKind, Stream};

fn device_of(context: &CudaContext) -> Result<Device, Error> {
    if !context.is_primary() {
        return Err(Error::invalid(
            "cudarc's context is not the device's primary one: make it with `CudaContext::new`",
        ));
    }
    Device::cuda(context.ordinal())
}

fn driver_error(cause: DriverError) -> Error {
    Error::new(ErrorKind::Driver, format!("cudarc: {cause}"))
}

impl Stream {
    /// Queues work on a stream of `cudarc`, which it keeps alive.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Stream, Error> {
        let device = device_of(stream.context())?;
        let owner = Box::new(stream.clone());
        // SAFETY: the stream is of the primary context, and lives as long as `owner`.
        unsafe { Stream::wrap(&device, stream.cu_stream().cast(), Some(owner)) }
    }
}

impl<T: Data> Buffer<T> {
    /// Takes over a slice of `cudarc` with no copy, after waiting for `cudarc`'s work on it.
    pub fn from_cudarc(mut slice: CudaSlice<T>) -> Result<Buffer<T>, Error> {
        let stream = slice.stream().clone();
        let len = slice.len();
        let gpu = device_of(stream.context())?.gpu.expect("a CUDA device");
        // This orders `stream` after the slice's uses on any other.
        let (address, _) = slice.device_ptr_mut(&stream);
        stream.synchronize().map_err(driver_error)?;
        let address = if len == 0 { gpu.info().spare } else { address };
        let memory = DeviceMemory::adopted(gpu, address, Box::new(slice));
        Ok(Buffer::new(Memory::new(Place::Device(memory)), len))
    }

    /// Gives back the slice that [`Buffer::from_cudarc`] took, after waiting for the work on it.
    /// It is an error if the buffer was made another way, if a graph still holds it, or if a fault
    /// that this thread has not been told of has spoiled it.
    pub fn into_cudarc(self) -> Result<CudaSlice<T>, Error> {
        let owner = match Arc::into_inner(self.memory).map(|memory| memory.place) {
            Some(Place::Device(memory)) => memory.into_owner()?,
            Some(Place::Host(_)) => None,
            None => return Err(Error::invalid("a graph still uses the buffer")),
        };
        match owner.map(|owner| owner.downcast()) {
            Some(Ok(slice)) => Ok(*slice),
            _ => Err(Error::invalid("the buffer is not cudarc's to have back")),
        }
    }

    /// Wraps a slice or view that `cudarc` keeps, with no copy and no wait. `stream` is ordered
    /// after `cudarc`'s writes to it, so use the buffer on [that stream](Stream::from_cudarc).
    ///
    /// # Safety
    /// As for [`Buffer::from_raw_parts`]: `cudarc` does not see the work that uses the buffer.
    pub unsafe fn view_cudarc(
        slice: &impl DevicePtr<T>,
        stream: &CudaStream,
    ) -> Result<Buffer<T>, Error> {
        let device = device_of(slice.stream().context())?;
        let (address, _) = slice.device_ptr(stream);
        let pointer = std::ptr::without_provenance_mut(address as usize);
        // SAFETY: the caller's promise.
        unsafe { Buffer::from_raw_parts(&device, pointer, slice.len()) }
    }
}
