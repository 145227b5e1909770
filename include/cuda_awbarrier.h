// The arrive-and-wait barrier as a class. cuda::barrier succeeded it.
#ifndef _CUDA_AWBARRIER_H_
#define _CUDA_AWBARRIER_H_

#include <cuda_awbarrier_primitives.h>

namespace nvcuda {
namespace experimental {

class awbarrier {
 public:
  struct arrival_token {
    __mbarrier_token_t state;
  };

  awbarrier() = default;
  awbarrier(const awbarrier&) = delete;
  awbarrier& operator=(const awbarrier&) = delete;

  __HEDDLE_DEVICE arrival_token arrive() { return {__mbarrier_arrive(&word_)}; }
  __HEDDLE_DEVICE arrival_token arrive_and_drop() { return {__mbarrier_arrive_and_drop(&word_)}; }
  __HEDDLE_DEVICE void wait(arrival_token token) {
    while (!__mbarrier_test_wait(&word_, token.state)) {
    }
  }
  __HEDDLE_DEVICE void arrive_and_wait() { wait(arrive()); }
  static __HEDDLE_DEVICE unsigned max() { return __mbarrier_maximum_count(); }

  friend __HEDDLE_DEVICE void init(awbarrier* barrier, unsigned count) { __mbarrier_init(&barrier->word_, count); }
  friend __HEDDLE_DEVICE void inval(awbarrier* barrier) { __mbarrier_inval(&barrier->word_); }

 private:
  __mbarrier_t word_;
};

}  // namespace experimental
}  // namespace nvcuda

#endif
