#include "engine/ir/spelling.h"

namespace heddle::ir {
namespace {

llvm::Value* floorOf(Builder& ir, llvm::Value* x) { return ir.CreateUnaryIntrinsic(llvm::Intrinsic::floor, x); }

/// A minimax polynomial from 0 to 1. Its pairs of terms are worked out side by side.
llvm::Value* exp2OfFraction(Builder& ir, llvm::Value* x) {
  const auto real = [&](double number) { return llvm::ConstantFP::get(x->getType(), number); };
  const auto fma = [&](llvm::Value* a, llvm::Value* b, llvm::Value* c) {
    return ir.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, {a, b, c});
  };
  llvm::Value* square = ir.CreateFMul(x, x);
  llvm::Value* high = fma(real(0.00186713011), x, real(0.00901703022));
  llvm::Value* upper = fma(high, square, fma(real(0.0557999132), x, real(0.24016445)));
  return fma(upper, square, fma(real(0.693151312), x, real(1)));
}

}  // namespace

llvm::Value* spellOutDot(Builder& ir, uint32_t detail, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Value* sum = operands[2];
  for (unsigned above = 0; above < 32; above += 8) {
    const auto byteOf = [&](unsigned side) {
      llvm::Value* highest = ir.CreateShl(operands[side], above);
      return (detail >> side & 1) != 0 ? ir.CreateAShr(highest, 24) : ir.CreateLShr(highest, 24);
    };
    llvm::Value* left = byteOf(0);
    sum = ir.CreateAdd(sum, ir.CreateMul(left, byteOf(1)));
  }
  return sum;
}

llvm::Value* significandOfExp2(Builder& ir, llvm::Value* x) {
  return exp2OfFraction(ir, ir.CreateFSub(x, floorOf(ir, x)));
}

llvm::Value* spellOutExp2(Builder& ir, llvm::Value* x, bool flushes) {
  llvm::Type* type = x->getType();
  const auto real = [&](double number) { return llvm::ConstantFP::get(type, number); };
  if (!flushes) {
    llvm::Value* isSmall = ir.CreateFCmpOLT(x, real(-126));
    llvm::Value* scaled = spellOutExp2(ir, ir.CreateSelect(isSmall, ir.CreateFAdd(x, real(32)), x), true);
    return ir.CreateFMul(scaled, ir.CreateSelect(isSmall, real(0x1p-32), real(1)));
  }
  // The exponent fields 0 and 255 give the underflow and the overflow.
  x = ir.CreateSelect(ir.CreateFCmpOLT(x, real(-127)), real(-127), x);
  x = ir.CreateSelect(ir.CreateFCmpOGT(x, real(128)), real(128), x);
  llvm::Value* whole = floorOf(ir, x);
  llvm::Value* field =
      ir.CreateBitCast(ir.CreateFAdd(whole, real(0x1p23 + 127)), type->getWithNewType(ir.getInt32Ty()));
  llvm::Value* power = ir.CreateBitCast(ir.CreateShl(field, 23), type);
  return ir.CreateFMul(power, exp2OfFraction(ir, ir.CreateFSub(x, whole)));
}

}  // namespace heddle::ir
