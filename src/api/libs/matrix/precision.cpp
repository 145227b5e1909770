#include "api/libs/matrix/precision.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "api/libs/matrix/element.h"

namespace heddle::libs {
namespace {

constexpr uint32_t kExponentBits = 0x7f800000;
/// TF32 and a half have this many bits of mantissa fewer than a float.
constexpr uint32_t kDroppedBits = 13;

bool multipliesInFp32(cudaDataType factors, cudaDataType result) {
  if (isFp8(factors)) return result == CUDA_R_32F || isNarrowFloat(result) || isFp8(result);
  if (result == CUDA_R_32F) return factors == CUDA_R_32F || factors == CUDA_R_8I || isNarrowFloat(factors);
  return factors == result && (isNarrowFloat(factors) || factors == CUDA_C_32F);
}

bool isTf32Forbidden() {
  static const char* const setting = std::getenv("NVIDIA_TF32_OVERRIDE");
  return setting != nullptr && std::string_view(setting) == "0";
}

}  // namespace

Result<cudaDataType> scaleType(cublasComputeType_t compute, cudaDataType factors, cudaDataType result) {
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      if (factors == CUDA_R_16F && result == factors) return CUDA_R_16F;
      break;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      if (factors == CUDA_R_8I && result == CUDA_R_32I) return CUDA_R_32I;
      if (factors == CUDA_R_8I && result == CUDA_R_8I) return CUDA_R_32F;
      break;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      if (realTypeOf(factors) == CUDA_R_64F && result == factors) return factors;
      break;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      if (multipliesInFp32(factors, result)) return isComplex(factors) ? CUDA_C_32F : CUDA_R_32F;
  }
  return notSupported("this combination of element types and compute type");
}

Precision precisionOf(cublasComputeType_t compute, cudaDataType factors, cublasMath_t mode) {
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return Precision::HalfSums;
  if (realTypeOf(factors) != CUDA_R_32F || isTf32Forbidden()) return Precision::Full;
  const unsigned allowed = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  const bool byMode =
      allowed == CUBLAS_TF32_TENSOR_OP_MATH || (allowed == CUBLAS_TENSOR_OP_MATH && !isComplex(factors));
  // An H100 takes TF32 where it is allowed a half or a bfloat16 too.
  const bool byType = compute == CUBLAS_COMPUTE_32F_FAST_TF32 || compute == CUBLAS_COMPUTE_32F_FAST_16F ||
                      compute == CUBLAS_COMPUTE_32F_FAST_16BF;
  return byType || (byMode && compute == CUBLAS_COMPUTE_32F) ? Precision::Tf32 : Precision::Full;
}

void roundToTf32(std::span<float> values) {
  constexpr uint32_t kDropped = (1U << kDroppedBits) - 1;
  for (float& value : values) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = (bits + kDropped / 2 + (bits >> kDroppedBits & 1)) & ~kDropped;
    value = std::isnan(value) ? value : std::bit_cast<float>(rounded);
  }
}

void roundToHalf(std::span<float> values) {
  constexpr float kSmallestNormal = 0x1p-14F, kLargest = 65504;
  for (float& value : values) {
    // Next to a number that is 2^13 times as large, a float keeps only the bits that a half has.
    const float size = std::abs(value);
    const auto bits = std::bit_cast<uint32_t>(std::clamp(size, kSmallestNormal, kLargest));
    const float large = std::bit_cast<float>(bits & kExponentBits) * (1U << kDroppedBits);
    const float rounded = (size + large) - large;
    value = std::copysign(rounded > kLargest ? INFINITY : rounded, value);
  }
}

}  // namespace heddle::libs
