// The entry points of cublasXt.h.
#include <cublasXt.h>

#include "api/libs/blas/products.h"
#include "api/libs/blas/triangles.h"
#include "api/libs/common/rows.h"

struct cublasXtContext {
  int blockSize = 1024;
  cublasXtPinnedMemMode_t pinning = CUBLASXT_PINNING_DISABLED;
};

namespace heddle::libs::blas {
namespace {

Status createXt(cublasXtHandle_t* handle) {
  HEDDLE_TRY(give(handle, nullptr));
  HEDDLE_TRY(loadOpenBlas());
  HEDDLE_TRY(ensureContext());
  return give(handle, new cublasXtContext);
}

Status destroyXt(cublasXtHandle_t handle) {
  HEDDLE_TRY(checkArguments(handle, {}));
  delete handle;
  return {};
}

Status countBoards(int* boards) {
  HEDDLE_TRY(ensureContext());
  return HEDDLE_DRIVER(cuDeviceGetCount, boards);
}

Status selectDevices(cublasXtHandle_t handle, int count, const int* devices) {
  HEDDLE_TRY(checkArguments(handle, {count <= 0 || devices == nullptr ? "the list of devices is empty" : nullptr}));
  int boards = 0;
  HEDDLE_TRY(countBoards(&boards));
  if (std::all_of(devices, devices + count, [&](int device) { return device >= 0 && device < boards; })) return {};
  return invalidValue("the list names a device that does not exist");
}

Status setBlockSize(cublasXtHandle_t handle, int size) {
  HEDDLE_TRY(checkArguments(handle, {size <= 0 ? "the size is not positive" : nullptr}));
  return give(&handle->blockSize, size);
}

Status setPinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode) {
  HEDDLE_TRY(checkArguments(handle, {unsigned(mode) > CUBLASXT_PINNING_ENABLED ? "there is no such mode" : nullptr}));
  return give(&handle->pinning, mode);
}

template <auto kMember>
constexpr auto kGetXt = [](cublasXtHandle_t handle, auto* value) -> Status {
  return handle == nullptr ? nullHandle() : give(value, handle->*kMember);
};

/// All the work is the CPU's already.
constexpr auto kShareWithCpu = [](cublasXtHandle_t handle, auto... /*share*/) { return checkArguments(handle, {}); };

/// symm, with a packed matrix.
template <class T>
Status spmm(Handle handle, Side side, Fill fill, int m, int n, const T* alpha, const T* a, const T* b, int ldb,
            const T* beta, T* c, int ldc) {
  const int order = orderOn(side, m, n), ld = std::max(order, 1);
  const auto body = [=](T alpha, const T* a, const T* b, T beta, T* c) {
    std::vector<T> full(size_t(order) * order);
    int status = 0;
    Routine::of<T>("tpttr").call(letter(fill), order, a, full.data(), ld, &status);
    Routine::of<T>("symm").call(letter(side), letter(fill), m, n, alpha, full.data(), ld, b, ldb, beta, c, ldc);
  };
  return launch(handle.stream, body, Scalar(handle, alpha), packed(a, order), matrix(b, m, n, ldb),
                Scalar(handle, beta), matrix(c, m, n, ldc));
}

}  // namespace

HEDDLE_SERVE(cublasXtCreate, createXt)
HEDDLE_SERVE(cublasXtDestroy, destroyXt)
HEDDLE_SERVE(cublasXtMaxBoards, countBoards)
HEDDLE_SERVE(cublasXtGetNumBoards, [](int count, int* /*devices*/, int* boards) { return give(boards, count); })
HEDDLE_SERVE(cublasXtDeviceSelect, selectDevices)
HEDDLE_SERVE(cublasXtSetBlockDim, setBlockSize)
HEDDLE_SERVE(cublasXtGetBlockDim, kGetXt<&cublasXtContext::blockSize>)
HEDDLE_SERVE(cublasXtSetPinningMemMode, setPinning)
HEDDLE_SERVE(cublasXtGetPinningMemMode, kGetXt<&cublasXtContext::pinning>)
HEDDLE_SERVE(cublasXtSetCpuRoutine, kShareWithCpu)
HEDDLE_SERVE(cublasXtSetCpuRatio, kShareWithCpu)

#define HEDDLE_XT(name, shape, parameters)                                           \
  HEDDLE_SERVE(cublasXt##name, [](cublasXtHandle_t handle, auto... rest) -> Status { \
    HEDDLE_TRY(checkArguments(handle, {faultOf(rest)...}));                          \
    const HostOperands anywhere;                                                     \
    HEDDLE_TRY(shape(Call{{}, #name}, native(rest)...));                             \
    return HEDDLE_DRIVER(cuStreamSynchronize, nullptr);                              \
  })
HEDDLE_XT_ROUTINES(HEDDLE_XT)

}  // namespace heddle::libs::blas
