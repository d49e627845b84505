//! What handles, descriptors and infos share: the caller holds them by pointer.

use std::mem::MaybeUninit;

use crate::check;
use crate::status::{Result, Status};

/// Where the caller wants a result, in host memory.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn give<T>(name: &str, out: Out<T>, value: T) -> Result {
    check::given(name, out)?.write(value);
    Ok(())
}

/// Answers a question for the size of a `temp_buffer`. Routines take scratch from the stream, but callers must pass a
/// pointer that is not null wherever rocSPARSE needs one, which an allocation of no bytes would be.
pub fn give_buffer_size(out: Out<usize>, is_needed: bool) -> Result {
    give("buffer_size", out, if is_needed { 4 } else { 0 })
}

pub fn create<T: Default>(out: Out<Box<T>>) -> Result {
    give("the result's address", out, Box::default())
}

pub fn destroy<T>(object: Option<Box<T>>) -> Result {
    drop(object);
    Ok(())
}

/// Takes raw pointers, since references could not be compared soundly if they were the same.
pub unsafe fn copy<T: Clone>(dest: *mut T, src: *const T) -> Result {
    if !src.is_null() && std::ptr::eq(dest, src) {
        return Status::InvalidPointer.because("`dest` and `src` are the same");
    }
    // SAFETY: by the ABI's contract each is null or a live object, and they are not one object.
    let (dest, src) = unsafe { (dest.as_mut(), src.as_ref()) };
    check::given("dest", dest)?.clone_from(check::given("src", src)?);
    Ok(())
}
