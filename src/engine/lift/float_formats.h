// The narrow floating-point formats. Their values are integers in thread IR, and arithmetic on them is done in floats.
#pragma once

#include "engine/lift/lifter.h"
#include "engine/lift/rounding.h"

namespace heddle::lift {

/// A value of the scalar float type `type`, exactly, as a float; or as a double, if it is one.
Value decode(Value stored, Type type);
/// The reverse. The 8-bit formats always round to nearest and saturate.
Value encode(Value real, Type type, Rounding rounding);

/// The greatest finite value.
double largestOf(Type type);

/// Subnormals of the scalar type `type` become zeros of the same sign.
Value flushSubnormal(Value stored, Type type);
/// A double without its low 32 bits, which is all that the gross approximations read and write.
Value upperWord(Value real);
/// Gives a float NaN the bits that a GPU gives it. A double stays as it is.
Value canonicalizeNan(Value real);

/// Operand `index`, decoded: one value, or two of a packed pair. Applies .ftz.
Values readFloats(Lifter& lifter, const Instruction& inst, size_t index, Type type);
/// Applies .sat or .relu, encodes in the scalar type `type`, and applies .ftz.
Value finishFloat(const Instruction& inst, Value real, Type type, Rounding rounding = Rounding::Nearest);

/// Defines the instruction's result as `operation` of its decoded sources, for each element of its type.
void defineFloats(Lifter& lifter, const Instruction& inst, size_t sources,
                  llvm::function_ref<Value(llvm::ArrayRef<Value>)> operation);

}  // namespace heddle::lift
