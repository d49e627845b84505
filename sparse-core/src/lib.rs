//! Write the serial loop, get the tuned GPU kernel.
//!
//! [`#[sparse_kernel]`](sparse_kernel) expands a restricted Rust loop, for every precision and index base, into HIP C that is
//! compiled at first use for an AMD or NVIDIA GPU, and into Rust that runs on all CPU cores. Every index is checked.
//!
//! ```
//! use sparse_core::prelude::*;
//!
//! #[sparse_kernel]
//! pub fn gthr<T: Element, I: SparseIndex>(y: &[T], x_val: &mut [T], x_ind: &[I]) {
//!     for i in 0..x_ind.len() {
//!         x_val[i] = y[x_ind[i]];
//!     }
//! }
//!
//! let stream = Device::best()?.stream()?;
//! let y = stream.upload(&[10.0f32, 20.0, 30.0])?;
//! let x_ind = stream.upload(&[3i32, 1])?;
//! let mut x_val = stream.zeros::<f32>(2)?;
//! gthr(&stream, &y, &mut x_val, &x_ind, IndexBase::One)?;
//! assert_eq!(stream.download(&x_val)?, [30.0, 10.0]);
//! assert!(gthr::KERNEL.variant("gthr_f32_i32_base1").unwrap().source().contains("__global__"));
//! # Ok::<(), sparse_core::Error>(())
//! ```

// For the kernels in this crate itself.
extern crate self as sparse_core;

mod bundle;
mod host;
mod kernel;
mod number;
mod offsets;
mod runtime;
mod schedule;

pub use kernel::{Kernel, Variant};
pub use num_complex::{Complex32, Complex64};
pub use number::{Data, Element, IndexBase, Real, Scalar, SparseIndex, Value};
pub use offsets::Offsets;
pub use runtime::{
    Array, ArrayMut, Backend, Buffer, Bundle, Device, DeviceScalar, Error, ErrorKind, Finding,
    Graph, Lent, LentMut, ScalarArgument, Slice, SliceMut, Stream,
};
pub use sparse_macros::{sparse_fn, sparse_kernel, sparse_type};

/// What writing and launching a kernel takes.
pub mod prelude {
    pub use crate::{
        Array, ArrayMut, Buffer, Device, DeviceScalar, Element, Graph, IndexBase, Offsets, Real,
        Scalar, SparseIndex, Stream, sparse_fn, sparse_kernel, sparse_type,
    };
}

/// What the macros' expansions and the sibling crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::host::{
        Arguments, Copies, Folds, Interval, Lane, List, ListOf, Positions, Sizes, Source, Target,
        Temporary, Updates, Weight, ops,
    };
    pub use crate::kernel::exports::{
        Codes, Decode, Length, LengthKey, LengthOf, Used, Uses, code, same_function, unmarked,
    };
    pub use crate::kernel::{
        Argument, Cause, Description, Fault, Flattened, HelperOutput, Hole, Host, Layout, Links,
        Local, Message, Parts, Returned, Row, Show, Site, Task, Variants, Witness, numbers, tie,
    };
    pub use crate::number::{Arithmetic, Cell, Integer, Magnitude, Ordered, Type};
    pub use crate::offsets::explain_rows;
    pub use crate::runtime::{
        FaultRecord, Function, GpuInfo, Job, Launch, Mode, Origin, Outcome, Program, Region, Step,
        Use, Work, cpu_threads, in_pool,
    };
    pub use crate::schedule::{
        Bounds, Columns, GroupBy, PLATFORM, Plan, Primitive, ReduceByKey, Remember, Rows, Scatter,
        Skeleton, Stage, Types, sort,
    };
    pub use crate::{__sparse_if_unmarked as if_unmarked, __sparse_type_of as type_of};
    pub use crate::{
        Array, ArrayMut, Complex32, Complex64, Data, DeviceScalar, Element, Error, IndexBase,
        Kernel, Real, Scalar, SparseIndex, Stream, Value,
    };
    pub use core::result::Result;
    #[cfg(feature = "half")]
    pub use half::{bf16, f16};
    pub use sparse_macros::resume;
}
