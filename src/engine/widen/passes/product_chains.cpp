#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/evolution.h"
#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

/// With fewer sums, a warp's fit in the CPU's registers.
constexpr size_t kManySums = 16;
/// The factors of longer chains would not stay in the first cache.
constexpr size_t kChainLength = 8;
constexpr size_t kLargestUnrolledBody = 4096;

bool isFma(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma;
}

/// The multiply-add of the same basic block that gives this one its addend, and nothing else anything.
llvm::Instruction* linkBefore(const llvm::Instruction& fma) {
  auto* addend = llvm::dyn_cast<llvm::Instruction>(fma.getOperand(2));
  return addend != nullptr && isFma(addend) && addend->hasOneUse() && addend->getParent() == fma.getParent() ? addend
                                                                                                             : nullptr;
}

/// The last link first.
using Chain = llvm::SmallVector<llvm::Instruction*, kChainLength>;

std::vector<Chain> chainsIn(llvm::BasicBlock& block) {
  std::vector<Chain> chains;
  llvm::SmallPtrSet<const llvm::Instruction*, 32> linked;
  for (llvm::Instruction& instruction : llvm::reverse(block)) {
    if (!isFma(&instruction) || linked.contains(&instruction)) continue;
    Chain& chain = chains.emplace_back();
    for (llvm::Instruction* link = &instruction; link != nullptr; link = linkBefore(*link)) {
      chain.push_back(link);
      linked.insert(link);
    }
  }
  return chains;
}

/// How many turns it takes to make chains of the full length of the sums that a loop carries. 0 if they are few.
size_t turnsWanted(llvm::BasicBlock& body) {
  size_t sums = 0, longest = 1;
  for (const Chain& chain : chainsIn(body)) {
    const auto* start = llvm::dyn_cast<llvm::PHINode>(chain.back()->getOperand(2));
    if (start == nullptr || start->getParent() != &body || start->getIncomingValueForBlock(&body) != chain.front())
      continue;
    ++sums;
    longest = std::max(longest, chain.size());
  }
  const bool waits =
      llvm::any_of(body, [](const llvm::Instruction& each) { return ir::Operation(&each).usesExchange(); });
  return sums < kManySums || waits ? 0 : std::min(kChainLength / longest, kLargestUnrolledBody / body.size());
}

/// The loop is one basic block, whose turns are a multiple of `times`.
void unroll(llvm::BasicBlock& body, size_t times, bool isWhole) {
  const auto originals = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(body.getFirstNonPHI()->getIterator(), body.getTerminator()->getIterator())));
  llvm::DenseMap<llvm::Value*, llvm::Value*> latest;
  const auto latestOf = [&](llvm::Value* value) { return latest.contains(value) ? latest.lookup(value) : value; };
  for (size_t turn = 1; turn < times; ++turn) {
    llvm::SmallVector<llvm::Value*> carried;
    for (const llvm::PHINode& phi : body.phis()) carried.push_back(latestOf(phi.getIncomingValueForBlock(&body)));
    for (const auto& [phi, value] : llvm::zip(body.phis(), carried)) latest[&phi] = value;
    for (llvm::Instruction* original : originals) {
      llvm::Instruction* copy = original->clone();
      for (llvm::Use& operand : copy->operands()) operand = latestOf(operand);
      copy->insertBefore(body.getTerminator());
      latest[original] = copy;
    }
  }
  llvm::SmallVector<std::pair<llvm::Use*, llvm::Value*>> lastUses;
  for (const auto& [original, last] : latest) {
    for (llvm::Use& use : original->uses()) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (user->getParent() != &body || user->isTerminator() || llvm::isa<llvm::PHINode>(user))
        lastUses.emplace_back(&use, last);
    }
  }
  for (const auto& [use, last] : lastUses) use->set(last);
  if (!isWhole) return;
  llvm::Instruction* branch = body.getTerminator();
  llvm::BasicBlock* after = branch->getSuccessor(branch->getSuccessor(0) == &body ? 1 : 0);
  body.removePredecessor(&body);
  llvm::ReplaceInstWithInst(branch, llvm::BranchInst::Create(after));
}

void unrollProductLoops(llvm::Function& kernel) {
  const auto isCandidate = [](llvm::BasicBlock& block) {
    return llvm::is_contained(llvm::successors(&block), &block) && turnsWanted(block) > 1;
  };
  if (llvm::none_of(kernel, isCandidate)) return;
  llvm::SmallVector<std::pair<llvm::BasicBlock*, unsigned>> counted;
  {
    ir::Evolution analyses(kernel);
    for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      if (loop->getNumBlocks() == 1 && isCandidate(*loop->getHeader()))
        counted.emplace_back(loop->getHeader(), analyses.evolution.getSmallConstantTripCount(loop));
    }
  }
  for (const auto& [body, turns] : counted) {
    size_t times = std::min<size_t>(turns, turnsWanted(*body));
    while (times > 1 && turns % times != 0) --times;
    if (times > 1 && llvm::isa<llvm::BranchInst>(body->getTerminator())) unroll(*body, times, times == turns);
  }
}

/// A compiler may have sunk each chain's last link past a branch, to where the sum is used.
void rejoinLastLinks(llvm::Function& kernel) {
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Instruction*>> parted;
  for (llvm::Instruction& link : llvm::instructions(kernel)) {
    auto* addend = isFma(&link) ? llvm::dyn_cast<llvm::Instruction>(link.getOperand(2)) : nullptr;
    if (addend != nullptr && isFma(addend) && addend->hasOneUse() && addend->getParent() != link.getParent())
      parted.emplace_back(&link, addend);
  }
  if (parted.size() < kManySums) return;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const auto& [link, addend] : parted) {
    llvm::Instruction* end = addend->getParent()->getTerminator();
    if (loops.getLoopFor(link->getParent()) == loops.getLoopFor(addend->getParent()) &&
        dominators.dominates(link->getOperand(0), end) && dominators.dominates(link->getOperand(1), end))
      link->moveBefore(end);
  }
}

}  // namespace

void chainProducts(llvm::Function& kernel) {
  rejoinLastLinks(kernel);
  unrollProductLoops(kernel);
  for (llvm::BasicBlock& block : kernel) {
    std::vector<Chain> chains = chainsIn(block);
    std::erase_if(chains, [](const Chain& chain) { return chain.size() < kChainLength / 2; });
    if (chains.size() < kManySums) continue;
    for (const Chain& chain : chains) {
      for (size_t at = 1; at < chain.size(); ++at) {
        if (at % kChainLength != 0) chain[at]->moveBefore(chain[at - 1]);
      }
    }
  }
}

}  // namespace heddle::widen
