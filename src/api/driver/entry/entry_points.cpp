// All that follows from entry_points.def: refusals, aliases, twins, and look-up by name and version.
#include <string_view>

#include "api/driver/core/enter.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/entry/earlier_versions.h"
#include "api/driver/entry/unlisted.h"
#include "api/entry/export.h"
#include "cudaProfiler.h"

namespace heddle::driver {
namespace {

template <auto kFunction>
struct Twin;

/// The same entry point, with the null stream standing for the calling thread's own.
template <class... Arguments, CUresult (*kFunction)(Arguments...)>
struct Twin<kFunction> {
  static CUresult call(Arguments... arguments) {
    const ScopedFlag perThread(HostThread::current().nullStreamIsOwn);
    return kFunction(arguments...);
  }
};

CUresult refuse(const char* entryPoint) {
  return enterEarly([] { return Status(notSupported("this function")); }, entryPoint);
}

}  // namespace

#define HEDDLE_TWIN(symbol, function) \
  HEDDLE_EXPORT(symbol, decltype(function), return Twin<&function>::call(arguments...);)
#define HEDDLE_REFUSAL(symbol, name) HEDDLE_EXPORT(symbol, CUresult(), return refuse(#name);)

#define HEDDLE_SERVE(name, version, ...) __VA_OPT__(HEDDLE_TWIN(name##__VA_ARGS__, name))
#define HEDDLE_ALIAS(name, version, ...)                                    \
  HEDDLE_EXPORT(name, decltype(name##_v2), return name##_v2(arguments...);) \
  __VA_OPT__(HEDDLE_TWIN(name##__VA_ARGS__, name##_v2))
#define HEDDLE_UNLISTED(name, version)
#define HEDDLE_REFUSE(name, version, ...) HEDDLE_REFUSAL(name, name) __VA_OPT__(HEDDLE_REFUSAL(name##__VA_ARGS__, name))
#include "api/driver/entry_points.def"
#undef HEDDLE_SERVE
#undef HEDDLE_ALIAS
#undef HEDDLE_UNLISTED
#undef HEDDLE_REFUSE

namespace {

struct EntryPoint {
  std::string_view symbol;
  int version;
  void* function;
  void* twin = nullptr;

  std::string_view name() const {
    const bool hasSuffix = symbol.substr(symbol.size() - 3).starts_with("_v");
    return symbol.substr(0, symbol.size() - (hasSuffix ? 3 : 0));
  }
};

#define HEDDLE_ROW(name, version, function, ...) \
  {#name, version,                               \
   reinterpret_cast<void*>(&function) __VA_OPT__(, reinterpret_cast<void*>(&exported##name##__VA_ARGS__))},
#define HEDDLE_SERVE(name, version, ...) HEDDLE_ROW(name, version, name, __VA_ARGS__)
#define HEDDLE_ALIAS(name, version, ...) HEDDLE_ROW(name, version, exported##name, __VA_ARGS__)
#define HEDDLE_UNLISTED(name, version) HEDDLE_ROW(name, version, unlisted::name)
#define HEDDLE_REFUSE(name, version, ...) HEDDLE_ROW(name, version, exported##name, __VA_ARGS__)
const EntryPoint kEntryPoints[] = {
#include "api/driver/entry_points.def"
};
#undef HEDDLE_SERVE
#undef HEDDLE_ALIAS
#undef HEDDLE_UNLISTED
#undef HEDDLE_REFUSE

Status lookUp(const char* name, void** function, int version, cuuint64_t flags,
              CUdriverProcAddressQueryResult* outcome) {
  HEDDLE_NEED(name);
  HEDDLE_TRY(answer(function, nullptr));
  if (version > CUDA_VERSION) return invalidValue("the version is newer than the driver");
  HEDDLE_TRY(checkFlags(flags, CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  const bool wantsTwin = flags == CU_GET_PROC_ADDRESS_DEFAULT ? HostThread::current().nullStreamIsOwn
                                                              : flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  bool isKnown = false;
  for (const EntryPoint& entry : kEntryPoints) {
    if (entry.name() != name) continue;
    isKnown = true;
    if (entry.version <= version) *function = wantsTwin && entry.twin != nullptr ? entry.twin : entry.function;
  }
  offer(outcome, *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS
                 : isKnown            ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                                      : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  return {};
}

}  // namespace

extern "C" CUresult cuGetProcAddress_v2(const char* name, void** function, int version, cuuint64_t flags,
                                        CUdriverProcAddressQueryResult* outcome) {
  return enterEarly([&] { return lookUp(name, function, version, flags, outcome); });
}

}  // namespace heddle::driver
