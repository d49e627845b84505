/* Format conversions and sorts against qsort. */
#include <limits.h>
#include <stdlib.h>

#include "client.h"

static const int *major, *minor;
static int order[MOST_ENTRIES];

static int compare(const void* left, const void* right) {
    int i = *(const int*)left, j = *(const int*)right;
    return major[i] != major[j] ? major[i] - major[j] : minor[i] != minor[j] ? minor[i] - minor[j] : i - j;
}

static void sort_order(const int* first, const int* second, int nnz) {
    major = first;
    minor = second;
    for (int k = 0; k < nnz; k++) order[k] = k;
    qsort(order, nnz, sizeof *order, compare);
}

static bool is_in_order(const int* device, const int* original, int nnz, int shift) {
    static int expected[MOST_ENTRIES];
    for (int k = 0; k < nnz; k++) expected[k] = original[order[k]];
    return ints_are(device, expected, nnz, shift);
}

static int* blank_ints(int n) {
    static const int zeros[MOST_ENTRIES];
    return put_ints(zeros, n, -77);
}

void test_transpose(void) {
    const matrix* a = random_matrix(90, 61);
    static value val[MOST_ENTRIES];
    int ptr[MOST_ROWS + 1] = {0};
    sort_order(a->col, a->row, a->nnz);
    for (int k = 0; k < a->nnz; k++) val[k] = a->val[order[k]], ptr[a->col[k] + 1]++;
    for (int col = 0; col < a->n; col++) ptr[col + 1] += ptr[col];

    int *d_ptr = put_ints(a->ptr, a->m + 1, base), *d_col = put_ints(a->col, a->nnz, base);
    for (rocsparse_action action = 0; action <= 1; action++) {
        bool numeric = action == rocsparse_action_numeric;
        size_t bytes = 0;
        OK(rocsparse_csr2csc_buffer_size(handle, a->m, a->n, a->nnz, d_ptr, d_col, action, &bytes));
        CHECK(bytes > 0);
        void* d_val = numeric ? put_values(a->val, a->nnz) : NULL;
        void* out_val = numeric ? put_values(a->val, a->nnz) : NULL;
        int *out_row = blank_ints(a->nnz), *out_ptr = blank_ints(a->n + 1);
        OK(ANY(csr2csc, handle, a->m, a->n, a->nnz, d_val, d_ptr, d_col, out_val, out_row, out_ptr,
               action, base, put_bytes(bytes, 1)));
        CHECK(ints_are(out_ptr, ptr, a->n + 1, base));
        CHECK(is_in_order(out_row, a->row, a->nnz, base));
        if (numeric) CHECK(values_are(out_val, val, a->nnz));
    }
}

static void test_offsets(const matrix* a) {
    int *row = blank_ints(a->nnz), *ptr = blank_ints(a->m + 1);
    OK(rocsparse_csr2coo(handle, put_ints(a->ptr, a->m + 1, base), a->nnz, a->m, row, base));
    CHECK(ints_are(row, a->row, a->nnz, base));
    OK(rocsparse_coo2csr(handle, row, a->nnz, a->m, ptr, base));
    CHECK(ints_are(ptr, a->ptr, a->m + 1, base));
}

static void test_coosort(int m, int n, int nnz, const int* row, const int* col) {
    for (int variant = 0; variant < 4; variant++) {
        bool by_row = variant & 1, with_perm = variant & 2;
        int *d_row = put_ints(row, nnz, base), *d_col = put_ints(col, nnz, base);
        /* Not the identity: what perm holds is reordered, never reset. */
        int* perm = with_perm ? put_ints(row, nnz, -5) : NULL;
        size_t bytes = 0;
        OK(rocsparse_coosort_buffer_size(handle, m, n, nnz, d_row, d_col, &bytes));
        OK((by_row ? rocsparse_coosort_by_row : rocsparse_coosort_by_column)(
            handle, m, n, nnz, d_row, d_col, perm, put_bytes(bytes, 1)));
        sort_order(by_row ? row : col, by_row ? col : row, nnz);
        CHECK(is_in_order(d_row, row, nnz, base) && is_in_order(d_col, col, nnz, base));
        if (with_perm) CHECK(is_in_order(perm, row, nnz, -5));
    }
}

static void test_csrsort(const matrix* a) {
    int* ptr = put_ints(a->ptr, a->m + 1, base);
    sort_order(a->row, a->col, a->nnz);
    for (int variant = 0; variant < 4; variant++) {
        bool as_csc = variant & 1, with_perm = variant & 2;
        int m = as_csc ? a->n : a->m, n = as_csc ? a->m : a->n;
        int *ind = put_ints(a->col, a->nnz, base), *perm = with_perm ? blank_ints(a->nnz) : NULL;
        size_t bytes = 0;
        if (with_perm) OK(rocsparse_create_identity_permutation(handle, a->nnz, perm));
        OK((as_csc ? rocsparse_cscsort_buffer_size : rocsparse_csrsort_buffer_size)(
            handle, m, n, a->nnz, ptr, ind, &bytes));
        OK((as_csc ? rocsparse_cscsort : rocsparse_csrsort)(
            handle, m, n, a->nnz, new_descr(), ptr, ind, perm, put_bytes(bytes, 1)));
        CHECK(is_in_order(ind, a->col, a->nnz, base) && ints_are(ptr, a->ptr, a->m + 1, base));
        if (with_perm) CHECK(ints_are(perm, order, a->nnz, 0));
    }
}

void test_indices(void) {
    const matrix *a = random_matrix(90, 61), *b = random_matrix(90, 90);
    test_offsets(a);
    test_csrsort(a);
    test_coosort(90, 61, a->nnz < b->nnz ? a->nnz : b->nnz, b->col, a->col);
    test_coosort(INT_MAX, INT_MAX, 4, (int[]){INT_MAX - 1, 0, INT_MAX - 1, 70000},
                 (int[]){INT_MAX - 1, 3, 0, 1 << 30});

    int* y = put_ints((int[]){1, 2, 3, 4}, 4, 0);
    OK(rocsparse_isctr(handle, 2, put_ints((int[]){-8, 9}, 2, 0), put_ints((int[]){3, 0}, 2, base), y, base));
    CHECK(ints_are(y, (int[]){9, 2, 3, -8}, 4, 0));
}
