// What is counted while a launch runs. Each worker has a Tally of its own, and their sum does not depend on which
// worker ran which block.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "abi/probe.h"
#include "tools/findings/profile.h"
#include "tools/profile/code/listing.h"
#include "tools/profile/footprint.h"

namespace heddle::profile {

/// What each probe of a compiled kernel stands for.
struct SiteMap {
  struct Site {
    enum class Role : uint8_t { Ignored, Reach, Access, Bulk };
    Role role = Role::Ignored;
    uint32_t index = 0;  ///< In Listing::stretches, or in `accesses`.
  };
  /// An instruction's accesses of one kind.
  struct Access {
    uint32_t step;
    AccessKind kind;
    AccessKind rule;  ///< The kind by whose rules it is measured.
    uint8_t bytes;
    uint8_t shift;
    bool skipsL1;
    bool isCombined;
  };

  SiteMap(const Listing& listing, const abi::ProbeTable& probes);

  std::vector<Site> sites;
  std::vector<uint32_t> ranks;  ///< For each site, that of its stretch.
  std::vector<Access> accesses;
  /// For each stretch, about how many cycles it takes a warp. It only weighs warps and blocks against each other.
  std::vector<uint32_t> weights;
};

/// By a warp's place in its block.
using PerWarp = std::array<uint64_t, 32>;

/// The cost of a bulk copy is its bytes.
struct AccessTally {
  uint64_t requests = 0, cost = 0, ideal = 0, cycles = 0;
  /// What goes on to the L2 cache.
  uint64_t l2Lines = 0, l2Sectors = 0, partialSectors = 0, scatteredLines = 0, passes = 0;
  uint64_t lanes = 0;
  /// For a bulk load, a bit for each mbarrier that it has used, by a hash. There is one for each stage of a pipeline.
  uint64_t mbarriers = 0;
  /// One more than the waste of the worst request, or 0 before the first.
  uint32_t worstRank = 0;
  uint32_t worstCost = 0;
  findings::WarpSample worst;
  PerWarp missingRequests = {};
  LaneAddresses worstAddresses;
};

struct StretchTally {
  uint64_t lanes = 0;
  uint64_t divergent = 0;
  findings::WarpSample split;
  uint32_t firstLanes = 0;
  PerWarp executions = {};
};

/// A line that a request took to the L2 cache.
struct CacheEvent {
  uint64_t line;
  uint64_t block;
  uint32_t moment;  ///< How many requests of global memory the warp had made before.
  uint32_t access;
  uint32_t words;
  uint32_t warp;
};

/// Keeps the events of a share of all lines, chosen by a hash, and halves that share whenever it holds too many.
class CacheTrace {
 public:
  explicit CacheTrace(uint32_t level = 0) { setLevel(level); }

  bool follows(uint64_t line) const { return line * 0x9e3779b97f4a7c15 <= limit_; }
  void add(const CacheEvent& event);
  void merge(const CacheTrace& other);
  /// One line in this many is followed.
  uint64_t sampling() const { return uint64_t{1} << level_; }
  std::vector<CacheEvent>& events() { return events_; }
  /// Changes when the number of distinct lines changes by about a fifth.
  uint64_t sizeClass() const;

 private:
  void setLevel(uint32_t level);

  uint32_t level_ = 0;
  uint64_t limit_ = 0;
  std::vector<CacheEvent> events_;
};

struct Tally {
  Tally(const SiteMap& sites, uint64_t warps);
  void merge(const Tally& other);
  /// Makes the counts of the watched blocks stand for all of these.
  void scaleTo(uint64_t allBlocks);
  double instructions(const Listing& listing) const;
  /// Launches of one shape that have the same are taken to be the same.
  uint64_t fingerprint() const;

  std::vector<AccessTally> accesses;
  std::vector<StretchTally> stretches;
  CacheTrace trace;
  /// The passes of global atomics by a hash of their slice of the L2 cache, and those in each sector by a hash of
  /// their line. Empty until there is one.
  std::vector<uint64_t> slicePasses, sectorPasses;
  /// By SiteMap::weights, of each block's longest warp: the sum, and the largest.
  uint64_t blockWeights = 0;
  uint64_t heaviestBlock = 0;
  uint64_t blocks = 0;  ///< That were watched.
  double watchedShare = 1;
  bool faulted = false;
};

}  // namespace heddle::profile
