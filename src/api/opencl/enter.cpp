#include "api/opencl/enter.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "api/opencl/context.h"
#include "api/opencl/driver.h"
#include "os/faults.h"
#include "os/library.h"

namespace heddle::opencl {
namespace {

constinit thread_local Call* currentCall = nullptr;

bool isVerbose() {
  const char* value = std::getenv("HEDDLE_VERBOSE");
  return value != nullptr && std::strcmp(value, "1") == 0;
}

}  // namespace

Call::Call(const char* name) : name(name), outer_(std::exchange(currentCall, this)) {}

Call::~Call() { currentCall = outer_; }

void Call::concerns(Context* context) {
  if (context != nullptr && context->listens() && currentCall != nullptr) currentCall->context_ = context->share();
}

/// The return address in the program, which calls through the loader.
const void* Call::caller() {
  std::array<void*, 12> frames{};
  for (void* address : os::walkStack(frames)) {
    const std::optional<os::LoadedFile> file = os::fileHolding(address);
    const auto isNamed = [&](const char* name) { return file && std::strstr(file->name, name) != nullptr; };
    if (!isNamed("libheddle-opencl") && !isNamed("libOpenCL")) return address;
  }
  return nullptr;
}

const HeddleExtension* Call::watcher() { return client::watcher(); }

cl_int Call::conclude(const Status& status) {
  if (status) return CL_SUCCESS;
  const cl_int code = status.error().code == CUDA_ERROR_OUT_OF_MEMORY ? CL_OUT_OF_HOST_MEMORY : codeOf(status.error());
  const std::string message = std::string(name) + ": " + errorName(code) + ": " + status.error().message;
  if (isVerbose()) std::fprintf(stderr, "heddle: %s\n", message.c_str());
  if (context_ != nullptr) context_->tell(message);
  return code;
}

}  // namespace heddle::opencl
