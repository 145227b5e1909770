// How a library's C entry points are made. Each one goes to our code on the CPU device, and to NVIDIA's library of the
// same name on a real GPU.
#pragma once

#include <library_types.h>

#include <cstdint>
#include <exception>
#include <new>
#include <string>

#include "support/error.h"

namespace heddle::libs {

/// What the shared code knows of the library that it is linked into. An Error's `code` is a status of that library.
struct Library {
  const char* soname;
  /// A library of NVIDIA's that their library of this name needs, or null.
  const char* prerequisite = nullptr;
  int version[3];
  /// Statuses.
  ErrorCode unavailable, invalidValue, notSupported, outOfMemory, failed;
};
extern const Library kLibrary;

inline Error invalidValue(std::string why) { return {std::move(why), kLibrary.invalidValue}; }
inline Error notSupported(const std::string& what) { return {what + " is not supported", kLibrary.notSupported}; }

/// Stores a result through the caller's pointer.
template <class T, class Value>
Status give(T* result, const Value& value) {
  if (result == nullptr) return invalidValue("the pointer that receives the result is null");
  *result = static_cast<T>(value);
  return {};
}

Status getProperty(libraryPropertyType part, int* value);

/// NVIDIA's function of this name, if the program runs on a GPU and their library is installed.
void* vendorFunction(const char* name);

/// The entry point that this thread is in.
const char* currentCall();

/// Runs `body`, writes the reason for a failure to stderr, and returns the library's status.
int enter(const char* name, const void* caller, Status (*body)(void*), void* data);

template <class Body>
int enter(const char* name, const void* caller, Body body) {
  return enter(name, caller, [](void* data) -> Status { return (*static_cast<Body*>(data))(); }, &body);
}

}  // namespace heddle::libs

/// Defines the declared C function `name` as a call of something that takes its arguments and returns a Status.
/// An indirect function can be a lambda, which takes its parameters from the declaration.
#define HEDDLE_EXPORT(name, ...)                                                                 \
  extern "C" decltype(&name) name##_entry() {                                                    \
    return [](auto... arguments) {                                                               \
      static auto* const theirs = ::heddle::libs::vendorFunction(#name);                         \
      if (theirs != nullptr) return reinterpret_cast<decltype(&name)>(theirs)(arguments...);     \
      const auto body = [&] { return (__VA_ARGS__)(arguments...); };                             \
      using Code = decltype(name(arguments...));                                                 \
      return static_cast<Code>(::heddle::libs::enter(#name, __builtin_return_address(0), body)); \
    };                                                                                           \
  }                                                                                              \
  extern "C" decltype(name) name __attribute__((ifunc(#name "_entry")));
