#include <unordered_map>

#include "ptx/body.h"

namespace heddle::ptx {

namespace {

struct OpcodeFacts {
  std::string_view name;
  OpcodeClass kind;
};

constexpr OpcodeFacts kOpcodes[] = {
#define LIFTED(opcode, name, family, kind) {name, OpcodeClass::kind},
#define REFUSED(opcode, name, feature) {name, OpcodeClass::Effect},
#include "ptx/opcodes.inc"
};

}  // namespace

std::string_view nameOf(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)].name; }

OpcodeClass classOf(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)].kind; }

std::optional<Opcode> opcodeNamed(std::string_view name) {
  static const auto& opcodes = *new std::unordered_map<std::string_view, Opcode>{
#define LIFTED(opcode, name, family, kind) {name, Opcode::opcode},
#define REFUSED(opcode, name, feature) {name, Opcode::opcode},
#include "ptx/opcodes.inc"
  };  // Never destroyed: programs load modules from their own destructors.
  const auto found = opcodes.find(name);
  if (found == opcodes.end()) return std::nullopt;
  return found->second;
}

}  // namespace heddle::ptx
