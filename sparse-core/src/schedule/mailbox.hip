// ---- Mailboxes: how an iteration passes a value to later ones that wait for it ----
// A mailbox has a slot for each iteration, which is filled once. Each word of a slot holds 32 bits of the value beside a flag, so
// no fence is needed and any value can be stored. Slot zero stands for no wait at all.

namespace sk {
// Polls between two looks for a fault, which ends every wait.
constexpr u32 POLLS = 64;

template <class T> struct Mailbox : In<T> {
    static constexpr u32 WORDS = (sizeof(T) + 3) / 4;
    static constexpr u64 FILLED = 1ull << 32;

    // If not, a slot that is still empty reads as zero.
    bool waits = true;
    // The slot that this lane asked for last, and its words as they were last seen.
    usize slot = 0;
    u64 seen[WORDS];

    DEVICE Mailbox(In<T> array) : In<T>(array) { UNROLL for (u32 w = 0; w < WORDS; w++) seen[w] = FILLED; }

    DEVICE u64* words_of(usize index) const { return (u64*)this->data + index * WORDS; }

    DEVICE bool is_missing() const {
        u64 flags = FILLED;
        UNROLL for (u32 w = 0; w < WORDS; w++) flags &= seen[w];
        return flags == 0;
    }

    DEVICE void poll_again() { poll_words(seen, words_of(slot), is_missing()); }

    DEVICE void request(const Lane& lane, usize index) {
        slot = lane.ok ? index : 0;
        UNROLL for (u32 w = 0; w < WORDS; w++) seen[w] = slot == 0 ? FILLED : 0;
        poll_again();
    }

    // What a request has brought.
    DEVICE T received() const {
        u32 parts[WORDS];
        UNROLL for (u32 w = 0; w < WORDS; w++) parts[w] = u32(seen[w]);
        T value;
        __builtin_memcpy(&value, parts, sizeof(T));
        return value;
    }

    DEVICE T read(Lane& lane, usize index) {
        request(lane, index);
        ROLLED for (u32 polls = 1; waits && lane.ok && is_missing(); polls++) {
            pause();
            poll_again();
            if (polls % POLLS == 0 && poll_unseen(lane.status)) lane.ok = false;
        }
        return received();
    }

    DEVICE void publish(const Lane& lane, usize index, T value) const {
        u32 parts[WORDS] = {};
        __builtin_memcpy(parts, &value, sizeof(T));
        u64 words[WORDS];
        UNROLL for (u32 w = 0; w < WORDS; w++) words[w] = FILLED | parts[w];
        if (lane.ok && !lane.is_replay) publish_words(words_of(index), words);
    }

    // Every thread of the grid calls this.
    DEVICE void clear() const {
        const usize length = this->len() * WORDS;
        for (usize word = blockIdx.x * BLOCK + threadIdx.x; word < length; word += gridDim.x * BLOCK) words_of(0)[word] = 0;
    }

    DEVICE void end_iteration(usize, bool) const {}
    DEVICE void take_over(u32) {}
};

// Tells that an iteration has ended, for arrays of which it writes more than a slot holds. That takes a fence on each side.
struct Flags : Mailbox<u32> {
    DEVICE Flags(In<u32> array) : Mailbox<u32>(array) {}

    DEVICE u32 read(Lane& lane, usize index) {
        if (index == 0 || index == slot) return 0;
        Mailbox<u32>::read(lane, index);
        fence();
        return 0;
    }

    // Every lane of the wave calls this, since any of them may have stored for the iteration.
    DEVICE void end_iteration(usize number, bool live) const {
        fence();
        wave_sync();
        if (live) publish_word(words_of(number + 1), FILLED);
    }

    // A lane that works for another's row need not wait again for what that has seen. Every lane of the wave calls this.
    DEVICE void take_over(u32 lane) { slot = shuffle(u32(slot), lane); }
};

// Those of one loop.
template <auto... boxes> struct Mailboxes {
    template <class Loop> static DEVICE void clear(const Loop& loop) { ((loop.*boxes).clear(), ...); }
    template <class Loop> static DEVICE void end_iteration(const Loop& loop, usize number, bool live) {
        ((loop.*boxes).end_iteration(number, live), ...);
    }
    template <class Loop> static DEVICE void take_over(Loop& loop, u32 lane) { ((loop.*boxes).take_over(lane), ...); }

    // Waits for all that a group has requested, with the polls of one round in flight together.
    template <u32 N, class Loop> static DEVICE void await(const Context& context, Loop* group) {
        ROLLED for (u32 polls = 1;; polls++) {
            bool is_missing = false;
            UNROLL for (u32 n = 0; n < N; n++) is_missing |= (false | ... | ((group[n].*boxes).waits & (group[n].*boxes).is_missing()));
            if (!is_missing || (polls % POLLS == 0 && poll_unseen(context.status))) return;
            pause_briefly();
            UNROLL for (u32 n = 0; n < N; n++) ((group[n].*boxes).poll_again(), ...);
        }
    }
};
}  // namespace sk
