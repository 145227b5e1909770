// Gives the rows of a library's table, include/heddle/libs/NAME.def, their meaning. Include this after the library's
// public header, and then the table where the code that it names is visible. On a real GPU, each entry point goes to
// NVIDIA's library of the same name.
#pragma once

#include "api/entry/export.h"
#include "api/libs/common/entry.h"
#include "os/cpu.h"

#define HEDDLE_ON_CPU(name, Type, ...)                                                                             \
  HEDDLE_EXPORT(name, Type, static void* const theirs = ::heddle::libs::vendorFunction(#name);                     \
                if (theirs != nullptr) return reinterpret_cast<Returned (*)(Parameters...)>(theirs)(arguments...); \
                return static_cast<Returned>(__VA_ARGS__);)

#define HEDDLE_SERVE(name, ...)                                                                         \
  HEDDLE_ON_CPU(name, decltype(::name), ::heddle::libs::enter(#name, __builtin_return_address(0), [&] { \
                  return (__VA_ARGS__)(arguments...);                                                   \
                }))
#define HEDDLE_DECLARE_SERVED(name, code, parameters) HEDDLE_SERVE(name, code)
#define HEDDLE_REFUSE(name) \
  HEDDLE_ON_CPU(name, ::heddle::os::AnyFunction, ::heddle::libs::refuse(#name, __builtin_return_address(0)))
#define HEDDLE_DECLARE_REFUSED(name, parameters) \
  HEDDLE_ON_CPU(name, decltype(::name), ::heddle::libs::refuse(#name, __builtin_return_address(0)))
