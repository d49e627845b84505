// ---- Lists: what one thread's maps and sets are made of ----
// A map is four lists, and a set the first three. Each doubles in the arena as it fills, and goes back there when its scope ends.
//
//     keys     7 -2  5     in the order in which they came. A key's place here is its slot, which never changes.
//     index                a hash table with linear probing, at least half free. It holds a slot plus one, or zero.
//     order    1  2  0     the slots by rising key. Iterating brings it up to date, by a merge sort.
//     values               one for each slot.
//
// A few keys have no index, and are searched one by one. Where the arena has no block, a list stays as it was and the stream has
// a fault. The thread runs on until it sees that, so nothing here relies on a map's lists being in step.

namespace sk {
template <class T> struct Growing {
    static constexpr u32 FEW_KEYS = 8;
    static constexpr u32 FIRST_ROOM = 16, FIRST_INDEX = 64;
    static constexpr u32 MOST = 1u << 31;
    // A merge sort begins with runs of this length.
    static constexpr u32 RUN = 8;

    Arena* arena = nullptr;
    T* elements = nullptr;
    u32 length = 0;
    u32 size_class = 0;

    DEVICE Growing() {}
    DEVICE Growing(const Growing& other) {
        if (other.length > 0 && allocate(other.arena, other.length)) copy(other);
    }
    DEVICE ~Growing() {
        if (elements) arena->release(elements, size_class);
    }
    DEVICE Growing& operator=(Growing other) { return swap(other), *this; }

    DEVICE usize len() const { return length; }

    DEVICE T& at(const In<u64>& buffer, Lane& lane, usize index, u32 site) const {
        lane.check(index < length, site, index, length);
        return *(index < length ? elements + index : (T*)Arena::in(buffer)->spare());
    }

    DEVICE void push(const In<u64>& buffer, T element) {
        if (reserve(buffer, max(length + 1, u32(FIRST_ROOM)))) elements[length++] = element;
    }

    // The slot of a key among these, or their number if it has none.
    DEVICE usize find(const Growing<u32>& index, T key) const {
        if (index.length == 0) {
            u32 found = length;
            ROLLED for (u32 slot = 0; slot < min(length, u32(FEW_KEYS)); slot++) found = elements[slot] == key ? slot : found;
            return found;
        }
        u32 place = index.home(key);
        ROLLED for (u32 probes = 0; probes < index.length; probes++) {
            const u32 slot = index.elements[place] - 1;
            if (slot >= length) break;
            if (elements[slot] == key) return slot;
            place = index.after(place);
        }
        return length;
    }

    // Adds the last of the keys to this index.
    template <class Key> DEVICE void enter_last(const In<u64>& buffer, const Growing<Key>& keys) {
        if (keys.length <= FEW_KEYS) return;
        u32 slot = keys.length - 1;
        if (keys.length > length / 2) {
            const u64 places = max(2 * u64(length), u64(FIRST_INDEX));
            Growing larger;
            if (!larger.allocate(Arena::in(buffer), places)) return;
            swap(larger);
            length = u32(places);
            for (u32 place = 0; place < length; place++) elements[place] = 0;
            slot = 0;
        }
        ROLLED for (; slot < min(keys.length, length / 2); slot++) enter(keys.elements[slot], slot);
    }

    // Makes this the slots of all the keys, by rising key.
    template <class Key> DEVICE void sort(const In<u64>& buffer, const Growing<Key>& keys) {
        const u32 sorted = length;
        if (sorted >= keys.length || !reserve(buffer, keys.length)) return;
        length = keys.length;
        // A few new keys go straight to their places. More make all start again, from short runs.
        const bool are_few = length - sorted <= 2 * RUN;
        ROLLED for (u32 slot = are_few ? sorted : 0; slot < length; slot++) {
            insert_into_run(keys.elements, are_few ? 0 : slot - slot % RUN, slot);
        }
        Growing merged;
        if (are_few || !merged.allocate(arena, length)) return;
        merged.length = length;
        ROLLED for (u32 run = RUN; run < length; run *= 2) {
            ROLLED for (u64 start = 0; start < length; start += 2 * u64(run)) merge(keys.elements, u32(start), run, merged.elements);
            swap(merged);
        }
    }

    // ---- The rest serves the above.

    template <class Member> static DEVICE void exchange(Member& a, Member& b) {
        const Member held = a;
        a = b;
        b = held;
    }

    DEVICE void swap(Growing& other) {
        exchange(arena, other.arena);
        exchange(elements, other.elements);
        exchange(length, other.length);
        exchange(size_class, other.size_class);
    }

    // Gives a new list its block. Tells whether there was one.
    DEVICE bool allocate(Arena* from, u64 count) {
        arena = from;
        size_class = count <= MOST ? Arena::class_for(count * sizeof(T)) : Arena::CLASSES;
        elements = (T*)arena->allocate(size_class);
        return elements != nullptr;
    }

    DEVICE void copy(const Growing& other) {
        length = other.length;
        for (u32 n = 0; n < length; n++) elements[n] = other.elements[n];
    }

    // Tells whether there is room for `count` elements now.
    DEVICE bool reserve(const In<u64>& buffer, u32 count) {
        if (elements && count <= MOST && count * sizeof(T) <= u64(Arena::UNIT) << size_class) return true;
        Growing larger;
        if (!larger.allocate(Arena::in(buffer), count)) return false;
        larger.copy(*this);
        swap(larger);
        return true;
    }

    // Where the search for a key begins. The second product spreads keys with any stride.
    template <class Key> DEVICE u32 home(Key key) const {
        constexpr u64 GOLDEN_RATIO = 0x9e3779b97f4a7c15ull;
        const u64 once = u64(key) * GOLDEN_RATIO;
        return u32((once ^ once >> 32) * GOLDEN_RATIO >> 32) & (length - 1);
    }
    DEVICE u32 after(u32 place) const { return (place + 1) & (length - 1); }

    // After a key that found no room, the slot before it comes again.
    template <class Key> DEVICE void enter(Key key, u32 slot) {
        u32 place = home(key);
        ROLLED for (u32 probes = 0; probes < length && elements[place] != 0 && elements[place] != slot + 1; probes++) place = after(place);
        elements[place] = slot + 1;
    }

    // Extends the sorted run `start..slot` by that slot.
    template <class Key> DEVICE void insert_into_run(const Key* keys, u32 start, u32 slot) {
        const Key key = keys[slot];
        u32 place = slot;
        ROLLED for (; place > start && key < keys[elements[place - 1]]; place--) elements[place] = elements[place - 1];
        elements[place] = slot;
    }

    // Merges the two runs that follow `start` into the same places of `merged`.
    template <class Key> DEVICE void merge(const Key* keys, u32 start, u32 run, u32* merged) const {
        const u32 middle = start + min(run, length - start);
        const u32 end = middle + min(run, length - middle);
        u32 left = start, right = middle;
        ROLLED for (u32 place = start; place < end; place++) {
            const bool takes_left = right == end || (left < middle && keys[elements[left]] < keys[elements[right]]);
            merged[place] = elements[takes_left ? left : right];
            left += takes_left;
            right += !takes_left;
        }
    }
};
}  // namespace sk
