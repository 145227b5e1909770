// Events.
#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/queue/event.h"

namespace heddle::driver {
namespace {

Error externalNeedsCapture() {
  return failure(CUDA_ERROR_ILLEGAL_STATE, "the external flag is for a stream that is capturing");
}

Result<Event*> eventOf(const Context& context, CUevent handle) {
  HEDDLE_LET(event, Event::find(handle));
  if (event->owner() != &context) return failure(CUDA_ERROR_INVALID_HANDLE, "the event is of another context");
  return event;
}

Status recordEvent(Stream& stream, CUevent handle, unsigned flags) {
  HEDDLE_TRY(checkFlags(flags, CU_EVENT_RECORD_EXTERNAL));
  HEDDLE_LET(event, eventOf(stream.context(), handle));
  if (!stream.isCapturing() && flags != 0) return externalNeedsCapture();
  if (stream.isCapturing() && flags == 0) return captureRecord(stream, *event);
  return stream.submit(EventRecord{event->share()});
}

/// The streams of a context, but for the legacy one.
std::vector<std::shared_ptr<Stream>> otherStreamsOf(Context& context) {
  std::vector<std::shared_ptr<Stream>> streams = Stream::all();
  std::erase_if(streams, [&](const auto& stream) {
    return stream->owner() != &context || stream.get() == &context.legacyStream();
  });
  return streams;
}

}  // namespace

extern "C" {

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(event);
    return handOut(event, Event::createWithFlags(context, flags));
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return enter([&] { return Event::destroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return recordEvent(stream, event, 0); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
  return enter(handle, [&](Stream& stream) { return recordEvent(stream, event, flags); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent eventHandle, unsigned flags) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(checkFlags(flags, CU_EVENT_WAIT_EXTERNAL));
    HEDDLE_LET(event, Event::find(eventHandle));
    if (!stream.isCapturing() && flags != 0) return externalNeedsCapture();
    if (flags == 0 && (stream.isCapturing() || event->isCaptured())) return captureWait(stream, *event);
    return stream.submit(EventWait{event->share()});
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    return event->synchronize();
  });
}

CUresult cuEventQuery(CUevent handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(event, Event::find(handle));
    HEDDLE_LET(isReached, event->query());
    return isReached ? Status() : failure(CUDA_ERROR_NOT_READY, "not ready");
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent startHandle, CUevent endHandle) {
  return enter([&]() -> Status {
    HEDDLE_LET(start, Event::find(startHandle));
    HEDDLE_LET(end, Event::find(endHandle));
    return answer(milliseconds, Event::millisecondsBetween(*start, *end));
  });
}

CUresult cuCtxRecordEvent(CUcontext contextHandle, CUevent eventHandle) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::resolve(contextHandle));
    HEDDLE_LET(event, eventOf(*context, eventHandle));
    HEDDLE_TRY(checkNothingCaptures(*context));
    const auto joint = context->device().createStream(device::StreamKind::NonBlocking);
    auto streams = otherStreamsOf(*context);
    streams.push_back(context->legacyStream().share());
    for (const auto& stream : streams) {
      device::Event end;
      stream->queue().record(end);
      joint->wait(end);
    }
    event->record(*joint);
    return {};
  });
}

CUresult cuCtxWaitEvent(CUcontext contextHandle, CUevent eventHandle) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::resolve(contextHandle));
    HEDDLE_LET(event, Event::find(eventHandle));
    HEDDLE_TRY(checkNothingCaptures(*context));
    if (event->isCaptured()) return refuseCapturedEvent(*event);
    for (const auto& stream : otherStreamsOf(*context)) event->holdBack(stream->queue());
    event->holdBack(context->legacyStream().queue());
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
