// The functions of integers that libclc lacks, or has in a form that does not serve.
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

// LLVM 19 makes any load of 16 bytes in one vector an aligned one, so these are two loads of 8.
#define LOAD_16(T, Space)                                                \
  BUILTIN T##16 vload16(size_t index, const Space T* from) {             \
    return (T##16)(vload8(2 * index, from), vload8(2 * index + 1, from)); \
  }
#define LOADS_16(T) LOAD_16(T, private) LOAD_16(T, global) LOAD_16(T, local) LOAD_16(T, constant)

LOADS_16(char)
LOADS_16(uchar)
