// Clusters of blocks: a block's place in its cluster, the cluster's barrier, and the shared memory of its other blocks.
#pragma once

#include <heddle/address_spaces.h>
#include <vector_types.h>

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

#define __HEDDLE_CLUSTER_EXTENT(name, reg)                                                                             \
  __HEDDLE_DEVICE dim3 name() {                                                                                        \
    return dim3(__nvvm_read_ptx_sreg_##reg##_x(), __nvvm_read_ptx_sreg_##reg##_y(), __nvvm_read_ptx_sreg_##reg##_z()); \
  }
__HEDDLE_CLUSTER_EXTENT(__clusterDim, cluster_nctaid)
__HEDDLE_CLUSTER_EXTENT(__clusterRelativeBlockIdx, cluster_ctaid)
__HEDDLE_CLUSTER_EXTENT(__clusterGridDimInClusters, nclusterid)
__HEDDLE_CLUSTER_EXTENT(__clusterIdx, clusterid)
#undef __HEDDLE_CLUSTER_EXTENT

__HEDDLE_DEVICE unsigned __clusterDimIsSpecified() { return __nvvm_is_explicit_cluster(); }
__HEDDLE_DEVICE unsigned __clusterRelativeBlockRank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
__HEDDLE_DEVICE unsigned __clusterSizeInBlocks() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }

__HEDDLE_DEVICE void __cluster_barrier_arrive() { __nvvm_barrier_cluster_arrive(); }
__HEDDLE_DEVICE void __cluster_barrier_arrive_relaxed() { __nvvm_barrier_cluster_arrive_relaxed(); }
__HEDDLE_DEVICE void __cluster_barrier_wait() { __nvvm_barrier_cluster_wait(); }
__HEDDLE_DEVICE void __threadfence_cluster() { __nvvm_fence_sc_cluster(); }

/// This is assembly since LLVM believes that its own `mapa` cannot give back the address that it was given.
__HEDDLE_DEVICE void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}
__HEDDLE_DEVICE unsigned __cluster_query_shared_rank(const void* pointer) {
  return __nvvm_getctarank(const_cast<void*>(pointer));
}
__HEDDLE_DEVICE uint2 __cluster_map_shared_multicast(const void* pointer, unsigned ranks) {
  return uint2{static_cast<unsigned>(__cvta_generic_to_shared(pointer)), ranks};
}

#endif
