//! A thread that has not been told of a fault never gets what it spoiled as `Ok`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use sparse_core::ErrorKind::Fault;
use sparse_core::{Array, ArrayMut, Buffer, Error, Stream, sparse_kernel};

use crate::faults::stray;
use crate::kernels::{add, gather, sum, sum_into};
use crate::{Outcome, assert_refused, elsewhere, stream};

/// Queues a kernel that faults with "index 70" while it writes `out`.
pub fn spoil(stream: &Stream, out: &mut impl ArrayMut<i32>) -> Outcome {
    let picks = stream.upload(&vec![70; out.len()])?;
    gather(stream, &stream.zeros(3)?, &picks, out)
}

/// A buffer that a fault has spoiled. The calling thread has been told, and `stream` works again.
fn spoiled(stream: &Stream, len: usize) -> Result<Buffer<i32>, Error> {
    let mut buffer = stream.zeros(len)?;
    spoil(stream, &mut buffer)?;
    assert_refused(stream.synchronize(), Fault, &["index 70"]);
    Ok(buffer)
}

#[track_caller]
fn assert_spoiled(stream: &Stream, array: &(impl Array<i32> + Sync)) {
    assert_refused(elsewhere(|| stream.download(array)), Fault, &["index 70"]);
}

#[track_caller]
fn assert_good(stream: &Stream, array: &(impl Array<i32> + Sync), values: &[i32]) {
    assert_eq!(elsewhere(|| stream.download(array)).unwrap(), values);
}

#[test]
fn each_kind_of_wait_on_another_stream_reports_the_fault_once() -> Outcome {
    let other = stream()?;
    type Wait<'a> = &'a dyn Fn(&Buffer<i32>) -> Outcome;
    let waits: [Wait<'_>; 4] = [
        &|x| other.download(x).map(drop),
        &|x| other.download(&x.slice(..1)?).map(drop),
        &|x| sum(&other, x).map(drop),
        &|x| sum_into(&other, x, &mut other.scalar(0)?).and_then(|()| other.synchronize()),
    ];
    for wait in waits {
        for is_dropped in [false, true] {
            let (faulty, mut x) = (stream()?, other.zeros(5000)?);
            spoil(&faulty, &mut x)?;
            let faulty = (!is_dropped).then_some(faulty);
            assert_refused(wait(&x), Fault, &["index 70"]);
            wait(&x)?;
            if let Some(faulty) = faulty {
                assert_refused(faulty.synchronize(), Fault, &["index 70"]);
            }
        }
    }
    Ok(())
}

#[test]
fn kernels_copies_and_graphs_pass_it_on() -> Outcome {
    let (faulty, second, third) = (stream()?, stream()?, stream()?);
    let (mut x, mut y, mut z, mut w) = (
        second.zeros(1)?,
        second.zeros(1)?,
        second.zeros(1)?,
        second.zeros(1)?,
    );
    let graph = third.capture(|s| s.copy(&mut w, &z))?;
    spoil(&faulty, &mut x)?;
    second.copy(&mut y, &x)?;
    gather(&third, &y, &third.zeros(1)?, &mut z)?;
    graph.launch(&second)?;
    drop((x, faulty));
    for array in [&w, &z, &y] {
        assert_spoiled(&stream()?, array);
    }
    Ok(())
}

#[test]
fn work_before_the_fault_or_beside_it_is_good() -> Outcome {
    let (faulty, other) = (stream()?, stream()?);
    let (mut before, mut x) = (faulty.upload(&[1])?, faulty.upload(&[1, 2, 3])?);
    add(&faulty, &mut before, 10)?;
    spoil(&faulty, &mut x.slice_mut(1..2)?)?;
    let mut after = faulty.zeros(1)?;
    faulty.copy(&mut after, &before)?;
    assert_good(&other, &after, &[11]);
    assert_good(&other, &x.slice(2..)?, &[3]);
    assert_spoiled(&other, &x);
    Ok(())
}

#[test]
fn what_is_rewritten_is_good_again() -> Outcome {
    let stream = stream()?;
    let (fives, picks) = (stream.upload(&[5; 5000])?, stream.zeros(5000)?);
    type Rewrite<'a> = &'a dyn Fn(&mut Buffer<i32>) -> Outcome;
    let rewrites: [Rewrite<'_>; 6] = [
        &|x| stream.write(x, &[5; 5000]),
        &|x| stream.copy(x, &fives),
        &|x| stream.clear(x).and_then(|()| add(&stream, x, 5)),
        &|x| gather(&stream, &fives, &picks, x),
        &|x| {
            stream
                .capture(|s| s.clear(x).and_then(|()| add(s, x, 5)))?
                .launch(&stream)
        },
        &|x| {
            [2, 0, 4, 1, 3].into_iter().try_for_each(|part| {
                assert_spoiled(&stream, x);
                stream.write(
                    &mut x.slice_mut(1000 * part..1000 * (part + 1))?,
                    &[5; 1000],
                )
            })
        },
    ];
    for rewrite in rewrites {
        let mut x = spoiled(&stream, 5000)?;
        add(&stream, &mut x, 1)?;
        assert_spoiled(&stream, &x);
        rewrite(&mut x)?;
        assert_good(&stream, &x, &[5; 5000]);
    }
    // Nor does a new buffer inherit anything with the memory.
    drop(spoiled(&stream, 1)?);
    elsewhere(|| stream.download(&stream.uninit::<i32>(1)?).map(drop))
}

#[sparse_kernel]
fn stores(
    n: usize,
    always: &mut [i32],
    sometimes: &mut [i32],
    read: &mut [i32],
    skipped: &mut [i32],
    total: &mut i32,
) {
    for i in 0..n {
        always[i] = 1;
        if i > 0 {
            sometimes[i] = 1;
        }
        read[i] *= 2;
        if i == 0 {
            continue;
        }
        skipped[i] = 1;
    }
    *total = 7;
}

#[test]
fn a_kernel_rewrites_only_what_it_fills_without_reading() -> Outcome {
    let stream = stream()?;
    let new = || spoiled(&stream, 2);
    let (mut always, mut sometimes, mut read, mut skipped) = (new()?, new()?, new()?, new()?);
    let mut total = stream.scalar(0)?;
    // With no spoiled input, only an array's own old contents can keep it spoiled.
    let good = || stream.zeros(2).unwrap();
    stores(
        &stream,
        2,
        &mut good(),
        &mut sometimes,
        &mut good(),
        &mut good(),
        &mut total,
    )?;
    stores(
        &stream,
        2,
        &mut good(),
        &mut good(),
        &mut read,
        &mut good(),
        &mut total,
    )?;
    stores(
        &stream,
        2,
        &mut good(),
        &mut good(),
        &mut good(),
        &mut skipped,
        &mut total,
    )?;
    stores(
        &stream,
        1,
        &mut always,
        &mut good(),
        &mut good(),
        &mut good(),
        &mut total,
    )?;
    for array in [&always, &sometimes, &read, &skipped] {
        assert_spoiled(&stream, array);
    }
    assert_refused(elsewhere(|| stream.read(&total)), Fault, &["index 70"]);
    stores(
        &stream,
        2,
        &mut always,
        &mut good(),
        &mut good(),
        &mut good(),
        &mut total,
    )?;
    assert_good(&stream, &always, &[1, 1]);
    assert_eq!(elsewhere(|| stream.read(&total))?, 7);
    Ok(())
}

#[test]
fn a_thread_hears_that_its_kernel_was_skipped_though_another_took_the_fault() -> Outcome {
    let stream = stream()?;
    let mut x = stream.zeros(1)?;
    elsewhere(|| stray(&stream, 70))?;
    add(&stream, &mut x, 1)?;
    assert_refused(elsewhere(|| stream.synchronize()), Fault, &["index 70"]);
    elsewhere(|| stream.synchronize())?;
    assert_refused(stream.synchronize(), Fault, &["index 70"]);
    stream.synchronize()?;
    assert_spoiled(&stream, &x);
    Ok(())
}

#[test]
fn hearing_of_a_fault_elsewhere_does_not_excuse_kernels_that_it_skips_later() -> Outcome {
    let (faulty, other) = (stream()?, stream()?);
    let (mut x, mut y) = (other.zeros(1)?, other.zeros(1)?);
    spoil(&faulty, &mut x)?;
    assert_refused(other.download(&x), Fault, &["index 70"]);
    add(&faulty, &mut y, 1)?;
    assert_refused(other.download(&y), Fault, &["index 70"]);
    Ok(())
}

#[test]
fn a_fault_in_a_later_launch_of_a_graph_spoils_its_output() -> Outcome {
    let (first, other) = (stream()?, stream()?);
    let (from, mut picks, mut to) = (first.upload(&[8])?, first.zeros(1)?, first.zeros(1)?);
    let graph = first.capture(|s| gather(s, &from, &picks, &mut to))?;
    for _ in 0..2 {
        first.write(&mut picks, &[0])?;
        graph.launch(&first)?;
        assert_good(&other, &to, &[8]);
        first.write(&mut picks, &[70])?;
        graph.launch(&first)?;
        assert_spoiled(&other, &to);
        assert_refused(first.synchronize(), Fault, &["index 70"]);
    }
    Ok(())
}

#[test]
fn one_thread_hears_of_each_of_many_faults_once() -> Outcome {
    let stream = stream()?;
    let mut x = stream.zeros(1)?;
    for _ in 0..40 {
        stray(&stream, 70)?;
        add(&stream, &mut x, 1)?;
        assert_refused(stream.download(&x), Fault, &["index 70"]);
        stream.download(&x)?;
        assert_spoiled(&stream, &x);
    }
    Ok(())
}

#[test]
fn a_thread_that_shares_a_faulting_stream_never_gets_a_stale_result() -> Outcome {
    let (stream, done) = (stream()?, AtomicBool::new(false));
    let (mut x, picks) = (stream.zeros(1)?, stream.zeros(1)?);
    let mut round = |value: i32| {
        gather(&stream, &stream.upload(&[value])?, &picks, &mut x)?;
        thread::yield_now();
        stream.download(&x)
    };
    let results: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                stray(&stream, 70).unwrap();
                thread::yield_now();
                assert_refused(stream.synchronize(), Fault, &["index 70"]);
                thread::yield_now();
            }
        });
        let results = (1..=1000).map(|value| (value, round(value))).collect();
        done.store(true, Ordering::Relaxed);
        results
    });
    for (value, result) in results {
        match result {
            Ok(values) => assert_eq!(values, [value]),
            Err(error) => assert_eq!(error.kind(), Fault),
        }
    }
    Ok(())
}
