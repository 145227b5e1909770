// Which bytes of an allocation have been written.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/check/memory/zeroed.h"

namespace heddle::check {

/// Offsets, from `begin` up to but not including `end`.
struct Interval {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const Interval&) const = default;
};

/// A word's mark has a bit for each of its bytes.
inline constexpr uint8_t kWholeWord = 0xf;

/// The bits for those of a word's bytes that lie in the range. It overlaps the word.
constexpr uint8_t bytesOfWord(uint64_t word, Interval range) {
  const uint64_t start = word * 4;
  return kWholeWord << (range.begin > start ? range.begin - start : 0) &
         kWholeWord >> (range.end < start + 4 ? start + 4 - range.end : 0);
}

/// Whether the unwritten bytes around `offset` are the padding before a field of up to `widestStore` bytes.
bool isPadding(const uint8_t* marks, uint64_t offset, uint32_t widestStore);

/// The first offset in `range` whose mark says `isWritten`, or the range's end.
uint64_t findMarked(const uint8_t* marks, Interval range, bool isWritten);

/// The caller serialises all calls, but kernels set marks at any time.
class WrittenBytes {
 public:
  /// If `startsWritten`, nothing is ever kept.
  WrittenBytes(uint64_t bytes, bool startsWritten) : bytes_(bytes), prefix_(startsWritten ? bytes : 0) {}

  /// Everything below it is written, whatever the marks say.
  uint64_t prefix();
  /// One for each word. Null if everything is written.
  uint8_t* marks();

  void mark(Interval range);
  /// As a copy of `range` of `source` to `offset` does. What is written here stays so.
  void copyFrom(WrittenBytes& source, Interval range, uint64_t offset);
  /// The first stretch of `range` that is not written.
  std::optional<Interval> firstGap(Interval range);
  /// From the first unwritten byte of `range` to the last, unless all of them look like the padding of structures.
  /// `widestStore` is the widest that a kernel has made here.
  std::optional<Interval> unwrittenElements(Interval range, uint32_t widestStore);
  uint64_t count();
  /// How many bytes `count` would have to look at.
  uint64_t unsure() const { return marks_.data() != nullptr ? bytes_ - prefix_ : 0; }

 private:
  uint64_t bytes_;
  uint64_t prefix_;
  Zeroed<uint8_t> marks_;
};

}  // namespace heddle::check
