//! Calls into the libraries of peers, whose C interface is `peers/peer.cuh`.

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;

use anyhow::{Result, anyhow, bail};
use libloading::Library;

use super::Source;
use super::problem::{Difference, Output, Peer, Problem};
use crate::events::Handle;

/// Null, or the text of an error.
type Failure = *const c_char;
type Call = unsafe extern "C" fn(Handle) -> Failure;

#[derive(Default)]
pub struct Libraries([OnceCell<Result<&'static Library, String>>; Source::ALL.len()]);

struct Native {
    handle: Handle,
    reset: Call,
    run: Call,
    destroy: unsafe extern "C" fn(Handle),
}

/// # Safety
/// `failure` was just returned by a library of peers.
unsafe fn check(failure: Failure) -> Result<()> {
    if failure.is_null() {
        return Ok(());
    }
    // SAFETY: the text is terminated, and lives until this thread's next call.
    bail!("{}", unsafe { CStr::from_ptr(failure) }.to_string_lossy())
}

impl Libraries {
    fn get(&self, source: Source) -> Result<&'static Library> {
        let load = || {
            // SAFETY: the library was built from this crate's text. It is never unloaded, as CUDA's runtime needs.
            anyhow::Ok(&*Box::leak(Box::new(unsafe {
                Library::new(source.library("native")?)
            }?)))
        };
        let loaded =
            self.0[source as usize].get_or_init(|| load().map_err(|error| format!("{error:#}")));
        loaded.clone().map_err(|error| anyhow!(error))
    }

    /// # Safety
    /// `problem` holds the live stream and the valid arrays that the named peer expects, until the result is dropped.
    pub unsafe fn prepare(
        &self,
        source: Source,
        name: &str,
        problem: &Problem,
    ) -> Result<Box<dyn Peer>> {
        type Create = unsafe extern "C" fn(*const c_char, &Problem, &mut Handle) -> Failure;
        let (library, name) = (self.get(source)?, CString::new(name)?);
        let mut handle = null_mut();
        // SAFETY: the signatures are those of peer.cuh, and the caller vouches for the problem.
        unsafe {
            check(library.get::<Create>(b"peer_create")?(
                name.as_ptr(),
                problem,
                &mut handle,
            ))?;
            Ok(Box::new(Native {
                handle,
                reset: *library.get(b"peer_reset")?,
                run: *library.get(b"peer_run")?,
                destroy: *library.get(b"peer_destroy")?,
            }))
        }
    }

    /// Compares on the device.
    ///
    /// # Safety
    /// The stream is alive, and both addresses are of `ours.bytes` bytes of its device.
    pub unsafe fn compare(&self, stream: Handle, ours: Output, theirs: u64) -> Result<Difference> {
        type Compare = unsafe extern "C" fn(
            Handle,
            u64,
            u64,
            usize,
            i32,
            bool,
            f64,
            &mut Difference,
        ) -> Failure;
        let Output {
            address,
            bytes,
            part_bytes,
            floats,
            tolerance,
        } = ours;
        let mut found = Difference::default();
        // SAFETY: the signature is that of plain.cu, and the caller vouches for the rest.
        unsafe {
            let compare = self.get(Source::Plain)?.get::<Compare>(b"compare")?;
            check(compare(
                stream, address, theirs, bytes, part_bytes, floats, tolerance, &mut found,
            ))?;
        }
        Ok(found)
    }
}

impl Peer for Native {
    fn reset(&self) -> Result<()> {
        // SAFETY: the peer is alive, and so are its arrays, as `prepare` demands.
        unsafe { check((self.reset)(self.handle)) }
    }

    fn run(&self) -> Result<()> {
        // SAFETY: as for `reset`.
        unsafe { check((self.run)(self.handle)) }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: the peer is alive, and not used again.
        unsafe { (self.destroy)(self.handle) }
    }
}
