// Each entry point of CUDA 13, under CUDA 12's symbol version. They are weak, and changed.cpp replaces some.
#include "api/runtime/cuda12/forward.h"
#include "os/library.h"

namespace heddle::runtime::cuda12 {

void* findCurrent(const char* symbol) {
  static const os::Library current = os::Library::open("libcudart.so.13");
  return current.find(symbol);
}

#define SAME(symbol, Type) HEDDLE_PASS_ON(symbol, symbol, Type)
#define WITH_TWIN(name, Type, ...) SAME(name, Type) __VA_OPT__(SAME(name##__VA_ARGS__, Type))

#define HEDDLE_FORWARD(name, needs, target, ...) WITH_TWIN(name, decltype(::name), __VA_ARGS__)
#define HEDDLE_ALIAS(name, needs, target, ...) WITH_TWIN(name, decltype(::name), __VA_ARGS__)
#define HEDDLE_SERVE(name, needs, ...) WITH_TWIN(name, decltype(::name), __VA_ARGS__)
#define HEDDLE_PLAIN(name) SAME(name, decltype(::name))
#define HEDDLE_REFUSE(name, ...) WITH_TWIN(name, cudaError_t(), __VA_ARGS__)
#include "api/runtime/entry_points.def"

}  // namespace heddle::runtime::cuda12
