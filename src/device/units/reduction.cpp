#include "device/units/reduction.h"

#include <atomic>
#include <cstring>

#include "device/execute/block_memory.h"
#include "support/narrow_floats.h"

namespace heddle::device {
namespace {

using enum abi::AtomicKind;

template <class Bits>
Bits sumOfFloats(Bits old, Bits value, bool flushes) {
  if constexpr (sizeof(Bits) == sizeof(double)) {
    return std::bit_cast<Bits>(std::bit_cast<double>(old) + std::bit_cast<double>(value));
  } else {
    const auto flushed = [&](uint32_t bits) {
      return flushes && (bits & 0x7f80'0000) == 0 ? bits & 0x8000'0000 : bits;
    };
    const float sum = std::bit_cast<float>(flushed(old)) + std::bit_cast<float>(flushed(value));
    return static_cast<Bits>(std::isnan(sum) ? 0x7fff'ffff : flushed(std::bit_cast<uint32_t>(sum)));
  }
}

/// A NaN loses, and so does the zero of the wrong sign.
float extremeOf(float one, float other, bool wantsLeast) {
  if (std::isnan(one) || std::isnan(other)) return std::isnan(one) ? other : one;
  return (one == other ? std::signbit(one) : one < other) == wantsLeast ? one : other;
}

template <class Bits>
Bits combined(const Reduction& reduction, Bits old, Bits value) {
  using Signed = std::make_signed_t<Bits>;
  switch (reduction.kind) {
    case Add:
      return old + value;
    case And:
      return old & value;
    case Or:
      return old | value;
    case Xor:
      return old ^ value;
    case MinSigned:
      return std::min<Signed>(old, value);
    case MaxSigned:
      return std::max<Signed>(old, value);
    case MinUnsigned:
      return std::min(old, value);
    case MaxUnsigned:
      return std::max(old, value);
    case Increment:
      return old >= value ? 0 : old + 1;
    case Decrement:
      return old == 0 || old > value ? value : old - 1;
    case AddFloat:
      return sumOfFloats(old, value, reduction.flushesSubnormals);
    case AddHalf:
      return toHalf(halfToFloat(old) + halfToFloat(value));
    case AddBfloat:
      return toBfloat(bfloatToFloat(old) + bfloatToFloat(value));
    case MinHalf:
    case MaxHalf:
      return toHalf(extremeOf(halfToFloat(old), halfToFloat(value), reduction.kind == MinHalf));
    case MinBfloat:
    case MaxBfloat:
      return toBfloat(extremeOf(bfloatToFloat(old), bfloatToFloat(value), reduction.kind == MinBfloat));
    default:
      return value;
  }
}

template <class Bits>
void applyTo(const Reduction& reduction, std::byte* target, const std::byte* source, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += sizeof(Bits)) {
    Bits value = 0;
    std::memcpy(&value, source + at, sizeof value);
    const std::atomic_ref element(*reinterpret_cast<Bits*>(target + at));
    Bits old = element.load(std::memory_order_relaxed);
    while (!element.compare_exchange_weak(old, combined(reduction, old, value), std::memory_order_relaxed)) continue;
  }
}

}  // namespace

Reduction Reduction::of(abi::TensorReduction operation, abi::TensorElement element) {
  using Element = abi::TensorElement;
  using Operation = abi::TensorReduction;
  const bool isSigned = element == Element::S32 || element == Element::S64;
  const bool isInteger = isSigned || element == Element::U32 || element == Element::U64;
  const auto made = [&](bool isLegal, abi::AtomicKind kind) {
    if (!isLegal) throw UnitFault{abi::Fault::IllegalInstruction, 0};
    return Reduction{kind, abi::bytesOf(element), element == Element::F32Ftz || element == Element::Tf32Ftz};
  };
  const bool isHalf = element == Element::F16, isNarrow = isHalf || element == Element::Bf16;
  switch (operation) {
    case Operation::Add:
      return made(isNarrow || abi::bytesOf(element) >= 4, isNarrow    ? (isHalf ? AddHalf : AddBfloat)
                                                          : isInteger ? Add
                                                                      : AddFloat);
    case Operation::Min:
      return made(isNarrow || isInteger, isNarrow   ? (isHalf ? MinHalf : MinBfloat)
                                         : isSigned ? MinSigned
                                                    : MinUnsigned);
    case Operation::Max:
      return made(isNarrow || isInteger, isNarrow   ? (isHalf ? MaxHalf : MaxBfloat)
                                         : isSigned ? MaxSigned
                                                    : MaxUnsigned);
    case Operation::Increment:
      return made(element == Element::U32, Increment);
    case Operation::Decrement:
      return made(element == Element::U32, Decrement);
    default:
      return made(isInteger && element != Element::S64, operation == Operation::And  ? And
                                                        : operation == Operation::Or ? Or
                                                                                     : Xor);
  }
}

void Reduction::apply(std::byte* target, const std::byte* source, uint32_t bytes) const {
  if (elementBytes == 2) return applyTo<uint16_t>(*this, target, source, bytes);
  elementBytes == 4 ? applyTo<uint32_t>(*this, target, source, bytes) : applyTo<uint64_t>(*this, target, source, bytes);
}

}  // namespace heddle::device
