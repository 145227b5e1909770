// Reductions over a tile or a coalesced group. Every thread gets the result.
#ifndef _COOPERATIVE_GROUPS_REDUCE_H_
#define _COOPERATIVE_GROUPS_REDUCE_H_

#include <cooperative_groups/scan.h>

namespace cooperative_groups {
namespace details {

/// Declared for every target, and never chosen, so that the name exists where no operator has an instruction.
void reduceAtOnce();

template <unsigned Size, class Value, class Operator>
__HEDDLE_DEVICE Value reduceInSteps(const LaneTile<Size>& tile, Value value, Operator& combine) {
#pragma unroll
  for (unsigned distance = Size / 2; distance != 0; distance /= 2)
    value = combine(value, tile.shfl_xor(value, distance));
  return value;
}

template <class Value, class Operator>
__HEDDLE_DEVICE Value reduceInSteps(const coalesced_group& group, Value value, Operator& combine) {
  if (group.size() == 32) return reduceInSteps(tiled_partition<32>(this_thread_block()), value, combine);
  return group.shfl(scanLanes(group, value, combine), group.size() - 1);
}

template <class Group, class Value, class Operator>
__HEDDLE_DEVICE auto reduceLanes(const Group& group, Value value, Operator& combine, int /*preferred*/)
    -> decltype(reduceAtOnce(0U, value, combine)) {
  return reduceAtOnce(Access::lanes(group), value, combine);
}
template <class Group, class Value, class Operator>
__HEDDLE_DEVICE Value reduceLanes(const Group& group, Value value, Operator& combine, long /*otherwise*/) {
  return reduceInSteps(group, value, combine);
}

}  // namespace details

template <class Group, class Value, class Operator>
__HEDDLE_DEVICE Value reduce(const Group& group, Value value, Operator combine) {
  return details::reduceLanes(group, value, combine, 0);
}

template <unsigned Size, class Parent, class Value, class Operator,
          class = typename __heddle::EnableIf<(Size > 32)>::type>
__HEDDLE_DEVICE Value reduce(const thread_block_tile<Size, Parent>& tile, Value value, Operator combine) {
  tile.share(reduce(tiled_partition<32>(tile), value, combine), details::lane() == 0, [&](const Value* ofWarp) {
    value = reduce(tiled_partition<Size / 32>(tile), ofWarp[details::lane() % (Size / 32)], combine);
  });
  return value;
}

template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_DEVICE void reduce_update_async(const Group& group, Atomic&& target, Value value, Operator combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) details::update(target, value, combine);
}

template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_DEVICE auto reduce_store_async(const Group& group, Atomic&& target, Value value, Operator combine)
    -> decltype(target.store(value)) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) target.store(value, details::Relaxed{});
}
template <class Group, class Target, class Value, class Operator>
__HEDDLE_DEVICE void reduce_store_async(const Group& group, Target* target, Value value, Operator combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) *target = value;
}

}  // namespace cooperative_groups

#endif
