// A library's part in the frame of an entry point, and what its routines share.
#pragma once

#include <library_types.h>

#include <string>

#include "api/client/driver.h"

namespace heddle::libs {

/// What the shared code knows of the library that it is linked into.
struct Library {
  const char* soname;
  /// The libraries of NVIDIA's that theirs of this name needs, with spaces between, or null.
  const char* prerequisite = nullptr;
  int version[3];
  ErrorCode unavailable, invalidValue, notSupported, outOfMemory, failed;
  const char* (*nameOf)(int status);
  /// Whether a refusal is an answer that programs expect, which needs no line on stderr.
  bool refusesQuietly = false;
};
extern const Library kLibrary;

/// Library::nameOf, from a list X(name, value, ...) of the statuses.
#define HEDDLE_NAME_IF(name, ...) \
  if (status == name) return #name;
#define HEDDLE_NAMES_IN(list) [](int status) { list(HEDDLE_NAME_IF) return "<unknown>"; }

inline Error invalidValue(std::string why) { return {std::move(why), kLibrary.invalidValue}; }
inline Error notSupported(const std::string& what) { return {what + " is not supported", kLibrary.notSupported}; }

/// Stores a result through the caller's pointer.
template <class T, class Value>
Status give(T* result, const Value& value) {
  if (result == nullptr) return invalidValue("the pointer that receives the result is null");
  *result = static_cast<T>(value);
  return {};
}

/// Serves an entry point that only gives this number.
template <int kNumber>
Status giveNumber(int* result) {
  return give(result, kNumber);
}

Status getProperty(libraryPropertyType part, int* value);

/// Gives a thread that has no context the first device's, as the runtime would.
Status ensureContext();

/// NVIDIA's function of this name, if the program runs on a GPU and their library is installed.
void* vendorFunction(const char* name);

/// The entry point that this thread is in.
const char* currentCall();

/// Runs `body` on the CPU device, writes the reason for a failure to stderr, and returns the library's status.
int enter(const char* name, const void* caller, Status (*body)(void*), void* data);

template <class Body>
int enter(const char* name, const void* caller, Body body) {
  return enter(name, caller, [](void* data) -> Status { return (*static_cast<Body*>(data))(); }, &body);
}

int refuse(const char* name, const void* caller);

}  // namespace heddle::libs
