/* libsparse_capi: part of rocSPARSE's C ABI, on AMD GPUs, NVIDIA GPUs and the CPU.
 *
 * Arrays are in the memory of the handle's device. Routines are queued on the handle's stream, and
 * most return without waiting. alpha, beta, c, s, result, nnz_C and position are where the pointer
 * mode says.
 * To use this header beside rocSPARSE's own, include that one first. */
#ifndef SPARSE_CAPI_H
#define SPARSE_CAPI_H

#if defined(rocsparse_ILP64)
#error "libsparse_capi has 32-bit indices: build without rocsparse_ILP64"
#endif

#ifndef ROCSPARSE_VERSION_MAJOR
#include "sparse_capi_types.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Not in rocSPARSE: waits for the handle's stream, and gives rocsparse_status_invalid_value if a
 * routine found bad data on the device, such as an index out of range. */
rocsparse_status sparse_capi_synchronize(rocsparse_handle handle);

/* Not in rocSPARSE: why this thread's latest failed call failed, or "" if none has. The text lasts
 * until the thread's next failure. */
const char* sparse_capi_last_error(void);

/* Handles. A new one has the default stream and host pointer mode. */
rocsparse_status rocsparse_create_handle(rocsparse_handle* handle);
rocsparse_status rocsparse_destroy_handle(rocsparse_handle handle);
rocsparse_status rocsparse_set_stream(rocsparse_handle handle, hipStream_t stream);
rocsparse_status rocsparse_get_stream(rocsparse_handle handle, hipStream_t* stream);
rocsparse_status rocsparse_set_pointer_mode(rocsparse_handle handle, rocsparse_pointer_mode mode);
rocsparse_status rocsparse_get_pointer_mode(rocsparse_handle handle, rocsparse_pointer_mode* mode);
rocsparse_status rocsparse_get_version(rocsparse_handle handle, int* version);
rocsparse_status rocsparse_get_git_rev(rocsparse_handle handle, char* rev);
const char* rocsparse_get_status_name(rocsparse_status status);
const char* rocsparse_get_status_description(rocsparse_status status);

/* Matrix descriptors. Every property of a new one is 0. */
rocsparse_status rocsparse_create_mat_descr(rocsparse_mat_descr* descr);
rocsparse_status rocsparse_copy_mat_descr(rocsparse_mat_descr dest, rocsparse_mat_descr src);
rocsparse_status rocsparse_destroy_mat_descr(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_index_base(rocsparse_mat_descr descr,
    rocsparse_index_base value);
rocsparse_index_base rocsparse_get_mat_index_base(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_type(rocsparse_mat_descr descr, rocsparse_matrix_type value);
rocsparse_matrix_type rocsparse_get_mat_type(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_fill_mode(rocsparse_mat_descr descr, rocsparse_fill_mode value);
rocsparse_fill_mode rocsparse_get_mat_fill_mode(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_diag_type(rocsparse_mat_descr descr, rocsparse_diag_type value);
rocsparse_diag_type rocsparse_get_mat_diag_type(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_storage_mode(rocsparse_mat_descr descr,
    rocsparse_storage_mode value);
rocsparse_storage_mode rocsparse_get_mat_storage_mode(rocsparse_mat_descr descr);

/* What an analysis learned of a matrix. */
rocsparse_status rocsparse_create_mat_info(rocsparse_mat_info* info);
rocsparse_status rocsparse_copy_mat_info(rocsparse_mat_info dest, rocsparse_mat_info src);
rocsparse_status rocsparse_destroy_mat_info(rocsparse_mat_info info);

/* x_val[i] = y[x_ind[i]] */
rocsparse_status rocsparse_sgthr(rocsparse_handle handle, rocsparse_int nnz, const float* y,
    float* x_val, const rocsparse_int* x_ind, rocsparse_index_base idx_base);
rocsparse_status rocsparse_dgthr(rocsparse_handle handle, rocsparse_int nnz, const double* y,
    double* x_val, const rocsparse_int* x_ind, rocsparse_index_base idx_base);
rocsparse_status rocsparse_cgthr(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_float_complex* y, rocsparse_float_complex* x_val, const rocsparse_int* x_ind,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_zgthr(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_double_complex* y, rocsparse_double_complex* x_val, const rocsparse_int* x_ind,
    rocsparse_index_base idx_base);

/* x_val[i] = y[x_ind[i]], then y[x_ind[i]] = 0 */
rocsparse_status rocsparse_sgthrz(rocsparse_handle handle, rocsparse_int nnz, float* y,
    float* x_val, const rocsparse_int* x_ind, rocsparse_index_base idx_base);
rocsparse_status rocsparse_dgthrz(rocsparse_handle handle, rocsparse_int nnz, double* y,
    double* x_val, const rocsparse_int* x_ind, rocsparse_index_base idx_base);
rocsparse_status rocsparse_cgthrz(rocsparse_handle handle, rocsparse_int nnz,
    rocsparse_float_complex* y, rocsparse_float_complex* x_val, const rocsparse_int* x_ind,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_zgthrz(rocsparse_handle handle, rocsparse_int nnz,
    rocsparse_double_complex* y, rocsparse_double_complex* x_val, const rocsparse_int* x_ind,
    rocsparse_index_base idx_base);

/* y[x_ind[i]] = x_val[i] */
rocsparse_status rocsparse_ssctr(rocsparse_handle handle, rocsparse_int nnz, const float* x_val,
    const rocsparse_int* x_ind, float* y, rocsparse_index_base idx_base);
rocsparse_status rocsparse_dsctr(rocsparse_handle handle, rocsparse_int nnz, const double* x_val,
    const rocsparse_int* x_ind, double* y, rocsparse_index_base idx_base);
rocsparse_status rocsparse_csctr(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_float_complex* x_val, const rocsparse_int* x_ind, rocsparse_float_complex* y,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_zsctr(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_double_complex* x_val, const rocsparse_int* x_ind, rocsparse_double_complex* y,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_isctr(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_int* x_val, const rocsparse_int* x_ind, rocsparse_int* y,
    rocsparse_index_base idx_base);

/* y[x_ind[i]] += alpha * x_val[i] */
rocsparse_status rocsparse_saxpyi(rocsparse_handle handle, rocsparse_int nnz, const float* alpha,
    const float* x_val, const rocsparse_int* x_ind, float* y, rocsparse_index_base idx_base);
rocsparse_status rocsparse_daxpyi(rocsparse_handle handle, rocsparse_int nnz, const double* alpha,
    const double* x_val, const rocsparse_int* x_ind, double* y, rocsparse_index_base idx_base);
rocsparse_status rocsparse_caxpyi(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_float_complex* alpha, const rocsparse_float_complex* x_val,
    const rocsparse_int* x_ind, rocsparse_float_complex* y, rocsparse_index_base idx_base);
rocsparse_status rocsparse_zaxpyi(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_double_complex* alpha, const rocsparse_double_complex* x_val,
    const rocsparse_int* x_ind, rocsparse_double_complex* y, rocsparse_index_base idx_base);

/* The sum of x_val[i] * y[x_ind[i]]; dotci conjugates x_val. */
rocsparse_status rocsparse_sdoti(rocsparse_handle handle, rocsparse_int nnz, const float* x_val,
    const rocsparse_int* x_ind, const float* y, float* result, rocsparse_index_base idx_base);
rocsparse_status rocsparse_ddoti(rocsparse_handle handle, rocsparse_int nnz, const double* x_val,
    const rocsparse_int* x_ind, const double* y, double* result, rocsparse_index_base idx_base);
rocsparse_status rocsparse_cdoti(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_float_complex* x_val, const rocsparse_int* x_ind,
    const rocsparse_float_complex* y, rocsparse_float_complex* result,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_zdoti(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_double_complex* x_val, const rocsparse_int* x_ind,
    const rocsparse_double_complex* y, rocsparse_double_complex* result,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_cdotci(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_float_complex* x_val, const rocsparse_int* x_ind,
    const rocsparse_float_complex* y, rocsparse_float_complex* result,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_zdotci(rocsparse_handle handle, rocsparse_int nnz,
    const rocsparse_double_complex* x_val, const rocsparse_int* x_ind,
    const rocsparse_double_complex* y, rocsparse_double_complex* result,
    rocsparse_index_base idx_base);

/* (x, y) = (c * x + s * y, c * y - s * x) for x = x_val[i] and y = y[x_ind[i]] */
rocsparse_status rocsparse_sroti(rocsparse_handle handle, rocsparse_int nnz, float* x_val,
    const rocsparse_int* x_ind, float* y, const float* c, const float* s,
    rocsparse_index_base idx_base);
rocsparse_status rocsparse_droti(rocsparse_handle handle, rocsparse_int nnz, double* x_val,
    const rocsparse_int* x_ind, double* y, const double* c, const double* s,
    rocsparse_index_base idx_base);

/* y = alpha * op(A) * x + beta * y. With beta = 0, y is not read. info may be null. */
rocsparse_status rocsparse_scsrmv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const float* alpha,
    rocsparse_mat_descr descr, const float* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_mat_info info, const float* x, const float* beta,
    float* y);
rocsparse_status rocsparse_dcsrmv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const double* alpha,
    rocsparse_mat_descr descr, const double* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_mat_info info, const double* x, const double* beta,
    double* y);
rocsparse_status rocsparse_ccsrmv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    rocsparse_mat_descr descr, const rocsparse_float_complex* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, rocsparse_mat_info info,
    const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zcsrmv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    rocsparse_mat_descr descr, const rocsparse_double_complex* csr_val,
    const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind, rocsparse_mat_info info,
    const rocsparse_double_complex* x, const rocsparse_double_complex* beta,
    rocsparse_double_complex* y);
rocsparse_status rocsparse_scoomv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const float* alpha,
    rocsparse_mat_descr descr, const float* coo_val, const rocsparse_int* coo_row_ind,
    const rocsparse_int* coo_col_ind, const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dcoomv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const double* alpha,
    rocsparse_mat_descr descr, const double* coo_val, const rocsparse_int* coo_row_ind,
    const rocsparse_int* coo_col_ind, const double* x, const double* beta, double* y);
rocsparse_status rocsparse_ccoomv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    rocsparse_mat_descr descr, const rocsparse_float_complex* coo_val,
    const rocsparse_int* coo_row_ind, const rocsparse_int* coo_col_ind,
    const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zcoomv(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    rocsparse_mat_descr descr, const rocsparse_double_complex* coo_val,
    const rocsparse_int* coo_row_ind, const rocsparse_int* coo_col_ind,
    const rocsparse_double_complex* x, const rocsparse_double_complex* beta,
    rocsparse_double_complex* y);

/* Plans csrmv for this matrix's row lengths. Waits for the stream. */
rocsparse_status rocsparse_scsrmv_analysis(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, rocsparse_mat_descr descr,
    const float* csr_val, const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind,
    rocsparse_mat_info info);
rocsparse_status rocsparse_dcsrmv_analysis(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, rocsparse_mat_descr descr,
    const double* csr_val, const rocsparse_int* csr_row_ptr, const rocsparse_int* csr_col_ind,
    rocsparse_mat_info info);
rocsparse_status rocsparse_ccsrmv_analysis(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, rocsparse_mat_descr descr,
    const rocsparse_float_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_mat_info info);
rocsparse_status rocsparse_zcsrmv_analysis(rocsparse_handle handle, rocsparse_operation trans,
    rocsparse_int m, rocsparse_int n, rocsparse_int nnz, rocsparse_mat_descr descr,
    const rocsparse_double_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_mat_info info);
rocsparse_status rocsparse_csrmv_clear(rocsparse_handle handle, rocsparse_mat_info info);

/* Row offsets to a row index for each entry, and sorted row indices back to offsets. */
rocsparse_status rocsparse_csr2coo(rocsparse_handle handle, const rocsparse_int* csr_row_ptr,
    rocsparse_int nnz, rocsparse_int m, rocsparse_int* coo_row_ind, rocsparse_index_base idx_base);
rocsparse_status rocsparse_coo2csr(rocsparse_handle handle, const rocsparse_int* coo_row_ind,
    rocsparse_int nnz, rocsparse_int m, rocsparse_int* csr_row_ptr, rocsparse_index_base idx_base);

/* The transpose. Note that the row indices come before the column offsets. */
rocsparse_status rocsparse_csr2csc_buffer_size(rocsparse_handle handle, rocsparse_int m,
    rocsparse_int n, rocsparse_int nnz, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_action copy_values, size_t* buffer_size);
rocsparse_status rocsparse_scsr2csc(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const float* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, float* csc_val, rocsparse_int* csc_row_ind,
    rocsparse_int* csc_col_ptr, rocsparse_action copy_values, rocsparse_index_base idx_base,
    void* temp_buffer);
rocsparse_status rocsparse_dcsr2csc(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const double* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, double* csc_val, rocsparse_int* csc_row_ind,
    rocsparse_int* csc_col_ptr, rocsparse_action copy_values, rocsparse_index_base idx_base,
    void* temp_buffer);
rocsparse_status rocsparse_ccsr2csc(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_float_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_float_complex* csc_val, rocsparse_int* csc_row_ind,
    rocsparse_int* csc_col_ptr, rocsparse_action copy_values, rocsparse_index_base idx_base,
    void* temp_buffer);
rocsparse_status rocsparse_zcsr2csc(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_double_complex* csr_val, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, rocsparse_double_complex* csc_val, rocsparse_int* csc_row_ind,
    rocsparse_int* csc_col_ptr, rocsparse_action copy_values, rocsparse_index_base idx_base,
    void* temp_buffer);

/* Stable sorts by both indices, in place. perm may be null; if given, it is reordered with the
 * entries, so start it as the identity. */
rocsparse_status rocsparse_create_identity_permutation(rocsparse_handle handle, rocsparse_int n,
    rocsparse_int* p);
rocsparse_status rocsparse_coosort_buffer_size(rocsparse_handle handle, rocsparse_int m,
    rocsparse_int n, rocsparse_int nnz, const rocsparse_int* coo_row_ind,
    const rocsparse_int* coo_col_ind, size_t* buffer_size);
rocsparse_status rocsparse_coosort_by_row(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, rocsparse_int* coo_row_ind, rocsparse_int* coo_col_ind, rocsparse_int* perm,
    void* temp_buffer);
rocsparse_status rocsparse_coosort_by_column(rocsparse_handle handle, rocsparse_int m,
    rocsparse_int n, rocsparse_int nnz, rocsparse_int* coo_row_ind, rocsparse_int* coo_col_ind,
    rocsparse_int* perm, void* temp_buffer);
rocsparse_status rocsparse_csrsort_buffer_size(rocsparse_handle handle, rocsparse_int m,
    rocsparse_int n, rocsparse_int nnz, const rocsparse_int* csr_row_ptr,
    const rocsparse_int* csr_col_ind, size_t* buffer_size);
rocsparse_status rocsparse_csrsort(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, rocsparse_mat_descr descr, const rocsparse_int* csr_row_ptr,
    rocsparse_int* csr_col_ind, rocsparse_int* perm, void* temp_buffer);
rocsparse_status rocsparse_cscsort_buffer_size(rocsparse_handle handle, rocsparse_int m,
    rocsparse_int n, rocsparse_int nnz, const rocsparse_int* csc_col_ptr,
    const rocsparse_int* csc_row_ind, size_t* buffer_size);
rocsparse_status rocsparse_cscsort(rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, rocsparse_mat_descr descr, const rocsparse_int* csc_col_ptr,
    rocsparse_int* csc_row_ind, rocsparse_int* perm, void* temp_buffer);

#include "sparse_capi_matrices.h"
#include "sparse_capi_solvers.h"
#if ROCSPARSE_VERSION_MAJOR >= 3
#include "sparse_capi_generic.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
