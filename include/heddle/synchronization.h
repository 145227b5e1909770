// Barriers and fences. __syncthreads itself is built into clang.
#pragma once

#include <heddle/attributes.h>

__HEDDLE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__HEDDLE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__HEDDLE_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
__HEDDLE_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}
__HEDDLE_DEVICE void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }

__HEDDLE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__HEDDLE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__HEDDLE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds)); }

// Before sm_90 a kernel never overlaps the one that it depends on, so there is nothing to wait for or to signal.
__HEDDLE_DEVICE void cudaGridDependencySynchronize() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
__HEDDLE_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
