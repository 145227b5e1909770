// Tables of functions that are not exported: heddle's own is served, and NVIDIA's private ones are not.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "api/driver/core/enter.h"
#include "api/driver/core/hints.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/entry/frameworks.h"
#include "api/driver/queue/host_task.h"
#include "os/library.h"
#include "os/this_process.h"
#include "tools/findings/clock.h"
#include "tools/findings/results.h"

namespace heddle::driver {
namespace {

thread_local constinit device::Arithmetic describedArithmetic = {};

template <bool kWaitsForOthers>
CUresult launchHostTask(CUstream handle, const HeddleHostTask* request) {
  // Made first, so that its data is released whatever fails.
  const auto task = request != nullptr ? std::make_shared<HostTask>(*request) : nullptr;
  const device::Arithmetic arithmetic = std::exchange(describedArithmetic, {});
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_NEED(request);
    HEDDLE_TRY(task->locateRanges());
    task->arithmetic = arithmetic;
    task->waitsForOthers = kWaitsForOthers;
    return stream.submit(LibraryCall{task});
  });
}

void* hostAddress(CUdeviceptr address, size_t bytes) {
  void* start = locate(address, bytes);
  if (start != nullptr && device::observer() != nullptr) device::observer()->onUnseenWrite(addressOf(address), bytes);
  return start;
}

void discardError() {
  if (device::observer() != nullptr) device::observer()->onErrorDiscarded();
}

void useOnHost(const char* name, const HeddleRange* range) {
  if (device::observer() != nullptr) device::observer()->onHostUse(name, usedRangeOf(*range));
}

CUresult switchTool(const char* tool) {
  const Status status = tool != nullptr ? watch(tool) : Status(nullArgument("tool"));
  if (!status) return reportFailure("watch", status.error());
  if (device::observer() != nullptr && checkInitialized()) {
    for (const device::Allocation& allocation : memory().allocations()) device::observer()->onInherit(allocation);
  }
  return CUDA_SUCCESS;
}

const char* lastErrorMessage() { return HostThread::current().lastError.c_str(); }

CUresult describeDevice(CUdevice device, HeddleDeviceInfo* info) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    static const auto* const key = new std::string(model().key);
    return answer(info, HeddleDeviceInfo{key->c_str(), model().coresPerMultiprocessor, platform().settings().threads});
  });
}

const HeddleExtension kExtension = {
    .version = HEDDLE_EXTENSION_VERSION,
    .observed = std::getenv(findings::kToolVariable) != nullptr || os::variable(findings::kClockVariable) == "gpu",
    .beginCall = beginObservedCall,
    .endCall = endObservedCall,
    .launchHostTask = launchHostTask<false>,
    .hostAddress = hostAddress,
    .lastErrorMessage = lastErrorMessage,
    .describeDevice = describeDevice,
    .discardError = discardError,
    .useOnHost = useOnHost,
    .watch = switchTool,
    .locate = locate,
    .awaitStream = awaitStream,
    .launchOperator = launchOperator,
    .describeKernel = describeKernel,
    .bypassPool = bypassPool,
    .launchWaitingTask = launchHostTask<true>,
    .stopKernelsOnInterrupt = stopKernelsOnInterrupt,
    .describeArithmetic = [](double operations,
                             unsigned elementBits) { describedArithmetic = {operations, elementBits}; },
};

struct WayOut {
  std::string_view package;
  const char* advice;
};

constexpr WayOut kWaysOut[] = {
    {"cupy", "CuPy does not run here; launch the source of a RawKernel with heddle.compile or PyCUDA instead"},
    {"warp/", "Warp runs the same kernels by itself on the CPU: use device=\"cpu\", or wp.set_device(\"cpu\")"},
    {"cuda/bindings/", "call cuda.bindings.driver instead"},
    {"nvidia/", "run Python under `heddle run`, or call heddle.activate() before importing the framework"},
    {"", "rebuild it with `nvcc -cudart shared`, or with the nvcc of `heddle env`"},
};

std::string aboutStaticRuntime(std::string_view file) {
  const std::string problem = " holds NVIDIA's static runtime, which needs a private interface of NVIDIA's driver; ";
  constexpr std::string_view kPackages = "-packages/";
  if (const size_t at = file.rfind(kPackages); at != std::string_view::npos) {
    const std::string_view module = file.substr(at + kPackages.size());
    const auto isFor = [&](const WayOut& row) { return module.starts_with(row.package); };
    return "the Python module " + std::string(module) + problem + std::ranges::find_if(kWaysOut, isFor)->advice;
  }
  return "this program, or a library in it," + problem + "rebuild it with `nvcc -cudart shared`, or with `heddle cc`";
}

}  // namespace

extern "C" CUresult cuGetExportTable(const void** table, const CUuuid* id) {
  const std::optional<os::LoadedFile> file = os::fileHolding(__builtin_return_address(0));
  const std::string_view caller = file ? file->name : "";
  // NVIDIA's compilers ask too, and do well without, so there is nothing to tell the user.
  const bool isOurs = id != nullptr && std::memcmp(id, &kHeddleExtensionId, sizeof *id) == 0;
  for (const char* compiler : {"libnvrtc.so", "libnvJitLink.so", "libnvvm.so"}) {
    if (!isOurs && caller.find(compiler) != std::string_view::npos) return CUDA_ERROR_NOT_SUPPORTED;
  }
  return enterEarly([&]() -> Status {
    HEDDLE_NEED(id);
    HEDDLE_TRY(answer(table, nullptr));
    if (isOurs) return answer(table, &kExtension);
    return failure(CUDA_ERROR_NOT_SUPPORTED, aboutStaticRuntime(caller));
  });
}

}  // namespace heddle::driver
