#include "engine/thread/lockstep.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/polling.h"
#include "engine/ir/stages.h"
#include "engine/ir/walk.h"

namespace heddle::thread {
namespace {

using ir::Op;
using ir::Operation;

/// A power of two.
constexpr uint32_t kIterationsBeforeYield = 8;

bool isOrderedAccess(const Operation& operation) {
  if (!operation.accessesMemory()) return false;
  const ir::Access access = operation.access();
  return access.space != abi::Space::Local && (operation.is(Op::Atomic) || access.order != ir::Order::Weak);
}

bool needsStep(const Operation& operation) {
  return operation.is(abi::ServiceEffect::Changes) || isOrderedAccess(operation);
}

/// Barriers and collectives give the same results in whichever order lanes arrive.
bool showsOrder(const Operation& operation) { return operation.is(abi::SyncKind::Convergence) || needsStep(operation); }

/// Whether the loop, or a function that it reaches, has an operation that passes `test`.
bool mayContain(const llvm::Loop& loop, llvm::function_ref<bool(const Operation&)> test) {
  llvm::SmallSetVector<const llvm::BasicBlock*, 16> blocks(loop.block_begin(), loop.block_end());
  for (size_t next = 0; next < blocks.size(); ++next) {
    for (const llvm::Instruction& instruction : *blocks[next]) {
      if (test(Operation(&instruction))) return true;
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr) continue;
      for (const llvm::BasicBlock& block : *call->getCalledFunction()) blocks.insert(&block);
    }
  }
  return false;
}

struct BackEdge {
  llvm::BasicBlock* latch;
  llvm::BasicBlock* header;
  bool polls;
};

/// `end` is the branch of a block that lies on the back edge alone.
void yieldNowAndThen(llvm::BasicBlock* header, llvm::Instruction* end) {
  llvm::IRBuilder<> ir(header, header->begin());
  llvm::PHINode* iterations = ir.CreatePHI(ir.getInt32Ty(), 2, "iterations");
  ir.SetInsertPoint(end);
  // It wraps, so that a thread which polls in vain has the same state at each yield.
  llvm::Value* next = ir.CreateAnd(ir.CreateAdd(iterations, ir.getInt32(1)), kIterationsBeforeYield - 1);
  for (llvm::BasicBlock* from : llvm::predecessors(header)) {
    iterations->addIncoming(from == end->getParent() ? next : ir.getInt32(0), from);
  }
  llvm::Value* isDue = ir.CreateIsNull(next);
  ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isDue, end, /*Unreachable=*/false));
  ir::sync(ir, abi::Sync::Yield);
}

void stepInLoops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<BackEdge> edges;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const bool polls = ir::polledBy(*loop, dominators) != nullptr;
    if (polls || mayContain(*loop, showsOrder)) edges.push_back({loop->getLoopLatch(), loop->getHeader(), polls});
  }
  for (const BackEdge& edge : edges) {
    llvm::Instruction* end = edge.latch->getTerminator();
    if (end->getNumSuccessors() > 1) end = llvm::SplitEdge(edge.latch, edge.header)->getTerminator();
    if (edge.polls) yieldNowAndThen(edge.header, end);
    llvm::IRBuilder<> ir(end);
    ir::sync(ir, abi::Sync::Step);
  }
}

bool isWeakAndShared(const Operation& operation) {
  return operation.accessesMemory() && operation.access().space == abi::Space::Shared && !isOrderedAccess(operation);
}

/// Whether it may matter that one lane makes the second before another has made the first.
bool mayCommunicate(const Operation& first, const Operation& second) {
  const bool isOwnPlace =
      first.call()->getParent() == second.call()->getParent() && first.operand(0) == second.operand(0);
  return !(first.is(Op::Load) && second.is(Op::Load)) && !isOwnPlace;
}

/// Older code passes values through shared memory with no `__syncwarp`, since a warp that stays together keeps step.
void stepBetweenSharedAccesses(llvm::Function& function) {
  const std::vector<Operation> operations = ir::operationsOf(function);
  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<Operation>> inBlock;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> stops;
  for (const Operation& operation : operations) {
    if (operation.is(Op::Sync) || needsStep(operation)) stops.insert(operation.call());
    if (stops.contains(operation.call()) || isWeakAndShared(operation))
      inBlock[operation.call()->getParent()].push_back(operation);
  }
  for (const Operation& first : operations) {
    if (!first.accessesMemory() || first.access().space != abi::Space::Shared) continue;
    llvm::SmallSetVector<const llvm::BasicBlock*, 8> reached;
    const auto follow = [&](const llvm::BasicBlock* block, const llvm::Instruction* after) {
      for (const Operation& next : inBlock[block]) {
        if (after != nullptr && !after->comesBefore(next.call())) continue;
        if (stops.contains(next.call())) return;
        if (mayCommunicate(first, next)) return void(stops.insert(next.call()));
      }
      reached.insert(llvm::succ_begin(block), llvm::succ_end(block));
    };
    follow(first.call()->getParent(), first.call());
    for (size_t at = 0; at < reached.size(); ++at) follow(reached[at], nullptr);
  }
  for (const Operation& operation : operations) {
    if (!isWeakAndShared(operation) || !stops.contains(operation.call())) continue;
    llvm::IRBuilder<> ir(operation.call());
    ir::sync(ir, abi::Sync::Step);
  }
}

class Numbering {
 public:
  Numbering(llvm::Function& function, Points& points) : dominators_(function), loops_(dominators_), points_(points) {
    // Each loop lists its own blocks and the headers of its children, in reverse post-order.
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      const llvm::Loop* loop = loops_.getLoopFor(block);
      if (loops_.isLoopHeader(block)) members_[loop->getParentLoop()].push_back(block);
      members_[loop].push_back(block);
    }
  }

  void number(const llvm::Loop* loop) {
    for (llvm::BasicBlock* block : members_.at(loop)) {
      if (const llvm::Loop* inner = loops_.getLoopFor(block); inner != loop) {
        number(inner);
        continue;
      }
      for (const llvm::Instruction& instruction : *block) {
        if (Operation(&instruction).is(Op::Sync)) points_.try_emplace(&instruction, points_.size() + 1);
      }
    }
  }

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::Loop*, llvm::SmallVector<llvm::BasicBlock*>> members_;
  Points& points_;
};

}  // namespace

void insertSteps(llvm::Module& module) {
  ir::runLlvmPasses(module, "function(lower-switch,fix-irreducible,loop-simplify)");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    stepBetweenSharedAccesses(function);
    stepInLoops(function);
    for (const Operation& operation : ir::operationsOf(function)) {
      if (!needsStep(operation)) continue;
      llvm::IRBuilder<> ir(operation.call());
      ir::sync(ir, abi::Sync::Step);
    }
  }
}

Points numberPoints(llvm::Function& kernel) {
  Points points;
  for (llvm::Function& function : *kernel.getParent()) {
    if (!function.isDeclaration() && &function != &kernel) Numbering(function, points).number(nullptr);
  }
  Numbering(kernel, points).number(nullptr);
  return points;
}

}  // namespace heddle::thread
