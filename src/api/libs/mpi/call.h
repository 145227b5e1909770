// One call of MPI. The CPU device's memory is ordinary memory under another address, so MPI is given that address, and
// moves the data in place with its own transports.
#pragma once

#include <heddle/driver_extension.h>

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "api/libs/mpi/pmpi.h"

namespace heddle::libs::mpi {

/// Consecutive elements of a buffer.
struct Piece {
  int64_t first;
  int64_t count;
};
using Pieces = std::vector<Piece>;

enum class Access : uint8_t { Read = HEDDLE_RANGE_READ, Write = HEDDLE_RANGE_WRITE };

/// Where the CPU finds the byte, or null if it is in no memory of the CPU device.
void* locate(const void* address);

class Call {
 public:
  Call(const char* name, const void* caller);
  Call(const Call&) = delete;
  ~Call();

  /// What to give MPI for a buffer. `pieces()` says what is used, and is asked only about the device's memory.
  template <class Describe>
  void* buffer(const void* address, Access access, MPI_Datatype type, Describe pieces) {
    void* place = locate(address);
    if (place == nullptr) return const_cast<void*>(address);
    for (const Piece& piece : pieces()) addPiece(address, access, type, piece);
    return place;
  }

  /// Calls MPI, unless a buffer runs out of its allocation.
  template <class Function, class... Arguments>
  int run(Function function, Arguments... arguments) {
    (notice(arguments), ...);
    const int result = useBuffers() ? function(arguments...) : fail();
    hasFailed_ = result != MPI_SUCCESS;
    if (result == MPI_SUCCESS && request_ != nullptr) keepForRequest();
    return result;
  }

  /// The same for MPI_Send_init and its kin, which use nothing until MPI_Start.
  template <class Function, class... Arguments>
  int prepare(Function function, Arguments... arguments) {
    isPersistent_ = true;
    return run(function, arguments...);
  }

  /// Tells a watching tool that the buffers of these requests are in use.
  void start(std::span<const MPI_Request> requests) const;

  /// Calls MPI_Wait or its like. The requests that it ends have used their buffers until then.
  template <class Function, class... Arguments>
  int complete(MPI_Request* requests, int count, Function function, Arguments... arguments) {
    if (!isWatched_ || requests == nullptr || count <= 0) return function(arguments...);
    const std::vector<MPI_Request> before(requests, requests + count);
    const int result = function(arguments...);
    for (int at = 0; at < count; ++at) {
      if (requests[at] == before[at]) continue;
      start({&before[at], 1});
      forget(before[at]);
    }
    return result;
  }

  static void forget(MPI_Request request);

 private:
  template <class Argument>
  void notice(Argument argument) {
    if constexpr (std::is_same_v<Argument, MPI_Comm>) communicator_ = argument;
    if constexpr (std::is_same_v<Argument, MPI_Request*>) request_ = argument;
  }

  void addPiece(const void* address, Access access, MPI_Datatype type, Piece piece);
  bool useBuffers() const;
  int fail() const;
  void keepForRequest();

  const char* name_;
  bool isWatched_;
  bool isPersistent_ = false;
  bool hasFailed_ = false;
  MPI_Comm communicator_ = nullptr;
  MPI_Request* request_ = nullptr;
  /// From the first byte of each piece to its last.
  std::vector<HeddleRange> spans_;
  /// The bytes that are certainly used.
  std::vector<HeddleRange> uses_;
};

}  // namespace heddle::libs::mpi
