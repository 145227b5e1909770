// Directed rounding as arithmetic. The CPU always rounds to nearest; what it rounded away tells whether the wanted
// result is that one or its neighbour.
#pragma once

#include "engine/lift/instruction.h"
#include "engine/lift/value.h"

namespace heddle::lift {

/// Odd truncates and then sets the last bit of an inexact result. A second rounding, to a format that is at least two
/// bits narrower, then gives what one rounding would.
enum class Rounding : uint8_t { Nearest, Zero, Down, Up, Odd };

/// From .rn, .rz, .rm or .rp.
std::optional<Rounding> takeRounding(const Instruction& inst);

/// `nearest` holds a float of any format, perhaps as an integer. The flags compare its magnitude with the exact one.
Value adjust(Value nearest, Value isTooLarge, Value isTooSmall, Rounding rounding);

/// A double as a float.
Value narrowToFloat(Value wide, Rounding rounding);
/// An integer as a float of `width` bits.
Value integerToFloat(Value integer, bool isSigned, unsigned width, Rounding rounding);

// These take floats or doubles.
Value roundedSum(Value a, Value b, Rounding rounding);
Value roundedProduct(Value a, Value b, Rounding rounding);
Value roundedFma(Value a, Value b, Value c, Rounding rounding);
Value roundedQuotient(Value a, Value b, Rounding rounding);
Value roundedRoot(Value a, Rounding rounding);

/// `a * b + c` rounded to odd, for floats whose product is exact.
Value oddFmaOfShortFloats(Value a, Value b, Value c);

}  // namespace heddle::lift
