// OpenCL's declarations, and its failures as Errors: the code is OpenCL's.
#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <vector>

#include "support/error.h"

namespace heddle::opencl {

/// OpenCL's codes are macros, so they need a type.
enum class Code : cl_int {};

inline Error failure(cl_int code, std::string message) { return {std::move(message), Code{code}}; }
inline Error invalidValue(std::string message) { return failure(CL_INVALID_VALUE, std::move(message)); }

/// A failure that has no code of OpenCL's counts as a lack of resources.
inline cl_int codeOf(const Error& error, cl_int otherwise = CL_OUT_OF_RESOURCES) {
  return static_cast<cl_int>(error.code.valueOr(Code{otherwise}));
}

/// Such as "CL_INVALID_VALUE".
const char* errorName(cl_int code);

template <class T>
using Shared = std::shared_ptr<T>;

}  // namespace heddle::opencl
