// ---- Remember: brings the copies of some arrays up to date, and clears a flag if any byte had changed ----
// Whoever writes to a copy also clears the flag, so the flag is never left standing beside changed copies.

namespace {
struct Pair {
    const u8* source;
    u8* copy;  // Aligned for any word.
    u64 bytes;
};

struct Job {
    const u64* count;
    u32* is_current;
    Pair pairs[PAIRS];
};

struct alignas(16) Wide {
    u64 low, high;

    DEVICE bool operator!=(const Wide& other) const { return (low != other.low) | (high != other.high); }
};

// Takes the whole words from byte `done` on, and moves `done` past them. Gives whether this thread changed any.
template <class Word> DEVICE bool update(const Pair& pair, u64& done) {
    const Word* source = (const Word*)(pair.source + done);
    Word* copy = (Word*)(pair.copy + done);
    const u64 words = u64(source) % sizeof(Word) == 0 ? (pair.bytes - done) / sizeof(Word) : 0;
    done += words * sizeof(Word);
    bool changed = false;
    ROLLED for (u64 at = u64(blockIdx.x) * BLOCK + threadIdx.x; at < words; at += u64(gridDim.x) * BLOCK) {
        const Word now = source[at];
        if (now != copy[at]) {
            copy[at] = now;
            changed = true;
        }
    }
    return changed;
}
}  // namespace

extern "C" __global__ void __launch_bounds__(BLOCK) remember(Context context, Job job) {
    if (context.status->faulted != 0 || *job.count == 0) return;
    bool changed = false;
    UNROLL for (u32 n = 0; n < PAIRS; n++) {
        u64 done = 0;
        changed |= update<Wide>(job.pairs[n], done);
        changed |= update<u32>(job.pairs[n], done);
        changed |= update<u8>(job.pairs[n], done);
    }
    if (__syncthreads_or(changed) && threadIdx.x == 0) atomicAnd(job.is_current, 0u);
}
