// The statuses that cuBLAS and cuBLASLt share.
#pragma once

#include <cublas_api.h>

#include "api/libs/common/entry.h"

namespace heddle::libs {

struct StatusWords {
  const char *name, *meaning;
};

inline StatusWords describe(cublasStatus_t status) {
#define HEDDLE_STATUS(name, value, meaning) \
  if (status == name) return {#name, meaning};
  HEDDLE_BLAS_STATUSES(HEDDLE_STATUS)
#undef HEDDLE_STATUS
  return {"<unknown>", "<unknown>"};
}

constexpr Library blasLibrary(const char* soname, const char* prerequisite) {
  return {.soname = soname,
          .prerequisite = prerequisite,
          .version = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH},
          .unavailable = CUBLAS_STATUS_NOT_INITIALIZED,
          .invalidValue = CUBLAS_STATUS_INVALID_VALUE,
          .notSupported = CUBLAS_STATUS_NOT_SUPPORTED,
          .outOfMemory = CUBLAS_STATUS_ALLOC_FAILED,
          .failed = CUBLAS_STATUS_EXECUTION_FAILED,
          .nameOf = HEDDLE_NAMES_IN(HEDDLE_BLAS_STATUSES)};
}

}  // namespace heddle::libs
