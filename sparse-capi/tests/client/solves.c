/* csrsv, csrsm, csrilu0 and csric0, with their zero pivots. */
#include <math.h>

#include "tables.h"

#define LOWER rocsparse_fill_mode_lower
#define UPPER rocsparse_fill_mode_upper
#define STORED rocsparse_diag_type_non_unit
#define UNIT rocsparse_diag_type_unit
#define COLUMNS rocsparse_order_column
#define CSR(a) (a).descr, (a).val, (a).ptr, (a).col

/* `call` writes the row, or -1, to `position`. */
#define PIVOT_IS(row, call)                                                                   \
    do {                                                                                      \
        int* position = put_result();                                                         \
        int status = (row) < 0 ? rocsparse_status_success : rocsparse_status_zero_pivot;      \
        check_status(call, status, #call, __FILE__, __LINE__);                                \
        CHECK(read_result(position) == ((row) < 0 ? -1 : (row) + (int)base));                 \
    } while (0)

static void* analyse_csrsv(rocsparse_operation op, sparse a, rocsparse_mat_info info, rocsparse_analysis_policy policy) {
    size_t bytes;
    OK(ANY(csrsv_buffer_size, handle, op, a.m, a.nnz, CSR(a), info, &bytes));
    void* buffer = put_bytes(bytes, 1);
    OK(ANY(csrsv_analysis, handle, op, a.m, a.nnz, CSR(a), info, policy, AUTO, buffer));
    return buffer;
}

static void test_solve(rocsparse_fill_mode fill, rocsparse_diag_type diag, rocsparse_operation op) {
    const table* whole = random_system(SIDE);
    const table* t = applied(op, triangle(whole, fill, diag));
    sparse a = put_sparse(whole, base);
    OK(rocsparse_set_mat_fill_mode(a.descr, fill));
    OK(rocsparse_set_mat_diag_type(a.descr, diag));
    rocsparse_mat_info info = new_info();
    value alpha = number(2, -1);

    const table* x = random_table(SIDE, 1, 100);
    dense b = put_dense(times(t, x), COLUMNS, 0), y = put_dense(x, COLUMNS, 0);
    void* buffer = analyse_csrsv(op, a, info, FORCE);
    OK(ANY(csrsv_solve, handle, op, a.m, a.nnz, put_scalar(alpha), CSR(a), info, b.val, y.val, AUTO, buffer));
    CHECK(dense_is(y, combined(alpha, x, 0, x)));
    OK(ANY(csrsv_solve, handle, op, a.m, a.nnz, put_scalar(1), CSR(a), info, b.val, b.val, AUTO, buffer));
    CHECK(dense_is(b, x));
    PIVOT_IS(-1, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));
    OK(rocsparse_csrsv_clear(handle, a.descr, info));
    GIVES(invalid_pointer, ANY(csrsv_solve, handle, op, a.m, a.nnz, put_scalar(1), CSR(a), info, b.val, y.val, AUTO, buffer));

    EACH_OPERATION(op_b) {
        int n = op_b == op ? 1 : 3;
        x = random_table(SIDE, n, 100);
        b = put_dense(applied(op_b, times(t, x)), COLUMNS, diag == UNIT ? 0 : 2);
        size_t bytes;
#define SYSTEM handle, op, op_b, a.m, n, a.nnz, put_scalar(alpha), CSR(a), b.val, b.ld, info
        OK(ANY(csrsm_buffer_size, SYSTEM, AUTO, &bytes));
        buffer = put_bytes(bytes, 1);
        GIVES(invalid_pointer, ANY(csrsm_solve, SYSTEM, AUTO, buffer));
        OK(ANY(csrsm_analysis, SYSTEM, REUSE, AUTO, buffer));
        OK(ANY(csrsm_solve, SYSTEM, AUTO, buffer));
        CHECK(dense_is(b, applied(op_b == NONE ? NONE : TRANSPOSE, combined(alpha, x, 0, x))));
        PIVOT_IS(-1, rocsparse_csrsm_zero_pivot(handle, info, position));
        OK(rocsparse_csrsm_clear(handle, info));
    }
}

/* What an analysis keeps is the pattern alone, and only that of the arrays which it was given. */
static void test_kept_transpose(void) {
    sparse a = put_sparse(table_of(2, (value[]){1, NAN, 1, 1}), base);
    sparse other = put_sparse(table_of(2, (value[]){4, 9, NAN, 1}), base);
    rocsparse_mat_info info = new_info();
    void *one = put_scalar(1), *x = put_values((value[]){8, 4}, 2), *y = put_values((value[2]){0}, 2);
    void* buffer = analyse_csrsv(TRANSPOSE, a, info, FORCE);
    write_values(a.val, (value[]){2, 2, 4}, 3);
    OK(ANY(csrsv_solve, handle, TRANSPOSE, 2, 3, one, CSR(a), info, x, y, AUTO, buffer));
    CHECK(values_are(y, (value[]){3, 1}, 2));
    analyse_csrsv(TRANSPOSE, other, info, REUSE);
    OK(ANY(csrsv_solve, handle, TRANSPOSE, 2, 3, one, CSR(other), info, x, y, AUTO, buffer));
    CHECK(values_are(y, (value[]){2, 4}, 2));
}

/* Row 1 has a zero pivot, and row 2 has none. */
static void test_pivots_of_solves(void) {
    sparse a = put_sparse(table_of(3, (value[]){2, NAN, NAN, 1, 0, NAN, NAN, 1, NAN}), base);
    rocsparse_mat_info info = new_info(), copy = new_info();
    void *one = put_scalar(1), *x = put_values((value[]){2, 4, 8}, 3), *y = put_values((value[3]){0}, 3);
    PIVOT_IS(-1, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));
    void* buffer = analyse_csrsv(NONE, a, info, FORCE);
    PIVOT_IS(2, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));

    OK(rocsparse_copy_mat_info(copy, info));
    OK(ANY(csrsv_solve, handle, NONE, 3, a.nnz, one, CSR(a), info, x, y, AUTO, buffer));
    CHECK(values_are(y, (value[]){1, 3, 5}, 3));
    PIVOT_IS(1, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));
    PIVOT_IS(1, rocsparse_csrsm_zero_pivot(handle, info, position));
    PIVOT_IS(2, rocsparse_csrsv_zero_pivot(handle, a.descr, copy, position));
    analyse_csrsv(NONE, a, info, REUSE);
    PIVOT_IS(1, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));
    analyse_csrsv(NONE, a, info, FORCE);
    PIVOT_IS(2, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));

    OK(rocsparse_set_mat_diag_type(a.descr, UNIT));
    OK(ANY(csrsv_solve, handle, NONE, 3, a.nnz, one, CSR(a), info, x, y, AUTO, buffer));
    CHECK(values_are(y, (value[]){2, 2, 6}, 3));
    PIVOT_IS(-1, rocsparse_csrsv_zero_pivot(handle, a.descr, info, position));
    GIVES(invalid_pointer, ANY(csrsv_solve, handle, NONE, 3, a.nnz, one, CSR(a), info, x, a.val, AUTO, buffer));
}

/* Analyses and factorises `a`, and expects these rows as zero pivots after each of the two. */
#define FACTORISE(name, a, info, missing, zero)                                               \
    do {                                                                                      \
        size_t bytes;                                                                         \
        OK(ANY(name##_buffer_size, handle, a.m, a.nnz, CSR(a), info, &bytes));                \
        void* buffer = put_bytes(bytes, 1);                                                   \
        OK(ANY(name##_analysis, handle, a.m, a.nnz, CSR(a), info, FORCE, AUTO, buffer));      \
        PIVOT_IS(missing, rocsparse_##name##_zero_pivot(handle, info, position));             \
        OK(ANY(name, handle, a.m, a.nnz, CSR(a), info, AUTO, buffer));                        \
        PIVOT_IS(zero, rocsparse_##name##_zero_pivot(handle, info, position));                \
    } while (0)

/* A band with a full last row and column has no fill, so the factors are exact. */
static table* random_lower_factor(void) {
    table* l = random_table(SIDE, SIDE, 100);
    EACH_ELEMENT(l, i, j) {
        l->has[i][j] = j <= i && (i - j < 3 || i == SIDE - 1);
        l->at[i][j] = i == j ? 2 : l->has[i][j] ? l->at[i][j] : 0;
    }
    return l;
}

static void test_factors(void) {
    rocsparse_mat_info info = new_info();
    const table *l = triangle(random_lower_factor(), LOWER, UNIT), *u = applied(TRANSPOSE, random_lower_factor());
    sparse a = put_sparse(times(l, u), base);
    FACTORISE(csrilu0, a, info, -1, -1);
    table* both = combined(1, l, 1, u);
    for (int i = 0; i < SIDE; i++) both->at[i][i] -= 1;
    CHECK(sparse_is(a, both));

    l = random_lower_factor();
    both = times(l, applied(ADJOINT, l));
    a = put_sparse(both, base);
    FACTORISE(csric0, a, info, -1, -1);
    EACH_ELEMENT(both, i, j) both->at[i][j] = j <= i ? l->at[i][j] : both->at[i][j];
    CHECK(sparse_is(a, both));
}

static void test_pivots_of_factors(void) {
    rocsparse_mat_info info = new_info();
    const value middles[] = {4, NAN};
    for (int missing = 0; missing <= 1; missing++) {
        const table* t = table_of(3, (value[]){1, 2, NAN, 2, middles[missing], 1, NAN, 1, 1});
        sparse a = put_sparse(t, base), b = put_sparse(t, base);
        FACTORISE(csrilu0, a, info, missing ? 1 : -1, 1);
        FACTORISE(csric0, b, info, missing ? 1 : -1, 1);
    }
    OK(rocsparse_csrilu0_clear(handle, info));
    PIVOT_IS(-1, rocsparse_csrilu0_zero_pivot(handle, info, position));
    PIVOT_IS(1, rocsparse_csric0_zero_pivot(handle, info, position));

    sparse a = put_sparse(table_of(2, (value[]){1, 2, 2, 0}), base);
    FACTORISE(csric0, a, info, -1, -1);
    int* position = put_result();
    OK(rocsparse_csric0_singular_pivot(handle, info, position));
    CHECK(read_result(position) == 1 + (int)base && values_are(a.val, (value[]){1, 2, 2, 2}, 4));
    OK(rocsparse_csric0_clear(handle, info));
    void* buffer = put_bytes(4, 1);
    GIVES(invalid_pointer, ANY(csric0, handle, 2, 4, CSR(a), info, AUTO, buffer));
    GIVES(invalid_pointer, ANY(csrilu0, handle, 2, 4, CSR(a), info, AUTO, buffer));

    a.col = put_ints((int[]){1, 0, 0, 1}, 4, base);
    OK(ANY(csrilu0_analysis, handle, 2, 4, CSR(a), info, FORCE, AUTO, buffer));
    FAULTS(ANY(csrilu0, handle, 2, 4, CSR(a), info, AUTO, buffer), "unsorted or repeated");
    a.col = put_ints((int[]){0, 2, 0, 1}, 4, base);
    FAULTS(ANY(csrilu0_analysis, handle, 2, 4, CSR(a), info, FORCE, AUTO, buffer), "outside the matrix");
}

void test_solves(void) {
    for (int kind = 0; kind < 4; kind++) {
        EACH_OPERATION(op) {
            test_solve(kind % 2 ? UPPER : LOWER, kind / 2 ? UNIT : STORED, op);
            release_all();
        }
    }
    test_kept_transpose();
    test_pivots_of_solves();
    test_factors();
    test_pivots_of_factors();
}
