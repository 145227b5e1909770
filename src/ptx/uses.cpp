#include "ptx/uses.h"

namespace heddle::ptx {
namespace {

bool hasDestination(const Instruction& instruction) {
  using enum Opcode;
  if (instruction.operands.empty() || instruction.operands[0].is(Operand::Kind::Address)) return false;
  if (instruction.opcode == Bar || instruction.opcode == Barrier)
    return instruction.mnemonic.find(".red") != std::string_view::npos;
  return instruction.opcode != Brx && instruction.opcode != Call && instruction.opcode != Nanosleep;
}

void addRegisters(const Operand& operand, std::vector<uint32_t>& registers) {
  forEachLeaf(operand, [&](const Operand& leaf) {
    if (leaf.is(Operand::Kind::Register)) registers.push_back(leaf.index);
  });
}

}  // namespace

std::vector<uint32_t> writtenBy(const Instruction& instruction) {
  std::vector<uint32_t> registers;
  if (hasDestination(instruction)) addRegisters(instruction.operands[0], registers);
  return registers;
}

std::vector<uint32_t> readBy(const Instruction& instruction) {
  std::vector<uint32_t> registers;
  if (instruction.guard) addRegisters(*instruction.guard, registers);
  const bool onlyWritesFirst = hasDestination(instruction) && instruction.opcode != Opcode::Wgmma;
  for (size_t index = onlyWritesFirst ? 1 : 0; index < instruction.operands.size(); ++index) {
    addRegisters(instruction.operands[index], registers);
  }
  return registers;
}

}  // namespace heddle::ptx
