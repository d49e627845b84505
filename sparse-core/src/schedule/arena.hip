// ---- Arena: the memory of a grid's maps and sets ----
// The host gives a launch one buffer, which `clear_arena` lays out anew before each grid:
//
//     | Arena | spare | an Owner for each thread | a room for each thread | the shared part |
//
// A block of class `c` has `UNIT << c` bytes. A thread takes one from the first of these that has it: its own list of free
// blocks of that class, its room, or the shared part, with one atomic add. A block that it releases joins its own list, and
// serves its later iterations. So a block never passes between threads, none waits for another, and a grid needs the memory of
// each thread's largest iteration, however many iterations there are.

namespace sk {
// `Fault::MAPS_DO_NOT_FIT` on the host.
constexpr u32 MAPS_DO_NOT_FIT = ~0u - 2;

// Places and sizes are counted in units, from the start of the buffer. `arena.rs` leaves enough for the fixed parts.
struct Arena {
    static constexpr u32 UNIT = 64, CLASSES = 31;
    // Where the spare memory and the owners begin. The first holds 64 KiB, as the largest local array does.
    static constexpr u32 SPARE = 4, OWNERS = SPARE + 1024;
    static constexpr u32 ROOM = 32;

    struct Owner {
        u32 room_used;
        u32 first_free[CLASSES];  // Zero ends a list. A free block begins with the place of the next.
    };
    static constexpr u32 OWNER = sizeof(Owner) / UNIT;

    Context context;
    u64 size;
    alignas(128) u64 taken;  // In a cache line of its own.

    static DEVICE Arena* in(const In<u64>& buffer) { return (Arena*)buffer.data; }
    static DEVICE u32 thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
    static DEVICE u32 room_of(u32 thread) { return OWNERS + gridDim.x * blockDim.x * OWNER + thread * ROOM; }
    static DEVICE u32 class_for(u64 bytes) { return bytes <= UNIT ? 0 : 64 - __clzll((bytes - 1) / UNIT); }

    DEVICE u8* at(u64 place) { return (u8*)this + place * UNIT; }
    DEVICE Owner& owner() { return *(Owner*)at(OWNERS + thread() * OWNER); }

    // Stands in for an element that does not exist. Any thread may write anything there.
    DEVICE u8* spare() { return at(SPARE); }

    // Gives null if there is no such block. The stream then has a fault, even if the caller's checks are only an attempt.
    DEVICE u8* allocate(u32 size_class) {
        if (size_class >= CLASSES) return exhausted();
        Owner& own = owner();
        const u32 units = 1u << size_class;
        u64 place = own.first_free[size_class];
        if (place != 0) {
            __builtin_memcpy(&own.first_free[size_class], (u32*)at(place), sizeof(u32));
        } else if (own.room_used + units <= ROOM) {
            place = room_of(thread()) + own.room_used;
            own.room_used += units;
        } else {
            place = atomicAdd(&taken, u64(units));
            if (place + units > size) return exhausted();
        }
        return at(place);
    }

    DEVICE void release(void* block, u32 size_class) {
        // The block's next elements may have another type, and the compiler takes different types for different memory.
        asm volatile("" ::: "memory");
        u32& first = owner().first_free[size_class];
        __builtin_memcpy((u32*)block, &first, sizeof(u32));
        first = u32(((u8*)block - (u8*)this) / UNIT);
    }

    DEVICE u8* exhausted() {
        if (!poll_unseen(context.status)) raise(context, MAPS_DO_NOT_FIT, size * UNIT >> 20, 0);
        return nullptr;
    }
};
static_assert(sizeof(Arena) <= Arena::SPARE * Arena::UNIT, "the spare memory follows the arena's members");

// Runs before each grid that has maps, with the same threads. The buffer's length is in mebibytes.
DEVICE void clear_arena(const Context& context, const In<u64>& buffer) {
    Arena* arena = Arena::in(buffer);
    arena->owner() = {};
    if (Arena::thread() != 0) return;
    arena->context = context;
    arena->size = (buffer.len() << 20) / Arena::UNIT;
    arena->taken = Arena::room_of(gridDim.x * blockDim.x);
}
}  // namespace sk
