/* Handles, descriptors, infos and status names. */
#include <string.h>

#include "client.h"

static void test_handles(void) {
    rocsparse_handle other;
    rocsparse_pointer_mode got_mode = 1;
    hipStream_t stream = stream_create(), got = stream;
    int version = 0;
    char revision[64] = "?";
    GIVES(invalid_pointer, rocsparse_create_handle(NULL));
    OK(rocsparse_create_handle(&other));

    OK(rocsparse_get_stream(other, &got));
    OK(rocsparse_get_pointer_mode(other, &got_mode));
    CHECK(got == NULL && got_mode == rocsparse_pointer_mode_host);
    OK(rocsparse_set_stream(other, stream));
    OK(rocsparse_set_pointer_mode(other, rocsparse_pointer_mode_device));
    GIVES(invalid_value, rocsparse_set_pointer_mode(other, 2));
    OK(rocsparse_get_stream(other, &got));
    OK(rocsparse_get_pointer_mode(other, &got_mode));
    CHECK(got == stream && got_mode == rocsparse_pointer_mode_device);
    OK(rocsparse_get_version(other, &version));
    OK(rocsparse_get_git_rev(other, revision));
    CHECK(version == 300300 && strncmp(revision, "sparse-capi-", 12) == 0);

    GIVES(invalid_pointer, rocsparse_get_stream(other, NULL));
    GIVES(invalid_pointer, rocsparse_get_pointer_mode(other, NULL));
    GIVES(invalid_pointer, rocsparse_get_version(other, NULL));
    GIVES(invalid_pointer, rocsparse_get_git_rev(other, NULL));
    GIVES(invalid_handle, rocsparse_set_stream(NULL, stream));
    GIVES(invalid_handle, rocsparse_get_stream(NULL, NULL));
    GIVES(invalid_handle, rocsparse_set_pointer_mode(NULL, 2));
    GIVES(invalid_handle, rocsparse_get_pointer_mode(NULL, NULL));
    GIVES(invalid_handle, rocsparse_get_version(NULL, NULL));
    GIVES(invalid_handle, rocsparse_get_git_rev(NULL, NULL));
    GIVES(invalid_handle, sparse_capi_synchronize(NULL));
    GIVES(invalid_handle, rocsparse_destroy_handle(NULL));
    OK(rocsparse_destroy_handle(other));
    stream_destroy(stream);
}

/* `last` is the property's highest value. */
#define PROPERTY(name, last)                                                              \
    CHECK(rocsparse_get_mat_##name(descr) == 0 && rocsparse_get_mat_##name(NULL) == 0);   \
    OK(rocsparse_set_mat_##name(descr, last));                                            \
    GIVES(invalid_value, rocsparse_set_mat_##name(descr, last + 1));                      \
    GIVES(invalid_pointer, rocsparse_set_mat_##name(NULL, last + 1));                     \
    OK(rocsparse_copy_mat_descr(copy, descr));                                            \
    CHECK(rocsparse_get_mat_##name(descr) == last && rocsparse_get_mat_##name(copy) == last)

static void test_descriptors(void) {
    rocsparse_mat_descr descr, copy = new_descr();
    GIVES(invalid_pointer, rocsparse_create_mat_descr(NULL));
    OK(rocsparse_create_mat_descr(&descr));
    PROPERTY(index_base, rocsparse_index_base_one);
    PROPERTY(type, rocsparse_matrix_type_triangular);
    PROPERTY(fill_mode, rocsparse_fill_mode_upper);
    PROPERTY(diag_type, rocsparse_diag_type_unit);
    PROPERTY(storage_mode, rocsparse_storage_mode_unsorted);
    GIVES(invalid_pointer, rocsparse_copy_mat_descr(NULL, descr));
    GIVES(invalid_pointer, rocsparse_copy_mat_descr(descr, NULL));
    GIVES(invalid_pointer, rocsparse_copy_mat_descr(descr, descr));
    OK(rocsparse_destroy_mat_descr(descr));
    OK(rocsparse_destroy_mat_descr(NULL));
}

static void test_infos(void) {
    rocsparse_mat_info info;
    GIVES(invalid_pointer, rocsparse_create_mat_info(NULL));
    OK(rocsparse_create_mat_info(&info));
    GIVES(invalid_pointer, rocsparse_copy_mat_info(NULL, info));
    GIVES(invalid_pointer, rocsparse_copy_mat_info(info, NULL));
    GIVES(invalid_pointer, rocsparse_copy_mat_info(info, info));
    OK(rocsparse_destroy_mat_info(info));
    OK(rocsparse_destroy_mat_info(NULL));
}

#define NAMED(status) CHECK(strcmp(rocsparse_get_status_name(status), #status) == 0)

static void test_statuses(void) {
    NAMED(rocsparse_status_success);
    NAMED(rocsparse_status_invalid_handle);
    NAMED(rocsparse_status_not_implemented);
    NAMED(rocsparse_status_invalid_pointer);
    NAMED(rocsparse_status_invalid_size);
    NAMED(rocsparse_status_memory_error);
    NAMED(rocsparse_status_internal_error);
    NAMED(rocsparse_status_invalid_value);
    NAMED(rocsparse_status_arch_mismatch);
    NAMED(rocsparse_status_zero_pivot);
    NAMED(rocsparse_status_not_initialized);
    NAMED(rocsparse_status_type_mismatch);
    CHECK(strstr(rocsparse_get_status_description(rocsparse_status_invalid_size), "size"));
    CHECK(strstr(rocsparse_get_status_name(-1), "unknown"));
    CHECK(strstr(rocsparse_get_status_description(15), "unknown"));
}

void test_objects(void) {
    test_handles();
    test_descriptors();
    test_infos();
    test_statuses();
}
