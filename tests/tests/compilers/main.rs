//! What real hiprtc and NVRTC make of kernels. No GPU is needed.
//!
//! The simulated device compiles with the host's C++ compiler, so only these tests see AMD's machine code. They run
//! `llvm-objdump` and `llvm-readelf`, from the folder in `CI_LLVM` or else from the path. If `CODE_OBJECTS` names a
//! folder, each variant's latest text and code are left there, as `VARIANT.hip` and `VARIANT.TARGET`.

mod arithmetic;
mod code_object;
mod library;
mod messages;
mod methods;
mod primitives;
mod waits;
