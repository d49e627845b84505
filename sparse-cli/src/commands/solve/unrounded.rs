//! Keeps the files' values through a solve in single precision. Rounding them can turn an ill-conditioned
//! system into another, whose solution is no answer.

use anyhow::{Context, Result, ensure};
use sparse_kernels::Complex64;
use sparse_kernels::market::Triplets;
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Identity, Method, Options, Solver, Status};

use super::system::{System, read_system};
use crate::files::Input;

pub struct Unrounded<I>(System<Complex64, I>);

impl<I: SparseIndex> Unrounded<I> {
    /// Also gives the system in `T`.
    pub fn read<T: Scalar>(a: Input, b: Option<Input>) -> Result<(Self, System<T, I>)> {
        let names = [&a, b.as_ref().unwrap_or(&a)].map(|input| input.name.clone());
        let exact = read_system::<Complex64, I>(a, b)?;
        let [values, b] = [&exact.a.values, &exact.b].map(|values| rounded(values));
        let a = Triplets {
            rows: exact.a.rows,
            cols: exact.a.cols,
            row_ind: exact.a.row_ind.clone(),
            col_ind: exact.a.col_ind.clone(),
            values: values.context(names[0].clone())?,
        };
        let b = b.context(names[1].clone())?;
        Ok((Unrounded(exact), System { a, b }))
    }

    /// Makes the test of convergence for each column of `x`.
    pub fn confirm(self, x: &[Complex64], tolerance: f64) -> Result<()> {
        let System { a, b } = self.0;
        let stream = &Device::cpu()?.stream()?;
        let rows = a.rows.max(1);
        let a = a.upload(stream)?.to_csr(stream)?;
        let mut options = Options::default();
        options.tolerance = Some(tolerance);
        options.max_steps = Some(0);
        let identity = Identity::new(stream, a.rows())?;
        let mut tester = Solver::new(stream, Method::BiCgStab, &a, identity, &options)?;
        for (b, x) in b.chunks(rows).zip(x.chunks(rows)) {
            let report = tester.solve(stream, &stream.upload(b)?, &mut stream.upload(x)?)?;
            ensure!(
                report.status == Status::Converged,
                "rounding to single precision changes the problem: with the values as written the relative residual is {:.2e}, \
                 so solve it in double precision",
                report.residual.max(report.row_scaled_residual)
            );
        }
        Ok(())
    }
}

fn rounded<T: Scalar>(values: &[Complex64]) -> Result<Vec<T>> {
    let part = |part: f64| {
        let fits = (part as f32).is_normal() || !part.is_finite() || part == 0.0;
        ensure!(fits, "`{part:e}` does not fit single precision");
        Ok(T::Real::from_f64(part))
    };
    let whole = |value: &Complex64| Ok(T::from_parts(part(value.re)?, part(value.im)?));
    values.iter().map(whole).collect()
}
