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

/// The return address in the program, which calls through the loader.
const void* programCaller() {
  std::array<void*, 12> frames{};
  for (void* address : os::walkStack(frames)) {
    const std::optional<os::LoadedFile> file = os::fileHolding(address);
    const auto isNamed = [&](const char* name) { return file && std::strstr(file->name, name) != nullptr; };
    if (!isNamed("libheddle-opencl") && !isNamed("libOpenCL")) return address;
  }
  return nullptr;
}

bool isVerbose() {
  const char* value = std::getenv("HEDDLE_VERBOSE");
  return value != nullptr && std::strcmp(value, "1") == 0;
}

}  // namespace

Call::Call(const char* name) : name_(name), isObserved_(isObserved()), outer_(std::exchange(currentCall, this)) {
  if (isObserved_) driver().extension->beginCall(name, programCaller());
}

Call::~Call() { currentCall = outer_; }

void Call::concerns(Context* context) {
  if (context != nullptr && context->listens() && currentCall != nullptr) currentCall->context_ = context->share();
}

cl_int Call::end(const Status& status) {
  if (isObserved_) driver().extension->endCall(0, nullptr);  // Observers know CUDA's codes alone.
  if (status) return CL_SUCCESS;
  const cl_int code = codeOf(status.error());
  const std::string message = std::string(name_) + ": " + errorName(code) + ": " + status.error().message;
  if (isVerbose()) std::fprintf(stderr, "heddle: %s\n", message.c_str());
  if (context_ != nullptr) context_->tell(message);
  return code;
}

}  // namespace heddle::opencl
