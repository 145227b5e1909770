// Copies from global to shared memory that a thread starts now and waits for later. Before sm_80 they finish at once.
#ifndef _CUDA_PIPELINE_PRIMITIVES_H_
#define _CUDA_PIPELINE_PRIMITIVES_H_

#include <cuda_awbarrier_primitives.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define __HEDDLE_ASYNC(...) asm volatile(__VA_ARGS__ : "memory")
#define __HEDDLE_COPY(level, size)                                                                                 \
  __HEDDLE_ASYNC("cp.async." level ".shared.global [%0], [%1], " #size ", %2;" ::"r"(__nvvm_get_smem_pointer(to)), \
                 "l"(__cvta_generic_to_global(from)), "r"(static_cast<unsigned>(bytes - zeros)))
#else
#define __HEDDLE_ASYNC(...) static_cast<void>(0)
#define __HEDDLE_COPY(level, size)                                                                    \
  if (zeros == 0) {                                                                                   \
    __builtin_memcpy(__builtin_assume_aligned(to, size), __builtin_assume_aligned(from, size), size); \
  } else {                                                                                            \
    for (size_t i = 0; i < size; ++i)                                                                 \
      static_cast<char*>(to)[i] = i + zeros < size ? static_cast<const char*>(from)[i] : 0;           \
  }
#endif

/// `bytes` is 4, 8 or 16, and so is the alignment. The last `zeros` of them are not read, and become zero.
__HEDDLE_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  if (bytes == 16) {
    __HEDDLE_COPY("cg", 16);
  } else if (bytes == 8) {
    __HEDDLE_COPY("ca", 8);
  } else if (bytes == 4) {
    __HEDDLE_COPY("ca", 4);
  } else {
    __trap();
  }
}

__HEDDLE_DEVICE void __pipeline_commit() { __HEDDLE_ASYNC("cp.async.commit_group;" ::); }

/// Waits for all batches but the latest `pending`. The instruction needs a constant, and waiting for more is safe.
__HEDDLE_DEVICE void __pipeline_wait_prior(size_t pending){
#define __HEDDLE_WAIT(count) \
  if (pending == count || (count == 8 && pending > 8)) __HEDDLE_ASYNC("cp.async.wait_group " #count ";" ::);
    __HEDDLE_WAIT(0) __HEDDLE_WAIT(1) __HEDDLE_WAIT(2) __HEDDLE_WAIT(3) __HEDDLE_WAIT(4) __HEDDLE_WAIT(5)
        __HEDDLE_WAIT(6) __HEDDLE_WAIT(7) __HEDDLE_WAIT(8)
#undef __HEDDLE_WAIT
}

/// Keeps the barrier's phase open until this thread's copies have finished.
__HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t* barrier __attribute__((unused))) {
  __HEDDLE_ASYNC("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(__nvvm_get_smem_pointer(barrier)));
}

#undef __HEDDLE_COPY
#undef __HEDDLE_ASYNC

#endif
