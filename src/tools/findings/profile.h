// What the profiler found, as data. Times are in microseconds on the modelled GPU.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/findings/results.h"

namespace heddle::findings {

/// If it is set, the profiler counts every block.
inline constexpr const char* kExactVariable = "HEDDLE_PROFILE_EXACT";

/// An array with an element for each value of an enum that ends with `Count`.
template <class Enum, class T>
struct EnumArray : std::array<T, static_cast<size_t>(Enum::Count)> {
  T& operator[](Enum key) { return this->data()[static_cast<size_t>(key)]; }
  const T& operator[](Enum key) const { return this->data()[static_cast<size_t>(key)]; }
};

enum class Counter : uint8_t {
#define COUNTER(name, json, isCost) name,
#include "tools/findings/counters.def"
  Count
};
using Counters = EnumArray<Counter, uint64_t>;

/// What can limit a kernel.
enum class Bound : uint8_t { Launch, BlockRate, Dram, L2, L1, Issue, Double, Special, Tensor, Latency, Atomics, Count };

enum class Limiter : uint8_t { Warps, Blocks, Registers, SharedMemory, Count };

enum class AccessKind : uint8_t {
  GlobalLoad,
  GlobalStore,
  GlobalAtomic,
  SharedLoad,
  SharedStore,
  SharedAtomic,
  Local,
  Constant,
  Count
};

constexpr bool isGlobal(AccessKind kind) {
  return kind == AccessKind::GlobalLoad || kind == AccessKind::GlobalStore || kind == AccessKind::GlobalAtomic;
}
constexpr bool isShared(AccessKind kind) {
  return kind == AccessKind::SharedLoad || kind == AccessKind::SharedStore || kind == AccessKind::SharedAtomic;
}

/// One warp at one moment.
struct WarpSample {
  uint64_t block = 0;  ///< By its linear index.
  uint32_t warp = 0;
  uint32_t lanes = 0;
};

/// The accesses of one kind and width at one column of a line.
struct AccessProfile {
  AccessKind kind = AccessKind::GlobalLoad;
  uint32_t column = 0;
  uint32_t bytes = 0;
  uint64_t requests = 0;
  uint64_t cost = 0;   ///< Sectors of global memory, or else wavefronts.
  uint64_t ideal = 0;  ///< The cost if each request's bytes lay side by side.
  /// The most wasteful request. Its addresses count from the 128-byte line of the lowest.
  WarpSample worst;
  uint32_t worstCost = 0;
  uint32_t worstIdeal = 0;
  std::array<uint64_t, 32> addresses = {};
};

struct BranchProfile {
  uint32_t column = 0;
  uint64_t executions = 0;
  uint64_t divergent = 0;
  /// The first warp that split here, and the lanes that went on first.
  WarpSample split;
  uint32_t firstLanes = 0;
};

struct LineProfile {
  std::string file;  ///< Empty, with line 0, for code without line tables.
  uint32_t line = 0;
  double share = 0;  ///< Of the launch's time, from 0 to 1.
  Counters counters = {};
  std::vector<AccessProfile> accesses;
  std::vector<BranchProfile> branches;  ///< Those that diverged.
};

/// The comments say what Advice::actual and Advice::ideal are.
enum class Cause : uint8_t {
  Uncoalesced,       ///< Sectors a request.
  BankConflict,      ///< Wavefronts a request.
  AtomicContention,  ///< The atomic operations that the line's threads make.
  Divergence,        ///< Active lanes an instruction.
  LocalMemory,       ///< Requests.
  ConstantSpread,    ///< Addresses a request.
  DoublePrecision,   ///< Operations.
  LowOccupancy,      ///< Warps on a multiprocessor.
  PartialWarps,      ///< Threads a block.
  SmallGrid,         ///< Blocks.
  ShortBlocks,       ///< Blocks.
  Count
};

struct Advice {
  Cause cause = Cause::Uncoalesced;
  std::string file;
  uint32_t line = 0;
  AccessKind access = AccessKind::GlobalLoad;  ///< For a cause that is an access.
  uint32_t bytes = 0;                          ///< Its width.
  int64_t stride = 0;                          ///< The bytes between its neighbouring lanes, or 0 if that varies.
  double actual = 0;
  double ideal = 0;
  double timeAfter = 0;  ///< Of the launch, with this alone cured.
};

/// A launch, and all others that counted the same.
struct Measurement {
  std::string symbol;
  std::array<uint32_t, 3> grid = {};
  std::array<uint32_t, 3> block = {};
  uint32_t sharedBytes = 0;
  uint32_t registers = 0;
  bool registersAreEstimate = false;
  uint32_t residentBlocks = 0;
  double occupancy = 0;  ///< In per cent.
  Limiter limiter = Limiter::Warps;

  Counters counters = {};
  uint64_t l2Bytes = 0;
  uint64_t dramBytes = 0;
  double watchedShare = 1;     ///< Of the blocks. Below 1, the counters are scaled up from those.
  uint32_t cacheSampling = 1;  ///< The cache model followed one in this many lines of memory.
  bool wasRegrouped = false;   ///< The kernel ran thread by thread, and its warps were put together afterwards.
  bool faulted = false;        ///< It ended early, so the counts are of a part.

  double time = 0;
  Bound bound = Bound::Launch;
  EnumArray<Bound, double> bounds = {};  ///< The time that each would take alone.

  /// A kernel's first measurements and its slowest have these. The rest have totals only.
  std::vector<LineProfile> lines;
  std::vector<Advice> advice;
};

enum class Work : uint8_t { Launch, ToDevice, ToHost, OnDevice, Fill, Routine, Migration, Count };

/// One bar of the timeline.
struct Span {
  Work work = Work::Launch;
  uint32_t device = 0;
  uint32_t stream = 0;  ///< 0 is the default stream, and the others count up by first use.
  double start = 0;
  double time = 0;
  uint64_t subject = 0;  ///< For a launch, the index of its measurement. Otherwise the bytes.
  bool isPageable = false;
  std::string routine;  ///< A library's, whose time is a roofline's.
  /// The routine is a framework's operator. `subject` has the bytes that it reads and writes.
  bool isOperator = false;
  double arithmetic = 0;  ///< An operator's multiplications and additions, if it is a product or a convolution.
  uint32_t process = 0;   ///< Set by `readProfile`.
};

/// A call of the program's that took time, or one of its NVTX ranges. There are none without the GPU's clock.
struct HostSpan {
  std::string name;
  double start = 0;
  double time = 0;
  bool isRange = false;
  uint32_t process = 0;  ///< Set by `readProfile`.
};

/// The PTX that one source line became, in the order of the text.
struct LineCode {
  std::string file;
  uint32_t line = 0;
  std::vector<std::string> instructions;  ///< The first of them, if they are many.
  uint32_t count = 0;
};

struct KernelCode {
  std::string symbol;
  std::vector<LineCode> lines;
};

struct GpuFacts {
  std::string key;
  std::string name;
  bool isCalibrated = false;
  uint32_t multiprocessors = 0;
  double dramBytesPerMicrosecond = 0;
  double floatOperationsPerMicrosecond = 0;
  double doubleOperationsPerMicrosecond = 0;
};

struct Profile {
  GpuFacts gpu;
  std::vector<Measurement> measurements;
  std::vector<Span> spans;  ///< For each process, in the order in which it queued them.
  std::vector<HostSpan> hostSpans;
  std::vector<KernelCode> codes;
};

/// Each adds a line of a results file to `text`. Measurements are numbered in the order of their lines.
void encode(const GpuFacts& gpu, std::string& text);
void encode(const Measurement& measurement, std::string& text);
void encode(const Span& span, std::string& text);
void encode(const HostSpan& span, std::string& text);
void encode(const KernelCode& code, std::string& text);

Result<Profile> readProfile(const std::vector<ProcessResults>& processes);

}  // namespace heddle::findings
