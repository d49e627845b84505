/* An output that lies on another argument is refused, and arrays that only touch are not. */
#include "client.h"

#define REFUSED(call, text)                            \
    do {                                               \
        GIVES(invalid_pointer, call);                  \
        CHECK(strstr(sparse_capi_last_error(), text)); \
    } while (0)

static const value start[] = {1, 2, 3, 4, 5, 6};
static const rocsparse_operation none = rocsparse_operation_none;

static void* element(void* values, int i) { return (char*)values + value_bytes(i); }

/* Two indices and then a 2, in memory that could hold values of any type. */
static int* roomy_ints(int first, int second) {
    int* ints = put_bytes(64, 16);
    device_write(ints, (int[]){first + base, second + base, 2 + base}, 3 * sizeof(int));
    return ints;
}

static void test_product_overlaps(void) {
    rocsparse_mat_descr descr = new_descr();
    void *one = put_scalar(1), *zero = put_scalar(0), *v = put_values(start, 6), *val = put_values(start, 2);
    int *ptr = roomy_ints(0, 1), *row = roomy_ints(0, 1), *col = roomy_ints(1, 0);
#define CSRMV(alpha, x, beta, y) ANY(csrmv, handle, none, 2, 2, 2, alpha, descr, val, ptr, col, NULL, x, beta, y)
#define COOMV(alpha, x, beta, y) ANY(coomv, handle, none, 2, 2, 2, alpha, descr, val, row, col, x, beta, y)
    REFUSED(CSRMV(one, v, zero, v), "the output `y` overlaps `x`");
    REFUSED(CSRMV(one, v, zero, element(v, 1)), "`x`");
    REFUSED(CSRMV(one, element(v, 1), zero, v), "`x`");
    REFUSED(CSRMV(one, v, zero, val), "`csr_val`");
    REFUSED(CSRMV(one, v, zero, (void*)ptr), "`csr_row_ptr`");
    REFUSED(COOMV(one, v, zero, v), "`x`");
    REFUSED(COOMV(one, v, zero, (void*)row), "`coo_row_ind`");
    if (mode == rocsparse_pointer_mode_device) {
        REFUSED(CSRMV(one, val, element(v, 1), v), "`beta`");
        REFUSED(COOMV(v, val, one, v), "`alpha`");
    }
    CHECK(values_are(v, start, 6) && values_are(val, start, 2));

    OK(CSRMV(one, v, zero, element(v, 2)));
    CHECK(values_are(v, (value[]){1, 2, 2, 2, 5, 6}, 6));
    /* With alpha = 0 on the host, x is known not to be read. */
    if (mode == rocsparse_pointer_mode_host) {
        OK(CSRMV(zero, v, put_scalar(3), v));
        CHECK(values_are(v, (value[]){3, 6, 2}, 3));
    }
}

static void test_vector_overlaps(void) {
    void *two = put_scalar(2), *y = put_values(start, 6), *x = put_values(start, 2);
    int *swap = roomy_ints(1, 0), *back = roomy_ints(5, 2);
    REFUSED(ANY(gthr, handle, 2, y, (void*)swap, swap, base), "the output `x_val` overlaps `x_ind`");
    REFUSED(ANY(gthrz, handle, 2, y, (void*)swap, swap, base), "`x_ind`");
    if (precision < C) REFUSED(REAL(roti, handle, 2, (void*)swap, swap, y, two, two, base), "`x_ind`");

    /* Only the indices say which elements of y are used. */
    const char* text = "overlaps another argument";
    FAULTS(ANY(gthr, handle, 2, y, element(y, 1), back, base), text);
    FAULTS(ANY(gthr, handle, 2, y, element(y, 2), back, base), "overlaps an element of `y`");
    FAULTS(ANY(gthrz, handle, 2, y, y, swap, base), text);
    FAULTS(ANY(sctr, handle, 2, y, swap, y, base), text);
    FAULTS(ANY(axpyi, handle, 2, two, y, swap, y, base), text);
    if (precision < C) FAULTS(REAL(roti, handle, 2, y, swap, y, two, two, base), text);
    if (mode == rocsparse_pointer_mode_device) {
        FAULTS(ANY(axpyi, handle, 2, element(y, 1), x, swap, y, base), text);
        FAULTS(ANY(doti, handle, 2, x, swap, y, y, base), text);
        REFUSED(ANY(doti, handle, 2, x, swap, y, x, base), "the output `result` overlaps `x_val`");
        if (precision < C) REFUSED(REAL(roti, handle, 2, x, swap, y, two, x, base), "`s`");
    }

    write_values(y, start, 6);
    OK(ANY(sctr, handle, 2, y, back, y, base));
    CHECK(values_are(y, (value[]){1, 2, 2, 4, 5, 1}, 6));
    /* A gather may be exactly in place. */
    OK(ANY(gthr, handle, 2, y, y, swap, base));
    CHECK(values_are(y, (value[]){2, 1, 2, 4, 5, 1}, 6));
}

static void test_conversion_overlaps(void) {
    const rocsparse_action numeric = rocsparse_action_numeric;
    rocsparse_mat_descr descr = new_descr();
    void *val = put_values(start, 2), *out_val = put_values(start, 2), *buffer = put_bytes(4096, 4);
    int *ptr = put_ints((int[]){0, 1, 2}, 3, base), *row = roomy_ints(0, 1), *col = roomy_ints(1, 0);
    int* out = roomy_ints(0, 0);
    REFUSED(rocsparse_csr2coo(handle, ptr, 2, 2, ptr + 1, base), "`coo_row_ind` overlaps `csr_row_ptr`");
    REFUSED(rocsparse_coo2csr(handle, row, 2, 2, row, base), "`csr_row_ptr` overlaps `coo_row_ind`");
#define CSR2CSC(to_val, to_row, to_ptr) \
    ANY(csr2csc, handle, 2, 2, 2, val, ptr, col, to_val, to_row, to_ptr, numeric, base, buffer)
    REFUSED(CSR2CSC(val, row, out), "`csc_val` overlaps `csr_val`");
    REFUSED(CSR2CSC(out_val, col, out), "`csc_row_ind` overlaps `csr_col_ind`");
    REFUSED(CSR2CSC(out_val, row, ptr), "`csc_col_ptr` overlaps `csr_row_ptr`");
    REFUSED(CSR2CSC(out_val, out + 2, out), "`csc_row_ind` overlaps `csc_col_ptr`");
    REFUSED(rocsparse_coosort_by_row(handle, 2, 2, 2, row, row, NULL, buffer), "`coo_col_ind`");
    REFUSED(rocsparse_coosort_by_column(handle, 2, 2, 2, row, col, col, buffer), "`perm`");
    REFUSED(rocsparse_coosort_by_row(handle, 2, 2, 2, row, col, (int*)buffer + 200, buffer), "`temp_buffer`");
    REFUSED(rocsparse_csrsort(handle, 2, 2, 2, descr, ptr, ptr, NULL, buffer), "`csr_row_ptr`");
    REFUSED(rocsparse_cscsort(handle, 2, 2, 2, descr, ptr, row, row, buffer), "`perm`");
    CHECK(ints_are(ptr, (int[]){0, 1, 2}, 3, base) && ints_are(col, (int[]){1, 0}, 2, base));
}

void test_overlaps(void) {
    test_product_overlaps();
    test_vector_overlaps();
    test_conversion_overlaps();
}
