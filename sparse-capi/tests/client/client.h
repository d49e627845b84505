/* A client of rocSPARSE's ABI that tests it. It builds against rocSPARSE's header or ours, and for
 * host memory, for HIP (-DCLIENT_HIP) or for CUDA (-DCLIENT_CUDA). */
#ifndef CLIENT_H
#define CLIENT_H

#include <complex.h>
#include <rocsparse/rocsparse.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* After rocSPARSE's header, this redeclares every routine: a mismatch does not compile. */
#include "../../include/sparse_capi.h"

#if defined(CLIENT_HIP) || defined(CLIENT_CUDA)
#define ON_GPU true
#else
#define ON_GPU false
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* memory.c: the caller's side of the device. */
void* device_alloc(size_t bytes);
void device_free(void* memory);
void device_write(void* to, const void* from, size_t bytes);
void device_read(void* to, const void* from, size_t bytes);
hipStream_t stream_create(void);
void stream_destroy(hipStream_t stream);
void capture_begin(hipStream_t stream);
void* capture_end(hipStream_t stream);
void graph_launch(void* graph, hipStream_t stream);
void graph_destroy(void* graph);

/* harness.c: values are small whole numbers, so that every precision is exact in any order. */
typedef double complex value;
typedef enum { S, D, C, Z } precision_kind;

/* The case in hand, which a failure prints. */
extern rocsparse_handle handle;
extern precision_kind precision;
extern rocsparse_index_base base;
extern rocsparse_pointer_mode mode;
extern const char* subject;
extern int checks, failures;

int random_below(int bound);
void random_values(value* values, int n);

/* These live until release_all(), and under base one are aligned no better than C demands. */
void* own(void* what, void (*release)(void*));
void* host_bytes(size_t bytes);
void* put_bytes(size_t bytes, size_t alignment);
void* put_values(const value* values, int n);
void* put_scalar(value v); /* where the pointer mode says */
int* put_ints(const int* ints, int n, int shift);
int* put_result(void); /* room for an integer, where the pointer mode says */
rocsparse_mat_descr new_descr(void);
void release_all(void);
size_t value_bytes(int n);
void write_values(void* to, const value* values, int n);

int read_result(const int* result);
void check_that(bool ok, const char* what, const char* file, int line);
void check_status(int got, int expected, const char* what, const char* file, int line);
bool values_are(const void* device, const value* expected, int n);
bool scalar_is(const void* scalar, value expected);
bool ints_are(const int* device, const int* expected, int n, int shift);

#define CHECK(ok) check_that(ok, #ok, __FILE__, __LINE__)
#define GIVES(status, call) check_status(call, rocsparse_status_##status, #call, __FILE__, __LINE__)
#define OK(call) GIVES(success, call)

/* The CPU reports a fault from the call itself, a GPU once the kernel has run. */
#define FAULTS(call, text)                                        \
    do {                                                          \
        if (ON_GPU) {                                             \
            OK(call);                                             \
            GIVES(invalid_value, sparse_capi_synchronize(handle)); \
        } else {                                                  \
            GIVES(invalid_value, call);                           \
        }                                                         \
        CHECK(strstr(sparse_capi_last_error(), text));            \
    } while (0)

/* Calls a routine in the precision in hand. Values are passed as void*. */
#define REAL(name, ...) \
    (precision == S ? rocsparse_s##name(__VA_ARGS__) : rocsparse_d##name(__VA_ARGS__))
#define COMPLEX(name, ...) \
    (precision == C ? rocsparse_c##name(__VA_ARGS__) : rocsparse_z##name(__VA_ARGS__))
#define ANY(name, ...) (precision < C ? REAL(name, __VA_ARGS__) : COMPLEX(name, __VA_ARGS__))

/* Zero-based, with empty rows, one long row, and unsorted and repeated columns. */
enum { MOST_ROWS = 100, MOST_ENTRIES = 6000 };
typedef struct {
    int m, n, nnz;
    int ptr[MOST_ROWS + 1], row[MOST_ENTRIES], col[MOST_ENTRIES];
    value val[MOST_ENTRIES];
} matrix;
const matrix* random_matrix(int m, int n);

void test_objects(void);
void test_arguments(void);
void test_overlaps(void);
void test_empty(void);
void test_moves(void);
void test_arithmetic(void);
void test_products(void);
void test_analysis(void);
void test_transpose(void);
void test_indices(void);
void test_faults(void);
void test_graphs(void);
void test_solves(void);
void test_matrices(void);
void test_solver_arguments(void);
void test_matrix_arguments(void);

/* The generic API is tested as rocSPARSE has it from 3.0 on. */
void test_generic_descriptors(void);
void test_generic(void);
void test_generic_arguments(void);

#endif
