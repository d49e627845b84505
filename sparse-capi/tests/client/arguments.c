/* Every bad argument of every routine, alone and in pairs: of two, the one that rocSPARSE checks
 * first gives the status. */
#include "client.h"

typedef struct {
    rocsparse_handle handle;
    int m, n, nnz;
    rocsparse_index_base base;
    rocsparse_operation op;
    rocsparse_action action;
    rocsparse_mat_descr descr;
    rocsparse_mat_info info;
    void *alpha, *beta, *val, *out_val, *x, *y, *buffer;
    int *ptr, *row, *col, *out_ptr;
    size_t* size;
} arguments;

typedef enum {
    HANDLE, M, N, NNZ, BASE, OP, ACTION, DESCR, HERMITIAN, SYMMETRIC, NOT_SQUARE, UNSORTED, INFO,
    ALPHA, BETA, VAL, OUT_VAL, X, Y, BUFFER, PTR, ROW, COL, OUT_PTR, SIZE
} flaw;

/* Gives the status that the flaw calls for, as a number: these are the ABI. */
static int spoil(arguments* a, flaw which) {
    switch (which) {
    case HANDLE: a->handle = NULL; return 1;
    case M: a->m = -1; return 4;
    case N: a->n = -1; return 4;
    case NNZ: a->nnz = -1; return 4;
    case BASE: a->base = 2; return 7;
    case OP: a->op = 0; return 7;
    case ACTION: a->action = -1; return 7;
    case DESCR: a->descr = NULL; return 3;
    case HERMITIAN: rocsparse_set_mat_type(a->descr, rocsparse_matrix_type_hermitian); return 2;
    case SYMMETRIC: rocsparse_set_mat_type(a->descr, rocsparse_matrix_type_symmetric); return 2;
    case NOT_SQUARE: rocsparse_set_mat_type(a->descr, rocsparse_matrix_type_triangular); return 4;
    case UNSORTED: rocsparse_set_mat_storage_mode(a->descr, rocsparse_storage_mode_unsorted); return 12;
    case INFO: a->info = NULL; return 3;
    case ALPHA: a->alpha = NULL; return 3;
    case BETA: a->beta = NULL; return 3;
    case VAL: a->val = NULL; return 3;
    case OUT_VAL: a->out_val = NULL; return 3;
    case X: a->x = NULL; return 3;
    case Y: a->y = NULL; return 3;
    case BUFFER: a->buffer = NULL; return 3;
    case PTR: a->ptr = NULL; return 3;
    case ROW: a->row = NULL; return 3;
    case COL: a->col = NULL; return 3;
    case OUT_PTR: a->out_ptr = NULL; return 3;
    case SIZE: a->size = NULL; return 3;
    }
    return 0;
}

/* Tries `call`, which reads its arguments from `a`, with the listed flaws. */
#define REFUSES(call, ...)                                                                \
    do {                                                                                  \
        const flaw flaws[] = {HANDLE, __VA_ARGS__};                                       \
        for (int first = 0; first < COUNT(flaws); first++) {                              \
            for (int second = first; second < COUNT(flaws); second++) {                   \
                arguments a = good;                                                       \
                rocsparse_copy_mat_descr(a.descr, plain);                                 \
                spoil(&a, flaws[second]);                                                 \
                int expected = spoil(&a, flaws[first]);                                   \
                check_status(call, expected, #call, __FILE__, __LINE__);                  \
            }                                                                             \
        }                                                                                 \
    } while (0)

#define SIZES a.m, a.n, a.nnz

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
