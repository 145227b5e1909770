#include "engine/widen/emit/legalise.h"

#include <llvm/Analysis/ValueTracking.h>

#include "engine/ir/spelling.h"

#include <llvm/Analysis/VectorUtils.h>

#include <cmath>

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Exact for operands below 2^52.
Value* quotientByDoubles(Group& group, Value* dividend, Value* divisor, bool isSigned) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto toDouble = [&](Value* value) {
    llvm::Type* type = value->getType()->getWithNewType(ir.getDoubleTy());
    return isSigned ? ir.CreateSIToFP(value, type) : ir.CreateUIToFP(value, type);
  };
  Value* quotient = nullptr;
  if (divisor->getType()->isVectorTy()) {
    quotient = ir.CreateFDiv(toDouble(dividend), toDouble(divisor));
  } else {
    // A 32-bit quotient is at least 2^-32 of itself below the next integer, so a reciprocal may err upwards by 2^-44.
    Value* reciprocal = ir.CreateFDiv(llvm::ConstantFP::get(ir.getDoubleTy(), 1 + 0x1p-44), toDouble(divisor));
    quotient = ir.CreateFMul(toDouble(dividend), group.splat(reciprocal));
  }
  return ir.CreateFreeze(isSigned ? ir.CreateFPToSI(quotient, dividend->getType())
                                  : ir.CreateFPToUI(quotient, dividend->getType()));
}

Value* divideOneByOne(Group& group, Instruction::BinaryOps opcode, Value* dividend, Value* divisor) {
  llvm::Type* type = dividend->getType()->getScalarType();
  Value* results = group.spill(dividend);
  Value* divisors = group.spill(divisor);
  group.forEachLane([&](Value* lane) {
    group.storeLane(
        group.ir().CreateBinOp(opcode, group.loadLane(type, results, lane), group.loadLane(type, divisors, lane)),
        results, lane);
  });
  return group.ir().CreateAlignedLoad(dividend->getType(), results, llvm::Align(64));
}

}  // namespace

Value* divideLanes(Group& group, Instruction::BinaryOps opcode, Value* dividend, Value* divisor) {
  llvm::IRBuilder<>& ir = group.ir();
  const unsigned bits = dividend->getType()->getScalarSizeInBits();
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value* divisors = divisor->getType()->isVectorTy() ? divisor : group.splat(divisor);
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(divisor);
      constant != nullptr && !constant->isZero() && !constant->isMinusOne() &&
      (bits <= 32 || constant->getValue().isPowerOf2())) {
    return ir.CreateBinOp(opcode, dividend, divisors);
  }
  const auto finish = [&](Value* quotient) {
    const bool wantsQuotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
    return wantsQuotient ? quotient : ir.CreateSub(dividend, ir.CreateMul(quotient, divisors));
  };
  if (bits <= 32) return finish(quotientByDoubles(group, dividend, divisor, isSigned));

  Value* limit = llvm::ConstantInt::get(dividend->getType(), uint64_t{1} << 31);
  const auto narrow = [&](Value* value) { return ir.CreateTrunc(value, value->getType()->getWithNewBitWidth(32)); };
  return group.choose(
      group.allActive(ir.CreateICmpULT(ir.CreateOr(dividend, divisors), limit)), Odds::Even,
      [&] {
        return ir::Values{finish(
            ir.CreateZExt(quotientByDoubles(group, narrow(dividend), narrow(divisor), true), dividend->getType()))};
      },
      [&] { return ir::Values{divideOneByOne(group, opcode, dividend, divisors)}; })[0];
}

Value* convertSaturating(Group& group, Value* values, llvm::Type* integer, bool isSigned) {
  llvm::IRBuilder<>& ir = group.ir();
  if (values->getType()->getScalarSizeInBits() < 32) values = ir.CreateFPExt(values, group.vectorOf(ir.getFloatTy()));
  llvm::Type* type = group.vectorOf(integer);
  const int bits = integer->getIntegerBitWidth();
  const auto real = [&](double value) { return llvm::ConstantFP::get(values->getType(), value); };
  const double bound = std::ldexp(1.0, isSigned ? bits - 1 : bits);
  Value* result = ir.CreateFreeze(isSigned ? ir.CreateFPToSI(values, type) : ir.CreateFPToUI(values, type));
  const llvm::APInt most = isSigned ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits);
  result = ir.CreateSelect(ir.CreateFCmpOGE(values, real(bound)), llvm::ConstantInt::get(type, most), result);
  if (isSigned)
    result = ir.CreateSelect(ir.CreateFCmpOLT(values, real(-bound)), llvm::ConstantInt::get(type, ~most), result);
  Value* givesZero = isSigned ? ir.CreateFCmpUNO(values, values) : ir.CreateFCmpULT(values, real(0));
  return ir.CreateSelect(givesZero, llvm::Constant::getNullValue(type), result);
}

Value* inverseSquareRoot(Group& group, Value* value) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto real = [&](double number) { return llvm::ConstantFP::get(value->getType(), number); };
  const bool isFloats = value->getType()->isVectorTy() && value->getType()->getScalarType()->isFloatTy();
  Value* estimate = isFloats ? group.target().estimateInverseSquareRoot(ir, value) : nullptr;
  if (estimate == nullptr) return ir.CreateFDiv(real(1), ir.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, value));
  const auto fma = [&](Value* a, Value* b, Value* c) {
    return ir.CreateIntrinsic(llvm::Intrinsic::fma, {value->getType()}, {a, b, c});
  };
  // One step of Newton's method. For a zero or an infinity the error is NaN; then any finite one keeps the estimate.
  Value* error = fma(ir.CreateFNeg(ir.CreateFMul(value, estimate)), ir.CreateFMul(estimate, real(0.5)), real(0.5));
  error = ir.CreateSelect(ir.CreateFCmpOLT(error, real(0.5)), error, real(0.5));
  return fma(estimate, error, estimate);
}

Value* powerOfTwo(Group& group, Value* x, bool flushes) {
  llvm::IRBuilder<>& ir = group.ir();
  const Target& target = group.target();
  if (!target.scales() || !x->getType()->isVectorTy() || group.width() % target.registerLanes() != 0)
    return ir::spellOutExp2(ir, x, flushes);
  Value* isZero = ir.CreateFCmpOLT(x, llvm::ConstantFP::get(x->getType(), flushes ? -126 : -151));
  return target.scale(ir, ir::significandOfExp2(ir, x), x, isZero);
}

Value* dotOfBytes(Group& group, const ir::Operation& dot) {
  const bool varies = group.shape(dot.call()).isVarying();
  ir::Values operands;
  for (Value* operand : dot.operands()) operands.push_back(varies ? group.lanes(operand) : group.held(operand));
  const auto bytesOf = [&](unsigned side) -> Target::Bytes {
    const bool isSmall =
        llvm::MaskedValueIsZero(dot.operand(side), llvm::APInt(32, 0x8080'8080), dot.call()->getDataLayout());
    const bool isSigned = (dot.detail() >> side & 1) != 0;
    return {operands[side], isSmall || isSigned, isSmall || !isSigned};
  };
  const bool fillsRegisters =
      operands[2]->getType()->isVectorTy() && group.width() % group.target().registerLanes() == 0;
  Value* sum = fillsRegisters ? group.target().dotOfBytes(group.ir(), bytesOf(0), bytesOf(1), operands[2]) : nullptr;
  return sum != nullptr ? sum : ir::spellOutDot(group.ir(), dot.detail(), operands);
}

Value* permute(Group& group, Value* values, Value* sources) {
  llvm::IRBuilder<>& ir = group.ir();
  sources = ir.CreateAnd(sources, abi::kWarpSize - 1);
  if (const auto* known = llvm::dyn_cast<llvm::ConstantDataVector>(sources)) {
    llvm::SmallVector<int, abi::kWarpSize> order;
    for (unsigned lane = 0; lane < abi::kWarpSize; ++lane) order.push_back(known->getElementAsInteger(lane));
    return ir.CreateShuffleVector(values, order);
  }
  if (Value* permuted = group.target().permute(ir, values, sources)) return permuted;
  Value* from = group.spill(values);
  Value* results = group.spill(sources);
  llvm::Type* word = ir.getInt32Ty();
  group.forEachLane([&](Value* lane) {
    group.storeLane(group.loadLane(word, from, group.loadLane(word, results, lane)), results, lane);
  });
  return ir.CreateAlignedLoad(values->getType(), results, llvm::Align(64));
}

}  // namespace heddle::widen
