//! Recording work and replaying it.

use sparse_core::ErrorKind::{Capture, Fault};
use sparse_core::{Array, ArrayMut};

use crate::faults::stray;
use crate::kernels::{add, gather, sum, sum_into};
use crate::{Outcome, assert_refused, elsewhere, stream};

#[test]
fn a_graph_runs_only_when_launched_and_sees_the_current_contents() -> Outcome {
    let stream = stream()?;
    let (mut x, mut total) = (stream.upload(&[1, 2])?, stream.scalar(0)?);
    let graph = stream.capture(|s| {
        assert!(s.is_capturing() && !stream.is_capturing());
        add(s, &mut x, 10)?;
        assert_eq!(stream.download(&x)?, [1, 2]);
        sum_into(s, &x, &mut total)
    })?;
    assert_eq!(stream.read(&total)?, 0);
    graph.launch(&stream)?;
    graph.launch(&stream)?;
    assert_eq!(stream.download(&x)?, [21, 22]);
    stream.write(&mut x, &[100, 200])?;
    stream.set(&mut total, 0)?;
    graph.launch(&stream)?;
    assert_eq!(stream.read(&total)?, 320);
    Ok(())
}

#[test]
fn zeros_copies_and_other_graphs_are_recorded() -> Outcome {
    let stream = stream()?;
    let mut out = stream.upload(&[-1; 3])?;
    let inner = stream.capture(|s| {
        let mut temporary = s.zeros(3)?;
        add(s, &mut temporary, 5)?;
        s.copy(&mut out, &temporary)
    })?;
    let outer = stream.capture(|s| inner.launch(s).and_then(|()| add(s, &mut out, 1)))?;
    drop(inner);
    for _ in 0..2 {
        outer.launch(&stream)?;
        assert_eq!(stream.download(&out)?, [6; 3]);
    }
    Ok(())
}

#[test]
fn a_graph_keeps_its_buffers_and_may_be_dropped_while_it_runs() -> Outcome {
    let stream = stream()?;
    let (from, picks) = (stream.upload(&[7, 8])?, stream.upload(&[1, 0])?);
    let mut to = stream.zeros(2)?;
    let graph = stream.capture(|s| gather(s, &from, &picks, &mut to))?;
    drop((from, picks));
    let _would_reuse_them = (stream.upload(&[-1, -1])?, stream.upload(&[-1, -1])?);
    graph.launch(&stream)?;
    drop(graph);
    assert_eq!(stream.download(&to)?, [8, 7]);
    Ok(())
}

#[test]
fn launches_on_many_streams_run_in_turn() -> Outcome {
    let first = stream()?;
    let mut x = first.zeros(1000)?;
    let graph = first.capture(|s| add(s, &mut x, 1))?;
    // More than a graph keeps executables for.
    let streams = (0..70).map(|_| stream()).collect::<Result<Vec<_>, _>>()?;
    for stream in streams.iter().chain(&streams) {
        graph.launch(stream)?;
    }
    assert_eq!(first.download(&x)?, [140; 1000]);
    Ok(())
}

#[test]
fn a_fault_in_a_graph_goes_to_the_stream_that_launched_it() -> Outcome {
    let (first, second) = (stream()?, stream()?);
    let graph = first.capture(|s| stray(s, 70))?;
    for (used, spared) in [(&second, &first), (&first, &second)] {
        graph.launch(used)?;
        spared.synchronize()?;
        assert_refused(used.synchronize(), Fault, &["index 70"]);
    }
    Ok(())
}

#[test]
fn waits_and_uploads_cannot_be_recorded() -> Outcome {
    let stream = stream()?;
    let (mut x, mut scalar) = (stream.upload(&[1])?, stream.scalar(1)?);
    let mut escaped = None;
    let graph = stream.capture(|s| {
        assert_refused(s.synchronize(), Capture, &["wait"]);
        assert_refused(s.download(&x), Capture, &["download"]);
        assert_refused(s.read(&scalar), Capture, &["read"]);
        assert_refused(sum(s, &x), Capture, &["`sum`"]);
        assert_refused(s.upload(&[1]), Capture, &["upload"]);
        assert_refused(s.write(&mut x, &[2]), Capture, &["upload"]);
        assert_refused(s.set(&mut scalar, 2), Capture, &["upload"]);
        escaped = Some(s.clone());
        Ok(())
    })?;
    assert_refused(add(&escaped.unwrap(), &mut x, 1), Capture, &["ended"]);
    assert_refused(stream.capture(|s| s.synchronize()), Capture, &["wait"]);
    graph.launch(&stream)?;
    assert_eq!(stream.download(&x)?, [1]);
    Ok(())
}

#[test]
fn a_capture_whose_work_went_to_the_outer_stream_is_an_error() -> Outcome {
    let (stream, other) = (stream()?, stream()?);
    let (mut x, y) = (stream.zeros(1)?, stream.zeros(1)?);
    let graph = stream.capture(|s| add(s, &mut x, 1))?;
    let refused = |result| assert_refused(result, Capture, &["recorded nothing", "outer stream"]);
    refused(stream.capture(|_| add(&stream.clone(), &mut x, 1)));
    refused(stream.capture(|_| stream.copy(&mut x, &y)));
    refused(stream.capture(|_| stream.clear(&mut x)));
    refused(stream.capture(|_| graph.launch(&stream)));
    refused(stream.capture(|_| other.capture(|_| add(&stream, &mut x, 1)).map(drop)));

    stream.capture(|_| Ok(()))?;
    stream.capture(|_| add(&other, &mut x, 1))?;
    stream.capture(|_| elsewhere(|| add(&stream, &mut x, 1)))?;
    stream.capture(|s| add(&stream, &mut x, 1).and_then(|()| add(s, &mut x, 1)))?;
    Ok(())
}

#[test]
fn recorded_zeros_and_copies_cover_exactly_their_bytes_at_any_alignment() -> Outcome {
    let stream = stream()?;
    let source: Vec<u8> = (0..40_100).map(|i| (i % 251) as u8 + 1).collect();
    let from = stream.upload(&source)?;
    for len in [0, 1, 15, 16, 33, 40_003] {
        for (to_start, from_start) in [(0, 0), (3, 19), (5, 9), (16, 1)] {
            let mut wanted = vec![255u8; len + 40];
            let (mut copied, mut cleared) = (stream.upload(&wanted)?, stream.upload(&wanted)?);
            let (to, part) = (to_start..to_start + len, from_start..from_start + len);
            let graph = stream.capture(|s| {
                s.copy(
                    &mut copied.slice_mut(to.clone())?,
                    &from.slice(part.clone())?,
                )?;
                s.clear(&mut cleared.slice_mut(to.clone())?)
            })?;
            graph.launch(&stream)?;
            wanted[to.clone()].copy_from_slice(&source[part]);
            assert!(
                stream.download(&copied)? == wanted,
                "{to:?} from {from_start}"
            );
            wanted[to.clone()].fill(0);
            assert!(stream.download(&cleared)? == wanted, "{to:?}");
        }
    }
    Ok(())
}
