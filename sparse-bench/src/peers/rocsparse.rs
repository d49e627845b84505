//! The peers on an AMD GPU: rocSPARSE, for 32-bit indices, if it is installed.

use std::env;
use std::path::PathBuf;
use std::ptr::{from_ref, null_mut};

use anyhow::{Result, bail, ensure};
use libloading::Library;
use sparse_kernels::prelude::*;

use super::Task;
use super::problem::{Peer, Problem, address};
use crate::events::Handle;
use crate::types::ValueType;

/// Values of rocSPARSE's enums.
const BASE_ZERO: i32 = 0;
const NOT_TRANSPOSED: i32 = 111;
const WITH_VALUES: i32 = 1;
const NEW_ANALYSIS: i32 = 1;
const AUTOMATIC: i32 = 0;

/// Looks a routine up, and gives a closure that calls it with these arguments. Their types make its signature.
macro_rules! bind {
    ($library:expr, $name:expr, $($argument:expr),+) => {{
        let name = format!("rocsparse_{}", $name);
        let routine = *$library.get::<unsafe extern "C" fn($(bind!(@inferred $argument)),+) -> i32>(name.as_bytes())?;
        move || {
            let status = routine($($argument),+);
            ensure!(status == 0, "{name} returned status {status}");
            Ok(())
        }
    }};
    (@inferred $argument:expr) => { _ };
}

/// Under `ROCM_PATH`, or else in the usual folder. It is never unloaded, since HIP's runtime keeps its kernels.
pub fn open() -> Result<Option<&'static Library>> {
    let root = env::var_os("ROCM_PATH").map_or(PathBuf::from("/opt/rocm"), PathBuf::from);
    let path = root.join("lib/librocsparse.so");
    if !path.exists() {
        return Ok(None);
    }
    // SAFETY: loading rocSPARSE only registers its kernels.
    Ok(Some(Box::leak(Box::new(unsafe { Library::new(path) }?))))
}

pub fn name(task: Task) -> Option<&'static str> {
    Some(match task {
        Task::Gather => "rocsparse_gthr",
        Task::Scatter => "rocsparse_sctr",
        Task::Product => "rocsparse_csrmv",
        Task::CooProduct => "rocsparse_coomv",
        Task::Trisolve => "rocsparse_csrsv_solve",
        Task::CsrTranspose => "rocsparse_csr2csc",
        Task::CsrToCoo => "rocsparse_csr2coo",
        Task::CooToCsr => "rocsparse_coo2csr",
        _ => return None,
    })
}

type Call = Box<dyn Fn() -> Result<()>>;

pub struct Rocsparse {
    run: Call,
    _objects: Objects,
}

/// What a routine's call points to.
struct Objects {
    library: &'static Library,
    /// In the order of their making.
    destructors: Vec<Call>,
    scratch: Option<Buffer<u8>>,
}

impl Rocsparse {
    /// Does the routine's analysis, which is not timed.
    ///
    /// # Safety
    /// `problem` holds `stream` and the valid arrays of `task`, with 32-bit indices, until the result is dropped.
    pub unsafe fn new(
        library: &'static Library,
        stream: &Stream,
        task: Task,
        problem: &Problem,
    ) -> Result<Self> {
        let mut objects = Objects {
            library,
            destructors: Vec::new(),
            scratch: None,
        };
        let letter = ["s", "d", "c", "z"][problem.value as usize];
        let typed = |routine: &str| format!("{letter}{routine}");
        let (one, zero) = scalars(problem.value);
        let [m, n, nnz] = problem.sizes.map(i32::try_from);
        let (m, n, nnz) = (m?, n?, nnz?);
        let (inputs, outputs, raw_stream) = (problem.inputs, problem.outputs, problem.stream);
        // For the tasks on a matrix. A COO matrix has its rows in the place of the offsets.
        let [ptr, col, val, x] = inputs;
        let y = outputs[0];
        let mut bytes = 0usize;
        let to_bytes = &raw mut bytes;

        // SAFETY: the arguments have the order and the widths of rocSPARSE's headers, with an address for each pointer.
        // The caller vouches for the arrays, and `objects` lives as long as the call.
        let run: Call = unsafe {
            let handle = objects.create("handle")?;
            bind!(library, "set_stream", handle, raw_stream)()?;
            let (descr, info) = (objects.create("mat_descr")?, objects.create("mat_info")?);
            match task {
                Task::Gather => Box::new(bind!(
                    library,
                    typed("gthr"),
                    handle,
                    nnz,
                    inputs[1],
                    y,
                    inputs[0],
                    BASE_ZERO
                )),
                Task::Scatter => Box::new(bind!(
                    library,
                    typed("sctr"),
                    handle,
                    nnz,
                    inputs[1],
                    inputs[0],
                    y,
                    BASE_ZERO
                )),
                Task::CsrToCoo => Box::new(bind!(
                    library, "csr2coo", handle, inputs[0], nnz, m, y, BASE_ZERO
                )),
                Task::CooToCsr => Box::new(bind!(
                    library, "coo2csr", handle, inputs[0], nnz, m, y, BASE_ZERO
                )),
                Task::Product => {
                    bind!(
                        library,
                        typed("csrmv_analysis"),
                        handle,
                        NOT_TRANSPOSED,
                        m,
                        n,
                        nnz,
                        descr,
                        val,
                        ptr,
                        col,
                        info
                    )()?;
                    Box::new(bind!(
                        library,
                        typed("csrmv"),
                        handle,
                        NOT_TRANSPOSED,
                        m,
                        n,
                        nnz,
                        one,
                        descr,
                        val,
                        ptr,
                        col,
                        info,
                        x,
                        zero,
                        y
                    ))
                }
                Task::CooProduct => Box::new(bind!(
                    library,
                    typed("coomv"),
                    handle,
                    NOT_TRANSPOSED,
                    m,
                    n,
                    nnz,
                    one,
                    descr,
                    val,
                    ptr,
                    col,
                    x,
                    zero,
                    y
                )),
                Task::Trisolve => {
                    // A new descriptor says that the matrix is lower triangular, with its diagonal stored.
                    bind!(
                        library,
                        typed("csrsv_buffer_size"),
                        handle,
                        NOT_TRANSPOSED,
                        m,
                        nnz,
                        descr,
                        val,
                        ptr,
                        col,
                        info,
                        to_bytes
                    )()?;
                    let scratch = objects.scratch(stream, bytes)?;
                    bind!(
                        library,
                        typed("csrsv_analysis"),
                        handle,
                        NOT_TRANSPOSED,
                        m,
                        nnz,
                        descr,
                        val,
                        ptr,
                        col,
                        info,
                        NEW_ANALYSIS,
                        AUTOMATIC,
                        scratch
                    )()?;
                    Box::new(bind!(
                        library,
                        typed("csrsv_solve"),
                        handle,
                        NOT_TRANSPOSED,
                        m,
                        nnz,
                        one,
                        descr,
                        val,
                        ptr,
                        col,
                        info,
                        x,
                        y,
                        AUTOMATIC,
                        scratch
                    ))
                }
                Task::CsrTranspose => {
                    bind!(
                        library,
                        "csr2csc_buffer_size",
                        handle,
                        m,
                        n,
                        nnz,
                        ptr,
                        col,
                        WITH_VALUES,
                        to_bytes
                    )()?;
                    let scratch = objects.scratch(stream, bytes)?;
                    let [to_ptr, to_row, to_val] = outputs;
                    Box::new(bind!(
                        library,
                        typed("csr2csc"),
                        handle,
                        m,
                        n,
                        nnz,
                        val,
                        ptr,
                        col,
                        to_val,
                        to_row,
                        to_ptr,
                        WITH_VALUES,
                        BASE_ZERO,
                        scratch
                    ))
                }
                _ => bail!("rocSPARSE is no peer for this task"),
            }
        };
        Ok(Self {
            run,
            _objects: objects,
        })
    }
}

impl Peer for Rocsparse {
    fn run(&self) -> Result<()> {
        (self.run)()
    }
}

impl Objects {
    fn create(&mut self, kind: &str) -> Result<Handle> {
        let mut object: Handle = null_mut();
        let to_object = &raw mut object;
        // SAFETY: each kind is made through a pointer to it, and `drop` destroys it once.
        unsafe {
            bind!(self.library, format!("create_{kind}"), to_object)()?;
            let destroy = bind!(self.library, format!("destroy_{kind}"), object);
            self.destructors.push(Box::new(destroy));
        }
        Ok(object)
    }

    fn scratch(&mut self, stream: &Stream, bytes: usize) -> Result<u64> {
        Ok(address(self.scratch.insert(stream.zeros(bytes.max(1))?)))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        for destroy in self.destructors.iter().rev() {
            if let Err(error) = destroy() {
                eprintln!("warning: {error}");
            }
        }
    }
}

/// Pointers to one and zero on the host. A real number is the first half of a complex one.
fn scalars(value: ValueType) -> (*const u8, *const u8) {
    static SINGLE: [f32; 2] = [1.0, 0.0];
    static DOUBLE: [f64; 2] = [1.0, 0.0];
    static ZERO: [f64; 2] = [0.0; 2];
    let one = match value {
        ValueType::F32 | ValueType::C32 => from_ref(&SINGLE).cast(),
        ValueType::F64 | ValueType::C64 => from_ref(&DOUBLE).cast(),
    };
    (one, from_ref(&ZERO).cast())
}
