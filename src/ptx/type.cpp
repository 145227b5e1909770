#include "ptx/type.h"

namespace heddle::ptx {
namespace {

enum class TypeKind : uint8_t { Bits, Signed, Float, Opaque };

struct TypeFacts {
  std::string_view name;
  unsigned bits;
  TypeKind kind;
  Type element;
};

constexpr TypeFacts kTypes[] = {
#define TYPE(type, name, bits, kind, element) {name, bits, TypeKind::kind, Type::element},
#include "ptx/types.def"
};

const TypeFacts& factsOf(Type type) { return kTypes[static_cast<size_t>(type)]; }

}  // namespace

std::optional<Type> typeNamed(std::string_view name) {
  for (const TypeFacts& facts : kTypes) {
    if (facts.name == name) return static_cast<Type>(&facts - kTypes);
  }
  return std::nullopt;
}

std::string_view nameOf(Type type) { return factsOf(type).name; }
unsigned bitWidth(Type type) { return factsOf(type).bits; }
Type elementOf(Type type) { return factsOf(type).element; }
bool isSigned(Type type) { return factsOf(type).kind == TypeKind::Signed; }
bool isFloat(Type type) { return factsOf(type).kind == TypeKind::Float; }
bool isOpaque(Type type) { return factsOf(type).kind == TypeKind::Opaque; }

}  // namespace heddle::ptx
