#include "engine/thread/memory.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/atomics.h"

namespace heddle::thread {
namespace {

using llvm::Value;

Value* isMisaligned(ir::Builder& ir, Value* address, unsigned bytes) {
  return bytes == 1 ? ir.getFalse() : ir.CreateIsNotNull(ir.CreateAnd(address, bytes - 1));
}

Value* globalPointer(const Context& context, Value* address, unsigned bytes) {
  ir::Builder& ir = context.ir;
  const auto field = [&](size_t offset) { return context.frame.launchField(ir.getInt64Ty(), offset); };
  Value* host = ir.CreateAnd(address, ir.CreateNot(field(offsetof(abi::Launch, deviceBit))));
  Value* offset = ir.CreateSub(host, field(offsetof(abi::Launch, arenaBase)));
  Value* isOutside = ir.CreateICmpUGE(offset, field(offsetof(abi::Launch, arenaBytes)));
  Value* isUnusual = ir.CreateOr(isOutside, isMisaligned(ir, address, bytes));
  Value* direct = ir.CreateIntToPtr(host, ir.getPtrTy());

  llvm::BasicBlock* head = ir.GetInsertBlock();
  llvm::Instruction* next = &*ir.GetInsertPoint();
  ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isUnusual, next, /*Unreachable=*/false,
                                                    llvm::MDBuilder(ir.getContext()).createUnlikelyBranchWeights()));
  llvm::CallInst* translated =
      context.frame.callHost(offsetof(abi::Host, translate), ir.getPtrTy(), {address, ir.getInt32(bytes)});
  ir.SetInsertPoint(next);
  llvm::PHINode* pointer = ir.CreatePHI(ir.getPtrTy(), 2);
  pointer->addIncoming(direct, head);
  pointer->addIncoming(translated, translated->getParent());
  return pointer;
}

struct Window {
  Value* start;
  Value* bytes;
};

Window windowOf(const Context& context, abi::Space space) {
  ir::Builder& ir = context.ir;
  if (space == abi::Space::Local) return {context.local, context.localBytes};
  if (space == abi::Space::Parameter) {
    return {context.frame.launchField(ir.getPtrTy(), offsetof(abi::Launch, parameters)),
            ir.getInt32(context.kernel.parameterBytes)};
  }
  return {context.frame.sharedWindow(context.kernel), context.frame.sharedWindowBytes(context.kernel)};
}

Value* windowPointer(const Context& context, abi::Space space, Value* offset, unsigned bytes) {
  ir::Builder& ir = context.ir;
  const Window window = windowOf(context, space);
  Value* misaligned = isMisaligned(ir, offset, bytes);
  Value* wideOffset = ir.CreateZExt(offset, ir.getInt64Ty());
  context.faultIf(ir.CreateOr(ir.CreateICmpUGE(offset, window.bytes), misaligned), [&] {
    const auto code = [&](abi::Fault fault) { return ir.getInt32(static_cast<uint32_t>(fault)); };
    Value* kind = ir.CreateSelect(misaligned, code(abi::Fault::Misaligned), code(abi::Fault::IllegalAddress));
    Value* address = ir.CreateAdd(wideOffset, ir.getInt64(abi::windowBase(space)));
    context.frame.callHost(offsetof(abi::Host, fault), ir.getVoidTy(), {kind, address})->setDoesNotReturn();
    ir.CreateUnreachable();
  });
  return ir.CreatePtrAdd(window.start, wideOffset);
}

Value* lowerAtomic(ir::Builder& ir, const ir::Operation& atomic, Value* pointer) {
  // One worker runs all the threads of a block, so nothing else can touch its shared memory.
  if (!abi::isWindowed(atomic.access().space)) return ir::emitAtomic(ir, atomic.access(), pointer, atomic.operands(1));
  Value* old = ir.CreateLoad(atomic.elementType(), pointer);
  ir.CreateStore(ir::applyAtomic(ir, atomic.access(), old, atomic.operands(1)), pointer);
  return old;
}

Value* lowerLoad(ir::Builder& ir, const ir::Operation& load, Value* pointer) {
  const ir::Access access = load.access();
  llvm::Type* element = load.elementType();
  Value* result = llvm::PoisonValue::get(load.call()->getType());
  Value* whole = load.isIndivisible() && load.elementCount() > 1
                     ? ir.CreateAlignedLoad(llvm::FixedVectorType::get(element, load.elementCount()), pointer,
                                            llvm::Align(1), /*isVolatile=*/true)
                     : nullptr;
  for (unsigned i = 0; i < load.elementCount(); ++i) {
    Value* value = whole != nullptr ? ir.CreateExtractElement(whole, i)
                                    : ir.CreateLoad(element, ir.CreateConstGEP1_32(element, pointer, i),
                                                    access.order != ir::Order::Weak);
    result = ir.CreateInsertValue(result, value, i);
  }
  if (abi::synchronises(access.order)) lowerFence(ir, access);
  return result;
}

void lowerStore(ir::Builder& ir, const ir::Operation& store, Value* pointer) {
  const ir::Access access = store.access();
  if (abi::synchronises(access.order)) lowerFence(ir, access);
  if (store.isIndivisible() && store.elementCount() > 1)
    return void(ir.CreateAlignedStore(ir::vectorOf(ir, ir::Values(store.operands(1))), pointer, llvm::Align(1),
                                      /*isVolatile=*/true));
  for (unsigned i = 0; i < store.elementCount(); ++i) {
    Value* place = ir.CreateConstGEP1_32(store.elementType(), pointer, i);
    ir.CreateStore(store.operand(i + 1), place, access.order != ir::Order::Weak);
  }
}

}  // namespace

Value* lowerAccess(const Context& context, const ir::Operation& access) {
  const abi::Space space = access.access().space;
  Value* pointer = abi::isWindowed(space) ? windowPointer(context, space, access.operand(0), access.bytes())
                                          : globalPointer(context, access.operand(0), access.bytes());
  if (access.is(ir::Op::Load)) return lowerLoad(context.ir, access, pointer);
  if (access.is(ir::Op::Atomic)) return lowerAtomic(context.ir, access, pointer);
  lowerStore(context.ir, access, pointer);
  return nullptr;
}

void lowerFence(ir::Builder& ir, ir::Access fence) {
  const ir::Order order = abi::synchronises(fence.order) ? fence.order : ir::Order::AcquireRelease;
  ir.CreateFence(ir::orderingOf(order),
                 abi::isWithinCluster(fence.scope) ? llvm::SyncScope::SingleThread : llvm::SyncScope::System);
}

}  // namespace heddle::thread
