#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;

/// The CPU sees past shorter chains by itself.
constexpr size_t kShortestRun = 48;
/// How many of the instructions that could go next are considered.
constexpr size_t kMostCandidates = 16;

/// In cycles, about.
unsigned latencyOf(const Instruction& instruction) {
  if (!instruction.getType()->isVectorTy() || llvm::isa<llvm::BitCastInst>(instruction)) return 0;
  if (instruction.getOpcode() == Instruction::FDiv) return 18;
  if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction)) return 7;
  if (llvm::isa<llvm::ShuffleVectorInst, llvm::SelectInst>(instruction)) return 1;
  return instruction.getType()->isFPOrFPVectorTy() || llvm::isa<llvm::CmpInst, llvm::CallInst>(instruction) ? 4 : 1;
}

/// A list scheduler for instructions without effects.
class Run {
 public:
  Run(llvm::ArrayRef<Instruction*> instructions, const Target& target)
      : registerBits_(32 * target.registerLanes()), mostLive_(target.hasMaskRegisters() ? 20 : 10) {
    for (Instruction* instruction : instructions) {
      numbers_[instruction] = nodes_.size();
      Node& node = nodes_.emplace_back(Node{.instruction = instruction, .usesLeft = instruction->getNumUses()});
      node.awaited = llvm::count_if(instruction->operand_values(),
                                    [&](llvm::Value* operand) { return numbers_.contains(operand); });
      if (node.awaited == 0) ready_.insert(nodes_.size() - 1);
    }
  }

  void reorderBefore(Instruction* end) {
    while (!ready_.empty()) {
      const size_t next = choose();
      ready_.erase(next);
      issue(nodes_[next]);
      nodes_[next].instruction->moveBefore(end);
    }
  }

 private:
  struct Node {
    Instruction* instruction;
    unsigned usesLeft, awaited = 0, earliest = 0;
  };

  unsigned registersOf(const llvm::Value* value) const {
    const llvm::Type* type = value->getType();
    return type->isVectorTy() && type->getScalarSizeInBits() > 1
               ? llvm::divideCeil(type->getPrimitiveSizeInBits(), registerBits_)
               : 0;
  }

  /// The first in the old order that need not wait. Only that order is safe once the registers are full.
  size_t choose() const {
    size_t best = *ready_.begin(), seen = 0;
    for (const size_t number : ready_) {
      if (nodes_[best].earliest <= now_ || ++seen > kMostCandidates) break;
      const bool fits = live_ < mostLive_ || llvm::any_of(
                                                 nodes_[number].instruction->operand_values(),
                                                 [&](llvm::Value* operand) {
                                                   return numbers_.contains(operand) &&
                                                          nodes_[numbers_.lookup(operand)].usesLeft == 1 &&
                                                          registersOf(operand) != 0;
                                                 });
      if (fits && nodes_[number].earliest < nodes_[best].earliest) best = number;
    }
    return best;
  }

  void issue(const Node& node) {
    const unsigned latency = latencyOf(*node.instruction);
    now_ = std::max(now_, node.earliest) + (latency != 0 ? std::max(1U, registersOf(node.instruction) / 2) : 0);
    live_ += registersOf(node.instruction);
    for (llvm::Value* operand : node.instruction->operand_values()) {
      if (numbers_.contains(operand) && --nodes_[numbers_[operand]].usesLeft == 0) live_ -= registersOf(operand);
    }
    for (llvm::User* user : node.instruction->users()) {
      const auto found = numbers_.find(user);
      if (found == numbers_.end()) continue;
      Node& later = nodes_[found->second];
      later.earliest = std::max(later.earliest, now_ + latency - std::min(latency, 1U));
      if (--later.awaited == 0) ready_.insert(found->second);
    }
  }

  const unsigned registerBits_, mostLive_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::Value*, size_t> numbers_;
  std::set<size_t> ready_;
  unsigned now_ = 0, live_ = 0;
};

}  // namespace

void overlapChains(llvm::Function& entry, const Target& target) {
  for (llvm::BasicBlock& block : entry) {
    llvm::SmallVector<Instruction*, 0> run;
    for (Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
      if (!instruction.mayHaveSideEffects() && !instruction.isTerminator() &&
          !llvm::isa<llvm::AllocaInst>(instruction)) {
        run.push_back(&instruction);
        continue;
      }
      if (run.size() >= kShortestRun) Run(run, target).reorderBefore(&instruction);
      run.clear();
    }
  }
}

}  // namespace heddle::widen
