// The C interface that every library of peers exports. A library defines `build`.
#pragma once
#include <cuda_runtime.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

enum ValueType : int { F32, F64, C32, C64 };

// Mirrors `Problem` in src/peers/mod.rs. Each peer says what `in` and `out` hold.
struct Problem {
    cudaStream_t stream;
    ValueType value;
    int index_bytes;
    int64_t rows, cols, nnz;
    int64_t dense_columns;
    void* in[4];
    void* out[3];

    size_t value_bytes() const { return value == F32 ? 4 : value == C64 ? 16 : 8; }
};

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Peer {
    std::function<void()> reset = [] {};  // restores what `run` overwrites; never timed
    std::function<void()> run;
    std::vector<std::shared_ptr<void>> owned;

    // Frees in reverse, since later handles refer to earlier ones.
    ~Peer() {
        while (!owned.empty()) owned.pop_back();
    }

    template <class Handle, class Destroy>
    Handle own(Handle handle, Destroy destroy) {
        owned.emplace_back(nullptr, [=](void*) { destroy(handle); });
        return handle;
    }

    template <class T = char>
    T* allocate(size_t count) {
        T* memory = nullptr;
        check(cudaMalloc(&memory, count * sizeof(T) + 1));
        return own(memory, cudaFree);
    }
};

inline void copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream));
}

// Calls `body` with a zero of the index type.
template <class Body>
void with_index(const Problem& p, Body body) {
    p.index_bytes == 4 ? body(int32_t{}) : body(int64_t{});
}

// Calls `body` with a type of the values' size, for peers that only move values.
template <class Body>
void with_value_bits(const Problem& p, Body body) {
    p.value == F32 ? body(float{}) : p.value == C64 ? body(double2{}) : body(double{});
}

// Does all of the named peer's preparation, and sets `peer.run`.
static void build(const std::string& name, Problem p, Peer& peer);

// Returns null, or the text of what `body` threw.
template <class Body>
const char* attempt(Body body) {
    static thread_local std::string message;
    try {
        body();
        return nullptr;
    } catch (const std::exception& error) {
        cudaGetLastError();
        message = error.what();
        return message.c_str();
    }
}

EXPORT const char* peer_create(const char* name, const Problem* problem, Peer** made) {
    return attempt([&] {
        auto peer = std::make_unique<Peer>();
        build(name, *problem, *peer);
        if (!peer->run) throw std::runtime_error("no such peer");
        *made = peer.release();
    });
}

EXPORT const char* peer_reset(Peer* peer) { return attempt(std::ref(peer->reset)); }

EXPORT const char* peer_run(Peer* peer) { return attempt(std::ref(peer->run)); }

EXPORT void peer_destroy(Peer* peer) {
    cudaDeviceSynchronize();
    delete peer;
}
