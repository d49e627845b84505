// ---- The 16-bit floats: stored, compared and converted ----

struct f16 {
    unsigned short bits;
#ifdef __CUDACC_RTC__
    DEVICE f32 widened() const {
        f32 wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
        return wide;
    }
    static DEVICE f16 nearest(f32 wide) {
        f16 narrow;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(wide));
        return narrow;
    }
#else
    DEVICE f32 widened() const { return sk::same_bits<_Float16>(bits); }
    static DEVICE f16 nearest(f32 wide) { return sk::same_bits<f16>(_Float16(wide)); }
#endif
};

struct bf16 {
    unsigned short bits;
    DEVICE f32 widened() const { return sk::same_bits<f32>(u32(bits) << 16); }
    static DEVICE bf16 nearest(f32 wide) {
        const u32 word = sk::same_bits<u32>(wide), to_even = 0x7fff + (word >> 16 & 1);
        return {(unsigned short)(wide != wide ? word >> 16 | 0x40 : (word + to_even) >> 16)};
    }
};

DEVICE bool operator==(f16 a, f16 b) { return a.widened() == b.widened(); }
DEVICE bool operator!=(f16 a, f16 b) { return !(a == b); }
DEVICE bool operator==(bf16 a, bf16 b) { return a.widened() == b.widened(); }
DEVICE bool operator!=(bf16 a, bf16 b) { return !(a == b); }

namespace sk {
template <> struct Number<f16> : NumberOf<HALF, unsigned short, f16> {};
template <> struct Number<bf16> : NumberOf<HALF, unsigned short, bf16> {};
}  // namespace sk
