/* Marks the part of a run that a profiler should look at. */
#pragma once

#include "cuda.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
