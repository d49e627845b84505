// ---- Groups: some variables of a loop, taken out to be merged or handed to another thread ----

namespace sk {
// Threads in a block, but for a map's `MAP_BLOCK`. The host's `BLOCK` is the same.
constexpr u32 BLOCK = 256;
constexpr u32 WAVES = BLOCK / WAVE;

template <class Class, class Value> __device__ Value type_of(Value Class::*);
template <auto member> struct Variable {
    typedef decltype(type_of(member)) Type;
    template <class Code> static DEVICE Type get(const Code& code) { return code.*member; }
    template <class Code> static DEVICE void set(Code& code, const Type& value) { code.*member = value; }
};
template <class Operator, auto member> struct Fold : Variable<member> { typedef Operator Op; };

template <class... Variables> struct Group {
    static constexpr bool ANY = false;
    static DEVICE Group identity() { return {}; }
    template <class Code> static DEVICE Group of(const Code&) { return {}; }
    template <class Code> DEVICE void put(Code&) const {}
    DEVICE Group then(const Group&) const { return {}; }
    DEVICE Group from(u32) const { return {}; }
};
template <class First, class... Others> struct Group<First, Others...> : Group<Others...> {
    typedef Group<Others...> Rest;
    static constexpr bool ANY = true;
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
    template <class Code> static DEVICE void flush(Code& code) { ((code.*arrays).flush(), ...); }
};

// Every lane gets the total. The operators commute, so all get the same bits.
template <class Folds> DEVICE Folds wave_total(Folds own) {
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) own = own.then(own.from(lane_id() ^ reach));
    return own;
}

// The total of this lane and the `before` lanes below it, as far as the wave goes. No lane's `before` reaches `widest`.
template <class Folds> DEVICE Folds wave_prefix(Folds own, u32 before = WAVE, u32 widest = WAVE) {
    before = min(before, lane_id());
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
        if (reach >= widest) break;
        const Folds below = own.from((lane_id() - reach) % WAVE);
        if (reach <= before) own = below.then(own);
    }
    return own;
}

// Every thread of the block calls this, and gets the total.
template <class Folds> DEVICE Folds block_total(Folds own) {
    __shared__ Folds of_wave[WAVES];
    own = wave_total(own);
    __syncthreads();
    if (lane_id() == 0) of_wave[threadIdx.x / WAVE] = own;
    __syncthreads();
    own = of_wave[0];
    UNROLL for (u32 wave = 1; wave < WAVES; wave++) own = own.then(of_wave[wave]);
    return own;
}

// The same for `count` values in memory.
template <class Folds> DEVICE Folds block_total(const Folds* values, usize count) {
    Folds own = Folds::identity();
    _Pragma("unroll 4") for (usize n = threadIdx.x; n < count; n += BLOCK) own = own.then(values[n]);
    return block_total(own);
}
}  // namespace sk
