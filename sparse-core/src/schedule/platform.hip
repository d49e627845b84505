// ---- Platform: all that differs between hiprtc and NVRTC ----

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef i64 isize;
typedef u64 usize;
typedef float f32;
typedef double f64;

#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// One for each stream. The host reads it at every wait, and clears it after a fault.
struct Status {
    u32 faulted, site;
    u64 origin, index, len;
    u32 arrived;   // The blocks of the current grid that have ended.
    u32 proceeds;  // Whether a serial loop around parallel ones needs another round.
    struct { u32 tasks, units; } lists[2];  // What the current stage has taken of each list of long rows.
    u32 logged;    // The cells that prints have taken since the last wait.
    u32 noted;     // Whether a failed assertion has left its values.
    u8 outcome[256];
    u32* alarm;  // In host memory, so that the host can see a fault without waiting.
    // Counts the finished pieces of each cut row, at the index of the first tile that cuts it. The last piece clears its counter.
    u32 pieces_done[4096];  // The host's `MOST_FEW_TILES`.
};

// The first argument of every entry, filled by the runtime.
struct Context {
    Status* status;
    u8* scratch;
    u64 origin;
};

// Wave functions must be called by every lane of the wave.
namespace sk {
#ifdef __CUDACC_RTC__
#define __builtin_memcpy memcpy
constexpr u32 WAVE = 32;
typedef u32 Mask;
DEVICE Mask ballot(bool vote) { return __ballot_sync(~0u, vote); }
DEVICE u32 count(Mask lanes) { return __popc(lanes); }
DEVICE u32 lowest(Mask lanes) { return __ffs(lanes) - 1; }
DEVICE u32 highest(Mask lanes) { return 31 - __clz(lanes); }
DEVICE u32 shuffle_word(u32 word, u32 from) { return __shfl_sync(~0u, word, from); }
DEVICE void wave_sync() { __syncwarp(); }
DEVICE void prefetch(u64 address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }
// Opaque, because NVRTC 13.0 can lose the sign extension after arithmetic that it has narrowed to eight bits.
DEVICE i8 signed_byte(u32 word) {
    asm("cvt.s32.s8 %0, %0;" : "+r"(word));
    return i8(word);
}
DEVICE i16 signed_short(u32 word) {
    asm("cvt.s32.s16 %0, %0;" : "+r"(word));
    return i16(word);
}
DEVICE bool poll(const Status* status) { return *(const volatile u32*)&status->faulted != 0; }
// For loops that lanes leave at different times. The assembler takes one that polls for a lock, and lets them drift apart for good.
__device__ __noinline__ bool poll_unseen(const Status* status) { return poll(status); }
// A word that one block writes while others wait for it.
DEVICE void publish_word(u64* at, u64 word) { asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(at), "l"(word)); }
DEVICE u64 poll_word(const u64* at) {
    u64 word;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(at));
    return word;
}
// The same for several words, each of which moves whole. They are left as they are unless `wanted`.
template <u32 N> DEVICE void poll_words(u64 (&words)[N], const u64* at, bool wanted) {
    if constexpr (N == 1) {
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.relaxed.gpu.global.u64 %0, [%1]; }" : "+l"(words[0]) : "l"(at), "r"(u32(wanted)));
    } else {
        UNROLL for (u32 w = 0; w < N; w += 2) {
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2]; }"
                         : "+l"(words[w]), "+l"(words[w + 1]) : "l"(at + w), "r"(u32(wanted)));
        }
    }
}
template <u32 N> DEVICE void publish_words(u64* at, const u64 (&words)[N]) {
    if constexpr (N == 1) {
        publish_word(at, words[0]);
    } else {
        UNROLL for (u32 w = 0; w < N; w += 2) {
            asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(at + w), "l"(words[w]), "l"(words[w + 1]));
        }
    }
}
// Orders this thread's accesses as the whole device sees them. `__threadfence` would also order all such fences, which takes longer.
DEVICE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
DEVICE void pause() { asm volatile("nanosleep.u32 40;"); }
// For a value that is due at any moment. Even the shortest sleep adds a tenth to each level of a wavefront.
DEVICE void pause_briefly() {}
// Ends this thread. Barriers and shuffles do not wait for it.
DEVICE void try_to_quit() {
    asm volatile("exit;");
    __builtin_unreachable();
}
#else
#ifdef __GFX9__
constexpr u32 WAVE = 64;
#else
constexpr u32 WAVE = 32;
#endif
typedef u64 Mask;
DEVICE Mask ballot(bool vote) { return __ballot(vote); }
DEVICE u32 count(Mask lanes) { return __popcll(lanes); }
DEVICE u32 lowest(Mask lanes) { return __ffsll(lanes) - 1; }
DEVICE u32 highest(Mask lanes) { return 63 - __builtin_clzll(lanes); }
DEVICE u32 shuffle_word(u32 word, u32 from) { return __shfl(word, (i32)from); }
DEVICE i8 signed_byte(u32 word) { return i8(word); }
DEVICE i16 signed_short(u32 word) { return i16(word); }
DEVICE void prefetch(u64) {}
DEVICE void wave_sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
DEVICE bool poll(const Status* status) {
    __builtin_amdgcn_s_sleep(0);
    return *(const volatile u32*)&status->faulted != 0;
}
DEVICE bool poll_unseen(const Status* status) { return poll(status); }
DEVICE void publish_word(u64* at, u64 word) { __hip_atomic_store(at, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
DEVICE u64 poll_word(const u64* at) { return __hip_atomic_load(at, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
template <u32 N> DEVICE void poll_words(u64 (&words)[N], const u64* at, bool wanted) {
    if (wanted) UNROLL for (u32 w = 0; w < N; w++) words[w] = poll_word(at + w);
}
template <u32 N> DEVICE void publish_words(u64* at, const u64 (&words)[N]) {
    UNROLL for (u32 w = 0; w < N; w++) publish_word(at + w, words[w]);
}
DEVICE void fence() { __threadfence(); }
DEVICE void pause() { __builtin_amdgcn_s_sleep(1); }
DEVICE void pause_briefly() { pause(); }
// Here only a whole wave can end.
DEVICE void try_to_quit() {}
#endif

DEVICE u32 lane_id() { return threadIdx.x % WAVE; }

// The value that lane `from` holds, for a value of any type.
template <class V> DEVICE V shuffle(V value, u32 from) {
    constexpr u32 WORDS = (sizeof(V) + 3) / 4;
    u32 words[WORDS] = {};
    __builtin_memcpy(words, &value, sizeof(V));
    if constexpr (WORDS <= 64) {
        UNROLL for (u32 w = 0; w < WORDS; w++) words[w] = shuffle_word(words[w], from);
    } else {
        ROLLED for (u32 w = 0; w < WORDS; w++) words[w] = shuffle_word(words[w], from);
    }
    __builtin_memcpy(&value, words, sizeof(V));
    return value;
}

// Records a fault, unless the stream has one already.
DEVICE void raise(const Context& context, u32 site, u64 index, u64 len) {
    Status* status = context.status;
    if (atomicCAS(&status->faulted, 0u, 1u) != 0) return;
    status->site = site;
    status->origin = context.origin;
    status->index = index;
    status->len = len;
    *status->alarm = 1;
}
}  // namespace sk
