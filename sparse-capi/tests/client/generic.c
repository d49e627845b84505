/* The routines of the generic API, in each format and with each type of index. */
#include "client.h"

#if ROCSPARSE_VERSION_MAJOR >= 3
#include "generic.h"

#define ALPHA number(2, 1)
#define BETA number(-1, 3)

/* Runs the three stages of `routine`, whose arguments up to the compute type follow. */
#define IN_STAGES(routine, ...)                                                                              \
    do {                                                                                                     \
        size_t bytes;                                                                                        \
        rocsparse_##routine##_alg alg = rocsparse_##routine##_alg_default;                                   \
        OK(rocsparse_##routine(__VA_ARGS__, alg, rocsparse_##routine##_stage_buffer_size, &bytes, NULL));    \
        void* buffer = put_bytes(bytes, 1);                                                                  \
        OK(rocsparse_##routine(__VA_ARGS__, alg, rocsparse_##routine##_stage_preprocess, NULL, buffer));     \
        OK(rocsparse_##routine(__VA_ARGS__, alg, rocsparse_##routine##_stage_compute, NULL, buffer));        \
    } while (0)

static dense put_vector(const table* x) { return put_dense(x, rocsparse_order_column, 0); }

/* Either order, with or without gaps. */
static dense put_anyhow(const table* a) { return put_dense(a, random_below(2), random_below(2)); }

static void test_spmv(form f, rocsparse_operation op, int percent, bool is_symmetric) {
    const table* stored = random_table(17, is_symmetric ? 17 : 11, percent);
    if (is_symmetric) stored = triangle(stored, rocsparse_fill_mode_lower, rocsparse_diag_type_non_unit);
    table* whole = applied(NONE, stored);
    rocsparse_spmat_descr a = new_spmat(put_sparse(stored, base), f);
    if (is_symmetric) {
        whole = combined(1, stored, 1, applied(TRANSPOSE, stored));
        for (int i = 0; i < whole->m; i++) whole->at[i][i] /= 2;
        rocsparse_matrix_type type = rocsparse_matrix_type_symmetric;
        OK(rocsparse_spmat_set_attribute(a, rocsparse_spmat_matrix_type, &type, sizeof type));
    }
    const table *left = applied(op, whole), *x = random_table(left->n, 1, 100), *y = random_table(left->m, 1, 100);
    dense out = put_vector(y);
    IN_STAGES(spmv, handle, op, put_scalar(ALPHA), a, new_dnvec(put_vector(x)), put_scalar(BETA), new_dnvec(out), datatype());
    CHECK(dense_is(out, combined(ALPHA, times(left, x), BETA, y)));
}

static void test_spmm(form f, rocsparse_operation op_a, rocsparse_operation op_b, int percent) {
    const table *a = random_table(17, 11, percent), *left = applied(op_a, a);
    const table *b = random_table(left->n, 5, 100), *c = random_table(left->m, 5, 100);
    rocsparse_spmat_descr d_a = new_spmat(put_sparse(a, base), f);
    rocsparse_dnmat_descr d_b = new_dnmat(put_anyhow(applied(op_b, b)));
    dense out = put_anyhow(c);
    IN_STAGES(spmm, handle, op_a, op_b, put_scalar(ALPHA), d_a, d_b, put_scalar(BETA), new_dnmat(out), datatype());
    CHECK(dense_is(out, combined(ALPHA, times(left, b), BETA, c)));
}

static void test_spsv_and_spsm(form f, rocsparse_operation op, rocsparse_operation op_b, rocsparse_fill_mode fill) {
    rocsparse_diag_type diag = random_below(2);
    const table *whole = random_system(SIDE), *t = applied(op, triangle(whole, fill, diag));
    rocsparse_spmat_descr a = new_spmat(put_sparse(whole, base), f);
    OK(rocsparse_spmat_set_attribute(a, rocsparse_spmat_fill_mode, &fill, sizeof fill));
    OK(rocsparse_spmat_set_attribute(a, rocsparse_spmat_diag_type, &diag, sizeof diag));

    const table* x = random_table(SIDE, 1, 100);
    rocsparse_dnvec_descr b = new_dnvec(put_vector(times(t, x)));
    dense out = put_vector(x);
    IN_STAGES(spsv, handle, op, put_scalar(ALPHA), a, b, new_dnvec(out), datatype());
    CHECK(dense_is(out, combined(ALPHA, x, 0, x)));

    x = random_table(SIDE, 3, 100);
    rocsparse_dnmat_descr several = new_dnmat(put_anyhow(applied(op_b, times(t, x))));
    out = put_anyhow(x);
    IN_STAGES(spsm, handle, op, op_b, put_scalar(ALPHA), a, several, new_dnmat(out), datatype());
    CHECK(dense_is(out, combined(ALPHA, x, 0, x)));
}

static void test_zero_pivot(form f) {
    table* whole = applied(NONE, random_system(SIDE));
    whole->at[3][3] = 0;
    rocsparse_spmat_descr a = new_spmat(put_sparse(whole, base), f);
    const table* x = random_table(SIDE, 1, 100);
    rocsparse_dnvec_descr b = new_dnvec(put_vector(x)), out = new_dnvec(put_vector(x));
    void *alpha = put_scalar(ALPHA), *buffer = put_bytes(4096, 1);
#define SOLVE(stage) rocsparse_spsv(handle, NONE, alpha, a, b, out, datatype(), 0, rocsparse_spsv_stage_##stage, NULL, buffer)
    OK(SOLVE(preprocess));
    FAULTS(SOLVE(compute), base == rocsparse_index_base_one ? "row 4 is zero" : "row 3 is zero");
}

/* The same arrays hold another matrix after the first product. */
static void test_preprocessing_again(void) {
    int *ptr = put_ints((int[]){0, 2, 2}, 3, base), *col = put_ints((int[]){0, 1}, 2, base);
    void *val = put_values((value[]){1, 2}, 2), *x = put_values((value[]){1, 1}, 2), *y = put_values((value[]){0, 0}, 2);
    rocsparse_spmat_descr a;
    rocsparse_dnvec_descr d_x, d_y;
    OK(rocsparse_create_csr_descr(&a, 2, 2, 2, ptr, col, val, I32, I32, base, datatype()));
    OK(rocsparse_create_dnvec_descr(&d_x, 2, x, datatype()));
    OK(rocsparse_create_dnvec_descr(&d_y, 2, y, datatype()));
    IN_STAGES(spmv, handle, NONE, put_scalar(1), a, d_x, put_scalar(0), d_y, datatype());
    CHECK(values_are(y, (value[]){3, 0}, 2));

    OK(rocsparse_coo2csr(handle, col, 2, 2, ptr, base));
    IN_STAGES(spmv, handle, NONE, put_scalar(1), a, d_x, put_scalar(0), d_y, datatype());
    CHECK(values_are(y, (value[]){1, 2}, 2));
#if ON_GPU
    /* A capture cannot wait for the analysis, and does without it however often it asks. */
    hipStream_t stream = stream_create();
    void *two = put_scalar(2), *zero = put_scalar(0), *buffer = put_bytes(4096, 1);
    OK(rocsparse_set_stream(handle, stream));
    capture_begin(stream);
    for (int again = 0; again < 2; again++) {
        OK(rocsparse_spmv(handle, NONE, two, a, d_x, zero, d_y, datatype(), 0, rocsparse_spmv_stage_preprocess, NULL, buffer));
        OK(rocsparse_spmv(handle, NONE, two, a, d_x, zero, d_y, datatype(), 0, rocsparse_spmv_stage_compute, NULL, buffer));
    }
    void* graph = capture_end(stream);
    graph_launch(graph, stream);
    CHECK(values_are(y, (value[]){2, 4}, 2));
    graph_destroy(graph);
    OK(rocsparse_set_stream(handle, NULL));
    stream_destroy(stream);
#endif
    OK(rocsparse_destroy_spmat_descr(a));
    OK(rocsparse_destroy_dnvec_descr(d_x));
    OK(rocsparse_destroy_dnvec_descr(d_y));
}

static void test_sddmm(form f, rocsparse_operation op_a, rocsparse_operation op_b, int percent) {
    const table *a = random_table(17, 6, 100), *b = random_table(6, 11, 100), *c = random_table(17, 11, percent);
    rocsparse_dnmat_descr d_a = new_dnmat(put_anyhow(applied(op_a, a))), d_b = new_dnmat(put_anyhow(applied(op_b, b)));
    sparse out = put_sparse(c, base);
    rocsparse_spmat_descr d_c = new_spmat(out, f);
    size_t bytes;
#define SAMPLED handle, op_a, op_b, put_scalar(ALPHA), d_a, d_b, put_scalar(BETA), d_c, datatype(), rocsparse_sddmm_alg_default
    OK(rocsparse_sddmm_buffer_size(SAMPLED, &bytes));
    void* buffer = put_bytes(bytes, 1);
    OK(rocsparse_sddmm_preprocess(SAMPLED, buffer));
    OK(rocsparse_sddmm(SAMPLED, buffer));
    table* expected = combined(ALPHA, times(a, b), BETA, c);
    memcpy(expected->has, c->has, sizeof c->has);
    CHECK(sparse_is(out, expected));
}

static int* narrowed(void* device, int n, rocsparse_indextype type) {
    if (type == I32) return device;
    int64_t* wide = host_bytes(n * sizeof(int64_t));
    int* narrow = host_bytes(n * sizeof(int));
    device_read(wide, device, n * sizeof(int64_t));
    for (int i = 0; i < n; i++) narrow[i] = (int)wide[i];
    return put_ints(narrow, n, 0);
}

/* Without a term to add, C stands in for D, as it does in hipSPARSE's calls. */
static void test_spgemm(form f, bool adds, int percent) {
    const table *left = random_table(20, 12, percent), *right = random_table(12, 15, 20);
    const table* added = random_table(20, 15, adds * 10);
    sparse out = put_sparse(new_table(20, 15), base);
    rocsparse_spmat_descr a = new_spmat(put_sparse(left, base), f), b = new_spmat(put_sparse(right, !base), f);
    rocsparse_spmat_descr c = new_spmat(out, f), d = adds ? new_spmat(put_sparse(added, base), f) : c;
    void *ptr = put_indices(out.ptr, out.m + 1, f.row_type), *buffer = NULL;
    size_t bytes;
#define STAGE(stage, alpha)                                                                          \
    OK(rocsparse_spgemm(handle, NONE, NONE, put_scalar(alpha), a, b, put_scalar(BETA), d, c, datatype(), \
                        rocsparse_spgemm_alg_default, rocsparse_spgemm_stage_##stage, &bytes, buffer))
    OK(rocsparse_csr_set_pointers(c, ptr, NULL, NULL));
    STAGE(buffer_size, ALPHA);
    buffer = put_bytes(bytes, 1);
    STAGE(nnz, ALPHA);
    int64_t nnz;
    OK(rocsparse_spmat_get_nnz(c, &nnz));
    out.nnz = (int)nnz;
    out.ptr = narrowed(ptr, out.m + 1, f.row_type);

    for (int at_once = 0; at_once <= 1; at_once++) {
        void* col = put_bytes(8 * nnz + 8, 8);
        out.val = put_bytes(value_bytes(out.nnz + 1), 8);
        OK(rocsparse_csr_set_pointers(c, ptr, col, out.val));
        if (at_once) {
            STAGE(compute, ALPHA);
        } else {
            STAGE(symbolic, 1);
            STAGE(numeric, 1);
            STAGE(numeric, ALPHA);
        }
        out.col = narrowed(col, out.nnz, f.col_type);
        CHECK(sparse_is(out, combined(ALPHA, times(left, right), BETA, added)));
    }
}

void test_generic(void) {
    const form forms[] = {
        {rocsparse_format_csr, I32, I32}, {rocsparse_format_csr, I64, I32}, {rocsparse_format_csr, I64, I64},
        {rocsparse_format_coo, I32, I32}, {rocsparse_format_coo, I64, I64},
    };
    test_preprocessing_again();
    for (int i = 0; i < COUNT(forms); i++) {
        form f = forms[i];
        bool is_csr = f.format == rocsparse_format_csr;
        EACH_OPERATION(op) {
            rocsparse_operation op_b = NONE + (op + i) % 3;
            test_spmv(f, op, 30, false);
            if (is_csr) test_spmv(f, op, 30, true);
            test_spmm(f, op, op_b, 30);
            test_spsv_and_spsm(f, op, op_b, (op + i) % 2);
            if (op != ADJOINT) test_sddmm(f, op, NONE + i % 2, 30);
            release_all();
        }
        test_zero_pivot(f);
        test_spmv(f, TRANSPOSE, 0, false);
        test_spmm(f, TRANSPOSE, NONE, 0);
        test_sddmm(f, NONE, NONE, 0);
        for (int kind = 0; kind < 4 && is_csr; kind++) test_spgemm(f, kind % 2, kind / 2 * 30);
        release_all();
    }
}

#endif
