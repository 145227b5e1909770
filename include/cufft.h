/* cuFFT: Fourier transforms in one to three dimensions. They are not normalised. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "heddle/runtime/declare.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 0
#define CUFFT_VERSION (CUFFT_VER_MAJOR * 1000 + CUFFT_VER_MINOR * 100 + CUFFT_VER_PATCH)

/* The sign of the exponent. */
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

/* X(name, value) */
#define HEDDLE_FFT_RESULTS(X)            \
  X(CUFFT_SUCCESS, 0)                    \
  X(CUFFT_INVALID_PLAN, 1)               \
  X(CUFFT_ALLOC_FAILED, 2)               \
  X(CUFFT_INVALID_TYPE, 3)               \
  X(CUFFT_INVALID_VALUE, 4)              \
  X(CUFFT_INTERNAL_ERROR, 5)             \
  X(CUFFT_EXEC_FAILED, 6)                \
  X(CUFFT_SETUP_FAILED, 7)               \
  X(CUFFT_INVALID_SIZE, 8)               \
  X(CUFFT_UNALIGNED_DATA, 9)             \
  X(CUFFT_INCOMPLETE_PARAMETER_LIST, 10) \
  X(CUFFT_INVALID_DEVICE, 11)            \
  X(CUFFT_PARSE_ERROR, 12)               \
  X(CUFFT_NO_WORKSPACE, 13)              \
  X(CUFFT_NOT_IMPLEMENTED, 14)           \
  X(CUFFT_LICENSE_ERROR, 15)             \
  X(CUFFT_NOT_SUPPORTED, 16)             \
  X(CUFFT_MISSING_DEPENDENCY, 17)        \
  X(CUFFT_NVRTC_FAILURE, 18)             \
  X(CUFFT_NVJITLINK_FAILURE, 19)         \
  X(CUFFT_NVSHMEM_FAILURE, 20)

#define HEDDLE_STATUS(name, value) name = value,
typedef enum cufftResult_t { HEDDLE_FFT_RESULTS(HEDDLE_STATUS) } cufftResult;
#undef HEDDLE_STATUS

/* R and C are real and complex floats, and D and Z real and complex doubles. */
typedef enum cufftType_t {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c,
} cufftType;

typedef enum {
  NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1,
  NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS = 2,
} cufftProperty;

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef int cufftHandle;

HEDDLE_BEGIN_API

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftGetVersion(int* version);
cufftResult cufftGetProperty(libraryPropertyType type, int* value);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);

/* Each of these is cufftCreate and then cufftMakePlan. The last dimension varies fastest. */
cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch);
cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type);
cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type);
cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inputEmbed, int inputStride, int inputDistance,
                          int* outputEmbed, int outputStride, int outputDistance, cufftType type, int batch);

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* workBytes);
cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* workBytes);
cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* workBytes);
cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* inputEmbed, int inputStride, int inputDistance,
                              int* outputEmbed, int outputStride, int outputDistance, cufftType type, int batch,
                              size_t* workBytes);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inputEmbed, long long inputStride,
                                long long inputDistance, long long* outputEmbed, long long outputStride,
                                long long outputDistance, cufftType type, long long batch, size_t* workBytes);

/* The size of a work area. The CPU device needs none. */
cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t* workBytes);
cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t* workBytes);
cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t* workBytes);
cufftResult cufftEstimateMany(int rank, int* n, int* inputEmbed, int inputStride, int inputDistance, int* outputEmbed,
                              int outputStride, int outputDistance, cufftType type, int batch, size_t* workBytes);
cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* workBytes);
cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* workBytes);
cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* workBytes);
cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* n, int* inputEmbed, int inputStride, int inputDistance,
                             int* outputEmbed, int outputStride, int outputDistance, cufftType type, int batch,
                             size_t* workBytes);
cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inputEmbed, long long inputStride,
                               long long inputDistance, long long* outputEmbed, long long outputStride,
                               long long outputDistance, cufftType type, long long batch, size_t* workBytes);
cufftResult cufftGetSize(cufftHandle plan, size_t* workBytes);
cufftResult cufftSetWorkArea(cufftHandle plan, void* workArea);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int automatic);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output);

#define HEDDLE_WITHOUT_XT
#define HEDDLE_TABLE "cufft.def"
#define HEDDLE_TABLE_STATUS cufftResult
#include "heddle/libs/declare_refused.h"
#undef HEDDLE_WITHOUT_XT

HEDDLE_END_API

#endif
