//! A scan and an argmax of a dense vector, written as a user would.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;

use super::measured::Measured;
use crate::bench::Bench;
use crate::inputs::random::bits;
use crate::peers::{Output, Race, Task, address};
use crate::types::Number;

#[sparse_kernel]
fn cumulative<T: Real>(w: &[T], cdf: &mut [T]) {
    let mut sum = T::ZERO;
    for i in 0..w.len() {
        sum += w[i];
        cdf[i] = sum;
    }
}

/// The result stays on the device, as the peer's does.
#[sparse_kernel]
fn argmax<T: Real>(x: &[T], greatest: &mut T, place: &mut usize) {
    let (mut best, mut at) = (T::NEG_INFINITY, 0);
    for i in 0..x.len() {
        if x[i] > best {
            best = x[i];
            at = i;
        }
    }
    *greatest = best;
    *place = at;
}

/// Whole numbers from -4 to 4, whose running sums are exact in any order. Other values would not do: near a zero crossing,
/// two orders of a long sum in `f32` share no digit.
#[sparse_kernel]
fn small_whole_numbers<T: Real>(values: &mut [T]) {
    for i in 0..values.len() {
        values[i] = (bits(1, i) % 9) as T - 4.0;
    }
}

pub fn time_scan<T: Number + Real, I: SparseIndex>(bench: &Bench, len: usize) -> Result<Measured> {
    let stream = &bench.stream;
    let mut w = stream.zeros::<T>(len)?;
    let mut cdf = stream.zeros::<T>(len)?;
    small_whole_numbers(stream, &mut w)?;
    let micros = bench.time(|stream| cumulative(stream, &w, &mut cdf))?;

    let last = stream.download(&cdf.slice(len - 1..len)?)?[0].into();
    let serial: f64 = stream.download(&w)?.into_iter().map(Into::into).sum();
    ensure!(serial == last, "the sum is {last}, but {serial} serially");
    let peer = Race::new::<T, I>(bench, Task::Scan, [1, len, len], &[address(&w)])
        .fastest(&[Output::moved(&cdf)])?;
    Ok(Measured {
        micros,
        bytes: 2 * len * size_of::<T>(),
        peer,
    })
}

pub fn time_argmax<T: Number + Real, I: SparseIndex>(
    bench: &Bench,
    len: usize,
) -> Result<Measured> {
    let stream = &bench.stream;
    let x = bench.random::<T>(len, 1)?;
    let mut greatest = stream.scalar(T::ZERO)?;
    let mut place = stream.scalar(0)?;
    let micros = bench.time(|stream| argmax(stream, &x, &mut greatest, &mut place))?;

    let (greatest, place) = (stream.read(&greatest)?, stream.read(&place)?);
    let values = stream.download(&x)?;
    let first_as_great = values.iter().position(|&value| value >= greatest);
    let is_right = first_as_great == Some(place) && values.iter().all(|&value| value <= greatest);
    ensure!(is_right, "{greatest} at {place} is not the first maximum");
    let place = stream.upload(&[i32::try_from(place)?])?;
    let greatest = stream.upload(&[greatest])?;
    let peer = Race::new::<T, I>(bench, Task::Argmax, [1, len, len], &[address(&x)])
        .fastest(&[Output::indices(&place), Output::moved(&greatest)])?;
    Ok(Measured {
        micros,
        bytes: len * size_of::<T>(),
        peer,
    })
}
