#include "tools/profile/code/unrolling.h"

#include <algorithm>

namespace heddle::profile {
namespace {

constexpr float kLargestUnrolledBody = 64;

/// The parser drops pragmas, which stand between the loop's label and its first instruction.
bool forbidsUnrolling(const ptx::Body& body, uint32_t head) {
  if (head == 0) return false;
  const std::string_view between(&body.instructions[head - 1].mnemonic.front(),
                                 &body.instructions[head].mnemonic.front());
  return between.find("\"nounroll\"") != std::string_view::npos;
}

bool stepsByConstant(const ptx::Instruction& instruction) {
  return instruction.opcode == ptx::Opcode::Add && instruction.operands.size() == 3 &&
         instruction.operands[2].is(ptx::Operand::Kind::Integer);
}

}  // namespace

bool unrollLoop(const ptx::Body& body, uint32_t latch, std::span<Step> steps) {
  const uint32_t head = body.instructions[latch].operands[0].index;
  // LLVM may write the test as a branch out, followed by a plain branch back.
  const uint32_t test = body.instructions[latch].guard || latch == head ? latch : latch - 1;
  if (steps[test].stretch != steps[head].stretch || !body.instructions[test].guard || forbidsUnrolling(body, head))
    return false;

  std::vector<uint32_t> control = {test};
  std::vector<uint32_t> compared;
  float size = 0;
  bool counts = false;
  const auto writes = [&](uint32_t at, const std::vector<uint32_t>& registers) {
    return std::ranges::find_first_of(steps[at].writes, registers) != steps[at].writes.end();
  };
  for (uint32_t at = head; at < test; ++at) {
    size += steps[at].cost.pipes[Pipe::Issue];
    if (body.instructions[at].opcode != ptx::Opcode::Setp || !writes(at, steps[test].reads)) continue;
    control.push_back(at);
    compared = steps[at].reads;
  }
  for (uint32_t at = head; at < test; ++at) {
    if (!stepsByConstant(body.instructions[at]) || !(writes(at, steps[at].reads) || writes(at, compared))) continue;
    control.push_back(at);
    counts = counts || writes(at, compared);
  }
  if (!counts || size > kLargestUnrolledBody) return false;
  for (const uint32_t at : control) {
    for (float& count : steps[at].cost.pipes) count /= kUnrolledTurns;
    steps[at].cost.latency /= kUnrolledTurns;
  }
  return true;
}

}  // namespace heddle::profile
