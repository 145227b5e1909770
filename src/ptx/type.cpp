#include "ptx/type.h"

#include <iterator>

namespace heddle::ptx {
namespace {

struct TypeFacts {
  std::string_view name;
  unsigned bits;
};

// In the order of Type.
// clang-format off
constexpr TypeFacts kTypes[] = {
    {"pred", 1},
    {"b1", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u2", 2}, {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"u16x2", 32},
    {"s2", 2}, {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64}, {"s16x2", 32},
    {"f16", 16}, {"f16x2", 32}, {"bf16", 16}, {"bf16x2", 32}, {"tf32", 32}, {"f32", 32}, {"f64", 64},
    {"e4m3", 8}, {"e4m3x2", 16}, {"e5m2", 8}, {"e5m2x2", 16},
    {"texref", 64}, {"samplerref", 64}, {"surfref", 64},
};
// clang-format on
static_assert(std::size(kTypes) == static_cast<size_t>(Type::SurfRef) + 1);

}  // namespace

std::optional<Type> typeNamed(std::string_view name) {
  for (const TypeFacts& facts : kTypes) {
    if (facts.name == name) return static_cast<Type>(&facts - kTypes);
  }
  return std::nullopt;
}

unsigned bitWidth(Type type) { return kTypes[static_cast<size_t>(type)].bits; }

Type elementOf(Type type) {
  const std::string_view name = kTypes[static_cast<size_t>(type)].name;
  return name.ends_with("x2") ? typeNamed(name.substr(0, name.size() - 2)).value_or(type) : type;
}

}  // namespace heddle::ptx
