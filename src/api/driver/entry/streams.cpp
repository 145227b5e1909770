// Streams, their callbacks, and their operations on words of memory.
#include <algorithm>

#include "api/driver/core/enter.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/graph/capture.h"

namespace heddle::driver {
namespace {

Status createStream(Context& context, CUstream* handle, unsigned flags, int priority) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(checkFlags(flags, CU_STREAM_NON_BLOCKING));
  const auto kind = flags != 0 ? device::StreamKind::NonBlocking : device::StreamKind::Blocking;
  return answer(handle,
                Stream::create(context, kind, std::clamp(priority, kGreatestPriority, kLeastPriority)).handle());
}

Status submitWords(Stream& stream, std::span<const CUstreamBatchMemOpParams> requests) {
  HEDDLE_LET(batch, makeWordOperations(stream.context().handle(), requests));
  return stream.submit(std::move(batch));
}

/// Waits and writes have the same layout.
Status submitWord(Stream& stream, CUstreamBatchMemOpType type, CUdeviceptr address, uint64_t value, unsigned flags) {
  const CUstreamBatchMemOpParams request = {
      .waitValue = {.operation = type, .address = address, .value64 = value, .flags = flags}};
  return submitWords(stream, {&request, 1});
}

}  // namespace

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return enter([&](Context& context) { return createStream(context, stream, flags, 0); });
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return enter([&](Context& context) { return createStream(context, stream, flags, priority); });
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(stream, Stream::find(handle));
    HEDDLE_TRY(stream->context().checkUsable());
    abandonCapture(*stream);
    stream->retire();
    return {};
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return enter(handle, [](Stream& stream) -> Status {
    HEDDLE_TRY(stream.checkUnsafe());
    return stream.queue().synchronize();
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return enter(handle, [](Stream& stream) -> Status {
    HEDDLE_TRY(stream.checkUnsafe());
    HEDDLE_LET(isDone, stream.queue().query());
    return isDone ? Status() : failure(CUDA_ERROR_NOT_READY, "not ready");
  });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data, unsigned flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_NEED(callback);
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_TRY(stream.checkDirect());
    stream.queue().callBack([=](const Status& status) {
      const ScopedFlag inCallback(HostThread::current().isInCallback);
      callback(handle, status ? CUDA_SUCCESS : resultOf(status.error()), data);
    });
    return {};
  });
}

CUresult cuStreamGetFlags(CUstream handle, unsigned* flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkNotCapturing(stream));
    return answer(flags, stream.queue().kind() == device::StreamKind::NonBlocking ? CU_STREAM_NON_BLOCKING : 0);
  });
}

CUresult cuStreamGetPriority(CUstream handle, int* priority) {
  return enter(handle, [&](Stream& stream) { return answer(priority, stream.priority()); });
}

CUresult cuStreamGetId(CUstream handle, unsigned long long* id) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkNotCapturing(stream));
    return answer(id, stream.id());
  });
}

CUresult cuStreamGetDevice(CUstream handle, CUdevice* device) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkNotCapturing(stream));
    return answer(device, stream.context().ordinal());
  });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return enter(handle, [&](Stream& stream) { return answer(context, stream.context().handle()); });
}

CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext* context, CUgreenCtx* green) {
  return enter(handle, [&](Stream& stream) {
    offer(green, nullptr);
    return answer(context, stream.context().handle());
  });
}

CUresult cuStreamGetGreenCtx(CUstream handle, CUgreenCtx* green) {
  return enter(handle, [&](Stream&) { return answer(green, nullptr); });
}

CUresult cuStreamGetAttribute(CUstream handle, CUstreamAttrID id, CUstreamAttrValue* value) {
  return enter(handle, [&](Stream& stream) { return answer(value, stream.attribute(id)); });
}

CUresult cuStreamSetAttribute(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue* value) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_NEED(value);
    return stream.setAttribute(id, *value);
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return enter(to, [&](Stream& stream) -> Status {
    HEDDLE_LET(source, Stream::resolve(from));
    stream.copyAttributesFrom(*source);
    return {};
  });
}

CUresult cuStreamWaitValue32_v2(CUstream handle, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return enter(handle, [&](Stream& stream) {
    return submitWord(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags);
  });
}

CUresult cuStreamWaitValue64_v2(CUstream handle, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return enter(handle, [&](Stream& stream) {
    return submitWord(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags);
  });
}

CUresult cuStreamWriteValue32_v2(CUstream handle, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return enter(handle, [&](Stream& stream) {
    return submitWord(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags);
  });
}

CUresult cuStreamWriteValue64_v2(CUstream handle, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return enter(handle, [&](Stream& stream) {
    return submitWord(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags);
  });
}

CUresult cuStreamBatchMemOp_v2(CUstream handle, unsigned count, CUstreamBatchMemOpParams* requests, unsigned flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    return submitWords(stream, {requests, count});
  });
}

}  // extern "C"
}  // namespace heddle::driver
