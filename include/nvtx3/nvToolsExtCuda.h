/* NVTX's names for the driver's objects. They do nothing. */
#pragma once

#include "../cuda.h"
#include "nvToolsExt.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
HEDDLE_NVTX void nvtxNameCuDeviceA(CUdevice object, const char* name) {}
HEDDLE_NVTX void nvtxNameCuDeviceW(CUdevice object, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameCuContextA(CUcontext object, const char* name) {}
HEDDLE_NVTX void nvtxNameCuContextW(CUcontext object, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameCuStreamA(CUstream object, const char* name) {}
HEDDLE_NVTX void nvtxNameCuStreamW(CUstream object, const wchar_t* name) {}
HEDDLE_NVTX void nvtxNameCuEventA(CUevent object, const char* name) {}
HEDDLE_NVTX void nvtxNameCuEventW(CUevent object, const wchar_t* name) {}
#pragma GCC diagnostic pop

#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
