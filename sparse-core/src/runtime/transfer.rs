//! Making buffers, and moving values into, between and out of them.

use std::mem::MaybeUninit;

use super::kept::KeptName;
use super::stream::Queue;
use super::work::Command;
use super::{Array, ArrayMut, Buffer, DeviceScalar, Error, Region, Stream, misdirected};
use crate::Data;
use crate::number::normalise_all;

impl Stream {
    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Data>(&self, values: &[T]) -> Result<Buffer<T>, Error> {
        let mut buffer = self.uninit(values.len())?;
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeros. Inside a capture it is the graph that zeroes it, at each launch.
    pub fn zeros<T: Data>(&self, len: usize) -> Result<Buffer<T>, Error> {
        let buffer = self.uninit(len)?;
        self.zero_new(buffer.region())?;
        Ok(buffer)
    }

    /// A buffer of `len` unspecified elements.
    #[doc(hidden)]
    pub fn uninit<T: Data>(&self, len: usize) -> Result<Buffer<T>, Error> {
        Ok(Buffer::new(self.allocate::<T>(len)?, len))
    }

    /// Buffers of zeros, or with what an earlier launch with the same `source` left in them. A graph has its own.
    pub(crate) fn kept(
        &self,
        name: &KeptName,
        source: Option<Region<'_>>,
    ) -> Result<Vec<Buffer<u64>>, Error> {
        let zeros_of = |stream: &Stream| {
            let arrays = name.arrays.iter();
            let memories = arrays.map(|array| Ok(stream.zeros::<u64>(array.words)?.memory));
            memories.collect::<Result<Vec<_>, Error>>()
        };
        let memories = match &*self.queue {
            Queue::Gpu(queue) if !queue.is_capturing()? => {
                let device_bytes = self.device().memory_bytes().unwrap_or(usize::MAX);
                let allocate = || zeros_of(self);
                queue.kept.find(name, source, device_bytes, allocate)?
            }
            // If the graph itself zeroed them, it would do so at each launch.
            _ => zeros_of(&self.device().stream()?)?,
        };
        let arrays = memories.into_iter().zip(&name.arrays);
        let buffers = arrays.map(|(memory, array)| Buffer::new(memory, array.words));
        Ok(buffers.collect())
    }

    /// Waits for the stream and gives the elements of `array`, or reports a fault.
    pub fn download<T: Data>(&self, array: &impl Array<T>) -> Result<Vec<T>, Error> {
        let mut values = Vec::<T>::new();
        values
            .try_reserve_exact(array.len())
            .map_err(|_| Error::out_of_memory(array.region().bytes(), "the host"))?;
        // SAFETY: the vector has room for the array, `fetch` fills all of that when it succeeds,
        // and any bytes are valid `Data` once they are normalised.
        unsafe {
            self.fetch("download", array.region(), values.as_mut_ptr().cast())?;
            normalise_all(values.as_mut_ptr(), array.len());
            values.set_len(array.len());
        }
        Ok(values)
    }

    /// Refills `array` with `values`, of the same length. They are not read after this returns.
    pub fn write<T: Data>(&self, array: &mut impl ArrayMut<T>, values: &[T]) -> Result<(), Error> {
        check_lengths("write", array.len(), values.len())?;
        self.send("write", array.region(), values)
    }

    /// Refills `to` with the elements of `from`, of the same length, without waiting.
    pub fn copy<T: Data>(
        &self,
        to: &mut impl ArrayMut<T>,
        from: &impl Array<T>,
    ) -> Result<(), Error> {
        check_lengths("copy", to.len(), from.len())?;
        self.copy_region(to.region(), from.region())
    }

    /// `to` is writable, and as long as `from`.
    pub(super) fn copy_region(&self, to: Region<'_>, from: Region<'_>) -> Result<(), Error> {
        assert_eq!(to.bytes(), from.bytes());
        let uses = [to.overwritten_as("to"), from.read_as("from")];
        self.check_devices("copy", &uses)?;
        misdirected::note_launch(self.identity());
        let command = Command::Copy {
            to: to.address(),
            from: from.address(),
            bytes: to.bytes(),
        };
        // SAFETY: the command covers exactly the two regions, which are on this device.
        unsafe { self.enqueue(&uses, command) }
    }

    /// Sets every element of `array` to zero, without waiting.
    pub fn clear<T: Data>(&self, array: &mut impl ArrayMut<T>) -> Result<(), Error> {
        misdirected::note_launch(self.identity());
        self.zero(array.region())
    }

    /// A device scalar that holds `value`.
    pub fn scalar<T: Data>(&self, value: T) -> Result<DeviceScalar<T>, Error> {
        let mut scalar = DeviceScalar::new(self.allocate::<T>(1)?);
        self.set(&mut scalar, value)?;
        Ok(scalar)
    }

    /// A device scalar that holds zero. Unlike [`Stream::scalar`], this can be captured.
    #[doc(hidden)]
    pub fn zero_scalar<T: Data>(&self) -> Result<DeviceScalar<T>, Error> {
        let scalar = DeviceScalar::new(self.allocate::<T>(1)?);
        self.zero_new(scalar.region())?;
        Ok(scalar)
    }

    /// Puts `value` in `scalar`.
    pub fn set<T: Data>(&self, scalar: &mut DeviceScalar<T>, value: T) -> Result<(), Error> {
        self.send("set", scalar.region(), &[value])
    }

    /// Waits for the stream and gives the value of `scalar`, or reports a fault.
    pub fn read<T: Data>(&self, scalar: &DeviceScalar<T>) -> Result<T, Error> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: as in `download`, for one value.
        unsafe {
            self.fetch("read", scalar.region(), value.as_mut_ptr().cast())?;
            T::normalise(value.as_mut_ptr());
            Ok(value.assume_init())
        }
    }

    fn zero_new(&self, region: Region<'_>) -> Result<(), Error> {
        match &*self.queue {
            // New host memory is zero already, and its pages are best left untouched.
            Queue::Cpu(_) => Ok(()),
            _ => self.zero(region),
        }
    }

    fn zero(&self, region: Region<'_>) -> Result<(), Error> {
        let uses = [region.overwritten_as("array")];
        self.check_devices("clear", &uses)?;
        let to = region.address();
        let bytes = region.bytes();
        // SAFETY: the command covers exactly the region, which is on this device.
        unsafe { self.enqueue(&uses, Command::Zero { to, bytes }) }
    }

    fn send<T: Data>(&self, call: &str, to: Region<'_>, values: &[T]) -> Result<(), Error> {
        assert_eq!(to.bytes(), size_of_val(values));
        let to = to.overwritten_as("the destination");
        self.check_devices(call, &[to])?;
        let from = values.as_ptr().cast();
        match &*self.queue {
            Queue::Cpu(queue) => {
                // SAFETY: `from` has as many bytes as `to`, and padding is copied but never looked at.
                unsafe { queue.transfer(to, to.region.pointer(), from) };
                Ok(())
            }
            // SAFETY: as above.
            Queue::Gpu(queue) => unsafe { queue.send(to, from) },
            Queue::Recording(_) => Err(Error::not_recordable("an upload")),
        }
    }

    /// # Safety
    /// `to` has room for the bytes of `from`.
    unsafe fn fetch(&self, call: &str, from: Region<'_>, to: *mut u8) -> Result<(), Error> {
        let from = from.read_as("the source");
        self.check_devices(call, &[from])?;
        match &*self.queue {
            Queue::Cpu(queue) => {
                // SAFETY: the caller's promise.
                unsafe { queue.transfer(from, to, from.region.pointer()) };
                queue.report()
            }
            // SAFETY: the caller's promise.
            Queue::Gpu(queue) => unsafe { queue.fetch(from, to) },
            Queue::Recording(_) => Err(Error::not_recordable(&format!(
                "`{call}` waits, and a wait"
            ))),
        }
    }
}

impl<T: Data> Buffer<T> {
    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        self.to_buffer(stream)
    }
}

impl<T: Data> DeviceScalar<T> {
    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        let copy = DeviceScalar::new(stream.allocate::<T>(1)?);
        stream.copy_region(copy.region(), self.region())?;
        Ok(copy)
    }
}

fn check_lengths(call: &str, to: usize, from: usize) -> Result<(), Error> {
    if to == from {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{call}: the destination has length {to}, but the source has length {from}"
    )))
}
