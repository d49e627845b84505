/* Every bad argument of the vector routines, the products with a vector, the conversions and the sorts. */
#include "arguments.h"

void test_arguments(void) {
    size_t size;
    value ones[] = {1, 1, 1, 1};
    rocsparse_mat_descr plain = new_descr();
    arguments good = {
        .handle = handle, .m = 2, .n = 3, .nnz = 2, .base = base, .op = rocsparse_operation_none,
        .action = rocsparse_action_numeric, .descr = new_descr(), .size = &size,
        .alpha = put_scalar(2), .beta = put_scalar(3), .buffer = put_bytes(4096, 1),
        .val = put_values(ones, 2), .out_val = put_values(ones, 2),
        .x = put_values(ones, 3), .y = put_values(ones, 3),
        .ptr = put_ints((int[]){0, 1, 2}, 3, base), .out_ptr = put_ints((int[]){0, 0, 0, 0}, 4, base),
        .row = put_ints((int[]){0, 1}, 2, base), .col = put_ints((int[]){2, 0}, 2, base),
    };
    OK(rocsparse_create_mat_info(&good.info));

    REFUSES(ANY(gthr, a.handle, a.nnz, a.y, a.val, a.col, a.base), BASE, NNZ, Y, VAL, COL);
    REFUSES(ANY(gthrz, a.handle, a.nnz, a.y, a.val, a.col, a.base), NNZ, Y, VAL, COL, BASE);
    REFUSES(ANY(sctr, a.handle, a.nnz, a.val, a.col, a.y, a.base), NNZ, VAL, COL, Y, BASE);
    REFUSES(rocsparse_isctr(a.handle, a.nnz, a.val, a.col, a.y, a.base), NNZ, VAL, COL, Y, BASE);
    REFUSES(ANY(axpyi, a.handle, a.nnz, a.alpha, a.val, a.col, a.y, a.base), BASE, NNZ, ALPHA, VAL, COL, Y);
    REFUSES(ANY(doti, a.handle, a.nnz, a.val, a.col, a.y, a.beta, a.base), BASE, NNZ, VAL, COL, Y, BETA);
    if (precision >= C)
        REFUSES(COMPLEX(dotci, a.handle, a.nnz, a.val, a.col, a.y, a.beta, a.base), BASE, NNZ, VAL, COL, Y, BETA);
    else
        REFUSES(REAL(roti, a.handle, a.nnz, a.val, a.col, a.y, a.alpha, a.beta, a.base),
                NNZ, VAL, COL, Y, ALPHA, BETA, BASE);

    REFUSES(ANY(csrmv, a.handle, a.op, SIZES, a.alpha, a.descr, a.val, a.ptr, a.col, a.info, a.x, a.beta, a.y),
            OP, M, N, NNZ, ALPHA, DESCR, HERMITIAN, NOT_SQUARE, UNSORTED, VAL, PTR, COL, X, BETA, Y);
    REFUSES(ANY(csrmv_analysis, a.handle, a.op, SIZES, a.descr, a.val, a.ptr, a.col, a.info),
            DESCR, INFO, OP, HERMITIAN, NOT_SQUARE, UNSORTED, M, N, NNZ, PTR, VAL, COL);
    REFUSES(rocsparse_csrmv_clear(a.handle, a.info), INFO);
    REFUSES(ANY(coomv, a.handle, a.op, SIZES, a.alpha, a.descr, a.val, a.row, a.col, a.x, a.beta, a.y),
            DESCR, OP, HERMITIAN, SYMMETRIC, M, N, NNZ, ALPHA, BETA, X, Y, VAL, ROW, COL);

    REFUSES(rocsparse_csr2coo(a.handle, a.ptr, a.nnz, a.m, a.row, a.base), BASE, NNZ, M, PTR, ROW);
    /* The rows are checked before the sizes, but only where nnz is above zero. */
    REFUSES(rocsparse_coo2csr(a.handle, a.row, a.nnz, a.m, a.ptr, a.base), NNZ, ROW, M, PTR, BASE);
    REFUSES(rocsparse_csr2csc_buffer_size(a.handle, SIZES, a.ptr, a.col, a.action, a.size),
            M, N, NNZ, PTR, COL, ACTION, SIZE);
    REFUSES(ANY(csr2csc, a.handle, SIZES, a.val, a.ptr, a.col, a.out_val, a.row, a.out_ptr, a.action, a.base, a.buffer),
            M, N, NNZ, PTR, COL, ROW, OUT_PTR, ACTION, BASE, VAL, OUT_VAL, BUFFER);

    REFUSES(rocsparse_create_identity_permutation(a.handle, a.n, a.out_ptr), N, OUT_PTR);
    REFUSES(rocsparse_coosort_buffer_size(a.handle, SIZES, a.row, a.col, a.size), M, N, NNZ, ROW, COL, SIZE);
    REFUSES(rocsparse_coosort_by_row(a.handle, SIZES, a.row, a.col, NULL, a.buffer), M, N, NNZ, ROW, COL, BUFFER);
    REFUSES(rocsparse_coosort_by_column(a.handle, SIZES, a.row, a.col, NULL, a.buffer), M, N, NNZ, ROW, COL, BUFFER);
    REFUSES(rocsparse_csrsort_buffer_size(a.handle, SIZES, a.ptr, a.col, a.size), M, N, NNZ, PTR, COL, SIZE);
    REFUSES(rocsparse_cscsort_buffer_size(a.handle, SIZES, a.ptr, a.col, a.size), M, N, NNZ, PTR, COL, SIZE);
    REFUSES(rocsparse_csrsort(a.handle, SIZES, a.descr, a.ptr, a.col, NULL, a.buffer), M, N, NNZ, DESCR, PTR, COL, BUFFER);
    REFUSES(rocsparse_cscsort(a.handle, SIZES, a.descr, a.ptr, a.col, NULL, a.buffer), M, N, NNZ, DESCR, PTR, COL, BUFFER);

    /* No refused call wrote anything. */
    CHECK(values_are(good.y, ones, 3) && values_are(good.val, ones, 2) && values_are(good.out_val, ones, 2));
    OK(rocsparse_destroy_mat_info(good.info));
}
