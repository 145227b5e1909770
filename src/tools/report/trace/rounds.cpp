#include "tools/report/trace/rounds.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::report::trace {
namespace {

constexpr int64_t kMostCellsInSnapshot = 1088;

std::string titleOf(const AccessView& access) {
  const std::string place = access.barrierLine != 0 ? fmt::format(", at line {}", access.barrierLine) : "";
  return fmt::format("after barrier {}{}", access.round, place);
}

Snapshot nextSnapshot(const Snapshot& before, const LaunchView& launch, const Round& round) {
  using Kind = findings::TracedAccess::Kind;
  Snapshot after{before.array};
  for (const auto& [position, cell] : before.cells) after.cells[position] = {cell.after, cell.after};
  for (const Turn& turn : round.turns) {
    if (launch.blockOf(turn.thread) != 0) break;
    for (const AccessView& access : turn.accesses) {
      if (access.array != before.array->name) continue;
      Cell& cell = after.cells[access.position];
      (access.kind == Kind::Read ? cell.readers : cell.writers).insert(turn.thread);
      if (access.kind == Kind::Read) continue;
      // An atomic tells only what it found.
      cell.after = access.kind == Kind::Write ? access.value : "?";
      cell.hasPlainWrite = cell.hasPlainWrite || access.kind == Kind::Write;
      ++cell.writes;
      after.isWritten = true;
    }
  }
  return after;
}

}  // namespace

std::vector<Round> roundsOf(const LaunchView& launch) {
  if (launch.threads.empty()) return {};
  std::map<uint32_t, Round> numbered = {{0, {.title = launch.hasRounds() ? "before the first barrier" : ""}}};
  for (uint32_t thread = 0; thread < launch.threads.size(); ++thread) {
    std::span<const AccessView> left = launch.threads[thread].accesses;
    for (uint32_t number = 0; number == 0 || !left.empty();) {
      const size_t count = std::ranges::upper_bound(left, number, {}, &AccessView::round) - left.begin();
      Round& round = numbered[number];
      if (number != 0 && round.title.empty()) round.title = titleOf(left.front());
      round.turns.push_back({thread, left.first(count)});
      left = left.subspan(count);
      number = left.empty() ? UINT32_MAX : left.front().round;
    }
  }
  std::vector<Snapshot> shared;
  for (const ArrayView& array : launch.arrays) {
    if (!array.isShared || array.count > kMostCellsInSnapshot || !(array.isRead || array.isWritten)) continue;
    shared.push_back({&array});
    for (int64_t position = 0; position < array.count; ++position) shared.back().cells[position] = {};
  }
  std::vector<Round> rounds;
  for (auto& [number, round] : numbered) {
    if (rounds.size() < kMostSnapshots) {
      for (Snapshot& snapshot : shared) snapshot = nextSnapshot(snapshot, launch, round);
      round.shared = shared;
    }
    rounds.push_back(std::move(round));
  }
  return rounds;
}

}  // namespace heddle::report::trace
