/* csrmv, its analysis, and coomv against a serial loop. */
#include <math.h>

#include "client.h"

static const matrix* a;
static rocsparse_mat_descr descr;
static void* d_val;
static int *d_ptr, *d_row, *d_col;

static void fresh_matrix(int m, int n) {
    a = random_matrix(m, n);
    descr = new_descr();
    d_val = put_values(a->val, a->nnz);
    d_ptr = put_ints(a->ptr, m + 1, base);
    d_row = put_ints(a->row, a->nnz, base);
    d_col = put_ints(a->col, a->nnz, base);
}

static void multiply(rocsparse_operation op, value alpha, const value* x, value* y) {
    bool symmetric = rocsparse_get_mat_type(descr) == rocsparse_matrix_type_symmetric;
    for (int k = 0; k < a->nnz; k++) {
        int from = op == rocsparse_operation_none ? a->col[k] : a->row[k];
        int to = op == rocsparse_operation_none ? a->row[k] : a->col[k];
        value entry = op == rocsparse_operation_conjugate_transpose ? conj(a->val[k]) : a->val[k];
        y[to] += alpha * entry * x[from];
        if (symmetric && from != to) y[from] += alpha * entry * x[to];
    }
}

typedef enum { CSR, COO } format;

static void check_product(format form, rocsparse_operation op, value beta, rocsparse_mat_info info) {
    int x_length = op == rocsparse_operation_none ? a->n : a->m;
    int y_length = op == rocsparse_operation_none ? a->m : a->n;
    value alpha = precision < C ? 2 : 2 - I, x[MOST_ROWS], y[MOST_ROWS];
    random_values(x, x_length);
    random_values(y, y_length);
    if (beta == 0) y[0] = y[y_length / 2] = NAN;
    void *d_x = put_values(x, x_length), *d_y = put_values(y, y_length);
    void *d_alpha = put_scalar(alpha), *d_beta = put_scalar(beta);
    if (form == CSR)
        OK(ANY(csrmv, handle, op, a->m, a->n, a->nnz, d_alpha, descr, d_val, d_ptr, d_col, info, d_x,
               d_beta, d_y));
    else
        OK(ANY(coomv, handle, op, a->m, a->n, a->nnz, d_alpha, descr, d_val, d_row, d_col, d_x,
               d_beta, d_y));
    for (int i = 0; i < y_length; i++) y[i] = beta == 0 ? 0 : beta * y[i];
    multiply(op, alpha, x, y);
    CHECK(values_are(d_y, y, y_length));
}

/* alpha = 0 only scales y: NaNs in x and the matrix do not reach it, and bad indices are no fault. */
static void check_zero_alpha(format form, rocsparse_operation op) {
    static value nans[MOST_ENTRIES];
    for (int k = 0; k < MOST_ENTRIES; k++) nans[k] = NAN;
    void *x = put_values(nans, MOST_ROWS), *val = put_values(nans, a->nnz), *zero = put_scalar(0);
    int* outside = put_ints(a->col, a->nnz, 1000);
    int length = op == rocsparse_operation_none ? a->m : a->n;
    for (int beta = 0; beta <= 2; beta++) {
        value y[MOST_ROWS];
        random_values(y, length);
        if (beta == 0) y[0] = NAN;
        if (beta == 1) y[0] = INFINITY;
        void *d_y = put_values(y, length), *d_beta = put_scalar(beta);
        if (form == CSR)
            OK(ANY(csrmv, handle, op, a->m, a->n, a->nnz, zero, descr, val, d_ptr, outside, NULL, x, d_beta, d_y));
        else
            OK(ANY(coomv, handle, op, a->m, a->n, a->nnz, zero, descr, val, outside, outside, x, d_beta, d_y));
        if (beta != 1)
            for (int i = 0; i < length; i++) y[i] = beta == 0 ? 0 : beta * y[i];
        CHECK(values_are(d_y, y, length));
    }
}

#define EACH_OPERATION(op) \
    for (rocsparse_operation op = rocsparse_operation_none; op <= rocsparse_operation_conjugate_transpose; op++)

void test_products(void) {
    fresh_matrix(90, 61);
    EACH_OPERATION(op) {
        for (format form = CSR; form <= COO; form++) {
            check_product(form, op, precision < C ? -3 : 1 + 2 * I, NULL);
            check_product(form, op, 0, NULL);
            check_zero_alpha(form, op);
        }
    }

    fresh_matrix(70, 70);
    OK(rocsparse_set_mat_type(descr, rocsparse_matrix_type_symmetric));
    EACH_OPERATION(op) check_product(CSR, op, 2, NULL);
    EACH_OPERATION(op) check_zero_alpha(CSR, op);
    OK(rocsparse_set_mat_type(descr, rocsparse_matrix_type_triangular));
    check_product(CSR, rocsparse_operation_none, 2, NULL);
}

void test_analysis(void) {
    const rocsparse_operation none = rocsparse_operation_none;
    rocsparse_mat_info info, copy;
    OK(rocsparse_create_mat_info(&info));
    OK(rocsparse_create_mat_info(&copy));
    fresh_matrix(61, 90);
    check_product(CSR, none, 2, info);
    OK(ANY(csrmv_analysis, handle, none, a->m, a->n, a->nnz, descr, d_val, d_ptr, d_col, info));
    EACH_OPERATION(op) check_product(CSR, op, 2, info);

    /* An analysis is refused for any matrix but its own. */
    void *one = put_scalar(1), *x = put_values(a->val, a->n), *y = put_values(a->val, a->m);
#define WITH(m, descr, ptr, col) \
    ANY(csrmv, handle, none, m, a->n, a->nnz, one, descr, d_val, ptr, col, info, x, one, y)
    GIVES(invalid_size, WITH(a->m - 1, descr, d_ptr, d_col));
    GIVES(invalid_value, WITH(a->m, new_descr(), d_ptr, d_col));
    GIVES(invalid_pointer, WITH(a->m, descr, d_row, d_col));
    GIVES(invalid_pointer, WITH(a->m, descr, d_ptr, d_row));

    OK(rocsparse_copy_mat_info(copy, info));
    OK(rocsparse_csrmv_clear(handle, info));
    GIVES(invalid_size, ANY(csrmv, handle, none, 1, 1, 1, one, descr, d_val, d_ptr, d_col, copy, x, one, y));
    check_product(CSR, none, 0, copy);
    fresh_matrix(40, 33);
    check_product(CSR, none, 2, info);

    /* An analysis outlives the stream that made and used it. */
    hipStream_t usual, brief = stream_create();
    OK(rocsparse_get_stream(handle, &usual));
    OK(rocsparse_set_stream(handle, brief));
    OK(ANY(csrmv_analysis, handle, none, a->m, a->n, a->nnz, descr, d_val, d_ptr, d_col, info));
    check_product(CSR, none, 2, info);
    stream_destroy(brief);
    OK(rocsparse_set_stream(handle, usual));
    check_product(CSR, none, 2, info);
    OK(rocsparse_destroy_mat_info(info));
    OK(rocsparse_destroy_mat_info(copy));
}
