// Conjugate gradients from cuSPARSE and cuBLAS: one step, or a whole solve. A step has its scalars on the device, and is
// replayed from a graph.
// in: offsets, columns, values, b. out: x, which starts at zero. Double precision.
#include <cublas_v2.h>

#include "cusparse.cuh"

static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

// The goal of a whole solve for |r| / |b|. Mirrors `TOLERANCE` in src/ops/poisson.rs.
constexpr double TOLERANCE = 1e-8;
// A whole solve looks at its residual after this many steps.
constexpr int BATCH = 16;

struct Scalars {
    double one, rr, rr_next, pq, alpha, minus_alpha, beta;
};

static __global__ void find_alpha(Scalars* s) {
    s->alpha = s->rr / s->pq;
    s->minus_alpha = -s->alpha;
}

static __global__ void find_beta(Scalars* s) {
    s->beta = s->rr_next / s->rr;
    s->rr = s->rr_next;
}

static cublasHandle_t blas_handle(const Problem& p, Peer& peer) {
    // With a workspace of its own, cuBLAS puts no allocation into the graph.
    constexpr size_t WORKSPACE_BYTES = 32 << 20;
    char* workspace = peer.allocate(WORKSPACE_BYTES);
    cublasHandle_t blas;
    check(cublasCreate(&blas));
    peer.own(blas, cublasDestroy);
    check(cublasSetStream(blas, p.stream));
    check(cublasSetWorkspace(blas, workspace, WORKSPACE_BYTES));
    check(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    return blas;
}

static cudaGraphExec_t capture(cudaStream_t stream, Peer& peer, const std::function<void()>& work) {
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    const char* failure = attempt(work);
    cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    if (failure) throw std::runtime_error(failure);
    check(ended);
    peer.own(graph, cudaGraphDestroy);
    cudaGraphExec_t replay;
    check(cudaGraphInstantiate(&replay, graph));
    return peer.own(replay, cudaGraphExecDestroy);
}

// Waits for the stream.
static double squared_residual(const Scalars* s, cudaStream_t stream) {
    double rr;
    check(cudaMemcpyAsync(&rr, &s->rr, sizeof rr, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    return rr;
}

// `p = r + beta * p` is one pass with geam and two with scal and axpy.
static void conjugate_gradients(Problem problem, Peer& peer, bool geam, bool whole_solve) {
    const int n = problem.rows;
    cudaStream_t stream = problem.stream;
    double* x = static_cast<double*>(problem.out[0]);
    double *r = peer.allocate<double>(n), *p = peer.allocate<double>(n), *q = peer.allocate<double>(n);
    Scalars* s = peer.allocate<Scalars>(1);
    cublasHandle_t blas = blas_handle(problem, peer);
    static const Scalars start{1};
    check(cudaMemcpyAsync(s, &start, sizeof start, cudaMemcpyHostToDevice, stream));
    auto begin = [=] {
        check(cudaMemsetAsync(x, 0, n * sizeof(double), stream));
        copy(r, problem.in[3], n * sizeof(double), stream);
        copy(p, problem.in[3], n * sizeof(double), stream);
        check(cublasDdot(blas, n, r, 1, r, 1, &s->rr));
    };
    begin();
    std::function<void()> multiply = product(problem, peer, CUSPARSE_SPMV_CSR_ALG1, p, q);
    multiply();
    cudaGraphExec_t replay = capture(stream, peer, [&] {
        multiply();
        check(cublasDdot(blas, n, p, 1, q, 1, &s->pq));
        find_alpha<<<1, 1, 0, stream>>>(s);
        check(cublasDaxpy(blas, n, &s->alpha, p, 1, x, 1));
        check(cublasDaxpy(blas, n, &s->minus_alpha, q, 1, r, 1));
        check(cublasDdot(blas, n, r, 1, r, 1, &s->rr_next));
        find_beta<<<1, 1, 0, stream>>>(s);
        if (geam) {
            check(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &s->beta, p, n, &s->one, r, n, p, n));
        } else {
            check(cublasDscal(blas, n, &s->beta, p, 1));
            check(cublasDaxpy(blas, n, &s->one, r, 1, p, 1));
        }
    });
    if (!whole_solve) {
        peer.run = [=] { check(cudaGraphLaunch(replay, stream)); };
        return;
    }
    peer.run = [=] {
        begin();
        const double goal = TOLERANCE * TOLERANCE * squared_residual(s, stream);
        for (int steps = 0; !(squared_residual(s, stream) <= goal); steps += BATCH) {
            if (steps > n) throw std::runtime_error("conjugate gradients did not converge");
            for (int k = 0; k < BATCH; k++) check(cudaGraphLaunch(replay, stream));
        }
    };
}

static void build(const std::string& name, Problem p, Peer& peer) {
    if (p.value != F64) return;
    if (name == "cuSPARSE + cuBLAS (axpy)") conjugate_gradients(p, peer, false, false);
    if (name == "cuSPARSE + cuBLAS (geam)") conjugate_gradients(p, peer, true, false);
    if (name == "CG on cuSPARSE + cuBLAS (axpy)") conjugate_gradients(p, peer, false, true);
    if (name == "CG on cuSPARSE + cuBLAS (geam)") conjugate_gradients(p, peer, true, true);
}
