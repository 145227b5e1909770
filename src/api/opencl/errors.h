// OpenCL's declarations, and its failures as Errors: the code is OpenCL's.
#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <vector>

#include "support/error.h"

/// Declares `name` as the value of a Result, or returns its error.
#define HEDDLE_LET(name, ...)                     \
  auto name##Result = (__VA_ARGS__);              \
  if (!name##Result) return name##Result.error(); \
  auto& name = *name##Result

namespace heddle::opencl {

inline Error failure(cl_int code, std::string message) { return {std::move(message), code}; }
inline Error invalidValue(std::string message) { return failure(CL_INVALID_VALUE, std::move(message)); }

/// A failure that has no code of OpenCL's counts as a lack of resources.
inline cl_int codeOf(const Error& error) { return error.code < 0 ? error.code : CL_OUT_OF_RESOURCES; }

/// Such as "CL_INVALID_VALUE".
const char* errorName(cl_int code);

template <class T>
using Shared = std::shared_ptr<T>;

}  // namespace heddle::opencl
