//! The symbols of `include/sparse_capi_solvers.h`.

use super::{C32, C64, Descr, H, Ints, MutInfo};
use crate::factor::Factorisation;
use crate::info::Info;
use crate::matrix::{Csr, ONLY};
use crate::object::Out;
use crate::pivots::{self, Routine};
use crate::pointer::{Pointer, Untyped};
use crate::status::{self, Status};
use crate::triangular::{self, Csrsm};

export! {
    rocsparse_scsrsv_buffer_size<f32>, rocsparse_dcsrsv_buffer_size<f64>,
    rocsparse_ccsrsv_buffer_size<C32>, rocsparse_zcsrsv_buffer_size<C64>
        => (h: H, trans: i32, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: Option<&Info>, out: Out<usize>)
        = triangular::csrsv_buffer_size;
    rocsparse_scsrsv_analysis<f32>, rocsparse_dcsrsv_analysis<f64>,
    rocsparse_ccsrsv_analysis<C32>, rocsparse_zcsrsv_analysis<C64>
        => (h: H, trans: i32, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, analysis: i32, policy: i32, buffer: Untyped)
        = triangular::csrsv_analysis;
    rocsparse_scsrsv_solve<f32>, rocsparse_dcsrsv_solve<f64>,
    rocsparse_ccsrsv_solve<C32>, rocsparse_zcsrsv_solve<C64>
        => (h: H, trans: i32, m: i32, nnz: i32, alpha: Pointer<T>, descr: Descr, val: Pointer<T>,
            ptr: Ints, col: Ints, info: MutInfo, x: Pointer<T>, y: Pointer<T>, policy: i32,
            buffer: Untyped)
        = triangular::csrsv_solve;
    rocsparse_csrsv_zero_pivot
        => (h: H, descr: Descr, info: Option<&Info>, position: Ints)
        = |h, _, info, position| pivots::zero_pivot(h, info, position, None);
    rocsparse_csrsv_clear
        => (h: H, descr: Descr, info: MutInfo)
        = triangular::csrsv_clear;

    rocsparse_scsrsm_buffer_size<f32>, rocsparse_dcsrsm_buffer_size<f64>,
    rocsparse_ccsrsm_buffer_size<C32>, rocsparse_zcsrsm_buffer_size<C64>
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, nrhs: i32, nnz: i32, alpha: Pointer<T>,
            descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints, b: Pointer<T>, ldb: i32,
            info: MutInfo, policy: i32, out: Out<usize>) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Csrsm { handle, trans_a, trans_b, m, nrhs, alpha, a, b, ldb, info };
            call.buffer_size(policy, out)
        };
    rocsparse_scsrsm_analysis<f32>, rocsparse_dcsrsm_analysis<f64>,
    rocsparse_ccsrsm_analysis<C32>, rocsparse_zcsrsm_analysis<C64>
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, nrhs: i32, nnz: i32, alpha: Pointer<T>,
            descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints, b: Pointer<T>, ldb: i32,
            info: MutInfo, analysis: i32, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Csrsm { handle, trans_a, trans_b, m, nrhs, alpha, a, b, ldb, info };
            call.analysis(analysis, policy, buffer)
        };
    rocsparse_scsrsm_solve<f32>, rocsparse_dcsrsm_solve<f64>,
    rocsparse_ccsrsm_solve<C32>, rocsparse_zcsrsm_solve<C64>
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, nrhs: i32, nnz: i32, alpha: Pointer<T>,
            descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints, b: Pointer<T>, ldb: i32,
            info: MutInfo, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Csrsm { handle, trans_a, trans_b, m, nrhs, alpha, a, b, ldb, info };
            call.solve(policy, buffer)
        };
    rocsparse_csrsm_zero_pivot
        => (h: H, info: Option<&Info>, position: Ints) {
            pivots::zero_pivot(h, info, position, None)
        };
    rocsparse_csrsm_clear
        => (h: H, info: MutInfo) {
            pivots::clear(h, info, |done| matches!(done, Routine::Csrsm(_)))
        };

    rocsparse_scsrilu0_buffer_size<f32>, rocsparse_dcsrilu0_buffer_size<f64>,
    rocsparse_ccsrilu0_buffer_size<C32>, rocsparse_zcsrilu0_buffer_size<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, out: Out<usize>) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csrilu0, handle, m, a, info };
            call.buffer_size(out)
        };
    rocsparse_scsrilu0_analysis<f32>, rocsparse_dcsrilu0_analysis<f64>,
    rocsparse_ccsrilu0_analysis<C32>, rocsparse_zcsrilu0_analysis<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, analysis: i32, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csrilu0, handle, m, a, info };
            call.analysis(analysis, policy, buffer)
        };
    rocsparse_scsrilu0<f32>, rocsparse_dcsrilu0<f64>,
    rocsparse_ccsrilu0<C32>, rocsparse_zcsrilu0<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csrilu0, handle, m, a, info };
            call.compute(policy, buffer)
        };
    rocsparse_csrilu0_zero_pivot
        => (h: H, info: Option<&Info>, position: Ints) {
            pivots::zero_pivot(h, info, position, Some(Routine::Csrilu0))
        };
    rocsparse_csrilu0_clear
        => (h: H, info: MutInfo) {
            pivots::clear(h, info, |done| done == Routine::Csrilu0)
        };

    rocsparse_scsric0_buffer_size<f32>, rocsparse_dcsric0_buffer_size<f64>,
    rocsparse_ccsric0_buffer_size<C32>, rocsparse_zcsric0_buffer_size<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, out: Out<usize>) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csric0, handle, m, a, info };
            call.buffer_size(out)
        };
    rocsparse_scsric0_analysis<f32>, rocsparse_dcsric0_analysis<f64>,
    rocsparse_ccsric0_analysis<C32>, rocsparse_zcsric0_analysis<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, analysis: i32, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csric0, handle, m, a, info };
            call.analysis(analysis, policy, buffer)
        };
    rocsparse_scsric0<f32>, rocsparse_dcsric0<f64>,
    rocsparse_ccsric0<C32>, rocsparse_zcsric0<C64>
        => (handle: H, m: i32, nnz: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            info: MutInfo, policy: i32, buffer: Untyped) {
            let a = Csr::new(ONLY, descr, nnz, val, ptr, col);
            let call = Factorisation { routine: Routine::Csric0, handle, m, a, info };
            call.compute(policy, buffer)
        };
    rocsparse_csric0_zero_pivot
        => (h: H, info: Option<&Info>, position: Ints) {
            pivots::zero_pivot(h, info, position, Some(Routine::Csric0))
        };
    rocsparse_csric0_clear
        => (h: H, info: MutInfo) {
            pivots::clear(h, info, |done| done == Routine::Csric0)
        };
    rocsparse_csric0_singular_pivot
        => (h: H, info: Option<&Info>, position: Ints)
        = pivots::csric0_singular_pivot;
}
