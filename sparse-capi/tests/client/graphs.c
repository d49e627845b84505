/* Routines captured in the caller's own graph on their first call, and replayed on new data. */
#include "tables.h"

#if ON_GPU

static void test_gather(hipStream_t stream) {
    enum { N = 500 };
    value y[N], x[N] = {0};
    int ind[N];
    for (int i = 0; i < N; i++) ind[i] = random_below(N);
    random_values(y, N);
    void *d_y = put_values(y, N), *d_x = put_values(x, N);
    int* d_ind = put_ints(ind, N, base);

    capture_begin(stream);
    OK(rocsparse_set_stream(handle, stream));
    OK(ANY(gthr, handle, N, d_y, d_x, d_ind, base));
    void* graph = capture_end(stream);
    CHECK(values_are(d_x, x, N)); /* recorded, not run */

    for (int replay = 0; replay < 3; replay++) {
        random_values(y, N);
        write_values(d_y, y, N);
        graph_launch(graph, stream);
        for (int i = 0; i < N; i++) x[i] = y[ind[i]];
        CHECK(values_are(d_x, x, N));
    }
    graph_destroy(graph);
}

/* y = (x0^2 + x1^2) A^T x, by routines that need scratch and pass a scalar on the device. */
static void test_chain(hipStream_t stream) {
    const matrix* a = random_matrix(30, 20);
    value x[MOST_ROWS], y[MOST_ROWS];
    random_values(x, a->m);
    mode = rocsparse_pointer_mode_device;
    OK(rocsparse_set_pointer_mode(handle, mode));
    rocsparse_mat_descr descr = new_descr();
    void *alpha = put_scalar(0), *zero = put_scalar(0), *d_x = put_values(x, a->m), *d_y = put_values(x, a->n);
    void *val = put_values(a->val, a->nnz), *t_val = put_values(a->val, a->nnz);
    int *ptr = put_ints(a->ptr, a->m + 1, base), *col = put_ints(a->col, a->nnz, base);
    int *t_ptr = put_ints(a->ptr, a->n + 1, base), *t_row = put_ints(a->col, a->nnz, base);
    int* front = put_ints((int[]){0, 1}, 2, base);
    size_t bytes;
    OK(rocsparse_csr2csc_buffer_size(handle, a->m, a->n, a->nnz, ptr, col, rocsparse_action_numeric, &bytes));
    void* buffer = put_bytes(bytes, 1);

    capture_begin(stream);
    OK(ANY(doti, handle, 2, d_x, front, d_x, alpha, base));
    OK(ANY(csr2csc, handle, a->m, a->n, a->nnz, val, ptr, col, t_val, t_row, t_ptr,
           rocsparse_action_numeric, base, buffer));
    OK(ANY(csrmv, handle, rocsparse_operation_none, a->n, a->m, a->nnz, alpha, descr, t_val, t_ptr,
           t_row, NULL, d_x, zero, d_y));
    void* graph = capture_end(stream);

    for (int replay = 0; replay < 2; replay++) {
        random_values(x, a->m);
        x[0] = replay + 1;
        write_values(d_x, x, a->m);
        graph_launch(graph, stream);
        for (int i = 0; i < a->n; i++) y[i] = 0;
        for (int k = 0; k < a->nnz; k++)
            y[a->col[k]] += (x[0] * x[0] + x[1] * x[1]) * a->val[k] * x[a->row[k]];
        CHECK(values_are(d_y, y, a->n));
    }
    graph_destroy(graph);
    mode = rocsparse_pointer_mode_host;
}

/* A factorisation and both of its solves, from the analysis on. */
static void test_preconditioner(hipStream_t stream) {
    const value matrix[] = {2, 1, 4, 4};
    sparse a = put_sparse(table_of(2, matrix), base);
    rocsparse_mat_descr lower = new_descr(), upper = new_descr();
    OK(rocsparse_set_mat_diag_type(lower, rocsparse_diag_type_unit));
    OK(rocsparse_set_mat_fill_mode(upper, rocsparse_fill_mode_upper));
    rocsparse_mat_info info = new_info();
    void *one = put_scalar(1), *x = put_values(matrix, 2), *buffer = put_bytes(4, 1);
    OK(rocsparse_set_pointer_mode(handle, mode));

    capture_begin(stream);
    OK(ANY(csrilu0_analysis, handle, 2, 4, a.descr, a.val, a.ptr, a.col, info, FORCE, AUTO, buffer));
    OK(ANY(csrilu0, handle, 2, 4, a.descr, a.val, a.ptr, a.col, info, AUTO, buffer));
    for (int step = 0; step < 2; step++) {
        rocsparse_mat_descr descr = step == 0 ? lower : upper;
        OK(ANY(csrsv_analysis, handle, NONE, 2, 4, descr, a.val, a.ptr, a.col, info, REUSE, AUTO, buffer));
        OK(ANY(csrsv_solve, handle, NONE, 2, 4, one, descr, a.val, a.ptr, a.col, info, x, x, AUTO, buffer));
    }
    GIVES(not_implemented, rocsparse_csrilu0_zero_pivot(handle, info, put_result()));
    void* graph = capture_end(stream);

    for (int replay = 1; replay <= 2; replay++) {
        write_values(a.val, matrix, 4);
        write_values(x, (value[]){2 * replay + 3, 4 * replay + 12}, 2);
        graph_launch(graph, stream);
        CHECK(values_are(x, (value[]){replay, 3}, 2));
    }
    graph_destroy(graph);
}

/* A routine that has to wait is refused, and leaves the capture sound. */
static void test_waits(hipStream_t stream) {
    const value x[] = {1, 2};
    void *d_x = put_values(x, 2), *d_y = put_values(x, 2), *result = put_scalar(0);
    int *ind = put_ints((int[]){1, 0}, 2, base), *ptr = put_ints((int[]){0, 1, 2}, 3, base);
    rocsparse_mat_info info;
    OK(rocsparse_create_mat_info(&info));
    OK(rocsparse_set_pointer_mode(handle, mode));

    capture_begin(stream);
    GIVES(not_implemented, ANY(doti, handle, 2, d_x, ind, d_y, result, base));
    GIVES(not_implemented,
          ANY(csrmv_analysis, handle, rocsparse_operation_none, 2, 2, 2, new_descr(), d_x, ptr, ind, info));
    GIVES(not_implemented, sparse_capi_synchronize(handle));
    OK(ANY(gthr, handle, 2, d_y, d_x, ind, base));
    void* graph = capture_end(stream);

    graph_launch(graph, stream);
    CHECK(values_are(d_x, (value[]){2, 1}, 2));
    graph_destroy(graph);
    OK(rocsparse_destroy_mat_info(info));
}

/* Queued work and a graph both outlive the handle that made them. */
static void test_lifetimes(hipStream_t stream) {
    const value y[] = {1, 2};
    void *d_y = put_values(y, 2), *d_x = put_values(y, 2);
    int* ind = put_ints((int[]){1, 0}, 2, base);
    rocsparse_handle brief;
    OK(rocsparse_create_handle(&brief));
    OK(rocsparse_set_stream(brief, stream));
    capture_begin(stream);
    OK(ANY(axpyi, brief, 2, put_scalar(1), d_x, ind, d_y, base));
    void* graph = capture_end(stream);
    OK(ANY(gthr, brief, 2, d_y, d_x, ind, base));
    OK(rocsparse_destroy_handle(brief));

    graph_launch(graph, stream);
    CHECK(values_are(d_y, (value[]){2, 4}, 2));
    graph_destroy(graph);
}

void test_graphs(void) {
    hipStream_t stream = stream_create();
    test_gather(stream);
    test_chain(stream);
    test_preconditioner(stream);
    test_waits(stream);
    test_lifetimes(stream);
    OK(rocsparse_set_stream(handle, NULL));
    stream_destroy(stream);
}

#endif
