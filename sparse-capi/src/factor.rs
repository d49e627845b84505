//! `csrilu0` and `csric0`: incomplete factorisations in place.

use sparse_kernels::loops::{csr_diagonal, factor_ic0, factor_ilu0, find_diagonals};
use sparse_kernels::prelude::*;

use crate::check;
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::info::Info;
use crate::matrix::{Arrays, Csr, Matrix};
use crate::matrix_kernels::{replace_zero_pivots, require_rising_columns};
use crate::object::{Out, give_buffer_size};
use crate::overlap;
use crate::pivots::{self, FirstRows, Routine};
use crate::pointer::{Launched, Untyped};
use crate::status::Result;

/// The arguments that the three steps of either factorisation start with.
pub struct Factorisation<'a, T> {
    pub routine: Routine,
    pub handle: Option<&'a Handle>,
    pub m: i32,
    pub a: Csr<'a, T>,
    pub info: Option<&'a mut Info>,
}

/// Those arguments, checked.
struct Checked<'a, T> {
    routine: Routine,
    handle: &'a Handle,
    descr: &'a Descriptor,
    a: Matrix<T>,
    info: &'a mut Info,
}

impl<'a, T: Scalar> Factorisation<'a, T> {
    fn check(self) -> Result<Checked<'a, T>> {
        let handle = check::handle(self.handle)?;
        let rows = check::size("m", self.m)?;
        self.a.nnz()?;
        let descr = self.a.descr()?;
        descr.check_general_and_sorted()?;
        Ok(Checked {
            routine: self.routine,
            handle,
            descr,
            a: self.a.matrix(rows, rows)?,
            info: check::given("info", self.info)?,
        })
    }

    pub fn buffer_size(self, out: Out<usize>) -> Result {
        give_buffer_size(out, self.check()?.a.sizes.rows > 0)
    }

    pub fn analysis(self, analysis: i32, policy: i32, buffer: Untyped) -> Result {
        let call = self.check()?;
        let may_reuse = pivots::may_reuse(analysis)?;
        pivots::check_policy(policy)?;
        if call.a.sizes.rows == 0 {
            return Ok(());
        }
        buffer.required("temp_buffer")?;
        (call.info.pivots).analyse(call.handle, call.routine, may_reuse, call.descr, &call.a)
    }

    pub fn compute(self, policy: i32, buffer: Untyped) -> Result {
        // With no rows, rocSPARSE checks the other arguments only for IC(0).
        if self.routine == Routine::Csrilu0 && self.m == 0 {
            return check::handle(self.handle).map(drop);
        }
        let Checked {
            routine,
            handle,
            a,
            info,
            ..
        } = self.check()?;
        pivots::check_policy(policy)?;
        if a.sizes.rows == 0 {
            return Ok(());
        }
        buffer.required("temp_buffer")?;
        info.pivots.require(routine)?;
        overlap::refuse(&[a.val.extent()], &[a.rows.extent(), a.col.extent()])?;
        handle.run(|stream| factorise(stream, routine, &a, info.pivots.first_rows(stream, a.base)?))
    }
}

fn factorise<T: Scalar>(
    stream: &Stream,
    routine: Routine,
    a: &Matrix<T>,
    first: &mut FirstRows,
) -> Launched {
    let base = a.base;
    let Arrays { rows, col, mut val } = a.arrays::<i32>(stream, base)?;
    let mut diag = stream.uninit(a.sizes.rows)?;
    let mut all_rise = stream.zero_scalar()?;
    find_diagonals(stream, &rows, &col, &mut diag, &mut all_rise, base)?;
    require_rising_columns(stream, &all_rise)?;
    if routine == Routine::Csrilu0 {
        factor_ilu0(stream, &rows, &diag, &col, &mut val, base)?;
    } else {
        let not_positive = &mut first.not_positive;
        factor_ic0(stream, &rows, &diag, &col, &mut val, not_positive, base)?;
    }
    let mut pivots = stream.uninit(a.sizes.rows)?;
    csr_diagonal(stream, &rows, &col, &val, &mut pivots, base)?;
    replace_zero_pivots(stream, &mut pivots, &mut first.zero)
}
