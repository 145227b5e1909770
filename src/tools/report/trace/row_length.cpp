#include "tools/report/trace/row_length.h"

#include <algorithm>
#include <cstdlib>

namespace heddle::report::trace {

int64_t guessRowLength(const LaunchView& launch, const ArrayView& array) {
  if (launch.rank < 2) return array.count;
  std::vector<std::vector<int64_t>> positions;
  for (const ThreadView& thread : launch.threads) {
    positions.emplace_back();
    for (const AccessView& access : thread.accesses) {
      if (access.array == array.name) positions.back().push_back(access.position);
    }
  }
  std::map<int64_t, uint32_t> votes;
  const auto vote = [&](int64_t from, int64_t to) {
    if (const int64_t step = std::abs(to - from); step > 1 && array.count % step == 0) ++votes[step];
  };
  const auto compare = [&](size_t thread, size_t neighbour) {
    for (size_t at = 0; at < std::min(positions[thread].size(), positions[neighbour].size()); ++at)
      vote(positions[thread][at], positions[neighbour][at]);
  };
  for (size_t thread = 0; thread < positions.size(); ++thread) {
    if (launch.threads[thread].thread[0] > 0) compare(thread, thread - 1);
    if (launch.threads[thread].thread[1] > 0) compare(thread, thread - launch.block[0]);
  }
  // A loop's step is the weaker sign, since it may be a tile's.
  if (votes.empty()) {
    for (const std::vector<int64_t>& own : positions) {
      for (size_t at = 1; at < own.size(); ++at) vote(own[at - 1], own[at]);
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  return best != votes.end() ? best->first : array.count;
}

}  // namespace heddle::report::trace
