// What NVRTC has in the place of the standard headers. Sources define any other standard name as they please.
// A source may also include those headers after all, so each function here gives way to theirs.
#pragma once

#include <heddle/attributes.h>
#include <heddle/libc.h>
#include <heddle/math_declarations.h>

#ifndef __HEDDLE_NO_INITIALIZER_LIST
#include <initializer_list>
#endif

typedef long clock_t;

#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

// The math library defines the other forms of `new` and `delete`, which clang declares by itself.
__device__ void* operator new(size_t bytes, void* place) noexcept;
__device__ void* operator new[](size_t bytes, void* place) noexcept;

namespace std {
template <class Value, class... None>
__HEDDLE_HOST_DEVICE constexpr auto move(Value&& value, None...) noexcept -> __remove_reference_t(Value)&& {
  return static_cast<__remove_reference_t(Value)&&>(value);
}
template <class Wanted, class Value, class... None>
__HEDDLE_HOST_DEVICE constexpr Wanted&& forward(Value&& value, None...) noexcept {
  return static_cast<Wanted&&>(value);
}
}  // namespace std

namespace __heddle {
template <class Wanted, class... Types>
struct IsAmong {
  static constexpr bool value = false;
};
template <class Wanted, class First, class... Rest>
struct IsAmong<Wanted, First, Rest...> {
  static constexpr bool value = __is_same(Wanted, First) || IsAmong<Wanted, Rest...>::value;
};
template <class... Arguments>
using IfInFloat = typename EnableIf<IsAmong<float, Arguments...>::value && !IsAmong<double, Arguments...>::value>::type;
}  // namespace __heddle

#define __HEDDLE_MATH(Result, name, ...)                                                 \
  template <class... Arguments, class = __heddle::IfInFloat<Arguments...>>               \
  __HEDDLE_DEVICE auto name(Arguments... arguments) -> decltype(name##f(arguments...)) { \
    return name##f(arguments...);                                                        \
  }
#include <heddle/math_functions.def>
#undef __HEDDLE_MATH

#define __HEDDLE_OF_REAL(Result, name, builtin)                                                              \
  template <class Real, class... None, class = typename __heddle::EnableIf<__is_floating_point(Real)>::type> \
  __HEDDLE_DEVICE Result name(Real x, None...) {                                                             \
    return builtin(x);                                                                                       \
  }
__HEDDLE_OF_REAL(bool, isnan, __builtin_isnan)
__HEDDLE_OF_REAL(bool, isinf, __builtin_isinf)
__HEDDLE_OF_REAL(bool, isfinite, __builtin_isfinite)
__HEDDLE_OF_REAL(bool, signbit, __builtin_signbit)
__HEDDLE_OF_REAL(Real, abs, __builtin_elementwise_abs)
#undef __HEDDLE_OF_REAL
