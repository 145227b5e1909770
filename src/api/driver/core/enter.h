// The one way in. Each entry point hands its body to `enter`, which supplies what the body's parameter asks for,
// gives the sticky error, and turns an Error or an exception into a CUresult.
#pragma once

#include <exception>
#include <type_traits>

#include "api/driver/core/context.h"
#include "api/driver/core/observers.h"
#include "api/driver/core/system.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// Keeps the sentence for the extension table, and prints it if the code alone would leave the user guessing.
CUresult reportFailure(const char* entryPoint, const Error& error);
CUresult reportException(const char* entryPoint, const std::exception& exception);

/// For the few calls that work before cuInit. All others come through here too.
template <class Body>
CUresult enterEarly(const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const bool isObserved = device::observer() != nullptr;
  if (isObserved) beginObservedCall(entryPoint, nullptr);
  CUresult result = CUDA_SUCCESS;
  try {
    if (const Status status = body(); !status) result = reportFailure(entryPoint, status.error());
  } catch (const std::exception& exception) {
    result = reportException(entryPoint, exception);
  }
  if (isObserved) endObservedCall(result);
  return result;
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
