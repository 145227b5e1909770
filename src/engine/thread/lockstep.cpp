#include "engine/thread/lockstep.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/stages.h"
#include "engine/ir/walk.h"

namespace heddle::thread {
namespace {

using ir::Op;
using ir::Operation;

/// A power of two.
constexpr uint32_t kTurnsBeforeYield = 8;

bool isOrderedAccess(const Operation& operation) {
  if (!operation.accessesMemory()) return false;
  const ir::Access access = operation.access();
  return access.space != abi::Space::Local && (operation.is(Op::Atomic) || access.order != ir::Order::Weak);
}

bool needsStep(const Operation& operation) {
  if (!operation.is(Op::Service)) return isOrderedAccess(operation);
  const auto service = operation.detailAs<abi::Service>();
  return service <= abi::Service::Free || service >= abi::Service::SurfaceStore;
}

/// Barriers and collectives give the same results in whichever order lanes arrive.
bool showsOrder(const Operation& operation) {
  if (!operation.is(Op::Sync)) return needsStep(operation);
  return llvm::is_contained({abi::Sync::ActiveMask, abi::Sync::Step}, operation.detailAs<abi::Sync>());
}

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

/// Whether the loop's counters alone decide when it ends, so that no other thread can keep it going.
bool endsByItself(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  llvm::SmallSetVector<const llvm::Instruction*, 16> slice;
  for (llvm::BasicBlock* block : exiting) {
    if (!dominators.dominates(block, loop.getLoopLatch())) return false;
    slice.insert(block->getTerminator());
  }
  for (size_t next = 0; next < slice.size(); ++next) {
    const llvm::Instruction* instruction = slice[next];
    if (instruction->mayReadFromMemory()) return false;
    if (llvm::isa<llvm::PHINode>(instruction) && instruction->getParent() != loop.getHeader()) return false;
    for (const llvm::Value* operand : instruction->operands()) {
      const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
      if (source != nullptr && loop.contains(source)) slice.insert(source);
    }
  }
  return !exiting.empty();
}

bool polls(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  const auto watches = [](const Operation& operation) {
    return isOrderedAccess(operation) && !operation.is(Op::Store);
  };
  return mayContain(loop, watches) && !endsByItself(loop, dominators);
}

struct BackEdge {
  llvm::BasicBlock* latch;
  llvm::BasicBlock* header;
  bool polls;
};

/// `end` is the branch of a block that lies on the back edge alone.
void yieldNowAndThen(llvm::BasicBlock* header, llvm::Instruction* end) {
  llvm::IRBuilder<> ir(header, header->begin());
  llvm::PHINode* turns = ir.CreatePHI(ir.getInt32Ty(), 2, "turns");
  ir.SetInsertPoint(end);
  // It wraps, so that a thread which polls in vain has the same state at each yield.
  llvm::Value* next = ir.CreateAnd(ir.CreateAdd(turns, ir.getInt32(1)), kTurnsBeforeYield - 1);
  for (llvm::BasicBlock* from : llvm::predecessors(header)) {
    turns->addIncoming(from == end->getParent() ? next : ir.getInt32(0), from);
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
    if (mayContain(*loop, showsOrder))
      edges.push_back({loop->getLoopLatch(), loop->getHeader(), polls(*loop, dominators)});
  }
  for (const BackEdge& edge : edges) {
    llvm::Instruction* end = edge.latch->getTerminator();
    if (end->getNumSuccessors() > 1) end = llvm::SplitEdge(edge.latch, edge.header)->getTerminator();
    if (edge.polls) yieldNowAndThen(edge.header, end);
    llvm::IRBuilder<> ir(end);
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
  const auto hasOrder = [](llvm::Function& function) { return llvm::any_of(ir::operationsOf(function), showsOrder); };
  if (llvm::none_of(module, hasOrder)) return;
  ir::runLlvmPasses(module, "function(lower-switch,fix-irreducible,loop-simplify)");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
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
