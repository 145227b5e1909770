// The one way in. Each entry point hands its body to `enter`, which supplies what the body's parameter asks for,
// gives the sticky error, and turns an Error or an exception into a CUresult.
#pragma once

#include <type_traits>

#include "api/driver/core/context.h"
#include "api/driver/core/observers.h"
#include "api/driver/core/system.h"
#include "api/driver/queue/stream.h"
#include "api/entry/frame.h"

namespace heddle::driver {

/// Keeps the sentence for the extension table, and prints it if the code alone would leave the user guessing.
CUresult reportFailure(const char* entryPoint, const Error& error);

/// The driver's part in the frame.
struct DriverCall {
  const char* name;

  static const void* caller() { return nullptr; }
  static const HeddleExtension* watcher() {
    static constexpr HeddleExtension kOwn = {.beginCall = beginObservedCall, .endCall = endObservedCall};
    return device::observer() != nullptr ? &kOwn : nullptr;
  }
  CUresult conclude(const Status& status) const { return status ? CUDA_SUCCESS : reportFailure(name, status.error()); }
  static int resultOf(CUresult result) { return result; }
  static const char* nameOf(CUresult result);
};

/// For the few calls that work before cuInit. All others come through here too.
template <class Body>
CUresult enterEarly(const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  return entry::frame(DriverCall{entryPoint}, body);
}

/// `body` takes the current context, or nothing if it needs none.
template <class Body>
CUresult enter(const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const auto checked = [&]() -> Status {
    HEDDLE_TRY(checkInitialized());
    if constexpr (std::is_invocable_v<Body, Context&>) {
      HEDDLE_LET(context, Context::current());
      HEDDLE_TRY(context->checkUsable());
      return body(*context);
    } else {
      return body();
    }
  };
  return enterEarly(checked, entryPoint);
}

/// `body` takes the stream that `handle` stands for.
template <class Body>
CUresult enter(CUstream handle, const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const auto checked = [&]() -> Status {
    HEDDLE_TRY(checkInitialized());
    HEDDLE_LET(stream, Stream::resolve(handle));
    HEDDLE_TRY(stream->context().checkUsable());
    return body(*stream);
  };
  return enterEarly(checked, entryPoint);
}

/// For the calls that name no stream and work on the default one.
inline constexpr CUstream_st* kDefaultStream = nullptr;

}  // namespace heddle::driver
