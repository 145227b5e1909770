// cuSOLVER's entry points.
#include <utility>

#include "api/libs/common/rows.h"
#include "api/libs/solver/generic.h"

const heddle::libs::Library heddle::libs::kLibrary = {
    .soname = "libcusolver.so.12",
    .prerequisite = "libcublasLt.so.13 libcublas.so.13",
    .version = {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH},
    .unavailable = CUSOLVER_STATUS_NOT_INITIALIZED,
    .invalidValue = CUSOLVER_STATUS_INVALID_VALUE,
    .notSupported = CUSOLVER_STATUS_NOT_SUPPORTED,
    .outOfMemory = CUSOLVER_STATUS_ALLOC_FAILED,
    .failed = CUSOLVER_STATUS_EXECUTION_FAILED,
    .nameOf = HEDDLE_NAMES_IN(HEDDLE_SOLVER_STATUSES)};

namespace heddle::libs::solver {
namespace {

Status checkHandle(const void* handle) {
  if (handle == nullptr) return Error{"a handle is null; create it first", CUSOLVER_STATUS_NOT_INITIALIZED};
  return {};
}

constexpr auto kCreate = []<class T>(T** made) -> Status {
  HEDDLE_TRY(give(made, nullptr));
  return give(made, new T);
};

constexpr auto kDestroy = [](auto* handle) -> Status {
  HEDDLE_TRY(checkHandle(handle));
  delete handle;
  return {};
};

Status createHandle(cusolverDnHandle_t* handle) {
  HEDDLE_TRY(loadOpenBlas());
  if (const Status ready = ensureContext(); !ready) return Error{ready.error().message, kLibrary.unavailable};
  return kCreate(handle);
}

template <auto kMember>
constexpr auto kGet = [](cusolverDnHandle_t handle, auto* value) -> Status {
  HEDDLE_TRY(checkHandle(handle));
  return give(value, handle->*kMember);
};

template <auto kMember>
constexpr auto kSet = [](cusolverDnHandle_t handle, auto value) -> Status {
  HEDDLE_TRY(checkHandle(handle));
  return give(&(handle->*kMember), value);
};

/// A choice among methods, or a setting of one, that LAPACK's has no use for.
constexpr auto kTune = [](const void* settings, auto... /*values*/) { return checkHandle(settings); };

/// The sweeps that were made, or what they left off the diagonal: 0, since LAPACK's methods are direct.
constexpr auto kJacobiOutcome = [](cusolverDnHandle_t handle, const JacobiState* state, auto* value) -> Status {
  HEDDLE_TRY(checkHandle(handle));
  HEDDLE_TRY(checkHandle(state));
  if (state->wasBatched) return notSupported("this question about a batch");
  return give(value, 0);
};

template <class T>
bool fitsLapack(T argument) {
  if constexpr (std::is_same_v<T, int64_t>) return std::in_range<int>(argument);
  return true;
}

/// The code of a row whose first parameter is the handle. T is the element type that its name gives.
template <class T = float>
auto on(auto routine) {
  return [=](cusolverDnHandle_t handle, auto... rest) -> Status {
    HEDDLE_TRY(checkHandle(handle));
    if (!(fitsLapack(rest) && ...)) return notSupported("a size over 2^31 - 1, the limit of LAPACK,");
    return routine(Call{*handle, {kTypeOf<typename Native<T>::type>}}, rest...);
  };
}

/// The parameters that receive the size of a workspace: each that points at a size_t, or else the last at an int.
struct SizeResults {
  void note(int* length) { lengths = {length}; }
  void note(size_t* result) { bytes.push_back(result); }
  void note(...) {}

  std::vector<int*> lengths;
  std::vector<size_t*> bytes;
};

constexpr auto kGiveSize = [](cusolverDnHandle_t handle, auto... rest) -> Status {
  HEDDLE_TRY(checkHandle(handle));
  SizeResults results;
  (results.note(rest), ...);
  for (size_t* bytes : results.bytes) HEDDLE_TRY(give(bytes, kWorkspaceLength));
  return results.bytes.empty() ? give(results.lengths.front(), kWorkspaceLength) : Status();
};

}  // namespace

#include "heddle/libs/cusolver.def"

}  // namespace heddle::libs::solver
