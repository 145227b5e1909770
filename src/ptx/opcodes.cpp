#include <unordered_map>

#include "ptx/body.h"

namespace heddle::ptx {

std::optional<Opcode> opcodeNamed(std::string_view name) {
  static const auto& opcodes = *new std::unordered_map<std::string_view, Opcode>{
#define LIFTED(opcode, name, family) {name, Opcode::opcode},
#define REFUSED(opcode, name, feature) {name, Opcode::opcode},
#include "ptx/opcodes.inc"
  };  // Never destroyed: programs load modules from their own destructors.
  const auto found = opcodes.find(name);
  if (found == opcodes.end()) return std::nullopt;
  return found->second;
}

}  // namespace heddle::ptx
