/* What the declarations of the runtime's entry points are made with. */
#ifndef HEDDLE_RUNTIME_DECLARE_H
#define HEDDLE_RUNTIME_DECLARE_H

#include "../../builtin_types.h"

/* clang-format off */
#if defined(HEDDLE_BUILDING_RUNTIME) /* It chooses the visibility itself, and sees no overloads. */
#define HEDDLE_BEGIN_API extern "C" {
#define HEDDLE_END_API }
#define HEDDLE_DEFAULT(value)
#elif defined(__cplusplus)
#define HEDDLE_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define HEDDLE_END_API } _Pragma("GCC visibility pop")
#define HEDDLE_DEFAULT(value) = value
#else
#define HEDDLE_BEGIN_API _Pragma("GCC visibility push(default)")
#define HEDDLE_END_API _Pragma("GCC visibility pop")
#define HEDDLE_DEFAULT(value)
#endif
/* clang-format on */

/* With a default stream for each thread, calls bind to twins: _ptsz if they take a stream, _ptds if they imply it. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define HEDDLE_PTSZ(name) __asm__(#name "_ptsz")
#define HEDDLE_PTDS(name) __asm__(#name "_ptds")
#else
#define HEDDLE_PTSZ(name)
#define HEDDLE_PTDS(name)
#endif

/* With CUDA 12's structure goes the function of libcudart.so.12. */
#ifdef HEDDLE_CUDA12_PROPERTIES
#define HEDDLE_PROPERTIES_OF_12 __asm__("cudaGetDeviceProperties_v2")
#else
#define HEDDLE_PROPERTIES_OF_12
#endif

#endif
