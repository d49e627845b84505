//! Typed owners of device memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::array::describe;
use super::memory::Memory;
use super::{Array, ArrayMut, Device, Error, Region, Sealed, Stream};
use crate::Data;

/// Elements on a device, made by [`Stream::upload`](crate::Stream::upload) or
/// [`Stream::zeros`](crate::Stream::zeros).
///
/// It may be dropped at any time: its memory lives on while a kernel or a graph uses it.
pub struct Buffer<T> {
    pub(super) memory: Arc<Memory>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Data> Buffer<T> {
    /// `memory` has room for `len` elements.
    pub(super) fn new(memory: Arc<Memory>, len: usize) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer's elements must not be empty") };
        Buffer {
            memory,
            len,
            element: PhantomData,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        self.to_buffer(stream)
    }

    /// Keeps at most the first `len` elements, as after a compaction. No memory is given back.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// From now on, each graph that uses this buffer first queues `check` of it and `other`.
    pub(crate) fn check_in_graphs(
        &self,
        other: &Self,
        check: fn(&Stream, &Self, &Self) -> Result<(), Error>,
    ) {
        let (len, other) = (self.len, Buffer::new(other.memory.clone(), other.len));
        self.memory.check.get_or_init(|| {
            Box::new(move |stream, own| check(stream, &Buffer::new(own.clone(), len), &other))
        });
    }
}

impl<T> Sealed for Buffer<T> {}

impl<T: Data> Array<T> for Buffer<T> {
    fn region(&self) -> Region<'_> {
        self.memory.region(self.len * size_of::<T>())
    }
}

impl<T: Data> ArrayMut<T> for Buffer<T> {}

impl<T: Data> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Buffer", self)
    }
}

/// One value on a device, made by [`Stream::scalar`](crate::Stream::scalar): what a kernel takes
/// for `&T` and `&mut T`, so that results pass between kernels with no wait.
pub struct DeviceScalar<T> {
    memory: Arc<Memory>,
    value: PhantomData<T>,
}

impl<T: Data> DeviceScalar<T> {
    /// `memory` has room for one value.
    pub(super) fn new(memory: Arc<Memory>) -> Self {
        DeviceScalar {
            memory,
            value: PhantomData,
        }
    }

    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        let copy = DeviceScalar::new(stream.allocate::<T>(1)?);
        stream.copy_region(copy.region(), self.region())?;
        Ok(copy)
    }

    /// The device that holds the value.
    pub fn device(&self) -> &Device {
        self.memory.device()
    }

    /// The device's pointer to the value, under the terms of [`Array::as_ptr`].
    pub fn as_ptr(&self) -> *const T {
        self.region().pointer()
    }

    /// [`DeviceScalar::as_ptr`], for writing.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.region().pointer()
    }

    #[doc(hidden)]
    pub fn region(&self) -> Region<'_> {
        self.memory.region(size_of::<T>())
    }
}

impl<T: Data> fmt::Debug for DeviceScalar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceScalar")
            .field("value", &format_args!("{}", std::any::type_name::<T>()))
            .field("device", self.device())
            .finish()
    }
}
