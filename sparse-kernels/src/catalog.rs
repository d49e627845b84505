//! The list of the library's kernels.

use crate::matrix::{duplicates, plan};
use crate::{cg, check, convergence, convert, level1, product};
use sparse_core::Kernel;

/// Every kernel that the library has in the kernel language, those behind its matrices and its solver too.
pub fn kernels() -> Vec<&'static Kernel> {
    vec![
        level1::gthr::KERNEL,
        level1::gthrz::KERNEL,
        level1::sctr::KERNEL,
        level1::axpyi::KERNEL,
        level1::roti::KERNEL,
        level1::doti::KERNEL,
        level1::dotci::KERNEL,
        level1::doti_into::KERNEL,
        level1::dotci_into::KERNEL,
        convert::coo_permute::KERNEL,
        convert::csr_to_coo::KERNEL,
        convert::coo_to_csr::KERNEL,
        product::kernels::csrmv::KERNEL,
        product::kernels::csrmv_transpose::KERNEL,
        product::kernels::coomv::KERNEL,
        product::kernels::csrmm::KERNEL,
        product::kernels::sddmm::KERNEL,
        product::kernels::scale_output::KERNEL,
        convergence::precise_residual::KERNEL,
        convergence::measure_residual::KERNEL,
        cg::diagonal::invert_diagonal::KERNEL,
        cg::decide::cg_start::KERNEL,
        cg::decide::cg_decide::KERNEL,
        cg::step::cg_step::KERNEL,
        check::first_outside::KERNEL,
        check::first_repeated::KERNEL,
        duplicates::find_runs::KERNEL,
        duplicates::sum_runs::KERNEL,
        plan::gather_conjugates::KERNEL,
    ]
}
