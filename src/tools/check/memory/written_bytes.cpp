#include "tools/check/memory/written_bytes.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

namespace heddle::check {
namespace {

/// No type of CUDA's needs more.
constexpr uint64_t kWidestAlignment = 16;
constexpr uint64_t kLargestStructure = 1024;

/// Padding ends where a field or a structure begins whose alignment is greater than the padding's length.
bool couldBePadding(Interval gap, uint32_t widestStore) {
  const uint64_t alignment = std::bit_ceil(gap.end - gap.begin + 1);
  // Narrow fields are padded only by alignas, which is seldom less than 8 or mostly padding.
  const bool isNatural = alignment <= widestStore;
  return alignment <= kWidestAlignment && gap.end % (isNatural ? alignment : kWidestAlignment) == 0 &&
         (isNatural || gap.end - gap.begin <= kWidestAlignment / 4);
}

/// Whether the gaps are those of an array of structures, each of which has the same ones.
bool recur(const std::vector<Interval>& gaps, Interval range) {
  if (gaps.front().begin == range.begin) return false;
  const uint64_t bytes = range.end - range.begin;
  for (size_t each = 1; each <= gaps.size(); ++each) {
    if (gaps.size() % each != 0 || bytes % (gaps.size() / each) != 0) continue;
    const uint64_t period = bytes / (gaps.size() / each);
    if (period > kLargestStructure) break;
    const auto follows = [&](Interval next, Interval gap) {
      return next == Interval{gap.begin + period, gap.end + period};
    };
    if (std::equal(gaps.begin() + each, gaps.end(), gaps.begin(), follows)) return true;
  }
  return false;
}

}  // namespace

uint64_t findMarked(const uint8_t* marks, Interval range, bool isWritten) {
  const uint64_t others = isWritten ? 0 : 0x0101'0101'0101'0101 * kWholeWord;
  uint64_t at = range.begin;
  while (at < range.end) {
    uint64_t eight = 0;
    std::memcpy(&eight, marks + at / 4, sizeof eight);
    eight = (eight ^ others) >> at % 4 << at % 4;
    if (eight != 0) {
      const unsigned bit = std::countr_zero(eight);
      return std::min(range.end, at - at % 4 + bit / 8 * 4 + bit % 8);
    }
    at += 32 - at % 4;
  }
  return range.end;
}

bool isPadding(const uint8_t* marks, uint64_t offset, uint32_t widestStore) {
  if (widestStore <= 1) return false;
  Interval gap = {offset, findMarked(marks, {offset, offset - offset % widestStore + widestStore}, true)};
  while (gap.begin % widestStore != 0 && (marks[(gap.begin - 1) / 4] >> (gap.begin - 1) % 4 & 1) == 0) --gap.begin;
  return gap.begin % widestStore != 0 && gap.end % std::bit_ceil(gap.end - gap.begin + 1) == 0;
}

uint64_t WrittenBytes::prefix() {
  if (marks_.data() != nullptr) prefix_ = findMarked(marks_.data(), {prefix_, bytes_}, false);
  return prefix_;
}

uint8_t* WrittenBytes::marks() {
  if (prefix_ < bytes_ && marks_.data() == nullptr) marks_ = Zeroed<uint8_t>(bytes_ / 4 + 1);
  if (marks_.data() == nullptr) prefix_ = bytes_;  // Out of memory, which the report tells.
  return prefix_ < bytes_ ? marks_.data() : nullptr;
}

void WrittenBytes::mark(Interval range) {
  range.end = std::min(range.end, bytes_);
  if (range.begin <= prefix_) prefix_ = std::max(prefix_, range.end);
  uint8_t* words = range.end > prefix_ ? marks() : nullptr;
  if (words == nullptr) return;
  for (; range.begin < range.end && range.begin % 4 != 0; ++range.begin) words[range.begin / 4] |= 1 << range.begin % 4;
  for (; range.begin < range.end && range.end % 4 != 0; --range.end) words[range.end / 4] |= 1 << (range.end - 1) % 4;
  if (range.begin < range.end) std::memset(words + range.begin / 4, kWholeWord, (range.end - range.begin) / 4);
}

std::optional<Interval> WrittenBytes::firstGap(Interval range) {
  range.begin = std::max(range.begin, prefix_);
  if (range.begin >= range.end) return std::nullopt;
  if (marks_.data() == nullptr) return range;
  const uint64_t begin = findMarked(marks_.data(), range, false);
  if (begin == range.end) return std::nullopt;
  return Interval{begin, findMarked(marks_.data(), {begin, range.end}, true)};
}

void WrittenBytes::copyFrom(WrittenBytes& source, Interval range, uint64_t offset) {
  for (uint64_t at = range.begin; at < range.end;) {
    const Interval gap = source.firstGap({at, range.end}).value_or(Interval{range.end, range.end});
    if (at < gap.begin) mark({at - range.begin + offset, gap.begin - range.begin + offset});
    at = gap.end;
  }
}

std::optional<Interval> WrittenBytes::unwrittenElements(Interval range, uint32_t widestStore) {
  // The start of a long array shows its pattern as well as the whole does.
  constexpr size_t kMostGaps = 1 << 16;
  std::vector<Interval> gaps;
  std::optional<Interval> all;
  bool arePadding = true;
  for (auto gap = firstGap(range); gap; gap = firstGap({gap->end, range.end})) {
    all = Interval{all ? all->begin : gap->begin, gap->end};
    arePadding &= couldBePadding(*gap, widestStore);
    if (gaps.size() < kMostGaps) gaps.push_back(*gap);
  }
  if (!all || !arePadding) return all;
  // A lone gap among stores that are no wider is an element, such as the last of an array.
  const bool isLone =
      gaps.size() == 1 && all->end - all->begin >= widestStore && range.end - range.begin > kWidestAlignment;
  return !isLone && (gaps.size() == kMostGaps || recur(gaps, range)) ? std::nullopt : all;
}

uint64_t WrittenBytes::count() {
  if (unsure() == 0) return prefix_;
  const std::span marks(marks_.data() + prefix_ / 4, marks_.data() + bytes_ / 4 + 1);
  uint64_t written = prefix_ + std::popcount(static_cast<unsigned>(marks[0] >> prefix_ % 4));
  // Four bits at most are set in each, so this sum needs no instruction that counts them.
  for (const uint8_t mark : marks.subspan(1)) written += (mark & 1) + (mark >> 1 & 1) + (mark >> 2 & 1) + (mark >> 3);
  return written;
}

}  // namespace heddle::check
