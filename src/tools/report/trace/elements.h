// The types of an array's elements, and their values as text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace heddle::report::trace {

struct ElementType {
  enum class Kind : uint8_t { Unknown, Signed, Unsigned, Float, BrainFloat };

  Kind kind = Kind::Unknown;
  uint32_t bytes = 0;
  /// Above 1 for `float4` and its kin, whose members are the elements.
  uint32_t members = 1;
};

/// By its name in C++ or in Numba. Qualifiers and one `*` are ignored.
ElementType elementTypeNamed(std::string_view name);

/// Bytes of an unknown type are shown as a float if they are a plausible one, and otherwise as an integer.
std::string valueText(ElementType::Kind kind, std::span<const uint8_t> bytes);

}  // namespace heddle::report::trace
