//! Marked types that come from elsewhere.

use super::*;
use geometry::{Span, farther};
use sparse_tests::shapes::{self, Ball as Sphere};

mod geometry {
    use sparse_core::prelude::*;

    #[sparse_type]
    pub type Length = f32;

    #[sparse_type]
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub struct Span<T>(pub T, pub T);

    /// Only a helper's body uses it, and no buffer could hold it.
    #[sparse_type]
    struct Search {
        best: Option<(Length, usize)>,
    }

    #[sparse_fn]
    pub fn farther(a: Span<Length>, b: Option<Span<Length>>) -> Option<usize> {
        let mut search = Search { best: None };
        if let Some(other @ Span(start, _)) = b {
            search.best = Some((start, if other > a { 1 } else { 0 }));
        }
        search.best.map(|(_, which)| which)
    }
}

#[test]
fn aliases_and_generic_structs_work_in_kernels_and_on_the_host() -> Outcome {
    const UNIT: Span<f32> = Span(0.0, 1.0);
    #[sparse_kernel]
    fn hull<T: Real>(spans: &[Span<T>], margin: geometry::Length) -> (Span<T>, Option<usize>) {
        let mut hull = Span(T::MAX, T::MIN);
        for &Span(start, end) in spans {
            hull = Span(hull.0.min(start), hull.1.max(end));
        }
        (hull, farther(UNIT, Some(Span(0.0, margin))))
    }
    let s = stream();
    let spans = s.upload(&[Span(1.0, 2.0), Span(-3.0, 0.5)])?;
    assert_eq!(hull(&s, &spans, 2.0)?, (Span(-3.0, 2.0), Some(1)));
    assert_eq!(farther(UNIT, Some(Span(0.0, 0.5))), Some(0));
    assert_eq!(farther(UNIT, None), None);
    Ok(())
}

#[test]
fn a_struct_of_another_crate_brings_its_private_lengths_and_types() -> Outcome {
    #[sparse_kernel]
    fn reach(balls: &[Sphere], out: &mut [f64]) {
        for (out, ball) in out.iter_mut().zip(balls) {
            *out = shapes::reach(*ball) + ball.centre.len() as f64;
        }
    }
    let ball = Sphere {
        centre: [3.0, 0.0, 4.0],
        radius: 0.5,
    };
    let s = stream();
    let mut out = s.zeros(2)?;
    reach(
        &s,
        &s.upload(&[
            ball,
            Sphere {
                radius: 2.0,
                ..ball
            },
        ])?,
        &mut out,
    )?;
    assert_eq!(s.download(&out)?, [8.5, 10.0]);
    assert_eq!(shapes::reach(ball), 5.5);
    Ok(())
}

#[test]
fn a_helper_may_have_a_capital() -> Outcome {
    #[sparse_fn]
    #[allow(non_snake_case)]
    fn H(v: f32) -> f32 {
        if v < 0.0 { 0.0 } else { 1.0 }
    }
    #[sparse_kernel]
    fn step(v: f32) -> f32 {
        H(v)
    }
    assert_eq!(step(&stream(), 2.0)?, H(2.0));
    Ok(())
}
