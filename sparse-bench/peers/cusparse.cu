// Peers that are one cuSPARSE routine. For vectors, `cols` is the dense length.
#include <algorithm>

#include "cusparse.cuh"

static cusparseSpVecDescr_t sparse(const Problem& p, Peer& peer, void* indices, void* values) {
    cusparseSpVecDescr_t vector;
    check(cusparseCreateSpVec(&vector, p.cols, p.nnz, indices, values, index_type(p), BASE, value_type(p)));
    return peer.own(vector, cusparseDestroySpVec);
}

// cuSPARSE refuses a vector with more entries than its length, which repeated indices give.
// It only follows the indices, so it is told a longer length.
static Problem lengthened(Problem p) {
    p.cols = std::max(p.cols, p.nnz);
    return p;
}

// in: indices, dense. out: packed.
static void gather(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpVecDescr_t x = sparse(p, peer, p.in[0], p.out[0]);
    cusparseDnVecDescr_t y = dense(p, peer, p.cols, p.in[1]);
    peer.run = [=] { check(cusparseGather(handle, y, x)); };
}

// in: indices, packed. out: dense.
static void scatter(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpVecDescr_t x = sparse(p, peer, p.in[0], p.in[1]);
    cusparseDnVecDescr_t y = dense(p, peer, p.cols, p.out[0]);
    peer.run = [=] { check(cusparseScatter(handle, x, y)); };
}

// in: indices, packed, dense. out: the sum, which stays on the device.
static void dot(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    check(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
    cusparseSpVecDescr_t x = sparse(p, peer, p.in[0], p.in[1]);
    cusparseDnVecDescr_t y = dense(p, peer, p.cols, p.in[2]);
    size_t bytes;
    check(cusparseSpVV_bufferSize(handle, PLAIN, x, y, p.out[0], value_type(p), &bytes));
    char* scratch = peer.allocate(bytes);
    peer.run = [=] { check(cusparseSpVV(handle, PLAIN, x, y, p.out[0], value_type(p), scratch)); };
}

// in: rows, columns, values, x. out: y.
static void coo_product(Problem p, Peer& peer, cusparseSpMVAlg_t algorithm) {
    cusparseSpMatDescr_t a;
    check(cusparseCreateCoo(&a, p.rows, p.cols, p.nnz, p.in[0], p.in[1], p.in[2], index_type(p), BASE, value_type(p)));
    peer.run = product(p, peer, peer.own(a, cusparseDestroySpMat), algorithm, p.in[3], p.out[0]);
}

static cusparseDnMatDescr_t row_major(const Problem& p, Peer& peer, int64_t rows, void* values) {
    cusparseDnMatDescr_t matrix;
    check(cusparseCreateDnMat(&matrix, rows, p.dense_columns, p.dense_columns, values, value_type(p), CUSPARSE_ORDER_ROW));
    return peer.own(matrix, cusparseDestroyDnMat);
}

// in: offsets, columns, values, X. out: Y.
static void spmm(Problem p, Peer& peer, cusparseSpMMAlg_t algorithm) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpMatDescr_t a = csr(p, peer, p.in[2]);
    cusparseDnMatDescr_t x = row_major(p, peer, p.cols, p.in[3]), y = row_major(p, peer, p.rows, p.out[0]);
    auto call = [=](auto routine, auto last) {
        check(routine(handle, PLAIN, PLAIN, one(p), a, x, ZERO, y, value_type(p), algorithm, last));
    };
    size_t bytes;
    call(cusparseSpMM_bufferSize, &bytes);
    char* scratch = peer.allocate(bytes);
    call(cusparseSpMM_preprocess, scratch);
    peer.run = [=] { call(cusparseSpMM, scratch); };
}

// in: offsets, columns, Q, X. out: the entries of Q times the transpose of X.
static void sddmm(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpMatDescr_t sampled = csr(p, peer, p.out[0]);
    cusparseDnMatDescr_t q = row_major(p, peer, p.rows, p.in[2]), x = row_major(p, peer, p.cols, p.in[3]);
    auto call = [=](auto routine, auto last) {
        check(routine(handle, PLAIN, CUSPARSE_OPERATION_TRANSPOSE, one(p), q, x, ZERO, sampled, value_type(p),
                      CUSPARSE_SDDMM_ALG_DEFAULT, last));
    };
    size_t bytes;
    call(cusparseSDDMM_bufferSize, &bytes);
    char* scratch = peer.allocate(bytes);
    call(cusparseSDDMM_preprocess, scratch);
    peer.run = [=] { call(cusparseSDDMM, scratch); };
}

// in: offsets, columns and values of a lower triangle, and the right-hand side. out: the solution.
static void trisolve(Problem p, Peer& peer, bool times_analysis) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpMatDescr_t lower = csr(p, peer, p.in[2]);
    cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
    check(cusparseSpMatSetAttribute(lower, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    cusparseDnVecDescr_t b = dense(p, peer, p.rows, p.in[3]), x = dense(p, peer, p.rows, p.out[0]);
    cusparseSpSVDescr_t plan;
    check(cusparseSpSV_createDescr(&plan));
    peer.own(plan, cusparseSpSV_destroyDescr);
    auto call = [=](auto routine, auto... last) {
        check(routine(handle, PLAIN, one(p), lower, b, x, value_type(p), CUSPARSE_SPSV_ALG_DEFAULT, plan, last...));
    };
    size_t bytes;
    call(cusparseSpSV_bufferSize, &bytes);
    char* scratch = peer.allocate(bytes);
    call(cusparseSpSV_analysis, scratch);
    peer.run = [=] {
        if (times_analysis) call(cusparseSpSV_analysis, scratch);
        call(cusparseSpSV_solve);
    };
}

static int* ints(void* array) { return static_cast<int*>(array); }

// in: offsets, columns, values. out: the factors, which are computed in place.
static void ilu0(Problem p, Peer& peer, bool times_analysis) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseMatDescr_t general;
    check(cusparseCreateMatDescr(&general));
    peer.own(general, cusparseDestroyMatDescr);
    csrilu02Info_t plan;
    check(cusparseCreateCsrilu02Info(&plan));
    peer.own(plan, cusparseDestroyCsrilu02Info);
    auto call = [=](auto routine, auto... last) {
        check(routine(handle, p.rows, p.nnz, general, static_cast<double*>(p.out[0]), ints(p.in[0]), ints(p.in[1]), plan, last...));
    };
    peer.reset = [=] { copy(p.out[0], p.in[2], p.nnz * sizeof(double), p.stream); };
    peer.reset();
    int bytes;
    call(cusparseDcsrilu02_bufferSize, &bytes);
    char* scratch = peer.allocate(bytes);
    call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, scratch);
    peer.run = [=] {
        if (times_analysis) call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, scratch);
        call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, scratch);
    };
}

// in: offsets, columns, values. out: those of the matrix's square.
static void spgemm(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    cusparseSpMatDescr_t a = csr(p, peer, p.in[2]), square;
    check(cusparseCreateCsr(&square, p.rows, p.cols, 0, p.out[0], nullptr, nullptr, index_type(p), index_type(p), BASE, value_type(p)));
    peer.own(square, cusparseDestroySpMat);
    cusparseSpGEMMDescr_t plan;
    check(cusparseSpGEMM_createDescr(&plan));
    peer.own(plan, cusparseSpGEMM_destroyDescr);
    auto call = [=](auto routine, auto... last) {
        check(routine(handle, PLAIN, PLAIN, one(p), a, a, ZERO, square, value_type(p), CUSPARSE_SPGEMM_DEFAULT, plan, last...));
    };
    size_t bytes;
    call(cusparseSpGEMM_workEstimation, &bytes, nullptr);
    call(cusparseSpGEMM_workEstimation, &bytes, peer.allocate(bytes));
    call(cusparseSpGEMM_compute, &bytes, nullptr);
    char* scratch = peer.allocate(bytes);
    peer.run = [=]() mutable {
        call(cusparseSpGEMM_compute, &bytes, scratch);
        check(cusparseCsrSetPointers(square, p.out[0], p.out[1], p.out[2]));
        call(cusparseSpGEMM_copy);
    };
}

// in and out: offsets, columns, values.
static void csr_transpose(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    auto call = [=](auto routine, auto last) {
        check(routine(handle, p.rows, p.cols, p.nnz, p.in[2], ints(p.in[0]), ints(p.in[1]), p.out[2], ints(p.out[0]),
                      ints(p.out[1]), value_type(p), CUSPARSE_ACTION_NUMERIC, BASE, CUSPARSE_CSR2CSC_ALG1, last));
    };
    size_t bytes;
    call(cusparseCsr2cscEx2_bufferSize, &bytes);
    char* scratch = peer.allocate(bytes);
    peer.run = [=] { call(cusparseCsr2cscEx2, scratch); };
}

static __global__ void count_up(int* order, int64_t n) {
    int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) order[i] = i;
}

// in and out: rows, columns, values. The sort works in place; its copy of the input is not timed.
static void coo_transpose(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    int *rows = ints(p.out[0]), *cols = ints(p.out[1]), *order = peer.allocate<int>(p.nnz);
    size_t bytes;
    check(cusparseXcoosort_bufferSizeExt(handle, p.cols, p.rows, p.nnz, rows, cols, &bytes));
    char* scratch = peer.allocate(bytes);
    Problem values = p;
    values.cols = p.nnz;
    cusparseSpVecDescr_t sorted = sparse(values, peer, order, p.out[2]);
    cusparseDnVecDescr_t unsorted = dense(p, peer, p.nnz, p.in[2]);
    peer.reset = [=] {
        copy(rows, p.in[1], p.nnz * sizeof(int), p.stream);
        copy(cols, p.in[0], p.nnz * sizeof(int), p.stream);
        count_up<<<p.nnz / 256 + 1, 256, 0, p.stream>>>(order, p.nnz);
        check(cudaGetLastError());
    };
    peer.run = [=] {
        check(cusparseXcoosortByRow(handle, p.cols, p.rows, p.nnz, rows, cols, order, scratch));
        check(cusparseGather(handle, unsorted, sorted));
    };
}

// in: offsets. out: rows.
static void csr_to_coo(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    peer.run = [=] { check(cusparseXcsr2coo(handle, ints(p.in[0]), p.nnz, p.rows, ints(p.out[0]), BASE)); };
}

// in: rows. out: offsets.
static void coo_to_csr(Problem p, Peer& peer) {
    cusparseHandle_t handle = sparse_handle(p, peer);
    peer.run = [=] { check(cusparseXcoo2csr(handle, ints(p.in[0]), p.nnz, p.rows, ints(p.out[0]), BASE)); };
}

static void build(const std::string& name, Problem p, Peer& peer) {
    if (name == "cusparseGather") gather(lengthened(p), peer);
    if (name == "cusparseScatter") scatter(lengthened(p), peer);
    if (name == "cusparseSpVV") dot(lengthened(p), peer);
    // in: offsets, columns, values, x. out: y.
    if (name == "cusparseSpMV ALG1") peer.run = product(p, peer, CUSPARSE_SPMV_CSR_ALG1, p.in[3], p.out[0]);
    if (name == "cusparseSpMV ALG2") peer.run = product(p, peer, CUSPARSE_SPMV_CSR_ALG2, p.in[3], p.out[0]);
    if (name == "cusparseSpMV COO_ALG1") coo_product(p, peer, CUSPARSE_SPMV_COO_ALG1);
    if (name == "cusparseSpMV COO_ALG2") coo_product(p, peer, CUSPARSE_SPMV_COO_ALG2);
    if (name == "cusparseSpMM ALG1") spmm(p, peer, CUSPARSE_SPMM_CSR_ALG1);
    if (name == "cusparseSpMM ALG2") spmm(p, peer, CUSPARSE_SPMM_CSR_ALG2);
    if (name == "cusparseSpMM ALG3") spmm(p, peer, CUSPARSE_SPMM_CSR_ALG3);
    if (name == "cusparseSDDMM") sddmm(p, peer);
    if (name == "cusparseSpSV") trisolve(p, peer, false);
    if (name == "cusparseSpSV with its analysis") trisolve(p, peer, true);
    // The rest take 32-bit indices only.
    if (p.index_bytes != 4) return;
    if (name == "cusparseDcsrilu02") ilu0(p, peer, false);
    if (name == "cusparseDcsrilu02 with its analysis") ilu0(p, peer, true);
    if (name == "cusparseSpGEMM") spgemm(p, peer);
    if (name == "cusparseCsr2cscEx2") csr_transpose(p, peer);
    if (name == "cusparseXcoosortByRow") coo_transpose(p, peer);
    if (name == "cusparseXcsr2coo") csr_to_coo(p, peer);
    if (name == "cusparseXcoo2csr") coo_to_csr(p, peer);
}
