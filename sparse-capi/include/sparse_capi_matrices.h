/* Products and sums of matrices. Include sparse_capi.h. */
#ifndef SPARSE_CAPI_MATRICES_H
#define SPARSE_CAPI_MATRICES_H

/* C = alpha op(A) op(B) + beta C, for an m by k matrix A, and column-major B and C. */
rocsparse_status rocsparse_scsrmm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    rocsparse_int nnz, const float* alpha, rocsparse_mat_descr descr, const float* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, const float* B,
    rocsparse_int ldb, const float* beta, float* C, rocsparse_int ldc);
rocsparse_status rocsparse_dcsrmm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    rocsparse_int nnz, const double* alpha, rocsparse_mat_descr descr, const double* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, const double* B,
    rocsparse_int ldb, const double* beta, double* C, rocsparse_int ldc);
rocsparse_status rocsparse_ccsrmm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    rocsparse_int nnz, const rocsparse_float_complex* alpha, rocsparse_mat_descr descr,
    const rocsparse_float_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, const rocsparse_float_complex* B, rocsparse_int ldb,
    const rocsparse_float_complex* beta, rocsparse_float_complex* C, rocsparse_int ldc);
rocsparse_status rocsparse_zcsrmm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    rocsparse_int nnz, const rocsparse_double_complex* alpha, rocsparse_mat_descr descr,
    const rocsparse_double_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, const rocsparse_double_complex* B, rocsparse_int ldb,
    const rocsparse_double_complex* beta, rocsparse_double_complex* C, rocsparse_int ldc);

/* Writes a sparse matrix out as a column-major one. */
rocsparse_status rocsparse_scsr2dense(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_mat_descr descr, const float* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, float* A, rocsparse_int ld);
rocsparse_status rocsparse_dcsr2dense(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_mat_descr descr, const double* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, double* A, rocsparse_int ld);
rocsparse_status rocsparse_ccsr2dense(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_mat_descr descr, const rocsparse_float_complex* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, rocsparse_float_complex* A,
    rocsparse_int ld);
rocsparse_status rocsparse_zcsr2dense(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_mat_descr descr, const rocsparse_double_complex* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, rocsparse_double_complex* A,
    rocsparse_int ld);

/* C = alpha A + beta B. The first step writes the row offsets of C, and counts its entries. */
rocsparse_status rocsparse_csrgeam_nnz(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, rocsparse_mat_descr descr_B, rocsparse_int nnz_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_C, rocsparse_int* csr_row_ptr_C, rocsparse_int* nnz_C);
rocsparse_status rocsparse_scsrgeam(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    const float* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const float* csr_val_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A, const float* beta,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const float* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_C, float* csr_val_C, const rocsparse_int* csr_row_ptr_C,
    rocsparse_int* csr_col_ind_C);
rocsparse_status rocsparse_dcsrgeam(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    const double* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const double* csr_val_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A, const double* beta,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const double* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_C, double* csr_val_C, const rocsparse_int* csr_row_ptr_C,
    rocsparse_int* csr_col_ind_C);
rocsparse_status rocsparse_ccsrgeam(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    const rocsparse_float_complex* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_float_complex* csr_val_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, const rocsparse_float_complex* beta,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_float_complex* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_C, rocsparse_float_complex* csr_val_C,
    const rocsparse_int* csr_row_ptr_C, rocsparse_int* csr_col_ind_C);
rocsparse_status rocsparse_zcsrgeam(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    const rocsparse_double_complex* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_double_complex* csr_val_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, const rocsparse_double_complex* beta,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_double_complex* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_C, rocsparse_double_complex* csr_val_C,
    const rocsparse_int* csr_row_ptr_C, rocsparse_int* csr_col_ind_C);

/* C = alpha A B + beta D, in three steps. A null alpha or beta in the first leaves its term out. */
rocsparse_status rocsparse_scsrgemm_buffer_size(rocsparse_handle handle,
    rocsparse_operation trans_A, rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n,
    rocsparse_int k, const float* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const float* beta, rocsparse_mat_descr descr_D,
    rocsparse_int nnz_D, const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_info info_C, size_t* buffer_size);
rocsparse_status rocsparse_dcsrgemm_buffer_size(rocsparse_handle handle,
    rocsparse_operation trans_A, rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n,
    rocsparse_int k, const double* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const double* beta, rocsparse_mat_descr descr_D,
    rocsparse_int nnz_D, const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_info info_C, size_t* buffer_size);
rocsparse_status rocsparse_ccsrgemm_buffer_size(rocsparse_handle handle,
    rocsparse_operation trans_A, rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n,
    rocsparse_int k, const rocsparse_float_complex* alpha, rocsparse_mat_descr descr_A,
    rocsparse_int nnz_A, const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const rocsparse_float_complex* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const rocsparse_int* csr_row_ptr_D,
    const rocsparse_int* csr_col_ind_D, rocsparse_mat_info info_C, size_t* buffer_size);
rocsparse_status rocsparse_zcsrgemm_buffer_size(rocsparse_handle handle,
    rocsparse_operation trans_A, rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n,
    rocsparse_int k, const rocsparse_double_complex* alpha, rocsparse_mat_descr descr_A,
    rocsparse_int nnz_A, const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const rocsparse_double_complex* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const rocsparse_int* csr_row_ptr_D,
    const rocsparse_int* csr_col_ind_D, rocsparse_mat_info info_C, size_t* buffer_size);
rocsparse_status rocsparse_csrgemm_nnz(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, rocsparse_mat_descr descr_B, rocsparse_int nnz_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const rocsparse_int* csr_row_ptr_D,
    const rocsparse_int* csr_col_ind_D, rocsparse_mat_descr descr_C, rocsparse_int* csr_row_ptr_C,
    rocsparse_int* nnz_C, rocsparse_mat_info info_C, void* temp_buffer);
rocsparse_status rocsparse_scsrgemm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    const float* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const float* csr_val_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const float* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B, const float* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const float* csr_val_D,
    const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_descr descr_C, float* csr_val_C, const rocsparse_int* csr_row_ptr_C,
    rocsparse_int* csr_col_ind_C, rocsparse_mat_info info_C, void* temp_buffer);
rocsparse_status rocsparse_dcsrgemm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    const double* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A, const double* csr_val_A,
    const rocsparse_int* csr_row_ptr_A, const rocsparse_int* csr_col_ind_A,
    rocsparse_mat_descr descr_B, rocsparse_int nnz_B, const double* csr_val_B,
    const rocsparse_int* csr_row_ptr_B, const rocsparse_int* csr_col_ind_B, const double* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const double* csr_val_D,
    const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_descr descr_C, double* csr_val_C, const rocsparse_int* csr_row_ptr_C,
    rocsparse_int* csr_col_ind_C, rocsparse_mat_info info_C, void* temp_buffer);
rocsparse_status rocsparse_ccsrgemm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    const rocsparse_float_complex* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_float_complex* csr_val_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, rocsparse_mat_descr descr_B, rocsparse_int nnz_B,
    const rocsparse_float_complex* csr_val_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const rocsparse_float_complex* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const rocsparse_float_complex* csr_val_D,
    const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_descr descr_C, rocsparse_float_complex* csr_val_C,
    const rocsparse_int* csr_row_ptr_C, rocsparse_int* csr_col_ind_C, rocsparse_mat_info info_C,
    void* temp_buffer);
rocsparse_status rocsparse_zcsrgemm(rocsparse_handle handle, rocsparse_operation trans_A,
    rocsparse_operation trans_B, rocsparse_int m, rocsparse_int n, rocsparse_int k,
    const rocsparse_double_complex* alpha, rocsparse_mat_descr descr_A, rocsparse_int nnz_A,
    const rocsparse_double_complex* csr_val_A, const rocsparse_int* csr_row_ptr_A,
    const rocsparse_int* csr_col_ind_A, rocsparse_mat_descr descr_B, rocsparse_int nnz_B,
    const rocsparse_double_complex* csr_val_B, const rocsparse_int* csr_row_ptr_B,
    const rocsparse_int* csr_col_ind_B, const rocsparse_double_complex* beta,
    rocsparse_mat_descr descr_D, rocsparse_int nnz_D, const rocsparse_double_complex* csr_val_D,
    const rocsparse_int* csr_row_ptr_D, const rocsparse_int* csr_col_ind_D,
    rocsparse_mat_descr descr_C, rocsparse_double_complex* csr_val_C,
    const rocsparse_int* csr_row_ptr_C, rocsparse_int* csr_col_ind_C, rocsparse_mat_info info_C,
    void* temp_buffer);

#if ROCSPARSE_VERSION_MAJOR >= 3
/* y = alpha A x + beta y, for dense square blocks. Before rocSPARSE 3.0, bsrmv took no info. */
rocsparse_status rocsparse_sbsrmv_analysis(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    rocsparse_mat_descr descr, const float* bsr_val, const rocsparse_int* bsr_row_ptr,
    const rocsparse_int* bsr_col_ind, rocsparse_int block_dim, rocsparse_mat_info info);
rocsparse_status rocsparse_dbsrmv_analysis(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    rocsparse_mat_descr descr, const double* bsr_val, const rocsparse_int* bsr_row_ptr,
    const rocsparse_int* bsr_col_ind, rocsparse_int block_dim, rocsparse_mat_info info);
rocsparse_status rocsparse_cbsrmv_analysis(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    rocsparse_mat_descr descr, const rocsparse_float_complex* bsr_val,
    const rocsparse_int* bsr_row_ptr, const rocsparse_int* bsr_col_ind, rocsparse_int block_dim,
    rocsparse_mat_info info);
rocsparse_status rocsparse_zbsrmv_analysis(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    rocsparse_mat_descr descr, const rocsparse_double_complex* bsr_val,
    const rocsparse_int* bsr_row_ptr, const rocsparse_int* bsr_col_ind, rocsparse_int block_dim,
    rocsparse_mat_info info);
rocsparse_status rocsparse_sbsrmv(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    const float* alpha, rocsparse_mat_descr descr, const float* bsr_val,
    const rocsparse_int* bsr_row_ptr, const rocsparse_int* bsr_col_ind, rocsparse_int block_dim,
    rocsparse_mat_info info, const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dbsrmv(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    const double* alpha, rocsparse_mat_descr descr, const double* bsr_val,
    const rocsparse_int* bsr_row_ptr, const rocsparse_int* bsr_col_ind, rocsparse_int block_dim,
    rocsparse_mat_info info, const double* x, const double* beta, double* y);
rocsparse_status rocsparse_cbsrmv(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    const rocsparse_float_complex* alpha, rocsparse_mat_descr descr,
    const rocsparse_float_complex* bsr_val, const rocsparse_int* bsr_row_ptr,
    const rocsparse_int* bsr_col_ind, rocsparse_int block_dim, rocsparse_mat_info info,
    const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zbsrmv(rocsparse_handle handle, rocsparse_direction dir,
    rocsparse_operation trans, rocsparse_int mb, rocsparse_int nb, rocsparse_int nnzb,
    const rocsparse_double_complex* alpha, rocsparse_mat_descr descr,
    const rocsparse_double_complex* bsr_val, const rocsparse_int* bsr_row_ptr,
    const rocsparse_int* bsr_col_ind, rocsparse_int block_dim, rocsparse_mat_info info,
    const rocsparse_double_complex* x, const rocsparse_double_complex* beta,
    rocsparse_double_complex* y);
rocsparse_status rocsparse_bsrmv_clear(rocsparse_handle handle, rocsparse_mat_info info);
#endif

#endif
