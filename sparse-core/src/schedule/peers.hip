// ---- Peers: the lanes of a wave that have the same digit, by one ballot for each of its bits ----

// The lanes whose `value` agrees with this lane's in the bit with this number.
DEVICE sk::Mask agreeing(u32 value, u32 bit) {
#ifdef __CUDACC_RTC__
    // Left to itself the compiler spends twice the instructions on this, the sort's inner loop.
    // Inverting by a product takes that step off the unit that the rest keeps busy.
    u32 same;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set mad.lo.s32 %0, %0, %3, %3; }"
                 : "=r"(same) : "r"(value), "r"(1u << bit), "r"(-(i32)blockDim.y));
    return same;
#else
    bool set = value >> bit & 1;
    sk::Mask votes = sk::ballot(set);
    return set ? votes : ~votes;
#endif
}

// Keeps those of `lanes` that agree with this lane in the lowest BITS bits of `value`.
template <u32 BITS> DEVICE sk::Mask keep_agreeing(sk::Mask lanes, u32 value) {
    UNROLL for (u32 bit = 0; bit < BITS; bit += 2) {
        sk::Mask low = agreeing(value, bit), high = agreeing(value, bit + 1);
#ifdef __CUDACC_RTC__
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(low), "r"(high));
#else
        lanes &= low & high;
#endif
    }
    return lanes;
}

// The lanes whose `value` agrees with this lane's in its lowest eight bits.
DEVICE sk::Mask peers_in_byte(u32 value) {
    constexpr sk::Mask ALL = ~(sk::Mask)0 >> (8 * sizeof(sk::Mask) - sk::WAVE);
    // NVIDIA's assembler tests a byte's bits all at once, and fails if that takes all its predicates.
    // A shift that it cannot see through keeps it to four.
    u32 four = 4 * blockDim.y;
    return keep_agreeing<4>(keep_agreeing<4>(ALL, value), value >> four);
}
