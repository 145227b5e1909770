// libcudart.so.12, for programs and wheels that were built with CUDA 12. It is a layer over libcudart.so.13, so a
// process that has both has one runtime.
#pragma once

#include "api/entry/export.h"
#include "api/runtime/hooks.h"
#include "cuda_profiler_api.h"

namespace heddle::runtime::cuda12 {

/// The function of libcudart.so.13. A plain reference would find this library's own.
void* findCurrent(const char* symbol);

}  // namespace heddle::runtime::cuda12

#define HEDDLE_CURRENT(symbol, Type)                                                                 \
  ([] {                                                                                              \
    static auto* const function =                                                                    \
        reinterpret_cast<std::add_pointer_t<Type>>(::heddle::runtime::cuda12::findCurrent(#symbol)); \
    return function;                                                                                 \
  }())

/// Exports `symbol`, which does what `current` does now.
#define HEDDLE_PASS_ON(symbol, current, Type) \
  HEDDLE_EXPORT(symbol, Type, return HEDDLE_CURRENT(current, Type)(arguments...);)
