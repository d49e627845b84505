//! A comparison sort, for keys too sparse to count.

use rayon::prelude::*;
use sparse_core::Error;

use super::input::{Input, Minors, Number};
use super::output::Output;
use super::{GRAIN, zeros};

pub(super) fn sort<I: Number, const N: usize>(
    input: &Input<I, N>,
    output: Output<I, N>,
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
                Minors::None => I::default(),
                Minors::Indices(minors) => minors[entry],
                Minors::Offsets(offsets) => {
                    I::new(input.row_of(offsets, entry) + input.sort.base())
                }
            };
            // SAFETY: each `at` comes up once.
            unsafe {
                output.write(at, minor, input.value(entry));
                if let Some(keys) = &output.keys {
                    keys.write(at, key);
                }
            }
        });
    Ok(())
}
