//! `rocsparse_mat_info`: what one step of a routine keeps for the next, such as the row plan of `csrmv_analysis`.

use std::ptr;
use std::sync::Arc;

use sparse_kernels::prelude::*;

use crate::check::{self, Raw, Sizes};
use crate::combination::Terms;
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::pivots::Pivots;
use crate::status::{Result, Status};

#[derive(Clone, Default)]
pub struct Info {
    csrmv: Option<Analysis>,
    pub pivots: Pivots,
    pub terms: Option<Terms>,
}

#[derive(Clone)]
struct Analysis {
    offsets: Arc<Offsets<i32>>,
    // What it was made for, to be compared and never followed.
    op: Operation,
    sizes: Sizes,
    descr: *const Descriptor,
    arrays: [Raw<i32>; 2],
}

impl Info {
    /// The plan for a plain product, if there is one. That of another matrix is refused.
    pub fn offsets(
        &self,
        sizes: Sizes,
        descr: &Descriptor,
        arrays: [Raw<i32>; 2],
    ) -> Result<Option<&Offsets<i32>>> {
        let Some(analysis) = &self.csrmv else {
            return Ok(None);
        };
        if analysis.op != Operation::None {
            Status::InvalidValue.because("`info` was analysed for another operation")
        } else if analysis.sizes != sizes {
            Status::InvalidSize.because("`info` was analysed for other sizes")
        } else if !ptr::eq(analysis.descr, descr) {
            Status::InvalidValue.because("`info` was analysed for another descriptor")
        } else if analysis.arrays != arrays {
            Status::InvalidPointer.because("`info` was analysed for other index arrays")
        } else {
            Ok(Some(&analysis.offsets))
        }
    }
}

pub unsafe fn analyse<T>(
    handle: Option<&Handle>,
    trans: i32,
    m: i32,
    n: i32,
    nnz: i32,
    descr: Option<&Descriptor>,
    val: *const T,
    row_ptr: *const i32,
    col_ind: *const i32,
    info: Option<&mut Info>,
) -> Result {
    let handle = check::handle(handle)?;
    let descr = check::given("descr", descr)?;
    let info = check::given("info", info)?;
    let op = check::operation(trans)?;
    descr.check_for_csrmv(m == n)?;
    let sizes = check::sizes(m, n, nnz)?;
    if sizes.any_zero() {
        return Ok(());
    }
    let row_ptr = check::offsets("csr_row_ptr", row_ptr, sizes.rows)?;
    check::array("csr_val", val, sizes.nnz)?;
    let arrays = [row_ptr, check::array("csr_col_ind", col_ind, sizes.nnz)?];

    info.csrmv = None;
    // SAFETY: the ABI's contract.
    let (row_ptr, base) = (unsafe { handle.wrap(row_ptr)? }, descr.base()?);
    let offsets = Arc::new(handle.run(|stream| stream.offsets(&row_ptr, base))?);
    info.csrmv = Some(Analysis {
        offsets,
        op,
        sizes,
        descr,
        arrays,
    });
    Ok(())
}

pub fn clear(handle: Option<&Handle>, info: Option<&mut Info>) -> Result {
    check::handle(handle)?;
    check::given("info", info)?.csrmv = None;
    Ok(())
}
