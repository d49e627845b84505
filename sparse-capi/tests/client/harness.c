/* Test data, its way to and from the device in each precision, and the checks. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

rocsparse_handle handle;
precision_kind precision;
rocsparse_index_base base;
rocsparse_pointer_mode mode;
const char* subject = "start";
int checks, failures;

static struct { void* what; void (*release)(void*); } owned[1024];
static int owned_count;

void* own(void* what, void (*release)(void*)) {
    assert(what && owned_count < COUNT(owned));
    owned[owned_count].what = what;
    owned[owned_count++].release = release;
    return what;
}

void release_all(void) {
    while (owned_count > 0) {
        owned_count--;
        owned[owned_count].release(owned[owned_count].what);
    }
}

void* host_bytes(size_t bytes) { return own(calloc(bytes + 1, 1), free); }

static void destroy_descr(void* descr) { OK(rocsparse_destroy_mat_descr(descr)); }

rocsparse_mat_descr new_descr(void) {
    rocsparse_mat_descr descr;
    OK(rocsparse_create_mat_descr(&descr));
    OK(rocsparse_set_mat_index_base(descr, base));
    return own(descr, destroy_descr);
}

int random_below(int bound) { return rand() % bound; }

void random_values(value* values, int n) {
    for (int i = 0; i < n; i++)
        values[i] = random_below(9) - 4 + (precision < C ? 0 : random_below(9) - 4) * I;
}

const matrix* random_matrix(int m, int n) {
    matrix* a = host_bytes(sizeof *a);
    a->m = m;
    a->n = n;
    for (int row = 0; row < m; row++) {
        int length = row == m / 2 ? 4500 : row % 5 == 0 ? 0 : random_below(12);
        for (; length > 0; length--, a->nnz++) {
            a->row[a->nnz] = row;
            a->col[a->nnz] = random_below(n);
        }
        a->ptr[row + 1] = a->nnz;
    }
    random_values(a->val, a->nnz);
    return a;
}

static size_t part_bytes(void) { return precision == S || precision == C ? 4 : 8; }
static int parts(void) { return precision < C ? 1 : 2; }
size_t value_bytes(int n) { return n * parts() * part_bytes(); }

static void* narrow(const value* values, int n) {
    void* host = host_bytes(value_bytes(n));
    for (int i = 0; i < n * parts(); i++) {
        double part = i % parts() ? cimag(values[i / parts()]) : creal(values[i / parts()]);
        if (part_bytes() == 4) ((float*)host)[i] = (float)part;
        else ((double*)host)[i] = part;
    }
    return host;
}

static bool host_values_are(const void* host, const value* expected, int n) {
    for (int i = 0; i < n * parts(); i++) {
        double got = part_bytes() == 4 ? ((const float*)host)[i] : ((const double*)host)[i];
        double want = i % parts() ? cimag(expected[i / parts()]) : creal(expected[i / parts()]);
        if (got != want) {
            printf("element %d holds %g, not %g\n", i / parts(), got, want);
            return false;
        }
    }
    return true;
}

void* put_bytes(size_t bytes, size_t alignment) {
    size_t skipped = base == rocsparse_index_base_one ? alignment : 0;
    return (char*)own(device_alloc(bytes + skipped + (bytes == 0)), device_free) + skipped;
}

void write_values(void* to, const value* values, int n) {
    device_write(to, narrow(values, n), value_bytes(n));
}

void* put_values(const value* values, int n) {
    void* device = put_bytes(value_bytes(n), part_bytes());
    write_values(device, values, n);
    return device;
}

void* put_scalar(value v) {
    return mode == rocsparse_pointer_mode_device ? put_values(&v, 1) : narrow(&v, 1);
}

int* put_ints(const int* ints, int n, int shift) {
    int* host = host_bytes(n * sizeof(int));
    for (int i = 0; i < n; i++) host[i] = ints[i] + shift;
    int* device = put_bytes(n * sizeof(int), sizeof(int));
    device_write(device, host, n * sizeof(int));
    return device;
}

static void* fetch(const void* device, size_t bytes) {
    void* host = host_bytes(bytes);
    device_read(host, device, bytes);
    return host;
}

int* put_result(void) {
    return mode == rocsparse_pointer_mode_device ? put_bytes(sizeof(int), sizeof(int)) : host_bytes(sizeof(int));
}

int read_result(const int* result) {
    return mode == rocsparse_pointer_mode_device ? *(int*)fetch(result, sizeof(int)) : *result;
}

bool values_are(const void* device, const value* expected, int n) {
    return host_values_are(fetch(device, value_bytes(n)), expected, n);
}

bool scalar_is(const void* scalar, value expected) {
    return (mode == rocsparse_pointer_mode_device ? values_are : host_values_are)(scalar, &expected, 1);
}

bool ints_are(const int* device, const int* expected, int n, int shift) {
    const int* got = fetch(device, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        if (got[i] != expected[i] + shift) {
            printf("element %d holds %d, not %d\n", i, got[i], expected[i] + shift);
            return false;
        }
    }
    return true;
}

void check_that(bool ok, const char* what, const char* file, int line) {
    checks++;
    if (ok) return;
    printf("%s:%d: %s (precision %c, base %d, pointer mode %d): %s\n", file, line, subject,
           "sdcz"[precision], base, mode, what);
    if (++failures == 30) exit(1);
}

void check_status(int got, int expected, const char* what, const char* file, int line) {
    if (got != expected) printf("status %d, not %d: %s\n", got, expected, sparse_capi_last_error());
    check_that(got == expected, what, file, line);
}
