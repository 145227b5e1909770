// cuFFT's entry points, and the table of its handles.
#include <cufftXt.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>

#include "api/libs/common/rows.h"
#include "api/libs/fft/transform.h"

const heddle::libs::Library heddle::libs::kLibrary = {.soname = "libcufft.so.12",
                                                      .version = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH},
                                                      .unavailable = CUFFT_SETUP_FAILED,
                                                      .invalidValue = CUFFT_INVALID_VALUE,
                                                      .notSupported = CUFFT_NOT_SUPPORTED,
                                                      .outOfMemory = CUFFT_ALLOC_FAILED,
                                                      .failed = CUFFT_EXEC_FAILED,
                                                      .nameOf = HEDDLE_NAMES_IN(HEDDLE_FFT_RESULTS)};

namespace heddle::libs::fft {
namespace {

struct Slot {
  std::optional<Plan> plan;
  cudaStream_t stream = nullptr;
  bool allocatesWorkArea = true, hasWorkArea = false;
};

struct Handles {
  std::mutex mutex;
  std::map<cufftHandle, Slot> slots;
  cufftHandle last = 0;
};

/// Never destroyed, since a program's static objects may hold plans.
Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

Result<Slot*> find(cufftHandle handle) {
  const std::lock_guard lock(handles().mutex);
  const auto found = handles().slots.find(handle);
  if (found == handles().slots.end()) return Error{"the handle is not that of a plan", CUFFT_INVALID_PLAN};
  return &found->second;
}

Status createWith(cufftHandle* handle, const std::optional<Plan>& plan) {
  const std::lock_guard lock(handles().mutex);
  HEDDLE_TRY(give(handle, ++handles().last));
  handles().slots[*handle] = {.plan = plan, .hasWorkArea = plan.has_value()};
  return {};
}

Status destroy(cufftHandle handle) {
  HEDDLE_TRY(find(handle));
  const std::lock_guard lock(handles().mutex);
  handles().slots.erase(handle);
  return {};
}

Status setStream(cufftHandle handle, cudaStream_t stream) {
  const Result<Slot*> slot = find(handle);
  HEDDLE_TRY(slot);
  return give(&(*slot)->stream, stream);
}

Status setAutoAllocation(cufftHandle handle, int automatic) {
  const Result<Slot*> slot = find(handle);
  HEDDLE_TRY(slot);
  return give(&(*slot)->allocatesWorkArea, automatic != 0);
}

Status setWorkArea(cufftHandle handle, void* area) {
  const Result<Slot*> slot = find(handle);
  HEDDLE_TRY(slot);
  return give(&(*slot)->hasWorkArea, area != nullptr);
}

Result<Slot*> findPlanned(cufftHandle handle) {
  Result<Slot*> slot = find(handle);
  if (slot && !(*slot)->plan) return Error{"the handle has no plan yet; call cufftMakePlan first", CUFFT_INVALID_PLAN};
  return slot;
}

Status getSize(cufftHandle handle, size_t* workBytes) {
  const Result<Slot*> slot = findPlanned(handle);
  HEDDLE_TRY(slot);
  return give(workBytes, workBytesOf(*(*slot)->plan));
}

Result<Plan> checked(const Plan& plan) {
  HEDDLE_TRY(checkPlan(plan));
  return plan;
}

Result<Plan> describe1d(int nx, cufftType type, int batch) { return checked({type, {1, 1, nx}, batch}); }
Result<Plan> describe2d(int nx, int ny, cufftType type) { return checked({type, {1, nx, ny}, 1}); }
Result<Plan> describe3d(int nx, int ny, int nz, cufftType type) { return checked({type, {nx, ny, nz}, 1}); }

template <class Int>
Result<Plan> describeMany(int rank, Int* n, Int* inputEmbed, Int inputStride, Int inputDistance, Int* outputEmbed,
                          Int outputStride, Int outputDistance, cufftType type, Int batch) {
  if (rank < 1 || rank > 3 || n == nullptr) return invalidValue("the rank is not 1, 2 or 3, or the sizes are null");
  const auto sizes = [rank](const Int* given) {
    Sizes all{1, 1, 1};
    std::copy_n(given, rank, all.end() - rank);
    return all;
  };
  // The slowest size of an embedding places no element, and programs often leave it 0.
  const auto layout = [&](const Int* embed, Int stride, Int distance) {
    Layout result{sizes(embed), stride, distance};
    result.embed[3 - rank] = 1;
    return result;
  };
  if (inputEmbed == nullptr && outputEmbed == nullptr) return checked({type, sizes(n), batch});
  if (inputEmbed == nullptr || outputEmbed == nullptr) return invalidValue("only one of the embeddings is null");
  return checked({type, sizes(n), batch, layout(inputEmbed, inputStride, inputDistance),
                  layout(outputEmbed, outputStride, outputDistance)});
}

/// The four entry points that take one way of describing a plan.
template <auto kDescribe, class = decltype(kDescribe)>
struct Planner;

template <auto kDescribe, class... Description>
struct Planner<kDescribe, Result<Plan> (*)(Description...)> {
  static Status plan(cufftHandle* handle, Description... description) {
    HEDDLE_TRY(give(handle, 0));
    const Result<Plan> described = kDescribe(description...);
    HEDDLE_TRY(described);
    return createWith(handle, *described);
  }

  static Status make(cufftHandle handle, Description... description, size_t* workBytes) {
    const Result<Slot*> slot = find(handle);
    HEDDLE_TRY(slot);
    if ((*slot)->plan) return Error{"the handle has a plan already; make another with cufftCreate", CUFFT_INVALID_PLAN};
    const Result<Plan> described = kDescribe(description...);
    HEDDLE_TRY(described);
    (*slot)->plan = *described;
    (*slot)->hasWorkArea |= (*slot)->allocatesWorkArea;
    return workBytes == nullptr ? Status() : give(workBytes, workBytesOf(*described));
  }

  static Status estimate(Description... description, size_t* workBytes) {
    const Result<Plan> described = kDescribe(description...);
    HEDDLE_TRY(described);
    return give(workBytes, workBytesOf(*described));
  }

  static Status measure(cufftHandle handle, Description... description, size_t* workBytes) {
    HEDDLE_TRY(find(handle));
    return estimate(description..., workBytes);
  }
};

Result<cufftType> typeBetween(cudaDataType input, cudaDataType output) {
  if (input == CUDA_C_32F && output == CUDA_C_32F) return CUFFT_C2C;
  if (input == CUDA_R_32F && output == CUDA_C_32F) return CUFFT_R2C;
  if (input == CUDA_C_32F && output == CUDA_R_32F) return CUFFT_C2R;
  if (input == CUDA_C_64F && output == CUDA_C_64F) return CUFFT_Z2Z;
  if (input == CUDA_R_64F && output == CUDA_C_64F) return CUFFT_D2Z;
  if (input == CUDA_C_64F && output == CUDA_R_64F) return CUFFT_Z2D;
  return notSupported("a transform between these element types");
}

using Long = long long;
using LongPlanner = Planner<&describeMany<Long>>;

template <auto kEntry>
Status withTypes(cufftHandle handle, int rank, Long* n, Long* inputEmbed, Long inputStride, Long inputDistance,
                 cudaDataType inputType, Long* outputEmbed, Long outputStride, Long outputDistance,
                 cudaDataType outputType, Long batch, size_t* workBytes, cudaDataType /*executionType*/) {
  const Result<cufftType> type = typeBetween(inputType, outputType);
  HEDDLE_TRY(type);
  return kEntry(handle, rank, n, inputEmbed, inputStride, inputDistance, outputEmbed, outputStride, outputDistance,
                *type, batch, workBytes);
}

Status run(std::optional<cufftType> type, cufftHandle handle, void* input, void* output, int direction = 0) {
  const Result<Slot*> slot = findPlanned(handle);
  HEDDLE_TRY(slot);
  const Plan& plan = *(*slot)->plan;
  if (!(*slot)->hasWorkArea && workBytesOf(plan) != 0)
    return Error{"the plan has no work area; call cufftSetWorkArea", CUFFT_NO_WORKSPACE};
  if (const int fixed = directionOf(type.value_or(plan.type))) direction = fixed;
  HEDDLE_TRY(execute(plan, (*slot)->stream, input, output, direction));
  if (type && type != plan.type)
    std::fprintf(stderr, "heddle: %s: the plan is of another type, and as on a GPU it runs as planned\n",
                 currentCall());
  return {};
}

template <cufftType kType>
constexpr auto kRun = [](auto... all) { return run(kType, all...); };
constexpr auto kRunAsPlanned = [](auto... all) { return run(std::nullopt, all...); };

Status createUnplanned(cufftHandle* handle) { return createWith(handle, std::nullopt); }

}  // namespace

#include "heddle/libs/cufft.def"

}  // namespace heddle::libs::fft
