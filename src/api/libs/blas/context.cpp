// The entry points that make, set and describe a handle.
#include "api/libs/blas/context.h"

#include <cuda_runtime_api.h>

#include <cstdio>

#include "api/libs/common/rows.h"
#include "api/libs/matrix/status.h"

const heddle::libs::Library heddle::libs::kLibrary = blasLibrary("libcublas.so.13", "libcublasLt.so.13");

namespace heddle::libs::blas {
namespace {

Status create(cublasHandle_t* handle) {
  if (handle == nullptr) return invalidValue("the pointer that receives the handle is null");
  HEDDLE_TRY(loadOpenBlas());
  if (const Status ready = ensureContext(); !ready) return Error{ready.error().message, kLibrary.unavailable};
  *handle = new cublasContext;
  return {};
}

Status destroy(cublasHandle_t handle) {
  if (handle == nullptr) return nullHandle();
  delete handle;
  // cuBLAS waits for the device here. A kernel's failure is for the runtime to report.
  static_cast<void>(HEDDLE_DRIVER(cuCtxSynchronize));
  return {};
}

template <auto kMember>
constexpr auto kGet = [](cublasHandle_t handle, auto* value) -> Status {
  return handle == nullptr ? nullHandle() : give(value, handle->*kMember);
};

template <auto kMember, int kHighest = INT32_MAX>
constexpr auto kSet = []<class Value>(cublasHandle_t handle, Value value) -> Status {
  if (handle == nullptr) return nullHandle();
  if constexpr (!std::is_pointer_v<Value>) {
    if (static_cast<unsigned>(value) > kHighest) return invalidValue("the value is out of range");
  }
  handle->*kMember = value;
  return {};
};

Status setSmCountTarget(cublasHandle_t handle, int count) {
  int device = 0, available = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxGetDevice, &device));
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetAttribute, &available, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
  if (count > available) return invalidValue("the device has only " + std::to_string(available) + " multiprocessors");
  return kSet<&cublasContext::smCountTarget>(handle, count);
}

// No routine needs a workspace in device memory.
Status setWorkspace(cublasHandle_t handle, void* workspace, size_t /*bytes*/) {
  if (handle == nullptr) return nullHandle();
  if (reinterpret_cast<uintptr_t>(workspace) % 256 != 0) return invalidValue("the workspace is not 256-byte aligned");
  return {};
}

Status getVersion(cublasHandle_t /*handle*/, int* version) { return give(version, CUBLAS_VERSION); }

}  // namespace

Status checkArguments(const void* handle, std::initializer_list<const char*> faults) {
  if (handle == nullptr) return nullHandle();
  for (const char* fault : faults) {
    if (fault != nullptr) return invalidValue(fault);
  }
  return {};
}

#include "heddle/libs/cublas.def"

}  // namespace heddle::libs::blas

using namespace heddle::libs;

void cublasXerbla(const char* routine, int parameter) {
  std::fprintf(stderr, "heddle: %s: parameter %d is invalid\n", routine, parameter);
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char* cublasGetStatusName(cublasStatus_t status) { return describe(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return describe(status).meaning; }
