// Tiles of a block whose size is a constant: part of a warp, or several warps.
#pragma once

#include <heddle/groups/coalesced_group.h>

namespace cooperative_groups {
namespace details {

template <unsigned Size>
class LaneTile : public thread_group {
 public:
  __HEDDLE_DEVICE void sync() const { __syncwarp(lanes()); }

  template <class Value>
  __HEDDLE_DEVICE Value shfl(Value value, int rank) const {
    return shuffle<Shuffle::Index>(lanes(), value, rank, Size);
  }
  template <class Value>
  __HEDDLE_DEVICE Value shfl_up(Value value, unsigned delta) const {
    return shuffle<Shuffle::Up>(lanes(), value, delta, Size);
  }
  template <class Value>
  __HEDDLE_DEVICE Value shfl_down(Value value, unsigned delta) const {
    return shuffle<Shuffle::Down>(lanes(), value, delta, Size);
  }
  template <class Value>
  __HEDDLE_DEVICE Value shfl_xor(Value value, unsigned bits) const {
    return shuffle<Shuffle::Xor>(lanes(), value, bits, Size);
  }

  __HEDDLE_DEVICE int any(int predicate) const { return __any_sync(lanes(), predicate); }
  __HEDDLE_DEVICE int all(int predicate) const { return __all_sync(lanes(), predicate); }
  __HEDDLE_DEVICE unsigned ballot(int predicate) const {
    return (__ballot_sync(lanes(), predicate) & lanes()) >> first();
  }
  template <class Value>
  __HEDDLE_DEVICE unsigned match_any(Value value) const {
    return __match_any_sync(lanes(), value) >> first();
  }
  template <class Value>
  __HEDDLE_DEVICE unsigned match_all(Value value, int& equal) const {
    return __match_all_sync(lanes(), value, &equal) >> first();
  }

 protected:
  __HEDDLE_DEVICE LaneTile() : thread_group(Kind::Lanes, lanes()) {}

 private:
  static __HEDDLE_DEVICE unsigned first() { return lane() & (32 - Size); }
  static __HEDDLE_DEVICE unsigned lanes() { return ~0U >> (32 - Size) << first(); }
};

/// A barrier for each tile of several warps, numbered as the nodes of a binary heap.
__HEDDLE_DEVICE unsigned* tileBarriers() {
  __shared__ unsigned barriers[32];
  return barriers;
}

template <unsigned Size>
class WarpTile : public thread_group {
 public:
  __HEDDLE_DEVICE void sync() const { syncWarps(barrier_, Size); }

  /// Every thread names the same rank.
  template <class Value>
  __HEDDLE_DEVICE Value shfl(Value value, unsigned rank) const {
    share(value, rankInBlock() % Size == rank % Size, [&](const Value* ofWarp) { value = ofWarp[rank % Size / 32]; });
    return value;
  }
  __HEDDLE_DEVICE int any(int predicate) const {
    int found = 0;
    share(__any_sync(~0U, predicate), lane() == 0,
          [&](const int* ofWarp) { found = __any_sync(~0U, ofWarp[lane() % (Size / 32)]); });
    return found;
  }
  __HEDDLE_DEVICE int all(int predicate) const { return !any(!predicate); }

  /// At most one thread of each warp `gives` its value, and then all `use` the array of those values.
  template <class Value, class Use>
  __HEDDLE_DEVICE void share(const Value& value, bool gives, Use use) const {
    __shared__ __align__(alignof(Value)) unsigned char slots[32][sizeof(Value)];
    if (gives) __builtin_memcpy(slots[rankInBlock() / 32], static_cast<const void*>(&value), sizeof value);
    sync();
    use(reinterpret_cast<const Value*>(slots[rankInBlock() / Size * (Size / 32)]));
    sync();
  }

 protected:
  __HEDDLE_DEVICE WarpTile() : thread_group(Kind::Warps, Size, tileBarriers() + (1024 + rankInBlock()) / Size) {}
};

template <unsigned Size>
using Tile = __heddle::Conditional<(Size > 32), WarpTile<Size>, LaneTile<Size>>;

}  // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public details::Tile<Size> {
  static_assert(Size != 0 && Size <= 1024 && (Size & (Size - 1)) == 0, "a tile's size is a power of two up to 1024");

 public:
  static __HEDDLE_DEVICE unsigned thread_rank() { return details::rankInBlock() % Size; }
  static __HEDDLE_HOST_DEVICE constexpr unsigned num_threads() { return Size; }
  static __HEDDLE_HOST_DEVICE constexpr unsigned size() { return Size; }
  __HEDDLE_DEVICE unsigned meta_group_rank() const { return place_.rank; }
  __HEDDLE_DEVICE unsigned meta_group_size() const { return place_.count; }

 protected:
  friend struct details::Access;
  __HEDDLE_DEVICE explicit thread_block_tile(details::Place place) : place_(place) {}

 private:
  details::Place place_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  static __HEDDLE_DEVICE unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static __HEDDLE_DEVICE unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE thread_block_tile()
      : thread_block_tile<Size, void>(details::Place{meta_group_rank(), meta_group_size()}) {}
};

template <unsigned Size, class Parent>
__HEDDLE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  if (Size > 32 && __is_same(Parent, thread_block)) {
    parent.sync();
    if (details::rankInBlock() < 32) details::tileBarriers()[details::rankInBlock()] = 0;
    parent.sync();
  }
  return details::Access::make<thread_block_tile<Size, Parent>>();
}

__HEDDLE_DEVICE thread_block_tile<1> this_thread() {
  return details::Access::make<thread_block_tile<1>>(details::Place{0, 1});
}

}  // namespace cooperative_groups
