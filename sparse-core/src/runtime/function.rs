//! An entry point that a GPU can launch.

use super::driver::Handle;

/// An entry of a loaded [`Program`](super::Program). It stays loaded for the life of the process.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub(super) handle: Handle,
    pub(super) resident_blocks: u32,
}

impl Function {
    /// How many of the schedules' blocks a processor runs at once.
    pub(crate) fn resident_blocks(self) -> u64 {
        self.resident_blocks.into()
    }
}
