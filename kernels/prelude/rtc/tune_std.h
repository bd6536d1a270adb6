// The C++ library in device code. Names are reserved ones, since parameters are macros by now.
#pragma once

#ifdef TUNE_LIBCUDACXX

#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/cmath>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#if __has_include(<cuda/std/algorithm>)
#include <cuda/std/algorithm>
#endif
namespace std { using namespace ::cuda::std; }

#else  // The parts that kernels use most: hiprtc has no library, and libcu++ takes most of a second to parse.

#include <cfloat>

namespace tune_std {

template <class _T> __device__ constexpr const _T& min(const _T& _a, const _T& _b) { return _b < _a ? _b : _a; }
template <class _T> __device__ constexpr const _T& max(const _T& _a, const _T& _b) { return _a < _b ? _b : _a; }
template <class _T> __device__ constexpr const _T& clamp(const _T& _x, const _T& _low, const _T& _high) {
    return _x < _low ? _low : _high < _x ? _high : _x;
}
template <class _T> __device__ constexpr void swap(_T& _a, _T& _b) {
    _T _old = _a;
    _a = _b, _b = _old;
}

template <class _T, _T _v> struct integral_constant { static constexpr _T value = _v; };
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class _T, class _U> struct is_same : false_type {};
template <class _T> struct is_same<_T, _T> : true_type {};
template <class _T, class... _U> constexpr bool _one_of = (is_same<const _T, const _U>::value || ...);
template <class _T> constexpr bool is_floating_point_v = _one_of<_T, float, double>;
template <class _T>
constexpr bool is_integral_v = _one_of<_T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
                                       long, unsigned long, long long, unsigned long long>;
template <class _T, class _U> constexpr bool is_same_v = is_same<_T, _U>::value;
template <class _T> struct is_floating_point : integral_constant<bool, is_floating_point_v<_T>> {};
template <class _T> struct is_integral : integral_constant<bool, is_integral_v<_T>> {};
template <class _T>
constexpr bool is_unsigned_v = _one_of<_T, bool, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long> ||
                               (_one_of<_T, char> && char(-1) > 0);
template <class _T> struct is_unsigned : integral_constant<bool, is_unsigned_v<_T>> {};
template <bool, class _T, class _U> struct conditional { typedef _T type; };
template <class _T, class _U> struct conditional<false, _T, _U> { typedef _U type; };
template <bool _b, class _T, class _U> using conditional_t = typename conditional<_b, _T, _U>::type;
template <bool, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { typedef _T type; };
template <bool _b, class _T = void> using enable_if_t = typename enable_if<_b, _T>::type;

template <class _T> struct numeric_limits {
    static_assert(is_integral_v<_T>, "numeric_limits is known only for integers, float and double");
    static constexpr bool is_signed = _T(-1) < _T(0);
    __device__ static constexpr _T max() { return _T(~0ull >> (64 - 8 * sizeof(_T) + is_signed)); }
    __device__ static constexpr _T min() { return is_signed ? -max() - 1 : 0; }
    __device__ static constexpr _T lowest() { return min(); }
};
#define TUNE_LIMITS(_type, _prefix)                                                \
    template <> struct numeric_limits<_type> {                                     \
        __device__ static constexpr _type max() { return _prefix##_MAX; }          \
        __device__ static constexpr _type min() { return _prefix##_MIN; }          \
        __device__ static constexpr _type lowest() { return -_prefix##_MAX; }      \
        __device__ static constexpr _type epsilon() { return _prefix##_EPSILON; }  \
        __device__ static _type infinity() { return __uint_as_float(0x7f800000u); } \
    };
TUNE_LIMITS(float, FLT)
TUNE_LIMITS(double, DBL)

}  // namespace tune_std

// hiprtc 6 has a few of these in std itself. Those are found first, and do not collide.
namespace std { using namespace tune_std; }

#endif
