/* Complex numbers as the numerical libraries take them, and their arithmetic on the host and the device. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#ifndef __CUDACC_RTC__
#include <math.h>
#endif

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define HEDDLE_COMPLEX_FUNCTION __host__ __device__ static __inline__

/* `f` is the suffix of each function's name, as in <math.h>. */
#define HEDDLE_COMPLEX_ARITHMETIC(Complex, Real, f)                                                                    \
  HEDDLE_COMPLEX_FUNCTION Complex make_##Complex(Real real, Real imaginary) {                                          \
    Complex z = {real, imaginary};                                                                                     \
    return z;                                                                                                          \
  }                                                                                                                    \
  HEDDLE_COMPLEX_FUNCTION Real cuCreal##f(Complex z) { return z.x; }                                                   \
  HEDDLE_COMPLEX_FUNCTION Real cuCimag##f(Complex z) { return z.y; }                                                   \
  HEDDLE_COMPLEX_FUNCTION Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                                     \
  HEDDLE_COMPLEX_FUNCTION Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                           \
  HEDDLE_COMPLEX_FUNCTION Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); }     \
  HEDDLE_COMPLEX_FUNCTION Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); }     \
  HEDDLE_COMPLEX_FUNCTION Complex cuCmul##f(Complex a, Complex b) {                                                    \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                               \
  }                                                                                                                    \
  HEDDLE_COMPLEX_FUNCTION Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  HEDDLE_COMPLEX_FUNCTION Complex cuCdiv##f(Complex a, Complex b) {                                                    \
    const Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y)); /* Keeps the squares in range. */                            \
    const Complex divisor = {b.x * scale, -b.y * scale};                                                               \
    const Complex product = cuCmul##f(make_##Complex(a.x * scale, a.y * scale), divisor);                              \
    const Real inverse = 1 / (divisor.x * divisor.x + divisor.y * divisor.y);                                          \
    return make_##Complex(product.x * inverse, product.y * inverse);                                                   \
  }

HEDDLE_COMPLEX_ARITHMETIC(cuFloatComplex, float, f)
HEDDLE_COMPLEX_ARITHMETIC(cuDoubleComplex, double, )

HEDDLE_COMPLEX_FUNCTION cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
HEDDLE_COMPLEX_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
HEDDLE_COMPLEX_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}

#undef HEDDLE_COMPLEX_ARITHMETIC
#undef HEDDLE_COMPLEX_FUNCTION

#endif
