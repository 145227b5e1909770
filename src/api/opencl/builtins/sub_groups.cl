// A sub-group is a warp. The last of a work-group may be short.
#include "builtins.h"

#define WIDTH 32U

HELPER uint itemsInGroup(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

BUILTIN uint get_max_sub_group_size(void) { return __builtin_elementwise_min(itemsInGroup(), WIDTH); }
BUILTIN uint get_num_sub_groups(void) { return (itemsInGroup() + WIDTH - 1) / WIDTH; }
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / WIDTH; }
BUILTIN uint get_sub_group_local_id(void) { return __nvvm_read_ptx_sreg_laneid(); }

BUILTIN uint get_sub_group_size(void) {
  if (itemsInGroup() % WIDTH == 0) return WIDTH;
  return __builtin_elementwise_min(itemsInGroup() - get_sub_group_id() * WIDTH, WIDTH);
}

HELPER uint members(void) { return ~0U >> (WIDTH - get_sub_group_size()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __nvvm_bar_warp_sync(members()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope != memory_scope_sub_group) __nvvm_membar_gl();
  sub_group_barrier(flags);
}

BUILTIN int sub_group_all(int predicate) { return __nvvm_vote_all_sync(members(), predicate != 0); }
BUILTIN int sub_group_any(int predicate) { return __nvvm_vote_any_sync(members(), predicate != 0); }

#define SHUFFLE(name, mode, clamp)                                                                            \
  BUILTIN int name(int x, uint lane) { return __nvvm_shfl_sync_##mode##_i32(members(), x, lane, clamp); }     \
  BUILTIN long name(long x, uint lane) { return as_long((int2)(name(as_int2(x).x, lane), name(as_int2(x).y, lane))); } \
  BUILTIN float name(float x, uint lane) { return as_float(name(as_int(x), lane)); }                          \
  BUILTIN double name(double x, uint lane) { return as_double(name(as_long(x), lane)); }                      \
  BUILTIN ulong name(ulong x, uint lane) { return name((long)x, lane); }                                      \
  BUILTIN uint name(uint x, uint lane) { return name((int)x, lane); }                                         \
  BUILTIN short name(short x, uint lane) { return name((int)x, lane); }                                       \
  BUILTIN ushort name(ushort x, uint lane) { return name((int)x, lane); }                                     \
  BUILTIN char name(char x, uint lane) { return name((int)x, lane); }                                         \
  BUILTIN uchar name(uchar x, uint lane) { return name((int)x, lane); }

SHUFFLE(sub_group_broadcast, idx, WIDTH - 1)
SHUFFLE(sub_group_shuffle, idx, WIDTH - 1)
SHUFFLE(sub_group_shuffle_xor, bfly, WIDTH - 1)
SHUFFLE(sub_group_shuffle_down, down, WIDTH - 1)
SHUFFLE(sub_group_shuffle_up, up, 0)

#define COMBINE_add(a, b) (a + b)
#define COMBINE_min __builtin_elementwise_min
#define COMBINE_max __builtin_elementwise_max

#define COLLECTIVES(T, op, identity)                                                \
  BUILTIN T sub_group_scan_inclusive_##op(T x) {                                    \
    _Pragma("unroll") for (uint distance = 1; distance < WIDTH; distance *= 2) {    \
      const T earlier = sub_group_shuffle_up(x, distance);                          \
      if (get_sub_group_local_id() >= distance) x = COMBINE_##op(earlier, x);       \
    }                                                                               \
    return x;                                                                       \
  }                                                                                 \
  BUILTIN T sub_group_scan_exclusive_##op(T x) {                                    \
    const T earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##op(x), 1);    \
    return get_sub_group_local_id() == 0 ? identity : earlier;                      \
  }                                                                                 \
  BUILTIN T sub_group_reduce_##op(T x) {                                            \
    return sub_group_broadcast(sub_group_scan_inclusive_##op(x), get_sub_group_size() - 1); \
  }
#define ALL_COLLECTIVES(T, least, greatest) COLLECTIVES(T, add, 0) COLLECTIVES(T, min, greatest) COLLECTIVES(T, max, least)

ALL_COLLECTIVES(int, INT_MIN, INT_MAX)
ALL_COLLECTIVES(uint, 0, UINT_MAX)
ALL_COLLECTIVES(long, LONG_MIN, LONG_MAX)
ALL_COLLECTIVES(ulong, 0, ULONG_MAX)
ALL_COLLECTIVES(float, -INFINITY, INFINITY)
ALL_COLLECTIVES(double, -INFINITY, INFINITY)
