// The element types that a product may have, and where a GPU's tensor cores round.
#pragma once

#include <cublas_api.h>

#include <span>

#include "support/error.h"

namespace heddle::libs {

enum class Precision {
  Full,
  /// The factors are rounded to TF32.
  Tf32,
  /// The sum is rounded to a half after every 16 terms.
  HalfSums,
};

/// The type of alpha and beta in a product of that precision, or a failure if cuBLAS has no such product.
Result<cudaDataType> scaleType(cublasComputeType_t compute, cudaDataType factors, cudaDataType result);

Precision precisionOf(cublasComputeType_t compute, cudaDataType factors, cublasMath_t mode = CUBLAS_DEFAULT_MATH);

/// Both round to nearest, with ties to even.
void roundToTf32(std::span<float> values);
void roundToHalf(std::span<float> values);

}  // namespace heddle::libs
