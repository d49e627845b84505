/* The sparse-vector routines against serial loops. */
#include <math.h>

#include "client.h"

enum { N = 3001, NNZ = 1100 };

static value x[NNZ], y[N];
static int ind[NNZ];
static void *d_x, *d_y;
static int* d_ind;

/* The indices are distinct, out of order, and include the first and the last position. */
static void fresh_vectors(void) {
    random_values(x, NNZ);
    random_values(y, N);
    for (int i = 0; i < NNZ; i++) ind[i] = i * 1500 % N;
    d_x = put_values(x, NNZ);
    d_y = put_values(y, N);
    d_ind = put_ints(ind, NNZ, base);
}

static bool vectors_match(void) { return values_are(d_x, x, NNZ) && values_are(d_y, y, N); }

void test_moves(void) {
    fresh_vectors();
    OK(ANY(gthr, handle, NNZ, d_y, d_x, d_ind, base));
    for (int i = 0; i < NNZ; i++) x[i] = y[ind[i]];
    CHECK(vectors_match());

    fresh_vectors();
    OK(ANY(gthrz, handle, NNZ, d_y, d_x, d_ind, base));
    for (int i = 0; i < NNZ; i++) x[i] = y[ind[i]], y[ind[i]] = 0;
    CHECK(vectors_match());

    fresh_vectors();
    OK(ANY(sctr, handle, NNZ, d_x, d_ind, d_y, base));
    for (int i = 0; i < NNZ; i++) y[ind[i]] = x[i];
    CHECK(vectors_match());

    /* A halo: from the back of one array into its own front. */
    OK(ANY(gthr, handle, 2, d_y, d_y, put_ints((int[]){N - 1, 7}, 2, base), base));
    y[0] = y[N - 1], y[1] = y[7];
    CHECK(vectors_match());
}

static void test_axpyi(void) {
    value alpha = precision < C ? -2 : 3 - 2 * I;
    fresh_vectors();
    OK(ANY(axpyi, handle, NNZ, put_scalar(alpha), d_x, d_ind, d_y, base));
    for (int i = 0; i < NNZ; i++) y[ind[i]] += alpha * x[i];
    CHECK(vectors_match());

    /* alpha = 0 leaves y alone, whatever x holds. */
    OK(ANY(axpyi, handle, 1, put_scalar(0), put_values((value[]){NAN}, 1), d_ind, d_y, base));
    CHECK(vectors_match());
}

static void test_dots(void) {
    value plain = 0, conjugated = 0;
    fresh_vectors();
    for (int i = 0; i < NNZ; i++) {
        plain += x[i] * y[ind[i]];
        conjugated += conj(x[i]) * y[ind[i]];
    }
    void* result = put_scalar(NAN);
    OK(ANY(doti, handle, NNZ, d_x, d_ind, d_y, result, base));
    CHECK(scalar_is(result, plain));
    if (precision >= C) {
        OK(COMPLEX(dotci, handle, NNZ, d_x, d_ind, d_y, result, base));
        CHECK(scalar_is(result, conjugated));
    }
}

static void test_roti(void) {
    fresh_vectors();
    OK(REAL(roti, handle, NNZ, d_x, d_ind, d_y, put_scalar(0.5), put_scalar(-2), base));
    for (int i = 0; i < NNZ; i++) {
        value old = x[i];
        x[i] = 0.5 * old - 2 * y[ind[i]];
        y[ind[i]] = 0.5 * y[ind[i]] + 2 * old;
    }
    CHECK(vectors_match());

    /* The identity rotation is not computed: 0 * infinity would be NaN. */
    x[0] = INFINITY;
    write_values(d_x, x, NNZ);
    OK(REAL(roti, handle, NNZ, d_x, d_ind, d_y, put_scalar(1), put_scalar(0), base));
    CHECK(vectors_match());
}

void test_arithmetic(void) {
    test_axpyi();
    test_dots();
    if (precision < C) test_roti();
}
