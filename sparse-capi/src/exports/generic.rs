//! The symbols of `include/sparse_capi_generic.h`.

use std::ffi::c_void;

use super::H;
use crate::generic::dense::{self, DenseDescriptor};
use crate::generic::products::{self, Sddmm};
use crate::generic::sparse::{self, SparseDescriptor};
use crate::generic::{destroy, solves, spgemm};
use crate::matrix::Format;
use crate::object::Out;
use crate::pointer::Untyped;
use crate::status::{self, Status};

type Sparse<'a> = Option<&'a SparseDescriptor>;
type MutSparse<'a> = Option<&'a mut SparseDescriptor>;
type Dense<'a> = Option<&'a DenseDescriptor>;
type MutDense<'a> = Option<&'a mut DenseDescriptor>;

// In a pair of names, `T` tells the `const` routine from the plain one.
struct Plain;
struct Const;

impl Plain {
    const IS_CONST: bool = false;
}

impl Const {
    const IS_CONST: bool = true;
}

export! {
    rocsparse_create_coo_descr<Plain>, rocsparse_create_const_coo_descr<Const>
        => (out: Out<Box<SparseDescriptor>>, rows: i64, cols: i64, nnz: i64, row: Untyped,
            col: Untyped, val: Untyped, index_type: i32, base: i32, datatype: i32) {
            let (sizes, arrays, types) = ([rows, cols, nnz], [row, col, val], [index_type; 2]);
            sparse::create::<{ T::IS_CONST }>(Format::Coo, out, sizes, arrays, types, base, datatype)
        };
    rocsparse_coo_get<Plain>, rocsparse_const_coo_get<Const>
        => (descr: Sparse, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>, row: Out<Untyped>,
            col: Out<Untyped>, val: Out<Untyped>, index_type: Out<i32>, base: Out<i32>,
            datatype: Out<i32>)
        = sparse::get_coo::<{ T::IS_CONST }>;
    rocsparse_coo_set_pointers
        => (descr: MutSparse, row: Untyped, col: Untyped, val: Untyped) {
            sparse::set_pointers(Format::Coo, descr, [row, col, val])
        };
    rocsparse_create_csr_descr<Plain>, rocsparse_create_const_csr_descr<Const>
        => (out: Out<Box<SparseDescriptor>>, rows: i64, cols: i64, nnz: i64, row: Untyped,
            col: Untyped, val: Untyped, row_type: i32, col_type: i32, base: i32, datatype: i32) {
            let (sizes, arrays, types) = ([rows, cols, nnz], [row, col, val], [row_type, col_type]);
            sparse::create::<{ T::IS_CONST }>(Format::Csr, out, sizes, arrays, types, base, datatype)
        };
    rocsparse_csr_get<Plain>, rocsparse_const_csr_get<Const>
        => (descr: Sparse, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>, row: Out<Untyped>,
            col: Out<Untyped>, val: Out<Untyped>, row_type: Out<i32>, col_type: Out<i32>,
            base: Out<i32>, datatype: Out<i32>)
        = sparse::get_csr::<{ T::IS_CONST }>;
    rocsparse_csr_set_pointers
        => (descr: MutSparse, row: Untyped, col: Untyped, val: Untyped) {
            sparse::set_pointers(Format::Csr, descr, [row, col, val])
        };
    rocsparse_destroy_spmat_descr
        => (descr: Option<Box<SparseDescriptor>>)
        = destroy;
    rocsparse_spmat_get_size
        => (descr: Sparse, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>)
        = sparse::get_size;
    rocsparse_spmat_get_nnz
        => (descr: Sparse, nnz: Out<i64>)
        = sparse::get_nnz;
    rocsparse_spmat_get_format
        => (descr: Sparse, format: Out<i32>)
        = sparse::get_format;
    rocsparse_spmat_get_index_base
        => (descr: Sparse, base: Out<i32>)
        = sparse::get_index_base;
    rocsparse_spmat_set_values
        => (descr: MutSparse, values: Untyped)
        = sparse::set_values;
    rocsparse_spmat_get_attribute
        => (descr: Sparse, attribute: i32, data: *mut c_void, bytes: usize)
        = sparse::get_attribute;
    rocsparse_spmat_set_attribute
        => (descr: MutSparse, attribute: i32, data: *const c_void, bytes: usize)
        = sparse::set_attribute;
    rocsparse_spmat_get_values<Plain>, rocsparse_const_spmat_get_values<Const>
        => (descr: Sparse, values: Out<Untyped>)
        = sparse::get_values::<{ T::IS_CONST }>;

    rocsparse_create_dnvec_descr<Plain>, rocsparse_create_const_dnvec_descr<Const>
        => (out: Out<Box<DenseDescriptor>>, size: i64, values: Untyped, datatype: i32)
        = dense::create_vector::<{ T::IS_CONST }>;
    rocsparse_create_dnmat_descr<Plain>, rocsparse_create_const_dnmat_descr<Const>
        => (out: Out<Box<DenseDescriptor>>, rows: i64, cols: i64, ld: i64, values: Untyped,
            datatype: i32, order: i32)
        = dense::create_matrix::<{ T::IS_CONST }>;
    rocsparse_destroy_dnvec_descr, rocsparse_destroy_dnmat_descr
        => (descr: Option<Box<DenseDescriptor>>)
        = destroy;
    rocsparse_dnvec_get<Plain>, rocsparse_const_dnvec_get<Const>
        => (descr: Dense, size: Out<i64>, values: Out<Untyped>, datatype: Out<i32>)
        = dense::get_vector::<{ T::IS_CONST }>;
    rocsparse_dnmat_get<Plain>, rocsparse_const_dnmat_get<Const>
        => (descr: Dense, rows: Out<i64>, cols: Out<i64>, ld: Out<i64>, values: Out<Untyped>,
            datatype: Out<i32>, order: Out<i32>)
        = dense::get_matrix::<{ T::IS_CONST }>;
    rocsparse_dnvec_get_values<Plain>, rocsparse_const_dnvec_get_values<Const>,
    rocsparse_dnmat_get_values<Plain>, rocsparse_const_dnmat_get_values<Const>
        => (descr: Dense, values: Out<Untyped>)
        = dense::get_values::<{ T::IS_CONST }>;
    rocsparse_dnvec_set_values, rocsparse_dnmat_set_values
        => (descr: MutDense, values: Untyped)
        = dense::set_values;

    rocsparse_spmv
        => (h: H, trans: i32, alpha: Untyped, a: Sparse, x: Dense, beta: Untyped, y: Dense,
            compute_type: i32, alg: i32, stage: i32, buffer_size: Out<usize>, buffer: Untyped)
        = products::spmv;
    rocsparse_spmm
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Sparse, b: Dense, beta: Untyped,
            c: Dense, compute_type: i32, alg: i32, stage: i32, buffer_size: Out<usize>,
            buffer: Untyped)
        = products::spmm;
    rocsparse_spsv
        => (h: H, trans: i32, alpha: Untyped, a: Sparse, x: Dense, y: Dense, compute_type: i32,
            alg: i32, stage: i32, buffer_size: Out<usize>, buffer: Untyped)
        = solves::spsv;
    rocsparse_spsm
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Sparse, b: Dense, c: Dense,
            compute_type: i32, alg: i32, stage: i32, buffer_size: Out<usize>, buffer: Untyped)
        = solves::spsm;
    rocsparse_spgemm
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Sparse, b: Sparse, beta: Untyped,
            d: Sparse, c: Sparse, compute_type: i32, alg: i32, stage: i32, buffer_size: Out<usize>,
            buffer: Untyped)
        = spgemm::spgemm;
    rocsparse_sddmm_buffer_size
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Dense, b: Dense, beta: Untyped,
            c: Sparse, compute_type: i32, alg: i32, out: Out<usize>) {
            Sddmm::new(h, trans_a, trans_b, alpha, a, b, beta, c, compute_type, alg)?.buffer_size(out)
        };
    rocsparse_sddmm_preprocess
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Dense, b: Dense, beta: Untyped,
            c: Sparse, compute_type: i32, alg: i32, _buffer: Untyped) {
            Sddmm::new(h, trans_a, trans_b, alpha, a, b, beta, c, compute_type, alg)?.preprocess()
        };
    rocsparse_sddmm
        => (h: H, trans_a: i32, trans_b: i32, alpha: Untyped, a: Dense, b: Dense, beta: Untyped,
            c: Sparse, compute_type: i32, alg: i32, _buffer: Untyped) {
            Sddmm::new(h, trans_a, trans_b, alpha, a, b, beta, c, compute_type, alg)?.compute()
        };
}
