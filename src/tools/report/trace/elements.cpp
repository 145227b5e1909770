#include "tools/report/trace/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>

namespace heddle::report::trace {
namespace {

using enum ElementType::Kind;

struct TypeRow {
  ElementType type;
  /// Each between commas.
  std::string_view names;
};

constexpr TypeRow kElementTypes[] = {
    {{Signed, 1}, ",char,signed char,int8_t,"},
    {{Unsigned, 1}, ",unsigned char,uchar,uint8_t,bool,"},
    {{Signed, 2}, ",short,int16_t,"},
    {{Unsigned, 2}, ",unsigned short,ushort,uint16_t,"},
    {{Signed, 4}, ",int,int32_t,"},
    {{Unsigned, 4}, ",unsigned,unsigned int,uint,uint32_t,"},
    {{Signed, 8}, ",long,long long,longlong,int64_t,"},
    {{Unsigned, 8}, ",unsigned long,unsigned long long,ulong,ulonglong,uint64_t,size_t,"},
    {{Float, 2}, ",half,__half,c10::Half,"},
    {{BrainFloat, 2}, ",__nv_bfloat16,c10::BFloat16,"},
    {{Float, 4}, ",float,"},
    {{Float, 8}, ",double,"},
};

ElementType scalarNamed(const std::string& name) {
  for (const TypeRow& row : kElementTypes) {
    if (row.names.find("," + name + ",") != std::string_view::npos) return row.type;
  }
  return {};
}

float halfValue(uint32_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                     : exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                                     : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

double floatValue(uint64_t bits, size_t bytes) {
  if (bytes == 8) return std::bit_cast<double>(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : halfValue(bits);
}

}  // namespace

ElementType elementTypeNamed(std::string_view name) {
  std::string text(name);
  if (const size_t star = text.find('*'); star != std::string::npos) text[star] = ' ';
  std::istringstream words(text);
  std::string bare;
  for (std::string word; words >> word;) {
    if (word == "const" || word == "volatile" || word.starts_with("__restrict")) continue;
    bare += (bare.empty() ? "" : " ") + word;
  }
  ElementType type = scalarNamed(bare);
  if (type.kind == Unknown && !bare.empty() && bare.back() >= '2' && bare.back() <= '4') {
    type = scalarNamed(bare.substr(0, bare.size() - 1));
    if (type.kind != Unknown) type.members = bare.back() - '0';
  }
  return type;
}

std::string valueText(ElementType::Kind kind, std::span<const uint8_t> bytes) {
  if (bytes.empty() || bytes.size() > 8) return {};
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (kind == Unknown) {
    // Small integers read as subnormal floats, and negative ones as NaN.
    const double size = bytes.size() == 4 || bytes.size() == 8 ? std::abs(floatValue(bits, bytes.size())) : 0;
    kind = size > 1e-12 && size < 1e12 ? Float : Signed;
  }
  if (kind == BrainFloat) return fmt::format("{:.3g}", floatValue(bits << 16, 4));
  if (kind == Float) return fmt::format("{:.6g}", floatValue(bits, bytes.size()));
  const int spare = 64 - 8 * static_cast<int>(bytes.size());
  return kind == Unsigned ? std::to_string(bits) : std::to_string(static_cast<int64_t>(bits << spare) >> spare);
}

}  // namespace heddle::report::trace
