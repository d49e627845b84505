// ---- Lane: the checks of one iteration ----

namespace sk {
// An index that was checked before the loop, for all iterations at once.
struct Within { usize index; };
DEVICE Within within(usize index) { return {index}; }

// An index that is a multiple of four, and stands for the next three too.
template <class Index> struct Wide { Index first; };
template <class Index> DEVICE Wide<Index> wide(Index first) { return {first}; }

// A failed check does not branch: it clears `ok` for good. From then on nothing is stored and every loop ends, while loads,
// each guarded by its own bounds, give values that go nowhere. `site` numbers a check in the kernel's table of lines.
struct Lane {
    Status* status;          // Null where a skeleton applies an operator, which cannot fault.
    bool active;             // False for a lane that only fills up an unrolled group.
    bool ok;
    bool is_replay = false;        // Stores stay with the lane, because another thread makes them.
    bool streaming = false;  // Neighbouring lanes take neighbouring elements, and nobody comes back for them.
    bool at_once = false;    // A failed check does branch, to report. Then a store need not wait either.
    Context reported_in = {};  // For that report. Behind a pointer, AMD's compiler would keep it in scratch memory.
    bool may_quit = false;   // No other thread needs this one after a fault, so the code past a branching check can assume that it held.
    bool spoiled = false;    // A store has gone out, so the iteration might not fail the same way again.
    bool is_attempt = false;  // A failed check is no fault.
    usize index = 0;         // Of the iteration or entry, for a schedule that wants it kept.
    u32 steps = 0, failed_site = 0;
    u64 failed_index = 0, failed_len = 0;

    // A lane that has passed all checks so far.
    static DEVICE Lane of(const Context& context, bool active = true) { return {context.status, active, active}; }
    DEVICE Lane replaying(bool replays) { return is_replay = replays, *this; }
    DEVICE Lane streams(bool is_streaming) { return streaming = is_streaming, *this; }

    DEVICE void check(bool passed, u32 site, u64 index = 0, u64 len = 0) {
        if (at_once) {
            if (__builtin_expect(ok && !passed, 0)) raise(reported_in, site, index, len), give_up();
            return;
        }
        failed_site = ok ? site : failed_site;
        failed_index = ok ? index : failed_index;
        failed_len = ok ? len : failed_len;
        ok = ok && passed;
    }

    // Checks `array[i + shift]` for every `i` in `start..end`.
    template <class Array> DEVICE void check_range(const Array& array, usize start, usize end, usize shift, u32 site) {
        const usize len = array.len();
        check(start >= end || end <= sk::max(len, shift) - shift, site, sk::max(start + shift, len), len);
    }

    // Runs code that stores nothing, and gives whether it passed its checks. One that fails is no fault.
    template <class Code> DEVICE bool passes(Code code) {
        const Lane before = *this;
        at_once = false;
        may_quit = false;
        is_attempt = true;
        code();
        const bool passed = ok;
        *this = before;
        return passed;
    }

    // Whether a condition is true and passes its checks.
    template <class Condition> DEVICE bool holds(Condition condition) {
        bool is_true = false;
        return passes([&] { is_true = condition(); }) && is_true;
    }

    // From here on checks branch. The iteration has passed those so far, or has reported.
    DEVICE void check_at_once(const Context& context) {
        if (!ok) give_up();
        at_once = true;
        reported_in = context;
    }

    DEVICE bool failed() const { return active && !ok; }
    DEVICE void report(const Context& context) const {
        if (failed() && !poll(status)) raise(context, failed_site, failed_index, failed_len);
    }

    // Whether a loop may go round again. Now and then it looks for a fault of another thread.
    DEVICE bool step() {
        if (!ok) return false;
        failed_site = failed_index = failed_len = 0;  // Dead so far. Saying so keeps them out of the loop's registers.
        if (__builtin_expect(++steps % 1024 == 0, 0) && status && poll_unseen(status)) give_up();
        return ok;
    }

    template <class T> DEVICE T add(T a, T b, u32 site) { return check(sum_fits(a, b), site), sk::add(a, b); }
    template <class T> DEVICE T sub(T a, T b, u32 site) { return check(difference_fits(a, b), site), sk::sub(a, b); }
    template <class T> DEVICE T mul(T a, T b, u32 site) { return check(product_fits(a, b), site), sk::mul(a, b); }
    template <class T> DEVICE T div(T a, T b, u32 site) {
        if constexpr (INTEGER<T>) return sk::quotient(a, divisor(a, b, site));
        else return a / b;
    }
    template <class T> DEVICE T rem(T a, T b, u32 site) {
        if constexpr (INTEGER<T>) return sk::remainder(a, divisor(a, b, site));
        else return sk::rem(a, b);
    }

    template <class Array> DEVICE auto& element(Array&& local, usize index, u32 site) {
        const usize len = local.LEN;
        check(index < len, site, index, len);
        return local.elements[index < len ? index : 0];
    }

    template <class Array, class Index> DEVICE auto load(const Array& array, Index index, u32 site) {
        const bool wanted = admit(array.len(), index, site);
        return decode(read(array, plain(index), wanted, is_once(index)), plain(index), site);
    }

    template <class Array, class Index> DEVICE auto load(const Array& array, Wide<Index> index, u32 site) {
        const bool wanted = admit(array.len(), index, site);
        return read_four(array, plain(index), wanted);
    }

    template <class T, class Held, class Index, class Value> DEVICE void store(Out<T, Held>& array, Index index, Value value, u32 site) {
        admit(array.len(), index, site);
        spoiled = spoiled || array.stored;
        array.flush();
        array.stored = true;
        encode(array.held, value, site);
        array.at = plain(index);
        array.holds = ok;
        array.is_pending = ok && !is_replay;
        array.once = is_once(index);
        if (at_once && !is_replay) array.flush();
    }

    template <class T, class Op, class Index>
    DEVICE void accumulate(Atomic<T, Op>& array, Index index, typename ValueOf<T>::Type value, u32 site) {
        admit(array.len(), index, site);
        const bool again = array.is_pending && array.at == plain(index);
        if (!again) array.flush();
        array.held = again ? Op::of(array.held, value) : value;
        array.at = plain(index);
        array.site = site;
        array.is_pending = ok && !is_replay;
    }

    // Device scalars.
    template <class Array> DEVICE auto load(const Array& scalar) { return read(scalar, 0, true, false); }
    template <class T> DEVICE void store(Out<T>& scalar, T value) { store(scalar, within(0), value, 0); }

    template <class Result> DEVICE void give(Result result) {
        u32 given = 0;
        sk::give(status->outcome, result, given);
    }

    // Tells the host whether there is another round.
    DEVICE void signal(bool proceeds) { status->proceeds = proceeds; }

    // The slot of a key in a hash table, where it is added if it is new. A free slot holds zero, and a taken one its key plus
    // one. With no table, a key is its own slot.
    DEVICE usize slot(const In<usize>& keys, usize key) const {
        constexpr u64 GOLDEN_RATIO = 0x9e3779b97f4a7c15ull;
        const usize slots = keys.len();
        if (slots == 0) return key;
        usize at = __umul64hi(key * GOLDEN_RATIO, slots);
        ROLLED for (usize probes = 0; ok && probes < slots; probes++) {
            const u64 found = atomicCAS(keys.data + at, u64(0), key + 1);
            if (found == 0 || found == key + 1) break;
            at = at + 1 == slots ? 0 : at + 1;
        }
        return at;
    }

    // ---- The rest serves the above.

    DEVICE void give_up() {
        if (may_quit) try_to_quit();
        ok = false;
    }

    static DEVICE usize plain(usize index) { return index; }
    static DEVICE usize plain(Within checked) { return checked.index; }
    template <class Index> static DEVICE usize plain(Wide<Index> four) { return plain(four.first); }
    template <class Index> DEVICE bool is_once(Index) const { return false; }
    DEVICE bool is_once(Within) const { return streaming; }

    DEVICE bool admit(usize, Within, u32) const { return active; }
    DEVICE bool admit(usize len, usize index, u32 site) {
        check(index < len, site, index, len);
        return index < len;
    }
    DEVICE bool admit(usize, Wide<Within>, u32) const { return active; }
    DEVICE bool admit(usize len, Wide<usize> four, u32 site) {
        const bool fits = four.first < (len & ~usize(3));
        check(fits, site, sk::max(four.first, len), len);
        return fits;
    }

    template <class T> DEVICE T divisor(T a, T b, u32 site) {
        check(quotient_fits(a, b), site, b != 0);
        return quotient_fits(a, b) ? b : T(1);
    }

    // Element 0 stands in for one that is not wanted. An empty array points at spare memory for this.
    template <class T> static DEVICE T read(const In<T>& array, usize index, bool wanted, bool once) {
        const T* at = array.data + (wanted ? index : 0);
        return once ? fetch<ONCE>(at) : fetch<READ_ONLY>(at);
    }
    template <class T> static DEVICE T read(const Out<T>& array, usize index, bool wanted, bool) {
        const T* at = array.data + (wanted ? index : 0);
        if constexpr (sizeof(T) > 8) return either(array.holds && array.at == index, array.held, fetch<WRITTEN>(at));
        else return array.holds && array.at == index ? array.held : fetch<WRITTEN>(at);
    }

    // Where lengths fit in 32 bits, so does an index that is wanted, and the upper half of its arithmetic falls away.
    static DEVICE usize in_range(usize index, bool wanted) { return NARROW ? usize(wanted ? u32(index) : 0u) : wanted ? index : 0; }

    // The host takes a version with these only for arrays that have four elements.
    template <class T> static DEVICE Four<T> read_four(const In<T>& array, usize index, bool wanted) {
        return fetch_four<READ_ONLY>(array.data + in_range(index, wanted));
    }
    template <class T> static DEVICE Four<T> read_four(const Out<T, Four<T>>& array, usize index, bool wanted) {
        return either(array.holds && array.at == index, array.held, fetch_four<WRITTEN>(array.data + in_range(index, wanted)));
    }

    template <class T> DEVICE T decode(T element, usize, u32) { return element; }
    template <class I, usize BASE> DEVICE usize decode(Position<I, BASE> element, usize index, u32 site) {
        check(element.stored >= I(BASE), site + 1, u64(element.stored), index);
        return Bits<I>(Bits<I>(element.stored) - BASE);
    }

    template <class T> DEVICE void encode(T& element, T value, u32) { element = value; }
    template <class I, usize BASE> DEVICE void encode(Position<I, BASE>& element, usize value, u32 site) {
        check(value <= greatest<I>() - BASE, site + 2, value);
        element.stored = I(value + BASE);
    }
};

// `is_taken ? taken : usual`. On NVIDIA it is a branch, which costs less than choosing each word of a wide value.
template <class T> DEVICE T seldom(bool is_taken, T taken, T usual) {
#ifdef __CUDACC_RTC__
    if (!__builtin_expect(is_taken, 0)) return usual;
    asm volatile("");
    return taken;
#else
    return is_taken ? taken : usual;
#endif
}

// The base of an operator that the compiler made. It has a function `apply`, and all zeros are its identity.
template <class Own> struct Operator {
    template <class T> static DEVICE T identity() { return {}; }
    template <class T> static DEVICE T of(T a, T b) {
        Lane lane = {nullptr, true, true};
        return Own::apply(lane, a, b);
    }
};

// An operator on tuples whose first members number their iterations, made to commute by putting its operands in that order.
template <class Op> struct Numbered : Op {
    template <class T> static DEVICE T of(T a, T b) {
        const bool in_order = a.first <= b.first;
        return Op::of(in_order ? a : b, in_order ? b : a);
    }
};
}  // namespace sk
