/* Descriptors of the generic API for what tables.h puts on the device. They live until release_all(). */
#ifndef GENERIC_H
#define GENERIC_H

#include "tables.h"

#define I32 rocsparse_indextype_i32
#define I64 rocsparse_indextype_i64

/* A format, with the types of its two index arrays. */
typedef struct {
    rocsparse_format format;
    rocsparse_indextype row_type, col_type;
} form;

rocsparse_datatype datatype(void);
void* put_indices(const int* device, int n, rocsparse_indextype type);
rocsparse_spmat_descr new_spmat(sparse a, form f);
rocsparse_dnvec_descr new_dnvec(dense x);
rocsparse_dnmat_descr new_dnmat(dense a);

#endif
