/* What the routines of the generic API refuse. Where a call has two flaws, the status is that of the first. */
#include "client.h"

#if ROCSPARSE_VERSION_MAJOR >= 3
#include "generic.h"

/* The stages, which every routine numbers alike. The second of spgemm is `nnz`. */
static const int SIZE = 1, PREPROCESS = 2, COMPUTE = 3;

void test_generic_arguments(void) {
    const table *square = random_system(3), *column = random_table(3, 1, 100);
    sparse s = put_sparse(square, base);
    rocsparse_spmat_descr a = new_spmat(s, (form){rocsparse_format_csr, I32, I32});
    rocsparse_spmat_descr wide = new_spmat(s, (form){rocsparse_format_csr, I64, I64});
    rocsparse_spmat_descr mixed = new_spmat(s, (form){rocsparse_format_csr, I32, I64});
    rocsparse_spmat_descr coo = new_spmat(s, (form){rocsparse_format_coo, I32, I32});
    rocsparse_spmat_descr flat = new_spmat(put_sparse(random_table(2, 3, 100), base), (form){rocsparse_format_csr, I32, I32});
    dense out = put_dense(column, rocsparse_order_row, 0);
    rocsparse_dnvec_descr x = new_dnvec(put_dense(column, rocsparse_order_row, 0)), y = new_dnvec(out);
    rocsparse_dnvec_descr too_short = new_dnvec(put_dense(new_table(2, 1), rocsparse_order_row, 0));
    rocsparse_dnmat_descr b = new_dnmat(put_dense(square, rocsparse_order_row, 0));
    rocsparse_dnmat_descr c = new_dnmat(put_dense(square, rocsparse_order_row, 0)), thin = new_dnmat(out);
    rocsparse_datatype type = datatype(), other = rocsparse_datatype_i8_r;
    void *one = put_scalar(1), *buffer = put_bytes(4, 1);
    size_t bytes;

    GIVES(invalid_handle, rocsparse_spmv(NULL, 0, one, a, x, one, y, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_value, rocsparse_spmv(handle, 0, NULL, a, x, one, y, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_pointer, rocsparse_spmv(handle, NONE, one, a, x, one, NULL, 0, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_value, rocsparse_spmv(handle, NONE, one, a, x, one, y, type, 0, 0, NULL, NULL));
    GIVES(invalid_pointer, rocsparse_spmv(handle, NONE, one, a, x, one, y, other, 0, COMPUTE, NULL, NULL));
    GIVES(not_implemented, rocsparse_spmv(handle, NONE, one, a, x, one, y, other, rocsparse_spmv_alg_coo, SIZE, &bytes, NULL));
    GIVES(invalid_value, rocsparse_spmv(handle, NONE, one, a, x, one, y, type, rocsparse_spmv_alg_coo, SIZE, &bytes, NULL));
    GIVES(not_implemented, rocsparse_spmv(handle, NONE, one, mixed, x, one, y, type, 0, SIZE, &bytes, NULL));
    GIVES(invalid_size, rocsparse_spmv(handle, NONE, one, a, too_short, one, y, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_pointer, rocsparse_spmv(handle, NONE, one, a, y, one, y, type, 0, COMPUTE, NULL, buffer));

    GIVES(invalid_value, rocsparse_spmm(handle, NONE, 0, NULL, a, b, one, c, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_pointer, rocsparse_spmm(handle, NONE, NONE, one, a, b, NULL, c, 0, 0, COMPUTE, NULL, buffer));
    GIVES(not_implemented, rocsparse_spmm(handle, NONE, NONE, one, a, b, one, c, other, 99, COMPUTE, NULL, buffer));
    GIVES(invalid_pointer, rocsparse_spmm(handle, NONE, NONE, one, a, b, one, c, type, 0, SIZE, NULL, buffer));
    GIVES(invalid_value, rocsparse_spmm(handle, NONE, NONE, one, coo, b, one, c, type, rocsparse_spmm_alg_csr, SIZE, &bytes, NULL));
    GIVES(invalid_size, rocsparse_spmm(handle, NONE, NONE, one, a, thin, one, c, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_pointer, rocsparse_spmm(handle, NONE, NONE, one, a, c, one, c, type, 0, COMPUTE, NULL, buffer));

    GIVES(invalid_pointer, rocsparse_spsv(handle, NONE, one, NULL, x, y, 0, 0, SIZE, &bytes, NULL));
    GIVES(invalid_value, rocsparse_spsv(handle, NONE, one, a, x, y, other, 1, SIZE, &bytes, NULL));
    GIVES(not_implemented, rocsparse_spsv(handle, NONE, one, a, x, y, other, 0, SIZE, &bytes, NULL));
    GIVES(invalid_pointer, rocsparse_spsv(handle, NONE, one, a, x, y, type, 0, PREPROCESS, &bytes, NULL));
    GIVES(invalid_pointer, rocsparse_spsv(handle, NONE, one, a, x, y, type, 0, COMPUTE, NULL, buffer));
    GIVES(invalid_size, rocsparse_spsv(handle, NONE, one, flat, x, y, type, 0, SIZE, &bytes, NULL));
    GIVES(invalid_pointer, rocsparse_spsm(handle, NONE, NONE, one, a, b, NULL, 0, 0, SIZE, &bytes, NULL));
    GIVES(not_implemented, rocsparse_spsm(handle, NONE, NONE, one, a, b, c, other, 1, SIZE, &bytes, NULL));
    GIVES(invalid_pointer, rocsparse_spsm(handle, NONE, NONE, one, a, b, c, type, 0, SIZE, NULL, NULL));

    GIVES(invalid_pointer, rocsparse_sddmm(handle, NONE, NONE, one, b, c, one, NULL, 0, 0, buffer));
    GIVES(not_implemented, rocsparse_sddmm_preprocess(handle, NONE, NONE, one, b, c, one, a, other, 2, buffer));
    GIVES(invalid_pointer, rocsparse_sddmm_buffer_size(handle, ADJOINT, NONE, one, b, c, one, a, type, 0, NULL));
    GIVES(not_implemented, rocsparse_sddmm(handle, ADJOINT, NONE, one, b, c, one, a, type, 0, buffer));

    GIVES(invalid_pointer, rocsparse_spgemm(handle, NONE, NONE, one, a, a, one, NULL, a, 0, 0, SIZE, &bytes, NULL));
    GIVES(invalid_value, rocsparse_spgemm(handle, NONE, NONE, one, a, coo, one, a, a, type, 0, 6, &bytes, NULL));
    GIVES(not_implemented, rocsparse_spgemm(handle, NONE, NONE, one, a, coo, one, wide, a, type, 0, SIZE, &bytes, NULL));
    GIVES(type_mismatch, rocsparse_spgemm(handle, NONE, NONE, one, a, wide, one, a, a, type, 0, SIZE, &bytes, NULL));
    GIVES(not_implemented, rocsparse_spgemm(handle, NONE, NONE, one, coo, coo, one, coo, coo, type, 0, SIZE, &bytes, NULL));
    GIVES(invalid_pointer, rocsparse_spgemm(handle, NONE, NONE, NULL, a, a, NULL, a, a, type, 0, SIZE, &bytes, NULL));
    OK(rocsparse_spgemm(handle, NONE, NONE, one, a, a, NULL, a, flat, type, 0, SIZE, &bytes, NULL));
    GIVES(invalid_size, rocsparse_spgemm(handle, NONE, NONE, one, a, a, NULL, a, flat, type, 0, PREPROCESS, NULL, buffer));

    /* No refused call wrote anything. */
    CHECK(dense_is(out, column) && sparse_is(s, square));
}

#endif
