/* cuBLAS: dense linear algebra on column-major matrices in device memory. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#ifdef CUBLAS_H_
#error "cublas.h and cublas_v2.h give the same names to different functions; include only one"
#endif

#include "cublas_api.h"

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2

/* Programs leave "_v2" out of the routines' names. */
HEDDLE_BEGIN_API
#define HEDDLE_ALIAS(name, tag, wide, shape, parameters) \
  cublasStatus_t cublas##name##wide parameters __asm__("cublas" #name #tag #wide);
HEDDLE_BLAS_STANDARD(HEDDLE_ALIAS)
#undef HEDDLE_ALIAS
HEDDLE_END_API

#endif
