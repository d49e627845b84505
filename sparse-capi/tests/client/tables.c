#include "tables.h"

#include <math.h>

table* new_table(int m, int n) {
    table* a = host_bytes(sizeof *a);
    a->m = m;
    a->n = n;
    return a;
}

value number(int re, int im) { return re + (precision < C ? 0 : im) * I; }

table* random_table(int m, int n, int percent) {
    table* a = new_table(m, n);
    EACH_ELEMENT(a, i, j) {
        a->has[i][j] = random_below(100) < percent;
        if (a->has[i][j]) random_values(&a->at[i][j], 1);
    }
    return a;
}

table* table_of(int n, const value* elements) {
    table* a = new_table(n, n);
    EACH_ELEMENT(a, i, j) {
        a->has[i][j] = !isnan(creal(elements[i * n + j]));
        if (a->has[i][j]) a->at[i][j] = elements[i * n + j];
    }
    return a;
}

table* applied(rocsparse_operation op, const table* a) {
    table* b = op == NONE ? new_table(a->m, a->n) : new_table(a->n, a->m);
    EACH_ELEMENT(a, i, j) {
        int row = op == NONE ? i : j, col = op == NONE ? j : i;
        b->at[row][col] = op == ADJOINT ? conj(a->at[i][j]) : a->at[i][j];
        b->has[row][col] = a->has[i][j];
    }
    return b;
}

table* times(const table* a, const table* b) {
    table* c = new_table(a->m, b->n);
    EACH_ELEMENT(a, i, k) {
        for (int j = 0; j < b->n && a->has[i][k]; j++) {
            c->at[i][j] += a->at[i][k] * b->at[k][j];
            c->has[i][j] |= b->has[k][j];
        }
    }
    return c;
}

table* combined(value alpha, const table* a, value beta, const table* b) {
    table* c = new_table(a->m, a->n);
    EACH_ELEMENT(c, i, j) {
        c->at[i][j] = alpha * a->at[i][j] + beta * b->at[i][j];
        c->has[i][j] = a->has[i][j] || b->has[i][j];
    }
    return c;
}

table* random_system(int n) {
    table* a = random_table(n, n, 25);
    for (int i = 0; i < n; i++) {
        a->at[i][i] = i % 2 && precision >= C ? 2 * I : -2;
        a->has[i][i] = true;
    }
    return a;
}

table* triangle(const table* a, rocsparse_fill_mode fill, rocsparse_diag_type diag) {
    table* t = new_table(a->m, a->n);
    EACH_ELEMENT(t, i, j) {
        if (fill == rocsparse_fill_mode_lower ? j > i : j < i) continue;
        bool is_one = i == j && diag == rocsparse_diag_type_unit;
        t->at[i][j] = is_one ? 1 : a->at[i][j];
        t->has[i][j] = is_one || a->has[i][j];
    }
    return t;
}

static int length(dense d) { return d.ld * (d.order == rocsparse_order_row ? d.m : d.n); }

static value* laid_out(dense d, const table* a) {
    value* elements = host_bytes(length(d) * sizeof(value));
    for (int k = 0; k < length(d); k++) elements[k] = 77;
    EACH_ELEMENT(a, i, j) elements[d.order == rocsparse_order_row ? i * d.ld + j : j * d.ld + i] = a->at[i][j];
    return elements;
}

dense put_dense(const table* a, rocsparse_order order, int gap) {
    dense d = {.m = a->m, .n = a->n, .ld = (order == rocsparse_order_row ? a->n : a->m) + gap, .order = order};
    d.val = put_values(laid_out(d, a), length(d));
    return d;
}

bool dense_is(dense got, const table* expected) {
    return got.m == expected->m && got.n == expected->n && values_are(got.val, laid_out(got, expected), length(got));
}

static const matrix* entries(const table* a) {
    matrix* list = host_bytes(sizeof *list);
    for (int i = 0; i < a->m; i++) {
        for (int j = 0; j < a->n; j++) {
            if (!a->has[i][j]) continue;
            list->row[list->nnz] = i;
            list->col[list->nnz] = j;
            list->val[list->nnz++] = a->at[i][j];
        }
        list->ptr[i + 1] = list->nnz;
    }
    return list;
}

sparse put_sparse(const table* a, rocsparse_index_base own_base) {
    const matrix* list = entries(a);
    sparse s = {
        .m = a->m, .n = a->n, .nnz = list->nnz, .descr = new_descr(),
        .val = put_values(list->val, list->nnz), .ptr = put_ints(list->ptr, a->m + 1, own_base),
        .row = put_ints(list->row, list->nnz, own_base), .col = put_ints(list->col, list->nnz, own_base),
    };
    OK(rocsparse_set_mat_index_base(s.descr, own_base));
    return s;
}

bool sparse_is(sparse got, const table* expected) {
    const matrix* list = entries(expected);
    int shift = rocsparse_get_mat_index_base(got.descr);
    return got.nnz == list->nnz && ints_are(got.ptr, list->ptr, got.m + 1, shift) &&
           ints_are(got.col, list->col, got.nnz, shift) && values_are(got.val, list->val, got.nnz);
}

static void destroy_info(void* info) { OK(rocsparse_destroy_mat_info(info)); }

rocsparse_mat_info new_info(void) {
    rocsparse_mat_info info;
    OK(rocsparse_create_mat_info(&info));
    return own(info, destroy_info);
}
