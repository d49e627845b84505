/* Runs every test in each precision and index base, or in those named, as in `client s0 z1`. */
#include <stdio.h>
#include <string.h>

#include "client.h"

static void run(const char* name, void (*test)(void)) {
    subject = name;
    OK(rocsparse_set_pointer_mode(handle, mode));
    test();
    OK(sparse_capi_synchronize(handle));
    release_all();
}
#define RUN(name) run(#name, test_##name)

static void run_case(void) {
    RUN(moves);
    RUN(transpose);
    RUN(indices);
    for (mode = 0; mode <= 1; mode++) {
        RUN(arguments);
        RUN(overlaps);
        RUN(empty);
        RUN(arithmetic);
        RUN(products);
        RUN(analysis);
        RUN(solver_arguments);
        RUN(matrix_arguments);
        RUN(solves);
        RUN(matrices);
#if ROCSPARSE_VERSION_MAJOR >= 3
        RUN(generic_descriptors);
        RUN(generic_arguments);
        RUN(generic);
#endif
    }
    mode = rocsparse_pointer_mode_host;
    RUN(faults);
}

static const char* const every_case[] = {"s0", "s1", "d0", "d1", "c0", "c1", "z0", "z1"};

static bool choose_case(const char* name) {
    for (int i = 0; i < COUNT(every_case); i++) {
        if (strcmp(name, every_case[i]) == 0) {
            precision = i / 2;
            base = i % 2;
            return true;
        }
    }
    printf("`%s` is not a precision (s, d, c, z) followed by a base (0, 1)\n", name);
    return false;
}

int main(int argc, char** argv) {
    const char* const* cases = argc > 1 ? (const char* const*)argv + 1 : every_case;
    int count = argc > 1 ? argc - 1 : COUNT(every_case);
    if (rocsparse_create_handle(&handle) != rocsparse_status_success) return 2;
    hipStream_t stream = stream_create();

    for (int i = 0; i < count; i++) {
        if (!choose_case(cases[i])) return 2;
#if ON_GPU
        /* First, so that each kernel is compiled and loaded inside the capture. */
        RUN(graphs);
#endif
        /* Base zero runs on the default stream, base one on the caller's own. */
        OK(rocsparse_set_stream(handle, base ? stream : NULL));
        run_case();
    }
    RUN(objects);

    /* rocSPARSE lets the stream go before the handle that still names it. */
    OK(rocsparse_set_stream(handle, stream));
    stream_destroy(stream);
    OK(rocsparse_destroy_handle(handle));
    printf("%d checks, %d failed\n", checks, failures);
    return failures != 0;
}
