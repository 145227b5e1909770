// Asynchronous copies as a class. cuda::pipeline succeeded it.
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_

#include <cuda_awbarrier.h>
#include <cuda_pipeline_primitives.h>

namespace nvcuda {
namespace experimental {

class pipeline {
 public:
  pipeline() = default;
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// Closes a batch of copies, and returns its number.
  __HEDDLE_DEVICE size_t commit() {
    __pipeline_commit();
    return batches_++;
  }
  __HEDDLE_DEVICE void wait(size_t batch) { __pipeline_wait_prior(batch < batches_ ? batches_ - 1 - batch : 0); }
  __HEDDLE_DEVICE void commit_and_wait() { wait(commit()); }
  template <unsigned Pending>
  __HEDDLE_DEVICE void wait_prior() {
    __pipeline_wait_prior(Pending);
  }
  __HEDDLE_DEVICE void arrive_on(awbarrier& barrier) {
    __pipeline_arrive_on(reinterpret_cast<__mbarrier_t*>(&barrier));
  }

 private:
  size_t batches_ = 0;
};

template <class Value>
__HEDDLE_DEVICE void memcpy_async(Value& to, const Value& from, pipeline&) {
  if (alignof(Value) == sizeof(Value) && sizeof(Value) >= 4 && sizeof(Value) <= 16 && __isShared(&to) &&
      __isGlobal(&from)) {
    __pipeline_memcpy_async(&to, &from, sizeof(Value));
  } else {
    __builtin_memcpy(&to, &from, sizeof(Value));
  }
}

}  // namespace experimental
}  // namespace nvcuda

#endif
