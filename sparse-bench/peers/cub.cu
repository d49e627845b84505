// CUB's scan and argmax, for real values, and its histogram.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "peer.cuh"

// Calls `call(storage, bytes)` once to ask for the size of its temporary storage, and then makes it the peer's run.
template <class Call>
static void with_storage(Peer& peer, Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    void* storage = peer.allocate(bytes);
    peer.run = [=]() mutable { check(call(storage, bytes)); };
}

// in: values. out: their running sums.
template <class T>
static void inclusive_sum(Problem p, Peer& peer) {
    const T* values = static_cast<const T*>(p.in[0]);
    T* sums = static_cast<T*>(p.out[0]);
    with_storage(peer, [=](void* storage, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, values, sums, static_cast<int>(p.nnz), p.stream);
    });
}

// in: values. out: the first place of the greatest, as a 32-bit integer; the greatest.
template <class T>
static void argmax(Problem p, Peer& peer) {
    const T* values = static_cast<const T*>(p.in[0]);
#if CUB_VERSION >= 200800
    with_storage(peer, [=](void* storage, size_t& bytes) {
        return cub::DeviceReduce::ArgMax(storage, bytes, values, static_cast<T*>(p.out[1]), static_cast<int*>(p.out[0]),
                                         p.nnz, p.stream);
    });
#else
    // An older CUB gives a pair, so the outputs are filled here, from a run that is not timed.
    auto* pair = peer.allocate<cub::KeyValuePair<int, T>>(1);
    with_storage(peer, [=](void* storage, size_t& bytes) {
        return cub::DeviceReduce::ArgMax(storage, bytes, values, pair, static_cast<int>(p.nnz), p.stream);
    });
    peer.run();
    copy(p.out[0], &pair->key, sizeof(int), p.stream);
    copy(p.out[1], &pair->value, sizeof(T), p.stream);
#endif
}

// in: keys below `cols`. out: their counts.
static void histogram(Problem p, Peer& peer) {
    const int bins = static_cast<int>(p.cols);
    with_storage(peer, [=](void* storage, size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, static_cast<const int*>(p.in[0]), static_cast<int*>(p.out[0]),
                                                   bins + 1, 0, bins, static_cast<int>(p.nnz), p.stream);
    });
}

template <class T>
static void build_as(const std::string& name, Problem p, Peer& peer) {
    if (name == "cub::DeviceScan::InclusiveSum") inclusive_sum<T>(p, peer);
    if (name == "cub::DeviceReduce::ArgMax") argmax<T>(p, peer);
}

static void build(const std::string& name, Problem p, Peer& peer) {
    if (name == "cub::DeviceHistogram::HistogramEven") histogram(p, peer);
    if (p.value == F32) build_as<float>(name, p, peer);
    if (p.value == F64) build_as<double>(name, p, peer);
}
