// Small structures that travel as one constant operand of an operation.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace heddle::abi {

/// `Form` has 4 or 8 bytes, and no padding.
template <class Form>
using Packed = std::conditional_t<sizeof(Form) == sizeof(uint64_t), uint64_t, uint32_t>;

template <class Form>
constexpr Packed<Form> pack(Form form) {
  return std::bit_cast<Packed<Form>>(form);
}

template <class Form>
constexpr Form unpack(uint64_t word) {
  return std::bit_cast<Form>(static_cast<Packed<Form>>(word));
}

}  // namespace heddle::abi
