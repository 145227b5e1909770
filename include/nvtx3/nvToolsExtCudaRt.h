/* NVTX's names for the runtime's objects. They do nothing. */
#pragma once

#include "../driver_types.h"
#include "nvToolsExt.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
HEDDLE_NVTX void nvtxNameCudaDeviceA(int object, const char* name) {}
HEDDLE_NVTX void nvtxNameCudaDeviceW(int object, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameCudaStreamA(cudaStream_t object, const char* name) {}
HEDDLE_NVTX void nvtxNameCudaStreamW(cudaStream_t object, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameCudaEventA(cudaEvent_t object, const char* name) {}
HEDDLE_NVTX void nvtxNameCudaEventW(cudaEvent_t object, const wchar_t* name) {}
#pragma GCC diagnostic pop

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
