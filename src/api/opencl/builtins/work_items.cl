// Work-item functions, barriers and fences.
//
// A plain range has no offset, is one grid, and has fewer than 2^31 work-items along each axis. Its indices are the
// 32-bit special registers, as a CUDA kernel's are. Any other range runs a second version of the program, which reads
// hidden arguments. heddle-lower replaces the two functions below; see toolchain/opencl.h.
#include "builtins.h"

bool __heddle_range_is_plain(void) __attribute__((const));
ulong __heddle_range_word(uint index) __attribute__((const));

#define PICK(axis, x, y, z, beyond) (axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond)
#define REGISTER(name, beyond) \
  PICK(axis, __nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), __nvvm_read_ptx_sreg_##name##_z(), beyond)
#define WORD(first, beyond) \
  PICK(axis, __heddle_range_word(first), __heddle_range_word(first + 1), __heddle_range_word(first + 2), beyond)

// Signed, so that LLVM knows that their sums and products do not wrap.
HELPER int thread(uint axis) { return REGISTER(tid, 0); }
HELPER int threads(uint axis) { return REGISTER(ntid, 1); }
HELPER int block(uint axis) { return REGISTER(ctaid, 0); }
HELPER int blocks(uint axis) { return REGISTER(nctaid, 1); }

BUILTIN uint get_work_dim(void) { return __heddle_range_word(0); }
BUILTIN size_t get_local_id(uint axis) { return (uint)thread(axis); }
BUILTIN size_t get_local_size(uint axis) { return (uint)threads(axis); }
BUILTIN size_t get_enqueued_local_size(uint axis) { return get_local_size(axis); }
BUILTIN size_t get_global_offset(uint axis) { return __heddle_range_is_plain() ? 0 : WORD(1, 0); }
BUILTIN size_t get_group_id(uint axis) { return (uint)block(axis) + (__heddle_range_is_plain() ? 0 : WORD(4, 0)); }
BUILTIN size_t get_num_groups(uint axis) { return __heddle_range_is_plain() ? (uint)blocks(axis) : WORD(7, 1); }

BUILTIN size_t get_global_size(uint axis) {
  if (__heddle_range_is_plain()) return (uint)(blocks(axis) * threads(axis));
  return get_num_groups(axis) * get_local_size(axis);
}

BUILTIN size_t get_global_id(uint axis) {
  if (__heddle_range_is_plain()) return (uint)(block(axis) * threads(axis) + thread(axis));
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis) + get_global_offset(axis);
}

HELPER size_t fromOffset(uint axis) { return get_global_id(axis) - get_global_offset(axis); }

BUILTIN size_t get_global_linear_id(void) {
  return (fromOffset(2) * get_global_size(1) + fromOffset(1)) * get_global_size(0) + fromOffset(0);
}

BUILTIN size_t get_local_linear_id(void) { return (uint)((thread(2) * threads(1) + thread(1)) * threads(0) + thread(0)); }

// PTX's barrier orders all memory within the work-group, whatever the flags name.
BUILTIN void barrier(cl_mem_fence_flags flags) { __syncthreads(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __syncthreads(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  const bool isWider = scope != memory_scope_work_group && scope != memory_scope_sub_group;
  if (isWider) __nvvm_membar_gl();
  __syncthreads();
}

// Programs that pass data between work-groups count on a global fence reaching the whole device.
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  if (flags & CLK_GLOBAL_MEM_FENCE) {
    __nvvm_membar_gl();
  } else {
    __nvvm_membar_cta();
  }
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

// A copy is shared among the work-items, and is complete when they have all reached the wait.
#define COPY(To, From, T, toStep, fromStep)                                                                     \
  BUILTIN event_t async_work_group_strided_copy(To T* to, const From T* from, size_t count, size_t stride,       \
                                                event_t event) {                                                \
    const uint step = threads(0) * threads(1) * threads(2);                                                     \
    _Pragma("nounroll") for (size_t i = get_local_linear_id(); i < count; i += step) {                          \
      to[i * toStep] = from[i * fromStep];                                                                      \
    }                                                                                                           \
    return event;                                                                                               \
  }                                                                                                             \
  BUILTIN event_t async_work_group_copy(To T* to, const From T* from, size_t count, event_t event) {            \
    return async_work_group_strided_copy(to, from, count, 1, event);                                            \
  }
#define COPIES(T, n)                    \
  COPY(local, global, T##n, 1, stride) \
  COPY(global, local, T##n, stride, 1) \
  BUILTIN void prefetch(const global T##n* from, size_t count) {}
#define COPIES_OF_BOTH_SIGNS(T) EACH_SIZE(COPIES, T) EACH_SIZE(COPIES, u##T)

COPIES_OF_BOTH_SIGNS(char)
COPIES_OF_BOTH_SIGNS(short)
COPIES_OF_BOTH_SIGNS(int)
COPIES_OF_BOTH_SIGNS(long)
EACH_SIZE(COPIES, float)
EACH_SIZE(COPIES, double)

BUILTIN void wait_group_events(int count, private event_t* events) { __syncthreads(); }
