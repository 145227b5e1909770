// The blocks of a cluster, which can wait for each other and reach each other's shared memory.
#pragma once

#include <heddle/groups/thread_group.h>

#ifdef _CG_HAS_CLUSTER_GROUP
namespace cooperative_groups {

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  static __HEDDLE_DEVICE void sync() { details::syncCluster(); }
  static __HEDDLE_DEVICE arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token{}; }
  static __HEDDLE_DEVICE void barrier_wait() { __cluster_barrier_wait(); }
  static __HEDDLE_DEVICE void barrier_wait(arrival_token&&) { barrier_wait(); }

  template <class Value>
  static __HEDDLE_DEVICE Value* map_shared_rank(Value* pointer, int rank) {
    return static_cast<Value*>(__cluster_map_shared_rank((const void*)pointer, rank));
  }
  static __HEDDLE_DEVICE unsigned query_shared_rank(const void* pointer) {
    return __cluster_query_shared_rank(pointer);
  }

  static __HEDDLE_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static __HEDDLE_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static __HEDDLE_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __HEDDLE_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  static __HEDDLE_DEVICE unsigned thread_rank() { return details::rankInCluster(); }
  static __HEDDLE_DEVICE unsigned num_threads() { return details::clusterSize(); }
  static __HEDDLE_DEVICE unsigned size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 thread_index() {
    const dim3 block = block_index();
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
  }
  static __HEDDLE_DEVICE dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE cluster_group() : thread_group(details::Kind::Cluster, 0) {}
};

__HEDDLE_DEVICE cluster_group this_cluster() { return details::Access::make<cluster_group>(); }

}  // namespace cooperative_groups
#endif
