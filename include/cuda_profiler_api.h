/* The marks around the part of a program that a profiler should record. */
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__

#include "heddle/runtime/declare.h"

HEDDLE_BEGIN_API

cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

HEDDLE_END_API

#endif
