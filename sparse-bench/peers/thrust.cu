// Thrust's peers, in a library of their own because they take longest to compile.
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "peer.cuh"

// in: indices, dense. out: packed.
template <class T, class I>
static void gather(Problem p, Peer& peer) {
    const I* indices = static_cast<I*>(p.in[0]);
    const T* from = static_cast<T*>(p.in[1]);
    T* to = static_cast<T*>(p.out[0]);
    peer.run = [=] { thrust::gather(thrust::cuda::par_nosync.on(p.stream), indices, indices + p.nnz, from, to); };
}

struct TwoThirdsOfProduct {
    __device__ float operator()(thrust::tuple<float, float> pair) const {
        return thrust::get<0>(pair) * thrust::get<1>(pair) * 2.0f / 3.0f;
    }
};

// in: indices, u, v. out: w. Single precision.
template <class I>
static void gather_map(Problem p, Peer& peer) {
    const I* indices = static_cast<I*>(p.in[0]);
    auto from = thrust::make_zip_iterator(static_cast<const float*>(p.in[1]), static_cast<const float*>(p.in[2]));
    auto to = thrust::make_transform_output_iterator(static_cast<float*>(p.out[0]), TwoThirdsOfProduct{});
    peer.run = [=] { thrust::gather(thrust::cuda::par_nosync.on(p.stream), indices, indices + p.nnz, from, to); };
}

// Keeps the sort's temporary storage from the warm-up on, so that no timed run allocates.
struct KeptStorage {
    using value_type = char;
    Peer& peer;
    char* block = nullptr;
    size_t size = 0;
    bool lent = false;

    char* allocate(size_t bytes) {
        if (lent) throw std::runtime_error("Thrust asked for two temporary blocks at once");
        if (bytes > size) block = peer.allocate(size = bytes);
        lent = true;
        return block;
    }

    void deallocate(char*, size_t) { lent = false; }
};

// in and out: rows, columns, values. The sort works in place; its copy of the keys is not timed.
template <class T, class I>
static void coo_transpose(Problem p, Peer& peer) {
    I *keys = static_cast<I*>(p.out[0]), *order = peer.allocate<I>(p.nnz);
    auto from = thrust::make_zip_iterator(static_cast<const I*>(p.in[0]), static_cast<const T*>(p.in[2]));
    auto to = thrust::make_zip_iterator(static_cast<I*>(p.out[1]), static_cast<T*>(p.out[2]));
    peer.reset = [=] {
        copy(keys, p.in[1], p.nnz * sizeof(I), p.stream);
        thrust::sequence(thrust::cuda::par_nosync.on(p.stream), order, order + p.nnz);
    };
    peer.run = [=, storage = KeptStorage{peer}]() mutable {
        thrust::stable_sort_by_key(thrust::cuda::par_nosync(storage).on(p.stream), keys, keys + p.nnz, order);
        thrust::gather(thrust::cuda::par_nosync.on(p.stream), order, order + p.nnz, from, to);
    };
}

static void build(const std::string& name, Problem p, Peer& peer) {
    with_index(p, [&](auto index) {
        using I = decltype(index);
        if (name == "thrust::gather (zip, transform)" && p.value == F32) gather_map<I>(p, peer);
        with_value_bits(p, [&](auto value) {
            using T = decltype(value);
            if (name == "thrust::gather") gather<T, I>(p, peer);
            if (name == "thrust::stable_sort_by_key") coo_transpose<T, I>(p, peer);
        });
    });
}
