// Cooperative groups: sets of threads that synchronise and exchange values.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_
#if defined(__cplusplus) && defined(__CUDA__)

#include <heddle/groups/cluster_group.h>
#include <heddle/groups/coalesced_group.h>
#include <heddle/groups/thread_block_tile.h>
#include <heddle/groups/thread_group.h>

namespace cooperative_groups {

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) ->
    typename __heddle::Plain<decltype(function(static_cast<Arguments&&>(arguments)...))>::type {
  typename __heddle::Plain<decltype(function(static_cast<Arguments&&>(arguments)...))>::type result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

/// Where CUDA 11 kept tiles of several warps.
namespace experimental {
template <unsigned CommunicationBytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups

#endif
#endif
