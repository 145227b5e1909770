// The hardware's rules for one request of a warp: the sectors that it touches, and the wavefronts that it needs.
#pragma once

#include <array>
#include <cstdint>

#include "abi/probe.h"
#include "tools/findings/profile.h"

namespace heddle::profile {

using findings::AccessKind;

inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kLineBytes = 128;

using LaneAddresses = std::array<uint64_t, abi::kWarpSize>;

/// The part of one 128-byte line that a request touches.
struct LineTouch {
  uint64_t line;    ///< Its address over 128.
  uint32_t words;   ///< A bit for each 4 bytes.
  uint8_t sectors;  ///< A bit for each 32.
  uint8_t sectorCount;
  uint8_t passes;  ///< For an atomic: the most lanes on one address, summed over the sectors.
};

struct Footprint {
  uint32_t cost;    ///< Sectors of global memory, wavefronts of shared, and distinct addresses of local and constant.
  uint32_t ideal;   ///< The cost if the same bytes lay side by side.
  uint32_t cycles;  ///< Of the L1 cache, which is the shared memory too.
  uint32_t partialSectors;
  uint32_t scatteredLines;  ///< All of them, if they lie far apart and at uneven distances. Otherwise 0.
  uint32_t lineCount;
  std::array<LineTouch, abi::kWarpSize> lines;  ///< Of global memory.
};

/// `bytes` is a power of two of at most 32, and `lanes` is not 0.
void measureRequest(AccessKind kind, uint32_t bytes, uint32_t lanes, const LaneAddresses& addresses, Footprint& result);

/// The sectors that hold any of these words, and those that hold all eight.
uint8_t sectorsOf(uint32_t words);
uint8_t fullSectorsOf(uint32_t words);

/// Most requests repeat a pattern at another address, so each thread remembers the latest patterns.
class FootprintMemo {
 public:
  /// For the probe's addresses less `shift`. The lines of the answer count from `firstLine`.
  const Footprint& find(AccessKind kind, uint32_t bytes, uint32_t shift, const abi::Probe& probe, uint64_t& firstLine);

 private:
  struct Entry {
    uint64_t shape = 0;  // The lanes, the kind, the width, and where in its line the first lane lies.
    int64_t stride = 0;
    Footprint footprint;
    LaneAddresses addresses;
  };

  std::array<Entry, 256> entries_;
};

}  // namespace heddle::profile
