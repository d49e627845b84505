//! How a fault travels from a kernel to the wait that reports it.

use sparse_core::ErrorKind::Fault;
use sparse_core::Stream;

use crate::kernels::{add, gather, sum};
use crate::{Outcome, assert_refused, stream};

/// Queues a kernel that loads element `index` of 3.
pub fn stray(stream: &Stream, index: i32) -> Outcome {
    let mut picks = stream.zeros(1)?;
    add(stream, &mut picks, index)?;
    gather(stream, &stream.zeros(3)?, &picks, &mut stream.zeros(1)?)
}

#[test]
fn each_kind_of_wait_reports_a_fault_once() -> Outcome {
    let stream = stream()?;
    let (small, large) = (stream.zeros::<i32>(1)?, stream.zeros::<i32>(100_000)?);
    let (empty, scalar) = (stream.zeros::<i32>(0)?, stream.scalar(0)?);
    let waits: [&dyn Fn() -> Outcome; 6] = [
        &|| stream.synchronize(),
        &|| stream.download(&small).map(drop),
        &|| stream.download(&large).map(drop),
        &|| stream.download(&empty).map(drop),
        &|| stream.read(&scalar).map(drop),
        &|| sum(&stream, &small).map(drop),
    ];
    for (index, wait) in (70..).zip(waits) {
        stray(&stream, index)?;
        assert_refused(wait(), Fault, &[&format!("index {index}"), "length 3"]);
        wait()?;
    }
    Ok(())
}

#[test]
fn later_kernels_are_skipped_until_the_first_fault_is_reported() -> Outcome {
    let stream = stream()?;
    let mut x = stream.upload(&[1])?;
    stray(&stream, 70)?;
    stray(&stream, 80)?;
    add(&stream, &mut x, 10)?;
    // Uploads, even those that block, leave the fault where it is.
    stream.upload(&vec![0u8; 100_000])?;
    assert_refused(stream.synchronize(), Fault, &["index 70"]);
    add(&stream, &mut x, 100)?;
    assert_eq!(stream.download(&x)?, [101]);
    Ok(())
}

#[test]
fn a_fault_belongs_to_its_stream() -> Outcome {
    let (faulty, other) = (stream()?, stream()?);
    let mut x = other.upload(&[1])?;
    stray(&faulty, 70)?;
    add(&other, &mut x, 10)?;
    assert_eq!(other.download(&x)?, [11]);
    assert_refused(faulty.clone().synchronize(), Fault, &["index 70"]);
    Ok(())
}

#[test]
fn a_new_stream_does_not_inherit_the_fault_of_a_dropped_one() -> Outcome {
    for _ in 0..3 {
        let stream = stream()?;
        assert_eq!(sum(&stream, &stream.upload(&[3, 4])?)?, 7);
        assert!(!stream.has_fault());
        stray(&stream, 70)?;
    }
    Ok(())
}

#[test]
fn of_many_waiting_threads_exactly_one_gets_the_fault() -> Outcome {
    let stream = stream()?;
    for _ in 0..20 {
        stray(&stream, 70)?;
        let faults = std::thread::scope(|scope| {
            let waits = [(); 4].map(|()| scope.spawn(|| stream.synchronize()));
            waits.map(|wait| usize::from(wait.join().unwrap().is_err()))
        });
        assert_eq!(faults.iter().sum::<usize>(), 1);
    }
    Ok(())
}
