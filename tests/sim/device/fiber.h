// What a compiled kernel and the scheduler share: work-items as fibers, and what they ask of each other.
//
// The lanes of a wave form a chain that ends in the scheduler. Each lane runs until it needs the others, notes a
// request and jumps to the next one. So a shuffle costs a lane one jump, and the scheduler sees all requests at once.
#pragma once

#ifndef __x86_64__
#error "the simulated device switches stacks in x86-64 assembly"
#endif

namespace sim {

using Word = unsigned;
using Size = decltype(sizeof 0);

constexpr Word MAX_LANES = 64;
constexpr Word MAX_THREADS = 1024;
constexpr Word MAX_SHARED_BYTES = 65536;

// A barrier's request is BARRIER plus its line, so that two different barriers never pair up.
enum Request : Word { EXIT, PAUSE, SHUFFLE, BALLOT, WAVE_BARRIER, FALSE_ASSUMPTION, BARRIER };

struct Dim { Word x, y, z; };

struct Place {
    Dim block, block_size, grid_size;
    const unsigned char* arguments;
    Word votes;  // how many work-items brought `true` to the last barrier
};

struct Exchange {
    Word request[MAX_LANES], offered[MAX_LANES], taken[MAX_LANES];
    unsigned long long ballot;
};

struct alignas(64) Item {
    void *pc, *sp, *bp;
    Item* next;
    Exchange* wave;
    const Place* place;
    Word thread, lane, polls;
};

// Exported as `sim_entry_NAME`, for each `__global__` function.
struct Entry {
    void (*start)(Item*, Item* self);
    Word max_threads, argument_count;
    const Size *sizes, *alignments;
};

// Exported as `sim_shared`. A kernel library has no uninitialised data but its `__shared__` variables.
struct Shared { unsigned char *begin, *end, *dynamic; };

// Suspends `from`, and returns it once it is resumed. Clobbering every register makes the compiler save the live ones only.
__attribute__((always_inline)) inline Item* jump(Item* from, Item* to) {
    asm volatile(
        "lea 1f(%%rip), %%rax\n mov %%rax, (%0)\n mov %%rsp, 8(%0)\n mov %%rbp, 16(%0)\n"
        "mov 8(%1), %%rsp\n mov 16(%1), %%rbp\n jmp *(%1)\n 1:"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
          "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
          "memory", "cc");
    return to;
}

}  // namespace sim
