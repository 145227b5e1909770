// threadIdx, blockIdx, blockDim, gridDim and warpSize. heddle's compiler turns their uses into reads of special
// registers.
#pragma once

#include <heddle/attributes.h>
#include <vector_types.h>

#ifdef __CUDA_ARCH__
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
#else
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
#endif
static constexpr int warpSize = 32;
