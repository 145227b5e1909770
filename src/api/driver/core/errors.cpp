#include "api/driver/core/errors.h"

#include <fmt/format.h>

namespace heddle::driver {

Error invalidValue(std::string message) { return failure(CUDA_ERROR_INVALID_VALUE, std::move(message)); }

Error notSupported(const std::string& what) {
  return failure(CUDA_ERROR_NOT_SUPPORTED, what + " is not supported on the CPU device");
}

Error nullArgument(const char* name) { return invalidValue(std::string(name) + " is null"); }

Status checkFlags(unsigned long long flags, unsigned long long known) {
  if ((flags & ~known) == 0) return {};
  return invalidValue(fmt::format("the flags {:#x} mean nothing here", flags & ~known));
}

}  // namespace heddle::driver
