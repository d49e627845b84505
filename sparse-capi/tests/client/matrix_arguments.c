/* Every bad argument of the solves, the factorisations, and the products and sums of matrices. */
#include "arguments.h"
#include "tables.h"

#define CSR a.descr, a.val, a.ptr, a.col
#define PATTERN a.descr, a.nnz, a.ptr, a.col
#define ENTRIES a.descr, a.nnz, a.val, a.ptr, a.col
#define MATRIX DESCR, SYMMETRIC, UNSORTED, VAL, PTR, COL

static const value ones[] = {1, 1, 1, 1};

/* The identity of order two, and room for results. */
static arguments good_arguments(void) {
    return (arguments){
        .handle = handle, .m = 2, .n = 2, .nnz = 2, .op = NONE, .ld = 2, .dim = 1,
        .descr = new_descr(), .info = new_info(), .size = host_bytes(sizeof(size_t)), .result = put_result(),
        .alpha = put_scalar(2), .beta = put_scalar(3), .buffer = put_bytes(4096, 1),
        .val = put_values(ones, 2), .out_val = put_values(ones, 2), .x = put_values(ones, 4), .y = put_values(ones, 4),
        .ptr = put_ints((int[]){0, 1, 2}, 3, base), .out_ptr = put_ints((int[]){0, 1, 2}, 3, base),
        .col = put_ints((int[]){0, 1}, 2, base), .row = put_ints((int[]){0, 1}, 2, base),
    };
}

static bool is_untouched(arguments a) {
    return values_are(a.y, ones, 4) && values_are(a.val, ones, 2) && values_are(a.out_val, ones, 2);
}

#define FACTORISATION_REFUSES(name)                                                                         \
    REFUSES(ANY(name##_buffer_size, a.handle, a.m, a.nnz, CSR, a.info, a.size), M, NNZ, MATRIX, INFO, SIZE); \
    REFUSES(ANY(name##_analysis, a.handle, a.m, a.nnz, CSR, a.info, a.analysis, a.policy, a.buffer),        \
            M, NNZ, MATRIX, INFO, ANALYSIS, POLICY, BUFFER);                                                \
    REFUSES(ANY(name, a.handle, a.m, a.nnz, CSR, a.info, a.policy, a.buffer), M, NNZ, MATRIX, INFO, POLICY, BUFFER); \
    REFUSES(rocsparse_##name##_zero_pivot(a.handle, a.info, a.result), INFO, RESULT);                       \
    REFUSES(rocsparse_##name##_clear(a.handle, a.info), INFO)

void test_solver_arguments(void) {
    rocsparse_mat_descr plain = new_descr();
    arguments good = good_arguments();

    REFUSES(ANY(csrsv_buffer_size, a.handle, a.op, a.m, a.nnz, CSR, a.info, a.size),
            DESCR, INFO, OP, SYMMETRIC, UNSORTED, M, NNZ, SIZE, VAL, PTR, COL);
    REFUSES(ANY(csrsv_analysis, a.handle, a.op, a.m, a.nnz, CSR, a.info, a.analysis, a.policy, a.buffer),
            DESCR, INFO, OP, ANALYSIS, POLICY, SYMMETRIC, UNSORTED, M, NNZ, BUFFER, VAL, PTR, COL);
    REFUSES(ANY(csrsv_solve, a.handle, a.op, a.m, a.nnz, a.alpha, CSR, a.info, a.x, a.y, a.policy, a.buffer),
            DESCR, INFO, OP, POLICY, SYMMETRIC, UNSORTED, M, NNZ, X, Y, VAL, PTR, COL, BUFFER, ALPHA);
    REFUSES(rocsparse_csrsv_zero_pivot(a.handle, a.descr, a.info, a.result), INFO, RESULT);
    REFUSES(rocsparse_csrsv_clear(a.handle, a.descr, a.info), DESCR, INFO);

#define SYSTEM a.handle, NONE, a.op, SIZES, a.alpha, CSR, a.y, a.ld, a.info
    REFUSES(ANY(csrsm_buffer_size, SYSTEM, a.policy, a.size), OP, M, N, NNZ, LD, MATRIX, INFO, POLICY, SIZE, ALPHA, Y);
    REFUSES(ANY(csrsm_analysis, SYSTEM, a.analysis, a.policy, a.buffer),
            OP, M, N, NNZ, LD, MATRIX, INFO, ANALYSIS, POLICY, ALPHA, Y, BUFFER);
    REFUSES(ANY(csrsm_solve, SYSTEM, a.policy, a.buffer), OP, M, N, NNZ, LD, MATRIX, INFO, POLICY, BUFFER, ALPHA, Y);
    REFUSES(rocsparse_csrsm_zero_pivot(a.handle, a.info, a.result), INFO, RESULT);
    REFUSES(rocsparse_csrsm_clear(a.handle, a.info), INFO);

    FACTORISATION_REFUSES(csrilu0);
    FACTORISATION_REFUSES(csric0);
    REFUSES(rocsparse_csric0_singular_pivot(a.handle, a.info, a.result), INFO, RESULT);
    CHECK(is_untouched(good));

    /* With no rows, no array is needed. */
    arguments a = {.descr = plain, .info = good.info, .size = good.size};
    OK(ANY(csrsv_buffer_size, handle, NONE, 0, 0, CSR, a.info, a.size));
    CHECK(*a.size == 0);
    OK(ANY(csrsv_analysis, handle, NONE, 0, 0, CSR, a.info, FORCE, AUTO, NULL));
    OK(ANY(csrsv_solve, handle, NONE, 0, 0, NULL, CSR, a.info, NULL, NULL, AUTO, NULL));
    OK(ANY(csrsm_solve, handle, NONE, NONE, 0, 2, 0, NULL, CSR, NULL, 0, NULL, AUTO, NULL));
    OK(ANY(csrilu0, handle, 0, 0, CSR, NULL, AUTO, NULL));
    OK(ANY(csric0, handle, 0, 0, CSR, a.info, AUTO, NULL));
}

void test_matrix_arguments(void) {
    rocsparse_mat_descr plain = new_descr();
    arguments good = good_arguments();

    REFUSES(ANY(csrmm, a.handle, a.op, NONE, a.m, a.n, 2, a.nnz, a.alpha, CSR, a.x, a.ld, a.beta, a.y, a.ld),
            OP, M, N, NNZ, MATRIX, ALPHA, X, BETA, Y, LD);
    REFUSES(ANY(csr2dense, a.handle, a.m, a.n, CSR, a.y, a.ld), DESCR, M, N, LD, UNSORTED, SYMMETRIC, PTR, VAL, COL, Y);
    REFUSES(rocsparse_csrgeam_nnz(a.handle, a.m, a.n, PATTERN, PATTERN, plain, a.out_ptr, a.result),
            DESCR, SYMMETRIC, UNSORTED, M, N, NNZ, RESULT, OUT_PTR, PTR, COL);
    REFUSES(ANY(csrgeam, a.handle, a.m, a.n, a.alpha, ENTRIES, a.beta, ENTRIES, plain, a.out_val, a.out_ptr, a.row),
            ALPHA, BETA, DESCR, SYMMETRIC, UNSORTED, M, N, NNZ, PTR, OUT_PTR, VAL, COL, OUT_VAL, ROW);

#define HEAD a.handle, a.op, NONE, a.m, a.n, 2
#define COUNT_ENTRIES rocsparse_csrgemm_nnz(HEAD, PATTERN, PATTERN, PATTERN, plain, a.out_ptr, a.result, a.info, a.buffer)
    arguments a = good;
    GIVES(invalid_pointer, COUNT_ENTRIES);
    GIVES(invalid_pointer, ANY(csrgemm_buffer_size, HEAD, NULL, PATTERN, PATTERN, NULL, PATTERN, a.info, a.size));
    GIVES(invalid_pointer, ANY(csrgemm_buffer_size, HEAD, a.alpha, PATTERN, PATTERN, NULL, PATTERN, NULL, a.size));
    REFUSES(ANY(csrgemm_buffer_size, HEAD, a.alpha, PATTERN, PATTERN, a.beta, PATTERN, a.info, a.size),
            OP, M, N, NNZ, DESCR, SIZE, PTR, COL, SYMMETRIC, TRANSPOSED);
    REFUSES(COUNT_ENTRIES, OP, M, N, NNZ, DESCR, RESULT, PTR, OUT_PTR, COL, SYMMETRIC, TRANSPOSED, BUFFER);
    REFUSES(ANY(csrgemm, HEAD, a.alpha, ENTRIES, ENTRIES, a.beta, ENTRIES, plain, a.out_val, a.out_ptr, a.row, a.info, a.buffer),
            OP, M, N, INFO, NNZ, DESCR, ALPHA, BETA, PTR, OUT_PTR, COL, VAL, OUT_VAL, ROW, SYMMETRIC, BUFFER, TRANSPOSED);

#if ROCSPARSE_VERSION_MAJOR >= 3
    REFUSES(ANY(bsrmv_analysis, a.handle, a.dir, a.op, SIZES, CSR, a.dim, a.info),
            DESCR, INFO, DIR, OP, TRANSPOSED, SYMMETRIC, M, N, NNZ, DIM, VAL, PTR, COL);
    REFUSES(ANY(bsrmv, a.handle, a.dir, a.op, SIZES, a.alpha, CSR, a.dim, a.info, a.x, a.beta, a.y),
            DESCR, DIR, OP, TRANSPOSED, SYMMETRIC, M, N, NNZ, DIM, ALPHA, BETA, VAL, PTR, COL, X, Y);
    REFUSES(rocsparse_bsrmv_clear(a.handle, a.info), INFO);
#endif

    /* An output may not overlap an input. */
    OK(rocsparse_copy_mat_descr(a.descr, plain));
    GIVES(invalid_pointer, ANY(csrmm, handle, NONE, NONE, 2, 2, 2, 2, a.alpha, CSR, a.y, 2, a.beta, a.y, 2));
    GIVES(invalid_pointer, ANY(csrgeam, handle, 2, 2, a.alpha, ENTRIES, a.beta, ENTRIES, plain, a.val, a.out_ptr, a.row));
    CHECK(is_untouched(good));
}
