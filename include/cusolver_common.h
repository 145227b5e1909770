/* The types that the parts of cuSOLVER share. */
#ifndef CUSOLVER_COMMON_H_
#define CUSOLVER_COMMON_H_

#include <stdint.h>

#include "cuda_runtime_api.h"
#include "library_types.h"

#define CUSOLVER_VER_MAJOR 12
#define CUSOLVER_VER_MINOR 0
#define CUSOLVER_VER_PATCH 4
#define CUSOLVER_VER_BUILD 0
#define CUSOLVER_VERSION (CUSOLVER_VER_MAJOR * 1000 + CUSOLVER_VER_MINOR * 100 + CUSOLVER_VER_PATCH)

typedef int cusolver_int_t;

/* X(name, value) */
#define HEDDLE_SOLVER_STATUSES(X)                                \
  X(CUSOLVER_STATUS_SUCCESS, 0)                                  \
  X(CUSOLVER_STATUS_NOT_INITIALIZED, 1)                          \
  X(CUSOLVER_STATUS_ALLOC_FAILED, 2)                             \
  X(CUSOLVER_STATUS_INVALID_VALUE, 3)                            \
  X(CUSOLVER_STATUS_ARCH_MISMATCH, 4)                            \
  X(CUSOLVER_STATUS_MAPPING_ERROR, 5)                            \
  X(CUSOLVER_STATUS_EXECUTION_FAILED, 6)                         \
  X(CUSOLVER_STATUS_INTERNAL_ERROR, 7)                           \
  X(CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED, 8)                \
  X(CUSOLVER_STATUS_NOT_SUPPORTED, 9)                            \
  X(CUSOLVER_STATUS_ZERO_PIVOT, 10)                              \
  X(CUSOLVER_STATUS_INVALID_LICENSE, 11)                         \
  X(CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED, 12)              \
  X(CUSOLVER_STATUS_IRS_PARAMS_INVALID, 13)                      \
  X(CUSOLVER_STATUS_IRS_PARAMS_INVALID_PREC, 14)                 \
  X(CUSOLVER_STATUS_IRS_PARAMS_INVALID_REFINE, 15)               \
  X(CUSOLVER_STATUS_IRS_PARAMS_INVALID_MAXITER, 16)              \
  X(CUSOLVER_STATUS_IRS_INTERNAL_ERROR, 20)                      \
  X(CUSOLVER_STATUS_IRS_NOT_SUPPORTED, 21)                       \
  X(CUSOLVER_STATUS_IRS_OUT_OF_RANGE, 22)                        \
  X(CUSOLVER_STATUS_IRS_NRHS_NOT_SUPPORTED_FOR_REFINE_GMRES, 23) \
  X(CUSOLVER_STATUS_IRS_INFOS_NOT_INITIALIZED, 25)               \
  X(CUSOLVER_STATUS_IRS_INFOS_NOT_DESTROYED, 26)                 \
  X(CUSOLVER_STATUS_IRS_MATRIX_SINGULAR, 30)                     \
  X(CUSOLVER_STATUS_INVALID_WORKSPACE, 31)
#define HEDDLE_STATUS(name, value) name = value,
typedef enum { HEDDLE_SOLVER_STATUSES(HEDDLE_STATUS) } cusolverStatus_t;
#undef HEDDLE_STATUS

typedef enum {
  CUSOLVER_EIG_TYPE_1 = 1,
  CUSOLVER_EIG_TYPE_2 = 2,
  CUSOLVER_EIG_TYPE_3 = 3,
} cusolverEigType_t;

typedef enum {
  CUSOLVER_EIG_MODE_NOVECTOR = 0,
  CUSOLVER_EIG_MODE_VECTOR = 1,
} cusolverEigMode_t;

typedef enum {
  CUSOLVER_EIG_RANGE_ALL = 1001,
  CUSOLVER_EIG_RANGE_I = 1002,
  CUSOLVER_EIG_RANGE_V = 1003,
} cusolverEigRange_t;

typedef enum {
  CUSOLVER_INF_NORM = 104,
  CUSOLVER_MAX_NORM = 105,
  CUSOLVER_ONE_NORM = 106,
  CUSOLVER_FRO_NORM = 107,
} cusolverNorm_t;

typedef enum {
  CUSOLVER_IRS_REFINE_NOT_SET = 1100,
  CUSOLVER_IRS_REFINE_NONE = 1101,
  CUSOLVER_IRS_REFINE_CLASSICAL = 1102,
  CUSOLVER_IRS_REFINE_CLASSICAL_GMRES = 1103,
  CUSOLVER_IRS_REFINE_GMRES = 1104,
  CUSOLVER_IRS_REFINE_GMRES_GMRES = 1105,
  CUSOLVER_IRS_REFINE_GMRES_NOPCOND = 1106,
  CUSOLVER_PREC_DD = 1150,
  CUSOLVER_PREC_SS = 1151,
  CUSOLVER_PREC_SHT = 1152,
} cusolverIRSRefinement_t;

typedef enum {
  CUSOLVER_R_8I = 1201,
  CUSOLVER_R_8U = 1202,
  CUSOLVER_R_64F = 1203,
  CUSOLVER_R_32F = 1204,
  CUSOLVER_R_16F = 1205,
  CUSOLVER_R_16BF = 1206,
  CUSOLVER_R_TF32 = 1207,
  CUSOLVER_R_AP = 1208,
  CUSOLVER_C_8I = 1211,
  CUSOLVER_C_8U = 1212,
  CUSOLVER_C_64F = 1213,
  CUSOLVER_C_32F = 1214,
  CUSOLVER_C_16F = 1215,
  CUSOLVER_C_16BF = 1216,
  CUSOLVER_C_TF32 = 1217,
  CUSOLVER_C_AP = 1218,
} cusolverPrecType_t;

typedef enum {
  CUSOLVER_ALG_0 = 0,
  CUSOLVER_ALG_1 = 1,
  CUSOLVER_ALG_2 = 2,
} cusolverAlgMode_t;

typedef enum {
  CUBLAS_STOREV_COLUMNWISE = 0,
  CUBLAS_STOREV_ROWWISE = 1,
} cusolverStorevMode_t;

typedef enum {
  CUBLAS_DIRECT_FORWARD = 0,
  CUBLAS_DIRECT_BACKWARD = 1,
} cusolverDirectMode_t;

typedef enum {
  CUSOLVER_DETERMINISTIC_RESULTS = 1,
  CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS = 2,
} cusolverDeterministicMode_t;

typedef enum {
  CUSOLVER_DEFAULT_MATH = 1,
  CUSOLVER_FP32_EMULATED_BF16X9_MATH = 2,
} cusolverMathMode_t;

HEDDLE_BEGIN_API

cusolverStatus_t cusolverGetProperty(libraryPropertyType part, int* value);
cusolverStatus_t cusolverGetVersion(int* version);

HEDDLE_END_API

#endif
