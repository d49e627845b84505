//! Each call of HIP and hiprtc fails in turn on the simulated device.

use std::collections::BTreeSet;
use std::env;

use sparse_core::ErrorKind::{Compile, Driver, Fault, OutOfMemory, Unavailable};
use sparse_core::{Device, Error, Stream};

use super::child::{child, pass};
use super::sim::{counter, failing, set};
use super::vendor;
use crate::faults::stray;
use crate::kernels::{add, program, sum, sum_into};
use crate::{Outcome, assert_refused, stream};

/// Only a release, or the call that restores the thread's state, has nobody to tell.
fn may_fail_unseen(call: &str) -> bool {
    let thread_state = ["GetDevice", "SetDevice", "CaptureMode"];
    call.contains("Destroy") || thread_state.iter().any(|end| call.ends_with(end))
}

#[track_caller]
fn assert_reported(result: Outcome, call: &str) {
    match result {
        Ok(()) => assert!(may_fail_unseen(call), "{call} failed unseen"),
        Err(error) => {
            let (kind, text) = (error.kind(), error.to_string());
            let is_named = text.contains("hipErrorUnknown") || text.contains("INTERNAL_ERROR");
            let is_right = is_named && [Driver, Unavailable, Compile].contains(&kind);
            assert!(is_right, "{call}: {error:?}");
        }
    }
}

/// What the device holds once the runtime has given back all that it can.
fn held(device: &Device) -> [i64; 3] {
    device.trim().unwrap();
    ["live_allocations", "live_bytes", "live_handles"].map(counter)
}

/// Every kind of call on two streams. Whatever it does get back must be right.
fn work(first: &Stream, second: &Stream) -> Outcome {
    let mut small = first.upload(&[1, 2, 3])?;
    let mut large = second.upload(&[1; 5000])?;
    add(second, &mut small, 10)?;
    add(first, &mut large, 1)?;
    let (mut copy, mut total) = (first.zeros(3)?, second.scalar(0)?);
    let graph = first.capture(|s| {
        s.copy(&mut copy, &small)?;
        add(s, &mut copy, 100)?;
        sum_into(s, &copy, &mut total)
    })?;
    graph.launch(first)?;
    graph.launch(second)?;
    drop((graph, small));
    assert_eq!(first.read(&total)?, 336);
    assert_eq!(second.download(&large)?, [2; 5000]);
    stray(first, 70)?;
    match first.synchronize() {
        Err(error) if error.kind() != Fault => return Err(error),
        result => assert_refused(result, Fault, &["index 70"]),
    }
    assert_eq!(sum(first, &copy)?, 336);
    first.device().trim()
}

/// Fails in turn each call of `work`, and of dropping streams with work in flight. One of the streams
/// is from `make`. Gives the calls' names.
fn fail_each_call(device: &Device, make: impl Fn() -> Result<Stream, Error>) -> BTreeSet<&str> {
    let pair = || Ok::<_, Error>([make()?, device.stream()?]);
    let whole = || pair().and_then(|[first, second]| work(&first, &second));
    whole().unwrap();
    let (before, mut names) = (held(device), BTreeSet::new());
    for n in 1.. {
        let mut survivors = None;
        let (result, call) = failing(n, || {
            let [first, second] = survivors.insert(pair()?);
            work(first, second)
        });
        let Some(call) = call else {
            result.unwrap();
            break;
        };
        println!("call {n}, {call}: {result:?}");
        names.insert(call);
        assert_reported(result, call);
        if let Some([first, second]) = survivors {
            // The failure may have come between the stray kernel and the wait for its fault.
            if let Err(fault) = first.synchronize() {
                assert_eq!(fault.kind(), Fault, "{fault}");
            }
            work(&first, &second).unwrap();
        }
        whole().unwrap();
        assert_eq!(held(device), before, "a leak after {call}");
    }
    for n in 1.. {
        let [first, second] = pair().unwrap();
        let mut x = second.zeros(1).unwrap();
        let graph = first.capture(|s| add(s, &mut x, 1)).unwrap();
        for stream in [&second, &first] {
            graph.launch(stream).unwrap();
        }
        let ((), call) = failing(n, || drop((graph, first, second)));
        assert_eq!(device.stream().unwrap().download(&x).unwrap(), [2]);
        drop(x);
        whole().unwrap();
        assert_eq!(held(device), before, "a leak after {call:?} in a drop");
        let Some(call) = call else { break };
        names.insert(call);
    }
    names
}

#[test]
fn any_call_may_fail_and_the_streams_work_on_with_nothing_leaked() {
    let child = child(|| {
        let device = Device::best()?;
        let names = fail_each_call(&device, || device.stream());
        for name in [
            "hipMalloc",
            "hipFree",
            "hipStreamWaitEvent",
            "hipGraphLaunch",
        ] {
            assert!(names.contains(name), "no {name} among {names:?}");
        }
        Ok(())
    });
    pass(&mut child.simulated(&[]));
    // With a second device, every call also selects one.
    pass(&mut child.simulated(&["SIM_DEVICES=2", "SPARSE_DEVICE=hip:1"]));
}

#[test]
fn any_call_on_the_callers_stream_may_fail() {
    let child = child(|| {
        let (device, raw) = (Device::best()?, vendor::create_stream());
        // SAFETY: the stream is never destroyed.
        let names = fail_each_call(&device, || unsafe { Stream::from_raw(&device, raw) });
        assert!(names.contains("hipStreamIsCapturing"));
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}

#[test]
fn any_call_of_a_first_use_may_fail_and_is_tried_again() {
    let child = child(|| {
        let device = Device::best()?;
        let mut names = BTreeSet::new();
        for n in 1.. {
            let (program, before) = (program(""), counter("live_handles"));
            let (result, call) = failing(n, || program.function(&device, 0).map(drop));
            let Some(call) = call else { break };
            names.insert(call);
            assert_reported(result, call);
            program.function(&device, 0)?;
            assert_eq!(
                counter("live_handles"),
                before + 1,
                "one module, after {call}"
            );
        }
        assert!(names.contains("hiprtcGetCode") && names.contains("hipModuleGetFunction"));
        Ok(())
    });
    pass(&mut child.simulated(&["SPARSE_CACHE_LIMIT_MIB=0"]));
}

/// These calls are made once a process, so each failure needs a process of its own.
#[test]
fn any_call_of_the_start_may_fail_and_is_tried_again() {
    let child = child(|| {
        let start = || stream().and_then(|stream| Ok((stream.scalar(1)?, stream)));
        let (result, call) = failing(env::var("TEST_CALL").unwrap().parse().unwrap(), start);
        let result = result.map(drop);
        if let Some(call) = call {
            println!("failed: {call}");
            assert_reported(result, call);
        }
        start()?;
        println!("held: <{:?}>", held(&Device::best()?));
        Ok(())
    });
    let run = |n: usize| pass(&mut child.simulated(&[&format!("TEST_CALL={n}")]));
    let held = |text: &str| text.split(['<', '>']).nth(1).unwrap().to_owned();
    let runs = (1..).map(run).take_while(|text| text.contains("failed: "));
    let (runs, unharmed) = (runs.collect::<Vec<_>>(), held(&run(0)));
    for text in &runs {
        assert_eq!(held(text), unharmed, "{text}");
    }
    assert!(runs[0].contains("hipInit") && runs.concat().contains("hipHostMalloc"));
}

#[test]
fn memory_may_run_out_at_any_point_and_the_streams_work_on() {
    let child = child(|| {
        let (first, second) = (stream()?, stream()?);
        work(&first, &second)?;
        let (before, plenty) = (held(first.device()), counter("memory_limit"));
        let mut refusals = BTreeSet::new();
        // All but the one large buffer is within these bytes, before it and after it.
        for room in (0..).step_by(4).filter(|room| room % 20_000 < 600) {
            set("memory_limit", before[1] + room);
            let result = work(&first, &second);
            set("memory_limit", plenty);
            let Err(error) = result else { break };
            assert_eq!(error.kind(), OutOfMemory, "{error}");
            refusals.insert(error.to_string());
            work(&first, &second)?;
            assert_eq!(held(first.device()), before);
        }
        assert!(refusals.len() >= 4, "{refusals:?}");
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}
