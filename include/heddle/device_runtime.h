// The part of the runtime API that a kernel may call. The driver supplies the functions that are only declared.
#pragma once

#include <cuda_runtime_api.h>
#include <heddle/attributes.h>
#include <heddle/builtin_variables.h>

#ifndef cudaStreamTailLaunch
#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)
#endif

extern "C" {
__device__ cudaError_t cudaGetLastError();
__device__ cudaError_t cudaPeekAtLastError();
__device__ cudaError_t cudaMalloc(void** pointer, size_t bytes);
__device__ cudaError_t cudaFree(void* pointer);
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__device__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__device__ cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0, unsigned flags = 0);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
__device__ void* cudaGetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned sharedBytes);
__device__ cudaError_t cudaLaunchDeviceV2(void* parameters, cudaStream_t stream);
}

template <class Element>
__HEDDLE_DEVICE cudaError_t cudaMalloc(Element** pointer, size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);
}

namespace __heddle {

// Copies are kernels, which keeps them in stream order. These are templates so that only their users pay for them.
template <class Byte>
__global__ void copyBytes(Byte* to, const Byte* from, Byte value, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    to[i] = from ? from[i] : value;
}

/// clang lets a constant name a kernel, though not a device function.
template <class Byte>
struct CopyKernel {
  static constexpr auto kAddress = &copyBytes<Byte>;
};

template <class Byte>
__HEDDLE_DEVICE cudaError_t launchCopy(Byte* to, const void* from, int value, size_t count, cudaStream_t stream) {
  struct Parameters {
    Byte* to;
    const void* from;
    Byte value;
    size_t count;
  };
  const unsigned blocks = count < 65536 ? count / 256 + 1 : 256;
  void* parameters = cudaGetParameterBufferV2(reinterpret_cast<void*>(CopyKernel<Byte>::kAddress), blocks, 256, 0);
  if (parameters == nullptr) return cudaErrorLaunchPendingCountExceeded;
  *static_cast<Parameters*>(parameters) = {to, from, static_cast<Byte>(value), count};
  return cudaLaunchDeviceV2(parameters, stream);
}

}  // namespace __heddle

template <class Byte = char>
__HEDDLE_DEVICE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                            cudaStream_t stream = 0) {
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  if (from == nullptr && bytes != 0) return cudaErrorInvalidValue;
  return __heddle::launchCopy(static_cast<Byte*>(to), from, 0, bytes, stream);
}
template <class Byte = char>
__HEDDLE_DEVICE cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = 0) {
  return __heddle::launchCopy(static_cast<Byte*>(to), nullptr, value, bytes, stream);
}

__HEDDLE_DEVICE const char* cudaGetErrorName(cudaError_t error) {
#define HEDDLE_ERROR(name, code, text) \
  if (error == code) return #name;
#include <heddle/runtime/errors.def>
#undef HEDDLE_ERROR
  return "unrecognized error code";
}
__HEDDLE_DEVICE const char* cudaGetErrorString(cudaError_t error) {
#define HEDDLE_ERROR(name, code, text) \
  if (error == code) return text;
#include <heddle/runtime/errors.def>
#undef HEDDLE_ERROR
  return "unrecognized error code";
}
