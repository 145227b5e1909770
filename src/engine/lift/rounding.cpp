#include "engine/lift/rounding.h"

#include <cmath>
#include <limits>

namespace heddle::lift {
namespace {

/// Below this, what a product of doubles rounds away may itself underflow, so the operands are scaled first.
constexpr double kTiny = 0x1p-900;
constexpr double kScale = 0x1p600;

Value isFinite(Value a) { return magnitude(a) < std::numeric_limits<double>::infinity(); }

/// `a + b - sum`, exactly (Dekker). With the larger operand first, nothing overflows on the way.
Value errorOfSum(Value a, Value b, Value sum) {
  const Value isOrdered = magnitude(a) >= magnitude(b);
  return select(isOrdered, b, a) - (sum - select(isOrdered, a, b));
}

/// Has the sign of `a * b + c - nearest`, for doubles (Boldo and Muller).
Value errorOfFma(Value a, Value b, Value c, Value nearest) {
  const Value size = magnitude(a * b);
  const Value isTiny = size < kTiny;
  const Value isHuge = (size > 0x1p1000) & (magnitude(c) > 1);
  const Value isSwamped = isTiny & (magnitude(c) > 0x1p-700) & isFinite(c);
  const Value scaleA = select(isTiny, a.like(kScale), select(isHuge, a.like(0.25), 1));
  const Value scaleB = select(isTiny, a.like(kScale), 1);
  a = a * scaleA;
  b = b * scaleB;
  c = select(~isSwamped, c * scaleA * scaleB, 0);
  nearest = select(~isSwamped, nearest * scaleA * scaleB, 0);

  const Value high = a * b;
  const Value low = fma(a, b, -high);
  const Value tail = c + low;
  const Value head = high + tail;
  return ((head - nearest) + errorOfSum(high, tail, head)) + errorOfSum(c, low, tail);
}

/// `error` has the sign of the exact result minus `nearest`, or is NaN if an operand is not finite.
Value correct(Value nearest, Value error, Value operandsAreFinite, Rounding rounding) {
  const Value outwards = select(nearest.isNegative(), -error, error);
  const Value overflows = operandsAreFinite & ~isFinite(nearest);
  return adjust(nearest, overflows | (outwards < 0), ~overflows & (outwards > 0), rounding);
}

Value oddSum(Value a, Value b) {
  const Value sum = a + b;
  return correct(sum, errorOfSum(a, b, sum), a.with(a.builder().getFalse()), Rounding::Odd);
}

}  // namespace

std::optional<Rounding> takeRounding(const Instruction& inst) {
  const std::optional<size_t> choice = inst.take({"rn", "rz", "rm", "rp"});
  return choice ? std::optional(static_cast<Rounding>(*choice)) : std::nullopt;
}

Value adjust(Value nearest, Value isTooLarge, Value isTooSmall, Rounding rounding) {
  if (rounding == Rounding::Nearest) return nearest;
  const unsigned width = nearest.width();
  const Value truncated = nearest.bits() - isTooLarge.resized(width);
  const Value isInexact = isTooLarge | isTooSmall;
  if (rounding == Rounding::Zero) return truncated.as(nearest.type());
  if (rounding == Rounding::Odd) return (truncated | isInexact.resized(width)).as(nearest.type());
  const Value goesOutwards = rounding == Rounding::Down ? nearest.isNegative() : ~nearest.isNegative();
  return (truncated + (isInexact & goesOutwards).resized(width)).as(nearest.type());
}

Value narrowToFloat(Value wide, Rounding rounding) {
  const Value nearest = wide.toFloat(32);
  const Value size = magnitude(nearest).toFloat(64);
  return adjust(nearest, size > magnitude(wide), size < magnitude(wide), rounding);
}

Value integerToFloat(Value integer, bool isSigned, unsigned width, Rounding rounding) {
  ir::Builder& builder = integer.builder();
  llvm::Type* type = width == 64 ? builder.getDoubleTy() : builder.getFloatTy();
  const auto conversion = isSigned ? llvm::Instruction::SIToFP : llvm::Instruction::UIToFP;
  const Value nearest = integer.with(builder.CreateCast(conversion, integer.get(), type));
  if (rounding == Rounding::Nearest || integer.width() < width) return nearest;
  const Value exact = isSigned ? magnitude(integer) : integer;
  const Value back =
      integer.with(builder.CreateIntrinsic(integer.type(), llvm::Intrinsic::fptoui_sat, {magnitude(nearest).get()}));
  const Value saturates = nearest >= std::ldexp(1.0, static_cast<int>(integer.width()));
  return adjust(nearest, saturates | (back > exact), back < exact, rounding);
}

// A sum that cancels is -0 when it is rounded down, so that mode is the mirror image of rounding up.
Value roundedSum(Value a, Value b, Rounding rounding) {
  if (rounding == Rounding::Down) return -roundedSum(-a, -b, Rounding::Up);
  const Value sum = a + b;
  if (rounding == Rounding::Nearest) return sum;
  return correct(sum, errorOfSum(a, b, sum), isFinite(a) & isFinite(b), rounding);
}

Value roundedProduct(Value a, Value b, Rounding rounding) {
  if (rounding == Rounding::Nearest) return a * b;
  if (a.width() == 32) return narrowToFloat(a.toFloat(64) * b.toFloat(64), rounding);
  const Value product = a * b;
  const Value scale = select(magnitude(product) < kTiny, a.like(kScale), 1);
  return correct(product, fma(a * scale, b * scale, -product * scale * scale), isFinite(a) & isFinite(b), rounding);
}

Value roundedFma(Value a, Value b, Value c, Rounding rounding) {
  if (rounding == Rounding::Nearest) return fma(a, b, c);
  if (rounding == Rounding::Down) return -roundedFma(-a, b, -c, Rounding::Up);
  if (a.width() == 32) return narrowToFloat(oddSum(a.toFloat(64) * b.toFloat(64), c.toFloat(64)), rounding);
  const Value nearest = fma(a, b, c);
  return correct(nearest, errorOfFma(a, b, c, nearest), isFinite(a) & isFinite(b) & isFinite(c), rounding);
}

// The quotient or the root of floats, as a double, is never so near to a float that it is mistaken for it.
Value roundedQuotient(Value a, Value b, Rounding rounding) {
  if (rounding == Rounding::Nearest) return a / b;
  if (a.width() == 32) return narrowToFloat(a.toFloat(64) / b.toFloat(64), rounding);
  const Value quotient = a / b;
  const Value scale = select(magnitude(a) < kTiny, a.like(kScale), 1);
  const Value remainder = fma(-quotient * scale, b, a * scale);
  const Value isOrdinary = isFinite(a) & isFinite(b) & differs(b, 0);
  return correct(quotient, select(b.isNegative(), -remainder, remainder), isOrdinary, rounding);
}

Value roundedRoot(Value a, Rounding rounding) {
  if (rounding == Rounding::Nearest) return intrinsic(llvm::Intrinsic::sqrt, {a});
  const Value root = intrinsic(llvm::Intrinsic::sqrt, {a.toFloat(64)});
  if (a.width() == 32) return narrowToFloat(root, rounding);
  const Value scale = select(a < kTiny, a.like(0x1p300), 1);
  const Value remainder = fma(-root * scale, root * scale, a * scale * scale);
  return adjust(root, remainder < 0, remainder > 0, rounding);
}

Value oddFmaOfShortFloats(Value a, Value b, Value c) {
  const Value product = a * b;
  const Value nearest = fma(a, b, c);
  return correct(nearest, errorOfSum(product, c, nearest), a.with(a.builder().getFalse()), Rounding::Odd);
}

}  // namespace heddle::lift
