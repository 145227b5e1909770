// The findings of a launch, or of one worker's part in it: one for each problem and pair of sites.
#pragma once

#include <map>
#include <tuple>

#include "tools/findings/finding.h"

namespace heddle::check {

class Tally {
 public:
  struct Key {
    findings::Problem problem;
    uint32_t site;
    uint32_t otherSite = site;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    findings::Finding finding;
    uint64_t block = 0;
    /// Stands for the finding's object: spans are joined only within one.
    const void* object = nullptr;

    void widen(const void* within, findings::ByteRange span);
  };

  bool isEmpty() const { return entries_.empty(); }
  /// Null if there is none yet.
  Entry* find(Key key);
  Entry& add(Key key, Entry entry) { return entries_.emplace(key, std::move(entry)).first->second; }
  /// Adds up the counts, and keeps the example from the lowest block.
  void absorb(Tally& other);
  /// Without those that only follow from a race, and that another order of the threads would not show.
  std::vector<findings::Finding> take();

 private:
  std::map<Key, Entry> entries_;
};

}  // namespace heddle::check
