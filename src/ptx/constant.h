// Literals and constant expressions. Private to this folder.
#pragma once

#include <cstdint>

#include "ptx/lexer.h"
#include "ptx/type.h"

namespace heddle::ptx {

struct Constant {
  Type type = Type::S64;  ///< S64, F32 or F64.
  int64_t bits = 0;
  bool isUnsigned = false;  ///< Of an integer. It matters only within an expression.

  /// Its bits as a value of `target`. A float keeps its bits in an untyped or integer place.
  uint64_t bitsAs(Type target) const;
};

/// C's operators and the casts (.s64) and (.u64), on integers of 64 bits. Doubles take arithmetic and comparisons.
Constant parseConstant(Lexer& lexer);

/// One literal, from 0 to `most`.
uint64_t parseCount(Lexer& lexer, uint64_t most = UINT32_MAX);

/// The `+ 8` or `- 8` that may follow a name, or 0.
int64_t parseOffset(Lexer& lexer);

}  // namespace heddle::ptx
