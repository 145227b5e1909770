#include "device/execute/collectives.h"

#include <algorithm>
#include <cassert>

namespace heddle::device {
namespace {

uint32_t combine(abi::Reduction reduction, uint32_t left, uint32_t right) {
  switch (reduction) {
    case abi::Reduction::Add:
      return left + right;
    case abi::Reduction::MinSigned:
      return std::min<int32_t>(left, right);
    case abi::Reduction::MinUnsigned:
      return std::min(left, right);
    case abi::Reduction::MaxSigned:
      return std::max<int32_t>(left, right);
    case abi::Reduction::MaxUnsigned:
      return std::max(left, right);
    case abi::Reduction::And:
      return left & right;
    case abi::Reduction::Or:
      return left | right;
    case abi::Reduction::Xor:
      break;
  }
  return left ^ right;
}

uint32_t reduceOver(WarpWords words, uint32_t members) {
  const uint32_t first = std::countr_zero(members);
  const auto reduction = static_cast<abi::Reduction>(words(1, first));
  uint32_t result = words(2, first);
  for (const uint32_t lane : Bits(members & ~bitAt(first))) result = combine(reduction, result, words(2, lane));
  return result;
}

/// `lanes` name one mask, and `members` are those of them that are in it.
void computeForMask(abi::Sync sync, WarpWords words, uint32_t lanes, uint32_t members) {
  switch (sync) {
    case abi::Sync::Shuffle:
      for (const uint32_t lane : Bits(lanes)) {
        const uint32_t source = words(2, lane) % abi::kWarpSize;
        words(0, lane) = (members & bitAt(source)) != 0 ? words(1, source) : 0;
      }
      return;
    case abi::Sync::Ballot:
      return words.fill(0, lanes, members & ~words.matching(1, members, 0));
    case abi::Sync::MatchAny:
      for (const uint32_t lane : Bits(lanes)) words(0, lane) = words.matching(1, members, words(1, lane));
      return;
    case abi::Sync::Reduce:
      // An H100 only waits for the mask, and then reduces over all lanes that have come.
      return words.fill(0, lanes, reduceOver(words, lanes));
    default:
      assert(!"a collective whose results nothing computes");
  }
}

}  // namespace

void computeCollective(abi::Sync sync, WarpWords words, uint32_t lanes) {
  if (sync == abi::Sync::Warp) return;
  while (lanes != 0) {
    const uint64_t mask = words(0, std::countr_zero(lanes));
    const uint32_t together = words.matching(0, lanes, mask);
    computeForMask(sync, words, together, together & mask);
    lanes &= ~together;
  }
}

}  // namespace heddle::device
