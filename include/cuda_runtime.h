/* The runtime API with its C++ conveniences and, in a .cu file, everything that device code may use. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

/* These come before any header of the C++ library, which takes into std only the overloads declared by then. */
#ifdef __CUDA__
#pragma clang system_header
#include <heddle/gcc_version.h>
#include <heddle/libc.h>
#include <heddle/math_declarations.h>
#endif

#include "builtin_types.h"
#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "heddle/runtime/kernel_overloads.h"
#include "heddle/runtime/memory_overloads.h"
#endif

#ifdef __CUDA__
/* clang turns kernel<<<grid, block, sharedBytes, stream>>> into a call of this, and then of cudaLaunchKernel. */
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t stream = 0)
    HEDDLE_PTSZ(__cudaPushCallConfiguration);

#include <heddle/device.h>
#endif

#endif
