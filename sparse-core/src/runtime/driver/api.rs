//! The functions that HIP and CUDA share, in one table.
//!
//! Results are received as integers, since newer drivers return codes that older headers lack.
//! Device pointers are `u64`: CUDA's type, and passed just as HIP's `void*` is.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

/// `hipError_t` or `CUresult`.
pub type Code = c_int;

// Both vendors give these the same values.
pub const SUCCESS: Code = 0;
pub const OUT_OF_MEMORY: Code = 2;
pub const NO_DEVICE: Code = 100;
pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_DEFAULT: c_uint = 0;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const CAPTURE_MODE_RELAXED: c_int = 2;
pub const CAPTURE_STATUS_NONE: c_int = 0;
pub const HOST_ALLOC_MAPPED: c_uint = 2;

/// An opaque object of a vendor's library: a stream, event, module, function, graph or context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

// SAFETY: both drivers let any thread use any handle, and Rust never reads through one.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Handle = Handle(std::ptr::null_mut());
    /// `hipStreamLegacy` and `CU_STREAM_LEGACY`: another name for the null stream.
    pub const LEGACY_STREAM: Handle = Handle(std::ptr::without_provenance_mut(1));

    /// `hipStreamPerThread` and `CU_STREAM_PER_THREAD`: a different stream on each thread.
    pub const PER_THREAD_STREAM: Handle = Handle(std::ptr::without_provenance_mut(2));

    pub fn new(pointer: *mut c_void) -> Handle {
        Handle(pointer)
    }

    pub fn as_ptr(self) -> *mut c_void {
        self.0
    }
}

/// A one-dimensional grid, as a node of a graph.
pub struct KernelNode {
    pub function: Handle,
    pub blocks: c_uint,
    pub threads: c_uint,
    pub shared_bytes: c_uint,
    /// A pointer to each argument.
    pub arguments: *mut *mut c_void,
}

/// Declares the table, with the name of each function in HIP and in CUDA.
macro_rules! shared_functions {
    ($($field:ident = $hip:ident | $cuda:ident ($($parameter:ty),*);)*) => {
        pub struct Api {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> Code,)*
        }

        impl Api {
            pub fn cuda(library: &super::Library) -> Result<Api, crate::Error> {
                // SAFETY: each field has the type that `cuda.h` gives the function.
                unsafe { Ok(Api { $($field: library.function(stringify!($cuda))?,)* }) }
            }

            #[cfg(not(feature = "hip-sys"))]
            pub fn hip(library: &super::Library) -> Result<Api, crate::Error> {
                // SAFETY: each field has the type that `hip_runtime_api.h` gives the function.
                unsafe { Ok(Api { $($field: library.function(stringify!($hip))?,)* }) }
            }

            #[cfg(feature = "hip-sys")]
            pub fn hip() -> Api {
                // SAFETY: as for the loaded table; only the Rust spelling of the types differs.
                unsafe { Api { $($field: retype(hip_runtime_sys::$hip as *const ()),)* } }
            }
        }
    };
}

shared_functions! {
    init = hipInit | cuInit (c_uint);
    version = hipRuntimeGetVersion | cuDriverGetVersion (*mut c_int);
    device_count = hipGetDeviceCount | cuDeviceGetCount (*mut c_int);

    allocate = hipMalloc | cuMemAlloc_v2 (*mut u64, usize);
    free = hipFree | cuMemFree_v2 (u64);
    allocate_pinned = hipHostMalloc | cuMemHostAlloc (*mut *mut c_void, usize, c_uint);
    copy_to_device = hipMemcpyHtoDAsync | cuMemcpyHtoDAsync_v2 (u64, *const c_void, usize, Handle);
    copy_to_host = hipMemcpyDtoHAsync | cuMemcpyDtoHAsync_v2 (*mut c_void, u64, usize, Handle);
    copy_on_device = hipMemcpyDtoDAsync | cuMemcpyDtoDAsync_v2 (u64, u64, usize, Handle);
    fill = hipMemsetD8Async | cuMemsetD8Async (u64, u8, usize, Handle);

    stream_create = hipStreamCreateWithFlags | cuStreamCreate (*mut Handle, c_uint);
    stream_destroy = hipStreamDestroy | cuStreamDestroy_v2 (Handle);
    stream_synchronize = hipStreamSynchronize | cuStreamSynchronize (Handle);
    stream_wait_event = hipStreamWaitEvent | cuStreamWaitEvent (Handle, Handle, c_uint);

    event_create = hipEventCreateWithFlags | cuEventCreate (*mut Handle, c_uint);
    event_destroy = hipEventDestroy | cuEventDestroy_v2 (Handle);
    event_record = hipEventRecord | cuEventRecord (Handle, Handle);
    event_elapsed = hipEventElapsedTime | cuEventElapsedTime (*mut f32, Handle, Handle);

    module_load = hipModuleLoadData | cuModuleLoadData (*mut Handle, *const c_void);
    module_unload = hipModuleUnload | cuModuleUnload (Handle);
    module_function = hipModuleGetFunction | cuModuleGetFunction (*mut Handle, Handle, *const c_char);
    occupancy = hipModuleOccupancyMaxActiveBlocksPerMultiprocessor | cuOccupancyMaxActiveBlocksPerMultiprocessor (
        *mut c_int, Handle, c_int, usize
    );
    launch = hipModuleLaunchKernel | cuLaunchKernel (
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
        *mut *mut c_void, *mut *mut c_void
    );

    capture_status = hipStreamIsCapturing | cuStreamIsCapturing (Handle, *mut c_int);
    exchange_capture_mode = hipThreadExchangeStreamCaptureMode | cuThreadExchangeStreamCaptureMode (*mut c_int);
    graph_create = hipGraphCreate | cuGraphCreate (*mut Handle, c_uint);
    graph_instantiate = hipGraphInstantiateWithFlags | cuGraphInstantiateWithFlags (*mut Handle, Handle, u64);
    graph_destroy = hipGraphDestroy | cuGraphDestroy (Handle);
    executable_launch = hipGraphLaunch | cuGraphLaunch (Handle, Handle);
    executable_destroy = hipGraphExecDestroy | cuGraphExecDestroy (Handle);
}

#[inline]
pub fn succeed(code: Code) -> Result<(), Code> {
    match code {
        SUCCESS => Ok(()),
        code => Err(code),
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text_at(text: *const c_char) -> String {
    if text.is_null() {
        return "unknown error".into();
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

/// The C string at the start of `bytes`.
pub fn text_in(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(text).into_owned()
}

/// A list as both drivers want it: null if it is empty.
pub fn list(handles: &[Handle]) -> *const Handle {
    match handles {
        [] => std::ptr::null(),
        handles => handles.as_ptr(),
    }
}

/// # Safety
/// `F` is a pointer type that agrees with the function's C declaration.
#[cfg(feature = "hip-sys")]
pub(super) unsafe fn retype<F: Copy>(function: *const ()) -> F {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute_copy(&function) }
}
