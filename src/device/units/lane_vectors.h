// A value for each lane of a warp, as a vector of the compiler's. It takes as many of the CPU's registers as it must.
#pragma once

#include <utility>

#include "device/units/fragment.h"

// Such vectors only pass between functions that are inlined.
#pragma GCC diagnostic ignored "-Wpsabi"
#define HEDDLE_INLINE [[gnu::always_inline]] inline

namespace heddle::device {

template <class Element, size_t kCount = abi::kWarpSize>
using Vector [[gnu::vector_size(kCount * sizeof(Element))]] = Element;
using Floats = Vector<float>;
using Words = Vector<uint32_t>;

template <class Value>
HEDDLE_INLINE Value loadAs(const void* from) {
  Value value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
HEDDLE_INLINE void storeAt(void* to, Value value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class To, class From>
HEDDLE_INLINE To bitsAs(From value) {
  return __builtin_bit_cast(To, value);
}

template <auto kSource, class Value, size_t... kPlaces>
HEDDLE_INLINE auto shuffled(Value value, std::index_sequence<kPlaces...> /*places*/) {
  return __builtin_shufflevector(value, value, kSource(kPlaces)...);
}

/// Element `i` of the result is element `kSource(i)` of the value.
template <auto kSource, size_t kCount = abi::kWarpSize, class Value>
HEDDLE_INLINE auto shuffled(Value value) {
  return shuffled<kSource>(value, std::make_index_sequence<kCount>());
}

template <class Value, size_t... kPlaces>
HEDDLE_INLINE auto joinedTo(Value first, Value second, std::index_sequence<kPlaces...> /*places*/) {
  return __builtin_shufflevector(first, second, kPlaces...);
}

/// A vector of twice the length.
template <class Value>
HEDDLE_INLINE auto joinedTo(Value first, Value second) {
  return joinedTo(first, second, std::make_index_sequence<2 * sizeof(Value) / sizeof(first[0])>());
}

}  // namespace heddle::device
