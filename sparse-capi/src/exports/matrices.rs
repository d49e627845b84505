//! The symbols of `include/sparse_capi_matrices.h`.

use super::{C32, C64, Descr, H, Ints, MutInfo};
use crate::csrgeam::Csrgeam;
use crate::csrgemm::Csrgemm;
use crate::info::{self, Info};
use crate::matrix::{A, B, C, Csr, D};
use crate::object::Out;
use crate::pointer::{Pointer, Untyped};
use crate::status::{self, Status};
use crate::{block, dense_product};

export! {
    rocsparse_scsrmm<f32>, rocsparse_dcsrmm<f64>,
    rocsparse_ccsrmm<C32>, rocsparse_zcsrmm<C64>
        => (h: H, trans_a: i32, trans_b: i32, m: i32, n: i32, k: i32, nnz: i32, alpha: Pointer<T>,
            descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints, b: Pointer<T>, ldb: i32,
            beta: Pointer<T>, c: Pointer<T>, ldc: i32)
        = dense_product::csrmm;
    rocsparse_scsr2dense<f32>, rocsparse_dcsr2dense<f64>,
    rocsparse_ccsr2dense<C32>, rocsparse_zcsr2dense<C64>
        => (h: H, m: i32, n: i32, descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints,
            dense: Pointer<T>, ld: i32)
        = dense_product::csr2dense;

    // The steps that count entries take no values, so any type of them will do.
    rocsparse_csrgeam_nnz
        => (handle: H, m: i32, n: i32, descr_a: Descr, nnz_a: i32, ptr_a: Ints, col_a: Ints,
            descr_b: Descr, nnz_b: i32, ptr_b: Ints, col_b: Ints, descr_c: Descr, ptr_c: Ints,
            nnz_c: Ints) {
            let a = Csr::pattern(A, descr_a, nnz_a, ptr_a, col_a);
            let b = Csr::pattern(B, descr_b, nnz_b, ptr_b, col_b);
            let c = Csr::<f32>::pattern(C, descr_c, 0, ptr_c, Pointer::NULL);
            Csrgeam { handle, m, n, a, b, c }.nnz(nnz_c)
        };
    rocsparse_scsrgeam<f32>, rocsparse_dcsrgeam<f64>,
    rocsparse_ccsrgeam<C32>, rocsparse_zcsrgeam<C64>
        => (handle: H, m: i32, n: i32, alpha: Pointer<T>, descr_a: Descr, nnz_a: i32,
            val_a: Pointer<T>, ptr_a: Ints, col_a: Ints, beta: Pointer<T>, descr_b: Descr,
            nnz_b: i32, val_b: Pointer<T>, ptr_b: Ints, col_b: Ints, descr_c: Descr,
            val_c: Pointer<T>, ptr_c: Ints, col_c: Ints) {
            let a = Csr::new(A, descr_a, nnz_a, val_a, ptr_a, col_a);
            let b = Csr::new(B, descr_b, nnz_b, val_b, ptr_b, col_b);
            let c = Csr::new(C, descr_c, 0, val_c, ptr_c, col_c);
            Csrgeam { handle, m, n, a, b, c }.compute(alpha, beta)
        };

    rocsparse_scsrgemm_buffer_size<f32>, rocsparse_dcsrgemm_buffer_size<f64>,
    rocsparse_ccsrgemm_buffer_size<C32>, rocsparse_zcsrgemm_buffer_size<C64>
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, n: i32, k: i32, alpha: Pointer<T>,
            descr_a: Descr, nnz_a: i32, ptr_a: Ints, col_a: Ints, descr_b: Descr, nnz_b: i32,
            ptr_b: Ints, col_b: Ints, beta: Pointer<T>, descr_d: Descr, nnz_d: i32, ptr_d: Ints,
            col_d: Ints, info: MutInfo, out: Out<usize>) {
            let a = Csr::pattern(A, descr_a, nnz_a, ptr_a, col_a);
            let b = Csr::pattern(B, descr_b, nnz_b, ptr_b, col_b);
            let d = Csr::pattern(D, descr_d, nnz_d, ptr_d, col_d);
            let call = Csrgemm { handle, trans_a, trans_b, m, n, k, a, b, d };
            call.buffer_size(alpha, beta, info, out)
        };
    rocsparse_csrgemm_nnz
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, n: i32, k: i32, descr_a: Descr,
            nnz_a: i32, ptr_a: Ints, col_a: Ints, descr_b: Descr, nnz_b: i32, ptr_b: Ints,
            col_b: Ints, descr_d: Descr, nnz_d: i32, ptr_d: Ints, col_d: Ints, descr_c: Descr,
            ptr_c: Ints, nnz_c: Ints, info: Option<&Info>, buffer: Untyped) {
            let a = Csr::pattern(A, descr_a, nnz_a, ptr_a, col_a);
            let b = Csr::pattern(B, descr_b, nnz_b, ptr_b, col_b);
            let d = Csr::pattern(D, descr_d, nnz_d, ptr_d, col_d);
            let c = Csr::<f32>::pattern(C, descr_c, 0, ptr_c, Pointer::NULL);
            let call = Csrgemm { handle, trans_a, trans_b, m, n, k, a, b, d };
            call.nnz(c, nnz_c, info, buffer)
        };
    rocsparse_scsrgemm<f32>, rocsparse_dcsrgemm<f64>,
    rocsparse_ccsrgemm<C32>, rocsparse_zcsrgemm<C64>
        => (handle: H, trans_a: i32, trans_b: i32, m: i32, n: i32, k: i32, alpha: Pointer<T>,
            descr_a: Descr, nnz_a: i32, val_a: Pointer<T>, ptr_a: Ints, col_a: Ints, descr_b: Descr,
            nnz_b: i32, val_b: Pointer<T>, ptr_b: Ints, col_b: Ints, beta: Pointer<T>,
            descr_d: Descr, nnz_d: i32, val_d: Pointer<T>, ptr_d: Ints, col_d: Ints, descr_c: Descr,
            val_c: Pointer<T>, ptr_c: Ints, col_c: Ints, info: Option<&Info>, buffer: Untyped) {
            let a = Csr::new(A, descr_a, nnz_a, val_a, ptr_a, col_a);
            let b = Csr::new(B, descr_b, nnz_b, val_b, ptr_b, col_b);
            let d = Csr::new(D, descr_d, nnz_d, val_d, ptr_d, col_d);
            let c = Csr::new(C, descr_c, 0, val_c, ptr_c, col_c);
            let call = Csrgemm { handle, trans_a, trans_b, m, n, k, a, b, d };
            call.compute(alpha, beta, c, info, buffer)
        };

    rocsparse_sbsrmv_analysis<f32>, rocsparse_dbsrmv_analysis<f64>,
    rocsparse_cbsrmv_analysis<C32>, rocsparse_zbsrmv_analysis<C64>
        => (h: H, dir: i32, trans: i32, mb: i32, nb: i32, nnzb: i32, descr: Descr, val: Pointer<T>,
            ptr: Ints, col: Ints, block_dim: i32, info: Option<&Info>)
        = block::analysis;
    rocsparse_sbsrmv<f32>, rocsparse_dbsrmv<f64>,
    rocsparse_cbsrmv<C32>, rocsparse_zbsrmv<C64>
        => (h: H, dir: i32, trans: i32, mb: i32, nb: i32, nnzb: i32, alpha: Pointer<T>,
            descr: Descr, val: Pointer<T>, ptr: Ints, col: Ints, block_dim: i32,
            info: Option<&Info>, x: Pointer<T>, beta: Pointer<T>, y: Pointer<T>)
        = block::bsrmv;
    rocsparse_bsrmv_clear
        => (h: H, info: MutInfo)
        = info::clear;
}
