// PTX's fundamental types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle::ptx {

// clang-format off
enum class Type : uint8_t {
  Pred,
  B1, B8, B16, B32, B64, B128,
  U2, U4, U8, U16, U32, U64, U16x2,
  S2, S4, S8, S16, S32, S64, S16x2,
  F16, F16x2, Bf16, Bf16x2, Tf32, F32, F64, E4m3, E4m3x2, E5m2, E5m2x2,
  TexRef, SamplerRef, SurfRef,
};
// clang-format on

/// `name` is such as "u32", without the dot.
std::optional<Type> typeNamed(std::string_view name);

unsigned bitWidth(Type type);

/// The type of each half of a packed pair; any other type is its own element.
Type elementOf(Type type);

inline bool isPair(Type type) { return elementOf(type) != type; }
constexpr bool isSigned(Type type) { return type >= Type::S2 && type <= Type::S16x2; }
constexpr bool isFloat(Type type) { return type >= Type::F16 && type <= Type::E5m2x2; }
constexpr bool isOpaque(Type type) { return type >= Type::TexRef; }

}  // namespace heddle::ptx
