// Races between a kernel that the host has launched and its descendants, and among those.
#pragma once

#include <map>

#include "tools/check/streams/footprint.h"

namespace heddle::check {

/// The uses of one buffer by the latest family of a stream.
class FamilyUses {
 public:
  struct Race {
    Use earlier;
    Interval overlap;
  };

  /// Compares the use with those of its relatives, and keeps it. A parent's come after its children's.
  std::optional<Race> add(const Use& use);

 private:
  /// A usage, and the number of bits in the distance from a use's first byte to its end.
  using Shelf = std::pair<Usage, unsigned>;

  uint64_t number_ = 0;
  std::map<Shelf, std::multimap<uint64_t, Use>> shelves_;  // By their first bytes.
};

}  // namespace heddle::check
