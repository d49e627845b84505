//! Typed owners of device memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::memory::Memory;
use super::{Device, Region};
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

    /// Keeps at most the first `len` elements, as after a compaction. No memory is given back.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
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

    /// The device that holds the value.
    pub fn device(&self) -> &Device {
        self.memory.device()
    }

    /// The device's pointer to the value, under the terms of [`Array::as_ptr`](crate::Array::as_ptr).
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
