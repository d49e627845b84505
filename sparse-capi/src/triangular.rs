//! Triangular solves: the work that all of them share, `csrsv` and `csrsm`.

use sparse_kernels::loops::{csr_diagonal, solve_columns, solve_lower, solve_upper};
use sparse_kernels::prelude::*;

use crate::check;
use crate::dense::{Dense, Layout};
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::info::Info;
use crate::matrix::{Csr, Matrix, ONLY};
use crate::matrix_kernels::{forget_row, replace_zero_pivots};
use crate::object::{Out, give_buffer_size};
use crate::overlap;
use crate::pivots::{self, Routine, Sweep};
use crate::pointer::{Factor, Launched, Pointer, Untyped};
use crate::reordered::Kept;
use crate::status::{Result, Status};

/// `op(A) * X = alpha * B`, for the triangle of `A` that `descr` names. `X` may overlap `B`.
pub struct System<'a, T> {
    pub op: Operation,
    pub descr: &'a Descriptor,
    pub a: Matrix<T>,
    pub alpha: Factor<T>,
    pub b: Dense<T>,
    pub x: Dense<T>,
}

impl<T: Scalar> System<'_, T> {
    pub fn check_overlap(&self) -> Result {
        overlap::refuse(&[self.x.extent()], &self.a.extents())
    }

    /// A zero pivot counts as one, and lowers `first_zero`. A `pattern` of another matrix is passed over.
    pub fn solve<I: SparseIndex>(
        &self,
        stream: &Stream,
        pattern: &Kept,
        first_zero: &mut DeviceScalar<usize>,
    ) -> Launched {
        if let Some(kept) = pattern.of::<T, I>(&self.a, self.op) {
            let val = kept.values(stream, &self.a, self.op)?;
            return self.substitute(stream, &kept.ptr, &kept.col, &val, first_zero);
        }
        let a = self.a.csr::<I>(stream, self.op)?;
        self.substitute(stream, &a.rows, &a.col, &a.val, first_zero)
    }

    /// Takes the arrays of `op(A)`.
    fn substitute<I: SparseIndex>(
        &self,
        stream: &Stream,
        ptr: &Buffer<I>,
        col: &Buffer<I>,
        val: &Buffer<T>,
        first_zero: &mut DeviceScalar<usize>,
    ) -> Launched {
        let base = self.a.base;
        let mut pivots = stream.uninit(0)?;
        if self.descr.is_unit() {
            forget_row(stream, first_zero)?;
        } else {
            pivots = stream.uninit(self.x.rows)?;
            csr_diagonal(stream, ptr, col, val, &mut pivots, base)?;
            replace_zero_pivots(stream, &mut pivots, first_zero)?;
        }

        let mut x = self.b.packed_copy(stream, self.alpha)?;
        match (self.x.cols, Sweep::new(self.descr, self.op).is_backward()) {
            (1, false) => solve_lower(stream, ptr, col, val, &pivots, &mut x, base)?,
            (1, true) => solve_upper(stream, ptr, col, val, &pivots, &mut x, base)?,
            (n, is_upper) => {
                solve_columns(stream, is_upper, n, ptr, col, val, &pivots, &mut x, base)?;
            }
        }
        let (one, zero) = (Factor::known(T::ONE), Factor::known(T::ZERO));
        self.x.unpack(stream, one, &x, zero)
    }

    fn solve_with(&self, handle: &Handle, info: &mut Info, routine: Routine) -> Result {
        let pattern = info.pivots.require(routine)?;
        self.check_overlap()?;
        handle.run(|stream| {
            let first = info.pivots.first_rows(stream, self.a.base)?;
            self.solve::<i32>(stream, &pattern, &mut first.zero)
        })
    }
}

/// The checks of `csrsv` that follow those of its enums. Gives the number of rows.
fn check_csrsv(descr: &Descriptor, m: i32, nnz: i32) -> Result<usize> {
    descr.check_general_and_sorted()?;
    Ok(check::sizes(m, m, nnz)?.rows)
}

pub fn csrsv_buffer_size<T: Scalar>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    nnz: i32,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    info: Option<&Info>,
    out: Out<usize>,
) -> Result {
    check::handle(handle)?;
    let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
    let descr = a.descr()?;
    check::given("info", info)?;
    check::operation(trans)?;
    let rows = check_csrsv(descr, m, nnz)?;
    if rows > 0 {
        a.matrix(rows, rows)?;
    }
    give_buffer_size(out, rows > 0)
}

pub fn csrsv_analysis<T: Scalar>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    nnz: i32,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    info: Option<&mut Info>,
    analysis: i32,
    policy: i32,
    buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
    let descr = a.descr()?;
    let info = check::given("info", info)?;
    let op = check::operation(trans)?;
    let may_reuse = pivots::may_reuse(analysis)?;
    pivots::check_policy(policy)?;
    let rows = check_csrsv(descr, m, nnz)?;
    if rows == 0 {
        return Ok(());
    }
    buffer.required("temp_buffer")?;
    let a = a.matrix(rows, rows)?;
    let routine = Routine::Csrsv(Sweep::new(descr, op));
    info.pivots.analyse(handle, routine, may_reuse, descr, &a)
}

pub fn csrsv_solve<T: Scalar>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    nnz: i32,
    alpha: Pointer<T>,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    info: Option<&mut Info>,
    x: Pointer<T>,
    y: Pointer<T>,
    policy: i32,
    buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
    let descr = a.descr()?;
    let info = check::given("info", info)?;
    let op = check::operation(trans)?;
    pivots::check_policy(policy)?;
    let rows = check_csrsv(descr, m, nnz)?;
    if rows == 0 {
        return Ok(());
    }
    let system = System {
        op,
        descr,
        b: Dense::vector(x.array("x", rows)?),
        x: Dense::vector(y.array("y", rows)?),
        a: a.matrix(rows, rows)?,
        alpha: alpha.factor(handle, "alpha")?,
    };
    buffer.required("temp_buffer")?;
    system.solve_with(handle, info, Routine::Csrsv(Sweep::new(descr, op)))
}

pub fn csrsv_clear(
    handle: Option<&Handle>,
    descr: Option<&Descriptor>,
    info: Option<&mut Info>,
) -> Result {
    check::handle(handle)?;
    check::given("descr", descr)?;
    pivots::clear(handle, info, |done| matches!(done, Routine::Csrsv(_)))
}

/// The arguments that the three steps of `csrsm` start with.
pub struct Csrsm<'a, T> {
    pub handle: Option<&'a Handle>,
    pub trans_a: i32,
    pub trans_b: i32,
    pub m: i32,
    pub nrhs: i32,
    pub alpha: Pointer<T>,
    pub a: Csr<'a, T>,
    pub b: Pointer<T>,
    pub ldb: i32,
    pub info: Option<&'a mut Info>,
}

impl<'a, T: Scalar> Csrsm<'a, T> {
    /// `None` if there is nothing to solve. `check_policies` takes its turn among the checks.
    fn check(
        self,
        check_policies: impl FnOnce() -> Result,
    ) -> Result<Option<(&'a Handle, System<'a, T>, &'a mut Info)>> {
        let handle = check::handle(self.handle)?;
        let op = check::operation(self.trans_a)?;
        let op_b = check::operation(self.trans_b)?;
        let rows = check::size("m", self.m)?;
        let cols = check::size("nrhs", self.nrhs)?;
        self.a.nnz()?;
        let layout = Layout::column_major(check::size("ldb", self.ldb)?, op_b);
        let least = if layout.by_rows { cols } else { rows };
        if layout.ld < least {
            let cause = format!("`ldb` is {}, but must be at least {least}", layout.ld);
            return Status::InvalidSize.because(cause);
        }
        if rows == 0 || cols == 0 {
            return Ok(None);
        }
        let descr = self.a.descr()?;
        descr.check_general_and_sorted()?;
        let a = self.a.matrix(rows, rows)?;
        let info = check::given("info", self.info)?;
        check_policies()?;
        let alpha = self.alpha.factor(handle, "alpha")?;
        let x = Dense::new("B", self.b, (rows, cols), layout)?;
        let b = x.conjugated_by(op_b);
        let system = System {
            op,
            descr,
            a,
            alpha,
            b,
            x,
        };
        Ok(Some((handle, system, info)))
    }

    pub fn buffer_size(self, policy: i32, out: Out<usize>) -> Result {
        let checked = self.check(|| pivots::check_policy(policy))?;
        give_buffer_size(out, checked.is_some())
    }

    pub fn analysis(self, analysis: i32, policy: i32, buffer: Untyped) -> Result {
        let check_policies = || pivots::may_reuse(analysis).and(pivots::check_policy(policy));
        let Some((handle, system, info)) = self.check(check_policies)? else {
            return Ok(());
        };
        buffer.required("temp_buffer")?;
        let routine = Routine::Csrsm(Sweep::new(system.descr, system.op));
        let may_reuse = pivots::may_reuse(analysis)?;
        (info.pivots).analyse(handle, routine, may_reuse, system.descr, &system.a)
    }

    pub fn solve(self, policy: i32, buffer: Untyped) -> Result {
        let Some((handle, system, info)) = self.check(|| pivots::check_policy(policy))? else {
            return Ok(());
        };
        buffer.required("temp_buffer")?;
        let sweep = Sweep::new(system.descr, system.op);
        // rocSPARSE hands one right-hand side to `csrsv`, whose analysis then serves.
        let routine = match system.x.cols == 1 && !info.pivots.has(Routine::Csrsm(sweep)) {
            true => Routine::Csrsv(sweep),
            false => Routine::Csrsm(sweep),
        };
        system.solve_with(handle, info, routine)
    }
}
