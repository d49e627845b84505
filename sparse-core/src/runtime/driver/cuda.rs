//! What is particular to the CUDA driver.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;

use super::api::{Api, Code, KernelNode, list, succeed, text_at, text_in};
use super::dialect::{Binding, Dialect, Properties};
use super::{Handle, Library};
use crate::runtime::Error;

// `CUdevice_attribute`
pub(super) const WARP_SIZE: c_int = 10;
pub(super) const MULTIPROCESSOR_COUNT: c_int = 16;
pub(super) const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
pub(super) const COMPUTE_CAPABILITY_MINOR: c_int = 76;
pub(super) const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_int = 97;

// `CUfunction_attribute`
pub(super) const SHARED_SIZE_BYTES: c_int = 1;
pub(super) const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
pub(super) struct KernelNodeParams {
    pub function: Handle,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub arguments: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    /// This and `context` are ignored when there is a `function`.
    pub kernel: Handle,
    pub context: Handle,
}

pub struct Cuda {
    add_kernel_node: unsafe extern "C" fn(
        *mut Handle,
        Handle,
        *const Handle,
        usize,
        *const KernelNodeParams,
    ) -> Code,
    error_string: unsafe extern "C" fn(Code, *mut *const c_char) -> Code,
    device_get: unsafe extern "C" fn(*mut c_int, c_int) -> Code,
    device_name: unsafe extern "C" fn(*mut c_char, c_int, c_int) -> Code,
    device_memory: unsafe extern "C" fn(*mut usize, c_int) -> Code,
    device_attribute: unsafe extern "C" fn(*mut c_int, c_int, c_int) -> Code,
    retain_primary: unsafe extern "C" fn(*mut Handle, c_int) -> Code,
    get_context: unsafe extern "C" fn(*mut Handle) -> Code,
    set_context: unsafe extern "C" fn(Handle) -> Code,
    context_device: unsafe extern "C" fn(*mut c_int) -> Code,
    get_function_attribute: unsafe extern "C" fn(*mut c_int, c_int, Handle) -> Code,
    set_function_attribute: unsafe extern "C" fn(Handle, c_int, c_int) -> Code,
}

impl Cuda {
    pub(super) fn load() -> Result<(Api, Box<dyn Dialect>), Error> {
        // This comes with the kernel driver, so it is never under `CUDA_PATH`.
        let library = Library::open(Path::new("libcuda.so.1")).map_err(|cause| {
            Error::unavailable(format!("{cause}; install NVIDIA's driver, 525 or newer"))
        })?;
        // SAFETY: each field has the type that `cuda.h` gives the function.
        let cuda = unsafe {
            Cuda {
                add_kernel_node: library.function("cuGraphAddKernelNode_v2")?,
                error_string: library.function("cuGetErrorString")?,
                device_get: library.function("cuDeviceGet")?,
                device_name: library.function("cuDeviceGetName")?,
                device_memory: library.function("cuDeviceTotalMem_v2")?,
                device_attribute: library.function("cuDeviceGetAttribute")?,
                retain_primary: library.function("cuDevicePrimaryCtxRetain")?,
                get_context: library.function("cuCtxGetCurrent")?,
                set_context: library.function("cuCtxSetCurrent")?,
                context_device: library.function("cuCtxGetDevice")?,
                get_function_attribute: library.function("cuFuncGetAttribute")?,
                set_function_attribute: library.function("cuFuncSetAttribute")?,
            }
        };
        Ok((Api::cuda(&library)?, Box::new(cuda)))
    }

    fn device(&self, ordinal: i32) -> Result<c_int, Code> {
        // SAFETY: `out` gives a pointer to a live integer.
        out(|device| unsafe { (self.device_get)(device, ordinal) })
    }
}

/// What `call` stores through its argument.
fn out<T: Default>(call: impl FnOnce(&mut T) -> Code) -> Result<T, Code> {
    let mut value = T::default();
    succeed(call(&mut value)).map(|()| value)
}

fn binding_of(context: Handle) -> Binding {
    Binding(context.as_ptr().expose_provenance())
}

impl Dialect for Cuda {
    fn error_text(&self, code: Code) -> String {
        let mut text = std::ptr::null();
        // SAFETY: the driver stores a static string, or null for a code that it does not know.
        unsafe {
            (self.error_string)(code, &mut text);
            text_at(text)
        }
    }

    fn major(&self, version: u32) -> Result<u32, Error> {
        match version / 1000 {
            major @ 12.. => Ok(major),
            major => Err(Error::unavailable(format!(
                "the driver is for CUDA {major}; install NVIDIA's driver, 525 or newer"
            ))),
        }
    }

    fn properties(&self, ordinal: i32) -> Result<Properties, Code> {
        let device = self.device(ordinal)?;
        let attribute = |which| {
            // SAFETY: `out` gives a pointer to a live integer.
            out(|value: &mut c_int| unsafe { (self.device_attribute)(value, which, device) })
        };
        let mut name = [0u8; 256];
        // SAFETY: the length is that of `name`.
        succeed(unsafe { (self.device_name)(name.as_mut_ptr().cast(), 256, device) })?;
        let major = attribute(COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(COMPUTE_CAPABILITY_MINOR)?;
        Ok(Properties {
            name: text_in(&name),
            target: format!("sm_{major}{minor}"),
            // SAFETY: `out` gives a pointer to a live integer.
            memory_bytes: out(|bytes| unsafe { (self.device_memory)(bytes, device) })?,
            lanes: attribute(WARP_SIZE)? as u32,
            processors: attribute(MULTIPROCESSOR_COUNT)? as u32,
            max_shared_bytes: attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32,
        })
    }

    fn binding(&self, ordinal: i32) -> Result<Binding, Code> {
        let device = self.device(ordinal)?;
        // SAFETY: `out` gives a pointer to a live word. The context is never released.
        out(|context| unsafe { (self.retain_primary)(context, device) }).map(binding_of)
    }

    fn bound(&self) -> Result<Binding, Code> {
        // SAFETY: `out` gives a pointer to a live word.
        out(|context| unsafe { (self.get_context)(context) }).map(binding_of)
    }

    fn bound_ordinal(&self) -> Result<usize, Code> {
        // SAFETY: `out` gives a pointer to a live integer.
        let device = out(|device: &mut c_int| unsafe { (self.context_device)(device) })?;
        Ok(device as usize)
    }

    fn bind(&self, binding: Binding) -> Result<(), Code> {
        // This replaces the top of the thread's stack of contexts, and null pops it, so binding
        // what was found restores the stack exactly.
        let context = Handle::new(std::ptr::with_exposed_provenance_mut(binding.0));
        // SAFETY: a binding is a context that the driver gave, or null.
        succeed(unsafe { (self.set_context)(context) })
    }

    fn allow_shared(&self, function: Handle, bytes: u32) -> Result<(), Code> {
        // SAFETY: `function` is of a loaded module, and `out` gives a pointer to a live integer.
        unsafe {
            let fixed: c_int =
                out(|size| (self.get_function_attribute)(size, SHARED_SIZE_BYTES, function))?;
            let which = MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let dynamic = bytes as c_int - fixed;
            succeed((self.set_function_attribute)(function, which, dynamic))
        }
    }

    fn clear_last_error(&self) {
        // Only CUDA's runtime library keeps one, and the driver's calls do not set it.
    }

    unsafe fn add_kernel_node(
        &self,
        graph: Handle,
        after: &[Handle],
        node: &KernelNode,
    ) -> Result<Handle, Code> {
        let params = KernelNodeParams {
            function: node.function,
            grid: [node.blocks, 1, 1],
            block: [node.threads, 1, 1],
            shared_bytes: node.shared_bytes,
            arguments: node.arguments,
            extra: std::ptr::null_mut(),
            kernel: Handle::NULL,
            context: Handle::NULL,
        };
        // SAFETY: the caller's promise, and the other pointers are to live values.
        out(|added| unsafe {
            (self.add_kernel_node)(added, graph, list(after), after.len(), &params)
        })
    }
}
