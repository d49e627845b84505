//! `rocsparse_handle`: a device, the caller's stream and the pointer mode.

use std::collections::VecDeque;
use std::ffi::{c_char, c_void};
use std::ptr;

use sparse_kernels::prelude::*;
use sparse_kernels::{Backend, Error};

use crate::check::{self, Raw};
use crate::object::{Out, give};
use crate::status::Result;

/// rocSPARSE 3.3.0, whose rules the routines follow, as `rocsparse_get_version` writes it.
const VERSION: i32 = 300_300;
const REVISION: &str = concat!("sparse-capi-", env!("CARGO_PKG_VERSION"), "\0");

/// Wrapping a stream costs several launches' time, and programs take turns among a few.
const KEPT_STREAMS: usize = 32;

pub struct Handle {
    /// The stream in use, then the earlier ones from the latest back.
    streams: VecDeque<(*mut c_void, Stream)>,
    scalars_on_device: bool,
}

/// `alpha` and `beta`, or `c` and `s`, where the pointer mode has them.
pub enum Scalars<T: Element, const N: usize> {
    Host([T; N]),
    Device([DeviceScalar<T>; N]),
}

impl<T: Element, const N: usize> Scalars<T, N> {
    /// Whether the host knows them to be `values`.
    pub fn are(&self, values: [T; N]) -> bool {
        matches!(self, Scalars::Host(known) if *known == values)
    }
}

impl Handle {
    fn stream(&self) -> &Stream {
        &self.streams[0].1
    }

    pub fn scalars_on_device(&self) -> bool {
        self.scalars_on_device
    }

    /// Queues a routine's work, and reports a fault as early as it can be known without waiting.
    pub fn run<R>(&self, work: impl FnOnce(&Stream) -> std::result::Result<R, Error>) -> Result<R> {
        Ok(self.queue(work).map_err(Error::without_caller)?)
    }

    fn queue<R>(
        &self,
        work: impl FnOnce(&Stream) -> std::result::Result<R, Error>,
    ) -> std::result::Result<R, Error> {
        let stream = self.stream();
        // The caller waits through HIP or CUDA, not here. Left unreported, one fault would have
        // the stream skip all later work in silence.
        if stream.has_fault() && !stream.is_capturing() {
            stream.synchronize()?;
        }
        let outcome = work(stream);
        if stream.device().backend() == Backend::Cpu {
            stream.synchronize()?;
        }
        let result = outcome?;
        // After the work, since a routine that waits may give a value made from spoiled data.
        if self.earlier_streams().any(Stream::has_fault) && !stream.is_capturing() {
            self.check_earlier_streams()?;
        }
        Ok(result)
    }

    fn earlier_streams(&self) -> impl Iterator<Item = &Stream> {
        self.streams.iter().skip(1).map(|(_, stream)| stream)
    }

    /// The caller's arrays may carry what a fault spoiled from one stream to another, unseen.
    fn check_earlier_streams(&self) -> std::result::Result<(), Error> {
        self.earlier_streams().try_for_each(Stream::peek_fault)
    }

    /// No Rust reference is formed over the elements, so `array` may be of unknown length.
    pub unsafe fn wrap<T: Element>(&self, array: Raw<T>) -> Result<Buffer<T>> {
        // SAFETY: the ABI's contract, which covers every element that the indices lead a kernel to.
        Ok(unsafe { Buffer::from_raw_parts(self.stream().device(), array.pointer, array.len)? })
    }

    pub unsafe fn scalars<T: Element, const N: usize>(
        &self,
        scalars: [Raw<T>; N],
    ) -> Result<Scalars<T, N>> {
        if !self.scalars_on_device {
            // SAFETY: in host mode the ABI's contract puts one value behind each.
            return Ok(Scalars::Host(
                scalars.map(|scalar| unsafe { scalar.pointer.read() }),
            ));
        }
        let device = self.stream().device();
        // SAFETY: in device mode the ABI's contract puts one value behind each, on the device.
        let wrapped =
            scalars.map(|scalar| unsafe { DeviceScalar::from_raw(device, scalar.pointer) });
        if let Some(Err(error)) = wrapped.iter().find(|scalar| scalar.is_err()) {
            return Err(error.clone().into());
        }
        Ok(Scalars::Device(
            wrapped.map(|scalar| scalar.expect("none failed")),
        ))
    }
}

pub fn create(out: Out<Box<Handle>>) -> Result {
    let out = check::given("handle", out)?;
    // SAFETY: every device has the null stream.
    let stream = unsafe { Stream::from_raw(&Device::current()?, ptr::null_mut())? };
    let streams = VecDeque::from([(ptr::null_mut(), stream)]);
    out.write(Box::new(Handle {
        streams,
        scalars_on_device: false,
    }));
    Ok(())
}

pub fn destroy(handle: Option<Box<Handle>>) -> Result {
    let handle = check::handle(handle)?;
    let device = handle.stream().device().clone();
    drop(handle);
    // The streams may be gone, so only a free can wait for their work, as it does in rocSPARSE. That
    // prints a fault that was still queued. A broken device shows at the caller's own next wait.
    let _ = device.trim();
    Ok(())
}

pub unsafe fn set_stream(handle: Option<&mut Handle>, raw: *mut c_void) -> Result {
    let handle = check::handle(handle)?;
    let known = handle.streams.iter().position(|&(known, _)| known == raw);
    let entry = match known.and_then(|at| handle.streams.remove(at)) {
        Some(entry) => entry,
        // SAFETY: by the ABI's contract, the stream is the device's and lives while routines use it.
        None => (raw, unsafe {
            Stream::from_raw(handle.stream().device(), raw)?
        }),
    };
    handle.streams.push_front(entry);
    handle.streams.truncate(KEPT_STREAMS);
    Ok(())
}

pub fn get_stream(handle: Option<&Handle>, out: Out<*mut c_void>) -> Result {
    give("stream", out, check::handle(handle)?.streams[0].0)
}

pub fn set_pointer_mode(handle: Option<&mut Handle>, mode: i32) -> Result {
    let handle = check::handle(handle)?;
    handle.scalars_on_device = check::choice("mode", mode, 0, &[false, true])?;
    Ok(())
}

pub fn get_pointer_mode(handle: Option<&Handle>, out: Out<i32>) -> Result {
    give("mode", out, check::handle(handle)?.scalars_on_device.into())
}

pub fn get_version(handle: Option<&Handle>, out: Out<i32>) -> Result {
    check::handle(handle)?;
    give("version", out, VERSION)
}

pub unsafe fn get_git_rev(handle: Option<&Handle>, rev: *mut c_char) -> Result {
    check::handle(handle)?;
    check::array("rev", rev, REVISION.len())?;
    // SAFETY: callers leave room for a Git hash, which is longer.
    unsafe { rev.copy_from_nonoverlapping(REVISION.as_ptr().cast(), REVISION.len()) };
    Ok(())
}

pub fn synchronize(handle: Option<&Handle>) -> Result {
    let handle = check::handle(handle)?;
    let waited = handle.stream().synchronize();
    let checked = waited.and_then(|()| handle.check_earlier_streams());
    Ok(checked.map_err(Error::without_caller)?)
}
