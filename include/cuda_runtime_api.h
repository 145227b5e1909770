/* The runtime API, for C and C++, with the ABI of CUDA 13.0. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

#ifndef __CUDACC_RTC__
#include <stdlib.h>
#endif

#include "heddle/runtime/device_api.h"
#include "heddle/runtime/graph_api.h"
#include "heddle/runtime/interop_api.h"
#include "heddle/runtime/launch_api.h"
#include "heddle/runtime/legacy_api.h"
#include "heddle/runtime/memory_api.h"
#include "heddle/runtime/texture_api.h"

#endif
