#include "engine/widen/emit/entry.h"

#include <llvm/IR/Module.h>

#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/arithmetic.h"
#include "engine/widen/emit/tallies.h"
#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

llvm::Function* declareEntry(const Body& body, llvm::Type* result, unsigned parameters) {
  auto* type =
      llvm::FunctionType::get(result, body.function->getFunctionType()->params().take_front(parameters), false);
  llvm::Function* entry =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, "entry", body.function->getParent());
  entry->setDoesNotThrow();
  return entry;
}

ir::Values blockIndex(const ir::FrameAccess& frame) {
  return {frame.special(ir::Special::BlockX), frame.special(ir::Special::BlockY), frame.special(ir::Special::BlockZ)};
}

class BlockLoops {
 public:
  BlockLoops(llvm::Function& entry, const Body& body, const Sites& sites, const Geometry& geometry,
             llvm::ArrayRef<unsigned> groupsPerIteration)
      : entry_(entry),
        ir_(BasicBlock::Create(entry.getContext(), "", &entry)),
        frame_(ir_, entry.getArg(0)),
        body_(body),
        sites_(sites),
        geometry_(geometry),
        groupsPerIteration_(groupsPerIteration),
        first_(blockIndex(frame_)),
        reached_(ir_.CreateAlloca(ir_.getInt32Ty())) {
    if (const std::optional<abi::Extent> block = geometry.block) {
      threads_ = ir_.getInt32(block->x * block->y * block->z);
      groups_ = ir_.getInt32(geometry.groups());
    } else {
      threads_ = ir_.CreateMul(
          frame_.special(ir::Special::BlockSizeX),
          ir_.CreateMul(frame_.special(ir::Special::BlockSizeY), frame_.special(ir::Special::BlockSizeZ)));
      groups_ = ir_.CreateUDiv(ir_.CreateAdd(threads_, ir_.getInt32(geometry.width - 1)), ir_.getInt32(geometry.width));
    }
  }

  void emit(bool rowsOutermost) {
    if (rowsOutermost) {
      Value* perRow = ir_.getInt32(geometry_.groupsPerRow());
      repeat(ir_.CreateUDiv(groups_, perRow), [&](Value* row) {
        forEachBlock([&] {
          repeat(perRow, [&](Value* group) { call(ir_.CreateAdd(ir_.CreateNUWMul(row, perRow), group, "", true), 0); });
        });
      });
    } else {
      forEachBlock([&] { emitStretches(); });
    }
    if (body_.streams) fenceStreams();
    ir_.CreateRetVoid();
  }

 private:
  BasicBlock* newBlock(const llvm::Twine& name) { return BasicBlock::Create(ir_.getContext(), name, &entry_); }

  /// `count` is at least 1.
  void repeat(Value* count, llvm::function_ref<void(Value*)> turn, bool hasSeveralGroups = false) {
    if (count == ir_.getInt32(1)) return turn(ir_.getInt32(0));
    BasicBlock* before = ir_.GetInsertBlock();
    BasicBlock* loop = newBlock("loop");
    ir_.CreateBr(loop);
    ir_.SetInsertPoint(loop);
    llvm::PHINode* index = ir_.CreatePHI(ir_.getInt32Ty(), 2);
    turn(index);
    Value* next = ir_.CreateAdd(index, ir_.getInt32(1), "", /*HasNUW=*/true, /*HasNSW=*/true);
    index->addIncoming(ir_.getInt32(0), before);
    index->addIncoming(next, ir_.GetInsertBlock());
    BasicBlock* after = newBlock("after");
    llvm::BranchInst* latch = ir_.CreateCondBr(ir_.CreateICmpULT(next, count), loop, after);
    if (hasSeveralGroups) markForInterleaving(*latch);
    ir_.SetInsertPoint(after);
  }

  void forEachBlock(llvm::function_ref<void()> run) {
    repeat(entry_.getArg(1), [&](Value* index) {
      blockX_ = ir_.CreateAdd(first_[0], index);
      ir_.CreateStore(blockX_, ir_.CreatePtrAdd(entry_.getArg(0), ir_.getInt64(offsetof(abi::Block, index))));
      run();
    });
  }

  Value* call(Value* group, unsigned point) {
    Value* lanes = lanesOfGroup(ir_, geometry_, group, threads_);
    return ir_.CreateCall(body_.function,
                          {entry_.getArg(0), group, ir_.getInt32(point), lanes, lanes, blockX_, first_[1], first_[2]});
  }

  void emitStretches() {
    BasicBlock* end = newBlock("end");
    llvm::SmallVector<BasicBlock*> stretches;
    for (unsigned point = 0; point <= sites_.size(); ++point) stretches.push_back(newBlock("stretch"));
    ir_.CreateBr(stretches.front());
    for (const auto& [point, stretch] : llvm::enumerate(stretches)) {
      ir_.SetInsertPoint(stretch);
      if (sites_.countsPredicates()) handOnCount();
      // A group gives the next point, or 0 if all its lanes have returned.
      ir_.CreateStore(ir_.getInt32(0), reached_);
      for (const auto& [from, to] : body_.standIns.handedOn)
        ir_.CreateStore(ir_.CreateLoad(from->getValueType(), from), to);
      const auto turn = [&, point = point](Value* group) {
        Value* next = call(group, point);
        ir_.CreateStore(sites_.exitsEarly() ? ir_.CreateOr(next, ir_.CreateLoad(ir_.getInt32Ty(), reached_)) : next,
                        reached_);
      };
      const unsigned count = groupsPerIteration_[point];
      repeat(
          count == 1 ? groups_ : ir_.getInt32(geometry_.groups() / count),
          [&](Value* index) {
            Value* first =
                count == 1 ? index : ir_.CreateMul(index, ir_.getInt32(count), "", /*HasNUW=*/true, /*HasNSW=*/true);
            turn(first);
            for (unsigned group = 1; group < count; ++group)
              turn(ir_.CreateAdd(first, ir_.getInt32(group), "", true, true));
          },
          count > 1);
      const auto target = [&](unsigned next) { return next == 0 ? end : stretches[next]; };
      const llvm::SmallVector<unsigned> ways = sites_.pointsAfter(point);
      llvm::SwitchInst* onward =
          ir_.CreateSwitch(ir_.CreateLoad(ir_.getInt32Ty(), reached_), ways.empty() ? end : target(ways.front()));
      for (const unsigned next : llvm::drop_begin(ways, !ways.empty()))
        onward->addCase(ir_.getInt32(next), target(next));
    }
    ir_.SetInsertPoint(end);
  }

  void handOnCount() {
    Value* saved = frame_.blockField(ir_.getPtrTy(), offsetof(abi::Block, saved));
    Value* counting = ir_.CreatePtrAdd(saved, ir_.getInt64(offsetof(SavedHeader, counting)));
    ir_.CreateStore(ir_.CreateLoad(ir_.getInt32Ty(), counting),
                    ir_.CreatePtrAdd(saved, ir_.getInt64(offsetof(SavedHeader, counted))));
    ir_.CreateStore(ir_.getInt32(0), counting);
  }

  void fenceStreams() {
    BasicBlock* fence = newBlock("fence");
    BasicBlock* after = newBlock("after");
    ir_.CreateCondBr(ir_.CreateIsNotNull(frame_.launchField(ir_.getInt32Ty(), offsetof(abi::Launch, exceedsCache))),
                     fence, after);
    ir_.SetInsertPoint(fence);
    ir_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    ir_.CreateBr(after);
    ir_.SetInsertPoint(after);
  }

  llvm::Function& entry_;
  llvm::IRBuilder<> ir_;
  ir::FrameAccess frame_;
  const Body& body_;
  const Sites& sites_;
  const Geometry& geometry_;
  llvm::ArrayRef<unsigned> groupsPerIteration_;
  ir::Values first_;
  Value* reached_;
  Value* threads_ = nullptr;
  Value* groups_ = nullptr;
  Value* blockX_ = nullptr;
};

}  // namespace

llvm::Function* emitBlockLoops(const Body& body, const Divergence& divergence, const Sites& sites,
                               const Geometry& geometry, llvm::ArrayRef<unsigned> groupsPerIteration) {
  llvm::Function* entry = declareEntry(body, llvm::Type::getVoidTy(body.function->getContext()), 2);
  BlockLoops(*entry, body, sites, geometry, groupsPerIteration).emit(prefersRowsOutermost(divergence, geometry));
  if (body.tallies != nullptr) keepTallies(*entry, body.tallies);
  return entry;
}

llvm::Function* emitResumeWarp(const Body& body) {
  llvm::Function* entry = declareEntry(body, body.function->getReturnType(), static_cast<unsigned>(Parameter::BlockX));
  llvm::IRBuilder<> ir(BasicBlock::Create(entry->getContext(), "", entry));
  ir::Values arguments(llvm::make_pointer_range(entry->args()));
  arguments.append(blockIndex(ir::FrameAccess(ir, entry->getArg(0))));
  ir.CreateRet(ir.CreateCall(body.function, arguments));
  return entry;
}

}  // namespace heddle::widen
