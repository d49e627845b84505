//! Where HIP and CUDA differ by more than a function's name.

use super::api::{Code, Handle, KernelNode};
use crate::runtime::Error;

/// What a GPU says of itself.
pub struct Properties {
    pub name: String,
    pub target: String,
    pub memory_bytes: usize,
    pub lanes: u32,
    pub processors: u32,
    pub max_shared_bytes: u32,
}

/// What a thread's calls go to: a device's number in HIP, a context's address in CUDA.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding(pub usize);

impl Binding {
    /// What a new thread has: HIP's first device, or no context of CUDA's.
    pub const DEFAULT: Binding = Binding(0);
}

/// The few things that HIP and CUDA do not spell alike.
pub trait Dialect: Send + Sync {
    fn error_text(&self, code: Code) -> String;
    /// The major part of the table's version number, or why that version will not do.
    fn major(&self, version: u32) -> Result<u32, Error>;
    fn properties(&self, ordinal: i32) -> Result<Properties, Code>;
    fn binding(&self, ordinal: i32) -> Result<Binding, Code>;
    fn bound(&self) -> Result<Binding, Code>;
    fn bound_ordinal(&self) -> Result<usize, Code>;
    fn bind(&self, binding: Binding) -> Result<(), Code>;
    /// Lets `function` be launched with up to `bytes` of shared memory, static and dynamic.
    fn allow_shared(&self, function: Handle, bytes: u32) -> Result<(), Code>;
    /// Keeps a failure of ours from showing in the program's own check of the thread's last error.
    fn clear_last_error(&self);
    /// Adds a node that runs after the nodes in `after`. The arguments are copied.
    ///
    /// # Safety
    /// The handles are live, and `node` has the arguments that its function takes.
    unsafe fn add_kernel_node(
        &self,
        graph: Handle,
        after: &[Handle],
        node: &KernelNode,
    ) -> Result<Handle, Code>;
}
