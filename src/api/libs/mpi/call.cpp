#include "api/libs/mpi/call.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>

#include "api/client/driver.h"

namespace heddle::libs::mpi {
namespace {

/// Null with any driver but heddle's. Asking does not start the device.
const HeddleExtension* driver() {
  static const HeddleExtension* const table = client::extensionOf(os::Library::open("libcuda.so.1"));
  return table;
}

/// What requests use, while a tool watches. It is never destroyed, since programs call MPI from destructors.
struct Requests {
  std::mutex mutex;
  std::map<MPI_Request, std::vector<HeddleRange>> uses;
};

Requests& openRequests() {
  static auto* const requests = new Requests;
  return *requests;
}

}  // namespace

void* locate(const void* address) {
  return driver() != nullptr ? driver()->hostAddress(reinterpret_cast<CUdeviceptr>(address), 0) : nullptr;
}

Call::Call(const char* name, const void* caller)
    : name_(name), isWatched_(driver() != nullptr && driver()->observed != 0) {
  if (isWatched_) driver()->beginCall(name, caller);
}

Call::~Call() {
  if (isWatched_) hasFailed_ ? driver()->endCall(CUDA_ERROR_UNKNOWN, "an error of MPI") : driver()->endCall(0, nullptr);
}

void Call::addPiece(const void* address, Access access, MPI_Datatype type, Piece piece) {
  if (piece.count <= 0) return;
  MPI_Count size = 0, lowerBound = 0, stride = 0, offset = 0, extent = 0;
  if (HEDDLE_PMPI(MPI_Type_size_x)(type, &size) != MPI_SUCCESS || size == 0) return;
  HEDDLE_PMPI(MPI_Type_get_extent_x)(type, &lowerBound, &stride);
  HEDDLE_PMPI(MPI_Type_get_true_extent_x)(type, &offset, &extent);
  const MPI_Count toLast = (piece.count - 1) * stride;
  const HeddleRange span = {
      reinterpret_cast<CUdeviceptr>(address) + offset + piece.first * stride + std::min<MPI_Count>(toLast, 0),
      static_cast<size_t>(std::abs(toLast) + extent), static_cast<unsigned>(access)};
  spans_.push_back(span);
  if (span.bytes == static_cast<size_t>(size * piece.count)) return uses_.push_back(span);
  // A kernel may well work in the gaps of a type, such as between the elements of a column.
  uses_.push_back({span.address, 1, span.access});
  uses_.push_back({span.address + span.bytes - 1, 1, span.access});
}

bool Call::useBuffers() const {
  if (isWatched_ && !isPersistent_) {
    for (const HeddleRange& use : uses_) driver()->useOnHost(name_, &use);
  }
  return std::ranges::all_of(spans_, [&](const HeddleRange& span) {
    if (driver()->hostAddress(span.address, span.bytes) != nullptr) return true;
    std::fprintf(stderr,
                 "heddle: %s: the %zu bytes at %#llx do not fit in their allocation; check the count and the type\n",
                 name_, span.bytes, span.address);
    return false;
  });
}

int Call::fail() const {
  HEDDLE_PMPI(MPI_Comm_call_errhandler)(communicator_ != nullptr ? communicator_ : MPI_COMM_WORLD, MPI_ERR_BUFFER);
  return MPI_ERR_BUFFER;
}

void Call::keepForRequest() {
  // Open MPI gives one and the same handle for all requests that are done at once.
  if (!isWatched_ || uses_.empty() || *request_ == mpiSymbol("ompi_request_empty")) return;
  const std::lock_guard lock(openRequests().mutex);
  openRequests().uses[*request_] = std::move(uses_);
}

void Call::start(std::span<const MPI_Request> requests) const {
  if (!isWatched_) return;
  const std::lock_guard lock(openRequests().mutex);
  for (MPI_Request request : requests) {
    const auto found = openRequests().uses.find(request);
    if (found == openRequests().uses.end()) continue;
    for (const HeddleRange& use : found->second) driver()->useOnHost(name_, &use);
  }
}

void Call::forget(MPI_Request request) {
  const std::lock_guard lock(openRequests().mutex);
  openRequests().uses.erase(request);
}

}  // namespace heddle::libs::mpi
