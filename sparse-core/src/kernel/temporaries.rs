//! The memory of the arrays that the compiler has added to a kernel.

use std::collections::BTreeMap;

use super::{Argument, Variant};
use crate::runtime::{KeptArray, KeptName};
use crate::schedule::{Plan, Temporary};
use crate::{Buffer, Error, Stream};

/// A buffer for each temporary array that the plan asks for.
pub(super) fn allocate<'p>(
    stream: &Stream,
    variant: &Variant,
    arguments: &[Argument<'_>],
    plan: &'p Plan,
) -> Result<Vec<(&'p Temporary, Buffer<u64>)>, Error> {
    let mut buffers = Vec::with_capacity(plan.temporaries.len());
    let mut kept_by_source = BTreeMap::<Option<usize>, Vec<&Temporary>>::new();
    for wanted in &plan.temporaries {
        if wanted.is_kept {
            kept_by_source
                .entry(wanted.source)
                .or_default()
                .push(wanted);
        } else {
            buffers.push((wanted, stream.uninit(words(wanted))?));
        }
    }
    for (source, wanted) in kept_by_source {
        let describe = |wanted: &&Temporary| KeptArray {
            position: wanted.position,
            words: words(wanted),
        };
        let name = KeptName {
            variant: std::ptr::from_ref(variant).addr(),
            arrays: wanted.iter().map(describe).collect(),
        };
        let source = source.and_then(|source| arguments[source].region());
        buffers.extend(wanted.into_iter().zip(stream.kept(&name, source)?));
    }
    Ok(buffers)
}

fn words(array: &Temporary) -> usize {
    let bytes = array.len.saturating_mul(array.width);
    bytes.div_ceil(size_of::<u64>())
}
