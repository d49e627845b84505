// What hiprtc gives a kernel without any #include, for a host compiler.
#include "entry.h"
#include "math.h"

#define __global__
#define __device__
#define __host__
#define __shared__ static __attribute__((used))
#define __forceinline__ inline
#define __noinline__
#define __align__(n) __attribute__((aligned(n)))

#define threadIdx (::sim::Dim{::sim::current->thread, 0, 0})
#define blockIdx (::sim::current->place->block)
#define blockDim (::sim::current->place->block_size)
#define gridDim (::sim::current->place->grid_size)

namespace sim {

#ifdef __GFX9__
constexpr int LANES = 64;
#else
constexpr int LANES = 32;
#endif

inline int lane() { return current->lane; }

inline Word barrier(Word line, bool vote) { return ask(BARRIER + line, vote)->place->votes; }

// Looking at the fault word now and then is no spin, so only every eighth sleep gives way.
inline void sleep() {
    if (++current->polls % 8 == 0) ask(PAUSE, 0);
}

template <class T> inline T shuffle(T value, int from) {
    static_assert(sizeof(T) % sizeof(Word) == 0, "HIP shuffles 32-bit and 64-bit values only");
    Word words[sizeof(T) / sizeof(Word)];
    __builtin_memcpy(words, &value, sizeof(T));
    for (Word& word : words) word = ask(SHUFFLE, word)->wave->taken[from & (LANES - 1)];
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

// Keeps a parameter out of template deduction, so that it converts as it would for HIP's overloads.
template <class T> struct Plain { using Type = T; };

// Fibers switch only in `ask`, so any read and write in between is atomic.
template <class T> inline T replace(T* address, T value) {
    T old = *address;
    *address = value;
    return old;
}

}  // namespace sim

SIM_PUBLIC const int sim_lanes = sim::LANES;
#ifndef SIM_CODE_OBJECT_VERSION
#define SIM_CODE_OBJECT_VERSION 6
#endif
SIM_PUBLIC const int sim_code_object_version = SIM_CODE_OBJECT_VERSION;

#define __syncthreads() ((void)::sim::barrier(__LINE__, false))
#define __syncthreads_count(vote) ((int)::sim::barrier(__LINE__, (vote)))
#define __syncthreads_or(vote) ((int)(::sim::barrier(__LINE__, (vote)) != 0))
#define __syncthreads_and(vote) ((int)(::sim::barrier(__LINE__, !(vote)) == 0))
inline void __threadfence() { asm volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }

#define __builtin_amdgcn_fence(order, scope) __threadfence()
#define __builtin_amdgcn_wave_barrier() ((void)::sim::ask(::sim::WAVE_BARRIER, 0))
#define __builtin_amdgcn_readfirstlane(value) ::sim::shuffle<int>((value), 0)
#define __builtin_amdgcn_s_sleep(time) ::sim::sleep()
#define __hip_atomic_load(address, order, scope) __atomic_load_n(address, order)
#define __hip_atomic_store(address, value, order, scope) __atomic_store_n(address, value, order)
#define __builtin_assume(claim) ((claim) ? (void)0 : (void)::sim::ask(::sim::FALSE_ASSUMPTION, 0))
#define __builtin_nontemporal_load(address) (*(address))
#define __builtin_nontemporal_store(value, address) ((void)(*(address) = (value)))

template <class T> inline T __shfl(T value, int from, int width = sim::LANES) {
    return sim::shuffle(value, (sim::lane() & -width) + (from & (width - 1)));
}
template <class T> inline T __shfl_xor(T value, int mask, int width = sim::LANES) {
    int self = sim::lane(), from = self ^ mask;
    return sim::shuffle(value, from < (self & -width) + width ? from : self);
}
template <class T> inline T __shfl_up(T value, unsigned by, int width = sim::LANES) {
    int self = sim::lane();
    return sim::shuffle(value, (self & (width - 1)) >= by ? self - by : self);
}
template <class T> inline T __shfl_down(T value, unsigned by, int width = sim::LANES) {
    int self = sim::lane();
    return sim::shuffle(value, (self & (width - 1)) + by < width ? self + by : self);
}
inline unsigned long long __ballot(int vote) { return sim::ask(sim::BALLOT, vote != 0)->wave->ballot; }
inline int __any(int vote) { return __ballot(vote) != 0; }
inline int __all(int vote) { return __ballot(!vote) == 0; }

#define SIM_ATOMIC(name, result) \
    template <class T> inline T name(T* address, typename sim::Plain<T>::Type value) { return sim::replace<T>(address, result); }
SIM_ATOMIC(atomicAdd, *address + value)
SIM_ATOMIC(atomicSub, *address - value)
SIM_ATOMIC(atomicMin, value < *address ? value : *address)
SIM_ATOMIC(atomicMax, value > *address ? value : *address)
SIM_ATOMIC(atomicOr, *address | value)
SIM_ATOMIC(atomicAnd, *address & value)
SIM_ATOMIC(atomicXor, *address ^ value)
SIM_ATOMIC(atomicExch, value)
template <class T> inline T atomicCAS(T* address, typename sim::Plain<T>::Type expected, typename sim::Plain<T>::Type value) {
    return sim::replace<T>(address, *address == expected ? value : *address);
}
