// `agree<Rust, C>`: whether a Rust type is the right spelling of a C type, `const` aside.
#include <cassert>
#include <cstddef>
#include <type_traits>

struct i8; struct u8; struct i32; struct u32; struct u64; struct usize; struct f32; struct c_void;
struct Handle; struct DeviceProperties; struct KernelNodeParams;
template <class> struct Pointer;

template <class Rust, class C> constexpr bool agree = false;
template <> constexpr bool agree<i8, char> = true;
template <> constexpr bool agree<u8, unsigned char> = true;
template <> constexpr bool agree<u8, char> = std::is_unsigned_v<char>;
template <> constexpr bool agree<u32, unsigned> = true;
template <> constexpr bool agree<usize, size_t> = true;
template <> constexpr bool agree<f32, float> = true;
template <> constexpr bool agree<c_void, void> = true;
template <> constexpr bool agree<u64, unsigned long long> = true;
// HIP's device pointers.
template <> constexpr bool agree<u64, void*> = true;
template <class C> constexpr bool agree<i32, C> = std::is_same_v<C, int> || (std::is_enum_v<C> && sizeof(C) == 4);
template <class C> constexpr bool agree<Handle, C*> = std::is_class_v<C>;
// Their layouts are checked field by field.
template <class C> constexpr bool agree<DeviceProperties, C> = std::is_class_v<C>;
template <class C> constexpr bool agree<KernelNodeParams, C> = std::is_class_v<C>;
template <class Rust, class C> constexpr bool agree<Pointer<Rust>, C*> = agree<Rust, std::remove_const_t<C>>;

template <class Rust, class... Rusts, class C, class... Cs> constexpr bool agree<Rust(Rusts...), C(Cs...)> = [] {
    if constexpr (sizeof...(Rusts) == sizeof...(Cs)) return (agree<Rust, C> && ... && agree<Rusts, Cs>);
    return false;
}();

static_assert(!agree<i32(u32), int(int)> && !agree<i32(u32), int(unsigned, int)> && !agree<i32(Handle), int(size_t)>);
