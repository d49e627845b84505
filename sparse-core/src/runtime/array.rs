//! What a kernel takes for `&[T]` and `&mut [T]`, and views of part of a buffer.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use super::{Buffer, Device, Error, Region, Stream};
use crate::Data;

/// Keeps [`Array`] to this crate's types, whose regions launchers trust.
pub trait Sealed {}

/// Elements on a device that a kernel can read: a buffer, a slice of one, offsets, or a lent slice of the host.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{T}` on a device",
    note = "a `Vec` or a slice is on the host: copy it with `stream.upload(&values)?`, and pass that buffer",
    note = "on the CPU, `stream.lend(&values)?` passes it with no copy"
)]
pub trait Array<T: Data>: Sealed {
    /// The number of elements.
    #[inline]
    fn len(&self) -> usize {
        self.region().bytes() / size_of::<T>()
    }

    /// Whether there are no elements.
    #[inline]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A view of `range`, or an error if it reaches outside the array.
    fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>, Error> {
        Ok(Slice {
            region: narrow::<T>(self.region(), range)?,
            element: PhantomData,
        })
    }

    /// A new buffer with a copy of the elements. It does not wait, and can be captured.
    fn to_buffer(&self, stream: &Stream) -> Result<Buffer<T>, Error> {
        let buffer = stream.uninit::<T>(self.len())?;
        stream.copy_region(buffer.region(), self.region())?;
        Ok(buffer)
    }

    /// The device that holds the elements.
    fn device(&self) -> &Device {
        self.region().memory.device()
    }

    /// The device's pointer to the first element, for another library.
    ///
    /// The runtime does not see what is done through it: queue such work on the
    /// [stream](crate::Stream::as_raw) that uses the array, and keep the array until it is done.
    fn as_ptr(&self) -> *const T {
        self.region().pointer()
    }

    #[doc(hidden)]
    fn region(&self) -> Region<'_>;

    #[doc(hidden)]
    fn analysis(&self) -> Option<&(dyn Any + Send + Sync)> {
        None
    }
}

/// Elements on a device that a kernel can write: a buffer, a mutable slice of one, or a lent slice of the host.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable array of `{T}` on a device",
    note = "a `Vec` or a slice is on the host: copy it with `stream.upload(&values)?`, pass that buffer, and `download` it",
    note = "on the CPU, `stream.lend_mut(&mut values)?` passes it with no copy"
)]
pub trait ArrayMut<T: Data>: Array<T> {
    /// A mutable view of `range`, or an error if it reaches outside the array.
    fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>, Error> {
        SliceMut::of(self.region(), range)
    }

    /// Mutable views of `..mid` and `mid..`, which one launch can take together.
    fn split_at_mut(&mut self, mid: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>), Error> {
        let whole = self.region();
        Ok((SliceMut::of(whole, ..mid)?, SliceMut::of(whole, mid..)?))
    }

    /// [`Array::as_ptr`], for writing.
    fn as_mut_ptr(&mut self) -> *mut T {
        self.region().pointer()
    }
}

/// A view of part of an [`Array`].
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    region: Region<'a>,
    element: PhantomData<&'a [T]>,
}

/// A mutable view of part of an [`ArrayMut`].
pub struct SliceMut<'a, T> {
    region: Region<'a>,
    element: PhantomData<&'a mut [T]>,
}

impl<'a, T> SliceMut<'a, T> {
    fn of(whole: Region<'a>, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        Ok(SliceMut {
            region: narrow::<T>(whole, range)?,
            element: PhantomData,
        })
    }
}

fn narrow<T>(whole: Region<'_>, range: impl RangeBounds<usize>) -> Result<Region<'_>, Error> {
    let len = whole.bytes() / size_of::<T>();
    // Wider than `usize`, so that `..=usize::MAX` is out of range like any other.
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::invalid(format!(
            "the slice {start}..{end} is out of range for an array of length {len}"
        )));
    }
    let (start, count) = (start as usize, (end - start) as usize);
    Ok(whole.part(start * size_of::<T>(), count * size_of::<T>()))
}

/// The `Debug` form of every array. Elements are left out, since reading them would wait.
pub(super) fn describe<T: Data>(
    f: &mut fmt::Formatter<'_>,
    kind: &str,
    array: &impl Array<T>,
) -> fmt::Result {
    f.debug_struct(kind)
        .field("element", &format_args!("{}", std::any::type_name::<T>()))
        .field("len", &array.len())
        .field("device", array.device())
        .finish()
}

impl<T> Sealed for Slice<'_, T> {}

impl<T: Data> Array<T> for Slice<'_, T> {
    fn region(&self) -> Region<'_> {
        self.region
    }
}

impl<T: Data> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Slice", self)
    }
}

impl<T> Sealed for SliceMut<'_, T> {}

impl<T: Data> Array<T> for SliceMut<'_, T> {
    fn region(&self) -> Region<'_> {
        self.region
    }
}

impl<T: Data> ArrayMut<T> for SliceMut<'_, T> {}

impl<T: Data> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "SliceMut", self)
    }
}

impl<A: Sealed> Sealed for &A {}

impl<T: Data, A: Array<T>> Array<T> for &A {
    fn region(&self) -> Region<'_> {
        A::region(self)
    }

    fn analysis(&self) -> Option<&(dyn Any + Send + Sync)> {
        A::analysis(self)
    }
}

impl<A: Sealed> Sealed for &mut A {}

impl<T: Data, A: Array<T>> Array<T> for &mut A {
    fn region(&self) -> Region<'_> {
        A::region(self)
    }

    fn analysis(&self) -> Option<&(dyn Any + Send + Sync)> {
        A::analysis(self)
    }
}

impl<T: Data, A: ArrayMut<T>> ArrayMut<T> for &mut A {}

impl<T> Sealed for Buffer<T> {}

impl<T: Data> Array<T> for Buffer<T> {
    fn region(&self) -> Region<'_> {
        self.memory.region(self.len() * size_of::<T>())
    }
}

impl<T: Data> ArrayMut<T> for Buffer<T> {}

impl<T: Data> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Buffer", self)
    }
}
