//! The simulated device's controls and counters.

use std::ffi::{CStr, CString, c_char};
use std::sync::LazyLock;

use libloading::os::unix::{Library, Symbol};

/// Loaded here rather than through a device, so that a test can be there before the first call.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the simulator's initialisers only read the environment.
    unsafe { Library::new("libamdhip64.so.6") }.unwrap()
});

/// # Safety
/// `F` is the simulator's declaration of `name`.
unsafe fn function<F>(name: &str) -> Symbol<F> {
    // SAFETY: the caller's promise.
    unsafe { LIBRARY.get(name) }.unwrap()
}

pub fn counter(name: &str) -> i64 {
    let name = CString::new(name).unwrap();
    // SAFETY: this is the simulator's declaration.
    unsafe { function::<unsafe extern "C" fn(*const c_char) -> i64>("sim_get")(name.as_ptr()) }
}

pub fn set(name: &str, value: i64) {
    let name = CString::new(name).unwrap();
    // SAFETY: this is the simulator's declaration.
    unsafe { function::<unsafe extern "C" fn(*const c_char, i64)>("sim_set")(name.as_ptr(), value) }
}

/// Runs `job` with its `n`th call failing. Also gives that call's name, if `job` made so many.
pub fn failing<R>(n: i64, job: impl FnOnce() -> R) -> (R, Option<&'static str>) {
    set("fail_call", counter("calls") + n);
    let result = job();
    set("fail_call", 0);
    // SAFETY: this is the simulator's declaration, and it gives a static string or null.
    let name = unsafe {
        let name = function::<unsafe extern "C" fn() -> *const c_char>("sim_take_failed_call")();
        name.as_ref().map(|name| CStr::from_ptr(name))
    };
    (result, name.map(|name| name.to_str().unwrap()))
}
