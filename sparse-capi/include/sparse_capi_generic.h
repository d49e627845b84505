/* The generic API, as rocSPARSE has it from 3.0 on. Include sparse_capi.h. */
#ifndef SPARSE_CAPI_GENERIC_H
#define SPARSE_CAPI_GENERIC_H

/* Sparse matrices. A descriptor points to the caller's arrays, and does not own them. */
rocsparse_status rocsparse_create_coo_descr(rocsparse_spmat_descr* descr, int64_t rows,
    int64_t cols, int64_t nnz, void* coo_row_ind, void* coo_col_ind, void* coo_val,
    rocsparse_indextype idx_type, rocsparse_index_base idx_base, rocsparse_datatype data_type);
rocsparse_status rocsparse_create_const_coo_descr(rocsparse_const_spmat_descr* descr, int64_t rows,
    int64_t cols, int64_t nnz, const void* coo_row_ind, const void* coo_col_ind,
    const void* coo_val, rocsparse_indextype idx_type, rocsparse_index_base idx_base,
    rocsparse_datatype data_type);
rocsparse_status rocsparse_coo_get(rocsparse_spmat_descr descr, int64_t* rows, int64_t* cols,
    int64_t* nnz, void** coo_row_ind, void** coo_col_ind, void** coo_val,
    rocsparse_indextype* idx_type, rocsparse_index_base* idx_base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_const_coo_get(rocsparse_const_spmat_descr descr, int64_t* rows,
    int64_t* cols, int64_t* nnz, const void** coo_row_ind, const void** coo_col_ind,
    const void** coo_val, rocsparse_indextype* idx_type, rocsparse_index_base* idx_base,
    rocsparse_datatype* data_type);
rocsparse_status rocsparse_coo_set_pointers(rocsparse_spmat_descr descr, void* coo_row_ind,
    void* coo_col_ind, void* coo_val);
rocsparse_status rocsparse_create_csr_descr(rocsparse_spmat_descr* descr, int64_t rows,
    int64_t cols, int64_t nnz, void* csr_row_ptr, void* csr_col_ind, void* csr_val,
    rocsparse_indextype row_ptr_type, rocsparse_indextype col_ind_type,
    rocsparse_index_base idx_base, rocsparse_datatype data_type);
rocsparse_status rocsparse_create_const_csr_descr(rocsparse_const_spmat_descr* descr, int64_t rows,
    int64_t cols, int64_t nnz, const void* csr_row_ptr, const void* csr_col_ind,
    const void* csr_val, rocsparse_indextype row_ptr_type, rocsparse_indextype col_ind_type,
    rocsparse_index_base idx_base, rocsparse_datatype data_type);
rocsparse_status rocsparse_csr_get(rocsparse_spmat_descr descr, int64_t* rows, int64_t* cols,
    int64_t* nnz, void** csr_row_ptr, void** csr_col_ind, void** csr_val,
    rocsparse_indextype* row_ptr_type, rocsparse_indextype* col_ind_type,
    rocsparse_index_base* idx_base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_const_csr_get(rocsparse_const_spmat_descr descr, int64_t* rows,
    int64_t* cols, int64_t* nnz, const void** csr_row_ptr, const void** csr_col_ind,
    const void** csr_val, rocsparse_indextype* row_ptr_type, rocsparse_indextype* col_ind_type,
    rocsparse_index_base* idx_base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_csr_set_pointers(rocsparse_spmat_descr descr, void* csr_row_ptr,
    void* csr_col_ind, void* csr_val);
rocsparse_status rocsparse_destroy_spmat_descr(rocsparse_const_spmat_descr descr);
rocsparse_status rocsparse_spmat_get_size(rocsparse_const_spmat_descr descr, int64_t* rows,
    int64_t* cols, int64_t* nnz);
rocsparse_status rocsparse_spmat_get_nnz(rocsparse_const_spmat_descr descr, int64_t* nnz);
rocsparse_status rocsparse_spmat_get_format(rocsparse_const_spmat_descr descr,
    rocsparse_format* format);
rocsparse_status rocsparse_spmat_get_index_base(rocsparse_const_spmat_descr descr,
    rocsparse_index_base* idx_base);
rocsparse_status rocsparse_spmat_set_values(rocsparse_spmat_descr descr, void* values);
rocsparse_status rocsparse_spmat_get_attribute(rocsparse_const_spmat_descr descr,
    rocsparse_spmat_attribute attribute, void* data, size_t data_size);
rocsparse_status rocsparse_spmat_set_attribute(rocsparse_spmat_descr descr,
    rocsparse_spmat_attribute attribute, const void* data, size_t data_size);
rocsparse_status rocsparse_spmat_get_values(rocsparse_spmat_descr descr, void** values);
rocsparse_status rocsparse_const_spmat_get_values(rocsparse_const_spmat_descr descr,
    const void** values);

/* Dense vectors. */
rocsparse_status rocsparse_create_dnvec_descr(rocsparse_dnvec_descr* descr, int64_t size,
    void* values, rocsparse_datatype data_type);
rocsparse_status rocsparse_create_const_dnvec_descr(rocsparse_const_dnvec_descr* descr,
    int64_t size, const void* values, rocsparse_datatype data_type);
rocsparse_status rocsparse_destroy_dnvec_descr(rocsparse_const_dnvec_descr descr);
rocsparse_status rocsparse_dnvec_get(rocsparse_dnvec_descr descr, int64_t* size, void** values,
    rocsparse_datatype* data_type);
rocsparse_status rocsparse_const_dnvec_get(rocsparse_const_dnvec_descr descr, int64_t* size,
    const void** values, rocsparse_datatype* data_type);
rocsparse_status rocsparse_dnvec_get_values(rocsparse_dnvec_descr descr, void** values);
rocsparse_status rocsparse_const_dnvec_get_values(rocsparse_const_dnvec_descr descr,
    const void** values);
rocsparse_status rocsparse_dnvec_set_values(rocsparse_dnvec_descr descr, void* values);

/* Dense matrices. */
rocsparse_status rocsparse_create_dnmat_descr(rocsparse_dnmat_descr* descr, int64_t rows,
    int64_t cols, int64_t ld, void* values, rocsparse_datatype data_type, rocsparse_order order);
rocsparse_status rocsparse_create_const_dnmat_descr(rocsparse_const_dnmat_descr* descr,
    int64_t rows, int64_t cols, int64_t ld, const void* values, rocsparse_datatype data_type,
    rocsparse_order order);
rocsparse_status rocsparse_destroy_dnmat_descr(rocsparse_const_dnmat_descr descr);
rocsparse_status rocsparse_dnmat_get(rocsparse_dnmat_descr descr, int64_t* rows, int64_t* cols,
    int64_t* ld, void** values, rocsparse_datatype* data_type, rocsparse_order* order);
rocsparse_status rocsparse_const_dnmat_get(rocsparse_const_dnmat_descr descr, int64_t* rows,
    int64_t* cols, int64_t* ld, const void** values, rocsparse_datatype* data_type,
    rocsparse_order* order);
rocsparse_status rocsparse_dnmat_get_values(rocsparse_dnmat_descr descr, void** values);
rocsparse_status rocsparse_const_dnmat_get_values(rocsparse_const_dnmat_descr descr,
    const void** values);
rocsparse_status rocsparse_dnmat_set_values(rocsparse_dnmat_descr descr, void* values);

/* y = alpha op(A) x + beta y, and C = alpha op(A) op(B) + beta C. */
rocsparse_status rocsparse_spmv(rocsparse_handle handle, rocsparse_operation trans,
    const void* alpha, rocsparse_const_spmat_descr mat, rocsparse_const_dnvec_descr x,
    const void* beta, rocsparse_dnvec_descr y, rocsparse_datatype compute_type,
    rocsparse_spmv_alg alg, rocsparse_spmv_stage stage, size_t* buffer_size, void* temp_buffer);
rocsparse_status rocsparse_spmm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, const void* alpha, rocsparse_const_spmat_descr mat_A,
    rocsparse_const_dnmat_descr mat_B, const void* beta, rocsparse_dnmat_descr mat_C,
    rocsparse_datatype compute_type, rocsparse_spmm_alg alg, rocsparse_spmm_stage stage,
    size_t* buffer_size, void* temp_buffer);

/* op(A) y = alpha x, and op(A) C = alpha op(B), for the triangle that the attributes name. */
rocsparse_status rocsparse_spsv(rocsparse_handle handle, rocsparse_operation trans,
    const void* alpha, rocsparse_const_spmat_descr mat, rocsparse_const_dnvec_descr x,
    rocsparse_dnvec_descr y, rocsparse_datatype compute_type, rocsparse_spsv_alg alg,
    rocsparse_spsv_stage stage, size_t* buffer_size, void* temp_buffer);
rocsparse_status rocsparse_spsm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, const void* alpha, rocsparse_const_spmat_descr matA,
    rocsparse_const_dnmat_descr matB, rocsparse_dnmat_descr matC, rocsparse_datatype compute_type,
    rocsparse_spsm_alg alg, rocsparse_spsm_stage stage, size_t* buffer_size, void* temp_buffer);

/* C = alpha A B + beta D, for CSR matrices. */
rocsparse_status rocsparse_spgemm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, const void* alpha, rocsparse_const_spmat_descr A,
    rocsparse_const_spmat_descr B, const void* beta, rocsparse_const_spmat_descr D,
    rocsparse_spmat_descr C, rocsparse_datatype compute_type, rocsparse_spgemm_alg alg,
    rocsparse_spgemm_stage stage, size_t* buffer_size, void* temp_buffer);

/* C = alpha op(A) op(B) + beta C, at the entries of C. */
rocsparse_status rocsparse_sddmm_buffer_size(rocsparse_handle handle, rocsparse_operation opA,
    rocsparse_operation opB, const void* alpha, rocsparse_const_dnmat_descr A,
    rocsparse_const_dnmat_descr B, const void* beta, rocsparse_spmat_descr C,
    rocsparse_datatype compute_type, rocsparse_sddmm_alg alg, size_t* buffer_size);
rocsparse_status rocsparse_sddmm_preprocess(rocsparse_handle handle, rocsparse_operation opA,
    rocsparse_operation opB, const void* alpha, rocsparse_const_dnmat_descr A,
    rocsparse_const_dnmat_descr B, const void* beta, rocsparse_spmat_descr C,
    rocsparse_datatype compute_type, rocsparse_sddmm_alg alg, void* temp_buffer);
rocsparse_status rocsparse_sddmm(rocsparse_handle handle, rocsparse_operation opA,
    rocsparse_operation opB, const void* alpha, rocsparse_const_dnmat_descr A,
    rocsparse_const_dnmat_descr B, const void* beta, rocsparse_spmat_descr C,
    rocsparse_datatype compute_type, rocsparse_sddmm_alg alg, void* temp_buffer);

#endif
