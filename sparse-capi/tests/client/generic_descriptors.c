/* The descriptors of the generic API: making them for the other tests, and their getters and setters. */
#include "client.h"

#if ROCSPARSE_VERSION_MAJOR >= 3
#include "generic.h"

rocsparse_datatype datatype(void) {
    const rocsparse_datatype all[] = {rocsparse_datatype_f32_r, rocsparse_datatype_f64_r,
                                      rocsparse_datatype_f32_c, rocsparse_datatype_f64_c};
    return all[precision];
}

void* put_indices(const int* device, int n, rocsparse_indextype type) {
    if (type == I32) return (void*)device;
    int* narrow = host_bytes(n * sizeof(int));
    int64_t* wide = host_bytes(n * sizeof(int64_t));
    device_read(narrow, device, n * sizeof(int));
    for (int i = 0; i < n; i++) wide[i] = narrow[i];
    void* copy = put_bytes(n * sizeof(int64_t), sizeof(int64_t));
    device_write(copy, wide, n * sizeof(int64_t));
    return copy;
}

static void destroy_spmat(void* descr) { OK(rocsparse_destroy_spmat_descr(descr)); }
static void destroy_dnvec(void* descr) { OK(rocsparse_destroy_dnvec_descr(descr)); }
static void destroy_dnmat(void* descr) { OK(rocsparse_destroy_dnmat_descr(descr)); }

rocsparse_spmat_descr new_spmat(sparse a, form f) {
    rocsparse_spmat_descr descr;
    rocsparse_index_base own_base = rocsparse_get_mat_index_base(a.descr);
    void* col = put_indices(a.col, a.nnz, f.col_type);
    if (f.format == rocsparse_format_coo)
        OK(rocsparse_create_coo_descr(&descr, a.m, a.n, a.nnz, put_indices(a.row, a.nnz, f.row_type), col, a.val,
                                      f.row_type, own_base, datatype()));
    else
        OK(rocsparse_create_csr_descr(&descr, a.m, a.n, a.nnz, put_indices(a.ptr, a.m + 1, f.row_type), col, a.val,
                                      f.row_type, f.col_type, own_base, datatype()));
    return own(descr, destroy_spmat);
}

rocsparse_dnvec_descr new_dnvec(dense x) {
    rocsparse_dnvec_descr descr;
    OK(rocsparse_create_dnvec_descr(&descr, x.m, x.val, datatype()));
    return own(descr, destroy_dnvec);
}

rocsparse_dnmat_descr new_dnmat(dense a) {
    rocsparse_dnmat_descr descr;
    OK(rocsparse_create_dnmat_descr(&descr, a.m, a.n, a.ld, a.val, datatype(), a.order));
    return own(descr, destroy_dnmat);
}

/* Descriptors never follow their pointers, so any addresses will do. */
static char places[6];
#define FIRST places, places + 1, places + 2
#define SECOND places + 3, places + 4, places + 5

static void test_sparse(void) {
    rocsparse_spmat_descr a;
    rocsparse_const_spmat_descr fixed;
    int64_t m, n, nnz;
    void *row, *col, *val;
    const void *const_row, *const_col, *const_val;
    rocsparse_indextype row_type, col_type;
    rocsparse_index_base got_base;
    rocsparse_datatype type;
    rocsparse_format format;

    OK(rocsparse_create_coo_descr(&a, 2, 3, 4, FIRST, I64, base, datatype()));
    OK(rocsparse_coo_set_pointers(a, SECOND));
    OK(rocsparse_coo_get(a, &m, &n, &nnz, &row, &col, &val, &row_type, &got_base, &type));
    CHECK(m == 2 && n == 3 && nnz == 4 && row == places + 3 && col == places + 4 && val == places + 5);
    CHECK(row_type == I64 && got_base == base && type == datatype());
    OK(rocsparse_spmat_get_format(a, &format));
    CHECK(format == rocsparse_format_coo);
    OK(rocsparse_destroy_spmat_descr(a));
    OK(rocsparse_create_const_coo_descr(&fixed, 2, 3, 4, FIRST, I32, base, datatype()));
    OK(rocsparse_const_coo_get(fixed, &m, &n, &nnz, &const_row, &const_col, &const_val, &row_type, &got_base, &type));
    CHECK(const_row == places && const_col == places + 1 && const_val == places + 2 && row_type == I32);
    OK(rocsparse_destroy_spmat_descr(fixed));

    OK(rocsparse_create_csr_descr(&a, 5, 6, 7, FIRST, I64, I32, !base, datatype()));
    OK(rocsparse_csr_set_pointers(a, SECOND));
    OK(rocsparse_csr_get(a, &m, &n, &nnz, &row, &col, &val, &row_type, &col_type, &got_base, &type));
    CHECK(m == 5 && n == 6 && nnz == 7 && row == places + 3 && col == places + 4 && val == places + 5);
    CHECK(row_type == I64 && col_type == I32 && got_base != base);
    OK(rocsparse_spmat_set_values(a, places));
    OK(rocsparse_spmat_get_values(a, &val));
    OK(rocsparse_spmat_get_format(a, &format));
    CHECK(val == places && format == rocsparse_format_csr);
    for (rocsparse_spmat_attribute attribute = 0; attribute < 4; attribute++) {
        int set = 1, got = -1;
        OK(rocsparse_spmat_get_attribute(a, attribute, &got, sizeof got));
        CHECK(got == 0);
        OK(rocsparse_spmat_set_attribute(a, attribute, &set, sizeof set));
        OK(rocsparse_spmat_get_attribute(a, attribute, &got, sizeof got));
        CHECK(got == 1);
        GIVES(invalid_size, rocsparse_spmat_set_attribute(a, attribute, &set, 1));
        GIVES(invalid_value, rocsparse_spmat_set_attribute(a, attribute, &(int){9}, sizeof set));
        GIVES(invalid_pointer, rocsparse_spmat_get_attribute(a, attribute, NULL, 1));
    }
    GIVES(invalid_pointer, rocsparse_csr_set_pointers(a, places, NULL, places));
    OK(rocsparse_destroy_spmat_descr(a));

    OK(rocsparse_create_const_csr_descr(&fixed, 2, 3, 4, FIRST, I32, I32, base, datatype()));
    OK(rocsparse_const_csr_get(fixed, &m, &n, &nnz, &const_row, &const_col, &const_val, &row_type, &col_type, &got_base, &type));
    CHECK(const_row == places && const_col == places + 1 && row_type == I32);
    m = n = nnz = 0;
    OK(rocsparse_spmat_get_size(fixed, &m, &n, &nnz));
    CHECK(m == 2 && n == 3 && nnz == 4);
    OK(rocsparse_spmat_get_nnz(fixed, &m));
    OK(rocsparse_spmat_get_index_base(fixed, &got_base));
    OK(rocsparse_const_spmat_get_values(fixed, &const_row));
    CHECK(m == 4 && got_base == base && const_row == places + 2);
    OK(rocsparse_destroy_spmat_descr(fixed));

    GIVES(invalid_pointer, rocsparse_create_csr_descr(NULL, -1, 3, 4, FIRST, I32, I32, base, datatype()));
    GIVES(invalid_size, rocsparse_create_csr_descr(&a, 2, 3, 7, NULL, NULL, NULL, I32, I32, base, datatype()));
    GIVES(invalid_pointer, rocsparse_create_csr_descr(&a, 2, 3, 0, NULL, NULL, NULL, 0, I32, base, datatype()));
    GIVES(invalid_value, rocsparse_create_coo_descr(&a, 2, 3, 0, NULL, NULL, NULL, 0, base, datatype()));
    GIVES(invalid_value, rocsparse_create_coo_descr(&a, 2, 3, 4, FIRST, I32, base, 153));
    GIVES(invalid_pointer, rocsparse_destroy_spmat_descr(NULL));
}

static void test_dense(void) {
    rocsparse_dnvec_descr x;
    rocsparse_const_dnvec_descr fixed_x;
    rocsparse_dnmat_descr a;
    rocsparse_const_dnmat_descr fixed_a;
    int64_t m, n, ld;
    void *val, *again;
    const void *const_val, *const_again;
    rocsparse_datatype type;
    rocsparse_order order;

    OK(rocsparse_create_dnvec_descr(&x, 5, places, datatype()));
    OK(rocsparse_dnvec_set_values(x, places + 1));
    OK(rocsparse_dnvec_get(x, &m, &val, &type));
    OK(rocsparse_dnvec_get_values(x, &again));
    CHECK(m == 5 && val == places + 1 && again == val && type == datatype());
    OK(rocsparse_destroy_dnvec_descr(x));
    OK(rocsparse_create_const_dnvec_descr(&fixed_x, 6, places, datatype()));
    OK(rocsparse_const_dnvec_get(fixed_x, &m, &const_val, &type));
    OK(rocsparse_const_dnvec_get_values(fixed_x, &const_again));
    CHECK(m == 6 && const_val == places && const_again == places);
    OK(rocsparse_destroy_dnvec_descr(fixed_x));

    OK(rocsparse_create_dnmat_descr(&a, 2, 3, 4, places, datatype(), rocsparse_order_row));
    OK(rocsparse_dnmat_set_values(a, places + 2));
    OK(rocsparse_dnmat_get(a, &m, &n, &ld, &val, &type, &order));
    OK(rocsparse_dnmat_get_values(a, &again));
    CHECK(m == 2 && n == 3 && ld == 4 && val == places + 2 && again == val && order == rocsparse_order_row);
    OK(rocsparse_destroy_dnmat_descr(a));
    OK(rocsparse_create_const_dnmat_descr(&fixed_a, 2, 3, 2, places + 3, datatype(), rocsparse_order_column));
    OK(rocsparse_const_dnmat_get(fixed_a, &m, &n, &ld, &const_val, &type, &order));
    OK(rocsparse_const_dnmat_get_values(fixed_a, &const_again));
    CHECK(ld == 2 && const_val == places + 3 && const_again == const_val && order == rocsparse_order_column);
    OK(rocsparse_destroy_dnmat_descr(fixed_a));

    GIVES(invalid_size, rocsparse_create_dnvec_descr(&x, -1, NULL, 0));
    GIVES(invalid_pointer, rocsparse_create_dnvec_descr(&x, 1, NULL, 0));
    GIVES(invalid_value, rocsparse_create_dnmat_descr(&a, 2, 3, 2, NULL, datatype(), 2));
    GIVES(invalid_size, rocsparse_create_dnmat_descr(&a, 2, 3, 2, NULL, datatype(), rocsparse_order_row));
    GIVES(invalid_pointer, rocsparse_create_dnmat_descr(&a, 2, 3, 3, NULL, datatype(), rocsparse_order_row));
}

void test_generic_descriptors(void) {
    test_sparse();
    test_dense();
}

#endif
