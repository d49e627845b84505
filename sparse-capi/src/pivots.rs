//! What an info keeps of triangular solves and factorisations: which were analysed, and the first zero pivot.
//!
//! As in rocSPARSE, all of them share one zero pivot. An analysis sets it to the first row with no diagonal entry, a
//! solve or a factorisation can only lower it, and a solve with a unit diagonal forgets it.

use std::sync::Arc;

use sparse_kernels::prelude::*;

use crate::check;
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::info::Info;
use crate::matrix::Matrix;
use crate::matrix_kernels::{NO_ROW, find_missing_pivot, forget_row};
use crate::pointer::{Launched, Pointer};
use crate::reordered::Kept;
use crate::status::{Result, Status};

/// The triangle that a solve reads, and whether it transposes it.
#[derive(Clone, Copy, PartialEq)]
pub struct Sweep {
    pub is_upper: bool,
    pub is_transposed: bool,
}

impl Sweep {
    pub fn new(descr: &Descriptor, op: Operation) -> Sweep {
        Sweep {
            is_upper: descr.is_upper(),
            is_transposed: op != Operation::None,
        }
    }

    /// Whether the solve starts from the last row.
    pub fn is_backward(self) -> bool {
        self.is_upper != self.is_transposed
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Routine {
    Csrsv(Sweep),
    Csrsm(Sweep),
    Csrilu0,
    Csric0,
}

impl Routine {
    /// Whether `rocsparse_analysis_policy_reuse` takes the analysis of `earlier` for this routine's.
    fn can_reuse(self, earlier: Routine) -> bool {
        match (self.sweep(), earlier.sweep()) {
            (Some(own), Some(other)) => own == other,
            (Some(own), None) => !own.is_upper && !own.is_transposed,
            (None, Some(other)) => !other.is_backward(),
            (None, None) => true,
        }
    }

    fn sweep(self) -> Option<Sweep> {
        match self {
            Routine::Csrsv(sweep) | Routine::Csrsm(sweep) => Some(sweep),
            Routine::Csrilu0 | Routine::Csric0 => None,
        }
    }
}

/// The first rows with a bad pivot, each [`NO_ROW`] if there is none.
pub struct FirstRows {
    base: IndexBase,
    pub zero: DeviceScalar<usize>,
    /// Only IC(0) sets this.
    pub not_positive: DeviceScalar<usize>,
}

#[derive(Clone)]
struct Analysis {
    routine: Routine,
    pattern: Kept,
}

#[derive(Clone, Default)]
pub struct Pivots {
    analysed: Vec<Analysis>,
    /// A copy of an info shares these until one of the two writes them.
    first_rows: Option<Arc<FirstRows>>,
}

impl Pivots {
    pub fn analyse<T: Scalar>(
        &mut self,
        handle: &Handle,
        routine: Routine,
        may_reuse: bool,
        descr: &Descriptor,
        a: &Matrix<T>,
    ) -> Result {
        if may_reuse && self.has(routine) {
            return Ok(());
        }
        self.analysed.retain(|done| done.routine != routine);
        let is_reused = |done: &&Analysis| may_reuse && routine.can_reuse(done.routine);
        let pattern = match self.analysed.iter().find(is_reused) {
            Some(done) => done.pattern.clone(),
            None => handle.run(|stream| {
                let arrays = a.arrays::<i32>(stream, a.base)?;
                let first = self.first_rows(stream, a.base)?;
                let (ptr, col) = (&arrays.rows, &arrays.col);
                forget_row(stream, &mut first.not_positive)?;
                find_missing_pivot(stream, descr.is_unit(), ptr, col, &mut first.zero, a.base)?;
                match routine.sweep().is_some_and(|sweep| sweep.is_transposed) {
                    true => Kept::new::<T, i32>(stream, a, Operation::Transpose),
                    false => Ok(Kept::default()),
                }
            })?,
        };
        self.analysed.push(Analysis { routine, pattern });
        Ok(())
    }

    pub fn has(&self, routine: Routine) -> bool {
        self.analysed.iter().any(|done| done.routine == routine)
    }

    /// Refuses a routine that has not been analysed, and gives the pattern that its analysis kept.
    pub fn require(&self, routine: Routine) -> Result<Kept> {
        match self.analysed.iter().find(|done| done.routine == routine) {
            Some(done) => Ok(done.pattern.clone()),
            None => Status::InvalidPointer.because("`info` holds no analysis for this call"),
        }
    }

    /// The rows, to be written for a matrix under `base`.
    pub fn first_rows(&mut self, stream: &Stream, base: IndexBase) -> Launched<&mut FirstRows> {
        let shared = match &mut self.first_rows {
            Some(shared) => shared,
            none => none.insert(Arc::new(FirstRows {
                base,
                zero: stream.zero_scalar()?,
                not_positive: stream.zero_scalar()?,
            })),
        };
        if Arc::strong_count(shared) > 1 {
            *shared = Arc::new(FirstRows {
                base,
                zero: shared.zero.try_clone(stream)?,
                not_positive: shared.not_positive.try_clone(stream)?,
            });
        }
        let own = Arc::get_mut(shared).expect("no other info has these");
        own.base = base;
        Ok(own)
    }
}

/// Checks a `rocsparse_analysis_policy`, and tells whether it is `reuse`.
pub fn may_reuse(analysis: i32) -> Result<bool> {
    check::choice("analysis", analysis, 0, &[true, false])
}

/// Checks a `rocsparse_solve_policy`, which has one value.
pub fn check_policy(policy: i32) -> Result {
    check::choice("policy", policy, 0, &[()])
}

/// Forgets the analyses that `is_cleared` picks.
pub fn clear(
    handle: Option<&Handle>,
    info: Option<&mut Info>,
    is_cleared: impl Fn(Routine) -> bool,
) -> Result {
    check::handle(handle)?;
    let pivots = &mut check::given("info", info)?.pivots;
    pivots.analysed.retain(|done| !is_cleared(done.routine));
    Ok(())
}

/// Writes the first row that `read` finds, or -1, and gives it. A factorisation has none unless it is `analysed`.
fn report(
    handle: Option<&Handle>,
    info: Option<&Info>,
    position: Pointer<i32>,
    analysed: Option<Routine>,
    read: impl FnOnce(&Stream, &FirstRows) -> Launched<usize>,
) -> Result<Option<usize>> {
    let handle = check::handle(handle)?;
    let pivots = &check::given("info", info)?.pivots;
    position.required("position")?;
    let row = match &pivots.first_rows {
        Some(first) if analysed.is_none_or(|routine| pivots.has(routine)) => {
            let row = handle.run(|stream| read(stream, first))?;
            (row != NO_ROW).then(|| row + first.base.first())
        }
        _ => None,
    };
    position.put(handle, "position", row.map_or(-1, |row| row as i32))?;
    Ok(row)
}

pub fn zero_pivot(
    handle: Option<&Handle>,
    info: Option<&Info>,
    position: Pointer<i32>,
    analysed: Option<Routine>,
) -> Result {
    let read = |stream: &Stream, first: &FirstRows| stream.read(&first.zero);
    match report(handle, info, position, analysed, read)? {
        Some(row) => Status::ZeroPivot.because(format!("row {row} has a zero or missing pivot")),
        None => Ok(()),
    }
}

pub fn csric0_singular_pivot(
    handle: Option<&Handle>,
    info: Option<&Info>,
    position: Pointer<i32>,
) -> Result {
    let read = |stream: &Stream, first: &FirstRows| {
        let zero = stream.read(&first.zero)?;
        Ok(zero.min(stream.read(&first.not_positive)?))
    };
    report(handle, info, position, Some(Routine::Csric0), read).map(drop)
}
