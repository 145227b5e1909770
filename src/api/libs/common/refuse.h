// Entry points that only a real GPU serves. A library lists them in its refused.def.
#pragma once

#include <cstdint>

#include "api/libs/common/entry.h"

// The parameters are unknown, so the function takes every register and stack word that may hold one, and hands them all
// on. That is sound in the C calling conventions of x86-64 and AArch64.
#define HEDDLE_EIGHT(type, name) \
  type name##0, type name##1, type name##2, type name##3, type name##4, type name##5, type name##6, type name##7
#define HEDDLE_ANY_ARGUMENTS(word, real) \
  HEDDLE_EIGHT(word, a), HEDDLE_EIGHT(word, b), HEDDLE_EIGHT(word, c), HEDDLE_EIGHT(real, d)

#define HEDDLE_REFUSE(name)                                                                             \
  extern "C" __attribute__((visibility("default"))) int name(HEDDLE_ANY_ARGUMENTS(uintptr_t, double)) { \
    return ::heddle::libs::refuse(#name, HEDDLE_ANY_ARGUMENTS(, ));                                     \
  }

namespace heddle::libs {

[[gnu::noinline]] inline int refuse(const char* name, HEDDLE_ANY_ARGUMENTS(uintptr_t, double)) {
  if (void* theirs = vendorFunction(name)) {
    return reinterpret_cast<int (*)(HEDDLE_ANY_ARGUMENTS(uintptr_t, double))>(theirs)(HEDDLE_ANY_ARGUMENTS(, ));
  }
  return enter(name, nullptr,
               []() -> Status { return Error{"not supported on the CPU device", kLibrary.notSupported}; });
}

}  // namespace heddle::libs
