//! The driver's calls as `Result`s, on a thread that is bound to the right device meanwhile.

use std::ffi::{CString, c_int, c_void};
use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use crate::runtime::driver::api::{self, Api, Code, KernelNode};
use crate::runtime::driver::{Binding, Driver, Handle, succeed};
use crate::runtime::fault::Context;
use crate::runtime::work::{Command, Frame};
use crate::runtime::{Error, Function, Launch};

/// While this lives, the thread's calls go to one GPU. Dropping it leaves the thread's device and
/// capture mode as they were found.
///
/// Handles given to its methods must be live, and of this GPU. The modules beside this one see to
/// that, as nothing else can reach it.
pub(super) struct Entered {
    driver: &'static Driver,
    previous_binding: Option<Binding>,
    previous_mode: Option<c_int>,
    this_thread: PhantomData<*const ()>,
}

impl Entered {
    #[inline]
    pub fn new(
        driver: &'static Driver,
        binding: Binding,
        ordinal: usize,
    ) -> Result<Entered, Error> {
        driver.check_process()?;
        let failed = |code| driver.error(code, "select the device");
        let mut previous_binding = None;
        if !driver.is_always_bound() {
            let bound = driver.dialect.bound().map_err(failed)?;
            if bound != binding {
                driver.dialect.bind(binding).map_err(failed)?;
                // The vendor's runtime would give an unbound thread the first device too.
                previous_binding =
                    Some(bound).filter(|&bound| (bound, ordinal) != (Binding::DEFAULT, 0));
            }
        }
        Ok(Entered {
            driver,
            previous_binding,
            previous_mode: None,
            this_thread: PhantomData,
        })
    }

    /// Allows allocating, loading and waiting while the program captures a stream of its own, on
    /// this thread or another. In the default mode they would fail, and spoil that capture.
    pub fn relax(mut self) -> Result<Entered, Error> {
        let mut mode = api::CAPTURE_MODE_RELAXED;
        // SAFETY: the pointer is to a live integer.
        let code = unsafe { (self.api().exchange_capture_mode)(&mut mode) };
        self.check(code, "set the capture mode")?;
        self.previous_mode = Some(mode);
        Ok(self)
    }

    pub fn api(&self) -> &'static Api {
        &self.driver.api
    }

    #[inline]
    pub fn check(&self, code: Code, action: &str) -> Result<(), Error> {
        succeed(code).map_err(|code| self.driver.error(code, action))
    }

    /// The handle that `call` stores through its argument.
    pub fn create(
        &self,
        action: &str,
        call: impl FnOnce(&mut Handle) -> Code,
    ) -> Result<Handle, Error> {
        let mut handle = Handle::NULL;
        self.check(call(&mut handle), action).map(|()| handle)
    }

    pub fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        let mut address = 0;
        // SAFETY: the pointer is to a live word.
        let code = unsafe { (self.api().allocate)(&mut address, bytes) };
        self.check(code, &format!("allocate {bytes} bytes"))?;
        Ok(address)
    }

    /// Waits for the device, as both drivers do here.
    ///
    /// # Safety
    /// `address` is from `allocate`, and no work that uses it will be queued. It is never freed
    /// again, even after an error, which may be that of earlier work.
    pub unsafe fn free(&self, address: u64) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.check(unsafe { (self.api().free)(address) }, "free memory")
    }

    pub fn synchronize(&self, stream: Handle) -> Result<(), Error> {
        // SAFETY: the stream is live.
        let code = unsafe { (self.api().stream_synchronize)(stream) };
        self.check(code, "wait for the stream")
    }

    pub fn is_capturing(&self, stream: Handle) -> Result<bool, Error> {
        let mut status = api::CAPTURE_STATUS_NONE;
        // The null stream cannot be captured, and asking is an error while another one is.
        if stream != Handle::NULL {
            // SAFETY: the stream is live, and the pointer is to a live integer.
            let code = unsafe { (self.api().capture_status)(stream, &mut status) };
            self.check(code, "query the stream")?;
        }
        Ok(status != api::CAPTURE_STATUS_NONE)
    }

    /// Loads `code` as a module, and gives its `entries`.
    pub fn load(
        &self,
        code: Arc<[u8]>,
        entries: &[String],
        shared_bytes: u32,
    ) -> Result<Vec<Function>, Error> {
        // SAFETY: `code` is a whole image from the compiler.
        let module = self.create("load a compiled kernel", |module| unsafe {
            (self.api().module_load)(module, code.as_ptr().cast())
        })?;
        let function = |entry: &String| {
            let action = format!("find the entry `{entry}`");
            let name = CString::new(entry.as_str()).unwrap_or_default();
            // SAFETY: the module is loaded, and the name is a C string.
            let function = self.create(&action, |function| unsafe {
                (self.api().module_function)(function, module, name.as_ptr())
            })?;
            let allowed = self.driver.dialect.allow_shared(function, shared_bytes);
            allowed.map_err(|code| self.driver.error(code, &action))?;
            let mut resident = 0;
            let threads = crate::schedule::BLOCK as i32;
            // SAFETY: the function is loaded, and the call writes one integer.
            let code = unsafe { (self.api().occupancy)(&mut resident, function, threads, 0) };
            self.check(code, &action)?;
            Ok(Function {
                handle: function,
                resident_blocks: resident.max(1) as u32,
            })
        };
        let functions: Result<_, Error> = entries.iter().map(function).collect();
        if functions.is_err() {
            // SAFETY: none of its functions has been handed out.
            unsafe { (self.api().module_unload)(module) };
        } else {
            // HIP may go on reading the image for as long as the module is loaded.
            std::mem::forget(code);
        }
        functions
    }

    /// # Safety
    /// Both sides stay valid for `bytes` until this has run.
    pub unsafe fn copy(
        &self,
        stream: Handle,
        to: u64,
        from: u64,
        bytes: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let code = unsafe { (self.api().copy_on_device)(to, from, bytes, stream) };
        self.check(code, "copy on the device")
    }

    /// # Safety
    /// The memory that the grid touches stays valid until it has run, as does that of `context`.
    pub unsafe fn launch(
        &self,
        stream: Handle,
        launch: &Launch,
        context: &Context,
    ) -> Result<(), Error> {
        let mut arguments = arguments(launch, context);
        // SAFETY: the caller's promise. The driver only reads the arguments, during the call.
        #[rustfmt::skip]
        let code = unsafe {
            (self.api().launch)(
                launch.function.handle,
                launch.blocks, 1, 1,
                launch.threads, 1, 1,
                launch.shared_bytes, stream, arguments.as_mut_ptr(), ptr::null_mut(),
            )
        };
        self.check(code, "launch a kernel")
    }

    /// An executable graph that runs `kernels` in order.
    ///
    /// It is built from nodes, because no capture is private: from ROCm 6.2 on, another thread's
    /// `hipMemcpy` or `hipDeviceSynchronize` fails during any capture, and spoils it.
    pub fn instantiate(&self, kernels: &[Command], frame: Frame) -> Result<Handle, Error> {
        let api = self.api();
        let action = "build a graph";
        // SAFETY: `create` gives a pointer to a live handle.
        let graph = self.create(action, |graph| unsafe { (api.graph_create)(graph, 0) })?;
        let mut grids = kernels.iter().flat_map(|kernel| kernel.grids(frame));
        let added = grids.try_fold(None, |last: Option<Handle>, (launch, context)| {
            let mut arguments = arguments(launch, &context);
            let node = KernelNode {
                function: launch.function.handle,
                blocks: launch.blocks,
                threads: launch.threads,
                shared_bytes: launch.shared_bytes,
                arguments: arguments.as_mut_ptr(),
            };
            // SAFETY: the graph and its last node are live, and the arguments are the function's.
            let added = unsafe {
                self.driver
                    .dialect
                    .add_kernel_node(graph, last.as_slice(), &node)
            };
            added
                .map(Some)
                .map_err(|code| self.driver.error(code, action))
        });
        let executable = added.and_then(|_| {
            // SAFETY: the graph is live, and `create` gives a pointer to a live handle.
            self.create(action, |executable| unsafe {
                (api.graph_instantiate)(executable, graph, 0)
            })
        });
        // SAFETY: an executable does not need the graph that it was made from.
        unsafe { (api.graph_destroy)(graph) };
        executable
    }

    /// # Safety
    /// The bytes stay valid until this has run.
    pub unsafe fn zero(&self, stream: Handle, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let code = unsafe { (self.api().fill)(to, 0, bytes, stream) };
        self.check(code, "zero memory")
    }

    /// # Safety
    /// Both sides stay valid for `bytes` until this has run.
    pub unsafe fn copy_to_device(
        &self,
        stream: Handle,
        to: u64,
        from: *const u8,
        bytes: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let code = unsafe { (self.api().copy_to_device)(to, from.cast(), bytes, stream) };
        self.check(code, "copy to the device")
    }

    /// # Safety
    /// Both sides stay valid for `bytes` until this has run.
    pub unsafe fn copy_to_host(
        &self,
        stream: Handle,
        to: *mut u8,
        from: u64,
        bytes: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let code = unsafe { (self.api().copy_to_host)(to.cast(), from, bytes, stream) };
        self.check(code, "copy to the host")
    }
}

/// Pointers to the two arguments of a grid.
#[inline]
fn arguments(launch: &Launch, context: &Context) -> [*mut c_void; 2] {
    // An empty struct still has a size in C++, so the driver reads some bytes for it.
    let params = match launch.params.as_slice() {
        [] => &[0; 8],
        params => params,
    };
    [
        ptr::from_ref(context).cast_mut().cast(),
        params.as_ptr().cast_mut().cast(),
    ]
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut mode) = self.previous_mode {
            // SAFETY: the pointer is to a live integer.
            unsafe { (self.api().exchange_capture_mode)(&mut mode) };
        }
        if let Some(binding) = self.previous_binding {
            // It was bound a moment ago, and there is nobody to tell if it now cannot be.
            let _ = self.driver.dialect.bind(binding);
        }
    }
}
