/* Sizes of zero, and scalars that leave nothing to do: which pointers may then be null, and what
 * is still written. */
#include <math.h>

#include "client.h"

static void test_vectors(void) {
    void *zero = put_scalar(0), *one = put_scalar(1), *result = put_scalar(NAN);
    OK(ANY(gthr, handle, 0, NULL, NULL, NULL, base));
    OK(ANY(gthrz, handle, 0, NULL, NULL, NULL, base));
    OK(ANY(sctr, handle, 0, NULL, NULL, NULL, base));
    OK(ANY(axpyi, handle, 0, NULL, NULL, NULL, NULL, base));
    GIVES(invalid_value, ANY(gthr, handle, 0, NULL, NULL, NULL, 2));
    GIVES(invalid_value, ANY(sctr, handle, 0, NULL, NULL, NULL, 2));
    if (mode == rocsparse_pointer_mode_host) OK(ANY(axpyi, handle, 5, zero, NULL, NULL, NULL, base));
    else GIVES(invalid_pointer, ANY(axpyi, handle, 5, zero, NULL, NULL, NULL, base));

    OK(ANY(doti, handle, 0, NULL, NULL, NULL, result, base));
    CHECK(scalar_is(result, 0));
    GIVES(invalid_pointer, ANY(doti, handle, 0, NULL, NULL, NULL, NULL, base));
    if (precision < C) {
        OK(REAL(roti, handle, 0, NULL, NULL, NULL, one, one, base));
        GIVES(invalid_pointer, REAL(roti, handle, 0, NULL, NULL, NULL, one, NULL, base));
    } else {
        result = put_scalar(NAN);
        OK(COMPLEX(dotci, handle, 0, NULL, NULL, NULL, result, base));
        CHECK(scalar_is(result, 0));
    }
}

static void test_scaling(void) {
    const rocsparse_operation none = rocsparse_operation_none, flip = rocsparse_operation_transpose;
    rocsparse_mat_descr descr = new_descr();
    void *zero = put_scalar(0), *two = put_scalar(2), *y = put_values((value[]){1, -2}, 2);
    /* With no entries the offsets are not read, so they need not be valid. */
    int* ptr = put_ints((int[]){9, 5, -1}, 3, 0);
    OK(ANY(csrmv, handle, none, 0, 0, 0, two, descr, NULL, NULL, NULL, NULL, NULL, two, NULL));
    OK(ANY(csrmv, handle, none, 2, 0, 0, two, descr, NULL, ptr, NULL, NULL, NULL, two, y));
    OK(ANY(csrmv, handle, flip, 0, 2, 0, two, descr, NULL, NULL, NULL, NULL, NULL, two, y));
    OK(ANY(coomv, handle, none, 2, 0, 0, two, descr, NULL, NULL, NULL, NULL, two, y));
    CHECK(values_are(y, (value[]){8, -16}, 2));
    void* nans = put_values((value[]){NAN, NAN}, 2);
    OK(ANY(coomv, handle, flip, 2, 2, 0, two, descr, NULL, NULL, NULL, y, zero, nans));
    CHECK(values_are(nans, (value[]){0, 0}, 2));

    rocsparse_mat_info info;
    OK(rocsparse_create_mat_info(&info));
    OK(ANY(csrmv_analysis, handle, none, 2, 2, 0, descr, NULL, NULL, NULL, info));
    OK(rocsparse_csrmv_clear(handle, info));
    OK(rocsparse_destroy_mat_info(info));
}

static void test_conversions(void) {
    const int sevens[] = {7, 7, 7, 7}, b = base;
    int* ptr = put_ints(sevens, 4, 0);
    OK(rocsparse_csr2coo(handle, NULL, 0, 0, NULL, base));
    OK(rocsparse_csr2coo(handle, ptr, 0, 3, NULL, base));
    OK(rocsparse_coo2csr(handle, NULL, 0, 0, NULL, base));
    OK(rocsparse_coo2csr(handle, NULL, 0, 0, ptr, base));
    CHECK(ints_are(ptr, (int[]){b, 7, 7, 7}, 4, 0));
    OK(rocsparse_coo2csr(handle, NULL, 0, 2, ptr, base));
    CHECK(ints_are(ptr, (int[]){b, b, b, 7}, 4, 0));

    int* out = put_ints(sevens, 4, 0);
    OK(ANY(csr2csc, handle, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, rocsparse_action_numeric, base, NULL));
    OK(ANY(csr2csc, handle, 1, 2, 0, NULL, ptr, NULL, NULL, NULL, out, rocsparse_action_numeric, base, NULL));
    CHECK(ints_are(out, (int[]){b, b, b, 7}, 4, 0));

    size_t sizes[] = {1, 1, 1, 1};
    OK(rocsparse_csr2csc_buffer_size(handle, 2, 2, 0, ptr, NULL, rocsparse_action_numeric, &sizes[0]));
    OK(rocsparse_coosort_buffer_size(handle, 2, 2, 0, NULL, NULL, &sizes[1]));
    OK(rocsparse_csrsort_buffer_size(handle, 0, 2, 0, NULL, NULL, &sizes[2]));
    OK(rocsparse_cscsort_buffer_size(handle, 2, 0, 0, NULL, NULL, &sizes[3]));
    CHECK(sizes[0] + sizes[1] + sizes[2] + sizes[3] == 0);
    OK(rocsparse_coosort_by_row(handle, 2, 2, 0, NULL, NULL, NULL, NULL));
    OK(rocsparse_coosort_by_column(handle, 0, 0, 0, NULL, NULL, NULL, NULL));
    OK(rocsparse_csrsort(handle, 0, 2, 0, new_descr(), NULL, NULL, NULL, NULL));
    OK(rocsparse_create_identity_permutation(handle, 0, NULL));
}

void test_empty(void) {
    test_vectors();
    test_scaling();
    test_conversions();
}
