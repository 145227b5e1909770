/* cuFFT's plans with element types as arguments. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

HEDDLE_BEGIN_API

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inputEmbed, long long inputStride,
                                long long inputDistance, cudaDataType inputType, long long* outputEmbed,
                                long long outputStride, long long outputDistance, cudaDataType outputType,
                                long long batch, size_t* workBytes, cudaDataType executionType);
cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* n, long long* inputEmbed, long long inputStride,
                               long long inputDistance, cudaDataType inputType, long long* outputEmbed,
                               long long outputStride, long long outputDistance, cudaDataType outputType,
                               long long batch, size_t* workBytes, cudaDataType executionType);
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction);

#include "heddle/libs/fft_refused.h"

#define HEDDLE_TABLE "cufft.def"
#define HEDDLE_TABLE_STATUS cufftResult
#include "heddle/libs/declare_refused.h"

HEDDLE_END_API

#endif
