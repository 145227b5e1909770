// Probes: the calls by which a kernel that was compiled for a tool tells it what each warp does.
#pragma once

#include <cstdint>

#include "abi/address.h"
#include "abi/ordering.h"
#include "abi/sync.h"

namespace heddle::abi {

/// What heddle-jit's --probes takes: a sum of these.
enum ProbeFamily : uint32_t {
  /// Load, Store and Atomic, in every space but the parameters.
  kProbeAccesses = 1,
  /// Arrive, at barriers.
  kProbeBarriers = 2,
  /// Reach.
  kProbeFlow = 4,
  /// All other kinds, and the objects of accesses. An access is then left out if it lies in its site's PassRange, or
  /// inside its local object.
  kProbeChecks = 8,
  /// Value, and the objects of accesses. It does not go with kProbeChecks.
  kProbeValues = 16,
};

enum class ProbeKind : uint8_t {
  Load,  ///< Before the access, as are the next two.
  Store,
  Atomic,
  Acquire,     ///< After a load or an atomic that may synchronise, in a kernel that has a fence or a release.
  Fence,       ///< Before it.
  Arrive,      ///< Before a barrier. The value is its number, plus 256 times the threads that it counts if not all.
  Depart,      ///< After a barrier, with the same value.
  Collective,  ///< Before a warp operation whose mask, the value, is not just the lanes that are here.
  WarpSynced,  ///< After __syncwarp. The value is its mask.
  AbsentLane,  ///< The lanes use what a shuffle took from an absent lane. The value is that lane + 32 * its site.
  Malloc,      ///< After it. The value is the address, and `stored` the size.
  Free,        ///< Before it. The value is the address.
  Reach,       ///< At the first instruction of a basic block of the PTX.
  Value,       ///< After an access, for each 8 bytes that it loaded or stored. An atomic gives what it found.
  Issue,       ///< Before what the cluster serves or waits for. See BlockObserver for the events that follow.
};

constexpr bool isAccess(ProbeKind kind) {
  return kind == ProbeKind::Load || kind == ProbeKind::Store || kind == ProbeKind::Atomic;
}

inline constexpr uint32_t kNoIndex = UINT32_MAX;
/// Local objects with an id below this are those of the literal image.
inline constexpr uint32_t kLiteralLocalIds = 1U << 31;

/// A place in the source. Without line tables the file is empty and the line is 0.
struct SourcePlace {
  const char* file;
  const char* function;
  uint32_t line;
  uint32_t column;
  uint32_t caller;  ///< The place of the call that this was inlined at, or kNoIndex.
};

/// What an address was derived from.
struct ProbeObject {
  enum class Kind : uint32_t {
    Parameter,  ///< The pointer that lies at byte `id` of the kernel's parameters.
    Variable,   ///< The global or constant variable with the index `id` in the module.
    Shared,     ///< The shared variable with the index `id` in the module.
    Local,      ///< The local object `id`. Under kProbeChecks, addresses count from its start.
  };
  Kind kind;
  uint32_t id;
  uint32_t start;  ///< Of a shared variable, in its window.
  uint32_t bytes;  ///< Of a shared variable or a local object. 0 for dynamic shared memory.
};

/// One probe in the code. A PTX instruction has several if it was inlined twice, makes several accesses, or has a
/// generic address that may lie in several spaces.
struct ProbeSite {
  enum Flag : uint8_t {
    kQuiet = 1,        ///< A load of shared memory that nothing writes between the same two barriers.
    kFeedsAtomic = 2,  ///< A plain load that only guesses the value for an atomic on the same address.
    kOverwrites = 4,   ///< An atomic exchange.
    kUnused = 8,       ///< Nothing uses the value that it reads.
  };
  uint32_t place;        ///< In ProbeTable::places.
  uint32_t instruction;  ///< Under kProbeFlow: where the instruction's mnemonic starts in the text of the PTX.
  uint32_t object;       ///< In ProbeTable::objects, or kNoIndex if the code does not show it.
  uint32_t range;        ///< In ProbeSink::ranges, or kNoIndex. Sites with one object may share one.
  ProbeKind kind;
  Space space;  ///< Never Generic.
  Order order;
  Scope scope;
  uint8_t bytes;
  uint8_t flags;
  uint16_t sync;  ///< An abi::Sync, for barriers, warp operations and the rows that those move.
};

/// Under kProbeChecks: whether the same thread of every block is sure to make the same shared accesses between the same
/// barriers, whatever the data.
enum class Likeness : uint32_t { None, ButForQuietLoads, Whole };

/// A kernel with probes exports one of these beside its abi::Kernel.
struct ProbeTable {
  const ProbeSite* sites;
  const SourcePlace* places;
  const ProbeObject* objects;  ///< All the kernel's shared variables come first, by ascending start.
  uint32_t siteCount;
  uint32_t objectCount;
  uint32_t rangeCount;
  Likeness likeness;
};

inline constexpr const char* kProbeTableSymbol = "heddle_probes";

/// Lanes of one warp at one site. On the thread tier it is always a single lane.
struct alignas(64) Probe {
  static constexpr int64_t kIrregular = INT64_MIN;

  /// The address of an access (an offset, in a windowed space), or else the value that its kind describes.
  uint64_t value(uint32_t lane) const { return stride == kIrregular ? values[lane] : first + lane * stride; }

  uint64_t values[kWarpSize];  ///< Only if the stride is kIrregular. Those of idle lanes mean nothing.
  uint32_t stored[kWarpSize];  ///< For a Store under kProbeChecks: the exclusive or of the words that each lane writes.
  uint64_t first;              ///< What lane 0 would have, even if it is idle.
  int64_t stride;
  uint32_t site;
  uint32_t warp;
  uint32_t lanes;  ///< Never 0.
};

/// Addresses that a tool need not hear about. It hears of misaligned ones all the same.
struct PassRange {
  uint64_t start;
  uint64_t bytes;
};

/// The tool's side of one resident block.
struct ProbeSink {
  void (*receive)(ProbeSink* sink, const Probe* probe);
  /// ProbeTable::rangeCount of them. The tool may change them whenever it is called, but not move them.
  const PassRange* ranges;
  /// Under kProbeChecks, lanes that come to the __syncthreads with this site may just add themselves to `arrived`.
  uint32_t barrier = kNoIndex;
  /// For each warp. Lanes that are not in it may leave a __syncthreads untold.
  uint32_t arrived[kWarpSize] = {};
  /// A probe of CheckedValue::Round may just put its value here.
  uint32_t round = 0;
};

}  // namespace heddle::abi
