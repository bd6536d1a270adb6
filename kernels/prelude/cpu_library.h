// The device library on the host: vector types, mathematics, atomics and warp functions.
#pragma once

#define TUNE_VECTORS(name, T)                                                    \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
    struct name##3 { T x, y, z; };                                               \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                   \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }           \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
TUNE_VECTORS(char, signed char)
TUNE_VECTORS(uchar, unsigned char)
TUNE_VECTORS(short, short)
TUNE_VECTORS(ushort, unsigned short)
TUNE_VECTORS(int, int)
TUNE_VECTORS(uint, unsigned)
TUNE_VECTORS(longlong, long long)
TUNE_VECTORS(ulonglong, unsigned long long)
TUNE_VECTORS(float, float)
TUNE_VECTORS(double, double)

// As on a GPU, a float argument picks the float function. That overload is a template, so <cmath> can add its own.
template <class T> struct TuneFloats {};
template <> struct TuneFloats<float> { typedef float Type; };
#define TUNE_MATH1(name)                                                   \
    extern "C" { double name(double) noexcept; float name##f(float) noexcept; } \
    template <class T> typename TuneFloats<T>::Type name(T x) { return name##f(x); }
#define TUNE_MATH2(name)                                                                  \
    extern "C" { double name(double, double) noexcept; float name##f(float, float) noexcept; } \
    template <class T> typename TuneFloats<T>::Type name(T x, T y) { return name##f(x, y); }
TUNE_MATH1(sqrt) TUNE_MATH1(cbrt) TUNE_MATH1(exp) TUNE_MATH1(exp2) TUNE_MATH1(expm1) TUNE_MATH1(erf) TUNE_MATH1(erfc)
TUNE_MATH1(log) TUNE_MATH1(log2) TUNE_MATH1(log10) TUNE_MATH1(log1p) TUNE_MATH1(sinh) TUNE_MATH1(cosh) TUNE_MATH1(tanh)
TUNE_MATH1(sin) TUNE_MATH1(cos) TUNE_MATH1(tan) TUNE_MATH1(asin) TUNE_MATH1(acos) TUNE_MATH1(atan)
TUNE_MATH1(fabs) TUNE_MATH1(floor) TUNE_MATH1(ceil) TUNE_MATH1(round) TUNE_MATH1(trunc) TUNE_MATH1(rint)
TUNE_MATH2(pow) TUNE_MATH2(fmin) TUNE_MATH2(fmax) TUNE_MATH2(fmod) TUNE_MATH2(atan2) TUNE_MATH2(copysign)
TUNE_MATH2(hypot)
extern "C" {
double fma(double, double, double) noexcept;
float fmaf(float, float, float) noexcept;
void sincosf(float, float*, float*) noexcept;
int abs(int) noexcept;
int printf(const char*, ...);
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
}
// Without this, abs(0.5f) would quietly take the C library's abs(int).
template <class T, class = decltype(T() < 0)> T abs(T x) { return x < 0 ? -x : x; }
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
template <class T> T rsqrt(T x) { return 1 / sqrt(x); }
// Macros, as the C library declares functions of these names for itself.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline int __float2int_rn(float x) { return rintf(x); }
inline unsigned __umulhi(unsigned x, unsigned y) { return 1ull * x * y >> 32; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
template <class A, class B> constexpr auto min(const A& a, const B& b) { return b < a ? b : a; }
template <class A, class B> constexpr auto max(const A& a, const B& b) { return a < b ? b : a; }

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
template <class T> void __stcs(T* address, T value) { *address = value; }

template <class T, class Update> T tune_atomic(T* address, Update update) {
    T seen, wanted;
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    do wanted = update(seen);
    while (!__atomic_compare_exchange(address, &seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return seen;
}
#define TUNE_ATOMIC(name, result)                                               \
    template <class T, class U> T atomic##name(T* address, U operand) {         \
        return tune_atomic(address, [value = T(operand)](T old) { return T(result); }); \
    }
TUNE_ATOMIC(Add, old + value) TUNE_ATOMIC(Sub, old - value) TUNE_ATOMIC(Exch, value)
TUNE_ATOMIC(Min, min(old, value)) TUNE_ATOMIC(Max, max(old, value))
TUNE_ATOMIC(Inc, old >= value ? 0 : old + 1)
TUNE_ATOMIC(And, old & value) TUNE_ATOMIC(Or, old | value) TUNE_ATOMIC(Xor, old ^ value)
template <class T, class U, class V> T atomicCAS(T* address, U expected, V value) {
    return tune_atomic(address, [=](T old) { return old == T(expected) ? T(value) : old; });
}

// `from` counts within the caller's group of `width` lanes. From beyond the group, it keeps its own value.
template <class T> T tune_shuffle(T value, int from, int width) {
    static_assert(sizeof(T) <= sizeof tune_here.lanes[0]);
    __builtin_memcpy(&tune_here.lanes[tune_here.lane], &value, sizeof value);
    __syncwarp();
    if (0 <= from && from < width)
        __builtin_memcpy(&value, &tune_here.lanes[tune_here.lane / width * width + from], sizeof value);
    __syncwarp();
    return value;
}
#define TUNE_SHUFFLE(name, from)                                                              \
    template <class T> T name(T value, int operand, int width = warpSize) {                   \
        const int own = tune_here.lane % width;                                               \
        return tune_shuffle(value, from, width);                                              \
    }                                                                                         \
    template <class T> T name##_sync(unsigned, T value, int operand, int width = warpSize) {  \
        return name(value, operand, width);                                                   \
    }
TUNE_SHUFFLE(__shfl, operand & (width - 1))
TUNE_SHUFFLE(__shfl_down, own + operand)
TUNE_SHUFFLE(__shfl_up, own - operand)
TUNE_SHUFFLE(__shfl_xor, own ^ operand)

inline unsigned __ballot(int vote) {
    unsigned& votes = tune_here.votes[tune_here.lane / warpSize];
    votes |= unsigned(vote != 0) << tune_here.lane % warpSize;
    __syncwarp();
    const unsigned all = votes;
    __syncwarp();
    votes = 0;
    __syncwarp();
    return all;
}
inline int __any(int vote) { return __ballot(vote) != 0; }
inline int __all(int vote) { return !__any(!vote); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return __ballot(vote) & mask; }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return !__any_sync(mask, !vote); }
