//! What a launcher takes: values for device scalars, and the host's own slices.

use crate::support::*;

#[sparse_kernel]
fn axpy<T: Scalar>(alpha: &T, x: &[T], y: &mut [T]) {
    for i in 0..y.len() {
        y[i] += *alpha * x[i];
    }
}

#[sparse_kernel]
fn twice<T: Scalar>(alpha: &T) -> T {
    *alpha + *alpha
}

#[sparse_type]
#[derive(Clone, Copy)]
struct Clip {
    is_on: bool,
    most: f64,
}

#[sparse_kernel]
fn clip(count: &usize, how: &Clip, x: &mut [f64]) {
    for i in 0..*count {
        if how.is_on {
            x[i] = x[i].min(how.most);
        }
    }
}

#[test]
fn a_scalar_reference_takes_a_value_or_a_device_scalar() -> Outcome {
    let s = stream();
    let (x, mut y) = (s.upload(&[1.0f32, 2.0])?, s.zeros(2)?);
    let mut on_device = s.scalar(100.0)?;
    axpy(&s, 1.0, &x, &mut y)?;
    axpy(&s, &10.0, &x, &mut y)?;
    axpy(&s, &on_device, &x, &mut y)?;
    axpy(&s, &mut on_device, &x, &mut y)?;
    assert_holds(&s, &y, &[211.0, 422.0], "all forms");

    assert_eq!(twice(&s, 1.5)?, 3.0);
    assert_eq!(twice(&s, &s.scalar(1.5)?)?, 3.0);
    assert_eq!(
        twice(&s, Complex64::new(1.0, 2.0))?,
        Complex64::new(2.0, 4.0)
    );

    let mut z = s.upload(&[5.0, 6.0, 7.0])?;
    let how = Clip {
        is_on: true,
        most: 5.5,
    };
    clip(&s, 2, how, &mut z)?;
    assert_holds(&s, &z, &[5.0, 5.5, 7.0], "a count and a struct");
    Ok(())
}

#[test]
fn a_graph_freezes_a_value_and_follows_a_device_scalar() -> Outcome {
    let s = stream();
    let (x, mut y) = (s.upload(&[1.0f64])?, s.zeros(1)?);
    let mut alpha = s.scalar(0.0)?;
    let graph = s.capture(|s| {
        axpy(s, 2.0, &x, &mut y)?;
        axpy(s, &alpha, &x, &mut y)
    })?;
    for value in [10.0, 100.0] {
        s.set(&mut alpha, value)?;
        // These take the memory of any scalar that the graph has let go of.
        assert_eq!(twice(&s, 7.0)?, 14.0);
        graph.launch(&s)?;
    }
    assert_holds(&s, &y, &[114.0], "two launches");
    Ok(())
}

#[test]
fn the_cpu_runs_on_lent_slices_in_place() -> Outcome {
    let s = Device::cpu()?.stream()?;
    let x = numbers::<Complex32>(100_001, 1);
    let mut y = numbers::<Complex32>(100_001, 2);
    let alpha = Complex32::new(2.0, 1.0);
    let mut wanted = y.clone();
    for i in 1..y.len() {
        wanted[i] += alpha * x[i];
    }
    let lent = s.lend(&x)?;
    assert_eq!(lent.as_ptr(), x.as_ptr());
    axpy(&s, alpha, &lent.slice(1..)?, &mut s.lend_mut(&mut y[1..])?)?;
    assert_eq!(y, wanted);

    axpy::<f64>(&s, 1.0, &s.lend(&[])?, &mut s.lend_mut(&mut [])?)
}

#[test]
fn the_library_takes_lent_slices() -> Outcome {
    let s = Device::cpu()?.stream()?;
    let a = CsrMatrix::from_host(&s, (2, 2), &[0, 2, 3], &[0, 1, 1], &[1.0, 2.0, 3.0], Zero)?;
    let mut y = [0.0; 2];
    let x = s.lend(&[10.0, 100.0])?;
    a.multiply(&s, Operation::None, 1.0, &x, 0.0, &mut s.lend_mut(&mut y)?)?;
    assert_eq!(y, [210.0, 300.0]);
    Ok(())
}

#[test]
fn a_call_that_writes_a_lent_slice_reports_the_fault() -> Outcome {
    let s = Device::cpu()?.stream()?;
    let (short, mut y) = (s.upload(&[1.0])?, [0.0; 2]);
    let launch = axpy(&s, 1.0, &short, &mut s.lend_mut(&mut y)?);
    assert_says(launch, &["out of range for `x`"]);
    s.synchronize()?;

    // The fault may be another stream's, and come with the data.
    let mut spoiled = s.zeros(2)?;
    axpy(&Device::cpu()?.stream()?, 1.0, &short, &mut spoiled)?;
    let copy = s.copy(&mut s.lend_mut(&mut y)?, &spoiled);
    assert_says(copy, &["out of range for `x`"]);
    Ok(())
}

#[test]
fn no_graph_keeps_a_lent_slice() -> Outcome {
    let s = Device::cpu()?.stream()?;
    let (mut host, mut buffer) = ([1.0; 2], s.zeros::<f64>(2)?);
    let mut lent = s.lend_mut(&mut host)?;
    let captures = [
        s.capture(|s| axpy(s, 1.0, &lent.slice(..)?, &mut buffer)),
        s.capture(|s| s.copy(&mut lent, &buffer)),
        s.capture(|s| s.clear(&mut lent)),
    ];
    for capture in captures {
        let error = assert_says(capture, &["lent", "upload"]);
        assert_eq!(error.kind(), ErrorKind::Capture);
    }

    // Nor does one whose closure passes over the error.
    let graph = s.capture(|s| s.clear(&mut lent).or(Ok(())))?;
    graph.launch(&s)?;
    assert_eq!(host, [1.0; 2]);
    Ok(())
}

#[test]
fn only_the_cpu_takes_a_lent_slice() -> Outcome {
    let (s, cpu) = (stream(), Device::cpu()?.stream()?);
    let launch = axpy(&s, 1.0, &cpu.lend(&[1.0])?, &mut s.zeros(1)?);
    if s.device() == cpu.device() {
        return launch;
    }
    assert_says(launch, &["`x` belongs to another device"]);
    assert_says(s.lend(&[1.0]), &["lend", "`upload`"]);
    assert_says(s.lend_mut(&mut [1.0]), &["lend_mut", "`upload`"]);
    Ok(())
}
