// Any set of the lanes of one warp, and the partitions that make such sets.
#pragma once

#include <heddle/groups/thread_group.h>

namespace cooperative_groups {
namespace details {

enum class Shuffle { Index, Up, Down, Xor };

/// Moves a value of any size between lanes, a word at a time.
template <Shuffle Mode, class Value>
__HEDDLE_DEVICE Value shuffle(unsigned lanes, Value value, unsigned operand, int width = 32) {
  static_assert(__is_trivially_copyable(Value), "only trivially copyable values can move between threads");
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof value);
#pragma unroll
  for (unsigned& word : words) {
    if (Mode == Shuffle::Index) word = __shfl_sync(lanes, word, operand, width);
    if (Mode == Shuffle::Up) word = __shfl_up_sync(lanes, word, operand, width);
    if (Mode == Shuffle::Down) word = __shfl_down_sync(lanes, word, operand, width);
    if (Mode == Shuffle::Xor) word = __shfl_xor_sync(lanes, word, operand, width);
  }
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// The lane that has this rank among `lanes`, by bisection.
__HEDDLE_DEVICE unsigned laneOfRank(unsigned lanes, unsigned rank) {
  unsigned found = 0;
#pragma unroll
  for (unsigned step = 16; step != 0; step /= 2) {
    if (static_cast<unsigned>(__popc(lanes & ((1U << (found + step)) - 1))) <= rank) found += step;
  }
  return found;
}

/// Turns a mask of lanes into a mask of their ranks among `lanes`.
__HEDDLE_DEVICE unsigned asRanks(unsigned lanes, unsigned mask) {
  if (lanes == ~0U) return mask;
  unsigned ranks = 0;
  for (unsigned rank = 1; lanes != 0; lanes &= lanes - 1, rank <<= 1) {
    if (mask & lanes & (0U - lanes)) ranks |= rank;
  }
  return ranks;
}

/// Which part of its parent a group is, and of how many.
struct Place {
  unsigned rank;
  unsigned count;
};

}  // namespace details

class coalesced_group : public thread_group {
 public:
  __HEDDLE_DEVICE void sync() const { __syncwarp(members_); }
  __HEDDLE_DEVICE unsigned thread_rank() const { return details::rankAmong(members_); }
  __HEDDLE_DEVICE unsigned num_threads() const { return __popc(members_); }
  __HEDDLE_DEVICE unsigned size() const { return num_threads(); }
  __HEDDLE_DEVICE unsigned meta_group_rank() const { return place_.rank; }
  __HEDDLE_DEVICE unsigned meta_group_size() const { return place_.count; }

  template <class Value>
  __HEDDLE_DEVICE Value shfl(Value value, unsigned rank) const {
    return details::shuffle<details::Shuffle::Index>(members_, value, details::laneOfRank(members_, rank));
  }
  template <class Value>
  __HEDDLE_DEVICE Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class Value>
  __HEDDLE_DEVICE Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

  __HEDDLE_DEVICE int any(int predicate) const { return __any_sync(members_, predicate); }
  __HEDDLE_DEVICE int all(int predicate) const { return __all_sync(members_, predicate); }
  __HEDDLE_DEVICE unsigned ballot(int predicate) const {
    return details::asRanks(members_, __ballot_sync(members_, predicate));
  }
  template <class Value>
  __HEDDLE_DEVICE unsigned match_any(Value value) const {
    return details::asRanks(members_, __match_any_sync(members_, value));
  }
  template <class Value>
  __HEDDLE_DEVICE unsigned match_all(Value value, int& equal) const {
    return details::asRanks(members_, __match_all_sync(members_, value, &equal));
  }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE coalesced_group(unsigned lanes, details::Place place)
      : thread_group(details::Kind::Lanes, lanes), place_(place) {}

  details::Place place_;
};

__HEDDLE_DEVICE coalesced_group coalesced_threads() {
  return details::Access::make<coalesced_group>(__activemask(), details::Place{0, 1});
}

/// Tiles whose size, a power of two up to 32, is known only at run time.
__HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) __trap();
  const auto rank = static_cast<unsigned>(parent.thread_rank());
  const details::Place place{rank / size, static_cast<unsigned>((parent.size() + size - 1) / size)};
  if (details::Access::kind(parent) == details::Kind::Lanes) {
    const unsigned lanes = details::Access::lanes(parent);
    const unsigned first = details::laneOfRank(lanes, place.rank * size);
    const unsigned last = details::laneOfRank(lanes, place.rank * size + size - 1);
    return details::Access::make<coalesced_group>(lanes & ~0U << first & ~0U >> (31 - last), place);
  }
  const unsigned present = min(size, details::blockSize() - (details::rankInBlock() & ~(size - 1)));
  return details::Access::make<coalesced_group>(~0U >> (32 - present) << (details::lane() & ~(size - 1)), place);
}

template <class Group>
__HEDDLE_DEVICE coalesced_group binary_partition(const Group& parent, bool predicate) {
  const unsigned lanes = details::Access::lanes(parent);
  const unsigned chosen = __ballot_sync(lanes, predicate);
  const details::Place place = chosen == 0 || chosen == lanes ? details::Place{0, 1} : details::Place{predicate, 2};
  return details::Access::make<coalesced_group>(predicate ? chosen : lanes & ~chosen, place);
}

template <class Group>
__HEDDLE_DEVICE coalesced_group labeled_partition(const Group& parent, bool label) {
  return binary_partition(parent, label);
}

template <class Group, class Label>
__HEDDLE_DEVICE coalesced_group labeled_partition(const Group& parent, Label label) {
  const unsigned lanes = details::Access::lanes(parent);
  const unsigned alike = __match_any_sync(lanes, (unsigned long long)label);  // A label may be a pointer.
  const unsigned leader = alike & (0U - alike);
  const unsigned leaders = __ballot_sync(lanes, leader == 1U << details::lane());
  return details::Access::make<coalesced_group>(
      alike,
      details::Place{static_cast<unsigned>(__popc(leaders & (leader - 1))), static_cast<unsigned>(__popc(leaders))});
}

}  // namespace cooperative_groups
