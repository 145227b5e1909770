#include "engine/thread/operations.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/jit.h"
#include "engine/ir/local_layout.h"
#include "engine/ir/probe_op.h"
#include "engine/ir/spelling.h"
#include "engine/ir/walk.h"
#include "engine/thread/memory.h"

namespace heddle::thread {
namespace {

using ir::Op;
using ir::Operation;
using ir::Special;
using llvm::Value;

class FunctionLowering {
 public:
  FunctionLowering(llvm::Function& function, const Program& program)
      : function_(function),
        program_(program),
        ir_(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        context_{ir_, ir::FrameAccess(ir_, function.getArg(kBlockParameter)), program.kernel} {}

  uint32_t run() {
    const std::vector<Operation> operations = ir::operationsOf(function_);
    for (const Operation& operation : operations) {
      if (operation.is(Op::Local)) locals_.offsetOf(operation);
    }
    // A thread that suspends has its whole stack copied, so endless recursion must end soon. On a GPU each call has a
    // frame.
    constexpr uint32_t kLeastFrameBytes = 8;
    frameBytes_ =
        std::max(locals_.bytes(), program_.calleesSuspend && &function_ != program_.entry ? kLeastFrameBytes : 0);
    describeThread();
    openFrame();
    // Splitting a block moves its rest, so this goes backwards to take linear time.
    for (const Operation& operation : llvm::reverse(operations)) {
      ir_.SetInsertPoint(operation.call());
      ir::replace(operation, lower(operation));
    }
    return frameBytes_;
  }

 private:
  void describeThread() {
    const ir::FrameAccess& frame = context_.frame;
    context_.thread = function_.getArg(kThreadParameter);
    lane_ = ir_.CreateURem(context_.thread, ir_.getInt32(abi::kWarpSize));
    warp_ = ir_.CreateUDiv(context_.thread, ir_.getInt32(abi::kWarpSize));

    Value* row = ir_.CreateUDiv(context_.thread, frame.special(Special::BlockSizeX));
    threadIndex_[0] = ir_.CreateURem(context_.thread, frame.special(Special::BlockSizeX));
    threadIndex_[1] = ir_.CreateURem(row, frame.special(Special::BlockSizeY));
    threadIndex_[2] = ir_.CreateUDiv(row, frame.special(Special::BlockSizeY));

    context_.localBytes = frame.blockField(ir_.getInt32Ty(), offsetof(abi::Block, localBytes));
    Value* local = frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, local));
    context_.local = ir_.CreatePtrAdd(local, ir_.CreateMul(context_.thread, context_.localBytes));

    Value* firstWord =
        ir_.CreateAdd(ir_.CreateMul(warp_, ir_.getInt32(program_.exchangeWords * abi::kWarpSize)), lane_);
    words_ =
        ir_.CreateGEP(ir_.getInt64Ty(), frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, exchange)), firstWord);
    ownTiles_ = ir_.CreateGEP(ir_.getInt32Ty(), frame.tileWord(program_.kernel, warp_, abi::kTransientWords), lane_);
  }

  /// Takes room for this call's local objects, and hands the thread's state on to the callees.
  void openFrame() {
    Value* stack = ir_.CreatePtrToInt(ir_.CreateAlloca(ir_.getInt8Ty()), ir_.getInt64Ty());
    std::array<Value*, kHiddenParameters> hidden = {function_.getArg(kBlockParameter), context_.thread};
    if (&function_ == program_.entry) {
      hidden[kLocalTopParameter] = ir_.getInt32(program_.kernel.localBytes);
      hidden[kStackLimitParameter] = ir_.CreateSub(stack, ir_.getInt64(abi::kThreadStackBytes));
    } else {
      const uint32_t slack = locals_.alignment() - 1;
      frameStart_ = ir_.CreateAnd(ir_.CreateAdd(function_.getArg(kLocalTopParameter), ir_.getInt32(slack)), ~slack);
      hidden[kLocalTopParameter] = ir_.CreateAdd(frameStart_, ir_.getInt32(frameBytes_));
      hidden[kStackLimitParameter] = function_.getArg(kStackLimitParameter);
      Value* localIsFull = ir_.CreateICmpUGT(hidden[kLocalTopParameter], context_.localBytes);
      context_.faultIf(ir_.CreateOr(localIsFull, ir_.CreateICmpULT(stack, hidden[kStackLimitParameter])),
                       [&] { context_.frame.fault(abi::Fault::StackOverflow, ir_.getInt64(0)); });
    }
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr || call->isIndirectCall() || call->getCalledFunction()->isDeclaration()) continue;
      for (unsigned i = 0; i < kHiddenParameters; ++i) call->setArgOperand(i, hidden[i]);
    }
  }

  Value* lower(const Operation& operation) {
    switch (operation.op()) {
      case Op::Special:
        return special(operation.detailAs<Special>());
      case Op::Variable:
        return context_.frame.variable(operation.detail());
      case Op::Local:
        return ir_.CreateAdd(frameStart_, ir_.getInt32(locals_.offsetOf(operation)));
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        return lowerAccess(context_, operation);
      case Op::Fence:
        lowerFence(ir_, operation.access());
        return nullptr;
      case Op::Sync:
        return askDevice(operation, offsetof(abi::Host, park), {ir_.getInt32(program_.points.at(operation.call()))});
      case Op::Service:
        return askDevice(operation, offsetof(abi::Host, serve), {});
      case Op::Fault:
        context_.frame.callHost(offsetof(abi::Host, fault), ir_.getVoidTy(),
                                {ir_.getInt32(operation.detail()), ir_.getInt64(0)});
        return nullptr;
      case Op::Probe:
        lowerProbe(operation);
        return nullptr;
      case Op::Put:
        ir_.CreateStore(operation.operand(0), tileWord(operation.detail()));
        return nullptr;
      case Op::Get:
        return ir_.CreateLoad(ir_.getInt32Ty(), tileWord(operation.detail()));
      case Op::Table:
        return ir::defineTable(operation);
      case Op::DotBytes:
        return ir::spellOutDot(ir_, operation.detail(), operation.operands());
      case Op::Exp2:
        return ir::spellOutExp2(ir_, operation.operand(0), operation.detail() != 0);
      case Op::Rsqrt:
        return ir_.CreateFDiv(llvm::ConstantFP::get(operation.call()->getType(), 1),
                              ir_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, operation.operand(0)));
      default:
        llvm::report_fatal_error("the thread tier was given a kernel that is not prepared");
    }
  }

  void lowerProbe(const Operation& operation) {
    const ir::ProbeOp probe = ir::ProbeOp::read(operation);
    if (probe.condition != ir_.getTrue()) {
      ir_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(probe.condition, operation.call(), /*Unreachable=*/false));
    }
    if (event_ == nullptr) {
      llvm::IRBuilder<> atEntry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
      event_ = atEntry.CreateAlloca(llvm::ArrayType::get(ir_.getInt8Ty(), sizeof(abi::Probe)));
      event_->setAlignment(llvm::Align(alignof(abi::Probe)));
    }
    const auto field = [&](size_t offset) { return ir_.CreateConstInBoundsGEP1_64(ir_.getInt8Ty(), event_, offset); };
    if (probe.stored != nullptr) {
      ir_.CreateStore(probe.stored, ir_.CreateGEP(ir_.getInt32Ty(), field(offsetof(abi::Probe, stored)), lane_));
    }
    ir_.CreateStore(ir_.CreateZExt(probe.value, ir_.getInt64Ty()), field(offsetof(abi::Probe, first)));
    ir_.CreateStore(ir_.getInt64(0), field(offsetof(abi::Probe, stride)));
    ir_.CreateStore(ir_.getInt32(operation.detail()), field(offsetof(abi::Probe, site)));
    ir_.CreateStore(warp_, field(offsetof(abi::Probe, warp)));
    ir_.CreateStore(ir_.CreateShl(ir_.getInt32(1), lane_), field(offsetof(abi::Probe, lanes)));
    context_.frame.callSink(event_);
  }

  Value* special(Special which) {
    if (const auto axis = ir::axisOf(which, ir::kThreadIndex)) return threadIndex_[*axis];
    if (which == Special::Lane) return lane_;
    return which == Special::Warp ? warp_ : context_.frame.special(which);
  }

  /// A thread waits between any two of its operations, so it never touches a transient word.
  Value* tileWord(uint32_t word) {
    return ir_.CreateConstGEP1_32(ir_.getInt32Ty(), ownTiles_, (word - abi::kTransientWords) * abi::kWarpSize);
  }

  Value* word(unsigned index) { return ir_.CreateConstGEP1_32(ir_.getInt64Ty(), words_, index * abi::kWarpSize); }

  /// Calls `(block, warp, lanes, extra..., detail)`, with the operands and then the results in the exchange words.
  Value* askDevice(const Operation& operation, size_t function, llvm::ArrayRef<Value*> extra) {
    for (unsigned i = 0; i < operation.operandCount(); ++i) {
      ir_.CreateStore(ir_.CreateZExt(operation.operand(i), ir_.getInt64Ty()), word(i));
    }
    ir::Values arguments = {warp_, ir_.CreateShl(ir_.getInt32(1), lane_)};
    llvm::append_range(arguments, extra);
    arguments.push_back(ir_.getInt32(operation.detail()));
    llvm::CallInst* call = context_.frame.callHost(function, ir_.getVoidTy(), arguments);
    if (operation.is(Op::Sync)) call->addFnAttr(llvm::Attribute::get(ir_.getContext(), kParksAttribute));

    auto* fields = llvm::dyn_cast<llvm::StructType>(operation.call()->getType());
    if (fields == nullptr) return nullptr;
    Value* results = llvm::PoisonValue::get(fields);
    for (unsigned i = 0; i < fields->getNumElements(); ++i) {
      Value* result = ir_.CreateTrunc(ir_.CreateLoad(ir_.getInt64Ty(), word(i)), fields->getElementType(i));
      results = ir_.CreateInsertValue(results, result, i);
    }
    return results;
  }

  llvm::Function& function_;
  const Program& program_;
  llvm::IRBuilder<> ir_;
  Context context_;
  ir::LocalLayout locals_;
  std::array<Value*, 3> threadIndex_ = {};
  Value* lane_ = nullptr;
  Value* warp_ = nullptr;
  Value* words_ = nullptr;
  Value* ownTiles_ = nullptr;
  Value* frameStart_ = nullptr;
  uint32_t frameBytes_ = 0;
  llvm::AllocaInst* event_ = nullptr;
};

}  // namespace

uint32_t lowerOperations(llvm::Function& function, const Program& program) {
  return FunctionLowering(function, program).run();
}

}  // namespace heddle::thread
