// Memory and events of other devices and other processes.
#include <cstring>

#include "api/driver/core/enter.h"
#include "api/driver/memory/allocation.h"
#include "api/driver/queue/event.h"

namespace heddle::driver {
namespace {

static_assert(sizeof(device::IpcHandle) <= sizeof(CUipcMemHandle));

Result<Context*> peerContext(CUcontext handle) {
  HEDDLE_TRY(Context::find(handle));
  return Context::resolve(handle);
}

}  // namespace

extern "C" {

CUresult cuDeviceCanAccessPeer(int* canAccess, CUdevice device, CUdevice peer) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    HEDDLE_TRY(checkDevice(peer));
    return answer(canAccess, device != peer);
  });
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from, CUdevice to) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(from));
    HEDDLE_TRY(checkDevice(to));
    if (from == to) return failure(CUDA_ERROR_INVALID_DEVICE, "a device is not its own peer");
    if (attribute < 1 || attribute > CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED) {
      return invalidValue("links have no such attribute");
    }
    return answer(value, attribute != CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
                             attribute != CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_LET(peer, peerContext(handle));
    return context.enablePeer(*peer);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext handle) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(peer, peerContext(handle));
    return context.disablePeer(*peer);
  });
}

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return enter([&](Context&) -> Status {
    HEDDLE_TRY(answer(handle, CUipcMemHandle{}));
    HEDDLE_LET(inside, allocationAt(addressOf(address)));
    HEDDLE_TRY(allocationFrom(inside.address, {device::MemoryKind::Device}, "cuMemAlloc or cudaMalloc"));
    Context::drainAll();
    HEDDLE_LET(exported, memory().exportIpc(inside.address));
    std::memcpy(handle, &exported, sizeof exported);
    return {};
  });
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(address);
    HEDDLE_TRY(checkFlags(flags, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    device::IpcHandle exported{};
    std::memcpy(&exported, &handle, sizeof exported);
    HEDDLE_LET(start, memory().openIpc(context.device(), exported));
    return answer(address, start.value());
  });
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(allocation, allocationFrom(addressOf(address), {device::MemoryKind::Imported}, "cuIpcOpenMemHandle"));
    HEDDLE_TRY(waitForUsers(context, allocation));
    return memory().free(allocation.address);
  });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent eventHandle) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(eventHandle));
    return answer(handle, event->exportHandle());
  });
}

CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(event);
    return handOut(event, Event::open(context, handle));
  });
}

}  // extern "C"
}  // namespace heddle::driver
