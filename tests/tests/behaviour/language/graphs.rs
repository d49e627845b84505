//! Capturing launches, and replaying them.

use crate::support::*;
use sparse_kernels as library;

#[sparse_kernel]
fn affine(scale: f32, shift: &f32, x: &mut [f32]) {
    for i in 0..x.len() {
        x[i] = scale * x[i] + *shift;
    }
}

#[test]
fn a_graph_freezes_values_sees_memory_and_outlives_it() -> Outcome {
    let s = &stream();
    let (mut x, mut shift) = (s.upload(&[1.0, 2.0])?, s.scalar(0.0)?);
    let graph = {
        let dropped = s.scalar(100.0)?;
        s.capture(|s| {
            affine(s, 2.0, &shift, &mut x)?;
            affine(s, 1.0, &dropped, &mut x)
        })?
    };
    assert_holds(s, &x, &[1.0, 2.0], "capturing runs nothing");
    graph.launch(s)?;
    s.set(&mut shift, 0.5)?;
    graph.launch(&s.device().stream()?)?;
    assert_holds(s, &x, &[304.5, 308.5], "two replays, on two streams");
    Ok(())
}

#[test]
fn a_capture_cannot_wait_or_upload() -> Outcome {
    let s = &stream();
    let (x, ind) = (s.upload(&[3.0f32])?, s.upload(&[0i32])?);
    let errors = [
        s.capture(|s| s.download(&x).map(drop)),
        s.capture(|s| s.upload(&[1u8]).map(drop)),
        s.capture(|s| library::doti(s, &x, &ind, &x, Zero).map(drop)),
    ];
    for error in errors {
        assert_eq!(assert_says(error, &["captur"]).kind(), ErrorKind::Capture);
    }
    assert_eq!(library::doti(s, &x, &ind, &x, Zero)?, 9.0);
    Ok(())
}

#[test]
fn a_fault_in_a_replay_is_reported_and_the_graph_works_on() -> Outcome {
    let s = &stream();
    let (y, mut x_val, mut x_ind) = (s.upload(&[5.0f32])?, s.zeros(1)?, s.upload(&[1i32])?);
    let graph = s.capture(|s| library::gthr(s, &y, &mut x_val, &x_ind, Zero))?;
    assert_faults(s, graph.launch(s), &["`gthr`", "index 1"]);
    s.write(&mut x_ind, &[0])?;
    graph.launch(s)?;
    assert_holds(s, &x_val, &[5.0], "mended");
    Ok(())
}
