/* Small matrices held in full on the host, as references, and their way to the device. */
#ifndef TABLES_H
#define TABLES_H

#include "client.h"

#define NONE rocsparse_operation_none
#define TRANSPOSE rocsparse_operation_transpose
#define ADJOINT rocsparse_operation_conjugate_transpose
#define EACH_OPERATION(op) for (rocsparse_operation op = NONE; op <= ADJOINT; op++)
#define EACH_ELEMENT(t, i, j) for (int i = 0; i < (t)->m; i++) for (int j = 0; j < (t)->n; j++)
#define REUSE rocsparse_analysis_policy_reuse
#define FORCE rocsparse_analysis_policy_force
#define AUTO rocsparse_solve_policy_auto

enum { SIDE = 24 };
typedef struct {
    int m, n;
    value at[SIDE][SIDE];
    bool has[SIDE][SIDE]; /* the pattern */
} table;

/* All of these live until release_all(). */
table* new_table(int m, int n);
table* random_table(int m, int n, int percent);
table* table_of(int n, const value* elements); /* square and row by row; NAN is no entry */
table* applied(rocsparse_operation op, const table* a);
table* times(const table* a, const table* b);
table* combined(value alpha, const table* a, value beta, const table* b);
/* Has a whole diagonal, by which division is exact. */
table* random_system(int n);
table* triangle(const table* a, rocsparse_fill_mode fill, rocsparse_diag_type diag);

/* A dense matrix on the device, with `gap` more elements in its leading dimension than it needs. */
typedef struct {
    void* val;
    int m, n, ld;
    rocsparse_order order;
} dense;
dense put_dense(const table* a, rocsparse_order order, int gap);
bool dense_is(dense got, const table* expected); /* and the gaps are untouched */

/* A sorted sparse matrix on the device, as both CSR and COO, with 32-bit indices. */
typedef struct {
    void* val;
    int m, n, nnz;
    int *ptr, *row, *col;
    rocsparse_mat_descr descr;
} sparse;
sparse put_sparse(const table* a, rocsparse_index_base own_base);
bool sparse_is(sparse got, const table* expected);

/* A number with an imaginary part, if the precision has one. */
value number(int re, int im);
rocsparse_mat_info new_info(void);

#endif
