#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/stages.h"
#include "engine/ir/walk.h"
#include "engine/widen/analysis/divergence.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// Rows whose length is a power of two share a set of the CPU's first cache, and about so many fit in it.
constexpr unsigned kRowsInTurn = 8;

bool stepsByRows(const llvm::PHINode& phi, const llvm::Loop& loop) {
  constexpr int64_t kShortestRow = 256;
  const auto isLong = [](const Value* step) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(step);
    return known == nullptr || std::abs(known->getSExtValue()) >= kShortestRow;
  };
  llvm::SmallVector<Value*, 4> steps;
  return phi.getParent() == loop.getHeader() && findSteps(phi, loop, steps) && llvm::any_of(steps, isLong);
}

bool walksDownColumn(const ir::Operation& load, const llvm::Loop& loop) {
  if (!load.is(ir::Op::Load) || load.access().space != abi::Space::Global) return false;
  llvm::SmallSetVector<const Value*, 16> sources;
  sources.insert(load.operand(0));
  for (size_t at = 0; at < sources.size(); ++at) {
    const auto* source = llvm::dyn_cast<llvm::Instruction>(sources[at]);
    if (source == nullptr || !loop.contains(source)) continue;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(source)) {
      if (stepsByRows(*phi, loop)) return true;
    } else if (llvm::isa<llvm::BinaryOperator, llvm::CastInst>(source)) {
      // As in `k * n`.
      if (source->getOpcode() == llvm::Instruction::Mul && !llvm::isa<llvm::Constant>(source->getOperand(1)) &&
          loop.isLoopInvariant(source->getOperand(0)) != loop.isLoopInvariant(source->getOperand(1)))
        return true;
      sources.insert(source->value_op_begin(), source->value_op_end());
    }
  }
  return false;
}

/// 0 if the loop does anything to memory but read.
unsigned rowsReadIn(const llvm::Loop& loop) {
  unsigned rows = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const ir::Operation operation(&instruction);
      if (operation.accessesMemory() && !operation.is(ir::Op::Load)) return 0;
      rows += walksDownColumn(operation, loop) ? 1 : 0;
    }
  }
  return rows;
}

void handOverEvery(unsigned turns, const llvm::Loop& loop) {
  llvm::BasicBlock* latch = loop.getLoopLatch();
  llvm::IRBuilder<> ir(loop.getHeader(), loop.getHeader()->begin());
  llvm::PHINode* done = ir.CreatePHI(ir.getInt32Ty(), 2);
  ir.SetInsertPoint(latch->getTerminator());
  Value* next = ir.CreateAdd(done, ir.getInt32(1));
  done->addIncoming(ir.getInt32(0), loop.getLoopPreheader());
  done->addIncoming(next, latch);
  ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(ir.CreateIsNull(ir.CreateAnd(next, turns - 1)),
                                                    latch->getTerminator(), /*Unreachable=*/false));
  ir::sync(ir, abi::Sync::HandOver);
}

}  // namespace

void marchDownColumns(const ir::ThreadKernel& kernel) {
  llvm::Function& function = *kernel.function;
  const auto needsOwnOrder = [](const ir::Operation& operation) {
    if (operation.accessesMemory()) return operation.access().order != ir::Order::Weak;
    return operation.is(ir::Op::Sync) || operation.is(ir::Op::Probe) || operation.is(ir::Op::Service);
  };
  const Geometry warps = Geometry::warps(kernel.block);
  if (!kernel.block || warps.groups() < 4 || llvm::any_of(ir::operationsOf(function), needsOwnOrder)) return;
  const BlockOrder order(function);
  const llvm::Loop* best = nullptr;
  unsigned most = 0;
  for (const llvm::Loop* loop : order.loops()) {
    if (const unsigned rows = loop->isInnermost() ? rowsReadIn(*loop) : 0; rows > most) best = loop, most = rows;
  }
  if (best == nullptr) return;
  closeLoops(function);
  if (Divergence(order, warps, Among::Block).isDivergent(*best)) return;
  handOverEvery(llvm::bit_floor(std::max(kRowsInTurn / most, 1U)), *best);
  ir::runLlvmPasses(*function.getParent(), "function(loop-simplify)");
  isolateLatches(function);
}

}  // namespace heddle::widen
