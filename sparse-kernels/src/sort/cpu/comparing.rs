//! A comparison sort, for keys too sparse to count.

use rayon::prelude::*;
use sparse_core::Error;

use super::input::{GRAIN, Input, Minors, Number};
use super::output::Output;
use super::temporary::zeros;
use super::values::{Values, for_width};

pub(super) fn sort<I: Number>(
    input: &Input<I>,
    output: Output<I>,
    values: Values,
) -> Result<(), Error> {
    input.key_span(0..input.keys.len())?;
    let mut order = zeros::<(I, usize)>(input.keys.len())?;
    for (entry, pair) in order.iter_mut().enumerate() {
        *pair = (input.keys[entry], entry);
    }
    order.par_sort_unstable();
    order
        .par_iter()
        .with_min_len(GRAIN)
        .enumerate()
        .for_each(|(at, &(key, entry))| {
            let minor = match input.minors {
                Minors::None => None,
                Minors::Indices(minors) => Some(minors[entry]),
                Minors::Offsets(offsets) => {
                    Some(I::new(input.row_of(offsets, entry) + input.sort.base))
                }
            };
            // SAFETY: each `at` comes up once, and the arrays have an element for each entry.
            unsafe {
                for_width!(values.bytes, N => values.carry::<N>(entry, at));
                if let Some(minor) = minor {
                    output.minors.write(at, minor);
                }
                if let Some(keys) = &output.keys {
                    keys.write(at, key);
                }
            }
        });
    Ok(())
}
