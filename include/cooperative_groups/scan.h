// Prefix sums, and prefixes by any associative operator, over a tile or a coalesced group.
// As in CUDA, an operator gets the later value first.
#ifndef _COOPERATIVE_GROUPS_SCAN_H_
#define _COOPERATIVE_GROUPS_SCAN_H_

#include <heddle/groups/operators.h>

namespace cooperative_groups {
namespace details {

template <class Value>
struct Prefixes {
  Value inclusive;
  Value exclusive;  ///< Value{} for the first thread.
};

template <class Group, class Value, class Operator>
__HEDDLE_DEVICE Value scanLanes(const Group& group, Value value, Operator& combine) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const Value earlier = group.shfl_up(value, distance);
    if (distance <= group.thread_rank()) value = combine(value, earlier);
  }
  return value;
}

template <class Group, class Value, class Operator>
__HEDDLE_DEVICE Prefixes<Value> scan(const Group& group, Value value, Operator& combine) {
  value = scanLanes(group, value, combine);
  const Value earlier = group.shfl_up(value, 1);
  return {value, group.thread_rank() == 0 ? Value{} : earlier};
}

template <unsigned Size, class Parent, class Value, class Operator,
          class = typename __heddle::EnableIf<(Size > 32)>::type>
__HEDDLE_DEVICE Prefixes<Value> scan(const thread_block_tile<Size, Parent>& tile, Value value, Operator& combine) {
  Prefixes<Value> own = scan(tiled_partition<32>(tile), value, combine);
  tile.share(own.inclusive, lane() == 31, [&](const Value* ofWarp) {
    const unsigned warp = tile.thread_rank() / 32;
    if (warp == 0) return;
    Value before = ofWarp[0];
    for (unsigned i = 1; i < warp; ++i) before = combine(ofWarp[i], before);
    own = {combine(own.inclusive, before), lane() == 0 ? before : combine(own.exclusive, before)};
  });
  return own;
}

/// The scan goes on from the value of `target`, and leaves its total there.
template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_DEVICE Prefixes<Value> scanFrom(const Group& group, Atomic& target, Value value, Operator& combine) {
  const Prefixes<Value> own = scan(group, value, combine);
  if (group.thread_rank() == group.size() - 1) value = update(target, own.inclusive, combine);
  const Value before = group.shfl(value, group.size() - 1);
  return {combine(own.inclusive, before), group.thread_rank() == 0 ? before : combine(own.exclusive, before)};
}

}  // namespace details

#define __HEDDLE_SCAN(kind)                                                                                           \
  template <class Group, class Value, class Operator = plus<Value>>                                                   \
  __HEDDLE_DEVICE Value kind##_scan(const Group& group, Value value, Operator combine = {}) {                         \
    return details::scan(group, value, combine).kind;                                                                 \
  }                                                                                                                   \
  template <class Group, class Atomic, class Value, class Operator = plus<Value>>                                     \
  __HEDDLE_DEVICE Value kind##_scan_update(const Group& group, Atomic&& target, Value value, Operator combine = {}) { \
    return details::scanFrom(group, target, value, combine).kind;                                                     \
  }
__HEDDLE_SCAN(inclusive)
__HEDDLE_SCAN(exclusive)
#undef __HEDDLE_SCAN

}  // namespace cooperative_groups

#endif
