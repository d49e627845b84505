//! What a call costs, in the simulated device's counters.

use std::sync::Barrier;

use super::child::{child, pass};
use super::sim::counter;
use crate::kernels::{add, sum, sum_into};
use crate::{Outcome, stream};

/// How much `job` adds to each of the counters.
fn cost<const N: usize>(counters: [&str; N], job: impl FnOnce() -> Outcome) -> [i64; N] {
    let before = counters.map(counter);
    job().unwrap();
    std::array::from_fn(|n| counter(counters[n]) - before[n])
}

#[test]
fn a_warm_launch_is_one_call_of_the_driver_for_each_grid() {
    let child = child(|| {
        let stream = stream()?;
        let (mut x, mut total) = (stream.zeros(1000)?, stream.scalar(0)?);
        let mut both = || add(&stream, &mut x, 1).and_then(|()| sum_into(&stream, &x, &mut total));
        both()?;
        let [calls, launches] = cost(["calls", "launches"], both);
        assert!(launches >= 2);
        assert_eq!(calls, launches);

        let graph = stream.capture(|s| sum_into(s, &x, &mut total))?;
        graph.launch(&stream)?;
        let replay = || graph.launch(&stream);
        assert_eq!(cost(["calls", "graph_launches"], replay), [1, 1]);
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}

#[test]
fn a_warm_loop_with_temporaries_neither_allocates_nor_waits() {
    let child = child(|| {
        let stream = stream()?;
        let step = || {
            let (mut x, mut total) = (stream.zeros(1000)?, stream.scalar(0)?);
            add(&stream, &mut x, 1).and_then(|()| sum_into(&stream, &x, &mut total))
        };
        step()?;
        let steps = || (0..100).try_for_each(|_| step());
        assert_eq!(cost(["allocations", "waits"], steps), [0, 0]);
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}

#[test]
fn a_kernel_is_compiled_once_whatever_the_threads_and_devices() {
    let child = child(|| {
        let start = Barrier::new(8);
        let run = |ordinal| {
            let stream = sparse_core::Device::hip(ordinal)?.stream()?;
            let x = stream.upload(&[1, 2])?;
            start.wait();
            sum(&stream, &x)
        };
        std::thread::scope(|scope| {
            for thread in [0, 1, 0, 1, 0, 1, 0, 1].map(|n| scope.spawn(move || run(n))) {
                assert_eq!(thread.join().unwrap().unwrap(), 3);
            }
        });
        assert_eq!(counter("compilations"), 1);
        Ok(())
    });
    pass(&mut child.simulated(&["SIM_DEVICES=2", "SPARSE_CACHE_LIMIT_MIB=0"]));
}
