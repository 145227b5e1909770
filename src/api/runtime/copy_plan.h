// The runtime's many ways to describe a copy, brought to the driver's most general one. Streams and graphs share it.
#pragma once

#include <optional>

#include "api/runtime/driver.h"

namespace heddle::runtime {

/// The stream of an asynchronous call, or none for its blocking form.
using Order = std::optional<cudaStream_t>;
inline constexpr Order kBlocking = std::nullopt;

/// One end of a copy: pitched memory or an array, and a position in it.
struct CopyEnd {
  const void* pointer = nullptr;
  size_t pitch = 0;
  size_t rowsPerSlice = 0;
  cudaArray_const_t array = nullptr;
  size_t xBytes = 0;
  size_t y = 0;
  size_t z = 0;
};

/// `box.width` counts bytes.
cudaError_t planCopy(const CopyEnd& to, const CopyEnd& from, const cudaExtent& box, cudaMemcpyKind kind,
                     CUDA_MEMCPY3D& plan);

cudaError_t planCopy(const cudaMemcpy3DParms* params, CUDA_MEMCPY3D& plan);

/// The reverse.
cudaError_t describeCopy(const CUDA_MEMCPY3D& plan, cudaMemcpy3DParms& params);

/// Where a copy of this kind writes in the variable, or reads it.
cudaError_t symbolAsTarget(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind, void*& address);
cudaError_t symbolAsSource(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind, void*& address);

}  // namespace heddle::runtime
