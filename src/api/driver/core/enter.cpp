#include "api/driver/core/enter.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string_view>

#include "api/driver/core/host_thread.h"

namespace heddle::driver {
namespace {

/// Failures that come from heddle or its set-up, which a program's own error check cannot explain.
bool needsExplaining(const char* entryPoint, CUresult code) {
  return code == CUDA_ERROR_NOT_SUPPORTED || code == CUDA_ERROR_INVALID_PTX || code == CUDA_ERROR_NO_BINARY_FOR_GPU ||
         code == CUDA_ERROR_INVALID_IMAGE || code == CUDA_ERROR_LAUNCH_TIMEOUT || code == CUDA_ERROR_OPERATING_SYSTEM ||
         code == CUDA_ERROR_UNKNOWN || std::string_view(entryPoint) == "cuInit";
}

bool isVerbose() { return checkInitialized() && platform().settings().verbose; }

struct PrintedLines {
  std::mutex mutex;
  std::set<std::string> lines;
};

void printOnce(const std::string& line) {
  auto& printed = immortal<PrintedLines>();
  const std::scoped_lock lock(printed.mutex);
  if (printed.lines.insert(line).second) std::fprintf(stderr, "heddle: %s\n", line.c_str());
}

}  // namespace

CUresult reportFailure(const char* entryPoint, const Error& error) {
  HostThread::current().lastError = error.message;
  noteDriverFailure();
  if (error.code != CUDA_ERROR_NOT_READY && (needsExplaining(entryPoint, resultOf(error)) || isVerbose())) {
    printOnce(std::string(entryPoint) + ": " + error.message);
  }
  return resultOf(error);
}

const char* DriverCall::nameOf(CUresult result) {
  const char* name = nullptr;
  return cuGetErrorName(result, &name) == CUDA_SUCCESS ? name : "an unknown error";
}

}  // namespace heddle::driver
