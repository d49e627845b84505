// Gather through the C ABI beside cuSPARSE and Thrust, in the columns of `sparse-bench --tsv`.
// docs/c-abi.md gives the command that builds it.
#include <cusparse.h>
#include <sparse_capi.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/gather.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#define MUST(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

using Call = std::function<void()>;

static cudaStream_t stream;
static rocsparse_handle ours;
static cusparseHandle_t theirs;

// Element i is i * step plus a random number below spread.
struct Pattern {
    int step, spread;
    __host__ __device__ int operator()(int i) const {
        unsigned long long z = (i + 1ull) * 0x9e3779b97f4a7c15ull;
        z = (z ^ z >> 32) * 0xd6e8feb86659fd93ull;
        return i * step + int((z ^ z >> 32) % spread);
    }
};

static double device_us(const Call& call) {
    cudaEvent_t start, stop;
    float ms;
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&stop));
    call();  // keeps the device busy while the timed call is queued
    MUST(cudaEventRecord(start, stream));
    call();
    MUST(cudaEventRecord(stop, stream));
    MUST(cudaEventSynchronize(stop));
    MUST(cudaEventElapsedTime(&ms, start, stop));
    MUST(cudaEventDestroy(start));
    MUST(cudaEventDestroy(stop));
    return ms * 1e3;
}

static double host_us(const Call& call) {
    const int calls = 500;  // too few to fill the launch queue
    MUST(cudaStreamSynchronize(stream));
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++) call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

// The contenders take turns, so that a drifting clock favours none.
static std::vector<double> medians(double (*time)(const Call&), const std::vector<Call>& calls) {
    const int rounds = 21;
    std::vector<std::vector<double>> samples(calls.size());
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < calls.size(); i++) samples[i].push_back(time(calls[i]));
    std::vector<double> result;
    for (auto& times : samples) {
        std::sort(times.begin(), times.end());
        result.push_back(times[rounds / 2]);
    }
    return result;
}

template <typename T, typename Gather>
static void compare(Gather gather, const char* input, int nnz, int size, Pattern pattern) {
    thrust::device_vector<T> dense(size), our_result(nnz), their_result(nnz);
    thrust::device_vector<int> indices(nnz);
    thrust::tabulate(dense.begin(), dense.end(), Pattern{0, 1 << 24});
    thrust::tabulate(indices.begin(), indices.end(), pattern);
    MUST(cudaDeviceSynchronize());
    T *y = dense.data().get(), *x_val = their_result.data().get();
    int* x_ind = indices.data().get();

    cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
    cusparseDnVecDescr_t y_descr;
    cusparseSpVecDescr_t x_descr;
    MUST(cusparseCreateDnVec(&y_descr, size, y, type));
    MUST(cusparseCreateSpVec(&x_descr, size, nnz, x_ind, x_val, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    std::vector<Call> calls = {
        [&] { MUST(gather(ours, nnz, y, our_result.data().get(), x_ind, rocsparse_index_base_zero)); },
        [&] { MUST(cusparseGather(theirs, y_descr, x_descr)); },
    };
    bool tiny = nnz < 1000;
    if (!tiny) calls.push_back([&] { thrust::gather(thrust::cuda::par_nosync.on(stream), x_ind, x_ind + nnz, y, x_val); });

    std::vector<double> us = medians(tiny ? host_us : device_us, calls);
    MUST(sparse_capi_synchronize(ours));
    MUST(!thrust::equal(our_result.begin(), our_result.end(), their_result.begin()));
    int peer = !tiny && us[2] < us[1] ? 2 : 1;
    printf("%s\t%s\tf%zu\t%.2f\t%.2f\t%s\n", tiny ? "launch" : "gather", input, 8 * sizeof(T), us[0], us[peer],
           peer == 1 ? "cusparseGather" : "thrust::gather");
    MUST(cusparseDestroyDnVec(y_descr));
    MUST(cusparseDestroySpVec(x_descr));
}

template <typename T, typename Gather>
static void compare_vectors(Gather gather) {
    const int nnz = 1 << 26;
    compare<T>(gather, "contiguous", nnz, nnz, {1, 1});
    compare<T>(gather, "sorted", nnz, 4 * nnz, {4, 4});
    compare<T>(gather, "random-small", nnz, 1 << 22, {0, 1 << 22});
    compare<T>(gather, "random-large", nnz, 1 << 28, {0, 1 << 28});
}

int main() {
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(rocsparse_create_handle(&ours));
    MUST(rocsparse_set_stream(ours, (hipStream_t)stream));
    MUST(cusparseCreate(&theirs));
    MUST(cusparseSetStream(theirs, stream));
    puts("op\tinput\ttype\tours_us\tpeer_us\tpeer");
    compare_vectors<float>(rocsparse_sgthr);
    compare_vectors<double>(rocsparse_dgthr);
    compare<float>(rocsparse_sgthr, "tiny", 100, 1000, {0, 1000});
}
