#include "device/memory/host_fault.h"

#include <fmt/format.h>

#include "device/memory/access_fault.h"
#include "device/observe/timing.h"
#include "os/faults.h"
#include "os/files.h"

namespace heddle::device {
namespace {

const Memory* watchedMemory = nullptr;

void explain(DeviceAddress address) {
  char text[400];
  const auto written =
      fmt::format_to_n(text, sizeof text,
                       "heddle: host code used the device pointer {:#x}, which only kernels can dereference.\n"
                       "help: copy the data with cudaMemcpy, or allocate it with cudaMallocManaged\n",
                       address.value());
  os::writeToStandardError({text, written.size});
}

bool onFault(const os::Fault& fault) {
  RunningBlock::leaveWithdrawnCode(fault);
  const DeviceAddress address(fault.address());
  if (!watchedMemory->arena().contains(address))
    return observer() != nullptr && observer()->onHostFault(address, fault);
  if ((address.value() & Arena::kDeviceBits) == 0) return RunningBlock::handle(fault, *watchedMemory);
  if (observer() != nullptr && observer()->onHostFault(address, fault)) return true;
  if (!observerNeeds().isolation || isOnGpuClock()) explain(address);  // The checker's report says more.
  return false;
}

}  // namespace

void explainHostFaults(const Memory& memory) {
  watchedMemory = &memory;
  os::handleFaults(onFault);
}

}  // namespace heddle::device
