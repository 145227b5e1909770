// The entry points of cublas.h. Each routine calls its successor with a handle that the process shares.
#include <cublas.h>

#include <atomic>
#include <cctype>
#include <tuple>

#include "api/libs/blas/context.h"
#include "api/libs/common/rows.h"

namespace heddle::libs::blas {
namespace {

cublasContext sharedHandle;
std::atomic<cublasStatus_t> lastStatus = CUBLAS_STATUS_SUCCESS;

/// An argument as the successor takes it: an option for a letter, and a pointer for a factor.
template <class To, class From>
To modernise(From& argument) {
  if constexpr (std::is_same_v<From, char>) {
    int option = 0;
    while (option < 3 && letter(To(option)) != std::toupper(argument)) ++option;
    return To(option);
  } else if constexpr (std::is_pointer_v<To> && !std::is_pointer_v<From>) {
    return &argument;
  } else {
    return argument;
  }
}

template <class Returned, class... Parameters, class... Arguments>
Returned callSuccessor(cublasStatus_t (*successor)(cublasHandle_t, Parameters...), Arguments... arguments) {
  if constexpr (!std::is_void_v<Returned>) {
    Returned result{};
    callSuccessor<void>(successor, arguments..., &result);
    return result;
  } else if constexpr (sizeof...(Parameters) > sizeof...(Arguments)) {
    // trmm works in place here: its last matrix is its result too.
    const std::tuple all(arguments...);
    constexpr size_t kCount = sizeof...(Arguments);
    callSuccessor<void>(successor, arguments..., std::get<kCount - 2>(all), std::get<kCount - 1>(all));
  } else {
    lastStatus =
        loadOpenBlas() ? successor(&sharedHandle, modernise<Parameters>(arguments)...) : CUBLAS_STATUS_NOT_INITIALIZED;
  }
}

Status start() {
  HEDDLE_TRY(loadOpenBlas());
  return ensureContext();
}

Status setSharedStream(cudaStream_t stream) {
  sharedHandle.stream = stream;
  return {};
}

Status allocateElements(int count, int size, void** memory) {
  if (count <= 0 || size <= 0) return invalidValue("a size is not positive");
  HEDDLE_TRY(ensureContext());
  return HEDDLE_DRIVER(cuMemAlloc_v2, reinterpret_cast<CUdeviceptr*>(memory), size_t(count) * size);
}

Status freeElements(void* memory) { return HEDDLE_DRIVER(cuMemFree_v2, reinterpret_cast<CUdeviceptr>(memory)); }

}  // namespace

HEDDLE_SERVE(cublasInit, start)
HEDDLE_SERVE(cublasShutdown, [] { return setSharedStream(nullptr); })
HEDDLE_SERVE(cublasGetVersion, giveNumber<CUBLAS_VERSION>)
HEDDLE_SERVE(cublasAlloc, allocateElements)
HEDDLE_SERVE(cublasFree, freeElements)
HEDDLE_SERVE(cublasSetKernelStream, setSharedStream)
HEDDLE_ON_CPU(cublasGetError, decltype(::cublasGetError), lastStatus.exchange(CUBLAS_STATUS_SUCCESS))

#define HEDDLE_LEGACY(result, name, parameters) \
  HEDDLE_ON_CPU(cublas##name, decltype(::cublas##name), callSuccessor<result>(::cublas##name##_v2, arguments...))
HEDDLE_LEGACY_ROUTINES(HEDDLE_LEGACY)

}  // namespace heddle::libs::blas
