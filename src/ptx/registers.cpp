// The register estimate: the most values that are live at once.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ptx/layout.h"
#include "ptx/uses.h"

namespace heddle::ptx {
namespace {

constexpr uint32_t kMostRegisters = 255;

/// Parameters, constants and special registers need no register on a GPU: instructions read them in place.
bool isFreeToRecompute(const Instruction& instruction) {
  if (instruction.mnemonic.starts_with("ld.param")) return true;
  if (instruction.opcode == Opcode::Cvta) return instruction.mnemonic.starts_with("cvta.to.global");
  if (instruction.opcode != Opcode::Mov || instruction.operands.size() != 2) return false;
  const Operand& source = instruction.operands[1];
  return source.is(Operand::Kind::Special) || source.is(Operand::Kind::Variable);
}

struct BasicBlock {
  uint32_t first = 0, end = 0;
  std::vector<uint32_t> predecessors;
  std::unordered_set<uint32_t> written;
  std::vector<uint32_t> liveOut;
  /// The last register that was found to be so.
  uint32_t lastLiveIn = UINT32_MAX, lastLiveOut = UINT32_MAX;
};

std::vector<BasicBlock> blocksOf(const Body& body) {
  const uint32_t count = body.instructions.size();
  const auto leaves = [](const Instruction& one) {
    return one.opcode == Opcode::Bra || one.opcode == Opcode::Ret || one.opcode == Opcode::Exit;
  };
  std::vector<uint32_t> blockAt(count + 1);
  for (uint32_t at = 0; at < count; ++at) {
    const Instruction& instruction = body.instructions[at];
    if (leaves(instruction)) blockAt[at + 1] = 1;
    for (const Operand& operand : instruction.operands) {
      if (operand.is(Operand::Kind::Label)) blockAt[operand.index] = 1;
    }
  }
  std::vector<BasicBlock> blocks;
  for (uint32_t at = 0; at <= count; ++at) {
    if (at == 0 || blockAt[at] != 0) blocks.push_back({.first = at});
    blockAt[at] = blocks.size() - 1;
    blocks.back().end = std::min(at + 1, count);
  }
  for (uint32_t at = 0; at < count; ++at) {
    const Instruction& instruction = body.instructions[at];
    for (const Operand& operand : instruction.operands) {
      if (operand.is(Operand::Kind::Label)) blocks[blockAt[operand.index]].predecessors.push_back(blockAt[at]);
    }
    if (blockAt[at + 1] != blockAt[at] && (!leaves(instruction) || instruction.guard))
      blocks[blockAt[at + 1]].predecessors.push_back(blockAt[at]);
  }
  return blocks;
}

/// By register. Those that take no room are left out.
std::unordered_map<uint32_t, uint32_t> wordsOf(const Body& body) {
  std::unordered_map<uint32_t, uint32_t> words;
  for (const Instruction& instruction : body.instructions) {
    if (instruction.operands.empty() || isFreeToRecompute(instruction) || writtenBy(instruction).empty()) continue;
    forEachLeaf(instruction.operands[0], [&](const Operand& leaf) {
      if (leaf.is(Operand::Kind::Register) && leaf.type != Type::Pred)
        words[leaf.index] = (bitWidth(leaf.type) + 31) / 32;
    });
  }
  return words;
}

/// Follows each register back from the blocks that read it first to those that write it.
void findLiveOut(const Body& body, const std::unordered_map<uint32_t, uint32_t>& words,
                 std::vector<BasicBlock>& blocks) {
  std::unordered_map<uint32_t, std::vector<uint32_t>> readers;
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    for (uint32_t at = blocks[index].first; at < blocks[index].end; ++at) {
      for (const uint32_t read : readBy(body.instructions[at])) {
        if (words.contains(read) && !blocks[index].written.contains(read)) readers[read].push_back(index);
      }
      for (const uint32_t written : writtenBy(body.instructions[at])) blocks[index].written.insert(written);
    }
  }
  for (auto& [number, work] : readers) {
    while (!work.empty()) {
      BasicBlock& block = blocks[work.back()];
      work.pop_back();
      if (std::exchange(block.lastLiveIn, number) == number) continue;
      for (const uint32_t index : block.predecessors) {
        BasicBlock& before = blocks[index];
        // No thread has more registers, and the limit keeps the time linear.
        if (std::exchange(before.lastLiveOut, number) == number || before.liveOut.size() > kMostRegisters) continue;
        before.liveOut.push_back(number);
        if (!before.written.contains(number)) work.push_back(index);
      }
    }
  }
}

uint32_t peakLiveWords(const Body& body) {
  const std::unordered_map<uint32_t, uint32_t> words = wordsOf(body);
  std::vector<BasicBlock> blocks = blocksOf(body);
  findLiveOut(body, words, blocks);
  uint32_t peak = 0;
  for (const BasicBlock& block : blocks) {
    std::unordered_set<uint32_t> live(block.liveOut.begin(), block.liveOut.end());
    uint32_t liveWords = 0;
    for (const uint32_t number : live) liveWords += words.at(number);
    for (uint32_t at = block.end; at-- > block.first;) {
      peak = std::max(peak, liveWords);
      for (const uint32_t written : writtenBy(body.instructions[at]))
        liveWords -= live.erase(written) != 0 ? words.at(written) : 0;
      for (const uint32_t read : readBy(body.instructions[at]))
        liveWords += words.contains(read) && live.insert(read).second ? words.at(read) : 0;
    }
  }
  return peak;
}

/// What the launch bounds leave to each thread.
uint32_t registerLimit(const Function& kernel) {
  constexpr uint64_t kRegisterFile = 65536;
  uint64_t limit = kernel.maxRegisters != 0 ? std::min(kernel.maxRegisters, kMostRegisters) : kMostRegisters;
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
