// The functions that libclc computes within CUDA's error bounds. Its tan, sinh and cosh are left out because
// they read their tables at misaligned addresses or, for a NaN, out of bounds.
#include "toolchain/math/exports.h"

// OpenCL C's built-in functions have the symbols of C++ overloads.
#define HEDDLE_FROM_LIBCLC(Real, name, symbol, result) \
  Real libclc_##name(Real x) asm(symbol);              \
  extern "C" Real name(Real x) { return result; }
#define HEDDLE_DOUBLE(length, name) HEDDLE_FROM_LIBCLC(double, name, "_Z" #length #name "d", libclc_##name(x))
/// The result has the sign of the argument, which libclc loses for -0.
#define HEDDLE_SIGNED(length, name) \
  HEDDLE_FROM_LIBCLC(double, name, "_Z" #length #name "d", copysign(libclc_##name(x), x))
#define HEDDLE_FLOAT(length, name) HEDDLE_FROM_LIBCLC(float, name##f, "_Z" #length #name "f", libclc_##name##f(x))

HEDDLE_DOUBLE(4, asin)
HEDDLE_DOUBLE(4, acos)
HEDDLE_SIGNED(4, atan)
HEDDLE_DOUBLE(4, tanh)
HEDDLE_DOUBLE(5, asinh)
HEDDLE_DOUBLE(5, acosh)
HEDDLE_DOUBLE(5, atanh)
HEDDLE_SIGNED(5, expm1)
HEDDLE_DOUBLE(5, log1p)
HEDDLE_DOUBLE(4, cbrt)
HEDDLE_SIGNED(3, erf)
HEDDLE_DOUBLE(6, lgamma)

HEDDLE_FLOAT(5, asinh)
HEDDLE_FLOAT(5, acosh)
HEDDLE_FLOAT(5, atanh)
HEDDLE_FLOAT(5, expm1)
HEDDLE_FLOAT(5, log1p)
HEDDLE_FLOAT(4, cbrt)
HEDDLE_THROUGH_DOUBLE(lgamma)

double libclc_atan2(double y, double x) asm("_Z5atan2dd");
extern "C" double atan2(double y, double x) { return libclc_atan2(y, x); }
