//! The host's own slices, which a kernel on the CPU uses in place.
//!
//! Work on the CPU has run by the time that its call returns, so it ends within the borrow. Only a graph could keep the
//! memory for longer, and a capture refuses memory that is lent. To expire it when the borrow ends would not do, since
//! safe code can forget a value instead of dropping it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::Data;
use crate::runtime::array::describe;
use crate::runtime::cpu::HostMemory;
use crate::runtime::memory::Memory;
use crate::runtime::{Array, ArrayMut, Error, Region, Sealed, Stream};

/// A slice of the host that kernels on the CPU read in place, made by [`Stream::lend`].
pub struct Lent<'a, T> {
    memory: Arc<Memory>,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

/// A slice of the host that kernels on the CPU read and write in place, made by [`Stream::lend_mut`].
pub struct LentMut<'a, T> {
    lent: Lent<'a, T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl Stream {
    /// Lets kernels on the CPU read `values` with no copy.
    ///
    /// # Errors
    /// If the stream is a GPU's. To use the result inside [`Stream::capture`] is an error too, since the graph could
    /// outlive the borrow.
    pub fn lend<'a, T: Data>(&self, values: &'a [T]) -> Result<Lent<'a, T>, Error> {
        self.lend_at("lend", values.as_ptr().expose_provenance(), values.len())
    }

    /// Lets kernels on the CPU read and write `values` with no copy.
    ///
    /// No wait stands between a launch and the caller's next look at `values`. So a call that writes them reports the
    /// stream's fault itself, as a wait does.
    ///
    /// ```
    /// use sparse_core::prelude::*;
    ///
    /// #[sparse_kernel]
    /// fn add(x: &[f64], y: &mut [f64]) {
    ///     for i in 0..y.len() {
    ///         y[i] += x[i];
    ///     }
    /// }
    ///
    /// let stream = Device::cpu()?.stream()?;
    /// let (x, mut y) = (vec![1.0, 2.0], vec![10.0, 20.0]);
    /// add(&stream, &stream.lend(&x)?, &mut stream.lend_mut(&mut y)?)?;
    /// assert_eq!(y, [11.0, 22.0]);
    /// # Ok::<(), sparse_core::Error>(())
    /// ```
    ///
    /// The result cannot outlive the slice:
    ///
    /// ```compile_fail,E0505
    /// # let stream = sparse_core::Device::cpu()?.stream()?;
    /// let mut y = vec![10.0, 20.0];
    /// let mut lent = stream.lend_mut(&mut y)?;
    /// drop(y);
    /// stream.clear(&mut lent)?;
    /// # Ok::<(), sparse_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Stream::lend`].
    pub fn lend_mut<'a, T: Data>(&self, values: &'a mut [T]) -> Result<LentMut<'a, T>, Error> {
        let address = values.as_mut_ptr().expose_provenance();
        Ok(LentMut {
            lent: self.lend_at("lend_mut", address, values.len())?,
            borrow: PhantomData,
        })
    }

    /// The `len` elements at `address` are borrowed for `'a`.
    fn lend_at<'a, T>(&self, call: &str, address: usize, len: usize) -> Result<Lent<'a, T>, Error> {
        const { assert!(size_of::<T>() > 0, "an array's elements must not be empty") };
        let device = self.device();
        if device.gpu.is_some() {
            return Err(Error::invalid(format!(
                "{call}: {device} cannot use the host's memory: copy it with `upload`, or run on `Device::cpu()`"
            )));
        }
        Ok(Lent {
            memory: Memory::lent(HostMemory::borrowed(address)),
            len,
            borrow: PhantomData,
        })
    }
}

impl<T> Sealed for Lent<'_, T> {}

impl<T: Data> Array<T> for Lent<'_, T> {
    fn region(&self) -> Region<'_> {
        self.memory.region(self.len * size_of::<T>())
    }
}

impl<T: Data> fmt::Debug for Lent<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Lent", self)
    }
}

impl<T> Sealed for LentMut<'_, T> {}

impl<T: Data> Array<T> for LentMut<'_, T> {
    fn region(&self) -> Region<'_> {
        self.lent.region()
    }
}

impl<T: Data> ArrayMut<T> for LentMut<'_, T> {}

impl<T: Data> fmt::Debug for LentMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "LentMut", self)
    }
}
