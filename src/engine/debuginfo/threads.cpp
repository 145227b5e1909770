#include "engine/debuginfo/threads.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/debuginfo/lines.h"
#include "engine/ir/frame_access.h"
#include "engine/thread/operations.h"

namespace heddle::debugger {
namespace {

using llvm::Value;

class ThreadExposer {
 public:
  ThreadExposer(const ir::LoweredKernel& kernel, llvm::Function& refresh)
      : kernel_(kernel), module_(*kernel.entry->getParent()), ir_(module_.getContext()) {
    defineState();
    defineResume(refresh);
    defineSuspend();
    // gdb stops here if the thread that it waits for ends instead.
    ended_ = startHelper("heddle_focus_ended", {});
    ir_.CreateRetVoid();
  }

  void expose(llvm::Function& function) {
    function.addFnAttr("frame-pointer", "all");
    llvm::SmallVector<llvm::CallInst*> marks;
    llvm::SmallVector<llvm::CallInst*> parks;
    llvm::SmallVector<llvm::Instruction*> ends;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getCalledOperand()->getName() == kLineMark) marks.push_back(call);
      if (call != nullptr && call->hasFnAttr(thread::kParksAttribute)) parks.push_back(call);
      if (&function == kernel_.entry && llvm::isa<llvm::ReturnInst>(instruction)) ends.push_back(&instruction);
    }
    for (llvm::CallInst* mark : marks) placeMark(*mark);
    for (llvm::CallInst* park : parks) surround(*park);
    for (llvm::Instruction* end : ends) {
      ir_.SetInsertPoint(end);
      Value* none = llvm::ConstantPointerNull::get(ir_.getPtrTy());
      callHelper(suspend_, {ir_.getInt64(-1), none, none, none});
      ir_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isFocus(), end, /*Unreachable=*/false));
      callHelper(ended_, {});
    }
    if (&function != kernel_.entry) return;
    standBefore(function.getEntryBlock().front());
    callHelper(resume_, {});
  }

 private:
  Value* stateWord(StateWord word) { return ir_.CreateConstGEP1_32(ir_.getInt64Ty(), state_, word); }
  Value* readState(StateWord word) { return ir_.CreateLoad(ir_.getInt64Ty(), stateWord(word), /*isVolatile=*/true); }
  Value* asWord(Value* value) {
    return value->getType()->isPointerTy() ? ir_.CreatePtrToInt(value, ir_.getInt64Ty())
                                           : ir_.CreateZExt(value, ir_.getInt64Ty());
  }

  void standBefore(llvm::Instruction& instruction) {
    ir_.SetInsertPoint(&instruction);
    ir_.SetCurrentDebugLocation(noLineIn(*instruction.getFunction()));
  }

  void defineState() {
    auto* type = llvm::ArrayType::get(ir_.getInt64Ty(), kStateWords);
    state_ = new llvm::GlobalVariable(module_, type, false, llvm::GlobalValue::InternalLinkage,
                                      llvm::Constant::getNullValue(type), "heddle_state");
    if (module_.debug_compile_units().empty()) return;
    llvm::DICompileUnit* unit = *module_.debug_compile_units_begin();
    llvm::DIBuilder builder(module_, /*AllowUnresolved=*/false, unit);
    llvm::DIType* word = builder.createBasicType("unsigned long", 64, llvm::dwarf::DW_ATE_unsigned);
    llvm::DIType* array = builder.createArrayType(
        64 * kStateWords, 0, word, builder.getOrCreateArray({builder.getOrCreateSubrange(0, kStateWords)}));
    state_->addDebugInfo(builder.createGlobalVariableExpression(unit, state_->getName(), "", nullptr, 0, array, true));
    builder.finalize();
  }

  /// A helper takes the block and the thread first, as the kernel's functions do.
  llvm::Function* startHelper(const char* name, llvm::ArrayRef<llvm::Type*> more) {
    llvm::SmallVector<llvm::Type*> parameters = {ir_.getPtrTy(), ir_.getInt32Ty()};
    llvm::append_range(parameters, more);
    llvm::Function* helper = llvm::Function::Create(llvm::FunctionType::get(ir_.getVoidTy(), parameters, false),
                                                    llvm::GlobalValue::InternalLinkage, name, module_);
    ir_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", helper));
    return helper;
  }

  void callHelper(llvm::Function* helper, llvm::ArrayRef<Value*> more) {
    llvm::Function* caller = ir_.GetInsertBlock()->getParent();
    ir::Values arguments = {caller->getArg(thread::kBlockParameter), caller->getArg(thread::kThreadParameter)};
    llvm::append_range(arguments, more);
    ir_.CreateCall(helper, arguments);
  }

  void defineResume(llvm::Function& refresh) {
    resume_ = startHelper("heddle_resume", {});
    const ir::FrameAccess frame(ir_, resume_->getArg(thread::kBlockParameter));
    const auto special = [&](ir::Special which) { return asWord(frame.special(which)); };
    const auto set = [&](StateWord word, Value* value) { ir_.CreateStore(asWord(value), stateWord(word), true); };
    Value* row = ir_.CreateAdd(ir_.CreateMul(special(ir::Special::BlockZ), special(ir::Special::GridSizeY)),
                               special(ir::Special::BlockY));
    set(kRunningGrid, special(ir::Special::GridId));
    set(kRunningBlock,
        ir_.CreateAdd(ir_.CreateMul(row, special(ir::Special::GridSizeX)), special(ir::Special::BlockX)));
    set(kRunningThread, resume_->getArg(thread::kThreadParameter));
    set(kExchange, frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, exchange)));
    set(kExchangeWords, ir_.getInt32(kernel_.exchangeWords));
    set(kSharedStart, frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, shared)));
    set(kSharedBytes, frame.launchField(ir_.getInt32Ty(), offsetof(abi::Launch, sharedWindowBytes)));
    set(kLocalStart, frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, local)));
    set(kLocalBytes, frame.blockField(ir_.getInt32Ty(), offsetof(abi::Block, localBytes)));
    Value* cluster = ir_.getInt64(0);
    for (const ir::Special axis : llvm::reverse(ir::kClusterSize))
      cluster = ir_.CreateOr(special(axis), ir_.CreateShl(cluster, 8));
    set(kClusterSize, cluster);
    ir_.CreateCall(&refresh, {resume_->getArg(thread::kBlockParameter)});
    ir_.CreateRetVoid();
  }

  void defineSuspend() {
    suspend_ = startHelper("heddle_suspend", {ir_.getInt64Ty(), ir_.getPtrTy(), ir_.getPtrTy(), ir_.getPtrTy()});
    Value* thread = suspend_->getArg(thread::kThreadParameter);
    Value* warp = ir_.CreateUDiv(thread, ir_.getInt32(abi::kWarpSize));
    Value* first = ir_.CreateAdd(ir_.CreateMul(warp, ir_.getInt32(kernel_.exchangeWords * abi::kWarpSize)),
                                 ir_.CreateURem(thread, ir_.getInt32(abi::kWarpSize)));
    Value* own = ir_.CreateGEP(ir_.getInt64Ty(), ir_.CreateIntToPtr(readState(kExchange), ir_.getPtrTy()), first);
    ir::Values words = {readState(kRunningGrid), readState(kRunningBlock)};
    for (llvm::Argument& argument : llvm::drop_begin(suspend_->args(), 2)) words.push_back(asWord(&argument));
    for (const auto& [index, word] : llvm::enumerate(words)) {
      const uint64_t position = (kernel_.exchangeWords - kThreadWords + index) * abi::kWarpSize;
      ir_.CreateStore(word, ir_.CreateConstGEP1_64(ir_.getInt64Ty(), own, position));
    }
    ir_.CreateRetVoid();
  }

  Value* isFocus() {
    Value* inBlock =
        ir_.CreateICmpEQ(readState(kFocusBlockPlusOne), ir_.CreateAdd(readState(kRunningBlock), ir_.getInt64(1)));
    return ir_.CreateAnd(inBlock, ir_.CreateICmpEQ(readState(kFocusThread), readState(kRunningThread)));
  }

  /// The mark becomes an idle store, which only the threads in focus execute.
  void placeMark(llvm::CallInst& mark) {
    standBefore(mark);
    Value* allPass = ir_.CreateIsNull(readState(kFocusBlockPlusOne));
    llvm::BasicBlock* head = mark.getParent();
    llvm::Instruction* end =
        llvm::SplitBlockAndInsertIfThen(ir_.CreateOr(allPass, isFocus()), &mark, /*Unreachable=*/false);
    head->getTerminator()->setDebugLoc(noLineIn(*mark.getFunction()));
    ir_.SetInsertPoint(end);
    ir_.CreateStore(ir_.getInt8(0), stateWord(kScribble), /*isVolatile=*/true);
    marked_.insert(end->getParent());
    mark.eraseFromParent();
  }

  /// Where a debugger should show a thread that waits in `park`: at the line that its Step starts, or else just there.
  llvm::BasicBlock* placeOf(llvm::CallInst& park) {
    llvm::BasicBlock* next = park.getParent()->getTerminator()->getNumSuccessors() != 0
                                 ? park.getParent()->getTerminator()->getSuccessor(0)
                                 : nullptr;
    const bool hasLine = park.getDebugLoc() && park.getDebugLoc().getLine() != 0;
    return !hasLine && marked_.contains(next) ? next : llvm::SplitBlock(park.getParent(), park.getNextNode());
  }

  void surround(llvm::CallInst& park) {
    llvm::BasicBlock* place = placeOf(park);
    // gdb takes a caller's address for one after a call, and looks at the byte before it.
    ir_.SetInsertPoint(&park);
    Value* address = ir_.CreatePtrAdd(llvm::BlockAddress::get(place), ir_.getInt64(marked_.contains(place) ? 1 : 0));
    Value* frame = ir_.CreateIntrinsic(llvm::Intrinsic::frameaddress, {ir_.getPtrTy()}, {ir_.getInt32(0)});
    const auto* sync = llvm::cast<llvm::ConstantInt>(park.getArgOperand(park.arg_size() - 1));
    const abi::SyncKind kind = abi::kindOf(static_cast<abi::Sync>(sync->getZExtValue()));
    callHelper(suspend_, {ir_.getInt64(static_cast<uint64_t>(kind)), address, ir_.CreateStackSave(), frame});
    ir_.SetInsertPoint(park.getParent(), std::next(park.getIterator()));
    ir_.SetCurrentDebugLocation(park.getDebugLoc());
    callHelper(resume_, {});
  }

  const ir::LoweredKernel& kernel_;
  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  llvm::GlobalVariable* state_ = nullptr;
  llvm::Function* resume_ = nullptr;
  llvm::Function* suspend_ = nullptr;
  llvm::Function* ended_ = nullptr;
  llvm::DenseSet<const llvm::BasicBlock*> marked_;
};

}  // namespace

void exposeThreads(const ir::LoweredKernel& kernel, llvm::Function& refresh) {
  llvm::SmallVector<llvm::Function*> functions;
  for (llvm::Function& function : *kernel.entry->getParent()) {
    if (!function.isDeclaration() && &function != &refresh) functions.push_back(&function);
  }
  ThreadExposer exposer(kernel, refresh);
  for (llvm::Function* function : functions) exposer.expose(*function);
}

}  // namespace heddle::debugger
