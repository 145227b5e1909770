#include "device/memory/host_fault.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "device/observe/observer.h"

namespace heddle::device {
namespace {

const Arena* watchedArena = nullptr;
struct sigaction previous = {};

void explain(DeviceAddress address) {
  char text[400];
  const auto written =
      fmt::format_to_n(text, sizeof text,
                       "heddle: host code used the device pointer {:#x}, which only kernels can dereference.\n"
                       "help: copy the data with cudaMemcpy, or allocate it with cudaMallocManaged\n",
                       address.value());
  std::ignore = write(STDERR_FILENO, text, written.size);
}

void onFault(int signal, siginfo_t* info, void* context) {
  const DeviceAddress address(info->si_addr);
  const bool wasSent = info->si_code <= 0;
  if (!wasSent && (address.value() & Arena::kDeviceBits) != 0 && watchedArena->contains(address)) {
    if (observer() != nullptr && observer()->onHostFault(address, context)) return;
    if (!observerNeeds().isolation) explain(address);  // The checker's report says more.
  }

  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN || (previous.sa_flags & SA_RESETHAND) != 0) {
    // The instruction faults again when this returns.
    sigaction(signal, &previous, nullptr);
    if (wasSent) raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace

void explainHostFaults(const Arena& arena) {
  watchedArena = &arena;
  sigaction(SIGSEGV, nullptr, &previous);
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_mask = previous.sa_mask;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | (previous.sa_flags & SA_NODEFER);
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace heddle::device
