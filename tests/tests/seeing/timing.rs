//! `Stream::time`, and the table of `SPARSE_PROFILE`.

use std::time::Instant;

use sparse_core::{Backend, ErrorKind};

use crate::child::printed;
use crate::*;

#[sparse_kernel]
fn stir(rounds: u32, x: &mut [u32]) {
    for v in x.iter_mut() {
        #[serial]
        for round in 0..rounds {
            *v = v.wrapping_mul(2_654_435_761).rotate_left(5) ^ round;
        }
    }
}

#[sparse_kernel]
fn first(x: &[u32]) -> u32 {
    x[0]
}

#[test]
fn only_the_work_inside_is_timed() -> Outcome {
    let stream = stream();
    let mut x = stream.zeros(256)?;
    stream.time(|stream| stir(stream, 1, &mut x))?;

    let start = Instant::now();
    let long = stream.time(|stream| stir(stream, 50_000, &mut x))?;
    assert!(long <= start.elapsed());
    let mut short = long;
    for _ in 0..3 {
        stir(&stream, 50_000, &mut x)?;
        short = short.min(stream.time(|stream| stir(stream, 1, &mut x))?);
    }
    assert!(3 * short < long, "{short:?} and {long:?}");
    Ok(())
}

#[test]
fn timing_reports_a_fault_and_cannot_be_recorded() -> Outcome {
    let stream = stream();
    let empty = stream.zeros(0)?;
    let fault = stream.time(|stream| first(stream, &empty).map(drop));
    assert_eq!(fault.unwrap_err().kind(), ErrorKind::Fault);
    let recorded = stream.capture(|stream| stream.time(|_| Ok(())).map(drop));
    assert_eq!(recorded.unwrap_err().kind(), ErrorKind::Capture);
    Ok(())
}

#[test]
fn the_profile_has_a_row_for_each_kernel() -> Outcome {
    let work = || {
        let stream = stream();
        let mut x = stream.zeros(256)?;
        first(&stream, &x)?;
        stir(&stream, 10_000, &mut x)?;
        let graph = stream.capture(|stream| stir(stream, 10_000, &mut x))?;
        graph.launch(&stream)?;
        graph.launch(&stream)
    };
    let unset = printed("unset", &[], work);
    let off = printed("off", &[("SPARSE_PROFILE", "0")], work);
    let on = printed("on", &[("SPARSE_PROFILE", "1")], work);
    assert_eq!(unset.stderr + &off.stderr, "");

    let rows = on.stderr.lines();
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace())));
    let [headings, stir, first] = &rows[..] else {
        panic!("{}", on.stderr);
    };
    assert_eq!(headings[..3], ["kernel", "device", "calls"]);
    assert_eq!([stir[0], stir[2]], ["stir", "3"]);
    assert_eq!([first[0], first[2]], ["first", "1"]);
    let is_positive = |cell: &str| cell.parse::<f64>().unwrap() > 0.0;
    assert!(is_positive(stir[3]));
    let compiles = Device::best()?.backend() != Backend::Cpu;
    assert!(compiles || !is_positive(stir[5]));
    assert!(!compiles || is_positive(stir[5]) || is_positive(first[5]));
    Ok(())
}
