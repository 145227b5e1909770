// What the programs that call the driver API share.
#pragma once

#include <cuda.h>

#include <vector>

#include "check.h"

/// `code` is the name of a CUresult after CUDA_ERROR_.
#define CHECK_FAILS(code, ...) expectNear(__VA_ARGS__, CUDA_ERROR_##code, 0, #__VA_ARGS__, __FILE__, __LINE__)

/// add(int* words, int amount) adds to one word for each thread.
inline const char* const kAddPtx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .global .align 4 .u32 counter = 41;
.visible .entry add(.param .u64 words, .param .u32 amount) {
  .reg .b32 t, v, a; .reg .b64 p;
  mov.u32 t, %tid.x; ld.param.u64 p, [words]; ld.param.u32 a, [amount]; mad.wide.u32 p, t, 4, p;
  ld.u32 v, [p]; add.u32 v, v, a; st.u32 [p], v;
  ret;
})";

/// Makes the first device's primary context current, and gives `add` in it.
inline CUfunction startDriver() {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction add = nullptr;
  CHECK_OK(cuInit(0));
  CHECK_OK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK_OK(cuCtxSetCurrent(context));
  CHECK_OK(cuModuleLoadData(&module, kAddPtx));
  CHECK_OK(cuModuleGetFunction(&add, module, "add"));
  return add;
}

inline CUresult launchAdd(CUfunction add, CUdeviceptr words, int amount, CUstream stream = nullptr) {
  void* arguments[] = {&words, &amount};
  return cuLaunchKernel(add, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr);
}

inline CUdeviceptr zeroedWords(size_t count = 4) {
  CUdeviceptr words = 0;
  CHECK_OK(cuMemAlloc(&words, count * sizeof(int)));
  CHECK_OK(cuMemsetD32(words, 0, count));
  CHECK_OK(cuCtxSynchronize());
  return words;
}

/// After all work is done.
inline int wordAt(CUdeviceptr address) {
  int word = -1;
  CHECK_OK(cuCtxSynchronize());
  CHECK_OK(cuMemcpyDtoH(&word, address, sizeof word));
  return word;
}

inline CUstream newStream(unsigned flags = CU_STREAM_DEFAULT) {
  CUstream stream = nullptr;
  CHECK_OK(cuStreamCreate(&stream, flags));
  return stream;
}

inline CUevent newEvent(unsigned flags = CU_EVENT_DEFAULT) {
  CUevent event = nullptr;
  CHECK_OK(cuEventCreate(&event, flags));
  return event;
}
