// Making and ending communicators, and NCCL's lesser entry points.
#include <algorithm>
#include <array>
#include <cstring>

#include "api/libs/common/rows.h"
#include "api/libs/nccl/collectives.h"
#include "api/libs/nccl/job.h"

const heddle::libs::Library heddle::libs::kLibrary = {.soname = "libnccl.so.2",
                                                      .version = {NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH},
                                                      .unavailable = ncclSystemError,
                                                      .invalidValue = ncclInvalidArgument,
                                                      .notSupported = ncclInvalidUsage,
                                                      .outOfMemory = ncclSystemError,
                                                      .failed = ncclUnhandledCudaError,
                                                      .nameOf = HEDDLE_NAMES_IN(HEDDLE_NCCL_RESULTS)};

namespace heddle::libs::nccl {
namespace {

/// `comm` has its rank, device and context.
Status enrol(ncclComm_t* result, ncclComm comm, int ranks, const ncclUniqueId& id) {
  HEDDLE_TRY(give(result, nullptr));
  {
    const std::lock_guard lock(cliqueMutex());
    const Result<std::shared_ptr<Clique>> clique = Clique::join(id, ranks, comm.rank);
    HEDDLE_TRY(clique);
    comm.clique = *clique;
  }
  *result = new ncclComm(comm);
  return submit(Job(comm));
}

Status initRank(ncclComm_t* result, int ranks, ncclUniqueId id, int rank, ncclConfig_t* /*tuning*/ = nullptr) {
  ncclComm comm{.rank = rank};
  HEDDLE_TRY(ensureContext());
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxGetCurrent, &comm.context));
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxGetDevice, &comm.device));
  return enrol(result, comm, ranks, id);
}

Status initAll(ncclComm_t* results, int count, const int* devices) {
  if (results == nullptr || count < 1) return invalidValue("there must be room for at least one communicator");
  std::fill_n(results, count, nullptr);
  int available = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetCount, &available));
  std::vector<ncclComm> comms;
  for (int rank = 0; rank < count; ++rank) {
    const int device = devices != nullptr ? devices[rank] : rank;
    if (device < 0 || device >= available) {
      return invalidValue("there is no device " + std::to_string(device) + "; --devices sets their number");
    }
    if (std::ranges::count(comms, device, &ncclComm::device) != 0) return invalidUsage("a device is listed twice");
    comms.push_back({.rank = rank, .device = device});
    HEDDLE_TRY(HEDDLE_DRIVER(cuDevicePrimaryCtxRetain, &comms.back().context, device));
  }
  const ncclUniqueId id = newId();
  Status status = startGroup();
  for (int rank = 0; status && rank < count; ++rank) status = enrol(&results[rank], comms[rank], count, id);
  HEDDLE_TRY(endGroup());
  return status;
}

/// What each rank tells the others when a communicator is split. A part takes the id of its first rank.
struct Wish {
  int color, key, rank;
  ncclUniqueId id;
};

Status joinPart(const Job& job, ncclComm_t* part) {
  std::vector<Wish> wishes(job.comm.clique->size());
  std::memcpy(wishes.data(), job.scratch.data(), job.scratch.size());
  const int color = wishes[job.comm.rank].color;
  if (color == NCCL_SPLIT_NOCOLOR) return {};
  std::erase_if(wishes, [&](const Wish& wish) { return wish.color != color; });
  std::ranges::sort(wishes, {}, [](const Wish& wish) { return std::pair(wish.key, wish.rank); });
  ncclComm comm = job.comm;
  comm.rank = static_cast<int>(std::ranges::find(wishes, comm.rank, &Wish::rank) - wishes.begin());
  return enrol(part, comm, static_cast<int>(wishes.size()), wishes.front().id);
}

Status split(const ncclComm& comm, int color, int key, ncclComm_t* part, ncclConfig_t* /*tuning*/) {
  HEDDLE_TRY(give(part, nullptr));
  Job job(comm);
  job.scratch.resize(comm.clique->size() * sizeof(Wish));
  const auto slot = [&](int rank) { return std::span(job.scratch).subspan(rank * sizeof(Wish), sizeof(Wish)); };
  const Wish own = {color, key, comm.rank, newId()};
  std::memcpy(slot(comm.rank).data(), &own, sizeof own);
  for (int other = 0; other < comm.clique->size(); ++other) {
    job.send(other, slot(comm.rank));
    job.receive(other, slot(other));
  }
  job.finish = [part](const Job& done) { return joinPart(done, part); };
  return submit(std::move(job));
}

Status destroy(ncclComm_t comm) {
  delete comm;
  return {};
}

Status abortComm(ncclComm_t comm) {
  if (comm != nullptr) {
    const std::lock_guard lock(cliqueMutex());
    comm->clique->isAborted = true;
  }
  return destroy(comm);
}

Status allocate(void** memory, size_t bytes) {
  HEDDLE_TRY(ensureContext());
  return HEDDLE_DRIVER(cuMemAlloc_v2, reinterpret_cast<CUdeviceptr*>(memory), bytes);
}

Status release(void* memory) { return HEDDLE_DRIVER(cuMemFree_v2, reinterpret_cast<CUdeviceptr>(memory)); }

template <auto kFunction>
constexpr auto kWithComm = [](ncclComm_t comm, auto... rest) -> Status {
  if (comm == nullptr) return invalidValue("the communicator is null");
  return kFunction(*comm, rest...);
};

template <int ncclComm::* kMember>
constexpr auto kMemberOfComm = kWithComm<[](const ncclComm& comm, int* value) { return give(value, comm.*kMember); }>;

/// A task keeps what it needs of its communicator, and all memory is as good as registered.
constexpr auto kNothingToDo = kWithComm<[](const ncclComm&, auto...) { return Status(); }>;

Status makeId(ncclUniqueId* id) { return give(id, newId()); }
Status asyncError(const ncclComm& /*comm*/, ncclResult_t* error) { return give(error, ncclSuccess); }
Status countRanks(const ncclComm& comm, int* ranks) { return give(ranks, comm.clique->size()); }
Status registerMemory(const ncclComm& /*comm*/, void* memory, size_t /*bytes*/, void** handle) {
  return give(handle, memory);
}

}  // namespace

#include "heddle/libs/nccl.def"

extern "C" const char* ncclGetErrorString(ncclResult_t result) {
  constexpr std::array<const char*, ncclNumResults> kTexts = {
      "no error",         "unhandled cuda error", "unhandled system error",      "internal error",
      "invalid argument", "invalid usage",        "a remote process has failed", "the operation is in progress"};
  return static_cast<unsigned>(result) < kTexts.size() ? kTexts[result] : "unknown result code";
}

extern "C" const char* ncclGetLastError(ncclComm_t comm) {
  void* theirs = vendorFunction("ncclGetLastError");
  return theirs != nullptr ? reinterpret_cast<decltype(&ncclGetLastError)>(theirs)(comm)
                           : "heddle writes the reason for each failure to stderr";
}

}  // namespace heddle::libs::nccl
