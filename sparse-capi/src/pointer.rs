//! Pointers that come from the C caller, and the arrays and scalars behind them.
//!
//! Rust code can make only a null [`Pointer`]. Any other has come in through an exported function, whose caller keeps
//! the ABI's contract. So a routine that takes these needs no `unsafe` of its own, as long as it gives each pointer the
//! type and the length that the ABI says, and refuses overlaps before it launches.

use std::ptr;

use sparse_kernels::Error;
use sparse_kernels::prelude::*;

use crate::check::{self, Raw};
use crate::handle::Handle;
use crate::overlap::Extent;
use crate::status::Result;

/// The outcome of work on a stream.
pub type Launched<R = ()> = std::result::Result<R, Error>;

/// An argument that has not been checked yet.
#[repr(transparent)]
pub struct Pointer<T>(*mut T);

/// A pointer whose type a descriptor gives.
pub type Untyped = Pointer<std::ffi::c_void>;

impl<T> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pointer<T> {}

impl<T> Pointer<T> {
    pub const NULL: Self = Pointer(ptr::null_mut());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(self) -> Pointer<U> {
        Pointer(self.0.cast())
    }

    /// Refuses null.
    pub fn required(self, name: &str) -> Result {
        check::given(name, (!self.is_null()).then_some(()))
    }

    /// Refuses null, unless there are no elements.
    pub fn required_for(self, name: &str, len: usize) -> Result {
        if len == 0 {
            Ok(())
        } else {
            self.required(name)
        }
    }

    pub fn array(self, name: &'static str, len: usize) -> Result<Given<T>> {
        check::array(name, self.0, len).map(Given)
    }

    /// The offsets of `rows` rows. With none, they may be null, and are then empty.
    pub fn offsets(self, name: &'static str, rows: usize) -> Result<Given<T>> {
        let is_absent = rows == 0 && self.is_null();
        self.array(name, if is_absent { 0 } else { rows + 1 })
    }
}

impl<T: Scalar> Pointer<T> {
    /// A scalar such as `alpha`, which is where the pointer mode says.
    pub fn factor(self, handle: &Handle, name: &'static str) -> Result<Factor<T>> {
        let on_device = self.array(name, 1)?;
        if handle.scalars_on_device() {
            let value = T::ZERO;
            return Ok(Factor { value, on_device });
        }
        // SAFETY: in host mode the ABI's contract puts one value there, and `array` has checked the alignment.
        Ok(Factor::known(unsafe { self.0.read() }))
    }
}

impl Pointer<i32> {
    /// Writes a result such as `nnz_C` where the pointer mode says.
    pub fn put(self, handle: &Handle, name: &'static str, value: i32) -> Result {
        let out = self.array(name, 1)?;
        if handle.scalars_on_device() {
            return handle.run(|stream| stream.write(&mut out.buffer(stream)?, &[value]));
        }
        // SAFETY: in host mode the ABI's contract puts room for one value there, and `array` has checked the alignment.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

/// One of the caller's arrays on the device.
#[derive(Clone, Copy)]
pub struct Given<T>(Raw<T>);

impl<T> Given<T> {
    pub const EMPTY: Self = Given(Raw {
        name: "",
        pointer: ptr::null_mut(),
        len: 0,
    });

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn extent(&self) -> Extent {
        self.0.extent()
    }
}

impl<T: Element> Given<T> {
    /// No Rust reference is formed over the elements.
    pub fn buffer(self, stream: &Stream) -> Launched<Buffer<T>> {
        // SAFETY: the ABI's contract, which came with the `Pointer`.
        unsafe { Buffer::from_raw_parts(stream.device(), self.0.pointer, self.0.len) }
    }
}

impl<I: SparseIndex> Given<I> {
    /// The same array, if `J` is `I`.
    pub fn of_type<J: SparseIndex>(self) -> Option<Given<J>> {
        let Raw { name, pointer, len } = self.0;
        let pointer = pointer.cast();
        (size_of::<I>() == size_of::<J>()).then_some(Given(Raw { name, pointer, len }))
    }
}

/// A scalar as the kernels take it: the one element of `on_device`, or `value` if that is empty.
#[derive(Clone, Copy)]
pub struct Factor<T> {
    pub value: T,
    pub on_device: Given<T>,
}

impl<T: Scalar> Factor<T> {
    pub fn known(value: T) -> Self {
        let on_device = Given::EMPTY;
        Factor { value, on_device }
    }

    pub fn on_host(self) -> Option<T> {
        (self.on_device.len() == 0).then_some(self.value)
    }

    pub fn extent(&self) -> Extent {
        self.on_device.extent()
    }
}
