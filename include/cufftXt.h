/* cuFFT's plans with element types as arguments, on several devices, or with callbacks. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cudalibxt.h"
#include "cufft.h"

typedef enum {
  CUFFT_XT_FORMAT_INPUT = 0,
  CUFFT_XT_FORMAT_OUTPUT = 1,
  CUFFT_XT_FORMAT_INPLACE = 2,
  CUFFT_XT_FORMAT_INPLACE_SHUFFLED = 3,
  CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED = 4,
  CUFFT_XT_FORMAT_DISTRIBUTED_INPUT = 5,
  CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT = 6,
  CUFFT_FORMAT_UNDEFINED = 7,
} cufftXtSubFormat;

typedef enum {
  CUFFT_COPY_HOST_TO_DEVICE = 0,
  CUFFT_COPY_DEVICE_TO_HOST = 1,
  CUFFT_COPY_DEVICE_TO_DEVICE = 2,
  CUFFT_COPY_UNDEFINED = 3,
} cufftXtCopyType;

typedef enum {
  CUFFT_QUERY_1D_FACTORS = 0,
  CUFFT_QUERY_UNDEFINED = 1,
} cufftXtQueryType;

typedef enum {
  CUFFT_WORKAREA_MINIMAL = 0,
  CUFFT_WORKAREA_USER = 1,
  CUFFT_WORKAREA_PERFORMANCE = 2,
} cufftXtWorkAreaPolicy;

typedef enum {
  CUFFT_CB_LD_COMPLEX = 0,
  CUFFT_CB_LD_COMPLEX_DOUBLE = 1,
  CUFFT_CB_LD_REAL = 2,
  CUFFT_CB_LD_REAL_DOUBLE = 3,
  CUFFT_CB_ST_COMPLEX = 4,
  CUFFT_CB_ST_COMPLEX_DOUBLE = 5,
  CUFFT_CB_ST_REAL = 6,
  CUFFT_CB_ST_REAL_DOUBLE = 7,
  CUFFT_CB_UNDEFINED = 8,
} cufftXtCallbackType;

/* Device functions that stand for a transform's loads and stores. */
#define HEDDLE_FFT_CALLBACKS(letter, T)                                                                         \
  typedef T (*cufftCallbackLoad##letter)(void* input, size_t offset, void* data, void* shared);                 \
  typedef void (*cufftCallbackStore##letter)(void* output, size_t offset, T element, void* data, void* shared); \
  typedef T (*cufftJITCallbackLoad##letter)(void* input, unsigned long long offset, void* data, void* shared);  \
  typedef void (*cufftJITCallbackStore##letter)(void* output, unsigned long long offset, T element, void* data, \
                                                void* shared);
HEDDLE_FFT_CALLBACKS(C, cufftComplex)
HEDDLE_FFT_CALLBACKS(Z, cufftDoubleComplex)
HEDDLE_FFT_CALLBACKS(R, cufftReal)
HEDDLE_FFT_CALLBACKS(D, cufftDoubleReal)
#undef HEDDLE_FFT_CALLBACKS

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

#define HEDDLE_TABLE "cufft.def"
#define HEDDLE_TABLE_STATUS cufftResult
#include "heddle/libs/declare_refused.h"

HEDDLE_END_API

#endif
