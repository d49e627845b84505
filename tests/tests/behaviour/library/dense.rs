use crate::support::*;
use sparse_kernels::{
    axpby, axpy, dot, dotc, dotc_into, fill, nrm_inf, nrm1, nrm2, nrm2_into, scal,
};

#[test]
fn vectors_are_combined_as_on_the_host() -> Outcome {
    let s = &stream();
    let [x, y] = [1, 2].map(|seed| numbers::<Complex32>(1500, seed));
    let (alpha, beta) = (Complex32::new(2.0, -1.0), Complex32::new(0.0, 3.0));
    let pairs = || x.iter().zip(&y);
    let (on_x, mut on_y) = (s.upload(&x)?, s.upload(&y)?);

    assert_eq!(dot(s, &on_x, &on_y)?, pairs().map(|(x, y)| x * y).sum());
    let conjugated = pairs().map(|(x, y)| x.conj() * y).sum();
    assert_eq!(dotc(s, &on_x, &on_y)?, conjugated);
    let mut result = s.scalar(alpha)?;
    dotc_into(s, &on_x, &on_y, &mut result)?;
    assert_eq!(s.read(&result)?, conjugated);

    axpby(s, alpha, &on_x, beta, &mut on_y)?;
    axpy(s, beta, &on_x, &mut on_y)?;
    scal(s, alpha, &mut on_y)?;
    let wanted = Vec::from_iter(pairs().map(|(x, y)| alpha * (alpha * x + beta * y + beta * x)));
    assert_holds(s, &on_y, &wanted, "combined");

    fill(s, Complex32::new(f32::NAN, 0.0), &mut on_y)?;
    axpby(s, Complex32::ONE, &on_x, Complex32::ZERO, &mut on_y)?;
    assert_holds(s, &on_y, &x, "a zero beta");
    let launch = axpy(s, alpha, &on_x.slice(1..)?, &mut on_y);
    assert_faults(s, launch, &["differ in length"]);
    Ok(())
}

#[test]
fn norms_neither_overflow_nor_underflow() -> Outcome {
    fn check<T: Real>() -> Outcome {
        let s = &stream();
        let two = T::from_f64(2.0);
        let tiniest = T::MIN_POSITIVE * T::EPSILON;
        for unit in [T::ONE, tiniest, T::ONE / T::MIN_POSITIVE / two] {
            let times = |factor: f64| unit * T::from_f64(factor);
            let x = s.upload(&[times(3.0), T::ZERO, times(-4.0)])?;
            let norms = [nrm1(s, &x)?, nrm2(s, &x)?, nrm_inf(s, &x)?];
            assert_eq!(norms, [7.0, 5.0, 4.0].map(times));
        }
        assert_eq!(nrm2(s, &s.zeros::<T>(0)?)?, T::ZERO);
        assert_eq!(
            nrm2(s, &s.upload(&[T::ONE, T::NEG_INFINITY])?)?,
            T::INFINITY
        );
        let spoiled = s.upload(&[T::ONE, T::NAN])?;
        assert!(nrm2(s, &spoiled)?.is_nan() && nrm_inf(s, &spoiled)?.is_nan());
        Ok(())
    }
    check::<f32>()?;
    check::<f64>()?;

    let s = &stream();
    let (unit, mut norm) = (2.0f64.powi(1000), s.scalar(0.0)?);
    nrm2_into(s, &s.upload(&[Complex64::new(3.0, 4.0) * unit])?, &mut norm)?;
    assert_eq!(s.read(&norm)?, 5.0 * unit);
    Ok(())
}
