// What cuBLASLt's opaque descriptors hold.
#pragma once

#include <cublasLt.h>

#include "api/libs/matrix/matrix.h"

namespace heddle::libs::lt {

struct Layout {
  cudaDataType type;
  uint64_t rows, columns;
  int64_t ld;
  cublasLtOrder_t order = CUBLASLT_ORDER_COL;
  int32_t batchCount = 1;
  int64_t batchStride = 0;
  cublasLtBatchMode_t batchMode = CUBLASLT_BATCH_MODE_STRIDED;
};

/// The value of an element type that follows from that of the result.
constexpr int32_t kDefaultType = -1;

struct Product {
  cublasComputeType_t compute;
  cudaDataType scale;
  cublasLtPointerMode_t pointerMode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t opA = CUBLAS_OP_N, opB = CUBLAS_OP_N, opC = CUBLAS_OP_N;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void *bias = nullptr, *aux = nullptr;
  int32_t biasType = kDefaultType, auxType = kDefaultType;
  int64_t biasStride = 0, auxLd = 0, auxStride = 0;
  const float *scaleA = nullptr, *scaleB = nullptr, *scaleC = nullptr, *scaleD = nullptr;
  float* largestD = nullptr;
  int32_t smCountTarget = 0;
  int8_t fastAccumulation = 0;
};

struct Transform {
  cudaDataType scale;
  cublasLtPointerMode_t pointerMode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t opA = CUBLAS_OP_N, opB = CUBLAS_OP_N;
};

/// Limits on the choice of an algorithm. The CPU device's only one meets them all.
struct Preference {
  uint32_t searchMode = 0, reductionSchemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint64_t workspaceBytes = 0, implementations = UINT64_MAX;
  uint32_t alignmentA = 256, alignmentB = 256, alignmentC = 256, alignmentD = 256;
  float waves = 0;
};

inline Layout* contents(cublasLtMatrixLayout_t layout) { return reinterpret_cast<Layout*>(layout); }
inline Product* contents(cublasLtMatmulDesc_t product) { return reinterpret_cast<Product*>(product); }
inline Transform* contents(cublasLtMatrixTransformDesc_t transform) { return reinterpret_cast<Transform*>(transform); }
inline Preference* contents(cublasLtMatmulPreference_t preference) { return reinterpret_cast<Preference*>(preference); }

}  // namespace heddle::libs::lt
