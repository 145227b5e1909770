// A barrier in shared memory at which arriving and waiting are separate steps.
#ifndef _CUDA_AWBARRIER_PRIMITIVES_H_
#define _CUDA_AWBARRIER_PRIMITIVES_H_

#include <cuda_runtime.h>
#ifndef __CUDACC_RTC__
#include <stdint.h>
#endif

typedef __UINT64_TYPE__ __mbarrier_t;
typedef __UINT64_TYPE__ __mbarrier_token_t;

__HEDDLE_DEVICE unsigned __mbarrier_maximum_count() { return (1U << 15) - 1; }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

#define __HEDDLE_MBARRIER(barrier) "r"(__nvvm_get_smem_pointer(barrier))
#define __HEDDLE_TEST(name, instruction, Operand, reg)                                             \
  __HEDDLE_DEVICE bool name(__mbarrier_t* barrier, Operand operand) {                              \
    unsigned done;                                                                                 \
    asm volatile("{ .reg .pred p; " instruction ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
                 : "=r"(done)                                                                      \
                 : __HEDDLE_MBARRIER(barrier), reg(+operand)                                       \
                 : "memory");                                                                      \
    return done != 0;                                                                              \
  }
#define __HEDDLE_ARRIVE(name, instruction)                                                                   \
  __HEDDLE_DEVICE __mbarrier_token_t name(__mbarrier_t* barrier) {                                           \
    __mbarrier_token_t token;                                                                                \
    asm volatile(instruction ".shared.b64 %0, [%1];" : "=l"(token) : __HEDDLE_MBARRIER(barrier) : "memory"); \
    return token;                                                                                            \
  }

__HEDDLE_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::__HEDDLE_MBARRIER(barrier), "r"(count) : "memory");
}
__HEDDLE_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::__HEDDLE_MBARRIER(barrier) : "memory");
}
__HEDDLE_ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
__HEDDLE_ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
__HEDDLE_TEST(__mbarrier_test_wait, "mbarrier.test_wait", __mbarrier_token_t, "l")
__HEDDLE_TEST(__mbarrier_test_wait_parity, "mbarrier.test_wait.parity", bool, "r")

#undef __HEDDLE_ARRIVE
#undef __HEDDLE_TEST
#undef __HEDDLE_MBARRIER

#else

// Without the instructions, the word holds the phase in its top bit, the count for each phase in bits 32 to 62, and
// below that the arrivals still to come.
namespace __heddle {
__HEDDLE_DEVICE __mbarrier_token_t arrive(__mbarrier_t* barrier, unsigned long long dropped) {
  auto* word = reinterpret_cast<unsigned long long*>(barrier);
  __threadfence_block();
  const unsigned long long before = atomicAdd(word, 0 - (dropped << 32 | 1));
  if (static_cast<unsigned>(before) == 1) atomicAdd(word, (1ULL << 63) + (before << 1 >> 33) - dropped);
  return before;
}
}  // namespace __heddle

__HEDDLE_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned count) {
  *barrier = __mbarrier_t{count} << 32 | count;
}
__HEDDLE_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) { *barrier = 0; }
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) { return __heddle::arrive(barrier, 0); }
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __heddle::arrive(barrier, 1);
}
__HEDDLE_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  const bool done = *static_cast<volatile __mbarrier_t*>(barrier) >> 63 != parity;
  __threadfence_block();
  return done;
}
__HEDDLE_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __mbarrier_test_wait_parity(barrier, token >> 63);
}

#endif

// The time is the longest that they may wait. They never do.
__HEDDLE_DEVICE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token, unsigned /*nanoseconds*/) {
  return __mbarrier_test_wait(barrier, token);
}
__HEDDLE_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, unsigned /*nanoseconds*/) {
  return __mbarrier_test_wait_parity(barrier, parity);
}

#endif
