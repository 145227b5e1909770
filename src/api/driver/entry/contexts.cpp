// Contexts, the stack of them that each thread has, and their limits.
#include <bit>

#include "api/driver/core/enter.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/core/limits.h"
#include "api/driver/entry/unlisted.h"
#include "api/driver/graph/capture.h"

namespace heddle::driver {
namespace {

std::vector<CUcontext>& contextStack() { return HostThread::current().contexts; }

Status checkContextFlags(unsigned flags) {
  HEDDLE_TRY(checkFlags(flags, CU_CTX_FLAGS_MASK));
  if (std::popcount(flags & CU_CTX_SCHED_MASK) > 1) return invalidValue("the flags name two ways of waiting");
  return {};
}

Status checkCreated(const Context& context) {
  if (!context.isPrimary()) return {};
  return failure(CUDA_ERROR_INVALID_CONTEXT, "a primary context ends by cuDevicePrimaryCtxRelease or Reset");
}

void forget(Context& context) {
  if (!contextStack().empty() && contextStack().back() == context.handle()) contextStack().pop_back();
  context.retire();
}

}  // namespace

CUresult unlisted::cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::resolve(handle));
    return answer(device, context->ordinal());
  });
}

CUresult unlisted::cuCtxSynchronize_v2(CUcontext handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::resolve(handle));
    HEDDLE_TRY(context->checkUsable());
    return context->synchronize();
  });
}

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_LET(context, Context::primary(device));
    context->retain();
    return answer(handle, context->handle());
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::primary(device));
    return context->release();
  });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::primary(device));
    context->reset();
    return {};
  });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::primary(device));
    HEDDLE_TRY(checkContextFlags(flags));
    if ((flags & CU_CTX_MAP_HOST) != 0) return invalidValue("a primary context always maps host memory");
    context->flags = flags;
    return {};
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* isActive) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::primary(device));
    HEDDLE_TRY(answer(flags, context->flags.load()));
    return answer(isActive, context->isActive());
  });
}

CUresult cuCtxCreate_v4(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_TRY(checkDevice(device));
    HEDDLE_TRY(checkContextFlags(flags));
    if (parameters != nullptr && parameters->cigParams != nullptr)
      return notSupported("a context shared with graphics");
    if (parameters != nullptr && parameters->numExecAffinityParams != 0) {
      return failure(CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY, "a context cannot be confined to some multiprocessors");
    }
    Context& context = Context::create(device, false);
    context.flags = flags;
    context.retain();
    contextStack().push_back(context.handle());
    return answer(handle, context.handle());
  });
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_LET(context, Context::find(handle));
    HEDDLE_TRY(checkCreated(*context));
    context->reset();
    forget(*context);
    return {};
  });
}

CUresult cuCtxAttach(CUcontext* handle, unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_TRY(answer(handle, context.handle()));
    context.retain();
    return {};
  });
}

CUresult cuCtxDetach(CUcontext handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::find(handle));
    HEDDLE_TRY(context->release());
    if (!context->isActive() && !context->isPrimary()) forget(*context);
    return {};
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  return enter([&]() -> Status {
    HEDDLE_NEED(handle);
    HEDDLE_TRY(Context::find(handle));
    contextStack().push_back(handle);
    return {};
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* handle) {
  return enter([&]() -> Status {
    if (contextStack().empty()) return failure(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    offer(handle, contextStack().back());
    contextStack().pop_back();
    return {};
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return enter([&]() -> Status {
    if (handle != nullptr) HEDDLE_TRY(Context::find(handle));
    if (!contextStack().empty()) contextStack().pop_back();
    if (handle != nullptr) contextStack().push_back(handle);
    return {};
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return enter([&] {
    const std::vector<CUcontext>& stack = contextStack();
    return answer(handle, stack.empty() ? nullptr : stack.back());
  });
}

CUresult cuCtxGetDevice(CUdevice* device) { return unlisted::cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxSynchronize() {
  return enter([](Context& context) { return context.synchronize(); });
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::resolve(handle));
    return answer(id, context->id());
  });
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Context::resolve(handle));
    return answer(version, 3020);  // Contexts have not changed their ABI since CUDA 3.2.
  });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return enter([&](Context& context) { return answer(flags, context.flags.load()); });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkContextFlags(flags));
    context.flags = flags;
    return {};
  });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return enter([&](Context& context) -> Status { return answer(value, limitOf(context, limit)); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    return setLimit(context, limit, value);
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return enter([&](Context& context) { return answer(preference, context.hints.cache.load()); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    if (preference > CU_FUNC_CACHE_PREFER_EQUAL) return invalidValue("there is no such cache preference");
    context.hints.cache = preference;
    return {};
  });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  return enter([&](Context&) { return answer(banks, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE); });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks) {
  return enter([&](Context&) -> Status {
    if (banks > CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE) return invalidValue("there is no such size of bank");
    return {};  // The size is fixed, as on every GPU since Maxwell.
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return enter([&](Context&) {
    offer(least, kLeastPriority);
    offer(greatest, kGreatestPriority);
    return Status();
  });
}

CUresult cuCtxResetPersistingL2Cache() {
  return enter([](Context&) { return Status(); });
}

}  // extern "C"
}  // namespace heddle::driver
