// What every entry point of every API does around its work.
#pragma once

#include <exception>
#include <new>

#include "heddle/driver_extension.h"
#include "support/error.h"

namespace heddle::entry {

[[gnu::cold, gnu::noinline]] inline Status failureOf(const std::exception& exception) {
  if (dynamic_cast<const std::bad_alloc*>(&exception) == nullptr) return Error{exception.what()};
  return failure(CUDA_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

/// Tells a watching tool of the call and of how it ends, and lets no exception out. `call` has the API's part:
///
///   name, caller()       the entry point, and the return address in the program
///   watcher()            the extension table if a tool is to hear of the call, or else null
///   conclude(outcome)    the API's code for a Status, and for what `work` gives
///   nameOf(code)         the name of a code other than 0, which is success
///   resultOf(code)       the same failure as the runtime or the driver would number it, which is what tools know
template <class Call, class Work>
auto frame(Call&& call, const Work& work) {
  const HeddleExtension* const watcher = call.watcher();
  if (watcher != nullptr) [[unlikely]]
    watcher->beginCall(call.name, call.caller());
  decltype(call.conclude(Status())) code = {};
  try {
    code = call.conclude(work());
  } catch (const std::exception& exception) {
    code = call.conclude(entry::failureOf(exception));
  }
  if (watcher != nullptr) [[unlikely]]
    code == 0 ? watcher->endCall(0, nullptr) : watcher->endCall(call.resultOf(code), call.nameOf(code));
  return code;
}

}  // namespace heddle::entry
