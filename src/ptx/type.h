// PTX's fundamental types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle::ptx {

enum class Type : uint8_t {
#define TYPE(type, ...) type,
#include "ptx/types.def"
};

/// `name` is such as "u32", without the dot.
std::optional<Type> typeNamed(std::string_view name);

std::string_view nameOf(Type type);
unsigned bitWidth(Type type);

/// The type of each half of a packed pair; any other type is its own element.
Type elementOf(Type type);

inline bool isPair(Type type) { return elementOf(type) != type; }
bool isSigned(Type type);
bool isFloat(Type type);
bool isOpaque(Type type);

}  // namespace heddle::ptx
