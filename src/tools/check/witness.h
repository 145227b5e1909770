// Turns what one worker sees into findings.
#pragma once

#include "tools/check/launch_check.h"

namespace heddle::check {

/// One thread at one site.
struct LaneAccess {
  uint32_t site;
  uint32_t thread;
  uint64_t address = 0;
};

class Witness {
 public:
  explicit Witness(LaunchCheck& launch) : launch_(launch), progress_(launch.workers()) {}
  Witness(const Witness&) = delete;
  ~Witness() { launch_.absorb(tally_); }

  void startBlock(uint32_t block) { progress_.startBlock(block_ = block); }
  Workers::Progress& progress() { return progress_; }
  uint32_t block() const { return block_; }
  bool hasFindings() const { return !tally_.isEmpty(); }
  Tally::Entry* find(Tally::Key key) { return tally_.find(key); }

  /// Counts a finding. Only for the first of its key is `describe` called, to fill in its facts.
  template <class Describe>
  Tally::Entry& note(Tally::Key key, uint64_t count, Describe describe) {
    if (Tally::Entry* known = tally_.find(key)) {
      known->finding.count += count;
      return *known;
    }
    Tally::Entry& entry = tally_.add(key, {{.problem = key.problem, .count = count}, block_});
    describe(entry.finding);
    launch_.logEarly(entry.finding);
    return entry;
  }

  /// `start` is that of the finding's object.
  findings::Event eventOf(const LaneAccess& access, uint32_t block, uint64_t start = 0) const;
  findings::Event eventOf(const LaneAccess& access) const { return eventOf(access, block_); }
  findings::Object objectOf(const Region& region) const;

  /// A problem of one access to the region. `neighbour` is where it lands, if that is elsewhere.
  void noteAccess(findings::Problem problem, const LaneAccess& access, const Region& region,
                  const Region* neighbour = nullptr);
  /// An address that lies near nothing of the device's.
  void noteWild(const LaneAccess& access);

 private:
  LaunchCheck& launch_;
  Workers::Progress progress_;
  Tally tally_;
  uint32_t block_ = 0;
};

}  // namespace heddle::check
