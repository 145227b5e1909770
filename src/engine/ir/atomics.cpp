#include "engine/ir/atomics.h"

#include <optional>

namespace heddle::ir {
namespace {

using llvm::Value;

constexpr uint32_t kCanonicalNan16 = 0x7fff;

llvm::Type* shapedLike(Value* value, llvm::Type* element) { return value->getType()->getWithNewType(element); }

Value* constantLike(Value* value, uint64_t number) { return llvm::ConstantInt::get(value->getType(), number); }

Value* flushSubnormal(Builder& ir, Value* value) {
  Value* bits = ir.CreateBitCast(value, shapedLike(value, ir.getInt32Ty()));
  Value* isTiny = ir.CreateIsNull(ir.CreateAnd(bits, 0x7f80'0000));
  return ir.CreateBitCast(ir.CreateSelect(isTiny, ir.CreateAnd(bits, 0x8000'0000), bits), value->getType());
}

/// The hardware's single-precision adder for global memory flushes subnormals. The one for shared memory does not.
Value* addFloats(Builder& ir, abi::Space space, Value* old, Value* value) {
  if (space == abi::Space::Shared || !old->getType()->getScalarType()->isFloatTy()) return ir.CreateFAdd(old, value);
  return flushSubnormal(ir, ir.CreateFAdd(flushSubnormal(ir, old), flushSubnormal(ir, value)));
}

bool isBfloat(AtomicKind kind) {
  return kind == AtomicKind::AddBfloat || kind == AtomicKind::MinBfloat || kind == AtomicKind::MaxBfloat;
}

Value* toFloat(Builder& ir, AtomicKind kind, Value* bits) {
  llvm::Type* wide = shapedLike(bits, ir.getFloatTy());
  if (!isBfloat(kind)) return ir.CreateFPExt(ir.CreateBitCast(bits, shapedLike(bits, ir.getHalfTy())), wide);
  return ir.CreateBitCast(ir.CreateShl(ir.CreateZExt(bits, shapedLike(bits, ir.getInt32Ty())), 16), wide);
}

Value* fromFloat(Builder& ir, AtomicKind kind, Value* value) {
  llvm::Type* narrow = shapedLike(value, ir.getInt16Ty());
  if (!isBfloat(kind)) return ir.CreateBitCast(ir.CreateFPTrunc(value, shapedLike(value, ir.getHalfTy())), narrow);
  Value* bits = ir.CreateBitCast(value, shapedLike(value, ir.getInt32Ty()));
  Value* toEven = ir.CreateAdd(ir.CreateAnd(ir.CreateLShr(bits, 16), 1), constantLike(bits, 0x7fff));
  return ir.CreateTrunc(ir.CreateLShr(ir.CreateAdd(bits, toEven), 16), narrow);
}

/// A float has so many more bits than either format that rounding a sum twice does no harm.
Value* applyToOneHalf(Builder& ir, AtomicKind kind, Value* oldBits, Value* bits) {
  Value* old = toFloat(ir, kind, oldBits);
  Value* value = toFloat(ir, kind, bits);
  Value* result = nullptr;
  if (kind == AtomicKind::AddHalf || kind == AtomicKind::AddBfloat) {
    result = ir.CreateFAdd(old, value);
  } else {
    const bool isMin = kind == AtomicKind::MinHalf || kind == AtomicKind::MinBfloat;
    result = isMin ? ir.CreateMinNum(old, value) : ir.CreateMaxNum(old, value);
  }
  return ir.CreateSelect(ir.CreateFCmpUNO(result, result), constantLike(bits, kCanonicalNan16),
                         fromFloat(ir, kind, result));
}

Value* applyToHalves(Builder& ir, AtomicKind kind, Value* old, Value* value) {
  llvm::Type* narrow = shapedLike(old, ir.getInt16Ty());
  const auto half = [&](Value* left, Value* right) {
    return ir.CreateZExt(applyToOneHalf(ir, kind, ir.CreateTrunc(left, narrow), ir.CreateTrunc(right, narrow)),
                         old->getType());
  };
  Value* low = half(old, value);
  if (old->getType() == narrow) return low;
  Value* oldHigh = ir.CreateLShr(old, 16);
  return ir.CreateOr(low, ir.CreateShl(half(oldHigh, ir.CreateLShr(value, 16)), 16));
}

std::optional<llvm::AtomicRMWInst::BinOp> nativeOperation(AtomicKind kind) {
  using Rmw = llvm::AtomicRMWInst;
  switch (kind) {
    case AtomicKind::Exchange:
      return Rmw::Xchg;
    case AtomicKind::Add:
      return Rmw::Add;
    case AtomicKind::And:
      return Rmw::And;
    case AtomicKind::Or:
      return Rmw::Or;
    case AtomicKind::Xor:
      return Rmw::Xor;
    default:
      return std::nullopt;
  }
}

llvm::IntegerType* bitsType(Builder& ir, Value* value) { return ir.getIntNTy(value->getType()->getScalarSizeInBits()); }

llvm::Align naturalAlignment(Value* value) { return llvm::Align(value->getType()->getScalarSizeInBits() / 8); }

/// Gives what was there, as bits, and whether it was replaced.
std::pair<Value*, Value*> compareExchange(Builder& ir, Order order, Value* pointer, Value* expected, Value* value) {
  const llvm::AtomicOrdering ordering = orderingOf(order);
  llvm::Type* bits = bitsType(ir, value);
  Value* expectedBits = ir.CreateBitCast(expected, bits);
  Value* pair = ir.CreateAtomicCmpXchg(pointer, expectedBits, ir.CreateBitCast(value, bits), naturalAlignment(value),
                                       ordering, llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  return {ir.CreateExtractValue(pair, 0), ir.CreateExtractValue(pair, 1)};
}

/// Moves what follows the builder's place to a new block, and leaves the builder at the open end of the old one.
llvm::BasicBlock* splitOffRest(Builder& ir) {
  llvm::BasicBlock* head = ir.GetInsertBlock();
  auto* rest = llvm::BasicBlock::Create(ir.getContext(), "atomic.done", head->getParent(), head->getNextNode());
  rest->splice(rest->end(), head, ir.GetInsertPoint(), head->end());
  rest->replaceSuccessorsPhiUsesWith(head, rest);
  ir.SetInsertPoint(head);
  return rest;
}

Value* emitRetryLoop(Builder& ir, Access access, Value* pointer, Value* value) {
  const llvm::DebugLoc location = ir.getCurrentDebugLocation();
  llvm::LoadInst* first = ir.CreateAlignedLoad(bitsType(ir, value), pointer, naturalAlignment(value));
  first->setAtomic(llvm::AtomicOrdering::Monotonic);
  llvm::BasicBlock* done = splitOffRest(ir);
  auto* retry = llvm::BasicBlock::Create(ir.getContext(), "atomic.retry", done->getParent(), done);
  ir.CreateBr(retry);

  ir.SetInsertPoint(retry);
  llvm::PHINode* seen = ir.CreatePHI(first->getType(), 2);
  Value* old = ir.CreateBitCast(seen, value->getType());
  const auto [found, replaced] = compareExchange(ir, access.order, pointer, seen, applyAtomic(ir, access, old, value));
  seen->addIncoming(first, first->getParent());
  seen->addIncoming(found, retry);
  ir.CreateCondBr(replaced, done, retry);

  ir.SetInsertPoint(done, done->begin());
  ir.SetCurrentDebugLocation(location);
  return old;
}

}  // namespace

Value* applyAtomic(Builder& ir, Access access, Value* old, llvm::ArrayRef<Value*> operands) {
  Value* value = operands.back();
  switch (access.atomic) {
    case AtomicKind::Exchange:
      return value;
    case AtomicKind::CompareExchange:
      return ir.CreateSelect(ir.CreateICmpEQ(old, operands.front()), value, old);
    case AtomicKind::Add:
      return ir.CreateAdd(old, value);
    case AtomicKind::And:
      return ir.CreateAnd(old, value);
    case AtomicKind::Or:
      return ir.CreateOr(old, value);
    case AtomicKind::Xor:
      return ir.CreateXor(old, value);
    case AtomicKind::MinSigned:
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::smin, old, value);
    case AtomicKind::MinUnsigned:
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, old, value);
    case AtomicKind::MaxSigned:
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::smax, old, value);
    case AtomicKind::MaxUnsigned:
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::umax, old, value);
    case AtomicKind::Increment: {
      Value* wraps = ir.CreateICmpUGE(old, value);
      return ir.CreateSelect(wraps, constantLike(old, 0), ir.CreateAdd(old, constantLike(old, 1)));
    }
    case AtomicKind::Decrement:  // At zero the difference is the largest number, so that the limit wins too.
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, ir.CreateSub(old, constantLike(old, 1)), value);
    case AtomicKind::AddFloat:
      return addFloats(ir, access.space, old, value);
    default:
      return applyToHalves(ir, access.atomic, old, value);
  }
}

Value* emitAtomic(Builder& ir, Access access, Value* hostPointer, llvm::ArrayRef<Value*> operands) {
  Value* value = operands.back();
  if (access.atomic == AtomicKind::CompareExchange) {
    return ir.CreateBitCast(compareExchange(ir, access.order, hostPointer, operands.front(), value).first,
                            value->getType());
  }
  if (const auto operation = nativeOperation(access.atomic)) {
    return ir.CreateAtomicRMW(*operation, hostPointer, value, naturalAlignment(value), orderingOf(access.order));
  }
  return emitRetryLoop(ir, access, hostPointer, value);
}

llvm::AtomicOrdering orderingOf(Order order) {
  switch (order) {
    case Order::Acquire:
      return llvm::AtomicOrdering::Acquire;
    case Order::Release:
      return llvm::AtomicOrdering::Release;
    case Order::AcquireRelease:
      return llvm::AtomicOrdering::AcquireRelease;
    case Order::Sequential:
      return llvm::AtomicOrdering::SequentiallyConsistent;
    default:
      return llvm::AtomicOrdering::Monotonic;
  }
}

}  // namespace heddle::ir
