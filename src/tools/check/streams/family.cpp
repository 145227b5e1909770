#include "tools/check/streams/family.h"

#include <bit>

#include "tools/check/streams/stream_order.h"

namespace heddle::check {
namespace {

const Descent& descentOf(const Work* work) {
  static const Descent none;
  return work->descent ? *work->descent : none;
}

bool mayRunTogether(const Use& one, const Use& other) {
  const bool isOneElder = descentOf(one.work.get()).depth <= descentOf(other.work.get()).depth;
  const Use& elder = isOneElder ? one : other;
  const Work *left = elder.work.get(), *right = (isOneElder ? other : one).work.get();
  if (left == right || (left->signalsDevice && right->signalsDevice)) return false;
  while (descentOf(right).depth > descentOf(left).depth) right = descentOf(right).parent.get();
  if (left == right) return elder.stage == Stage::Parental;
  while (descentOf(left).parent != descentOf(right).parent) {
    left = descentOf(left).parent.get();
    right = descentOf(right).parent.get();
  }
  return descentOf(left).lane != descentOf(right).lane;
}

}  // namespace

std::optional<FamilyUses::Race> FamilyUses::add(const Use& use) {
  if (std::exchange(number_, use.work->number) != use.work->number) shelves_.clear();
  const uint64_t begin = use.intervals.front().begin, end = use.intervals.back().end;
  std::optional<Race> race;
  for (const auto& [shelf, uses] : shelves_) {
    if (!conflict(shelf.first, use.usage)) continue;
    const uint64_t lowest = begin - std::min(begin, uint64_t{1} << shelf.second);
    for (auto at = uses.lower_bound(lowest); !race && at != uses.end() && at->first < end; ++at) {
      const std::optional<Interval> overlap = firstOverlap(at->second.intervals, use.intervals);
      if (overlap && mayRunTogether(at->second, use)) race = {at->second, *overlap};
    }
  }
  std::multimap<uint64_t, Use>& uses = shelves_[{use.usage, std::bit_width(end - begin)}];
  // Two are enough to stand for all that use the same bytes: the first and the latest.
  const auto [first, last] = uses.equal_range(begin);
  if (first != last && std::next(first) != last && std::prev(last)->second.intervals == use.intervals)
    uses.erase(std::prev(last));
  uses.emplace(begin, use);
  return race;
}

}  // namespace heddle::check
