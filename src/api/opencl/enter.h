// The frame of every entry point: it tells the tools of the call, and turns an Error or an exception into a code.
#pragma once

#include <exception>
#include <new>

#include "api/opencl/errors.h"

namespace heddle::opencl {

class Context;

class Call {
 public:
  explicit Call(const char* name);
  Call(const Call&) = delete;
  ~Call();

  /// Notes whose callback is to hear if this thread's call fails.
  static void concerns(Context* context);

  cl_int end(const Status& status);

 private:
  const char* name_;
  bool isObserved_;
  Call* outer_;
  Shared<Context> context_;
};

template <class Body>
cl_int enter(Body body, const char* name = __builtin_FUNCTION()) {
  Call call(name);
  try {
    return call.end(body());
  } catch (const std::bad_alloc&) {
    return call.end(failure(CL_OUT_OF_HOST_MEMORY, "the host is out of memory"));
  } catch (const std::exception& exception) {
    return call.end(Error{exception.what()});
  }
}

/// For the entry points that return a pointer, and leave their code in `code` if that is not null.
template <class Pointer, class Body>
Pointer create(cl_int* code, Body body, const char* name = __builtin_FUNCTION()) {
  Pointer made = nullptr;
  const cl_int outcome = enter(
      [&]() -> Status {
        const Result<Pointer> result = body();
        HEDDLE_TRY(result);
        made = *result;
        return {};
      },
      name);
  if (code != nullptr) *code = outcome;
  return made;
}

}  // namespace heddle::opencl
