#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/ops.h"
#include "engine/ir/stages.h"
#include "engine/ir/walk.h"
#include "engine/widen/analysis/divergence.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

bool growsWithGrid(const Value* value, unsigned depth = 0) {
  if (const ir::Operation operation(value); operation.is(ir::Op::Special))
    return operation.detailAs<ir::Special>() == ir::Special::GridSizeX;
  const auto grows = [&](const Value* operand) { return growsWithGrid(operand, depth + 1); };
  return depth < 6 && llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value) &&
         llvm::any_of(llvm::cast<llvm::User>(value)->operand_values(), grows);
}

/// A loop with one way out, at its end, and perhaps a test that skips it.
struct GridStrideLoop {
  const llvm::Loop* loop;
  BasicBlock* before;  ///< It ends with that test, or else is the preheader.
  BasicBlock* last;
  BasicBlock* after;

  static std::optional<GridStrideLoop> of(const llvm::Loop& loop) {
    BasicBlock* last = loop.getExitingBlock();
    BasicBlock* preheader = loop.getLoopPreheader();
    if (!loop.isInnermost() || last == nullptr || loop.getLoopLatch()->getSinglePredecessor() != last ||
        loop.getLoopLatch()->size() > 1)
      return std::nullopt;
    const auto stepsByGrid = [&](const llvm::PHINode& phi) {
      llvm::SmallVector<Value*, 4> steps;
      return findSteps(phi, loop, steps) && llvm::any_of(steps, [](const Value* step) { return growsWithGrid(step); });
    };
    const auto isPlain = [](const BasicBlock* block) {
      return llvm::none_of(*block, [](const llvm::Instruction& inst) { return ir::Operation(&inst).is(ir::Op::Sync); });
    };
    if (llvm::none_of(loop.getHeader()->phis(), stepsByGrid) || !llvm::all_of(loop.blocks(), isPlain))
      return std::nullopt;

    BasicBlock* exit = loop.getExitBlock();
    BasicBlock* guard = preheader->getSinglePredecessor();
    BasicBlock* join = exit->getSingleSuccessor();
    const bool skips = guard != nullptr && join != nullptr && llvm::is_contained(llvm::successors(guard), join) &&
                       join->hasNPredecessors(2);
    const auto isPure = [](const llvm::Instruction& inst) {
      const ir::Operation load(&inst);
      const bool readsParameter = load.is(ir::Op::Load) && load.access().space == abi::Space::Parameter &&
                                  llvm::isa<llvm::Constant>(load.operand(0));
      return readsParameter || inst.isTerminator() || llvm::isSafeToSpeculativelyExecute(&inst);
    };
    if (!skips || !llvm::all_of(*preheader, isPure)) return GridStrideLoop{&loop, preheader, last, exit};
    return GridStrideLoop{&loop, guard, last, exit};
  }
};

Value* takes(ir::Builder& ir, BasicBlock* from, const BasicBlock* to) {
  const auto* branch = llvm::cast<llvm::BranchInst>(from->getTerminator());
  if (branch->isUnconditional()) return ir.getTrue();
  return branch->getSuccessor(0) == to ? branch->getCondition() : ir.CreateNot(branch->getCondition());
}

void jump(BasicBlock* from, BasicBlock* to) {
  llvm::ReplaceInstWithInst(from->getTerminator(), llvm::BranchInst::Create(to));
}

void march(const GridStrideLoop& found) {
  const llvm::Loop& loop = *found.loop;
  BasicBlock* preheader = loop.getLoopPreheader();
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  llvm::IRBuilder<> ir(found.before->getTerminator());
  Value* enters = takes(ir, found.before, preheader);
  ir.SetInsertPoint(found.last->getTerminator());
  Value* stays = takes(ir, found.last, latch);

  const auto newBlock = [&] { return BasicBlock::Create(ir.getContext(), "", header->getParent(), header); };
  BasicBlock* top = newBlock();
  BasicBlock* bottom = newBlock();
  BasicBlock* out = newBlock();
  /// A variable that only the threads that are still in the loop change. Gives it at the top and at the bottom.
  const auto carry = [&](Value* first, Value* next) {
    llvm::PHINode* old = llvm::PHINode::Create(next->getType(), 2, "", top);
    llvm::PHINode* now = llvm::PHINode::Create(next->getType(), 2, "", bottom);
    old->addIncoming(first, preheader);
    old->addIncoming(now, bottom);
    now->addIncoming(old, top);
    now->addIncoming(next, found.last);
    return std::pair(old, now);
  };
  const auto [wasOn, isOn] = carry(enters, stays);
  llvm::SmallVector<std::pair<llvm::PHINode*, llvm::SmallVector<Value*, 4>>> inductions;
  llvm::SmallVector<std::pair<llvm::PHINode*, Value*>> replacements;
  llvm::DenseMap<const Value*, Value*> atBottom;
  for (llvm::PHINode& phi : header->phis()) {
    if (llvm::SmallVector<Value*, 4> steps; findSteps(phi, loop, steps)) {
      inductions.emplace_back(&phi, steps);
    } else {
      const auto [old, now] = carry(phi.getIncomingValueForBlock(preheader), phi.getIncomingValueForBlock(latch));
      replacements.emplace_back(&phi, old);
      atBottom[phi.getIncomingValueForBlock(latch)] = now;
    }
  }
  for (llvm::PHINode& phi : found.after->phis()) {
    Value* known = atBottom.lookup(phi.getIncomingValue(0));
    replacements.emplace_back(
        &phi,
        known != nullptr ? known : carry(llvm::Constant::getNullValue(phi.getType()), phi.getIncomingValue(0)).second);
  }
  // Inductions go on in all threads, so that they keep their shapes.
  ir.SetInsertPoint(bottom);
  for (const auto& [phi, steps] : inductions) {
    llvm::PHINode* old = llvm::PHINode::Create(phi->getType(), 2, "", top);
    Value* next = old;
    for (Value* step : steps) next = ir.CreateAdd(next, step);
    old->addIncoming(phi->getIncomingValueForBlock(preheader), preheader);
    old->addIncoming(next, bottom);
    replacements.emplace_back(phi, old);
  }
  ir.CreateCondBr(ir.CreateIsNull(ir::sync(ir, abi::Sync::BarrierCount, {isOn}, {ir.getInt32Ty()}).front()), out, top);
  for (const auto& [phi, value] : replacements) phi->replaceAllUsesWith(value);
  for (const auto& [phi, value] : replacements) phi->eraseFromParent();

  llvm::BranchInst::Create(header, bottom, wasOn, top);
  jump(found.last, bottom);
  latch->eraseFromParent();
  jump(preheader, top);
  if (found.before == preheader) {
    llvm::BranchInst::Create(found.after, out);
    return;
  }
  BasicBlock* join = found.after->getSingleSuccessor();
  llvm::BranchInst::Create(found.after, join, enters, out);
  join->replacePhiUsesWith(found.before, out);
  jump(found.before, preheader);
}

}  // namespace

void marchGridStrideLoops(const ir::ThreadKernel& kernel) {
  llvm::Function& function = *kernel.function;
  const auto needsOwnOrder = [](const ir::Operation& operation) {
    if (operation.accessesMemory()) return operation.access().order == ir::Order::Volatile;
    return operation.is(ir::Op::Probe) || operation.is(ir::Op::Service);
  };
  const Geometry warps = Geometry::warps(kernel.block);
  if (!kernel.block || warps.groups() < 2 || llvm::any_of(ir::operationsOf(function), needsOwnOrder)) return;
  const BlockOrder order(function);
  if (llvm::none_of(order.loops(), [](const llvm::Loop* loop) { return GridStrideLoop::of(*loop).has_value(); }))
    return;

  // A barrier of ours may go only where it is certain to cost no more than a loop over the groups.
  closeLoops(function);
  const Divergence inBlock(order, warps, Among::Block);
  const auto mayMeetAt = [&](const BasicBlock* block) {
    return order.place(block) != BlockOrder::kExit && inBlock.pending(order.place(block)).empty();
  };
  for (const ir::Operation& operation : ir::operationsOf(function)) {
    if (!operation.is(ir::Op::Sync) || operation.is(abi::SyncKind::Collective)) continue;
    const bool isPlain = operation.is(abi::Sync::Barrier) || operation.is(abi::Sync::HandOver);
    if (!isPlain || !mayMeetAt(operation.call()->getParent())) return;
  }
  llvm::SmallVector<GridStrideLoop> chosen;
  for (const llvm::Loop* loop : order.loops()) {
    if (const auto found = GridStrideLoop::of(*loop); found && mayMeetAt(found->before)) chosen.push_back(*found);
  }
  for (const GridStrideLoop& found : chosen) march(found);
  if (chosen.empty()) return;
  ir::runLlvmPasses(*function.getParent(), "function(loop-simplify)");
  isolateLatches(function);
}

}  // namespace heddle::widen
