// The integer functions that libclc lacks, or has in a form that hides an index's stride.
#include "builtins.h"

#define MAD_HI(T, n) \
  BUILTIN T##n mad_hi(T##n x, T##n y, T##n z) { return mul_hi(x, y) + z; }
#define OF_BOTH_SIGNS(T)                                                    \
  EACH_SIZE(MAD_HI, T)                                                      \
  EACH_SIZE(MAD_HI, u##T)                                                   \
  ELEMENTWISE_1(ctz, u##T, u##T, __builtin_ctzg(x, (int)sizeof x * 8))      \
  ELEMENTWISE_1(ctz, T, T, ctz((u##T)x))

OF_BOTH_SIGNS(char)
OF_BOTH_SIGNS(short)
OF_BOTH_SIGNS(int)
OF_BOTH_SIGNS(long)

// Their result is left open for operands of more than 24 bits.
ELEMENTWISE_2(mul24, uint, uint, uint, x * y)
ELEMENTWISE_2(mul24, int, int, int, (uint)x * (uint)y)
ELEMENTWISE_3(mad24, uint, x * y + z)
ELEMENTWISE_3(mad24, int, (uint)x * (uint)y + (uint)z)
