// The instructions of a function, with every name resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace heddle::ptx {

enum class Opcode : uint8_t {
#define LIFTED(opcode, name, family, kind) opcode,
#define REFUSED(opcode, name, feature) opcode,
#include "ptx/opcodes.inc"
};

std::optional<Opcode> opcodeNamed(std::string_view name);

enum class OpcodeClass : uint8_t {
  // These only compute registers from registers.
  Arithmetic,
  Logic,
  Selection,
  Video,
  Move,

  Load,
  Effect,  ///< Any other.
};

std::string_view nameOf(Opcode opcode);
OpcodeClass classOf(Opcode opcode);
/// Whether the instruction does nothing but write registers.
inline bool isPure(Opcode opcode) {
  return classOf(opcode) != OpcodeClass::Load && classOf(opcode) != OpcodeClass::Effect;
}

struct Operand {
  enum class Kind : uint8_t {
    Register,   ///< `index` numbers it within the function. `suffix` is a selector such as "b0".
    Special,    ///< `text` is such as "%tid", and `suffix` such as "x".
    Integer,    ///< `value`
    Float,      ///< `value` has the bits of an F32 or an F64, by `type`.
    Variable,   ///< `index` in Module::variables
    Parameter,  ///< `index` in Body::parameters
    Function,   ///< `index` in Module::functions
    Label,      ///< `index` of the instruction that follows it
    Sink,       ///< `_`
    List,       ///< `{a, b}` or `(a, b)`
    Pair,       ///< `a|b`
    Element,    ///< `array[i]`: the variable and the register, with the `type` of an element
    Address,    ///< `[a+4]`, or `[texture, {x, y}]`
  };

  Kind kind = Kind::Sink;
  Type type = Type::B64;   ///< Of a register or a float.
  bool isNegated = false;  ///< By `!` or `-`.
  uint32_t index = 0;
  int64_t value = 0;  ///< For a name, the offset that is added to it.
  std::string_view text;
  std::string_view suffix;
  std::vector<Operand> elements;

  bool is(Kind other) const { return kind == other; }
};

/// A `.loc`.
struct Location {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  std::optional<uint32_t> inlinedAt;  ///< An earlier entry of Body::locations.
  std::string_view function;          ///< With `inlinedAt`: a label in Module::debugStrings.
};

struct Instruction {
  Opcode opcode = Opcode::Ret;
  std::string_view mnemonic;  ///< Such as "ld.global.f32". Module::lineOf tells its line.
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::optional<uint32_t> location;  ///< In Body::locations.
};

struct Body {
  std::vector<Instruction> instructions;
  /// The function's results, then its parameters, then those that it declares for its calls.
  std::vector<Variable> parameters;
  /// For each of the function's results and parameters, the register that it is, if it is declared `.reg`.
  std::vector<std::optional<Operand>> parameterRegisters;
  std::vector<Location> locations;
};

/// `function` is one that the module defines.
Result<Body> parseBody(const Module& module, const Function& function);

/// Calls `visit` for the operand, or for each of its elements, at any depth.
template <class Visit>
void forEachLeaf(const Operand& operand, const Visit& visit) {
  if (operand.elements.empty()) visit(operand);
  for (const Operand& element : operand.elements) forEachLeaf(element, visit);
}

}  // namespace heddle::ptx
