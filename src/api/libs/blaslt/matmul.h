// Products and sums of matrices, and the queries that tell whether a product would be accepted.
#pragma once

#include <cublasLt.h>

#include "support/error.h"

namespace heddle::libs::lt {

using LayoutHandle = cublasLtMatrixLayout_t;

Status matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void* alpha, const void* a,
              LayoutHandle layoutA, const void* b, LayoutHandle layoutB, const void* beta, const void* c,
              LayoutHandle layoutC, void* d, LayoutHandle layoutD, const cublasLtMatmulAlgo_t* algorithm,
              void* workspace, size_t workspaceBytes, cudaStream_t stream);
Status transform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t descriptor, const void* alpha, const void* a,
                 LayoutHandle layoutA, const void* beta, const void* b, LayoutHandle layoutB, void* c,
                 LayoutHandle layoutC, cudaStream_t stream);
Status checkAlgorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                      LayoutHandle c, LayoutHandle d, const cublasLtMatmulAlgo_t* algorithm,
                      cublasLtMatmulHeuristicResult_t* result);
Status chooseAlgorithms(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                        LayoutHandle c, LayoutHandle d, cublasLtMatmulPreference_t preference, int capacity,
                        cublasLtMatmulHeuristicResult_t* results, int* count);

}  // namespace heddle::libs::lt
