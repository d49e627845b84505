//! Memory, streams and captures that belong to the calling program.

use std::ptr;

use sparse_core::ErrorKind::{Capture, Fault, InvalidArgument};
use sparse_core::{Array, Buffer, Device, DeviceScalar, Error, Stream};

use super::child::{child, pass};
use super::vendor::{self, Raw};
use crate::faults::stray;
use crate::kernels::{add, gather, sum, sum_into};
use crate::spoiled::spoil;
use crate::{Outcome, assert_refused, elsewhere, stream};

fn wrapped_stream() -> Result<(Raw, Stream), Error> {
    let device = Device::best()?;
    vendor::select(&device);
    let raw = vendor::create_stream();
    // SAFETY: each test keeps the stream while it uses the result, and orders its own graphs.
    Ok((raw, unsafe { Stream::from_raw(&device, raw)? }))
}

fn wrap(stream: &Stream, pointer: *mut i32, len: usize) -> Result<Buffer<i32>, Error> {
    // SAFETY: each test keeps the memory, and leaves it alone, until the work is done.
    unsafe { Buffer::from_raw_parts(stream.device(), pointer, len) }
}

#[test]
fn host_memory_is_used_in_place_on_the_cpu() -> Outcome {
    let stream = Device::cpu()?.stream()?;
    let (mut values, mut total) = ([1, 2, 3], 0);
    let mut x = wrap(&stream, values.as_mut_ptr(), 3)?;
    add(&stream, &mut x, 10)?;
    // SAFETY: `total` outlives the launch.
    let mut scalar = unsafe { DeviceScalar::from_raw(stream.device(), &mut total)? };
    sum_into(&stream, &x, &mut scalar)?;
    stream.synchronize()?;
    assert_eq!((values, total), ([11, 12, 13], 36));
    Ok(())
}

#[test]
fn pointers_that_cannot_be_right_are_refused() -> Outcome {
    let stream = stream()?;
    let at = ptr::without_provenance_mut;
    assert_refused(wrap(&stream, at(0), 1), InvalidArgument, &["null"]);
    assert_refused(wrap(&stream, at(4098), 1), InvalidArgument, &["aligned"]);
    assert_refused(
        wrap(&stream, at(4096), usize::MAX),
        InvalidArgument,
        &["no memory"],
    );
    assert_eq!(sum(&stream, &wrap(&stream, at(0), 0)?)?, 0);
    Ok(())
}

#[test]
fn the_callers_memory_and_streams_are_used_in_place() {
    child(|| {
        let (raw, stream) = wrapped_stream()?;
        let pointer = vendor::upload(raw, &[1, 2, 3]);
        add(&stream, &mut wrap(&stream, pointer, 3)?, 10)?;
        assert_eq!(vendor::download(raw, pointer, 3), [11, 12, 13]);
        // The null stream, by both its names.
        for null in [0, 1].map(ptr::without_provenance_mut) {
            // SAFETY: it is always there.
            let stream = unsafe { Stream::from_raw(stream.device(), null)? };
            let mut ours = stream.upload(&[5])?;
            add(&stream, &mut wrap(&stream, pointer, 3)?, 100)?;
            add(&stream, &mut ours, 1)?;
            assert_eq!(crate::stream()?.download(&ours)?, [6]);
        }
        assert_eq!(vendor::download(raw, pointer, 3), [211, 212, 213]);
        stream.device().trim()?;
        vendor::free(pointer);

        let ours = crate::stream()?;
        let x = ours.upload(&[4, 5])?;
        assert_eq!(vendor::download(ours.as_raw(), x.as_ptr(), 2), [4, 5]);
        Ok(())
    })
    .pass_on_a_gpu();
}

#[test]
fn the_caller_captures_a_kernels_first_use_and_replays_it_on_new_data() {
    child(|| {
        let (raw, stream) = wrapped_stream()?;
        let [from, picks, to] = [[7, 8], [1, 0], [0, 0]].map(|values| vendor::upload(raw, &values));
        let mut total = stream.scalar(0)?;
        let mut record = || {
            // SAFETY: `raw` is live.
            let stream = unsafe { Stream::from_raw(stream.device(), raw)? };
            assert!(stream.is_capturing());
            assert_refused(stream.synchronize(), Capture, &["wait"]);
            assert_refused(stream.upload(&[1]), Capture, &["upload"]);
            let (from, picks) = (wrap(&stream, from, 2)?, wrap(&stream, picks, 2)?);
            let (mut to, mut temporary) = (wrap(&stream, to, 2)?, stream.zeros(2)?);
            gather(&stream, &from, &picks, &mut temporary)?;
            let graph = stream.capture(|s| s.copy(&mut to, &temporary))?;
            graph.launch(&stream)?;
            stream.clear(&mut temporary)?;
            sum_into(&stream, &to, &mut total)
        };
        let graph = vendor::capture(raw, || record().unwrap());
        assert_eq!(vendor::download(raw, to, 2), [0, 0]);
        // What the graph recorded must survive this.
        stream.device().trim()?;
        for values in [[7, 8], [30, 40]] {
            vendor::write(raw, from, &values);
            stream.set(&mut total, 0)?;
            vendor::launch(graph, raw);
            assert_eq!(vendor::download(raw, to, 2), [values[1], values[0]]);
            assert_eq!(stream.read(&total)?, values[0] + values[1]);
        }
        Ok(())
    })
    .pass_on_a_gpu();
}

#[test]
fn a_fault_in_the_callers_graph_is_seen_without_a_wait_of_ours() {
    child(|| {
        let (raw, stream) = wrapped_stream()?;
        let graph = vendor::capture(raw, || stray(&stream, 70).unwrap());
        assert!(!stream.has_fault());
        vendor::launch(graph, raw);
        vendor::synchronize(raw);
        assert!(stream.has_fault());
        assert_refused(stream.synchronize(), Fault, &["index 70"]);
        assert!(!stream.has_fault());
        Ok(())
    })
    .pass_on_a_gpu();
}

#[test]
fn other_streams_work_on_while_the_caller_captures() {
    child(|| {
        let (raw, wrapped) = wrapped_stream()?;
        let (mut shared, mut recorded) = (wrapped.zeros(2)?, wrapped.zeros(1)?);
        add(&wrapped, &mut shared, 1)?;
        let mut elsewhere = || {
            let stream = stream()?;
            stream
                .capture(|s| add(s, &mut shared, 10))?
                .launch(&stream)?;
            assert_eq!(stream.download(&shared)?, [11, 11]);
            assert_eq!(sum(&stream, &stream.upload(&vec![1; 100_000])?)?, 100_000);
            stream.device().trim()
        };
        let graph = vendor::capture(raw, || {
            add(&wrapped, &mut recorded, 5).unwrap();
            std::thread::scope(|scope| scope.spawn(&mut elsewhere).join().unwrap()).unwrap();
        });
        vendor::launch(graph, raw);
        assert_eq!(wrapped.download(&recorded)?, [5]);
        Ok(())
    })
    .pass_on_a_gpu();
}

#[test]
fn a_buffer_is_ordered_after_a_wrapped_stream_that_is_gone() {
    child(|| {
        let (raw, wrapped) = wrapped_stream()?;
        let stream = stream()?;
        let (mut x, mut dropped) = (stream.zeros(1 << 18)?, stream.zeros(1)?);
        add(&wrapped, &mut x, 1)?;
        assert_eq!(sum(&stream, &x)?, 1 << 18);
        add(&wrapped, &mut x, 1)?;
        add(&wrapped, &mut dropped, 1)?;
        vendor::destroy_stream(raw);
        drop((wrapped, dropped));
        assert_eq!(sum(&stream, &x)?, 2 << 18);
        stream.device().trim()
    })
    .pass_on_a_gpu();
}

#[test]
fn the_threads_device_is_left_as_it_was_found() {
    let child = child(|| {
        for (theirs, ours) in [(1, 0), (0, 1)] {
            vendor::select(&Device::hip(theirs)?);
            let stream = Device::hip(ours)?.stream()?;
            let mut x = stream.upload(&[1])?;
            stream.capture(|s| add(s, &mut x, 1))?.launch(&stream)?;
            assert_eq!(sum(&stream, &x)?, 2);
            drop((x, stream));
            assert_eq!(vendor::selected(), theirs);
            assert_eq!(Device::current()?.ordinal(), theirs);
        }
        Ok(())
    });
    pass(&mut child.simulated(&["SIM_DEVICES=2"]));
}

#[test]
fn a_fault_outlives_its_wrapped_stream() {
    child(|| {
        let ours = stream()?;
        for trims in [false, true] {
            let ((raw, wrapped), mut x) = (wrapped_stream()?, ours.zeros(1)?);
            spoil(&wrapped, &mut x)?;
            drop(wrapped);
            vendor::destroy_stream(raw);
            if trims {
                ours.device().trim()?;
            }
            assert_refused(ours.download(&x), Fault, &["index 70"]);
        }
        Ok(())
    })
    .pass_on_a_gpu();
}

#[test]
fn the_per_thread_stream_is_one_queue_for_all_threads() {
    child(|| {
        let (raw, _) = wrapped_stream()?;
        // SAFETY: every thread has one.
        let stream = unsafe { Stream::from_raw(&Device::best()?, vendor::PER_THREAD)? };
        let mut ours = stream.zeros(1 << 16)?;
        let mut theirs = wrap(&stream, vendor::upload(raw, &[0; 1 << 16]), 1 << 16)?;
        for round in 1..=10 {
            for x in [&mut ours, &mut theirs] {
                elsewhere(|| add(&stream, x, 1))?;
                assert_eq!(sum(&stream, x)?, (2 * round - 1) << 16);
                add(&stream, x, 1)?;
                assert_eq!(elsewhere(|| sum(&stream, x))?, (2 * round) << 16);
            }
        }
        elsewhere(|| stray(&stream, 70))?;
        assert_refused(stream.synchronize(), Fault, &["index 70"]);
        Ok(())
    })
    .pass_on_a_gpu();
}
