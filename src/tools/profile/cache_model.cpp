// Blocks run in waves of as many as the GPU holds, and the warps of a wave advance together, request by request.
// A cache that sees one line in n has one n-th of the capacity.
#include "tools/profile/cache_model.h"

#include <algorithm>
#include <bit>
#include <list>
#include <tuple>
#include <unordered_map>

namespace heddle::profile {
namespace {

struct Sampled {
  double lines = 0, sectors = 0;
  double l2Sectors = 0, dramSectors = 0;
  double waitsForL2 = 0, waitsForDram = 0;
};

/// When a request is made.
struct Moment {
  uint64_t wave = 0;
  uint32_t request = 0;

  /// Whether what was asked for then is still on its way.
  bool isSoonAfter(Moment then) const { return wave == then.wave && request <= then.request + 1; }
};

/// DRAM is read in pairs of sectors.
uint8_t withNeighbours(uint8_t sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

class L2Cache {
 public:
  L2Cache(double lines, std::vector<Sampled>& sampled) : capacity_(std::max(lines, 1.0)), sampled_(sampled) {}

  /// Whether it has to wait for DRAM.
  bool read(const CacheEvent& event, Moment now) {
    Line& line = touch(event.line);
    const uint8_t missing = sectorsOf(event.words & ~line.written) & ~line.fetched;
    if (missing == 0) return line.fetched != 0 && now.isSoonAfter(line.fetchedAt);
    sampled_[event.access].dramSectors += std::popcount<uint8_t>(withNeighbours(missing) & ~line.fetched);
    line.fetched |= withNeighbours(missing);
    line.fetchedAt = now;
    return true;
  }

  void write(const CacheEvent& event) {
    Line& line = touch(event.line);
    line.written |= event.words;
    line.writer = event.access;
  }

  /// The kernel ends with its latest stores still in the cache.
  void finish(double dirtyLines) {
    for (const Line& line : lines_) {
      if (line.written == 0) continue;
      dirtyLines -= 1;
      sampled_[line.writer].dramSectors += fillOf(line) + (dirtyLines < 0 ? moved(sectorsOf(line.written)) : 0);
    }
  }

 private:
  struct Line {
    uint64_t address;
    uint32_t written = 0;  // Words.
    uint32_t writer = 0;
    uint8_t fetched = 0;  // Sectors.
    Moment fetchedAt;
  };

  Line& touch(uint64_t address) {
    const auto [place, isNew] = places_.try_emplace(address);
    if (isNew) {
      place->second = lines_.insert(lines_.begin(), {address});
    } else {
      lines_.splice(lines_.begin(), lines_, place->second);
    }
    if (lines_.size() > capacity_) {
      sampled_[lines_.back().writer].dramSectors += fillOf(lines_.back()) + moved(sectorsOf(lines_.back().written));
      places_.erase(lines_.back().address);
      lines_.pop_back();
    }
    return lines_.front();
  }

  /// A sector that was written in part has to be read first.
  static int fillOf(const Line& line) {
    return moved(sectorsOf(line.written) & ~fullSectorsOf(line.written) & ~line.fetched);
  }

  /// One sector takes DRAM as long as two.
  static int moved(uint8_t sectors) { return sectors == 0 ? 0 : std::max(2, std::popcount(sectors)); }

  double capacity_;
  std::vector<Sampled>& sampled_;
  std::list<Line> lines_;  // The latest first.
  std::unordered_map<uint64_t, std::list<Line>::iterator> places_;
};

/// What blocks on the same multiprocessor leave for each other. A line stays until the traffic of all multiprocessors
/// together would have filled all their caches.
class L1Caches {
 public:
  enum class Answer : uint8_t { Miss, OnItsWay, Hit };

  L1Caches(uint32_t count, double linesOfEach) : count_(count), lifetime_(count * linesOfEach) {}

  Answer read(const CacheEvent& event, Moment now) {
    Line& line = lines_[event.line * count_ + event.block % count_];
    if (misses_ - line.usedAt > lifetime_) line.sectors = 0;
    line.usedAt = misses_;
    if ((sectorsOf(event.words) & ~line.sectors) == 0) {
      return now.isSoonAfter(line.fetchedAt) ? Answer::OnItsWay : Answer::Hit;
    }
    misses_ += line.sectors == 0 ? 1 : 0;
    line.sectors |= sectorsOf(event.words);
    line.fetchedAt = now;
    return Answer::Miss;
  }

 private:
  struct Line {
    uint8_t sectors = 0;
    uint64_t usedAt = 0;
    Moment fetchedAt;
  };

  uint32_t count_;
  double lifetime_;
  uint64_t misses_ = 0;
  std::unordered_map<uint64_t, Line> lines_;
};

CacheOutcome outcomeOf(const Sampled& sampled, const SiteMap::Access& access, double expectedLines) {
  if (sampled.lines > 0) {
    return {sampled.l2Sectors / sampled.sectors, sampled.dramSectors / sampled.sectors,
            sampled.waitsForL2 / sampled.lines, sampled.waitsForDram / sampled.lines};
  }
  if (expectedLines < 4) return {.dramSectors = 1, .waitsForDram = 1};
  // Many requests that all escape the sample must go to very few lines.
  const bool staysInL1 = access.kind == AccessKind::GlobalLoad && !access.skipsL1;
  return staysInL1 ? CacheOutcome{.reachesL2 = 0, .waitsForL2 = 0} : CacheOutcome{};
}

}  // namespace

std::vector<CacheOutcome> replayCaches(const device::Model& model, const SiteMap& sites, const Placement& placement,
                                       Tally& tally) {
  const device::Timing& timing = model.timing;
  const uint64_t waveBlocks = uint64_t{placement.residentBlocks} * model.multiprocessors;
  std::vector<CacheEvent>& events = tally.trace.events();
  std::ranges::sort(events, {}, [&](const CacheEvent& event) {
    return std::tuple(event.block / waveBlocks, event.moment, event.block, event.warp, event.line);
  });

  const double bytesPerLine = 1.0 * kLineBytes * tally.trace.sampling();
  const double l1Bytes = timing.l1Bytes - 1.0 * placement.residentBlocks * placement.sharedBytes;
  std::vector<Sampled> sampled(sites.accesses.size());
  const double l2Lines = model.l2Bytes * tally.watchedShare / bytesPerLine;
  L1Caches l1(model.multiprocessors, l1Bytes * tally.watchedShare / bytesPerLine);
  L2Cache l2(l2Lines * timing.l2UsableShare, sampled);
  for (const CacheEvent& event : events) {
    using enum L1Caches::Answer;
    const SiteMap::Access& access = sites.accesses[event.access];
    const Moment now = {event.block / waveBlocks, event.moment};
    const int sectors = std::popcount(sectorsOf(event.words));
    const auto answer = access.kind == AccessKind::GlobalLoad && !access.skipsL1 ? l1.read(event, now) : Miss;
    Sampled& sums = sampled[event.access];
    sums.lines += 1;
    sums.sectors += sectors;
    if (answer == Hit) continue;
    sums.waitsForL2 += 1;
    if (answer == Miss) sums.l2Sectors += sectors;
    if (access.kind != AccessKind::GlobalStore && l2.read(event, now)) sums.waitsForDram += 1;
    if (access.kind != AccessKind::GlobalLoad) l2.write(event);
  }
  l2.finish(l2Lines * timing.l2DirtyShare);

  std::vector<CacheOutcome> outcomes;
  for (size_t index = 0; index < sampled.size(); ++index) {
    const double expectedLines = tally.watchedShare * tally.accesses[index].l2Lines / tally.trace.sampling();
    outcomes.push_back(outcomeOf(sampled[index], sites.accesses[index], expectedLines));
  }
  return outcomes;
}

}  // namespace heddle::profile
