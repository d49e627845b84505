// ---- Groups: some variables of a loop, taken out to be merged or handed to another thread ----

namespace sk {
// Threads in a block, but for a map's `MAP_BLOCK`. The host's `BLOCK` is the same.
constexpr u32 BLOCK = 256;
constexpr u32 WAVES = BLOCK / WAVE;

template <class Class, class Value> __device__ Value type_of(Value Class::*);
template <auto member> struct Variable {
    typedef decltype(type_of(member)) Type;
    static constexpr bool COMMUTES = true;
    template <class Code> static DEVICE Type get(const Code& code) { return code.*member; }
    template <class Code> static DEVICE void set(Code& code, const Type& value) { code.*member = value; }
};
// A variable that a loop reduces or scans. The values of an ordered one may be regrouped, and not reordered.
template <class Combiner, auto member> struct Reduction : Variable<member> { typedef Combiner Op; };
template <class Combiner, auto member> struct OrderedReduction : Reduction<Combiner, member> { static constexpr bool COMMUTES = false; };

template <class T, class = void> constexpr bool IS_EXACT = false;
template <class T> constexpr bool IS_EXACT<T, decltype(void(Number<T>::INTEGER))> = Number<T>::INTEGER;

template <class... Variables> struct Group {
    static constexpr bool ANY = false;
    static constexpr bool COMMUTES = true;
    static constexpr bool ROUNDS = false;
    static DEVICE Group identity() { return {}; }
    template <class Code> static DEVICE Group of(const Code&) { return {}; }
    template <class Code> DEVICE void put(Code&) const {}
    DEVICE Group then(const Group&) const { return {}; }
    DEVICE Group from(u32) const { return {}; }
};
// AMD's compiler keeps a small struct in scratch memory unless it is whole words.
template <class First, class... Others> struct alignas(4) alignas(typename First::Type) alignas(Group<Others...>) Group<First, Others...> : Group<Others...> {
    typedef Group<Others...> Rest;
    static constexpr bool ANY = true;
    static constexpr bool COMMUTES = First::COMMUTES && Rest::COMMUTES;
    static constexpr bool ROUNDS = !IS_EXACT<typename First::Type> || Rest::ROUNDS;  // Whether regrouping may change the result.
    typename First::Type value;

    static DEVICE Group identity() { return {Rest::identity(), First::Op::template identity<typename First::Type>()}; }
    template <class Code> static DEVICE Group of(const Code& code) { return {Rest::of(code), First::get(code)}; }
    template <class Code> DEVICE void put(Code& code) const {
        Rest::put(code);
        First::set(code, value);
    }
    DEVICE Group then(const Group& later) const { return {Rest::then(later), First::Op::of(value, later.value)}; }
    // What another lane holds. A wave function.
    DEVICE Group from(u32 lane) const { return {Rest::from(lane), shuffle(value, lane)}; }
};

// The arrays that some code writes.
template <auto... arrays> struct Written {
    static constexpr bool ANY = sizeof...(arrays) > 0;
    static constexpr u32 ACCUMULATED = (0 + ... + IS_ATOMIC<typename Variable<arrays>::Type>);
    template <class Code> static DEVICE void flush(Code& code) { ((code.*arrays).flush(), ...); }
    template <class Code> static DEVICE void attach(Code& code, const Context& context) { (attach_one(code.*arrays, context), ...); }
    template <class Array> static DEVICE void attach_one(Array& array, const Context& context) {
        if constexpr (IS_ATOMIC<Array>) array.context = context;
    }
};

// Every lane gets the total of all lanes in their order, with the same bits.
template <class Reductions> DEVICE Reductions wave_total(Reductions own) {
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
        const Reductions other = own.from(lane_id() ^ reach);
        const bool is_later = !Reductions::COMMUTES && (lane_id() & reach) != 0;
        const Reductions earlier = is_later ? other : own;
        const Reductions later = is_later ? own : other;
        own = earlier.then(later);
    }
    return own;
}

// The total of this lane and those below it.
template <class Reductions> DEVICE Reductions wave_prefix(Reductions own) {
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
        const Reductions below = own.from((lane_id() - reach) % WAVE);
        if (reach <= lane_id()) own = below.then(own);
    }
    return own;
}

// Every thread of the block calls this, and gets the total of all threads in their order.
template <class Reductions> DEVICE Reductions block_total(Reductions own) {
    // Large values take turns at one place in shared memory.
    constexpr u32 AT_ONCE = sizeof(Reductions) <= 512 ? WAVES : 1;
    __shared__ Reductions of_wave[AT_ONCE];
    const Reductions of_own_wave = wave_total(own);
    ROLLED for (u32 first = 0; first < WAVES; first += AT_ONCE) {
        const u32 place = threadIdx.x / WAVE - first;
        __syncthreads();
        if (lane_id() == 0 && place < AT_ONCE) of_wave[place] = of_own_wave;
        __syncthreads();
        own = first == 0 ? of_wave[0] : own.then(of_wave[0]);
        UNROLL for (u32 wave = 1; wave < AT_ONCE; wave++) own = own.then(of_wave[wave]);
    }
    return own;
}

// The same for `count` values in memory.
template <class Reductions> DEVICE Reductions block_total(const Reductions* values, usize count) {
    Reductions own = Reductions::identity();
    if constexpr (Reductions::COMMUTES) {
        _Pragma("unroll 4") for (usize n = threadIdx.x; n < count; n += BLOCK) own = own.then(values[n]);
    } else {
        const usize share = (count + BLOCK - 1) / BLOCK;
        const usize end = min((threadIdx.x + 1) * share, count);
        ROLLED for (usize n = threadIdx.x * share; n < end; n++) own = own.then(values[n]);
    }
    return block_total(own);
}
}  // namespace sk
