// Tells the driver how much a product computes, for its predicted time.
#pragma once

#include "api/client/driver.h"
#include "api/libs/matrix/matrix.h"

namespace heddle::libs {

/// Call it just before the launch of `count` products of `a` into `result`.
inline void describeProduct(const Shape& a, const Shape& result, int64_t count) {
  const bool isComplex = a.type == CUDA_C_32F || a.type == CUDA_C_64F;
  if (const HeddleExtension* driver = client::extension())
    driver->describeArithmetic((isComplex ? 8.0 : 2.0) * a.columns * result.rows * result.columns * count,
                               (isComplex ? 4 : 8) * sizeOf(a.type));
}

}  // namespace heddle::libs
