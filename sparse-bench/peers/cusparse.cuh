// Descriptors and the preprocessed product, for the libraries that call cuSPARSE.
#pragma once
#include <cusparse.h>

#include "peer.cuh"

inline void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

constexpr cusparseIndexBase_t BASE = CUSPARSE_INDEX_BASE_ZERO;
constexpr cusparseOperation_t PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;

inline cudaDataType value_type(const Problem& p) {
    constexpr cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[p.value];
}

inline cusparseIndexType_t index_type(const Problem& p) {
    return p.index_bytes == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
}

inline cusparseHandle_t sparse_handle(const Problem& p, Peer& peer) {
    cusparseHandle_t handle;
    check(cusparseCreate(&handle));
    peer.own(handle, cusparseDestroy);
    check(cusparseSetStream(handle, p.stream));
    return handle;
}

inline cusparseDnVecDescr_t dense(const Problem& p, Peer& peer, int64_t len, void* values) {
    cusparseDnVecDescr_t vector;
    check(cusparseCreateDnVec(&vector, len, values, value_type(p)));
    return peer.own(vector, cusparseDestroyDnVec);
}

inline const void* one(const Problem& p) {
    static const float narrow[2] = {1, 0};
    static const double wide[2] = {1, 0};
    return p.value == F32 || p.value == C32 ? static_cast<const void*>(narrow) : wide;
}

static const double ZERO[2] = {0, 0};

// The matrix with the offsets in[0], the columns in[1] and these values.
inline cusparseSpMatDescr_t csr(const Problem& p, Peer& peer, void* values) {
    cusparseSpMatDescr_t a;
    check(cusparseCreateCsr(&a, p.rows, p.cols, p.nnz, p.in[0], p.in[1], values, index_type(p), index_type(p), BASE, value_type(p)));
    return peer.own(a, cusparseDestroySpMat);
}

// Prepares `y = A * x`.
inline std::function<void()> product(const Problem& p, Peer& peer, cusparseSpMatDescr_t a, cusparseSpMVAlg_t algorithm, void* x, void* y) {
    const void* alpha = one(p);
    const cudaDataType type = value_type(p);
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseDnVecDescr_t from = dense(p, peer, p.cols, x), to = dense(p, peer, p.rows, y);
    size_t bytes;
    check(cusparseSpMV_bufferSize(handle, PLAIN, alpha, a, from, ZERO, to, type, algorithm, &bytes));
    char* scratch = peer.allocate(bytes);
    check(cusparseSpMV_preprocess(handle, PLAIN, alpha, a, from, ZERO, to, type, algorithm, scratch));
    return [=] { check(cusparseSpMV(handle, PLAIN, alpha, a, from, ZERO, to, type, algorithm, scratch)); };
}

// The same for the matrix in[0..3] = offsets, columns, values.
inline std::function<void()> product(const Problem& p, Peer& peer, cusparseSpMVAlg_t algorithm, void* x, void* y) {
    return product(p, peer, csr(p, peer, p.in[2]), algorithm, x, y);
}
