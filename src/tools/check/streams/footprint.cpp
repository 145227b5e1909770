#include "tools/check/streams/footprint.h"

#include <algorithm>
#include <bit>

#include "os/memory.h"

namespace heddle::check {
namespace {

void appendOnes(std::vector<Interval>& intervals, uint64_t word, uint64_t start) {
  while (word != 0) {
    const unsigned first = std::countr_zero(word), end = first + std::countr_one(word >> first);
    if (intervals.empty() || intervals.back().end != start + first) intervals.push_back({start + first});
    intervals.back().end = start + end;
    word = end == 64 ? 0 : word >> end << end;
  }
}

}  // namespace

std::optional<Interval> firstOverlap(std::span<const Interval> left, std::span<const Interval> right) {
  while (!left.empty() && !right.empty()) {
    const Interval both = {std::max(left[0].begin, right[0].begin), std::min(left[0].end, right[0].end)};
    if (both.begin < both.end) return both;
    std::span<const Interval>& behind = left[0].end <= right[0].end ? left : right;
    behind = {std::ranges::upper_bound(behind.subspan(1), both.begin, {}, &Interval::end), behind.end()};
  }
  return std::nullopt;
}

std::vector<Interval> Footprint::intervals() const {
  // A launch may use little of a huge allocation, so pages that it never touched are passed over.
  const uintptr_t pageBytes = os::pageBytes();
  const uint64_t* const words = bits_.data();
  const uint64_t count = bytes_ / 64 + 1;
  const auto address = reinterpret_cast<uintptr_t>(words);
  const uintptr_t lead = address % pageBytes;
  std::vector<unsigned char> isResident((lead + count * 8 + pageBytes - 1) / pageBytes, 1);
  if (isResident.size() > 32) os::findResidentPages(reinterpret_cast<void*>(address - lead), isResident);

  std::vector<Interval> all;
  for (uint64_t index = 0, page = 0; index < count; ++page) {
    const uint64_t end = std::min(count, ((page + 1) * pageBytes - lead) / 8);
    if (isResident[page] == 0) index = end;
    while (index < end) {
      const uint64_t start = index;
      while (index < end && words[index] == ~uint64_t{0}) ++index;
      if (index > start) {
        appendOnes(all, ~uint64_t{0}, start * 64);
        all.back().end = index * 64;
      } else {
        appendOnes(all, words[index++], start * 64);
      }
    }
  }
  return all;
}

}  // namespace heddle::check
