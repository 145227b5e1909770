#include "api/driver/core/hints.h"

#include "api/driver/core/context.h"
#include "api/driver/core/system.h"
#include "device/execute/whereabouts.h"
#include "device/observe/debugger.h"
#include "device/units/print.h"
#include "os/supervision.h"
#include "support/hints.h"
#include "tools/findings/clock.h"

namespace heddle::driver {
namespace {

/// What a program would have learnt by waiting for its kernels. The runtime tells of errors that it was given.
[[gnu::destructor]] void hintAtEnd() {
  if (!checkInitialized() || !wantsHints()) return;
  for (const auto& context : Context::all()) {
    if (!context->isActive()) continue;
    device::Device& device = context->device();
    if (device.hasFailed() && device.status()) {
      return os::writeToStandardError(
          "heddle: hint: a kernel failed, and the program ended without waiting for it; `heddle check` finds the "
          "line\n");
    }
    if (device.printBuffer().isAwaited()) {
      return os::writeToStandardError(
          "heddle: hint: what a kernel prints is lost unless the program waits for it; call cudaDeviceSynchronize() "
          "before the end\n");
    }
  }
}

}  // namespace

void prepareLastWords() {
  if (!os::variable(findings::kTimeoutVariable).empty())
    os::onEndRequest(os::EndRequest::Timeout, device::tellWhereabouts);
  if (os::isTerminal(stderr) && !device::isDebugged())
    os::onEndRequest(os::EndRequest::Interrupt, device::tellWhereabouts);
}

void stopKernelsOnInterrupt() {
  os::overhearInterrupts([] { device::stopLongKernels(std::chrono::seconds(2)); });
}

}  // namespace heddle::driver
