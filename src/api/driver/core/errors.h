// Failures in the driver API's terms.
#pragma once

#include <string>
#include <utility>

#include "cuda.h"
#include "support/error.h"

namespace heddle::driver {

Error invalidValue(std::string message);
/// `what` completes "... is not supported on the CPU device".
Error notSupported(const std::string& what);
Error nullArgument(const char* name);

inline CUresult resultOf(const Error& error) { return error.code.valueOr(CUDA_ERROR_UNKNOWN); }

/// Stores the answer of a query.
template <class T, class Value>
Status answer(T* to, Value&& value) {
  if (to == nullptr) return nullArgument("the pointer that receives the result");
  *to = static_cast<T>(std::forward<Value>(value));
  return {};
}

template <class T, class Value>
Status answer(T* to, Result<Value>&& result) {
  HEDDLE_TRY(result);
  return answer(to, *result);
}

/// Stores the handle of an object. If the object is new, check `to` before making it.
template <class Handle, class T>
Status handOut(Handle* to, const Result<T*>& object) {
  HEDDLE_TRY(object);
  return answer(to, (*object)->handle());
}

/// Stores an answer that the caller may decline.
template <class T, class Value>
void offer(T* to, Value&& value) {
  if (to != nullptr) *to = static_cast<T>(std::forward<Value>(value));
}

/// Stores an answer whose type depends on the question.
template <class T, class Value>
Status answerAs(void* to, Value&& value) {
  return answer(static_cast<T*>(to), std::forward<Value>(value));
}

/// Fails if `flags` has a bit that `known` lacks.
Status checkFlags(unsigned long long flags, unsigned long long known);

}  // namespace heddle::driver

/// Returns "invalid value" from the calling function if the pointer is null.
#define HEDDLE_NEED(pointer)                                                           \
  do {                                                                                 \
    if ((pointer) == nullptr) return ::heddle::driver::nullArgument("`" #pointer "`"); \
  } while (false)
