// The group whose kind is known only at run time, and the two that a launch makes: the block and the grid.
#pragma once

#include <cuda_runtime.h>

namespace cooperative_groups {
namespace details {

__HEDDLE_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__HEDDLE_DEVICE unsigned rankAmong(unsigned lanes) { return __popc(lanes & ((1U << lane()) - 1)); }
__HEDDLE_DEVICE unsigned rankInBlock() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__HEDDLE_DEVICE unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
__HEDDLE_DEVICE unsigned long long blockCount() { return 1ULL * gridDim.x * (gridDim.y * gridDim.z); }
__HEDDLE_DEVICE unsigned long long blockRank() {
  return blockIdx.x + 1ULL * gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

/// A barrier in one word of memory. The arrivals of a round add up to 2^31, so the last one flips the top bit.
/// Returns what `awaitFlip` needs.
__HEDDLE_DEVICE unsigned arriveAt(unsigned* barrier, bool first, unsigned parties) {
  return atomicAdd(barrier, first ? 0x80000000U - (parties - 1) : 1U);
}
__HEDDLE_DEVICE void awaitFlip(const volatile unsigned* barrier, unsigned before) {
  while (((*barrier ^ before) & 0x80000000U) == 0) {
  }
}

/// The driver gives a cooperative launch a workspace, whose second word is a barrier. Other launches have none.
__HEDDLE_DEVICE unsigned* gridBarrier() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1;" : "=r"(high));
  asm("mov.u32 %0, %%envreg2;" : "=r"(low));
  return (high | low) == 0 ? nullptr : reinterpret_cast<unsigned*>(static_cast<size_t>(high) << 32 | low) + 1;
}

__HEDDLE_DEVICE unsigned arriveInGrid(unsigned* barrier) {
  if (barrier == nullptr) __trap();
  __barrier_sync(0);
  if (rankInBlock() != 0) return 0;
  __threadfence();
  return arriveAt(barrier, blockRank() == 0, static_cast<unsigned>(blockCount()));
}
__HEDDLE_DEVICE void awaitGrid(unsigned* barrier, unsigned before) {
  if (rankInBlock() == 0) {
    awaitFlip(barrier, before);
    __threadfence();
  }
  __barrier_sync(0);
}

/// For a tile of several warps. The hardware's 16 barriers are too few for the 31 tiles that a block can have.
__HEDDLE_DEVICE void syncWarps(unsigned* barrier, unsigned threads) {
  __syncwarp();
  if (lane() == 0) {
    __threadfence_block();
    awaitFlip(barrier, arriveAt(barrier, rankInBlock() % threads == 0, threads / 32));
    __threadfence_block();
  }
  __syncwarp();
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define _CG_HAS_CLUSTER_GROUP
__HEDDLE_DEVICE unsigned rankInCluster() { return __clusterRelativeBlockRank() * blockSize() + rankInBlock(); }
__HEDDLE_DEVICE unsigned clusterSize() { return __clusterSizeInBlocks() * blockSize(); }
__HEDDLE_DEVICE void syncCluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
#else
// A block is its own cluster.
__HEDDLE_DEVICE unsigned rankInCluster() { return rankInBlock(); }
__HEDDLE_DEVICE unsigned clusterSize() { return blockSize(); }
__HEDDLE_DEVICE void syncCluster() { __barrier_sync(0); }
#endif

enum class Kind : unsigned char { Lanes, Warps, Block, Cluster, Grid };

struct Access;

}  // namespace details

class thread_group {
 public:
  __HEDDLE_DEVICE void sync() const {
    switch (kind_) {
      case details::Kind::Lanes:
        return __syncwarp(members_);
      case details::Kind::Warps:
        return details::syncWarps(barrier_, members_);
      case details::Kind::Block:
        return __barrier_sync(0);
      case details::Kind::Cluster:
        return details::syncCluster();
      case details::Kind::Grid:
        return details::awaitGrid(barrier_, details::arriveInGrid(barrier_));
    }
  }
  __HEDDLE_DEVICE unsigned long long num_threads() const {
    if (kind_ == details::Kind::Lanes) return __popc(members_);
    if (kind_ == details::Kind::Warps) return members_;
    if (kind_ == details::Kind::Cluster) return details::clusterSize();
    return details::blockSize() * (kind_ == details::Kind::Grid ? details::blockCount() : 1);
  }
  __HEDDLE_DEVICE unsigned long long thread_rank() const {
    if (kind_ == details::Kind::Lanes) return details::rankAmong(members_);
    if (kind_ == details::Kind::Warps) return details::rankInBlock() % members_;
    if (kind_ == details::Kind::Cluster) return details::rankInCluster();
    return details::rankInBlock() + (kind_ == details::Kind::Grid ? details::blockRank() * details::blockSize() : 0);
  }
  __HEDDLE_DEVICE unsigned long long size() const { return num_threads(); }

 protected:
  friend struct details::Access;
  __HEDDLE_DEVICE thread_group(details::Kind kind, unsigned members, unsigned* barrier = nullptr)
      : kind_(kind), members_(members), barrier_(barrier) {}

  details::Kind kind_;
  unsigned members_;   ///< The mask of Lanes, or the number of threads of Warps.
  unsigned* barrier_;  ///< For Warps and Grid.
};

/// The groups' constructors and insides are for these headers alone.
struct details::Access {
  template <class Group, class... Arguments>
  static __HEDDLE_DEVICE Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  static __HEDDLE_DEVICE Kind kind(const thread_group& group) { return group.kind_; }
  static __HEDDLE_DEVICE unsigned lanes(const thread_group& group) { return group.members_; }
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  static __HEDDLE_DEVICE void sync() { __barrier_sync(0); }
  static __HEDDLE_DEVICE arrival_token barrier_arrive() { return {}; }
  static __HEDDLE_DEVICE void barrier_wait(arrival_token&&) { sync(); }
  static __HEDDLE_DEVICE unsigned thread_rank() { return details::rankInBlock(); }
  static __HEDDLE_DEVICE unsigned num_threads() { return details::blockSize(); }
  static __HEDDLE_DEVICE unsigned size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 group_index() { return blockIdx; }
  static __HEDDLE_DEVICE dim3 thread_index() { return threadIdx; }
  static __HEDDLE_DEVICE dim3 dim_threads() { return blockDim; }
  static __HEDDLE_DEVICE dim3 group_dim() { return blockDim; }

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE thread_block() : thread_group(details::Kind::Block, 0) {}
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned;

  __HEDDLE_DEVICE bool is_valid() const { return barrier_ != nullptr; }
  __HEDDLE_DEVICE void sync() const { barrier_wait(barrier_arrive()); }
  __HEDDLE_DEVICE arrival_token barrier_arrive() const { return details::arriveInGrid(barrier_); }
  __HEDDLE_DEVICE void barrier_wait(arrival_token&& token) const { details::awaitGrid(barrier_, token); }
  static __HEDDLE_DEVICE unsigned long long block_rank() { return details::blockRank(); }
  static __HEDDLE_DEVICE unsigned long long num_blocks() { return details::blockCount(); }
  static __HEDDLE_DEVICE unsigned long long thread_rank() {
    return block_rank() * details::blockSize() + details::rankInBlock();
  }
  static __HEDDLE_DEVICE unsigned long long num_threads() { return num_blocks() * details::blockSize(); }
  static __HEDDLE_DEVICE unsigned long long size() { return num_threads(); }
  static __HEDDLE_DEVICE dim3 block_index() { return blockIdx; }
  static __HEDDLE_DEVICE dim3 dim_blocks() { return gridDim; }
  static __HEDDLE_DEVICE dim3 group_dim() { return gridDim; }
  static __HEDDLE_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __HEDDLE_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
#ifdef _CG_HAS_CLUSTER_GROUP
  static __HEDDLE_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __HEDDLE_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  static __HEDDLE_DEVICE unsigned long long num_clusters() {
    return 1ULL * dim_clusters().x * (dim_clusters().y * dim_clusters().z);
  }
  static __HEDDLE_DEVICE unsigned long long cluster_rank() {
    return cluster_index().x + 1ULL * dim_clusters().x * (cluster_index().y + dim_clusters().y * cluster_index().z);
  }
#endif

 private:
  friend struct details::Access;
  __HEDDLE_DEVICE grid_group() : thread_group(details::Kind::Grid, 0, details::gridBarrier()) {}
};

/// Programs declare one for tiles of several warps. Here those tiles bring their own shared memory.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

__HEDDLE_DEVICE thread_block this_thread_block() { return details::Access::make<thread_block>(); }
template <unsigned MaxBlockSize>
__HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return this_thread_block();
}
__HEDDLE_DEVICE grid_group this_grid() { return details::Access::make<grid_group>(); }

template <class Group>
__HEDDLE_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
__HEDDLE_DEVICE void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
__HEDDLE_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__HEDDLE_DEVICE auto group_size(const Group& group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

}  // namespace cooperative_groups
