/* The functions of cuBLAS that the CPU device refuses and that come in families. Part of cublas_api.h. */
#pragma once

typedef void (*cublasLogCallback)(const char* message);
typedef enum {
  CUBLAS_EMULATION_STRATEGY_DEFAULT,
  CUBLAS_EMULATION_STRATEGY_PERFORMANT,
  CUBLAS_EMULATION_STRATEGY_EAGER,
} cublasEmulationStrategy_t;

#define HEDDLE_SETTING(name, T)                                   \
  cublasStatus_t cublasSet##name(cublasHandle_t handle, T value); \
  cublasStatus_t cublasGet##name(cublasHandle_t handle, T* value);
HEDDLE_SETTING(EmulationStrategy, cublasEmulationStrategy_t)
HEDDLE_SETTING(EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport)
HEDDLE_SETTING(FixedPointEmulationMantissaControl, cudaEmulationMantissaControl)
HEDDLE_SETTING(FixedPointEmulationMaxMantissaBitCount, int)
HEDDLE_SETTING(FixedPointEmulationMantissaBitOffset, int)
HEDDLE_SETTING(FixedPointEmulationMantissaBitCountPointer, int*)
#undef HEDDLE_SETTING
cublasStatus_t cublasSetLoggerCallback(cublasLogCallback callback);
cublasStatus_t cublasGetLoggerCallback(cublasLogCallback* callback);
void cublasXerbla(const char* routine, int info);

#define HEDDLE_PACKING(P, T)                                                                                  \
  cublasStatus_t cublas##P##tpttr(cublasHandle_t handle, cublasFillMode_t fill, int n, const T* packed, T* a, \
                                  int lda);                                                                   \
  cublasStatus_t cublas##P##trttp(cublasHandle_t handle, cublasFillMode_t fill, int n, const T* a, int lda, T* packed);
HEDDLE_PACKING(S, float)
HEDDLE_PACKING(D, double)
HEDDLE_PACKING(C, cuComplex)
HEDDLE_PACKING(Z, cuDoubleComplex)
#undef HEDDLE_PACKING

#define HEDDLE_SYR2(name, I, T)                                                                              \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
                      const T* y, I incy, T* a, I lda);
HEDDLE_SYR2(cublasCsyr2_v2, int, cuComplex)
HEDDLE_SYR2(cublasCsyr2_v2_64, int64_t, cuComplex)
HEDDLE_SYR2(cublasZsyr2_v2, int, cuDoubleComplex)
HEDDLE_SYR2(cublasZsyr2_v2_64, int64_t, cuDoubleComplex)
#undef HEDDLE_SYR2

cublasStatus_t cublasSrotmg_v2(cublasHandle_t handle, float* d1, float* d2, float* x, const float* y,
                               float* parameters);
cublasStatus_t cublasDrotmg_v2(cublasHandle_t handle, double* d1, double* d2, double* x, const double* y,
                               double* parameters);
cublasStatus_t cublasRotgEx(cublasHandle_t handle, void* a, void* b, cudaDataType typeAB, void* c, void* s,
                            cudaDataType typeCS, cudaDataType execution);
cublasStatus_t cublasRotmgEx(cublasHandle_t handle, void* d1, cudaDataType typeD1, void* d2, cudaDataType typeD2,
                             void* x, cudaDataType typeX, const void* y, cudaDataType typeY, void* parameters,
                             cudaDataType typeParameters, cudaDataType execution);
cublasStatus_t cublasUint8gemmBias(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB,
                                   cublasOperation_t opC, int m, int n, int k, const unsigned char* a, int biasA,
                                   int lda, const unsigned char* b, int biasB, int ldb, unsigned char* c, int biasC,
                                   int ldc, int multiplier, int shift);

#ifdef __cplusplus
#define HEDDLE_NARROW_GEMV_SIZED(P, In, Out, W, I)                                                                    \
  cublasStatus_t cublas##P##gemvBatched##W(cublasHandle_t handle, cublasOperation_t op, I m, I n, const float* alpha, \
                                           const In* const* a, I lda, const In* const* x, I incx, const float* beta,  \
                                           Out* const* y, I incy, I count);                                           \
  cublasStatus_t cublas##P##gemvStridedBatched##W(cublasHandle_t handle, cublasOperation_t op, I m, I n,              \
                                                  const float* alpha, const In* a, I lda, long long strideA,          \
                                                  const In* x, I incx, long long strideX, const float* beta, Out* y,  \
                                                  I incy, long long strideY, I count);
#define HEDDLE_NARROW_GEMV(...) \
  HEDDLE_NARROW_GEMV_SIZED(__VA_ARGS__, , int) HEDDLE_NARROW_GEMV_SIZED(__VA_ARGS__, _64, int64_t)
HEDDLE_NARROW_GEMV(HSH, __half, __half)
HEDDLE_NARROW_GEMV(HSS, __half, float)
HEDDLE_NARROW_GEMV(TST, __nv_bfloat16, __nv_bfloat16)
HEDDLE_NARROW_GEMV(TSS, __nv_bfloat16, float)
#undef HEDDLE_NARROW_GEMV
#undef HEDDLE_NARROW_GEMV_SIZED
#endif
