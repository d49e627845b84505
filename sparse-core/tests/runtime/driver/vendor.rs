//! The vendor's own calls, as a program that shares a GPU with the runtime makes them.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::os::unix::{Library, RTLD_LAZY};
use sparse_core::{Backend, Device};

pub type Raw = *mut c_void;

/// The library that the runtime has loaded.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let names: &[&str] = match Device::best().unwrap().backend() {
        Backend::Cuda => &["libcuda.so.1"],
        _ => &["libamdhip64.so.7", "libamdhip64.so.6"],
    };
    // SAFETY: nothing new is loaded.
    let open = |name: &&str| unsafe { Library::open(Some(*name), RTLD_LAZY | libc::RTLD_NOLOAD) };
    names.iter().find_map(|name| open(name).ok()).unwrap()
});

/// Calls whichever of the two functions exists, which must succeed.
macro_rules! call {
    ($hip:ident | $cuda:ident ($($argument:expr => $type:ty),*)) => {{
        let arguments = ($($argument,)*);
        #[allow(unused_unsafe)]
        // SAFETY: the types are those of both vendors' headers, and the tests pass live handles.
        let code = unsafe {
            let find = LIBRARY.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($hip));
            let function = find.or_else(|_| LIBRARY.get(stringify!($cuda))).unwrap();
            function($($argument),*)
        };
        assert_eq!(code, 0, "{}{arguments:?}", stringify!($hip));
    }};
}

/// `hipStreamPerThread` and `CU_STREAM_PER_THREAD`.
pub const PER_THREAD: Raw = std::ptr::without_provenance_mut(2);

/// Gives the code of a HIP function that takes nothing.
pub fn code_of(name: &str) -> c_int {
    // SAFETY: the tests name only functions of this type.
    unsafe {
        LIBRARY
            .get::<unsafe extern "C" fn() -> c_int>(name)
            .unwrap()()
    }
}

/// Selects the runtime's device on this thread, as the vendor's runtime library would.
pub fn select(device: &Device) {
    let (ordinal, mut context) = (device.ordinal() as c_int, null_mut());
    if device.backend() == Backend::Cuda {
        call!(none | cuDevicePrimaryCtxRetain(&raw mut context => *mut Raw, ordinal => c_int));
        call!(none | cuCtxSetCurrent(context => Raw));
    } else {
        call!(hipSetDevice | none(ordinal => c_int));
    }
}

pub fn selected() -> usize {
    let mut ordinal = -1;
    call!(hipGetDevice | cuCtxGetDevice(&raw mut ordinal => *mut c_int));
    ordinal as usize
}

/// A stream with the default flags, which is ordered against the null stream.
pub fn create_stream() -> Raw {
    let mut stream = null_mut();
    call!(hipStreamCreateWithFlags | cuStreamCreate(&raw mut stream => *mut Raw, 0 => u32));
    stream
}

pub fn destroy_stream(stream: Raw) {
    call!(hipStreamDestroy | cuStreamDestroy_v2(stream => Raw));
}

pub fn synchronize(stream: Raw) {
    call!(hipStreamSynchronize | cuStreamSynchronize(stream => Raw));
}

pub fn upload<T>(stream: Raw, values: &[T]) -> *mut T {
    let mut pointer = null_mut();
    call!(hipMalloc | cuMemAlloc_v2(&raw mut pointer => *mut *mut T, size_of_val(values) => usize));
    write(stream, pointer, values);
    pointer
}

pub fn write<T>(stream: Raw, to: *mut T, values: &[T]) {
    let (from, bytes) = (values.as_ptr(), size_of_val(values));
    call!(hipMemcpyHtoDAsync | cuMemcpyHtoDAsync_v2(to => *mut T, from => *const T, bytes => usize, stream => Raw));
    synchronize(stream);
}

pub fn download<T: Clone + Default>(stream: Raw, from: *const T, len: usize) -> Vec<T> {
    let mut values = vec![T::default(); len];
    let (to, bytes) = (values.as_mut_ptr(), len * size_of::<T>());
    call!(hipMemcpyDtoHAsync | cuMemcpyDtoHAsync_v2(to => *mut T, from => *const T, bytes => usize, stream => Raw));
    synchronize(stream);
    values
}

pub fn zero<T>(stream: Raw, to: *mut T, len: usize) {
    call!(hipMemsetD8Async | cuMemsetD8Async(to => *mut T, 0 => u8, len * size_of::<T>() => usize, stream => Raw));
}

pub fn free<T>(pointer: *mut T) {
    call!(hipFree | cuMemFree_v2(pointer => *mut T));
}

/// Gives the codes of a `hipMemcpy` on another thread during a relaxed capture, and of that capture's end.
pub fn copy_during_a_capture(stream: Raw) -> [c_int; 2] {
    type Copy = unsafe extern "C" fn(*mut u8, *const u8, usize, c_int) -> c_int;
    type End = unsafe extern "C" fn(Raw, *mut Raw) -> c_int;
    call!(hipStreamBeginCapture | none(stream => Raw, 2 => c_int));
    // SAFETY: the types are those of HIP's headers, and the pointers are to live values.
    unsafe {
        let copy = || LIBRARY.get::<Copy>("hipMemcpy").unwrap()(&mut 0, &1, 1, 0);
        let copied = crate::elsewhere(copy);
        [
            copied,
            LIBRARY.get::<End>("hipStreamEndCapture").unwrap()(stream, &mut null_mut()),
        ]
    }
}

/// Captures `record` in the default mode, which forbids the most, and gives the executable.
pub fn capture(stream: Raw, record: impl FnOnce()) -> Raw {
    let (mut graph, mut executable) = (null_mut(), null_mut());
    call!(hipStreamBeginCapture | cuStreamBeginCapture_v2(stream => Raw, 0 => c_int));
    record();
    call!(hipStreamEndCapture | cuStreamEndCapture(stream => Raw, &raw mut graph => *mut Raw));
    call!(hipGraphInstantiateWithFlags | cuGraphInstantiateWithFlags(&raw mut executable => *mut Raw, graph => Raw, 0 => u64));
    executable
}

pub fn launch(executable: Raw, stream: Raw) {
    call!(hipGraphLaunch | cuGraphLaunch(executable => Raw, stream => Raw));
}
