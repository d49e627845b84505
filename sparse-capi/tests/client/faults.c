/* Bad data inside the arrays, which rocSPARSE leaves undefined and this library reports. */
#include <stdio.h>

#include "client.h"

void test_faults(void) {
    const rocsparse_operation none = rocsparse_operation_none, flip = rocsparse_operation_transpose;
    const value start[] = {1, 2, 3};
    rocsparse_mat_descr descr = new_descr();
    void *one = put_scalar(1), *x = put_values(start, 3), *y = put_values(start, 3);
    int *good = put_ints((int[]){0, 1, 2}, 3, base), *falling = put_ints((int[]){0, 2, 1}, 3, base);
    int *below = put_ints((int[]){0, -1}, 2, base), *past = put_ints((int[]){0, 2}, 2, base);

    FAULTS(ANY(gthr, handle, 2, y, x, below, base), "x_ind");
    FAULTS(ANY(csrmv, handle, none, 2, 2, 2, one, descr, x, good, past, NULL, x, one, y), "`x`");
    FAULTS(ANY(csrmv, handle, none, 2, 2, 2, one, descr, x, falling, good, NULL, x, one, y), "row_ptr");
    FAULTS(ANY(coomv, handle, flip, 2, 2, 2, one, descr, x, good, past, x, one, y), "`y`");

    int *out = put_ints((int[]){0, 0}, 2, 0), *out_ptr = put_ints((int[]){0, 0, 0}, 3, 0);
    void* buffer = put_bytes(4096, 1);
    FAULTS(rocsparse_csr2coo(handle, falling, 2, 2, out, base), "row_ptr");
    FAULTS(rocsparse_coo2csr(handle, past, 2, 2, out_ptr, base), "coo_to_csr");
    FAULTS(ANY(csr2csc, handle, 2, 2, 2, x, good, past, y, out, out_ptr, rocsparse_action_numeric, base, buffer),
           "col_ind");
    FAULTS(rocsparse_csrsort(handle, 2, 2, 2, descr, good, put_ints((int[]){0, 2}, 2, base), NULL, buffer),
           "col_ind");
    FAULTS(rocsparse_coosort_by_row(handle, 2, 2, 2, put_ints((int[]){0, 3}, 2, 0), put_ints((int[]){0, 1}, 2, 0),
                                    NULL, buffer),
           "row_ind");
    int* beyond = put_ints((int[]){0, 1, 3}, 3, base);
    FAULTS(ANY(csrmv, handle, none, 2, 2, 2, one, descr, x, beyond, good, NULL, x, one, y), "length 2");
    FAULTS(rocsparse_csr2coo(handle, beyond, 2, 2, out, base), "length 2");
    FAULTS(ANY(csr2csc, handle, 2, 2, 2, x, beyond, good, y, out, out_ptr, rocsparse_action_numeric, base, buffer),
           "row_ptr");

    rocsparse_mat_info info;
    OK(rocsparse_create_mat_info(&info));
    GIVES(invalid_value, ANY(csrmv_analysis, handle, none, 2, 2, 2, descr, x, falling, good, info));
    OK(rocsparse_destroy_mat_info(info));

    /* A program that only ever waits through HIP or CUDA hears of a fault from its next call. */
    if (ON_GPU) {
        OK(ANY(gthr, handle, 2, y, x, below, base));
        CHECK(ints_are(good, (int[]){0, 1, 2}, 3, base));
        GIVES(invalid_value, ANY(gthr, handle, 2, y, x, good, base));
        CHECK(!strstr(sparse_capi_last_error(), "called at"));

        /* So does one that has gone on to another stream, even if the first is destroyed. */
        hipStream_t first = stream_create();
        rocsparse_handle roaming;
        OK(rocsparse_create_handle(&roaming));
        OK(rocsparse_set_stream(roaming, first));
        OK(ANY(gthr, roaming, 2, y, x, below, base));
        CHECK(ints_are(good, (int[]){0, 1, 2}, 3, base));
        stream_destroy(first);
        OK(rocsparse_set_stream(roaming, NULL));
        GIVES(invalid_value, sparse_capi_synchronize(roaming));
        OK(ANY(gthr, roaming, 2, y, x, good, base));
        OK(sparse_capi_synchronize(roaming));

        /* A fault that is still queued when its handle goes is printed. The only index of -7 is this one. */
        OK(ANY(gthr, roaming, 1, y, x, put_ints((int[]){-7}, 1, 0), base));
        OK(rocsparse_destroy_handle(roaming));
        fputs("the handle is destroyed\n", stderr);
    }

    GIVES(invalid_pointer, ANY(gthr, handle, 2, (void*)((char*)y + 1), x, good, base));
    CHECK(strstr(sparse_capi_last_error(), "aligned"));

    /* The handle works on. */
    write_values(y, start, 3);
    OK(ANY(gthr, handle, 3, y, x, falling, base));
    CHECK(values_are(x, (value[]){1, 3, 2}, 3));
}
