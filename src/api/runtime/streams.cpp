// The calls for streams and events that differ from the driver's.
#include "api/runtime/api.h"

namespace heddle::runtime {

cudaError_t api::cudaStreamCreate(cudaStream_t* stream) { return DRIVER(cuStreamCreate)(stream, cudaStreamDefault); }

cudaError_t api::cudaEventCreate(cudaEvent_t* event) { return DRIVER(cuEventCreate)(event, cudaEventDefault); }

cudaError_t api::cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (milliseconds == nullptr) return cudaErrorInvalidValue;
  const cudaError_t error = DRIVER(cuEventElapsedTime_v2)(milliseconds, start, end);
  if (error != cudaErrorCallRequiresNewerDriver) return error;
  // Drivers before CUDA 12.8 have only the first version.
  return DriverFunction<"cuEventElapsedTime", decltype(::cuEventElapsedTime_v2)>::call(milliseconds, start, end);
}

}  // namespace heddle::runtime
