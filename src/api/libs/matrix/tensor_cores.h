// Products of halves or bfloat16, summed as `mma` and `wgmma` sum them. On a GPU, a kernel that goes through k in order
// gets cuBLAS's very bits, and tests count on that.
#pragma once

#include "api/libs/matrix/matrix.h"

namespace heddle::libs {

/// a b, column after column. It follows HEDDLE_NUMERICS.
std::vector<float> sumAsTensorCores(const Matrix& a, const Matrix& b, bool sumsAreHalves);

}  // namespace heddle::libs
