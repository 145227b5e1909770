// The memory that a launch uses, cut into the regions that a reader thinks of as its arrays.
#pragma once

#include "tools/trace/recording.h"

namespace heddle::trace {

class Regions {
 public:
  /// Call it as the launch starts: it keeps the contents of what the parameters point at.
  Regions(const device::ObservedLaunch& launch, const std::vector<uint64_t>& parameters);

  /// The index of the region that an access belongs to, even if it misses it, and the offset there.
  std::pair<int32_t, int64_t> locate(const abi::ProbeSite& site, uint64_t address);

  /// Call it as the launch ends.
  std::vector<findings::TracedRegion> withFinalContents() const;

 private:
  struct Region {
    findings::TracedRegion facts;
    uint64_t origin;

    /// 0 inside.
    uint64_t distanceTo(uint64_t address) const;
  };

  void addAllocation(uint64_t pointer, int32_t parameter);
  int32_t regionOfObject(const abi::ProbeObject& object) const;
  findings::Bytes contentsOf(const Region& region) const;

  const device::ObservedLaunch& launch_;
  device::Memory& memory_;
  std::vector<std::byte> arguments_;
  std::vector<Region> regions_;
};

}  // namespace heddle::trace
