// The rule for a race, as plainly as it can be put: every actor has a whole vector clock, and no access is forgotten.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

enum class Mode { Read, Write, Atomic };

class Reference {
 public:
  using Clock = std::vector<int>;

  explicit Reference(int actors) : clocks_(actors, Clock(actors)) {}

  bool hasRace() const { return hasRace_; }

  void access(int actor, int first, int bytes, Mode mode) {
    const int time = ++clocks_[actor][actor];
    for (int byte = first; byte < first + bytes; ++byte) {
      for (const Access& old : accesses_[byte]) {
        const bool conflicts = mode != old.mode || mode == Mode::Write;
        hasRace_ |= conflicts && clocks_[actor][old.actor] < old.time;
      }
      accesses_[byte].push_back({actor, time, mode});
    }
  }

  const Clock& clockOf(int actor) const { return clocks_[actor]; }
  void learn(int actor, const Clock& news) { join(clocks_[actor], news); }
  /// All that the first have done happens before what the second do next.
  void order(const std::vector<int>& before, const std::vector<int>& after) {
    Clock all(clocks_.size());
    for (const int actor : before) join(all, clocks_[actor]);
    for (const int actor : after) learn(actor, all);
  }

 private:
  struct Access {
    int actor, time;
    Mode mode;
  };

  static void join(Clock& clock, const Clock& other) {
    for (size_t actor = 0; actor < clock.size(); ++actor) clock[actor] = std::max(clock[actor], other[actor]);
  }

  std::vector<Clock> clocks_;
  std::map<int, std::vector<Access>> accesses_;
  bool hasRace_ = false;
};
