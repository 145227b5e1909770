// The register estimate: the most values that are live at once, by intervals along the text.
#include <algorithm>

#include "ptx/body.h"
#include "ptx/layout.h"

namespace heddle::ptx {
namespace {

struct LiveInterval {
  uint32_t first, last, words;
};

/// Parameters, constants and special registers need no register on a GPU: instructions read them in place.
bool isFreeToRecompute(const Instruction& instruction) {
  if (instruction.mnemonic.starts_with("ld.param")) return true;
  if (instruction.opcode == Opcode::Cvta) return instruction.mnemonic.starts_with("cvta.to.global");
  if (instruction.opcode != Opcode::Mov || instruction.operands.size() != 2) return false;
  const Operand& source = instruction.operands[1];
  return source.is(Operand::Kind::Special) || source.is(Operand::Kind::Variable);
}

std::unordered_map<uint32_t, LiveInterval> findIntervals(const Body& body) {
  std::unordered_map<uint32_t, LiveInterval> intervals;
  for (uint32_t at = 0; at < body.instructions.size(); ++at) {
    const bool isFree = isFreeToRecompute(body.instructions[at]);
    for (const Operand& operand : body.instructions[at].operands) {
      forEachLeaf(operand, [&](const Operand& leaf) {
        if (!leaf.is(Operand::Kind::Register) || leaf.type == Type::Pred) return;
        const uint32_t words = isFree ? 0 : (bitWidth(leaf.type) + 31) / 32;
        intervals.try_emplace(leaf.index, LiveInterval{at, at, words}).first->second.last = at;
      });
    }
  }
  return intervals;
}

/// For each instruction, the start and the end of the outermost loop around it, or its own place.
std::vector<std::pair<uint32_t, uint32_t>> findLoops(const Body& body) {
  const uint32_t count = body.instructions.size();
  std::vector<uint32_t> lastLatch(count);
  for (uint32_t at = 0; at < count; ++at) {
    const Instruction& instruction = body.instructions[at];
    if (instruction.opcode != Opcode::Bra || instruction.operands.empty()) continue;
    if (const uint32_t target = instruction.operands[0].index; target <= at) lastLatch[target] = at;
  }
  std::vector<std::pair<uint32_t, uint32_t>> loops(count);
  std::pair<uint32_t, uint32_t> loop;
  for (uint32_t at = 0; at < count; ++at) {
    if (at > loop.second) loop = {at, at};
    loop.second = std::max(loop.second, lastLatch[at]);
    loops[at] = loop;
  }
  return loops;
}

uint32_t peakLiveWords(const Body& body) {
  const auto loops = findLoops(body);
  std::vector<int64_t> changes(body.instructions.size());
  for (const auto& [index, interval] : findIntervals(body)) {
    const auto [loopStart, loopEnd] = loops[interval.last];
    changes[interval.first] += interval.words;
    changes[interval.first < loopStart ? loopEnd : interval.last] -= interval.words;
  }
  int64_t live = 0;
  int64_t peak = 0;
  for (const int64_t change : changes) peak = std::max(peak, live += change);
  return peak;
}

/// What the launch bounds leave to each thread.
uint32_t registerLimit(const Function& kernel) {
  constexpr uint64_t kRegisterFile = 65536;
  uint64_t limit = kernel.maxRegisters != 0 ? std::min(kernel.maxRegisters, 255U) : 255;
  if (const auto bound = kernel.requiredThreads ? kernel.requiredThreads : kernel.maxThreads) {
    const uint64_t warps = (uint64_t{(*bound)[0]} * (*bound)[1] * (*bound)[2] + abi::kWarpSize - 1) / abi::kWarpSize;
    const uint64_t residentWarps = std::clamp<uint64_t>(warps * std::max(kernel.minBlocks, 1U), 1, 64);
    limit = std::min(limit, kRegisterFile / (residentWarps * abi::kWarpSize) / 8 * 8);
  }
  return limit;
}

}  // namespace

uint32_t estimateRegisters(const Module& module, const Function& kernel) {
  constexpr uint32_t kReserved = 6;
  const Result<Body> body = parseBody(module, kernel);
  const uint32_t words = kReserved + (body ? peakLiveWords(*body) : 0);
  return std::min(words + words % 2, registerLimit(kernel));
}

}  // namespace heddle::ptx
