/* cuSOLVER's routines for dense matrices. */
#ifndef CUSOLVERDN_H_
#define CUSOLVERDN_H_

#include <stdio.h>

#include "cuComplex.h"
#include "cublas_v2.h"
#include "cusolver_common.h"

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct cusolverDnIRSParams* cusolverDnIRSParams_t;
typedef struct cusolverDnIRSInfos* cusolverDnIRSInfos_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;
typedef void (*cusolverDnLoggerCallback_t)(int level, const char* function, const char* message);

typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF, CUSOLVERDN_SYEVBATCHED } cusolverDnFunction_t;

HEDDLE_BEGIN_API

#define HEDDLE_TABLE "cusolver.def"
#define HEDDLE_TABLE_STATUS cusolverStatus_t
#include "heddle/libs/declare_refused.h"

HEDDLE_END_API

#endif
