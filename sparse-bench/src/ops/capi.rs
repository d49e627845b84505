//! The gather as a C program reaches it: through rocSPARSE's ABI in `libsparse_capi.so`.

use std::path::PathBuf;
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use sparse_kernels::prelude::*;

use crate::events::Handle;
use crate::types::Number;

pub struct Capi<T> {
    handle: Handle,
    gthr: unsafe extern "C" fn(Handle, i32, *const T, *mut T, *const i32, i32) -> i32,
    destroy: unsafe extern "C" fn(Handle) -> i32,
}

/// Where Cargo puts the library: beside this program.
pub fn path() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("libsparse_capi.so"))
}

fn check(status: i32) -> Result<()> {
    ensure!(status == 0, "the C ABI returned status {status}");
    Ok(())
}

impl<T: Number> Capi<T> {
    pub fn open(stream: &Stream) -> Result<Self> {
        let gthr = format!("rocsparse_{}gthr", ["s", "d", "c", "z"][T::KIND as usize]);
        // SAFETY: the signatures are rocSPARSE's. The library is never unloaded, since it starts threads.
        unsafe {
            let library = Library::new(path()?)
                .context("run `cargo build --release -p sparse-capi` first")?;
            let library = Box::leak(Box::new(library));
            let mut handle = null_mut();
            check(library.get::<unsafe extern "C" fn(&mut Handle) -> i32>(
                b"rocsparse_create_handle",
            )?(&mut handle))?;
            let capi = Self {
                handle,
                gthr: *library.get(gthr.as_bytes())?,
                destroy: *library.get(b"rocsparse_destroy_handle")?,
            };
            let set_stream = library
                .get::<unsafe extern "C" fn(Handle, Handle) -> i32>(b"rocsparse_set_stream")?;
            check(set_stream(handle, stream.as_raw()))?;
            Ok(capi)
        }
    }

    /// # Safety
    /// The stream is alive, `I` is `i32`, `x` is as long as `ind`, and every index is within `y`.
    pub unsafe fn gather<I: SparseIndex>(
        &self,
        y: &Buffer<T>,
        x: &mut Buffer<T>,
        ind: &Buffer<I>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        check(unsafe {
            (self.gthr)(
                self.handle,
                ind.len().try_into()?,
                y.as_ptr(),
                x.as_mut_ptr(),
                ind.as_ptr().cast(),
                0,
            )
        })
    }
}

impl<T> Drop for Capi<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is alive, and not used again.
        unsafe { (self.destroy)(self.handle) };
    }
}
