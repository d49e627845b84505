// Device memory. Each allocation ends at a guard page, starts out poisoned, and its addresses are never used again.
#include <sys/mman.h>

#include "state.h"

namespace sim {

constexpr size_t PAGE = 4096, GUARD = 16 * PAGE, ALIGNMENT = 256, ARENA = size_t{1} << 42;
// A larger copy from pageable memory is not staged, so that delayed work holds little memory.
constexpr size_t LARGE = 4 << 20;

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

struct Allocation {
    unsigned char* begin;
    size_t bytes;
    bool pinned;

    size_t page_bytes() const { return round_up(bytes, PAGE); }
    unsigned char* end_of_pages() const { return begin + round_up(bytes, ALIGNMENT); }
    unsigned char* pages() const { return end_of_pages() - page_bytes(); }
};

static auto& allocated = immortal<std::map<const void*, Allocation>>();
static unsigned char *arena, *arena_top;

static unsigned char poison_at(const unsigned char* address) { return POISON >> (uintptr_t)address % 4 * 8; }

void poison(unsigned char* begin, size_t bytes) {
    for (; bytes && (uintptr_t)begin % 4; begin++, bytes--) *begin = poison_at(begin);
    wmemset(reinterpret_cast<wchar_t*>(begin), POISON, bytes / 4);
    for (size_t i = bytes / 4 * 4; i < bytes; i++) begin[i] = poison_at(begin + i);
}

bool is_poisoned(const unsigned char* begin, size_t bytes) {
    return std::all_of(begin, begin + bytes, [](const unsigned char& byte) { return byte == poison_at(&byte); });
}

static const Allocation* at_or_before(const void* address) {
    auto after = allocated.upper_bound(address);
    return after == allocated.begin() ? nullptr : &std::prev(after)->second;
}

static bool in_arena(const void* address) { return address >= arena && address < arena_top + GUARD && arena; }

static const Allocation* holding(const void* address, size_t bytes) {
    const Allocation* found = at_or_before(address);
    return found && bytes <= found->bytes && (size_t)((const unsigned char*)address - found->begin) <= found->bytes - bytes ? found : nullptr;
}

std::string describe_address(const void* address) {
    if (!in_arena(address)) return "which is not device memory";
    const Allocation* before = at_or_before(address);
    if (!before || address >= before->end_of_pages() + GUARD) return "which is freed, or outside every allocation";
    return "at offset " + std::to_string((const unsigned char*)address - before->begin) + " of an allocation of " +
           std::to_string(before->bytes) + " bytes";
}

static unsigned char* map_nothing(void* address, size_t bytes) {
    void* pages = mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
    if (pages == MAP_FAILED) die("cannot reserve addresses: %s", strerror(errno));
    return static_cast<unsigned char*>(pages);
}

static void open_pages(const Allocation& allocation) {
    if (mprotect(allocation.pages(), allocation.page_bytes(), PROT_READ | PROT_WRITE)) die("too many live allocations");
    poison(allocation.pages(), allocation.page_bytes());
}

// Alignment leaves slack on both sides, where only writes can be seen.
static void close_pages(const Allocation& allocation) {
    unsigned char* end = allocation.begin + allocation.bytes;
    OnDevice device("a release");
    if (!is_poisoned(allocation.pages(), allocation.begin - allocation.pages()) || !is_poisoned(end, allocation.end_of_pages() - end))
        die("something wrote just outside an allocation of %zu bytes", allocation.bytes);
    map_nothing(allocation.pages(), allocation.page_bytes());
}

static hipError_t allocate(void** pointer, size_t bytes, bool pinned) {
    *pointer = nullptr;
    if (bytes == 0) return hipSuccess;
    if (!pinned && bytes > (size_t)std::max<int64_t>(memory_limit - live_bytes, 0)) return hipErrorOutOfMemory;
    if (!arena) arena_top = arena = map_nothing(nullptr, ARENA);
    if (bytes > (size_t)(arena + ARENA - arena_top) / 2) return hipErrorOutOfMemory;
    arena_top += GUARD + round_up(bytes, PAGE);
    Allocation allocation{arena_top - round_up(bytes, ALIGNMENT), bytes, pinned};
    open_pages(allocation);
    allocated[*pointer = allocation.begin] = allocation;
    allocations++, live_allocations++, live_bytes += pinned ? 0 : bytes;
    return hipSuccess;
}

static Allocation forget(void* pointer, bool pinned) {
    auto found = allocated.find(pointer);
    if (found == allocated.end() || found->second.pinned != pinned) die("freed %p, which is no live allocation of that kind", pointer);
    Allocation allocation = found->second;
    allocated.erase(found);
    live_allocations--, live_bytes -= pinned ? 0 : allocation.bytes;
    return allocation;
}

static hipError_t free_now(void* pointer, bool pinned) {
    SIM_TRY(forbid_unsafe_call());
    if (!pointer) return hipSuccess;
    finish_all();
    close_pages(forget(pointer, pinned));
    return hipSuccess;
}

static void check_range(const void* address, size_t bytes, bool must_be_device) {
    if ((must_be_device || in_arena(address)) && !holding(address, bytes))
        die("a copy or fill of %zu bytes at %p is not within one live allocation", bytes, address);
}

static hipError_t copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind, const std::shared_ptr<Stream>& stream) {
    if (bytes == 0) return hipSuccess;
    check_range(to, bytes, kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice);
    check_range(from, bytes, kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice);
    // Pageable memory is done with when the call returns. A source may be staged, which promises nothing of the stream.
    std::shared_ptr<std::string> staged;
    if (!in_arena(from) && !stream->capture && bytes <= LARGE) staged = std::make_shared<std::string>((const char*)from, bytes);
    SIM_TRY(enqueue(stream, [=] {
        OnDevice device("a copy");
        memcpy(to, staged ? staged->data() : from, bytes);
    }));
    if (!stream->capture && (!in_arena(to) || (!in_arena(from) && !staged))) finish(*stream);
    return hipSuccess;
}

static hipError_t fill(void* to, int value, size_t bytes, const std::shared_ptr<Stream>& stream) {
    if (bytes == 0) return hipSuccess;
    check_range(to, bytes, true);
    // From ROCm 6.3 to about 7.0, a recorded fill keeps its pattern in memory that other launches reuse.
    const bool recorded = stream->capture != nullptr;
    return enqueue(stream, [=] {
        OnDevice device("a fill");
        if (recorded) return poison(static_cast<unsigned char*>(to), bytes);
        memset(to, value, bytes);
    });
}

}  // namespace sim

extern "C" {

hipError_t hipMalloc(void** pointer, size_t bytes) {
    SIM_CALL;
    SIM_TRY(sim::forbid_unsafe_call());
    return sim::remember(sim::allocate(pointer, bytes, false));
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned) {
    SIM_CALL;
    SIM_TRY(sim::forbid_unsafe_call());
    return sim::remember(sim::allocate(pointer, bytes, true));
}

hipError_t hipFree(void* pointer) {
    SIM_RELEASE;
    SIM_TRY(sim::free_now(pointer, false));
    return outcome;
}

hipError_t hipHostFree(void* pointer) {
    SIM_RELEASE;
    SIM_TRY(sim::free_now(pointer, true));
    return outcome;
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
    SIM_CALL;
    *total = sim::memory_limit;
    *free = std::max<int64_t>(sim::memory_limit - sim::live_bytes, 0);
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
    SIM_CALL;
    return sim::copy(to, from, bytes, kind, sim::stream_of(stream));
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
    SIM_CALL;
    SIM_TRY(sim::forbid_any_capture());
    SIM_TRY(sim::copy(to, from, bytes, kind, sim::stream_of(nullptr)));
    sim::finish(*sim::stream_of(nullptr));
    return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t bytes, hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
    SIM_CALL;
    return sim::fill(to, value, bytes, sim::stream_of(stream));
}

hipError_t hipMemset(void* to, int value, size_t bytes) { return hipMemsetAsync(to, value, bytes, nullptr); }

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes, hipStream_t stream) {
    return hipMemsetAsync(to, value, bytes, stream);
}

}  // extern "C"
