// ---- Messages: the values of a `println!` or of a failed assertion, which the host puts into the user's text ----
// A record is a cell that says whose it is, and then its values. A tuple or an array is a cell with the number of its
// members, and then those. So `println!("{i} {:?}", (x, 2))` takes five cells: the head, `i`, a tuple of two, `x` and `2`.

namespace sk {
// `Cell`, `LOG_CELLS` and `NOTE_CELLS` of `runtime/log.rs` are the same.
struct Cell { u64 kind, first, second; };
constexpr u32 LOG_CELLS = 1 << 17;
constexpr u32 NOTE_CELLS = 1 << 10;

// The kind of a number's cell is its `Kind`, plus 256 times its size. `kernel/shown.rs` reads these.
constexpr u64 TUPLE_CELL = 16, ARRAY_CELL = 17;

// What `Status::alarm` points to, in host memory. The host provides the cells before it launches a kernel that needs them.
struct Letterbox {
    u32 raised;
    u64 address;
    Cell* log;
    Cell* note;
};

template <class T> struct Recorded {
    static constexpr u64 CELLS = 1;
    static DEVICE void put(Cell* at, T number) {
        if constexpr (IS<T, HALF>) {
            Recorded<f32>::put(at, number.widened());
        } else {
            u64 words[2] = {};
            __builtin_memcpy(words, &number, sizeof(T));
            *at = {Number<T>::KIND + 256 * sizeof(T), words[0], words[1]};
        }
    }
};

template <class T, usize N> struct Recorded<Local<T, N>> {
    static constexpr u64 CELLS = 1 + N * Recorded<T>::CELLS;
    static DEVICE void put(Cell* at, const Local<T, N>& array) {
        *at = {ARRAY_CELL, N, 0};
        ROLLED for (usize n = 0; n < N; n++) Recorded<T>::put(at + 1 + n * Recorded<T>::CELLS, array.elements[n]);
    }
};

DEVICE void put_members(Cell*, Tuple<>) {}
template <class First, class... Rest> DEVICE void put_members(Cell* at, const Tuple<First, Rest...>& members) {
    Recorded<First>::put(at, members.first);
    if constexpr (sizeof...(Rest) > 0) put_members(at + Recorded<First>::CELLS, members.rest);
}

template <class... Members> struct Recorded<Tuple<Members...>> {
    static constexpr u64 CELLS = (1 + ... + Recorded<Members>::CELLS);
    static DEVICE void put(Cell* at, const Tuple<Members...>& members) {
        *at = {TUPLE_CELL, sizeof...(Members), 0};
        put_members(at + 1, members);
    }
};

// Appends a record to the stream's log. A record that does not fit leaves only its head, by which the host sees that.
template <class... Values> DEVICE void print(const Lane& lane, u64 origin, u32 site, Values... values) {
    constexpr u32 CELLS = Recorded<Tuple<Values...>>::CELLS;
    if (!lane.ok || lane.is_replay) return;
    // Without this look, the count of a long loop could wrap.
    if (*(const volatile u32*)&lane.status->logged > LOG_CELLS) return;
    const u32 place = atomicAdd(&lane.status->logged, CELLS);
    if (place >= LOG_CELLS) return;
    Cell* record = ((const Letterbox*)lane.status->alarm)->log + place;
    *record = {origin, site, CELLS};
    if (place + CELLS <= LOG_CELLS) put_members(record + 1, tuple(values...));
}

// A check whose message shows values. The first thread to fail one leaves them in the stream's note.
template <class... Values> DEVICE void check_showing(Lane& lane, bool passed, u32 site, Values... values) {
    constexpr u32 CELLS = Recorded<Tuple<Values...>>::CELLS;
    constexpr u32 CLAIMED = 1, WRITTEN = 2;
    const bool is_fault = !passed && lane.ok && lane.status && !lane.is_attempt;
    if constexpr (CELLS <= NOTE_CELLS) {
        if (__builtin_expect(is_fault, 0) && atomicCAS(&lane.status->noted, 0u, CLAIMED) == 0) {
            Cell* record = ((const Letterbox*)lane.status->alarm)->note;
            *record = {0, site, CELLS};
            put_members(record + 1, tuple(values...));
            __threadfence_system();
            *(volatile u32*)&lane.status->noted = WRITTEN;
        }
    }
    lane.check(passed, site);
}
}  // namespace sk
