// What `heddle trace` records of a launch: facts alone, with no names but those that the PTX has.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"
#include "tools/findings/place.h"

namespace heddle::findings {

/// Beyond these a launch is only named, since nobody could read its table.
inline constexpr uint64_t kMostTracedThreads = 1024;
inline constexpr uint64_t kMostTracedAccesses = 1 << 16;
inline constexpr uint64_t kMostTracedLaunches = 64;

/// The kernel's name, or a part of it, to which the trace is limited.
inline constexpr const char* kTracedKernelVariable = "HEDDLE_TRACE_KERNEL";

/// The one block of each launch to trace, as `parseBlockIndex` reads it.
inline constexpr const char* kTracedBlockVariable = "HEDDLE_TRACE_BLOCK";

/// From `X`, `X,Y` or `X,Y,Z`.
Result<std::array<uint32_t, 3>> parseBlockIndex(std::string_view text);

using Bytes = std::vector<uint8_t>;

/// Memory that the threads reached, or could reach through a parameter.
struct TracedRegion {
  bool isShared = false;
  /// A variable's symbol. Empty for an allocation.
  std::string symbol;
  /// The first parameter that points into an allocation, or -1. Offsets count from where it points.
  int32_t parameter = -1;
  /// The offsets that lie inside.
  int64_t begin = 0, end = 0;
  /// The contents from `begin` on. Empty for shared memory, and for a large region.
  Bytes before, after;
};

struct TracedAccess {
  enum class Kind : uint8_t { Read, Write, Atomic };

  Kind kind = Kind::Read;
  int32_t region = -1;  ///< -1 if it is near none. Then the offset is the address.
  int64_t offset = 0;
  uint32_t bytes = 0;
  Bytes value;  ///< What an atomic found there. Empty if the access faulted.
  uint32_t place = 0;
  /// How many barriers of its whole block the thread had passed, and the place of the last, or -1.
  uint32_t round = 0;
  int32_t barrier = -1;
};

struct TracedThread {
  bool finished = false;
  std::vector<TracedAccess> accesses;
  /// If it made no access: the place of the branch where it left the threads that made some, or -1.
  int32_t guard = -1;
};

struct TracedLaunch {
  std::string symbol;
  std::array<uint32_t, 3> grid{}, block{};
  /// Why nothing below is filled in, as the end of a sentence. Empty if it is.
  std::string omission;
  /// The launch ended in a fault, or never ran because an earlier one had.
  bool failed = false;
  /// The first eight bytes of each.
  std::vector<uint64_t> parameters;
  std::vector<SourcePlace> places;
  std::vector<TracedRegion> regions;
  /// The one block that `threads` holds, if it does not hold all.
  std::optional<std::array<uint32_t, 3>> onlyBlock;
  /// By block, and within it by thread, each with x running fastest.
  std::vector<TracedThread> threads;
};

std::string toJson(const TracedLaunch& launch);
Result<TracedLaunch> tracedLaunchFromJson(std::string_view text);

}  // namespace heddle::findings
