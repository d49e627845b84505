/* csrmm, csr2dense, csrgeam, csrgemm and bsrmv. */
#include "tables.h"

#define COLUMNS rocsparse_order_column
#define PATTERN(a) (a).descr, (a).nnz, (a).ptr, (a).col
#define ENTRIES(a) (a).descr, (a).nnz, (a).val, (a).ptr, (a).col

static void test_csrmm(rocsparse_operation op_a, rocsparse_operation op_b, int percent) {
    const table *a = random_table(17, 11, percent), *left = applied(op_a, a);
    const table *b = random_table(left->n, 5, 100), *c = random_table(left->m, 5, 100);
    value alpha = number(2, 1), beta = op_a == op_b ? 0 : number(-1, 3);
    sparse s = put_sparse(a, base);
    dense d_b = put_dense(applied(op_b, b), COLUMNS, op_a == NONE ? 0 : 1), d_c = put_dense(c, COLUMNS, 3);
    OK(ANY(csrmm, handle, op_a, op_b, s.m, 5, s.n, s.nnz, put_scalar(alpha), s.descr, s.val, s.ptr, s.col,
           d_b.val, d_b.ld, put_scalar(beta), d_c.val, d_c.ld));
    CHECK(dense_is(d_c, combined(alpha, times(left, b), beta, c)));
}

static void test_csr2dense(int percent) {
    const table* a = random_table(13, 9, percent);
    sparse s = put_sparse(a, base);
    dense d = put_dense(random_table(13, 9, 100), COLUMNS, 2);
    OK(ANY(csr2dense, handle, s.m, s.n, s.descr, s.nnz ? s.val : NULL, s.ptr, s.nnz ? s.col : NULL, d.val, d.ld));
    CHECK(dense_is(d, a));
}

static sparse room_for_offsets(int m, int n) {
    return (sparse){.m = m, .n = n, .descr = new_descr(), .ptr = put_bytes((m + 1) * sizeof(int), sizeof(int))};
}

static void make_room_for_entries(sparse* c, const int* nnz) {
    c->nnz = read_result(nnz);
    c->col = put_bytes(c->nnz * sizeof(int), sizeof(int));
    c->val = put_bytes(value_bytes(c->nnz), 8);
}

/* The second operand has the other base. */
static void test_csrgeam(int percent) {
    const table *left = random_table(20, 15, percent), *right = random_table(20, 15, percent);
    sparse a = put_sparse(left, base), b = put_sparse(right, !base), c = room_for_offsets(20, 15);
    value alpha = number(2, 1), beta = number(-1, 3);
    int* nnz = put_result();
    OK(rocsparse_csrgeam_nnz(handle, c.m, c.n, PATTERN(a), PATTERN(b), c.descr, c.ptr, nnz));
    make_room_for_entries(&c, nnz);
    OK(ANY(csrgeam, handle, c.m, c.n, put_scalar(alpha), ENTRIES(a), put_scalar(beta), ENTRIES(b),
           c.descr, c.val, c.ptr, c.col));
    CHECK(sparse_is(c, combined(alpha, left, beta, right)));
}

/* Every argument of a term that is left out is null. */
static void test_csrgemm(bool multiplies, bool adds, int percent) {
    const table *left = random_table(20, 12, multiplies * percent), *right = random_table(12, 15, 20);
    const table* added = random_table(20, 15, adds * percent);
    sparse a = {0}, b = {0}, d = {0}, c = room_for_offsets(20, 15);
    void *alpha = NULL, *beta = NULL;
    if (multiplies) {
        a = put_sparse(left, !base);
        b = put_sparse(right, base);
        alpha = put_scalar(number(2, 1));
    }
    if (adds) {
        d = put_sparse(added, !base);
        beta = put_scalar(number(-1, 3));
    }
    rocsparse_mat_info info = new_info();
    int* nnz = put_result();
    size_t bytes;
#define HEAD handle, NONE, NONE, 20, 15, 12
    OK(ANY(csrgemm_buffer_size, HEAD, alpha, PATTERN(a), PATTERN(b), beta, PATTERN(d), info, &bytes));
    void* buffer = put_bytes(bytes, 1);
    OK(rocsparse_csrgemm_nnz(HEAD, PATTERN(a), PATTERN(b), PATTERN(d), c.descr, c.ptr, nnz, info, buffer));
    make_room_for_entries(&c, nnz);
#define CSRGEMM ANY(csrgemm, HEAD, alpha, ENTRIES(a), ENTRIES(b), beta, ENTRIES(d), c.descr, c.val, c.ptr, c.col, info, buffer)
    OK(CSRGEMM);
    CHECK(sparse_is(c, combined(number(2, 1), times(left, right), number(-1, 3), added)));
    if (multiplies && percent > 0) {
        a = put_sparse(random_table(20, 12, 5), base);
        FAULTS(CSRGEMM, "counted for other matrices");
    }
}

#if ROCSPARSE_VERSION_MAJOR >= 3
static void test_bsrmv(rocsparse_direction dir, int dim, int percent) {
    const table* blocks = random_table(7, 5, percent);
    table* a = new_table(7 * dim, 5 * dim);
    value val[SIDE * SIDE];
    int count = 0;
    EACH_ELEMENT(blocks, i, j) {
        for (int k = 0; k < dim * dim && blocks->has[i][j]; k++) {
            int row = i * dim + (dir == rocsparse_direction_row ? k / dim : k % dim);
            int col = j * dim + (dir == rocsparse_direction_row ? k % dim : k / dim);
            random_values(&val[count], 1);
            a->at[row][col] = val[count++];
            a->has[row][col] = true;
        }
    }
    sparse s = put_sparse(blocks, base);
    s.val = put_values(val, count);
    const table *x = random_table(a->n, 1, 100), *y = random_table(a->m, 1, 100);
    dense d_x = put_dense(x, COLUMNS, 0), d_y = put_dense(y, COLUMNS, 0);
    value alpha = number(2, 1), beta = number(-1, 3);
    rocsparse_mat_info info = new_info();
    OK(ANY(bsrmv_analysis, handle, dir, NONE, s.m, s.n, s.nnz, s.descr, s.val, s.ptr, s.col, dim, info));
    OK(ANY(bsrmv, handle, dir, NONE, s.m, s.n, s.nnz, put_scalar(alpha), s.descr, s.val, s.ptr, s.col, dim,
           dim > 1 ? info : NULL, d_x.val, put_scalar(beta), d_y.val));
    CHECK(dense_is(d_y, combined(alpha, times(a, x), beta, y)));
    OK(rocsparse_bsrmv_clear(handle, info));
}
#endif

void test_matrices(void) {
    for (int percent = 0; percent <= 30; percent += 30) {
        EACH_OPERATION(op_a) EACH_OPERATION(op_b) test_csrmm(op_a, op_b, percent);
        test_csr2dense(percent);
        test_csrgeam(percent);
        test_csrgemm(true, true, percent);
        test_csrgemm(true, false, percent);
        test_csrgemm(false, true, percent);
#if ROCSPARSE_VERSION_MAJOR >= 3
        test_bsrmv(rocsparse_direction_row, 1, percent);
        test_bsrmv(rocsparse_direction_row, 3, percent);
        test_bsrmv(rocsparse_direction_column, 2, percent);
#endif
        release_all();
    }
}
