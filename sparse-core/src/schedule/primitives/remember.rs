//! The host's side of `remember.hip`.

use std::sync::LazyLock;

use crate::runtime::{Error, Launch, Program, Step};
use crate::schedule::{BLOCK, PLATFORM, Staging, push_words};

/// The arrays of one grid.
const PAIRS: usize = 4;
/// What a thread loads of an array at once.
const WIDE_BYTES: u64 = 16;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let prelude = format!("constexpr u32 BLOCK = {BLOCK}, PAIRS = {PAIRS};\n");
    let source = [PLATFORM, &prelude, include_str!("remember.hip")].join("\n");
    Program::new("remember", source, vec!["remember".to_owned()])
});

/// Copies arrays, and tells whether any differed from what its copy held.
pub struct Remember {
    /// One `usize`. If it is zero, nothing is done.
    pub count: usize,
    /// Each array with its copy, which has at least its bytes.
    pub pairs: &'static [[usize; 2]],
    /// Its first `u32` is cleared if a copy changes, and else left alone.
    pub is_current: usize,
}

impl Remember {
    pub(super) fn grids(&self, call: &Staging<'_>, steps: &mut Vec<Step>) -> Result<(), Error> {
        let function = PROGRAM.function(call.device, 0)?;
        let resident = u64::from(call.gpu.processors) * function.resident_blocks();
        for pairs in self.pairs.chunks(PAIRS) {
            // `Job` of `remember.hip`.
            let mut params = Vec::new();
            let flags = [self.count, self.is_current].map(|position| call.address(position));
            push_words(&mut params, &flags);
            let mut longest = 0;
            for &[source, copy] in pairs {
                let argument = &call.arguments[source];
                let bytes = (argument.len() * argument.width()) as u64;
                push_words(
                    &mut params,
                    &[call.address(source), call.address(copy), bytes],
                );
                longest = longest.max(bytes);
            }
            for _ in pairs.len()..PAIRS {
                push_words(&mut params, &[0; 3]);
            }
            steps.push(Step::Launch(Launch {
                function,
                blocks: longest.div_ceil(BLOCK * WIDE_BYTES).clamp(1, resident) as u32,
                threads: BLOCK as u32,
                shared_bytes: 0,
                params,
            }));
        }
        Ok(())
    }

    pub(super) fn program() -> &'static Program {
        &PROGRAM
    }
}
