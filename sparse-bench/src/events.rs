//! Timing by the GPU's own events. CUDA's driver and HIP's runtime have the same five calls under different names.

use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use libloading::Library;

pub type Handle = *mut c_void;

pub struct Events {
    create: unsafe extern "C" fn(*mut Handle, u32) -> i32,
    record: unsafe extern "C" fn(Handle, Handle) -> i32,
    wait: unsafe extern "C" fn(Handle) -> i32,
    elapsed: unsafe extern "C" fn(*mut f32, Handle, Handle) -> i32,
    destroy: unsafe extern "C" fn(Handle) -> i32,
    stream: Handle,
    _library: Library,
}

pub struct Event<'a> {
    events: &'a Events,
    handle: Handle,
}

fn check(status: i32) -> Result<()> {
    ensure!(
        status == 0,
        "timing by events failed with the driver's error {status}"
    );
    Ok(())
}

impl Events {
    /// Also makes the stream's context this thread's, for the peers.
    ///
    /// # Safety
    /// `stream` is a `CUstream` that outlives the result.
    pub unsafe fn cuda(stream: Handle) -> Result<Self> {
        // SAFETY: the names and signatures are those of cuda.h, and the caller vouches for the stream.
        unsafe {
            let library = Library::new("libcuda.so.1")?;
            let mut context = null_mut();
            let get = library
                .get::<unsafe extern "C" fn(Handle, *mut Handle) -> i32>(b"cuStreamGetCtx")?;
            check(get(stream, &mut context))?;
            check(library.get::<unsafe extern "C" fn(Handle) -> i32>(
                b"cuCtxSetCurrent",
            )?(context))?;
            let names = [
                "cuEventCreate",
                "cuEventRecord",
                "cuEventSynchronize",
                "cuEventElapsedTime",
                "cuEventDestroy_v2",
            ];
            Self::bind(library, names, stream)
        }
    }

    /// # Safety
    /// `stream` is a `hipStream_t` of device `ordinal` that outlives the result.
    pub unsafe fn hip(stream: Handle, ordinal: i32) -> Result<Self> {
        // The runtime has loaded one of these already, wherever it lies, and the loader finds that one by its name.
        const ALREADY_LOADED: i32 = libloading::os::unix::RTLD_NOW | 4;
        // SAFETY: the names and signatures are those of hip_runtime_api.h, and the caller vouches for the stream.
        unsafe {
            let open = |name: &str| libloading::os::unix::Library::open(Some(name), ALREADY_LOADED);
            let library =
                Library::from(open("libamdhip64.so.7").or_else(|_| open("libamdhip64.so.6"))?);
            check(library
                .get::<unsafe extern "C" fn(i32) -> i32>(b"hipSetDevice")?(
                ordinal,
            ))?;
            let names = [
                "hipEventCreateWithFlags",
                "hipEventRecord",
                "hipEventSynchronize",
                "hipEventElapsedTime",
                "hipEventDestroy",
            ];
            Self::bind(library, names, stream)
        }
    }

    unsafe fn bind(library: Library, names: [&str; 5], stream: Handle) -> Result<Self> {
        let [create, record, wait, elapsed, destroy] = names.map(str::as_bytes);
        // SAFETY: the callers name functions of the fields' signatures, and the library is kept.
        unsafe {
            Ok(Self {
                create: *library.get(create)?,
                record: *library.get(record)?,
                wait: *library.get(wait)?,
                elapsed: *library.get(elapsed)?,
                destroy: *library.get(destroy)?,
                stream,
                _library: library,
            })
        }
    }

    /// The device's free bytes, by the driver's count.
    #[cfg(test)]
    pub fn free_memory(&self) -> Result<usize> {
        type Info = unsafe extern "C" fn(&mut usize, &mut usize) -> i32;
        let (mut free, mut total) = (0, 0);
        // SAFETY: both functions have this signature.
        unsafe {
            let info = self
                ._library
                .get::<Info>(b"cuMemGetInfo_v2")
                .or_else(|_| self._library.get(b"hipMemGetInfo"))?;
            check(info(&mut free, &mut total))?;
        }
        Ok(free)
    }

    pub fn event(&self) -> Result<Event<'_>> {
        let mut handle = null_mut();
        // SAFETY: the call only writes the handle.
        check(unsafe { (self.create)(&mut handle, 0) })?;
        Ok(Event {
            events: self,
            handle,
        })
    }
}

impl Event<'_> {
    pub fn record(&self) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        check(unsafe { (self.events.record)(self.handle, self.events.stream) })
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        check(unsafe { (self.events.wait)(self.handle) })
    }

    pub fn micros_since(&self, start: &Self) -> Result<f64> {
        self.wait()?;
        let mut millis = 0.0;
        // SAFETY: both events are alive.
        check(unsafe { (self.events.elapsed)(&mut millis, start.handle, self.handle) })?;
        Ok(f64::from(millis) * 1e3)
    }
}

impl Drop for Event<'_> {
    fn drop(&mut self) {
        // SAFETY: the event is alive, and not used again.
        unsafe { (self.events.destroy)(self.handle) };
    }
}
