//! A library routine's fault names the line that called the routine.

use crate::support::*;
use sparse_kernels::{CgOptions, CgSolver, coomv, csrmv, doti, gthr};

/// Launches a routine that faults, and expects the line of this macro's use at the end of the message.
macro_rules! assert_names_this_line {
    ($stream:expr, $launch:expr) => {
        assert_names_line($stream, $launch, line!())
    };
}

#[track_caller]
fn assert_names_line(stream: &Stream, launch: Outcome, line: u32) {
    let error = launch
        .and_then(|()| stream.synchronize())
        .unwrap_err()
        .to_string();
    let ending = format!(", called at {}:{line}", file!());
    assert!(error.ends_with(&ending), "{error}");
}

#[test]
fn kernels_and_the_functions_around_them_name_their_caller() -> Outcome {
    let (s, op) = (&stream(), Operation::None);
    let (x, y) = (&s.upload(&[1.0f32])?, &mut s.zeros(1)?);
    let (ptr, bad) = (&s.upload(&[0, 1])?, &s.upload(&[7])?);
    assert_names_this_line!(s, gthr(s, x, y, bad, Zero));
    assert_names_this_line!(s, gthr(s, x, y, bad, Zero));
    assert_names_this_line!(s, doti(s, x, bad, x, Zero).map(drop));
    assert_names_this_line!(s, csrmv(s, op, 1.0, x, ptr, bad, x, 0.0, y, Zero));
    assert_names_this_line!(s, coomv(s, op, 1.0, x, bad, bad, x, 0.0, y, Zero));

    let (graph, line) = (s.capture(|s| gthr(s, x, y, bad, Zero))?, line!());
    assert_names_line(s, graph.launch(s), line);
    Ok(())
}

#[test]
fn a_graph_with_offsets_that_are_out_of_date_names_its_launch() -> Outcome {
    let s = &stream();
    let matrix = |col: &[i32]| CsrMatrix::from_host(s, (2, 2), &[0, 1, 2], col, &[1.0f32; 2], Zero);
    let mut a = matrix(&[0, 1])?;
    let (x, mut y) = (s.zeros(2)?, s.zeros(2)?);
    let graph = s.capture(|s| a.multiply(s, Operation::None, 1.0, &x, 0.0, &mut y))?;
    matrix(&[0, 0])?.transpose_into(s, &mut a)?;
    assert_names_this_line!(s, graph.launch(s));
    Ok(())
}

#[test]
fn a_fault_in_the_solvers_graphs_names_the_line_that_made_the_solver() -> Outcome {
    let s = &stream();
    let a = CsrMatrix::from_host(s, (1, 1), &[0, 1], &[0i32], &[2.0f64], Zero)?;
    let (b, mut x, options) = (s.upload(&[1.0])?, s.zeros(1)?, CgOptions::default());
    let (solver, line) = (CgSolver::new(s, &a, &b, &mut x, &options)?, line!());
    s.synchronize()?;
    // SAFETY: `a` keeps the memory, and no other work is running.
    let mut col_ind =
        unsafe { Buffer::from_raw_parts(s.device(), a.col_ind().as_ptr().cast_mut(), 1)? };
    s.write(&mut col_ind, &[7])?;
    assert_names_line(s, solver.step(s), line);
    Ok(())
}
