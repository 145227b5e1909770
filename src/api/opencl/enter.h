// OpenCL's part in the frame of an entry point.
#pragma once

#include "api/entry/frame.h"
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

  static const void* caller();
  static const HeddleExtension* watcher();
  cl_int conclude(const Status& status);
  static int resultOf(cl_int /*code*/) { return CUDA_ERROR_UNKNOWN; }
  static const char* nameOf(cl_int code) { return errorName(code); }

  const char* const name;

 private:
  Call* outer_;
  Shared<Context> context_;
};

template <class Body>
cl_int enter(Body body, const char* name = __builtin_FUNCTION()) {
  return entry::frame(Call(name), body);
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
