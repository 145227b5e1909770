// The bytes of an allocation that one launch touches.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "abi/probe.h"
#include "tools/check/memory/written_bytes.h"
#include "tools/findings/place.h"

namespace heddle::check {

/// How work uses memory. Two uses conflict unless both read, or neither is plain.
enum class Usage : uint8_t {
  Read,
  Write,
  Atomic,
  Signal,  ///< A volatile or system-wide write, which the host may watch for.
};
inline constexpr size_t kUsages = 4;

constexpr bool conflict(Usage one, Usage other) {
  return one == Usage::Write || other == Usage::Write || (one == Usage::Read) != (other == Usage::Read);
}

/// What a kernel's thread may have waited for, besides the work before it in its stream.
enum class Stage : uint8_t {
  Ordinary,     ///< Perhaps for another kernel's flag.
  Unsignalled,  ///< For nothing: its block has read no flag yet.
  Overlapping,  ///< Not even for the kernel before it, of which it is a programmatic dependent.
  Parental,     ///< As Ordinary, and it has launched all its children, which it cannot wait for.
};
inline constexpr size_t kStages = 4;

/// The first bytes that both have. Each is ascending.
std::optional<Interval> firstOverlap(std::span<const Interval> left, std::span<const Interval> right);

/// A bit for each byte. Workers set them without a lock: one that is lost can only hide a race at that byte.
class Footprint {
 public:
  Footprint(uint64_t bytes, uint32_t site) : bytes_(bytes), site_(site), bits_(bytes / 64 + 2, /*isDense=*/false) {}

  /// `count` is from 1 to 64.
  [[gnu::always_inline]] void add(uint64_t offset, uint64_t count) const {
    const uint64_t ones = ~uint64_t{0} >> (64 - count), shift = offset % 64;
    uint64_t* word = bits_.data() + offset / 64;
    if ((~*word & ones << shift) != 0) *word |= ones << shift;
    if (shift + count > 64) word[1] |= ones >> (64 - shift);
  }

  bool isUsable() const { return bits_.data() != nullptr; }
  /// A site that has added to it.
  uint32_t site() const { return site_; }
  /// Ascending.
  std::vector<Interval> intervals() const;

 private:
  uint64_t bytes_;
  uint32_t site_;
  Zeroed<uint64_t> bits_;
};

struct Work;

/// What one piece of work has done to a buffer.
struct Use {
  std::shared_ptr<const Work> work;
  Usage usage;
  std::vector<Interval> intervals;
  findings::SourcePlace place;
  Stage stage = Stage::Ordinary;
  bool guardsHost = false;  ///< Whether the host's pages are protected for it.
};

}  // namespace heddle::check
