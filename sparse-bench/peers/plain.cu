// Kernels that need no library: the straightforward permutation, and the comparison of results.
#include "peer.cuh"

template <class I>
static __global__ void permute(const I* __restrict__ rows, const I* __restrict__ cols, const I* __restrict__ perm,
                               I* __restrict__ new_rows, I* __restrict__ new_cols, int64_t nnz) {
    int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < nnz) {
        new_rows[i] = perm[rows[i]];
        new_cols[i] = perm[cols[i]];
    }
}

// in: rows, columns, permutation. out: rows, columns.
static void build(const std::string& name, Problem p, Peer& peer) {
    if (name != "one entry a thread") return;
    with_index(p, [&](auto index) {
        using I = decltype(index);
        peer.run = [=] {
            auto array = [](void* address) { return static_cast<I*>(address); };
            permute<I><<<p.nnz / 256 + 1, 256, 0, p.stream>>>(array(p.in[0]), array(p.in[1]), array(p.in[2]),
                                                              array(p.out[0]), array(p.out[1]), p.nnz);
            check(cudaGetLastError());
        };
    });
}

// Mirrors `Difference` in src/peers/mod.rs.
struct Difference {
    unsigned long long count, first;
    double ours, theirs;
};

template <class T>
static __global__ void find_differences(const T* ours, const T* theirs, uint64_t n, double tolerance, Difference* found) {
    unsigned long long count = 0, first = ~0ull;
    for (uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += uint64_t{gridDim.x} * blockDim.x) {
        double a = ours[i], b = theirs[i];
        // Written so that a NaN differs from everything.
        if (!(fabs(a - b) <= tolerance * fmax(1.0, fabs(b))) && count++ == 0) first = i;
    }
    if (count > 0) {
        atomicAdd(&found->count, count);
        atomicMin(&found->first, first);
    }
}

template <class T>
static __global__ void read_first(const T* ours, const T* theirs, Difference* found) {
    if (found->count == 0) return;
    found->ours = ours[found->first];
    found->theirs = theirs[found->first];
}

// Compares two arrays of `part_bytes`-wide floats or integers. The tolerance is absolute below one, relative above.
EXPORT const char* compare(cudaStream_t stream, const void* ours, const void* theirs, uint64_t bytes, int part_bytes,
                           bool floats, double tolerance, Difference* result) {
    return attempt([&] {
        Peer memory;
        Difference* found = memory.allocate<Difference>(1);
        *result = {0, ~0ull, 0, 0};
        check(cudaMemcpyAsync(found, result, sizeof *result, cudaMemcpyHostToDevice, stream));
        auto run = [&](auto part) {
            using T = decltype(part);
            const T *a = static_cast<const T*>(ours), *b = static_cast<const T*>(theirs);
            find_differences<<<2048, 256, 0, stream>>>(a, b, bytes / sizeof(T), tolerance, found);
            read_first<<<1, 1, 0, stream>>>(a, b, found);
        };
        if (floats) part_bytes == 4 ? run(float{}) : run(double{});
        else part_bytes == 4 ? run(int32_t{}) : run(int64_t{});
        check(cudaGetLastError());
        check(cudaMemcpyAsync(result, found, sizeof *result, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
    });
}
