//! Buffers, slices and scalars.

use num_complex::Complex64;
use sparse_core::ErrorKind::{InvalidArgument, OutOfMemory};
use sparse_core::{Array, ArrayMut, Buffer, Device, DeviceScalar, Error, Graph, Stream};

use crate::kernels::{add, gather, sum};
use crate::{Outcome, assert_refused, stream};

#[test]
fn handles_can_be_shared_and_printed() -> Outcome {
    fn printed<T: Send + Sync + std::fmt::Debug>(handle: &T) -> String {
        format!("{handle:?}")
    }
    let stream = stream()?;
    let device = printed::<Device>(stream.device());
    let buffer = printed::<Buffer<u8>>(&stream.zeros(7)?);
    assert!(buffer.contains("u8, len: 7") && buffer.contains(&device));
    assert!(printed::<Stream>(&stream).contains(&device));
    assert!(printed::<DeviceScalar<f64>>(&stream.scalar(0.0)?).contains("f64"));
    assert!(printed::<Graph>(&stream.capture(|_| Ok(()))?).contains(&device));
    assert!(printed::<Error>(&"tpu".parse::<Device>().unwrap_err()).contains("unknown device"));
    Ok(())
}

#[test]
fn every_size_comes_back_as_it_went() -> Outcome {
    let stream = stream()?;
    // Around the size at which a copy stops going through pinned memory.
    for len in [0, 1, 3, 16_383, 16_384, 16_385, 5_000_001] {
        let values: Vec<u8> = (0..len).map(|i| (i % 251) as u8).collect();
        assert!(
            stream.download(&stream.upload(&values)?)? == values,
            "{len}"
        );
    }
    Ok(())
}

#[test]
fn many_small_uploads_with_no_wait_between_them_all_arrive() -> Outcome {
    let stream = stream()?;
    let buffers = (0..300).map(|n| stream.upload(&[n; 250]));
    for (n, buffer) in (0..).zip(buffers.collect::<Result<Vec<_>, _>>()?) {
        assert_eq!(stream.download(&buffer)?, [n; 250]);
    }
    Ok(())
}

#[test]
fn zeros_are_zero_in_memory_that_was_used_before() -> Outcome {
    let stream = stream()?;
    for len in [1, 1000, 100_000] {
        drop(stream.upload(&vec![-1i32; len])?);
        assert!(stream.download(&stream.zeros::<i32>(len)?)? == vec![0; len]);
    }
    Ok(())
}

#[test]
fn scalars_hold_values_of_every_width() -> Outcome {
    let stream = stream()?;
    assert!(stream.read(&stream.scalar(true)?)?);
    assert_eq!(stream.read(&stream.scalar(usize::MAX)?)?, usize::MAX);
    let mut scalar = stream.scalar(Complex64::new(1.0, 2.0))?;
    stream.set(&mut scalar, Complex64::new(-0.1, 1e300))?;
    assert_eq!(stream.read(&scalar)?, Complex64::new(-0.1, 1e300));
    Ok(())
}

#[test]
fn work_on_a_slice_leaves_its_neighbours_alone() -> Outcome {
    let stream = stream()?;
    let mut x = stream.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    stream.write(&mut x.slice_mut(1..=2)?, &[20, 30])?;
    stream.clear(&mut x.slice_mut(3..)?.slice_mut(..1)?)?;
    add(&stream, &mut x.slice_mut(4..5)?, 100)?;
    let (head, mut tail) = x.split_at_mut(6)?;
    stream.copy(&mut tail, &head.slice(..2)?)?;
    assert_eq!(stream.download(&x)?, [1, 20, 30, 0, 105, 6, 1, 20]);
    x.truncate(3);
    assert_eq!(sum(&stream, &x)?, 51);
    Ok(())
}

#[test]
fn empty_arrays_are_fine() -> Outcome {
    let stream = stream()?;
    let (mut none, mut full) = (stream.zeros::<i32>(0)?, stream.upload(&[5])?);
    gather(&stream, &full, &stream.upload(&[])?, &mut none)?;
    stream.copy(&mut full.slice_mut(1..)?, &none)?;
    assert_eq!(sum(&stream, &none)?, 0);
    assert_eq!(stream.download(&none)?, []);
    assert_eq!(stream.download(&full)?, [5]);
    Ok(())
}

#[test]
fn lengths_and_ranges_that_do_not_fit_are_refused() -> Outcome {
    let stream = stream()?;
    let (mut three, two) = (stream.upload(&[1, 2, 3])?, stream.upload(&[8, 9])?);
    let lengths = ["length 3", "length 2"];
    assert_refused(stream.write(&mut three, &[8, 9]), InvalidArgument, &lengths);
    assert_refused(stream.copy(&mut three, &two), InvalidArgument, &lengths);
    assert_refused(three.slice(2..4), InvalidArgument, &["2..4", "length 3"]);
    assert_refused(three.slice(two.len()..1), InvalidArgument, &["2..1"]);
    assert_refused(three.slice(..=usize::MAX), InvalidArgument, &["length 3"]);
    assert_refused(three.split_at_mut(4), InvalidArgument, &["length 3"]);
    assert_eq!(stream.download(&three)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn an_allocation_that_fails_is_an_error_and_the_stream_works_on() -> Outcome {
    let stream = stream()?;
    let mut x = stream.upload(&[1, 2])?;
    for len in [1 << 55, usize::MAX / 8, usize::MAX] {
        let bytes = (len as u128 * 8).to_string();
        assert_refused(stream.zeros::<f64>(len), OutOfMemory, &[&bytes]);
        add(&stream, &mut x, 1)?;
    }
    assert_eq!(stream.download(&x)?, [4, 5]);
    Ok(())
}
