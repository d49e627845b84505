//! What is particular to the HIP runtime.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::Handle;
use super::api::{Api, Code, KernelNode, list, succeed, text_at, text_in};
use super::dialect::{Binding, Dialect, Properties};
use crate::runtime::Error;

/// `hipDeviceProp_tR0600`, the layout of ROCm 6 and 7, with the fields that are read.
#[repr(C)]
pub(super) struct DeviceProperties {
    pub name: [u8; 256],
    _identifiers: [u8; 32],
    pub total_global_mem: usize,
    pub shared_mem_per_block: usize,
    _regs_per_block: c_int,
    pub warp_size: c_int,
    _limits: [u8; 76],
    pub multi_processor_count: c_int,
    _features: [u8; 768],
    pub gcn_arch_name: [u8; 256],
    _amd_only: [u8; 56],
}

const _: () = assert!(size_of::<DeviceProperties>() == 1472);

/// `hipKernelNodeParams`.
#[repr(C)]
pub(super) struct KernelNodeParams {
    pub block: [c_uint; 3],
    pub extra: *mut *mut c_void,
    pub function: Handle,
    pub grid: [c_uint; 3],
    pub arguments: *mut *mut c_void,
    pub shared_bytes: c_uint,
}

pub struct Hip {
    get_last_error: unsafe extern "C" fn() -> Code,
    add_kernel_node: unsafe extern "C" fn(
        *mut Handle,
        Handle,
        *const Handle,
        usize,
        *const KernelNodeParams,
    ) -> Code,
    error_string: unsafe extern "C" fn(Code) -> *const c_char,
    get_device: unsafe extern "C" fn(*mut c_int) -> Code,
    set_device: unsafe extern "C" fn(c_int) -> Code,
    get_properties: unsafe extern "C" fn(*mut DeviceProperties, c_int) -> Code,
}

#[cfg(not(feature = "hip-sys"))]
impl Hip {
    pub(super) fn load() -> Result<(Api, Box<dyn Dialect>), Error> {
        use super::{Library, Vendor};

        let sonames = ["libamdhip64.so.7", "libamdhip64.so.6"];
        let find = |soname| Library::find(Vendor::Amd, soname).transpose();
        let missing =
            || Library::missing(Vendor::Amd, &sonames.join(" or "), "install ROCm 6 or 7");
        let library = match sonames.into_iter().find_map(Library::in_use) {
            Some(library) => library,
            None => sonames.into_iter().find_map(find).ok_or_else(missing)??,
        };
        // SAFETY: each field has the type that `hip_runtime_api.h` gives the function.
        let hip = unsafe {
            Hip {
                get_last_error: library.function("hipGetLastError")?,
                add_kernel_node: library.function("hipGraphAddKernelNode")?,
                error_string: library.function("hipGetErrorString")?,
                get_device: library.function("hipGetDevice")?,
                set_device: library.function("hipSetDevice")?,
                get_properties: library.function("hipGetDevicePropertiesR0600")?,
            }
        };
        Ok((Api::hip(&library)?, Box::new(hip)))
    }
}

#[cfg(feature = "hip-sys")]
impl Hip {
    pub(super) fn load() -> Result<(Api, Box<dyn Dialect>), Error> {
        use super::api::retype;
        use hip_runtime_sys::{
            hipGetDevice, hipGetErrorString, hipGetLastError, hipGraphAddKernelNode, hipSetDevice,
        };

        // The crate's bindings are those of ROCm 5, which had another layout under another name.
        unsafe extern "C" {
            fn hipGetDevicePropertiesR0600(properties: *mut DeviceProperties, id: c_int) -> Code;
        }
        // SAFETY: each field has the type that `hip_runtime_api.h` gives the function.
        let hip = unsafe {
            Hip {
                get_last_error: retype(hipGetLastError as *const ()),
                add_kernel_node: retype(hipGraphAddKernelNode as *const ()),
                error_string: retype(hipGetErrorString as *const ()),
                get_device: retype(hipGetDevice as *const ()),
                set_device: retype(hipSetDevice as *const ()),
                get_properties: hipGetDevicePropertiesR0600,
            }
        };
        Ok((Api::hip(), Box::new(hip)))
    }
}

impl Dialect for Hip {
    fn error_text(&self, code: Code) -> String {
        // SAFETY: HIP gives a static string for any code.
        unsafe { text_at((self.error_string)(code)) }
    }

    fn major(&self, version: u32) -> Result<u32, Error> {
        match version / 10_000_000 {
            major @ 6.. => Ok(major),
            major => Err(Error::unavailable(format!(
                "the HIP runtime is of ROCm {major}; install ROCm 6 or 7"
            ))),
        }
    }

    fn properties(&self, ordinal: i32) -> Result<Properties, Code> {
        // SAFETY: the struct is plain data, of the size that HIP fills.
        let raw = unsafe {
            let mut raw: DeviceProperties = std::mem::zeroed();
            succeed((self.get_properties)(&mut raw, ordinal))?;
            raw
        };
        // Code built without features such as `:xnack-` runs whichever way they are set.
        let mut target = text_in(&raw.gcn_arch_name);
        target.truncate(target.find(':').unwrap_or(target.len()));
        Ok(Properties {
            name: text_in(&raw.name),
            target,
            memory_bytes: raw.total_global_mem,
            lanes: raw.warp_size as u32,
            processors: raw.multi_processor_count as u32,
            max_shared_bytes: raw.shared_mem_per_block as u32,
        })
    }

    fn binding(&self, ordinal: i32) -> Result<Binding, Code> {
        Ok(Binding(ordinal as usize))
    }

    fn bound(&self) -> Result<Binding, Code> {
        self.bound_ordinal().map(Binding)
    }

    fn bound_ordinal(&self) -> Result<usize, Code> {
        let mut ordinal = 0;
        // SAFETY: the pointer is to a live integer.
        succeed(unsafe { (self.get_device)(&mut ordinal) })?;
        Ok(ordinal as usize)
    }

    fn bind(&self, binding: Binding) -> Result<(), Code> {
        // SAFETY: HIP checks the number.
        succeed(unsafe { (self.set_device)(binding.0 as c_int) })
    }

    fn allow_shared(&self, _function: Handle, _bytes: u32) -> Result<(), Code> {
        // An AMD kernel may use all of it without asking.
        Ok(())
    }

    fn clear_last_error(&self) {
        // SAFETY: it takes nothing. From ROCm 7 on, an error stays until it is read like this.
        unsafe { (self.get_last_error)() };
    }

    unsafe fn add_kernel_node(
        &self,
        graph: Handle,
        after: &[Handle],
        node: &KernelNode,
    ) -> Result<Handle, Code> {
        // HIP takes a module's function here, as it does when it captures a launch of one.
        let params = KernelNodeParams {
            block: [node.threads, 1, 1],
            extra: std::ptr::null_mut(),
            function: node.function,
            grid: [node.blocks, 1, 1],
            arguments: node.arguments,
            shared_bytes: node.shared_bytes,
        };
        let mut added = Handle::NULL;
        // SAFETY: the caller's promise, and the other pointers are to live values.
        let code =
            unsafe { (self.add_kernel_node)(&mut added, graph, list(after), after.len(), &params) };
        succeed(code).map(|()| added)
    }
}
