// Kernels that try the simulator itself. Each gets 1024 zeroed words; word 0 ends as 1 if the kernel saw what it should.
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(256) name(Context, unsigned* words)
using sk::WAVE;

// Word 1 counts the work-items that were right.
__device__ void verdict(unsigned* words, bool right) {
    if (right && atomicAdd(words + 1, 1) + 1 == gridDim.x * blockDim.x) words[0] = 1;
}

KERNEL(waves) {
    unsigned lane = threadIdx.x % WAVE;
    double sum = lane;
    for (unsigned step = 1; step < WAVE; step *= 2) sum += __shfl_xor(sum, step);
    unsigned below = __shfl_up(lane, 1), above = __shfl_down(lane, 1, 8), votes = __popcll(__ballot(lane % 4 == 0));
    verdict(words, sum == WAVE * (WAVE - 1) / 2 && below == lane - (lane > 0) && above == lane + (lane % 8 < 7) && votes == WAVE / 4);
}

template <bool BARRIER> __device__ void mirror(unsigned* words) {
    __shared__ unsigned fixed[256];
    extern __shared__ unsigned dynamic[];
    fixed[threadIdx.x] = threadIdx.x;
    dynamic[threadIdx.x] = blockIdx.x;
    if (BARRIER) __syncthreads();
    verdict(words, fixed[255 - threadIdx.x] == 255 - threadIdx.x && dynamic[255 - threadIdx.x] == blockIdx.x);
}
KERNEL(barrier) { mirror<true>(words); }
KERNEL(missing_barrier) { mirror<false>(words); }

// All spin until one lane of one block gets its turn, and each block must find its shared memory as it left it.
KERNEL(spin) {
    __shared__ unsigned owner;
    volatile unsigned* flag = words + 2;
    owner = blockIdx.x;
    if (blockIdx.x == 20 && threadIdx.x == 77) *flag = 1;
    while (!*flag) __builtin_amdgcn_s_sleep(0);
    int any = __syncthreads_or(threadIdx.x == 3);
    verdict(words, __shfl(any, 0) && owner == blockIdx.x);
}

KERNEL(fresh_shared) {
    __shared__ unsigned word;
    verdict(words, *(volatile unsigned*)&word == 0);
}

KERNEL(divergent_barrier) {
    if (threadIdx.x >= 128) return;
    __syncthreads();
}
KERNEL(divergent_shuffle) {
    if (threadIdx.x % 2) words[0] = __shfl(1, 1);
}
KERNEL(past_the_end) { words[0] = words[1024]; }
KERNEL(past_dynamic_shared) {
    extern __shared__ unsigned dynamic[];
    dynamic[256] = 1;
}
KERNEL(false_assumption) { __builtin_assume(threadIdx.x < 255); }
