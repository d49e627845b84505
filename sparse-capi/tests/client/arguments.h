/* Spoils the arguments of a call, alone and in pairs: of two, the one that rocSPARSE checks first gives the status. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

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
    rocsparse_analysis_policy analysis;
    rocsparse_solve_policy policy;
    rocsparse_direction dir;
    int ld, dim, *result;
} arguments;

typedef enum {
    HANDLE, M, N, NNZ, BASE, OP, ACTION, DESCR, HERMITIAN, SYMMETRIC, NOT_SQUARE, UNSORTED, INFO,
    ALPHA, BETA, VAL, OUT_VAL, X, Y, BUFFER, PTR, ROW, COL, OUT_PTR, SIZE,
    ANALYSIS, POLICY, DIR, TRANSPOSED, LD, DIM, RESULT
} flaw;

/* Gives the status that the flaw calls for, as a number: these are the ABI. */
static inline int spoil(arguments* a, flaw which) {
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
    case ANALYSIS: a->analysis = 2; return 7;
    case POLICY: a->policy = 1; return 7;
    case DIR: a->dir = 2; return 7;
    case TRANSPOSED: a->op = rocsparse_operation_transpose; return 2;
    case LD: a->ld = 1; return 4;
    case DIM: a->dim = 0; return 4;
    case RESULT: a->result = NULL; return 3;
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

#endif
